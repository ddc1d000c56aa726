"""Confines a process with an allow-list of system calls.

A filter cannot read a path. So either Landlock judges the calls that open, rename or remove a file, or the
filter bars them all, and a broker does what is granted on the process's behalf.
"""

import ctypes
import errno
import fcntl
import mmap
import os
import signal
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pyseccomp as seccomp
from py_landlock.prctl import set_no_new_privs

from steelenv.sandbox.compiled_filter import OWN_PID, CompiledFilter
from steelenv.sandbox.request import Grants
from steelenv.sandbox.rulesets import SharedRuleset, restrict_files
from steelenv.sandbox.traps import TRAPPED_CALLS, Traps

# No call here starts a process or a thread, opens a socket, or changes a file's mode, owner or times.
_ALLOWED = """
    access brk clock_getres clock_gettime clock_nanosleep close dup dup2 dup3 exit exit_group faccessat
    faccessat2 fdatasync fstat fstatfs fsync ftruncate futex getcwd getdents getdents64 getegid geteuid
    getgid getpid getppid getrandom getrlimit getrusage gettid gettimeofday getuid lseek lstat madvise
    mprotect mremap munmap nanosleep newfstatat pause poll ppoll pread64 pselect6 pwrite64 read readlink
    readlinkat readv restart_syscall rt_sigaction rt_sigprocmask rt_sigreturn sched_getaffinity sched_yield
    select sigaltstack stat statx sysinfo time times uname write writev
""".split()  # noqa: SIM905
_ALLOWED_UNDER_LANDLOCK = ("rename", "renameat", "renameat2", "unlink", "unlinkat")
_FCNTL = (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_GETLK, fcntl.F_SETLK)
# Not SIGKILL, which counts as the machine's fault: a script could turn its own failure into an error.
_RAISABLE = (signal.SIGABRT, signal.SIGFPE, signal.SIGINT, signal.SIGSEGV, signal.SIGSTOP, signal.SIGTERM)
_PR_SET_PDEATHSIG = 1
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_OVERRIDE, _CAP_DAC_READ_SEARCH = 1 << 1, 1 << 2

_libc = ctypes.CDLL(None, use_errno=True)
_traps: Traps | None = None
"""The kernel calls into this, so it must last as long as the process."""


def confine(grants: Grants, shared_ruleset: SharedRuleset | None) -> None:
    """Shut this process into its working folder, for good."""
    global _traps
    _drop_capabilities()
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)  # never outlive the server
    set_no_new_privs()
    if grants.broker:
        _traps = Traps(grants.broker, grants)
        calls = _BROKER_FILTER
    else:
        restrict_files(grants, shared_ruleset)
        calls = _LANDLOCK_FILTER
    calls.load()
    _require_confinement()


def _require_confinement() -> None:
    # Some container runtimes accept these calls and enforce nothing.
    for what, attempt in (("read steelenv", Path(__file__).read_bytes), ("open a socket", socket.socket)):
        with suppress(PermissionError):
            attempt()
            raise OSError(f"a confined process could still {what}")
    # On some file systems a grant has no effect, and the script would be blamed for that.
    for mount in Path().iterdir():
        try:
            mount.open("rb").close()
        except PermissionError:
            raise OSError(
                f"a confined process cannot read {mount.readlink()}; move it to another disk"
            ) from None


def _drop_capabilities() -> None:
    """Root keeps only its rights to other users' files, which the grants overrule."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    _libc.capget(header, sets)
    kept = sets[0] & (_CAP_DAC_OVERRIDE | _CAP_DAC_READ_SEARCH)  # Docker gives only the first
    if _libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "cannot drop capabilities")


def _common_filter() -> seccomp.SyscallFilter:
    """Return a filter that lets no file be opened, renamed or removed."""
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    _add_rules(calls, seccomp.ALLOW, _ALLOWED)
    for command in _FCNTL:
        calls.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    itself = seccomp.Arg(0, seccomp.EQ, OWN_PID)
    for number in _RAISABLE:
        calls.add_rule(seccomp.ALLOW, "tgkill", itself, seccomp.Arg(2, seccomp.EQ, number))
    # What goes to a file through a shared map would escape the count of bytes written.
    calls.add_rule(seccomp.ALLOW, "mmap", _bits(3, mmap.MAP_SHARED, 0))
    calls.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    calls.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    return calls


def _landlock_filter() -> seccomp.SyscallFilter:
    calls = _common_filter()
    _add_rules(calls, seccomp.ALLOW, _ALLOWED_UNDER_LANDLOCK)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for mask, value in ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)):
        calls.add_rule(seccomp.ALLOW, "openat", _bits(2, mask, value))
    return calls


def _broker_filter() -> seccomp.SyscallFilter:
    calls = _common_filter()
    _add_rules(calls, seccomp.TRAP, TRAPPED_CALLS)
    calls.add_rule(seccomp.ALLOW, "recvmsg")  # The process has one socket, which leads to the broker.
    return calls


def _add_rules(calls: seccomp.SyscallFilter, action: int, names: Iterable[str]) -> None:
    for name in names:
        with suppress(OSError):  # An old libseccomp may not know the name, and the call then stays barred.
            calls.add_rule(action, name)


def _bits(argument: int, mask: int, value: int) -> seccomp.Arg:
    return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)


_LANDLOCK_FILTER = CompiledFilter(_landlock_filter())
_BROKER_FILTER = CompiledFilter(_broker_filter())
