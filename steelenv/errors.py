"""The errors that steelenv raises. Each prints as one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """steelenv cannot use a file, a folder or a name that it was given."""


class UnsupportedFileError(InputError):
    """A file is sound, but holds something that steelenv does not model."""


class NC1Error(InputError):
    """An NC1 file is damaged, or is past a limit. `line` is 0 if no one line is at fault."""

    def __init__(self, cause: str, line: int = 0, file: str = "") -> None:
        super().__init__(cause, line, file)
        self.cause = cause
        self.line = line
        self.file = file

    def __str__(self) -> str:
        parts = [self.file, f"line {self.line}" if self.line else "", self.cause]
        return printable(": ".join(part for part in parts if part))


class UnsupportedNC1Error(NC1Error, UnsupportedFileError):
    """An NC1 file is sound, but holds something that steelenv does not model."""


class HarnessError(RuntimeError):
    """steelenv, the machine or a provider has failed. That is not the model's fault, and is never scored."""


def first_fault(error: "ValidationError") -> str:
    """Return the first field that pydantic refused, and what is wrong with it."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}" if field else first["msg"]


def printable(text: str) -> str:
    """Return the text on one line, with anything that could steer a terminal escaped."""
    if text.isprintable():
        return text
    return "".join(map(_escape, text))


def _escape(character: str) -> str:
    if character.isprintable():
        return character
    return character.encode("unicode_escape").decode()
