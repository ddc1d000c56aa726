"""`RayPool` on a real cluster of two nodes, which are killed as they work."""

import os
import pickle
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import psutil
import pytest

import steelenv
from steelenv import Environment, HarnessError, InputError, RayPool, Reward, grade_batch
from steelenv.contract.discovery import family_named
from steelenv.sandbox.client import Sandbox
from test_runner.processes import eventually, is_gone
from test_runner.training.ray_cluster import ROOT, local_cluster
from test_runner.training.rows import calls_of, row_at

pytestmark = pytest.mark.release

BOX = "result = cq.Workplane().box({}, 50, 6.35)"
PAUSE = "import time; open('paused', 'w').close(); time.sleep(5)\n"


@pytest.fixture(scope="module")
def bare_cluster():
    with local_cluster() as cluster:
        yield cluster


@pytest.fixture
def cluster(bare_cluster):
    while len(bare_cluster.folders) < 2:
        bare_cluster.add_node()
    return bare_cluster


@pytest.fixture
def pool(cluster):
    with RayPool() as pool:
        yield pool


@contextmanager
def no_sandbox_here():
    def refuse(*_, **__):
        pytest.fail("the trainer's own process used a sandbox")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sandbox, "check", refuse)
        yield


def processes_on(folder):
    """Return the pids of the processes that work in a node's folder, such as its actor and servers."""
    inside = [each for each in psutil.process_iter(["cwd"]) if str(each.info["cwd"]).startswith(str(folder))]
    return [process.pid for process in inside]


def test_a_node_killed_in_mid_batch_costs_no_sample(cluster, pool, caplog):
    task = steelenv.load_tasks(tier="L0")[0]
    right = family_named(task.family).oracle_answer(task, None)
    codes = [f"{right}\n# {number}" if number % 3 == 0 else BOX.format(100 + number) for number in range(24)]
    expected = grade_batch([(task, code) for code in codes])
    assert len({verdict.text for verdict in expected}) > 16, "a sample in another's place would be seen"
    assert all(verdict.reward > 0 for verdict in expected)
    codes[12] = PAUSE + codes[12]

    with no_sandbox_here(), ThreadPoolExecutor(1) as threads:
        results = threads.submit(grade_batch, [(task.id, code) for code in codes], pool=pool)
        node = eventually(lambda: cluster.node_that_wrote("paused"))
        pids = processes_on(cluster.folders[node])
        cluster.kill(node)
        assert results.result() == expected
    assert f"lost its worker on node {node.node_id:.8}" in caplog.text
    eventually(lambda: all(map(is_gone, pids)))

    with no_sandbox_here():
        rewards = Reward(pool=pool)(codes[:3], task_id=[task.id] * 3)
    assert rewards == [verdict.reward for verdict in expected[:3]]


def test_a_node_killed_in_mid_episode_costs_no_call_and_no_build(cluster, pool, caplog):
    row = row_at("L3", 2)
    reamed = row["oracle"].replace("hole_diameter = ", "hole_diameter = extra + ")
    failing = "raise ValueError('no solid')"
    with no_sandbox_here(), ThreadPoolExecutor(1) as threads:
        environment = Environment(pool=pool)
        environment.reset(**row)
        # A script that was run again would give another solid.
        unrepeatable = "import time; extra = 1 + time.time_ns() % 997 / 1000; print('extra', extra)\n"
        reply = environment.run_cadquery(unrepeatable + reamed)
        call = threads.submit(environment.run_cadquery, PAUSE + failing)
        node = eventually(lambda: cluster.node_that_wrote("paused"))
        cluster.kill(node)
        replies = [call.result(), environment.render_part(), environment.read_pdf_page()]
        reward = environment.get_reward()
    assert f"lost its worker on node {node.node_id:.8}" in caplog.text

    local = Environment()
    local.reset(**row)
    extra = re.search(r"extra ([\d.]+)", reply)[1]
    local.run_cadquery(f"extra = {extra}\n{reamed}")
    assert replies == [local.run_cadquery("\n" + failing), local.render_part(), local.read_pdf_page()]
    assert 0 < reward == local.get_reward() < 1
    assert environment.verdict == local.verdict


def test_a_users_job_needs_no_shared_disk(cluster, pool, drawn_job):
    project = shutil.copytree(drawn_job, cluster.trainers_folder / "J7")
    with pytest.raises(HarnessError, match="on another machine"):
        pool.run((project / "p2.nc1").read_bytes)
    (task,) = steelenv.load_tasks(tier="L3", project=project)
    right = family_named(task.family).oracle_answer(task, None)
    with no_sandbox_here():
        assert Reward(project=project, pool=pool)([right, ""], task_id=[task.id] * 2) == [1, 0]
        environment = Environment(project=project, pool=pool)
        environment.reset(task_id=task.id)
        assert environment.read_pdf_page()[1]["image"].getpixel((5, 5)) == (255, 0, 0)
        environment.run_cadquery(right)
        assert environment.get_reward() == 1


def test_a_job_that_kills_every_actor_fails_and_the_pool_goes_on(pool):
    with pytest.raises(HarnessError, match="tried 3 times"):
        pool.run(partial(os._exit, 1))
    row = row_at("F1", 2)
    (factory,) = steelenv.environments(
        {name: [row[name]] for name in ("environment", "tools")}, pool=pool
    ).values()
    environment = factory()
    environment.reset(**row)
    for name, arguments in calls_of(row):
        getattr(environment, name)(**arguments)
    assert environment.get_reward() == 1


def test_an_actor_that_hangs_is_given_up_and_a_slow_one_is_not(pool, monkeypatch, caplog):
    from steelenv.training import ray_actors

    monkeypatch.setattr(ray_actors, "_PING_SECONDS", 0.1)
    monkeypatch.setattr(ray_actors, "_SILENT_SECONDS", 5)
    pool.run(partial(psutil.cpu_percent, interval=6))
    assert "did not answer" not in caplog.text
    actor = psutil.Process(pool.run(os.getpid))
    actor.suspend()
    try:
        assert pool.run(os.getpid) != actor.pid
    finally:
        with suppress(psutil.NoSuchProcess):
            actor.kill()
    assert "did not answer in 5 seconds" in caplog.text


def test_pools_share_an_actor_which_ends_with_them(cluster):
    node = cluster.add_node(resources={"steel": 1})
    folder = cluster.folders[node]
    row = row_at("D1", 1)
    with RayPool(resource="steel") as pool, pickle.loads(pickle.dumps(pool)) as copy:
        assert pool.run(Path.cwd) == folder / "work"
        pid = pool.run(os.getpid)
        assert copy.run(os.getpid) == pid
        assert Reward(pool=copy)([row["oracle"]], key=[row["key"]]) == [1]
    eventually(lambda: is_gone(pid))
    eventually(lambda: not processes_on(folder / "tmp"))
    cluster.kill(node)


def test_a_node_whose_sandbox_cannot_start_is_named(cluster):
    node = cluster.add_node(has_landlock=False, resources={"old": 1})
    with pytest.raises(HarnessError, match=rf'{node.node_id:.8} .* choose RayPool\(sandbox="process"\)'):
        RayPool(resource="old")
    with RayPool(resource="old", sandbox="process") as pool:
        assert pool.run(partial(abs, -7)) == 7
    cluster.kill(node)
    eventually(lambda: not cluster.is_listed(node))  # Until then, the next pool could meet its refusal.


def test_a_module_that_a_node_lacks_is_named(pool):
    class OfNoModule:
        def __reduce__(self):
            return import_module, ("no_such_module",)

    with pytest.raises(HarnessError, match="No module named 'no_such_module'"):
        pool.run(OfNoModule())


def test_a_pool_starts_no_cluster_of_its_own(cluster, monkeypatch):
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    with pytest.raises(InputError, match=r"call ray\.init"):
        RayPool()


def test_a_large_nodes_cpus_are_shared_out_evenly(cluster):
    from steelenv.training.ray_actors import _slots_of_actors

    assert list(map(_slots_of_actors, [0, 0.5, 16, 17, 64])) == [[], [1], [16], [8, 9], [16] * 4]


def test_the_docs_example_runs(cluster, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "ray.md").read_text(), re.DOTALL)[1]
    monkeypatch.setattr("ray.init", lambda address: None)  # This process has joined the cluster already.
    exec(example, {})
    assert capsys.readouterr().out.splitlines()[-2:] == re.findall(r"print\(.*  # (.*)", example)
