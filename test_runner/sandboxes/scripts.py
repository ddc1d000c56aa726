"""What the sandbox's tests share."""

import pytest

from steelenv.sandbox import launch, probe
from steelenv.sandbox.jobs import SandboxJob

CONFINING = ("full", "seccomp")
CONFINING_AT_RELEASE = ("full", pytest.param("seccomp", marks=pytest.mark.release))
"""These are for tests of what the two sandboxes do with the same code."""
PLATE = "result = cq.Workplane().box(152.4, 101.6, 6.35)"
TRIAL = SandboxJob.of(probe.unreadable, [])


def assert_costs_one_call(episode, code, *words):
    before = episode.calls_left
    reply = episode.call("run_cadquery", code=code)
    assert reply.is_error, reply.text
    assert any(word in reply.text for word in words), reply.text
    assert len(reply.text) < 8000
    assert episode.calls_left == before - 1
    assert not episode.call("run_cadquery", code=PLATE).is_error


def before_main(monkeypatch, code):
    """Have each new server run this code before it starts."""
    monkeypatch.setattr(launch, "_BOOTSTRAP", launch._BOOTSTRAP.replace("main(*", f"{code}\nmain(*"))
