"""Saves what a command prints, as plain text of a bounded size with no secret in it."""

import re
from pathlib import Path

from steelenv.runner.results.secrets import redacted

HEAD_BYTES = 4_000_000
TAIL_BYTES = 1_000_000
"""A log keeps so much of its start and of its end. A long episode prints about 1 MB, less its pictures."""
_LONGEST_LINE = 4_000_000
"""A longer line is left out. The longest that agents print is a picture, of about 1 MB."""
_BASE64 = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{2000,}=*")
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Log:
    """Its start is written as it comes, so that a killed run has it, and its end when it is closed.

    Only whole lines are written, since half a secret could not be recognised.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._unended = b""
        self._is_skipping_line = False
        self._written = 0
        self._past_head = 0
        self._tail = bytearray()
        path.write_bytes(b"")

    def add(self, output: bytes) -> None:
        if self._is_skipping_line:
            _, newline, output = output.partition(b"\n")
            self._is_skipping_line = not newline
        lines, newline, self._unended = (self._unended + output).rpartition(b"\n")
        lines += newline
        if len(self._unended) > _LONGEST_LINE:
            self._unended, self._is_skipping_line = b"", True
            lines += b"[a long line is left out]\n"
        if self._written < HEAD_BYTES:
            self._append(_plain(lines))
        else:
            self._past_head += len(lines)
        self._tail += lines
        if len(self._tail) > 2 * TAIL_BYTES:
            self._trim_tail()

    def close(self) -> None:
        if self._unended:
            self.add(b"\n")
        self._trim_tail()
        if self._past_head > len(self._tail):
            self._append(f"[{self._past_head - len(self._tail):,} bytes are left out]\n")
        if self._past_head:
            self._append(_plain(self._tail[-self._past_head :]))

    @property
    def last_lines(self) -> list[str]:
        """The lines at its end that are not blank. They keep any secret, since redacting could spoil JSON."""
        return [line for line in _plain(self._tail).split("\n") if line.strip()]

    def _trim_tail(self) -> None:
        if len(self._tail) > TAIL_BYTES:
            del self._tail[: self._tail.index(b"\n", -TAIL_BYTES) + 1]

    def _append(self, text: str) -> None:
        if text:
            with self._path.open("ab") as file:
                self._written += file.write(redacted(text).encode())


def _plain(output: bytes | bytearray) -> str:
    text = output.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    text = _CONTROL_CHARACTERS.sub("", _TERMINAL_CODES.sub("", text))
    return _BASE64.sub(lambda match: f"[{len(match[0]):,} characters of base64]", text)
