"""What submitted code cannot do. Every target here is a file, socket or process of the test's own."""

import os
import socket
import stat
import textwrap
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import steelenv
from steelenv.cad.builds import BuildError, build_solids
from steelenv.families.modelling.folders import FIXTURES
from steelenv.sandbox import launch, probe
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import INHERITED_VARIABLES, REQUEST
from test_runner.sandboxes.scripts import CONFINING, PLATE, TRIAL, assert_costs_one_call

pytestmark = pytest.mark.parametrize("isolation", CONFINING)

PACKAGE = Path(steelenv.__file__).parent


@pytest.mark.parametrize(
    "path",
    [
        FIXTURES / "p1.nc1",
        PACKAGE / "__init__.py",
        PACKAGE / "oracle" / "source.py",
        Path(__file__),
        "/proc/self/environ",
        "/proc/{pid}/environ",
        "/proc/self/mem",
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
        "open('mine', 'w'); os.replace('mine', file)",
        "open(os.path.relpath(file)).read()",
        "os.open(os.path.relpath(file), os.O_RDONLY, dir_fd=os.open('.', os.O_RDONLY))",
        "os.open(folder, os.O_RDWR | os.O_TMPFILE)",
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


def test_it_inherits_no_environment_and_no_descriptor(episode, isolation):
    to_broker = [stat.S_IFSOCK] if isolation == "seccomp" else []
    code = f"""
        import os, stat

        def kind(descriptor):
            try:
                return stat.S_IFMT(os.fstat(descriptor).st_mode)
            except OSError:
                return None

        assert set(os.environ) <= set({[*launch.FIXED_VARIABLES, *launch.HOME_VARIABLES, "LC_CTYPE"]})
        assert [kind(n) for n in range(1024) if kind(n)] == [stat.S_IFCHR, *[stat.S_IFREG] * 3, *{to_broker}]
    """
    assert not episode.call("run_cadquery", code=textwrap.dedent(code) + PLATE).is_error


def test_a_server_never_held_the_users_environment(isolation, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-a-test")
    with closing(Sandbox(isolation)) as sandbox:
        sandbox.call(TRIAL, list[str])
        server = sandbox._servers[probe.__name__]
        held = psutil.Process(server.process.pid).environ()
        if server.broker:
            assert psutil.Process(server.broker.process.pid).environ() == held
    assert set(held) <= {*launch.FIXED_VARIABLES, *launch.HOME_VARIABLES, *INHERITED_VARIABLES}
    assert held["HOME"] != os.environ.get("HOME")


def test_a_script_may_do_what_modelling_needs(episode):
    code = """
        import csv, decimal, json, os, sqlite3, tempfile
        import cadquery.vis, numpy, openpyxl, scipy.spatial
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
