"""The errors that steelenv raises. Each prints as one line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, folder or name that steelenv cannot use."""


class NC1Error(InputError):
    """An NC1 file that is damaged or past a limit."""

    def __init__(self, cause: str, line: int = 0, file: str = "") -> None:
        super().__init__(cause, line, file)
        self.cause, self.line, self.file = cause, line, file

    def __str__(self) -> str:
        place = [self.file, f"line {self.line}" if self.line else ""]
        return printable(": ".join(filter(None, [*place, self.cause])))


class UnsupportedNC1Error(NC1Error):
    """A sound NC1 file that holds something steelenv does not model."""


class HarnessError(RuntimeError):
    """A fault of ours, of the machine or of a provider. It is never the model's, and is never scored."""


def first_fault(error: "ValidationError") -> str:
    """The field, and what is wrong with it."""
    first = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))


def printable(text: str) -> str:
    """The text on one line, with anything that could steer a terminal escaped."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
