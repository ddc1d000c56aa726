"""A fault of the machine is an error and never a zero, and no process is left behind."""

import os
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from steelenv import Episode, HarnessError
from steelenv.cad import builds, pieces
from steelenv.cad.builds import BuildError, build_solids
from steelenv.registry import find_task
from steelenv.sandbox import client
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import StoppedError
from test_runner.processes import eventually, is_gone, spinning
from test_runner.sandboxes.scripts import PLATE


@pytest.mark.slow
def test_a_server_that_is_killed_is_an_error_and_is_replaced(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[builds.PROGRAM].process.pid)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(episode.call, "run_cadquery", code="while True: pass")
        family = eventually(lambda: spinning(server.parent()))
        build, spare = set(family) & set(server.children())
        server.kill()
        with pytest.raises(HarnessError, match="server ended"):
            call.result()

    eventually(lambda: is_gone(build.pid) and is_gone(spare.pid))
    assert episode.calls_left == 31
    assert not episode.call("run_cadquery", code=PLATE).is_error


@pytest.mark.slow
def test_a_build_that_something_else_kills_is_run_again(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[builds.PROGRAM].process.pid)
    code = f"import time\nwhile time.process_time() < 3: pass\n{PLATE}"
    with ThreadPoolExecutor() as pool:
        call = pool.submit(episode.call, "run_cadquery", code=code)
        eventually(lambda: spinning(server.parent()))
        max(server.children(), key=lambda child: child.cpu_times().user).kill()
        assert not call.result().is_error


def test_a_build_that_is_killed_twice_is_an_error_and_not_a_zero(episode, monkeypatch):
    def out_of_memory(process, *_, **__):
        os.kill(process.pid, signal.SIGKILL)
        process.wait()

    monkeypatch.setattr(client, "watch", out_of_memory)
    with pytest.raises(HarnessError, match="killed from outside twice"):
        episode.call("run_cadquery", code="while True: pass")
    assert episode.calls_left == 32


def test_a_full_disk_is_an_error(episode, monkeypatch):
    monkeypatch.setattr(client, "_LEAST_FREE", 1 << 60)
    with pytest.raises(HarnessError, match="is full"):
        episode.call("run_cadquery", code=PLATE)
    assert episode.calls_left == 32


@pytest.mark.slow
def test_a_script_with_no_guard_works_and_its_death_leaves_no_process(tmp_path):
    script = f"""
        import sys, steelenv
        with steelenv.Episode(steelenv.load_tasks()[0]) as episode:
            print(episode.call("run_cadquery", code={PLATE!r}).is_error, "OCP" in sys.modules, flush=True)
            episode.call("run_cadquery", code="while True: pass")
    """
    (tmp_path / "train.py").write_text(textwrap.dedent(script))
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    with psutil.Popen(
        [sys.executable, tmp_path / "train.py"], stdout=subprocess.PIPE, env=environment
    ) as user:
        assert user.stdout.readline() == b"False False\n"
        family = eventually(lambda: spinning(user))
        user.send_signal(signal.SIGKILL)
    eventually(lambda: all(is_gone(process.pid) for process in family))
    assert not list((tmp_path / "tmp").iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("can_fork", [True, False])
def test_the_process_sandbox_keeps_the_caps_and_leaves_nothing_behind(monkeypatch, can_fork):
    monkeypatch.setattr(client, "CAN_FORK", can_fork)
    code = b"""import os, time
if pid := os.fork():
    print(pid, "PATH" in os.environ)
    bytearray(3 << 30)
time.sleep(600)"""
    with closing(Sandbox("process")) as sandbox, pytest.raises(BuildError, match="MemoryError") as caught:
        build_solids(sandbox, code)
    pid, has_users_environment = caught.value.output.split()
    assert has_users_environment == "False"
    eventually(lambda: is_gone(int(pid)))


def test_a_grader_that_dies_is_an_error_and_not_a_zero(sandbox, monkeypatch):
    call = sandbox.call

    def dying(job, *arguments, **options):
        if job.program == pieces.PROGRAM:
            raise StoppedError("crashed")
        return call(job, *arguments, **options)

    with Episode(find_task("S1-p1-L0")) as episode:
        episode.call("run_cadquery", code=PLATE)
        with monkeypatch.context() as patch:
            patch.setattr(sandbox, "call", dying)
            assert "cannot be inspected" in episode.call("run_cadquery", code=PLATE).text
            episode.call("submit")
            with pytest.raises(HarnessError, match="the grader crashed"):
                _ = episode.verdict
        assert episode.verdict.solved
