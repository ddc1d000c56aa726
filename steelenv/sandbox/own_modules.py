"""Finds the modules of steelenv and of a program's package, which a job must not be able to import."""

import sys
from collections.abc import Iterable
from itertools import islice


class OwnModules:
    """The modules of both packages that this process has imported.

    A server makes the list once. A child that read every module's name would copy a page for most of them.
    """

    def __init__(self, program: str) -> None:
        self._packages = {"steelenv", program.partition(".")[0]}
        self._modules_seen = len(sys.modules)
        self._modules = {name: sys.modules[name] for name in self._own(sys.modules)}
        """They are held here so that a child spends no time on freeing them."""

    def forget(self) -> None:
        """Stop both packages from being imported again. What has been imported goes on working."""
        newer = islice(reversed(sys.modules), len(sys.modules) - self._modules_seen)
        for name in {*self._modules, *self._own(newer)}:
            del sys.modules[name]
        for package in self._packages:
            sys.modules[package] = None  # type: ignore[assignment]

    def _own(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name.partition(".")[0] in self._packages]
