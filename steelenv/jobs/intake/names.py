"""Finds the PDFs whose file names point to a piece."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from steelenv.jobs.intake.ledger import JobFile
from steelenv.jobs.intake.marks import JobPart
from steelenv.jobs.intake.pages import PdfPages
from steelenv.jobs.intake.revisions import bare_stem, supersedes
from steelenv.jobs.intake.sheet_text import spellings_in_text, turned_round

_NOT_A_SHEET = {"arrangement", "cert", "certificate", "erection", "list", "mtr", "plan", "rfi", "transmittal"}
"""A PDF with one of these words in its name is no piece's own sheet."""
_WORD = re.compile(r"[^\W_]+(?:[-._]\d{1,2}(?![^\W_]))*")
"""A short number stays with its word, since B1-2 and C1.1 are marks of their own."""
_PHRASE_BREAK = re.compile(r"[\s,()]+|_(?!\d\d?\b)")
"""It does not break at a hyphen or a dot, so that a mark such as A-R1 stays whole."""


class _ScopedName(NamedTuple):
    """A scoped name is a case-folded name within one folder, or anywhere in the job."""

    name: str
    folder: PurePosixPath | None


class FileNameIndex:
    """Indexes a job's PDFs by their file names.

    An NC1 file claims the PDFs that are named for it or for its mark. It does so even if it gives no task.
    """

    def __init__(self, parts: Sequence[JobPart], absent: Iterable[JobFile], pdfs: Iterable[PdfPages]) -> None:
        self._claims: dict[_ScopedName, dict[JobFile, str]] = defaultdict(dict)
        """It holds each NC1 file that claims a name, with the letter case in which it spells it."""
        for part in parts:
            self._claim(part.piece.mark, part.file)
        for file in (*(part.file for part in parts), *absent):
            for stem in _stems(file):
                self._claim(stem, file)

        self._by_whole_name: dict[_ScopedName, list[PdfPages]] = defaultdict(list)
        self._by_mark_in_name: dict[str, list[PdfPages]] = defaultdict(list)
        own = {part.piece.mark.casefold() for part in parts if not part.piece.mark.isdigit()} - {""}
        marks = {other: mark for mark in own for other in spellings_in_text(mark)} | {
            mark: mark for mark in own
        }
        for pdf in pdfs:
            for stem in _stems(pdf.file):
                for scoped in _scopes(stem, pdf.file):
                    self._by_whole_name[scoped].append(pdf)
            if mark := _only_mark_in_name(pdf.file, marks):
                self._by_mark_in_name[mark].append(pdf)

    def named_for(self, part: JobPart) -> Iterator[list[PdfPages]]:
        """Yield groups of PDFs whose whole name is the part's, the surest group first.

        Its file's name comes before its mark, and its own folder before the rest of the job. Its mark
        turned round comes last, and only if no other NC1 file has that name.
        """
        for name in dict.fromkeys((*_stems(part.file), part.piece.mark)):
            for scoped in _scopes(name, part.file):
                rival_spellings = self._rival_spellings(scoped, part)
                if name in rival_spellings:
                    continue
                pdfs = self._by_whole_name[scoped]
                if rival_spellings:  # B1 and b1 are often two pieces, so now the letter case must agree
                    pdfs = [pdf for pdf in pdfs if name in _stems(pdf.file)]
                yield pdfs
        for name in turned_round(part.piece.mark):
            for scoped in _scopes(name, part.file):
                own_name = _ScopedName(name=part.piece.mark.casefold(), folder=scoped.folder)
                if not self._rival_spellings(scoped, part) and not self._rival_spellings(own_name, part):
                    yield self._by_whole_name[scoped]

    def mentioning(self, part: JobPart) -> list[PdfPages]:
        """Return the PDFs that have the part's mark, and no other, among the words of their names."""
        mark = part.piece.mark.casefold()
        if self._rival_spellings(_ScopedName(name=mark, folder=None), part):
            return []
        return self._by_mark_in_name.get(mark, [])

    def _claim(self, name: str, file: JobFile) -> None:
        for scoped in _scopes(name, file):
            self._claims[scoped][file] = name

    def _rival_spellings(self, scoped: _ScopedName, part: JobPart) -> list[str]:
        """Return the spelling of each other NC1 file that claims the name, but for older revisions."""
        return [
            spelling
            for file, spelling in self._claims[scoped].items()
            if file != part.file and not supersedes(part.file, file)
        ]


def _stems(file: JobFile) -> list[str]:
    """Return a file's stem with and without its revision, which may be part of the mark, as in A-R1."""
    return list(dict.fromkeys((file.name.stem, bare_stem(file))))


def _scopes(name: str, file: JobFile) -> tuple[_ScopedName, _ScopedName]:
    folded = name.casefold()
    return _ScopedName(name=folded, folder=file.name.parent), _ScopedName(name=folded, folder=None)


def _only_mark_in_name(file: JobFile, marks: dict[str, str]) -> str | None:
    """Return the one mark among the words of a file's name. `marks` gives each by all of its spellings."""
    stem = bare_stem(file).casefold()
    words = _WORD.findall(stem)
    spellings = marks.keys() & set(_PHRASE_BREAK.split(stem)) or marks.keys() & set(words)
    found = {marks[spelling] for spelling in spellings}
    if len(found) == 1 and _NOT_A_SHEET.isdisjoint(words):
        return found.pop()
    return None
