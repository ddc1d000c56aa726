"""A test here runs under `full`, unless it has `isolation` as a parameter."""

import pytest

from steelenv import Episode
from steelenv.sandbox.client import shared_sandbox
from test_runner.sandboxes.scripts import before_main


@pytest.fixture
def isolation():
    return "full"


@pytest.fixture
def sandbox(isolation):
    return shared_sandbox(isolation)


@pytest.fixture
def episode(sandbox):
    """Yield an episode whose task is a plain plate."""
    with Episode("S1-p1-L0", sandbox=sandbox) as episode:
        yield episode


@pytest.fixture
def without_landlock(monkeypatch):
    """A filter of the test's own makes new servers' kernel answer as one without Landlock does."""
    older = "import pyseccomp as s; f = s.SyscallFilter(s.ALLOW); f.add_rule(s.ERRNO(38), 444); f.load()"
    before_main(monkeypatch, older)
