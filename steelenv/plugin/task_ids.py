"""Finds the ids of tasks in what a user has typed: a file of them, or an expression for `-k`."""

import difflib
import re
from collections.abc import Collection, Iterable

from steelenv.errors import InputError, printable
from steelenv.registry import tiers
from steelenv.spreadsheets import says_total

_WORD = re.compile(r"""[^\s,;:|"'`()\[\]{}=]+""")
"""Whatever may stand between two ids in a list, a table, JSON, Markdown or pytest's output ends a word."""
_REPEAT = re.compile(r"-r\d+$")
"""An episode's name is its task's id with this after it."""
_LONGEST_QUOTE = 80


class KnownIds:
    """The ids that a user may name, in any letter case."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = set(ids)
        self._by_lower_case = {task_id.lower(): task_id for task_id in sorted(self._ids)}
        self._tier_endings = tuple(f"-{tier.lower()}" for tier in tiers())

    def in_file(self, text: str) -> set[str]:
        """Return the ids in a list or a table. Only a title, a comment or a total may name no task."""
        found: set[str] = set()
        for number, line in enumerate(text.splitlines(), 1):
            words = _WORD.findall(line.partition("#")[0])
            named = self._among(words)
            unknown = [word for word in words if not self._find(word) and self._looks_like_an_id(word)]
            if words and found and not named and not says_total(words[0]):
                unknown.append(words[0])
            if unknown:
                raise InputError(printable(f"--steelenv-ids: line {number}: {self._describe(unknown[0])}"))
            found |= named
        if not found:
            raise InputError("--steelenv-ids: the file names no task; `steelenv tasks` lists their ids")
        return found

    def in_keywords(self, expression: str) -> set[str]:
        """Return the ids that an expression for `-k` asks for. One that follows a `not` is not asked for."""
        words = _WORD.findall(expression)
        if "not" in words:
            words = words[: words.index("not")]
        return self._among(words)

    def _among(self, words: Collection[str]) -> set[str]:
        return {task_id for word in words if (task_id := self._find(word))}

    def _find(self, word: str) -> str | None:
        for spelling in (word, _REPEAT.sub("", word)):
            if spelling in self._ids:
                return spelling
            if spelling.lower() in self._by_lower_case:
                return self._by_lower_case[spelling.lower()]
        return None

    def _looks_like_an_id(self, word: str) -> bool:
        """Return whether a word ends as an id does, or is the start of one."""
        lower = _REPEAT.sub("", word.lower())
        if lower.endswith(self._tier_endings):
            return True
        without_tier = lower.rpartition("-")[0]
        starts = (lower, without_tier) if "-" in without_tier else (lower,)
        return any(start + ending in self._by_lower_case for start in starts for ending in self._tier_endings)

    def _describe(self, word: str) -> str:
        word = word[:_LONGEST_QUOTE]
        near = difflib.get_close_matches(word, self._ids)
        hint = f"near ids: {', '.join(near)}" if near else "`steelenv tasks` lists them"
        return f"there is no task {word}; {hint}"
