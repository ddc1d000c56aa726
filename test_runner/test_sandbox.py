"""What submitted code cannot do. Every target here is a file, socket or process of the test's own."""

import os
import re
import signal
import socket
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import steelenv
from steelenv import Episode, HarnessError
from steelenv.cad import builds, pieces
from steelenv.cad.builds import BuildError, build_solids
from steelenv.families.modelling.folders import FIXTURES
from steelenv.registry import find_task
from steelenv.sandbox import client, grants, launch, probe, watch
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import SandboxJob, StoppedError
from steelenv.sandbox.request import INHERITED_VARIABLES, MB, REQUEST, Caps
from test_runner.processes import eventually, is_gone, spinning

PLATE = "result = cq.Workplane().box(152.4, 101.6, 6.35)"
PACKAGE = Path(steelenv.__file__).parent
TRIAL = SandboxJob.of(probe.unreadable, [])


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
        f"../{REQUEST}",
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
    assert list(tmp_path.iterdir()) == [file]
    assert file.stat() == before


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
        ("signal.raise_signal(signal.SIGKILL)", "PermissionError"),
        ("fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())", "PermissionError"),
        ("resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))", "ValueError"),
    ],
)
def test_it_cannot(episode, statement, error):
    imports = "import fcntl, os, resource, signal, socket, subprocess, sys, threading"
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

        assert set(os.environ) <= set({[*launch.FIXED_VARIABLES, *launch.HOME_VARIABLES, "LC_CTYPE"]})
        assert [kind(n) for n in range(1024) if kind(n)] == [stat.S_IFCHR, *[stat.S_IFREG] * 3]
    """
    assert not episode.call("run_cadquery", code=textwrap.dedent(code) + PLATE).is_error


def test_a_server_never_held_the_users_environment(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test")
    with closing(Sandbox()) as sandbox:
        sandbox.call(TRIAL, list[str])
        held = psutil.Process(sandbox._servers[probe.__name__].process.pid).environ()
    assert set(held) <= {*launch.FIXED_VARIABLES, *launch.HOME_VARIABLES, *INHERITED_VARIABLES}
    assert held["HOME"] != os.environ.get("HOME")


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
    assert not reply.is_error, reply.text
    assert "1 x diameter 5," in reply.text


def test_no_state_passes_between_builds(episode):
    marks = "import builtins; builtins.mark = cq.mark = 1; open('mark', 'w'); cq.Workplane.box = None"
    episode.call("run_cadquery", code=marks)
    looks = (
        "import builtins, os; assert not (hasattr(builtins, 'mark') or hasattr(cq, 'mark') or os.listdir())"
    )
    assert not episode.call("run_cadquery", code=f"{looks}\n{PLATE}").is_error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("while True: pass", "ran past its 1 seconds"),
        ("import time; time.sleep(600)", "slept or was blocked for more than 2 seconds"),
        ("import time\nwhile True: time.sleep(0.03)", "slept or was blocked for more than 2 seconds"),
        ("import ctypes; ctypes.PyDLL(None).pause()", "slept or was blocked for more than 2 seconds"),
        (
            "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN)\nwhile True: pass",
            "ran past its 1 seconds",
        ),
    ],
)
def test_code_that_never_ends_costs_one_call(episode, monkeypatch, code, words):
    with monkeypatch.context() as patch:
        patch.setattr(client, "CAPS", Caps(seconds=1))
        reply = episode.call("run_cadquery", code=code)
    assert reply.is_error
    assert words in reply.text
    assert not episode.call("run_cadquery", code=PLATE).is_error


@pytest.mark.slow
def test_builds_that_share_a_core_are_charged_only_their_own_time(sandbox):
    """Each needs most of its second, so on one core the four take longer than any may sleep."""
    code = f"import time\nwhile time.process_time() < 0.65: pass\n{PLATE}".encode()
    build_solids(sandbox, PLATE.encode())
    server = psutil.Process(sandbox._servers[builds.PROGRAM].process.pid)
    cores = server.cpu_affinity()
    server.cpu_affinity(cores[:1])
    try:
        with ThreadPoolExecutor(4) as pool:
            outcomes = pool.map(lambda _: build_solids(sandbox, code, Caps(seconds=1)), range(4))
            assert all(outcome.value for outcome in outcomes)
    finally:
        server.cpu_affinity(cores)


def test_a_job_that_is_kept_from_every_core_is_an_error_and_not_a_zero(episode, monkeypatch):
    monkeypatch.setattr(watch, "_activity", lambda *_: watch.Activity(processor_seconds=0.0, is_held_up=True))
    monkeypatch.setattr(watch, "_MOST_SLOWDOWN", 0.01)
    with pytest.raises(HarnessError, match="the machine is too busy"):
        episode.call("run_cadquery", code="import time; time.sleep(600)")
    assert episode.calls_left == 32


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
        ("import os; os.write(3, b'no solid'); os._exit(0)", "spoilt its own result"),
        ("import os; os.write(3, b'Bno solid'); os._exit(0)", "cannot be inspected"),
        ("import os; os.write(3, b'B'); os._exit(0)", "cannot be inspected"),
        ("import os, pickle; os.write(3, b'B' + pickle.dumps(1)); os._exit(0)", "cannot be inspected"),
        ("import signal; signal.raise_signal(signal.SIGSTOP)", "exited with status 0"),
        ("raise ValueError(chr(0xD800))", "ValueError: ?"),
        ("result = '\0'", "null bytes"),
    ],
)
def test_code_that_runs_wild_costs_one_call(episode, monkeypatch, code, words):
    monkeypatch.setattr(client, "CAPS", Caps(memory=256 * MB, written=8 * MB, answer=MB))
    assert_costs_one_call(episode, code, words)


def test_a_talkative_script_is_cut_short_and_still_builds(episode):
    reply = episode.call("run_cadquery", code=f"print('first', 'x' * 10**7, 'last')\n{PLATE}")
    assert not reply.is_error
    assert len(reply.text) < 5000
    assert all(word in reply.text for word in ("first", "bytes left out", "last"))


def test_a_mounted_file_can_be_read_but_not_changed(sandbox, tmp_path):
    for name in ("lent.txt", "kept.txt"):
        (tmp_path / name).write_text("as it was")

    def run(code):
        mounts = {"part.txt": tmp_path / "lent.txt"}
        return build_solids(sandbox, f"{code}\n{PLATE}".encode(), mounts=mounts)

    assert run("print(open('part.txt').read())").output == "as it was\n"
    for code in ("open('part.txt', 'w')", f"open({str(tmp_path / 'kept.txt')!r})"):
        with pytest.raises(BuildError, match="PermissionError"):
            run(code)


@pytest.mark.parametrize(("task", "tool"), [("S1-p1-L0", "run_cadquery"), ("J86762-B5-D1", "run_python")])
def test_a_scripts_process_holds_nothing_of_a_grader(task, tool):
    """A script cannot import steelenv, but it can reach whatever its server has imported."""
    code = """
import gc, types
functions = [each for each in gc.get_objects() if type(each) is types.FunctionType]
modules = {str(function.__module__) for function in functions}
print(*[name for name in modules if name.startswith("steelenv.")])
"""
    # The server freezes its objects, which hides them from `gc.get_objects`.
    code = f"import gc; gc.unfreeze(){code}{PLATE}"
    with Episode(task) as episode:
        held = set(re.findall(r"steelenv\.([\w.]+)", episode.call(tool, code=code).text))
    assert "cad.programs.build" in held
    allowed = (
        "sandbox.",
        "errors",
        "cad.programs.",
        "families.design.programs.",
        "verifier.geometry.topology",
    )
    assert [name for name in held if not name.startswith(allowed)] == []


def test_only_what_pip_installed_is_granted_and_none_of_steelenv(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    for name in ("numpy", "steelenv", "steelenv-1.dist-info", "app/keys", "app/code"):
        (site / name).mkdir(parents=True)
    (site / "link").symlink_to(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), str(site)])

    found = grants.grants_without(frozenset({site / "app" / "keys"}))

    granted = {path for path in (*found.folders, *found.files) if path.startswith(str(tmp_path))}
    assert granted == {str(site / "numpy"), str(site / "app" / "code")}


@pytest.mark.slow
def test_a_server_that_is_killed_is_an_error_and_is_replaced(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[builds.PROGRAM].process.pid)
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


@pytest.mark.slow
def test_a_build_that_something_else_kills_is_run_again(episode, sandbox):
    episode.call("run_cadquery", code=PLATE)
    server = psutil.Process(sandbox._servers[builds.PROGRAM].process.pid)
    code = f"import time\nwhile time.process_time() < 3: pass\n{PLATE}"
    with ThreadPoolExecutor() as pool:
        call = pool.submit(episode.call, "run_cadquery", code=code)
        eventually(lambda: spinning(server.parent()))
        server.children()[0].kill()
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


@pytest.fixture
def without_landlock(monkeypatch):
    """A filter of the test's own makes new servers' kernel answer as one without Landlock does."""
    older = "import pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(38), 444); f.load()\n"
    monkeypatch.setattr(launch, "_BOOTSTRAP", launch._BOOTSTRAP.replace("main(*", f"{older}main(*"))


def test_a_kernel_that_cannot_confine_is_refused_in_one_line(without_landlock):
    with pytest.raises(
        HarnessError, match=r"^this kernel cannot confine.*Landlock.*Reward\(sandbox='process'\)\.$"
    ):
        Sandbox().check("Reward(sandbox='{}')")
    with pytest.raises(HarnessError, match=r"^this kernel cannot confine"):
        build_solids(Sandbox(), PLATE.encode())
    with closing(Sandbox("process")) as weaker:
        assert weaker.call(TRIAL, list[str]).value == []


@pytest.mark.slow
def test_only_the_user_chooses_the_weaker_sandbox(without_landlock, command, monkeypatch, tmp_path):
    """The oracle of a user's own assembly needs the sandbox, outside any episode."""
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(client, "_SHARED", {})
    step = tmp_path / "hinge.step"
    step.write_text("It is not read until a sandbox works.")

    assert "cannot confine" in command("oracle", step)[2]
    assert list(client._SHARED) == ["full"]
    assert "it is no STEP file" in command("oracle", step, "--sandbox=process")[2]
    client._SHARED["process"].close()


def test_a_user_with_no_passwd_entry_has_a_home(monkeypatch):
    """CadQuery imports ezdxf, which asks for the home folder in this way."""
    homeless = "import pathlib, pwd; pwd.getpwuid = {}.__getitem__; pathlib.Path('~').expanduser()\n"
    monkeypatch.setattr(launch, "_BOOTSTRAP", homeless + launch._BOOTSTRAP)
    with closing(Sandbox()) as sandbox:
        assert sandbox.call(TRIAL, list[str]).value == []


def test_packages_that_confined_code_cannot_read_are_refused_at_the_start(tmp_path, monkeypatch):
    """A link leads to a file with no grant, as does any path on a file system that ignores grants."""
    (package := tmp_path / "site-packages" / "scipy").mkdir(parents=True)
    (tmp_path / "elsewhere.py").touch()
    (package / "__init__.py").symlink_to(tmp_path / "elsewhere.py")
    monkeypatch.setattr(sys, "path", [*sys.path, str(package.parent)])
    with pytest.raises(HarnessError, match=r"^confined code cannot read .*scipy/__init__\.py"):
        Sandbox(hidden=[tmp_path / "run"]).check()


def test_a_mounted_file_whose_grant_has_no_effect_is_an_error(sandbox, tmp_path, monkeypatch):
    (tmp_path / "part.step").touch()
    monkeypatch.setattr(client, "replace", lambda granted, **_: granted)
    with pytest.raises(HarnessError, match=r"cannot read .*part\.step"):
        build_solids(sandbox, tmp_path / "part.step")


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
