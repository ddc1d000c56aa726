import time

import psutil


def eventually(condition, seconds=120):
    """What the condition gives, once that is true. The deadline only keeps a fault from hanging the suite."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def spinning(parent):
    """Its descendants, once one of them is a build that has used a second of processor time."""
    try:
        family = parent.children(recursive=True)
        return any(p.ppid() != parent.pid and sum(p.cpu_times()[:2]) > 1 for p in family) and family
    except psutil.NoSuchProcess:
        return None
