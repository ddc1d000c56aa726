"""A pool, and the rewards and environments on it. Its cluster is a stand-in, so these need no Ray."""

import asyncio
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count

import pytest

import steelenv
from steelenv import Environment, HarnessError, InputError, Reward, grade_batch
from steelenv.sandbox import client
from steelenv.sandbox.isolation import ConfinementError
from steelenv.training import pool as pools
from steelenv.training import ray_pool
from steelenv.training.pool import Place, Pool, WorkerLostError
from test_runner.processes import eventually
from test_runner.training.rows import calls_of, row_at

slow = partial(pytest.param, marks=pytest.mark.slow)
release = partial(pytest.param, marks=pytest.mark.release)


class StandInWorker:
    """It runs a copy of each job in this process. Its cluster's `before_reply` may then kill it."""

    def __init__(self, cluster, place):
        self.cluster = cluster
        self.place = place
        self.is_dead = False

    def run(self, job):
        if not self.is_dead:
            result = pickle.loads(pickle.dumps(job))()
            if result is not None:  # It is no check of the pool's own.
                self.cluster.ran_on.append(self.place.node)
                result = self.cluster.before_reply(self, result)
        if self.is_dead:
            raise WorkerLostError("it was killed")
        return pickle.loads(pickle.dumps(result))


class StandInCluster:
    def __init__(self, nodes="ab", slots=1):
        self.nodes = list(nodes)
        self.slots = slots
        self.workers = []
        self.ran_on = []
        self.before_reply = lambda worker, result: result

    def places(self):
        return [Place(node=node, address="127.0.0.1", slots=self.slots) for node in self.nodes]

    def start(self, place):
        worker = StandInWorker(self, place)
        self.workers.append(worker)
        return worker

    def kill_when(self, condition):
        """Kill a worker once it has done a job, but before it replies."""

        def before_reply(worker, result):
            if condition(result):
                worker.is_dead = True
            return result

        self.before_reply = before_reply


def pool_on(cluster, sandbox="process", wait_seconds=60):
    return Pool(cluster, sandbox=sandbox, option='RayPool(sandbox="{}")', wait_seconds=wait_seconds)


@pytest.fixture(autouse=True)
def _no_long_waits(monkeypatch):
    monkeypatch.setattr(pools, "_LOOK_SECONDS", 0.01)


def test_a_job_whose_worker_dies_gets_its_result_from_another_node():
    cluster = StandInCluster()
    cluster.kill_when(lambda _: len(cluster.ran_on) == 1)
    assert pool_on(cluster).run(partial(abs, -7)) == 7
    assert sorted(cluster.ran_on) == ["a", "b"]


def test_a_node_that_reports_faults_costs_no_job():
    cluster = StandInCluster()
    cluster.before_reply = lambda worker, result: (
        HarnessError("the disk is full") if worker.place.node == "a" else result
    )
    with ThreadPoolExecutor(4) as threads:
        jobs = [partial(str, number) for number in range(40)]
        assert list(threads.map(pool_on(cluster).run, jobs)) == list(map(str, range(40)))
    assert cluster.ran_on.count("b") == 40


def test_bad_input_is_not_tried_again_and_a_bug_is_a_fault_of_ours():
    cluster = StandInCluster()
    pool = pool_on(cluster)
    with pytest.raises(InputError, match="there is no sandbox"):
        pool.run(partial(client.Sandbox, "none"))
    assert len(cluster.ran_on) == 1
    with pytest.raises(HarnessError, match=r"tried 3 times.*ZeroDivisionError"):
        pool.run(partial(divmod, 1, 0))


def test_nodes_that_died_while_idle_use_up_no_tries():
    cluster = StandInCluster("abcdefgh")
    pool = pool_on(cluster)
    for worker in cluster.workers:
        worker.is_dead = True
    assert pool.run(partial(abs, -7)) == 7


def test_a_job_that_kills_every_worker_fails_and_its_neighbour_does_not():
    cluster = StandInCluster("a", slots=2)
    pool = pool_on(cluster)
    side_by_side = threading.Barrier(2)
    runs = {"killer": 0, "neighbour": 0}

    def before_reply(worker, name):
        runs[name] += 1
        is_last = runs[name] == pools.TRIES
        try:
            side_by_side.wait(timeout=0.3 if is_last else 60)
            worker.is_dead = True
        except threading.BrokenBarrierError:
            worker.is_dead = name == "killer"
        return name

    cluster.before_reply = before_reply
    with ThreadPoolExecutor(2) as threads:
        killer, neighbour = (threads.submit(pool.run, partial(str, name)) for name in runs)
    assert "tried 3 times" in str(killer.exception())
    assert neighbour.result() == "neighbour"
    assert runs == {"killer": 3, "neighbour": 3}


def test_a_pool_waits_for_a_new_node_but_not_for_ever():
    cluster = StandInCluster("a")
    patient, hasty = pool_on(cluster), pool_on(cluster, wait_seconds=0.05)
    cluster.nodes = []
    with ThreadPoolExecutor(1) as threads:
        waiting = threads.submit(patient.run, partial(abs, -7))
        with pytest.raises(HarnessError, match=r"no worker for 0\.05 seconds"):
            hasty.run(partial(abs, -7))
        assert not waiting.done()
        cluster.nodes = ["b"]
    assert waiting.result() == 7
    threading.Event().wait(pools._LOOK_SECONDS)
    assert hasty.run(partial(abs, -8)) == 8


def refuse_to_confine(monkeypatch):
    def refuse(_):
        raise ConfinementError("This kernel has no Landlock.", weaker=("process",))

    monkeypatch.setattr(client, "_SHARED", {})
    monkeypatch.setattr(client.Sandbox, "_probe", refuse)


def test_a_worker_whose_sandbox_cannot_start_is_found_at_once(monkeypatch):
    refuse_to_confine(monkeypatch)
    with pytest.raises(HarnessError, match=r'node a at 127\.0\.0\.1: .* choose RayPool\(sandbox="process"\)'):
        pool_on(StandInCluster("a"), "full")


def test_a_node_that_dies_as_the_pool_is_made_is_passed_over(caplog):
    class Dying(StandInCluster):
        def start(self, place):
            worker = super().start(place)
            worker.is_dead = place.node == "a"
            return worker

    assert pool_on(Dying("ab")).run(partial(abs, -7)) == 7
    assert "no worker can start on node a" in caplog.text
    with pytest.raises(HarnessError, match="no worker can start on node a"):
        pool_on(Dying("a"))


def test_a_later_node_that_is_unfit_is_left_out(monkeypatch, caplog):
    cluster = StandInCluster("a")
    pool = pool_on(cluster, wait_seconds=0)
    versions = iter([{"steelenv": "2"}, {"steelenv": "1"}])
    monkeypatch.setattr(pools, "_versions", lambda: next(versions))
    cluster.nodes = ["b"]
    with pytest.raises(HarnessError, match="no worker for"):
        pool.run(partial(abs, -7))
    eventually(lambda: "its version of steelenv is 1, and the trainer's is 2" in caplog.text)


def closed_pool():
    with pool_on(StandInCluster()) as pool:
        return pool


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pool_on(StandInCluster(), "none"), "there is no sandbox"),
        (lambda: pool_on(StandInCluster(), wait_seconds=-1), "wait_seconds"),
        (lambda: pool_on(StandInCluster("")), "no node with a CPU"),
        (lambda: closed_pool().run(int), "the pool is closed"),
        (lambda: Reward(pool="auto"), "must be a steelenv.RayPool"),
        (lambda: Environment(sandbox="seccomp", pool=closed_pool()), "give sandbox='seccomp' to the pool"),
    ],
)
def test_a_wrong_argument_is_named(make, cause):
    with pytest.raises((InputError, HarnessError), match=cause):
        make()


def test_without_ray_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(ray_pool, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="`ray` extra"):
        steelenv.RayPool()


def test_a_batch_has_its_verdicts_in_order_though_workers_die():
    row = row_at("F1", 2)
    samples = [(row["key"], row["oracle"]), ("no such id", ""), (row["key"], "[]")] * 2
    cluster = StandInCluster()
    cluster.kill_when(lambda _: len(cluster.ran_on) <= 2)
    results = grade_batch(samples, pool=pool_on(cluster, "full"))
    assert list(map(repr, results)) == list(map(repr, grade_batch(samples)))
    assert (results[0].reward, results[2].reward) == (1, 0)


def test_a_sample_whose_workers_keep_dying_has_no_reward():
    row = row_at("F1", 2)
    cluster = StandInCluster()
    reward = Reward(pool=pool_on(cluster, "full"))
    cluster.kill_when(lambda verdict: not verdict.solved)
    with pytest.warns(UserWarning, match="row second: it was tried 3 times"):
        rewards = reward([row["oracle"], "[]"], key=[row["key"]] * 2, task_id=["first", "second"])
    assert rewards == [1, None]


@pytest.mark.parametrize(
    ("tier", "level"),
    [
        ("F1", 2),
        slow("D1", 1),
        slow("L3", 2),
        release("T1", 2),
        release("A1", 1),
        release("F1", 6),
    ],
)
def test_each_call_counts_once_though_its_first_reply_is_lost(tier, level):
    row = row_at(tier, level)
    cluster = StandInCluster()
    local = Environment(tools=row["tools"])
    remote = Environment(tools=row["tools"], pool=pool_on(cluster, "full"))
    replies = count()
    cluster.kill_when(lambda _: next(replies) % 2 == 0)
    assert remote.reset(**row | {"prompt": None}) == local.reset(**row | {"prompt": None})
    (first, _), *_ = calls_of(row)
    for name, arguments in [(first, {"odd": "\ud800"}), *calls_of(row), (first, {})]:
        assert getattr(remote, name)(**arguments) == getattr(local, name)(**arguments)
    assert remote.get_reward() == 1
    assert remote.verdict == local.verdict


def test_an_environment_whose_workers_keep_dying_has_no_reward_until_its_next_row():
    row = row_at("F1", 2)
    cluster = StandInCluster()
    environment = Environment(tools=row["tools"], pool=pool_on(cluster, "full"))
    environment.reset(**row)
    cluster.kill_when(lambda _: True)
    with pytest.warns(UserWarning, match=f"{row['task_id']}: it was tried 3 times"):
        assert environment.get_reward() is None
    cluster.kill_when(lambda _: False)
    environment.reset(**row)
    assert environment.get_reward() == 0


def test_arguments_that_cannot_be_sent_cost_a_call():
    row = row_at("F1", 2)
    environment = Environment(tools=row["tools"], pool=pool_on(StandInCluster(), "full"))
    environment.reset(**row)
    nested = []
    for _ in range(10_000):
        nested = [nested]
    reply = environment.submit(odd=nested)
    assert reply.startswith("Bad arguments: they are not valid JSON")
    assert reply.endswith(f"Calls left: {row['budget'] - 1}.")


def test_asynchronous_environments_keep_every_worker_busy():
    row = row_at("F1", 2)
    cluster = StandInCluster()
    pool = pool_on(cluster, "full")
    environments = [Environment(tools=row["tools"], pool=pool, asynchronous=True) for _ in range(2)]
    for environment in environments:
        environment.reset(**row)
    side_by_side = threading.Barrier(2)

    def before_reply(_, result):
        side_by_side.wait(timeout=60)
        return result

    async def play():
        calls = [getattr(each, name)(**given) for each in environments for name, given in calls_of(row)]
        await asyncio.gather(*calls)

    cluster.before_reply = before_reply
    asyncio.run(play())
    assert [environment.get_reward() for environment in environments] == [1, 1]
