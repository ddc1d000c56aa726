"""Compiles a seccomp filter once in a server, so that each child only has to load it."""

import ctypes
import os
import struct

import pyseccomp as seccomp

OWN_PID = 0x7A7B7C7D
"""In a rule, this stands for the pid of the process that loads the filter. No process has it."""

_PR_SET_SECCOMP = 22
_SECCOMP_MODE_FILTER = 2
_INSTRUCTION = struct.Struct("HBBI")
"""A BPF instruction has an operation, two jumps, and a constant."""

_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl
_prctl.argtypes = (ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_ulong)


class _Program(ctypes.Structure):
    """This is the kernel's `sock_fprog`."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class CompiledFilter:
    """A filter as the BPF program that libseccomp makes of it."""

    def __init__(self, calls: seccomp.SyscallFilter) -> None:
        reader, writer = os.pipe()  # The program is about a kilobyte, which any pipe holds.
        with os.fdopen(reader, "rb") as source:
            with os.fdopen(writer, "wb") as sink:
                calls.export_bpf(sink)
            self._instructions = list(_INSTRUCTION.iter_unpack(source.read()))

    def load(self) -> None:
        """Hold this process to the filter, for good."""
        pid = os.getpid()
        code = b"".join(
            _INSTRUCTION.pack(operation, if_true, if_false, pid if constant == OWN_PID else constant)
            for operation, if_true, if_false, constant in self._instructions
        )
        program = _Program(len(self._instructions), code)
        if _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.byref(program), 0, 0):
            error = ctypes.get_errno()
            raise OSError(error, f"cannot load a seccomp filter: {os.strerror(error)}")
