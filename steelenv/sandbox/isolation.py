"""The kinds of sandbox, and the error that tells a user how to choose a weaker one."""

from collections.abc import Iterator
from contextlib import contextmanager

from steelenv.errors import HarnessError

ISOLATIONS = ("full", "seccomp", "process")
"""The strongest comes first."""
PYTHON_OPTION = 'sandbox="{}"'
"""An option is what a user writes to choose a sandbox, with `{}` in place of the sandbox's name."""
COMMAND_OPTION = "--sandbox={}"
PLUGIN_OPTION = "--steelenv-sandbox={}"

_OFFERS = {
    "seccomp": "To confine it without Landlock, choose {}.",
    "process": "To run it with your own rights, choose {}.",
}


class ConfinementError(HarnessError):
    """The chosen sandbox cannot start on this machine. `weaker` names those that might."""

    def __init__(self, cause: str, weaker: tuple[str, ...]) -> None:
        super().__init__(cause, weaker)
        self.cause = cause
        self.weaker = weaker
        self.option = PYTHON_OPTION

    def __str__(self) -> str:
        offers = [_OFFERS[name].format(self.option.format(name)) for name in self.weaker]
        return " ".join([self.cause, *offers])


@contextmanager
def chosen_by(option: str) -> Iterator[None]:
    """Have a `ConfinementError` from this block name the option, such as `--sandbox={}`.

    The outermost block has the last word, since it is the nearest to the user.
    """
    try:
        yield
    except ConfinementError as error:
        error.option = option
        raise


def weaker_than(isolation: str) -> tuple[str, ...]:
    """Return the sandboxes that need less of a machine, the strongest first."""
    return ISOLATIONS[ISOLATIONS.index(isolation) + 1 :]
