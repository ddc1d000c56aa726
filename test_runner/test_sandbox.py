"""What submitted code cannot do. Every target here is a file, socket or process of the test's own."""

import os
import signal
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import steelenv
from steelenv import Episode, HarnessError
from steelenv.families.modelling.folders import FIXTURES
from steelenv.families.modelling.workshop import BENCH
from steelenv.families.registry import find_task
from steelenv.families.tools.builds import BUILD
from steelenv.runner.sandbox import client, grants, launch
from steelenv.runner.sandbox.client import Sandbox
from steelenv.runner.sandbox.order import MB, PASSED, Caps
from test_runner.processes import eventually, is_gone, spinning

PLATE = "result = cq.Workplane().box(152.4, 101.6, 6.35)"
PACKAGE = Path(steelenv.__file__).parent


def assert_costs_one_call(episode, code, *words):
    before = episode.calls_left
    reply = episode.call("run_cadquery", code=code)
    assert reply.is_error, reply.text
    assert any(word in reply.text for word in words), reply.text
    assert len(reply.text) < 8000
    assert episode.calls_left == before - 1
    assert not episode.call("run_cadquery", code=PLATE).is_error


@pytest.mark.parametrize(
    "path",
    [
        FIXTURES / "p1.nc1",
        PACKAGE / "__init__.py",
        PACKAGE / "oracle" / "source.py",
        Path(__file__),
        "/proc/self/environ",
        "/proc/{pid}/environ",
        "../order",
    ],
    ids=lambda path: str(path)[-20:],
)
def test_it_cannot_read(episode, path):
    assert_costs_one_call(episode, f"open({str(path).format(pid=os.getpid())!r})", "PermissionError")


@pytest.mark.parametrize(
    "statement",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open(file, 'a')",
        "open(folder + '/new', 'w')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(file, 0)",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.symlink(file, 'mine')",
        "os.chmod(file, 0o777)",
        "os.utime(file, (0, 0))",
        "os.mkdir(folder + '/new')",
    ],
)
def test_it_cannot_touch_a_users_file(episode, tmp_path, statement):
    (file := tmp_path / "results.jsonl").write_text("secret")
    before = file.stat()
    code = f"import os\nfolder, file = {str(tmp_path)!r}, {str(file)!r}\n{statement}"
    assert_costs_one_call(episode, code, "PermissionError")
    assert (list(tmp_path.iterdir()), file.stat()) == ([file], before)


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("import steelenv", "ModuleNotFoundError"),
        ("import steelenv.oracle.source", "ModuleNotFoundError"),
        ("import oracle", "ModuleNotFoundError"),
        (f"del sys.modules['steelenv']; sys.path.append({str(PACKAGE.parent)!r}); import steelenv", "Error"),
        ("socket.socket(type=socket.SOCK_DGRAM)", "PermissionError"),
        ("socket.socket(socket.AF_UNIX)", "PermissionError"),
        ("socket.socketpair()", "PermissionError"),
        ("os.fork()", "PermissionError"),
        ("subprocess.Popen([sys.executable, '-c', ''])", "PermissionError"),
        ("os.execv(sys.executable, ['python', '-c', ''])", "PermissionError"),
        ("threading.Thread().start()", "can't start new thread"),
        ("os.kill(os.getppid(), 0)", "PermissionError"),
        ("fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())", "PermissionError"),
        ("resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))", "ValueError"),
    ],
)
def test_it_cannot(episode, statement, error):
    imports = "import fcntl, os, resource, socket, subprocess, sys, threading"
    assert_costs_one_call(episode, f"{imports}\n{statement}", error)


def test_it_cannot_reach_a_server(episode):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.socket().connect({listener.getsockname()})"
        assert_costs_one_call(episode, code, "PermissionError")


def test_it_inherits_no_environment_and_no_descriptor(episode):
    code = f"""
        import os, stat

        def kind(descriptor):
            try:
                return stat.S_IFMT(os.fstat(descriptor).st_mode)
            except OSError:
                return None

        assert set(os.environ) <= set({[*launch._SET, "LC_CTYPE"]})
        assert [kind(n) for n in range(1024) if kind(n)] == [stat.S_IFCHR, *[stat.S_IFREG] * 3]
    """
    assert not episode.call("run_cadquery", code=textwrap.dedent(code) + PLATE).is_error


def test_a_server_never_held_the_users_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test")
    with closing(Sandbox()) as sandbox:
        sandbox.run(client._PROBE, None)
        held = psutil.Process(sandbox._servers[client._PROBE].process.pid).environ()
    assert set(held) <= {*launch._SET, *PASSED}


def test_a_script_may_do_what_modelling_needs(episode):
    code = """
        import decimal, json, os, sqlite3, tempfile
        import cadquery.vis, numpy, scipy.spatial
        part = cq.Workplane().box(152.4, 101.6, 6.35).edges("|Z").fillet(0.5).faces(">Z").hole(5)
        part.val().tessellate(0.1)
        part.export("part.step")
        part.export("part.stl")
        os.remove("part.stl")
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"scratch")
        result = cq.importers.importStep("part.step")
        show_object(result)
    """
    reply = episode.call("run_cadquery", code=textwrap.dedent(code))
    assert (reply.is_error, "1 x diameter 5," in reply.text) == (False, True), reply.text


def test_no_state_passes_between_builds(episode):
    marks = "import builtins; builtins.mark = cq.mark = 1; open('mark', 'w'); cq.Workplane.box = None"
    episode.call("run_cadquery", code=marks)
    looks = (
        "import builtins, os; assert not (hasattr(builtins, 'mark') or hasattr(cq, 'mark') or os.listdir())"
    )
    assert not episode.call("run_cadquery", code=f"{looks}\n{PLATE}").is_error


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: pass", ["ran past its 1 seconds", "did not finish in 2 seconds"]),
        ("import time; time.sleep(600)", ["did not finish in 2 seconds"]),
        ("import ctypes; ctypes.PyDLL(None).pause()", ["did not finish in 2 seconds"]),
        (
            "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
            ["Killed", "finish"],
        ),
    ],
)
def test_code_that_never_ends_costs_one_call(episode, monkeypatch, code, words):
    with monkeypatch.context() as patch:
        patch.setattr(client, "CAPS", Caps(seconds=1))
        reply = episode.call("run_cadquery", code=code)
    assert reply.is_error
    assert any(word in reply.text for word in words), reply.text
    assert not episode.call("run_cadquery", code=PLATE).is_error


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import ctypes; ctypes.string_at(0)", "crashed (Segmentation fault)"),
        ("import os; os.abort()", "crashed (Aborted)"),
        ("import os; os._exit(0)", "exited with status 0"),
        ("import os; os._exit(70)", "exited with status 70"),
        (f"{PLATE}\nexit()", "must run to its end"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("def f(): f()\nf()", "RecursionError"),
        ("input()", "EOFError"),
        ("bytearray(3 << 30)", "ran out of memory"),
        ("hoard = []\nwhile True: hoard.append(bytearray(1 << 20))", "ran out of memory"),
        ("while True: print('x' * 100_000)", "printed or wrote more than 8 MB"),
        ("for n in range(10**9): open(str(n), 'wb').write(bytes(1 << 20))", "wrote more than 8 MB"),
        (
            "import tempfile\nwhile True: tempfile.TemporaryFile().write(bytes(1 << 20))",
            "wrote more than 8 MB",
        ),
        ("for n in range(10**9): open(str(n), 'w')", "made more than 1000 files"),
        ("raise ValueError('x' * 100_000)", "ValueError: xxx"),
        ("import os; os.write(3, bytes(2 << 20)); os._exit(0)", "result of more than 1 MB"),
        ("import os; os.write(3, b'no solid'); os._exit(0)", "cannot be inspected"),
        ("import os, pickle; os.write(3, pickle.dumps(1)); os._exit(0)", "cannot be inspected"),
        ("result = '\0'", "null bytes"),
    ],
)
def test_code_that_runs_wild_costs_one_call(episode, monkeypatch, code, words):
    monkeypatch.setattr(client, "CAPS", Caps(memory=256 * MB, written=8 * MB, answer=MB))
    assert_costs_one_call(episode, code, words)


def test_a_talkative_script_is_cut_short_and_still_builds(episode):
    reply = episode.call("run_cadquery", code=f"print('first', 'x' * 10**7, 'last')\n{PLATE}")
    assert (reply.is_error, len(reply.text) < 5000) == (False, True)
    assert all(word in reply.text for word in ("first", "bytes left out", "last"))


def test_a_lent_file_can_be_read_but_not_changed(sandbox, tmp_path):
    for name in ("lent.txt", "kept.txt"):
        (tmp_path / name).write_text("as it was")

    def run(code):
        return sandbox.run(BUILD, ("code", code.encode()), lend={"part.txt": tmp_path / "lent.txt"})

    assert run("print(open('part.txt').read())").output == "as it was\n"
    assert b"PermissionError" in run("open('part.txt', 'w')").answer
    assert b"PermissionError" in run(f"open({str(tmp_path / 'kept.txt')!r})").answer


def test_only_what_pip_installed_is_granted_and_none_of_steelenv(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    for name in ("numpy", "steelenv", "steelenv-1.dist-info", "app/keys", "app/code"):
        (site / name).mkdir(parents=True)
    (site / "link").symlink_to(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(site)])

    found = grants.grants_without(frozenset({site / "app" / "keys"}))

    granted = {path for path in (*found.folders, *found.files) if path.startswith(str(tmp_path))}
    assert granted == {str(site / "numpy"), str(site / "app" / "code")}


def test_a_server_that_is_killed_is_an_error_and_is_replaced(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[BUILD].process.pid)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(episode.call, "run_cadquery", code="while True: pass")
        family = eventually(lambda: spinning(server.parent()))
        (build,) = set(family) & set(server.children())
        server.kill()
        with pytest.raises(HarnessError, match="server ended"):
            call.result()

    eventually(lambda: is_gone(build.pid))
    assert episode.calls_left == 31
    assert not episode.call("run_cadquery", code=PLATE).is_error


def test_a_build_that_something_else_kills_is_run_again(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[BUILD].process.pid)
    code = f"import time\nwhile time.process_time() < 3: pass\n{PLATE}"
    with ThreadPoolExecutor() as pool:
        call = pool.submit(episode.call, "run_cadquery", code=code)
        eventually(lambda: spinning(server.parent()))
        server.children()[0].kill()
        assert not call.result().is_error


def test_a_full_disk_is_an_error(episode, monkeypatch):
    monkeypatch.setattr(client, "_LEAST_FREE", 1 << 60)
    with pytest.raises(HarnessError, match="is full"):
        episode.call("run_cadquery", code=PLATE)
    assert episode.calls_left == 32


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


def test_a_kernel_that_cannot_confine_is_refused_in_one_line(monkeypatch):
    # A filter of the test's own makes this kernel answer as one without Landlock does.
    older = "import pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(38), 444); f.load()\n"
    monkeypatch.setattr(launch, "_START", launch._START.replace("main(*", f"{older}main(*"))
    with pytest.raises(
        HarnessError, match=r"^this kernel cannot confine.*Landlock.*--steelenv-sandbox=process.*$"
    ):
        Sandbox()
    with closing(Sandbox("process")) as weaker:
        assert weaker.run(client._PROBE, None).answer


@pytest.mark.parametrize("can_fork", [True, False])
def test_the_process_sandbox_keeps_the_caps_and_leaves_nothing_behind(monkeypatch, can_fork):
    monkeypatch.setattr(client, "CAN_FORK", can_fork)
    code = b"""import os, time
if pid := os.fork():
    print(pid, "PATH" in os.environ)
    bytearray(3 << 30)
time.sleep(600)"""
    with closing(Sandbox("process")) as sandbox:
        outcome = sandbox.run(BUILD, ("code", code))
    pid, environment = outcome.output.split()
    assert (b"MemoryError" in outcome.answer, environment) == (True, "False")
    eventually(lambda: is_gone(int(pid)))


def test_a_grader_that_dies_is_an_error_and_not_a_zero(sandbox, monkeypatch):
    run = sandbox.run

    def dying(program, *arguments, **options):
        outcome = run(program, *arguments, **options)
        return replace(outcome, answer=b"", fault="crashed") if program == BENCH else outcome

    with Episode(find_task("S1-p1-L0")) as episode:
        episode.call("run_cadquery", code=PLATE)
        with monkeypatch.context() as patch:
            patch.setattr(sandbox, "run", dying)
            assert "cannot be inspected" in episode.call("run_cadquery", code=PLATE).text
            episode.call("submit")
            with pytest.raises(HarnessError, match="the grader crashed"):
                _ = episode.verdict
        assert episode.verdict.solved
