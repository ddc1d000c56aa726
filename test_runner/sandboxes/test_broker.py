"""The `seccomp` sandbox's broker: it serves as the kernel would, and trusts nothing that a job sends."""

import errno
import json
import os
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from steelenv import HarnessError
from steelenv.sandbox.broker import Rights
from steelenv.sandbox.client import Sandbox, shared_sandbox
from steelenv.sandbox.jobs import SandboxJob, StoppedError
from test_runner.processes import eventually, is_gone
from test_runner.sandboxes import program
from test_runner.sandboxes.scripts import CONFINING

FIND_BROKER = """
import os, stat

def is_socket(descriptor):
    try:
        return stat.S_ISSOCK(os.fstat(descriptor).st_mode)
    except OSError:
        return False

(broker,) = filter(is_socket, range(64))
"""


@pytest.fixture
def isolation():
    return "seccomp"


def printed_by(sandbox, *pieces):
    code = "\n".join(map(textwrap.dedent, pieces))
    return sandbox.call(SandboxJob.of(program.run, code), bytes).output


def broker_of(sandbox):
    printed_by(sandbox, "")
    return psutil.Process(sandbox._servers[program.__name__].broker.process.pid)


@pytest.fixture
def rights(tmp_path):
    """Return the rights of a job that may read the folder `lib` and the file `lent`, and list `site`."""
    for name in ("scratch/own", "lib/module", "lib-other/key", "site/key", "lent", "key"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    links = {"scratch/mount": "lent", "lib/out": "key", "lib/loop": "lib/loop", "scratch/dangling": "new"}
    for name, target in links.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    return Rights(
        f"{tmp_path}/scratch",
        folders=[f"{tmp_path}/lib"],
        files=[f"{tmp_path}/lent"],
        listings=[f"{tmp_path}/site"],
    )


@pytest.mark.parametrize("path", ["own", "./own", "mount", ".", "../lib", "../lib/module", "../site"])
def test_what_is_granted_can_be_read(rights, tmp_path, path):
    descriptor = rights.open(path, os.O_RDONLY, 0)
    assert os.path.samestat(os.fstat(descriptor), (tmp_path / "scratch" / path).stat())
    os.close(descriptor)


@pytest.mark.parametrize(
    ("path", "flags", "number"),
    [
        ("../key", os.O_RDONLY, errno.EACCES),
        ("../key", os.O_PATH, errno.EACCES),
        ("..", os.O_RDONLY, errno.EACCES),
        ("../lib/../key", os.O_RDONLY, errno.EACCES),
        ("../lib-other/key", os.O_RDONLY, errno.EACCES),
        ("../site/key", os.O_RDONLY, errno.EACCES),
        ("../lib/out", os.O_RDONLY, errno.EACCES),
        ("../lib/loop/../out", os.O_RDONLY, errno.ELOOP),
        ("../lib/gone/../out", os.O_RDONLY, errno.ENOENT),
        ("../lib/module", os.O_WRONLY, errno.EACCES),
        ("../lib/module", os.O_RDONLY | os.O_TRUNC, errno.EACCES),
        ("../lib/new", os.O_RDONLY | os.O_CREAT, errno.EACCES),
        ("../lib", os.O_RDWR | os.O_TMPFILE, errno.EACCES),
        ("mount", os.O_RDWR, errno.EACCES),
        ("dangling", os.O_WRONLY | os.O_CREAT, errno.ELOOP),
    ],
)
def test_no_spelling_of_a_path_gets_past_the_grants(rights, path, flags, number):
    with pytest.raises(OSError, match=rf"^\[Errno {number}\]"):
        rights.open(path, flags, 0o600)


def test_removing_a_mount_leaves_its_file(rights, tmp_path):
    rights.rename("mount", "moved")
    rights.remove("moved")
    assert (tmp_path / "lent").read_text() == "lent"
    for path in ("../lent", "../scratch", ".", ".."):
        with pytest.raises(PermissionError):
            rights.remove(path)


def test_file_calls_give_what_they_give_under_landlock():
    code = """
        import ctypes, gc, os, shutil, tempfile
        from pathlib import Path

        libc = ctypes.CDLL(None, use_errno=True)
        here = os.open(".", os.O_RDONLY)

        def drop_files_in_cycles():
            gc.set_threshold(1)
            for _ in range(20):
                cycle = [tempfile.NamedTemporaryFile()]
                cycle.append(cycle)
            del cycle
            gc.collect()

        for statement in [
            "Path('a').write_text('one')",
            "open('a', 'a').write('two')",
            "open('a', 'x')",
            "open('gone')",
            "open('gone/b', 'w')",
            "open('a/b')",
            "open('.', 'w')",
            "open('')",
            "open('n' * 300, 'w')",
            "open('n/' * 3000)",
            "Path('\\\\udcff \\\\xe9\\\\n').write_text('odd')",
            "shutil.copyfile('a', 'b')",
            "os.replace('b', 'c')",
            "os.rename('c', 'd', src_dir_fd=here, dst_dir_fd=here)",
            "os.read(os.open('d', os.O_RDONLY, dir_fd=here), 9)",
            "os.unlink('d', dir_fd=here)",
            "os.remove('d')",
            "os.mkdir('folder')",
            "tempfile.TemporaryFile().write(b'1')",
            "open(os.devnull, 'w').write('1')",
            "len(open('/dev/urandom', 'rb').read(2))",
            "libc.open(b'a', 0) > 0, libc.open(b'gone', 0), ctypes.get_errno()",
            "libc.open(None, 0), ctypes.get_errno()",
            "drop_files_in_cycles()",
            "__import__('sqlite3').connect('e').execute('create table t (n)').fetchall()",
            "[open('a') for _ in range(99)]",
            "ascii(sorted(os.listdir())), oct(os.stat('a').st_mode)",
        ]:
            try:
                print(eval(statement))
            except OSError as error:
                print("errno", error.errno)
    """
    under_landlock, under_broker = (printed_by(shared_sandbox(name), code) for name in CONFINING)
    assert "b'onetwo'" in under_landlock
    assert under_broker == under_landlock


@pytest.mark.parametrize("handler", ["signal.SIG_DFL", "signal.SIG_IGN", "lambda *_: None"])
def test_a_script_that_replaces_the_handler_still_opens_nothing(sandbox, tmp_path, handler):
    code = f"""
        import os, signal
        signal.signal(signal.SIGSYS, {handler})
        os.write(os.open({str(tmp_path / "new")!r}, os.O_WRONLY | os.O_CREAT), b"1")
    """
    with pytest.raises(StoppedError):
        printed_by(sandbox, code)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line",
    [
        b"no JSON",
        b"\xff",
        b"[" * 50_000,
        b'["open", "a\\u0000", 0, 0]',
        b'["open", "\\ud800", 0, 0]',
        b'["open", 0, 0, 0]',
        b'["link", "a", "b"]',
        json.dumps({"scratch": "/", "folders": ["/"], "files": [], "listings": []}).encode(),
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_a_bad_request_costs_only_its_own_job_the_broker(sandbox, line):
    broker = broker_of(sandbox)
    code = f"os.write(broker, {line!r} + b'\\n'); print(os.read(broker, 1))"
    assert printed_by(sandbox, FIND_BROKER, code) == "b''\n"
    assert broker_of(sandbox) == broker


def test_a_job_that_reads_no_reply_leaves_nothing_open(sandbox):
    broker = broker_of(sandbox)
    eventually(lambda: broker.num_threads() == 1)
    descriptors = broker.num_fds()
    flood = """os.write(broker, b'["open", ".", 0, 0]\\n' * 1000)"""
    assert printed_by(sandbox, FIND_BROKER, flood) == ""
    assert printed_by(sandbox, "print(open('a', 'w').write('1'))") == "1\n"
    eventually(lambda: broker.num_fds() == descriptors)


def test_a_job_cannot_open_the_files_of_one_that_runs_beside_it(sandbox):
    broker_of(sandbox)
    root = sandbox._servers[program.__name__].root
    waiting = "import os, time\nopen('mine', 'w')\nwhile os.path.exists('mine'): time.sleep(0.01)"
    with ThreadPoolExecutor() as pool:
        neighbour = pool.submit(printed_by, sandbox, waiting)
        (file,) = eventually(lambda: list(root.glob("*/*/mine")))
        try:
            with pytest.raises(StoppedError) as caught:
                printed_by(sandbox, f"open({str(file)!r})")
        finally:
            file.unlink()
        neighbour.result()
    assert "PermissionError" in caught.value.output


def test_a_broker_that_is_killed_is_an_error_and_is_replaced(sandbox):
    broker = broker_of(sandbox)
    root = sandbox._servers[program.__name__].root
    with ThreadPoolExecutor() as pool:
        call = pool.submit(printed_by, sandbox, "import time\nwhile open('mine', 'w'): time.sleep(0.01)")
        eventually(lambda: list(root.glob("*/*/mine")))
        broker.kill()
        with pytest.raises(HarnessError, match="broker ended"):
            call.result()
    assert printed_by(sandbox, "print(open('a', 'w').write('1'))") == "1\n"


def test_it_works_in_a_deep_temporary_folder_and_ends_with_its_sandbox(tmp_path, monkeypatch):
    (deep := tmp_path / ("d" * 200)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    with closing(Sandbox("seccomp")) as sandbox:
        broker = broker_of(sandbox)
    assert is_gone(broker.pid)
    assert not list(deep.iterdir())
