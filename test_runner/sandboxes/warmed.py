"""A program with a warm-up, which starts without the CAD kernel."""

import os

calls = []


def warm_up():
    calls.append(os.getpid())


def note_call():
    """Return the pid of each call that this process remembers. The last is its own."""
    calls.append(os.getpid())
    return calls


def run_given(code, _argument):
    exec(code, {})
