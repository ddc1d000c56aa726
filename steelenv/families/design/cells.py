"""Tables as people and spreadsheets save them. Whatever could be read two ways is refused, by its cell."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from steelenv.errors import printable
from steelenv.jobs.intake.table import decoded

Grid = Sequence[Sequence[str]]
MOST_ROWS, MOST_COLUMNS = 5000, 100
DATE = "the date "
"""How a workbook's date comes to us."""

_BLANK = re.compile(r"(?i)[-\u2010-\u2015.]*|n/?a|none|null|nan")
_UNIT = re.compile(r"(?i)^\$\s*|\s*(\"|''|[\u2032\u2019]{2}|[\u201d\u2033]|in\.?|inch(es)?|k|kips?|\$|usd)$")
_MONTH = re.compile(r"(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|^\d+([/.-])\d+\2\d+$")
_SPLIT = re.compile(r",\d,\d*5,")
"""A size that its decimal comma has split in two."""


class CellError(ValueError):
    pass


class Cell(NamedTuple):
    text: str
    place: str

    @property
    def is_blank(self) -> bool:
        return bool(_BLANK.fullmatch(self.text))

    def error(self, cause: str) -> CellError:
        shown = f"'{self.text[:40]}' " * bool(self.text)
        return CellError(printable(f"{self.place}: {shown}{cause}"))

    def number(self, most: float) -> float:
        """From 0 up to `most`, which may settle whether a comma is a decimal point."""
        if self.is_blank:
            raise self.error("is empty, and needs a number")
        if self.text.startswith("="):
            raise self.error("is a formula with no saved value, and formulas are not run")
        if self.text.startswith(DATE) or _MONTH.search(self.text):
            raise self.error("is a date, which a spreadsheet may have made of a fraction; write a decimal")
        if not (readings := set(_readings(self))):
            raise self.error("is not a number")
        if len(possible := sorted(value for value in readings if value <= most)) > 1:
            raise self.error(f"could be {possible[0]:g} or {possible[1]:g}")
        if not possible:
            raise self.error(f"is more than {most:g}")
        return possible[0]


def plain(text: str) -> str:
    """Only its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def grid_of(data: bytes, file: str, head: str) -> Grid:
    """Of separated text. Its separator is the one that sets `head` apart."""
    try:
        text = decoded(data).encode(errors="replace").decode()
        grids = (list(csv.reader(io.StringIO(text, newline=""), delimiter=each)) for each in ",;\t|")
        grid = max(
            grids, key=lambda rows: max((len(r) for r in rows[:50] if head in map(_head, r)), default=0)
        )
    except (ValueError, csv.Error) as error:
        raise CellError(printable(f"{file}: it cannot be read as a table: {error}")) from None
    if len(grid) > MOST_ROWS:
        raise CellError(f"{file}: it has more than {MOST_ROWS:,} rows")
    return [row[:MOST_COLUMNS] for row in grid]


def records(
    grid: Grid,
    where: str,
    columns: Sequence[str],
    optional: Mapping[str, str] = {},
    aliases: Mapping[str, str] = {},
) -> Iterator[dict[str, Cell]]:
    """The rows under the heads. Titles, notes, blanks, repeated heads and other columns are passed over.

    Each optional column has a word, which makes any unknown head a likely misspelling of it.
    """
    known = {plain(name): name for name in (*columns, *optional)} | dict(aliases)
    heads = [[known.get(_head(text)) for text in row] for row in grid]
    start = max(range(len(grid)), key=lambda row: len(set(heads[row]) - {None}), default=None)
    found = [] if start is None else heads[start]
    if start is None or (missing := [name for name in columns if name not in found]):
        first = columns[0] if start is None else missing[0]
        raise CellError(f"{where}: it has no column '{first}'; it needs {', '.join(columns)}")

    def cell(row: int, column: int | None) -> Cell:
        if column is None:
            return Cell("", f"{where}, row {row + 1}")
        text = grid[row][column] if column < len(grid[row]) else ""
        letters = f"{chr(64 + column // 26) * (column > 25)}{chr(65 + column % 26)}"
        return Cell(" ".join(text.split()).removeprefix("'"), f"{where}, cell {letters}{row + 1}")

    exact = [known.get(plain(text)) for text in grid[start]]
    found = [name if own or name not in exact else None for name, own in zip(found, exact, strict=True)]
    for column, name in enumerate(found):
        if name and found.index(name) < column:
            raise cell(start, column).error(f"is a second column for {name}")
        near = [n for n, word in optional.items() if n not in found and word in plain(grid[start][column])]
        if near and not name:
            raise cell(start, column).error(f"is no head of ours, and there is no {' or '.join(near)}")
    width = max(column + 1 for column, text in enumerate(grid[start]) if text.strip())
    for row in range(start + 1, len(grid)):
        record = {n: cell(row, found.index(n) if n in found else None) for n in (*columns, *optional)}
        if (
            sum(not each.is_blank for each in record.values()) < 2
            or heads[row][:width] == heads[start][:width]
        ):
            continue
        beyond = grid[row][len(grid[start]) :]
        if any(text.strip() for text in beyond) or (beyond and _SPLIT.search(",".join(grid[row]))):
            raise cell(row, len(grid[start])).error(
                "lies beyond the last column, so the row may have slipped"
            )
        yield record


def _head(text: str) -> str:
    """Without its unit."""
    return plain(re.sub(r"(?i)[(\[].*|[\s,_]+(in|inch|inches|kips?|usd|\$)\.?\s*$", "", text[:200]))


def _readings(cell: Cell) -> Iterator[float]:
    text = re.sub("([\u00bc-\u00be\u215b-\u215e])", r" \1", _UNIT.sub("", cell.text[:40]))
    text = unicodedata.normalize("NFKC", text).replace("\u2044", "/").strip()
    if found := re.fullmatch(r"(?a)(?:(\d+)[ -]+)?(\d+) ?/ ?([1-9]\d*)", text):
        if (part := Fraction(int(found[2]), int(found[3]))) > 1 and not found[1] and len(found[2]) > 1:
            yield from (float(part), float(int(found[2][0]) + Fraction(int(found[2][1:]), int(found[3]))))
        else:
            yield float(int(found[1] or 0) + part)
    if re.fullmatch(r"(?a)(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
        yield round(float(text.replace(",", ".")), 9)
    if re.fullmatch(r"(?a)[1-9]\d{0,2}(,\d{3})+(\.\d*)?", text):
        yield float(text.replace(",", ""))
    if re.fullmatch(r"(?a)[1-9]\d{0,2}([. ]\d{3})+,\d+", text):
        yield float(re.sub("[. ]", "", text).replace(",", "."))
