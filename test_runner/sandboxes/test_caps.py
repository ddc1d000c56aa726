"""Code that passes a cap or crashes costs one call, and a busy machine costs none."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from steelenv import HarnessError
from steelenv.cad import builds
from steelenv.cad.builds import build_solids
from steelenv.sandbox import client, watch
from steelenv.sandbox.request import MB, Caps
from test_runner.sandboxes.scripts import CONFINING_AT_RELEASE, PLATE, assert_costs_one_call

pytestmark = pytest.mark.parametrize("isolation", CONFINING_AT_RELEASE)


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
