"""What a server does ahead of a job changes nothing that the job can do."""

import ctypes
import mmap
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from steelenv.sandbox import grants, memory, rulesets
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import RaisedError, SandboxJob
from steelenv.sandbox.request import USUAL_GRANTS, Grants
from steelenv.steel.contour import Side
from test_runner.processes import eventually, is_gone
from test_runner.sandboxes import program, warmed
from test_runner.sandboxes.scripts import before_main

NOTE_CALL = SandboxJob.of(warmed.note_call)


@pytest.fixture(scope="module")
def own_sandbox():
    with closing(Sandbox()) as sandbox:
        yield sandbox


def run(sandbox, code):
    return sandbox.call(SandboxJob.of(program.run, code), bytes).output


def server_of(sandbox, module):
    return psutil.Process(sandbox._servers[module.__name__].process.pid)


def spare_of(server, last_job):
    """Return the server's only child, once the last job has gone."""
    eventually(lambda: not psutil.pid_exists(last_job))
    (spare,) = eventually(server.children)
    return spare


def test_a_job_runs_in_the_spare_and_inherits_only_the_warm_up(own_sandbox):
    *warm_ups, first = own_sandbox.call(NOTE_CALL, list[int]).value
    server = server_of(own_sandbox, warmed)
    spare = spare_of(server, first)
    assert set(warm_ups) == {server.pid}
    assert own_sandbox.call(NOTE_CALL, list[int]).value == [*warm_ups, spare.pid]


LULL_ON_DEMAND = """
import os, select, types
from steelenv.sandbox import server

def wait(readers, writers, errors, timeout):
    while not any(ready := select.select(readers, writers, errors, 0.01)):
        if timeout is not None and os.path.exists("lull"):
            os.remove("lull")
            break
    return ready

server.select = types.SimpleNamespace(select=wait)"""
"""A server's wait then times out only when a file `lull` is put in its folder, and never by the clock."""


def test_a_spare_waits_for_a_lull_unless_jobs_keep_coming(monkeypatch):
    before_main(monkeypatch, LULL_ON_DEMAND)
    with closing(Sandbox("process")) as sandbox:

        def job_and_spares():
            """A server forks any spare that does not wait before it reaps the job."""
            job = sandbox.call(NOTE_CALL, list[int]).value[-1]
            eventually(lambda: not psutil.pid_exists(job))
            return job, [child.pid for child in server_of(sandbox, warmed).children()]

        assert job_and_spares()[1] == []
        _, (made_at_once,) = job_and_spares()
        job, (kept,) = job_and_spares()
        assert job == made_at_once

        lull = sandbox._servers[warmed.__name__].root / "lull"
        lull.touch()
        eventually(lambda: not lull.exists())
        assert job_and_spares() == (kept, [])

        lull.touch()
        (made_in_the_lull,) = eventually(server_of(sandbox, warmed).children)
        assert job_and_spares() == (made_in_the_lull.pid, [])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_spare_that_is_killed_or_stopped_costs_no_job(own_sandbox, number):
    first = own_sandbox.call(NOTE_CALL, list[int]).value[-1]
    server = server_of(own_sandbox, warmed)
    spare = spare_of(server, first)
    spare.send_signal(number)
    eventually(lambda: is_gone(spare.pid))
    assert own_sandbox.call(NOTE_CALL, list[int]).value[-1] != spare.pid
    assert server_of(own_sandbox, warmed) == server


@pytest.mark.parametrize("is_killed", [False, True], ids=["closed", "killed"])
def test_a_spare_ends_with_its_server(is_killed):
    with closing(Sandbox("process")) as sandbox:
        first = sandbox.call(NOTE_CALL, list[int]).value[-1]
        server = server_of(sandbox, warmed)
        spare = spare_of(server, first)
        if is_killed:
            server.kill()
        else:
            sandbox.close()
        assert eventually(lambda: is_gone(spare.pid))


def test_a_server_works_on_a_kernel_that_takes_no_advice_and_has_no_page_map(monkeypatch):
    """A filter of the test's own refuses `madvise`, and the page map is sought where there is none."""
    older = """
import pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(22), "madvise"); f.load()
from steelenv.sandbox import memory; memory._read_pagemap = lambda *_: open("no page map")"""
    before_main(monkeypatch, older)
    with closing(Sandbox("process")) as sandbox:
        assert sandbox.call(NOTE_CALL, list[int]).value


def test_a_working_set_has_the_pages_that_the_trial_wrote_and_fetching_it_changes_none():
    pages = mmap.mmap(-1, 4 * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE)
    pages[:] = before = b"\1" * len(pages)
    start = ctypes.addressof(ctypes.c_char.from_buffer(pages))

    def trial():
        pages[2 * mmap.PAGESIZE] = 2
        os.kill(os.getpid(), signal.SIGSTOP)

    found = memory.record_working_set(trial)
    addresses = range(start, start + len(pages), mmap.PAGESIZE)
    assert [any(at in span for span in found.written) for at in addresses] == [False, False, True, False]
    found.fetch()
    assert pages[:] == before


def test_a_module_that_only_a_jobs_arguments_import_is_forgotten_too(own_sandbox):
    code = "import sys; print(*[name for name in sys.modules if name.startswith('steelenv.')], end='')"
    job = SandboxJob.of(warmed.run_given, code, Side.LOW)
    assert own_sandbox.call(job, type(None)).output == ""


def test_a_job_cannot_signal_another_process(own_sandbox):
    """The filter is compiled before the job's pid is known."""
    with subprocess.Popen([sys.executable, "-S", "-c", "input()"], stdin=subprocess.PIPE) as other:
        kill = f"ctypes.CDLL(None).tgkill({other.pid}, {other.pid}, {int(signal.SIGTERM)})"
        assert run(own_sandbox, f"import ctypes; print({kill})") == "-1\n"
        other.communicate(b"\n")
    assert other.returncode == 0


@pytest.mark.parametrize(
    "statement",
    [
        "open(other + '/request')",
        "open(other + '/request', 'a')",
        "open(other + '/new', 'w')",
        "os.remove(other + '/request')",
        "os.listdir(root)",
        f"open(root + '/{USUAL_GRANTS}')",
        "open('../new', 'w')",
    ],
)
def test_the_shared_rules_open_no_other_jobs_folder(own_sandbox, statement):
    run(own_sandbox, "")
    root = own_sandbox._servers[program.__name__].root
    (other := root / "other").mkdir(exist_ok=True)
    (other / "request").write_text("secret")
    with pytest.raises(RaisedError) as caught:
        run(own_sandbox, f"import os\nroot, other = {str(root)!r}, {str(other)!r}\n{statement}")
    assert "PermissionError" in caught.value.output


def test_a_package_that_is_installed_again_can_still_be_read(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"

    def install(text):
        (site / "rivets").mkdir(parents=True)
        (site / "rivets" / "version").write_text(text)

    install("old")
    (site / "steelenv").mkdir()  # This has each of its neighbours granted by itself.
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    count_layers = """
from steelenv.sandbox import rulesets
restrict = rulesets.landlock.restrict_self
rulesets.landlock.restrict_self = lambda *given: (print("layer"), restrict(*given))"""
    before_main(monkeypatch, count_layers)
    read = f"print(open({str(site / 'rivets' / 'version')!r}).read())"
    with closing(Sandbox(hidden=[tmp_path / "run"])) as sandbox:
        assert run(sandbox, read).split() == ["layer", "layer", "old"]
        shutil.rmtree(site / "rivets")
        install("new")
        assert run(sandbox, read).split() == ["layer", "new"]
    grants.grants_without.cache_clear()


def test_no_rules_are_shared_where_the_jobs_lie_among_the_libraries(tmp_path):
    (tmp_path / "numpy").mkdir()
    granted = Grants(folders=(str(tmp_path / "numpy"),), listings=(str(tmp_path),))
    assert rulesets.share_ruleset(granted, tmp_path / "jobs") is None
