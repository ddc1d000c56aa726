"""The table in which a user settles what names and text could not. It must survive a spreadsheet."""

import codecs
import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from steelenv.errors import InputError, printable
from steelenv.jobs.intake.contents import MOST_ON_A_SHEET
from steelenv.jobs.intake.ledger import TABLE, File, Ledger
from steelenv.jobs.intake.marks import Part
from steelenv.jobs.intake.matching import Match
from steelenv.jobs.intake.pages import Sheet

FORMAT = 1
COLUMNS = ("nc1", "drawing", "pages", "tier", "mark", "note", "format")
SKIP, LISTS = "SKIP", ("L5", "L6")
_TIERS = ("L1", "L3", "L4", *LISTS, SKIP)
_FORMULA = tuple("=+-@")

T = TypeVar("T")


@dataclass(frozen=True)
class Ruling:
    """One row that decides something."""

    nc1: File
    tier: str
    sheet: Sheet | None
    line: int


def table_beside(root: Path) -> Path:
    """Outside the job, which may be a zip and is never written to."""
    root = root.parent / root.name if root.name not in ("", "..") else root.resolve()
    return root.parent / f"{root.name}.{TABLE}"


def find_table(root: Path, files: Iterable[File], ledger: Ledger) -> File | None:
    """The one beside the job, or else the one nearest its top."""
    tables = sorted((f for f in files if f.name.name.lower() == TABLE), key=lambda f: len(f.name.parts))
    if (path := table_beside(root)).is_file():
        tables.insert(0, File(PurePosixPath("..", path.name), path, str(path)))
    for other in tables[1:]:
        ledger.note(other, f"passed over for {tables[0].place}")
    return tables[0] if tables else None


def format_table(unsettled: Iterable[tuple[Part, str]]) -> bytes:
    """With a byte order mark, by which Excel knows UTF-8."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    for part, note in unsettled:
        cells = (str(part.file), "", "", "", part.piece.mark, printable(note), str(FORMAT))
        writer.writerow("'" * cell.lstrip().startswith((*_FORMULA, "'")) + cell for cell in cells)
    return text.getvalue().encode("utf-8-sig", "surrogateescape")


def read_table(table: File, nc1: Iterable[File], pdfs: Mapping[File, Sheet], ledger: Ledger) -> list[Ruling]:
    """A bad row is named, and decides nothing."""
    try:
        rows = list(_rows(table))
    except (OSError, ValueError, csv.Error) as error:
        ledger.refuse(table, table.error(f"cannot be read as a table of matches: {error}"))
        return []
    home = table.name.parent
    pieces, sheets, rulings = _Index({file: file for file in nc1}, home), _Index(pdfs, home), []
    for line, row in rows:
        try:
            tier = row["tier"].upper() or "L3" * bool(row["drawing"])
            if not tier and not row["pages"]:
                continue
            if tier and tier not in _TIERS:
                raise ValueError(f"the tier is '{row['tier']}', and not one of {', '.join(_TIERS)}")
            is_drawn = tier not in ("L1", SKIP)
            sheet = _pages(sheets.find(row["drawing"], "PDF"), row["pages"]) if is_drawn else None
            rulings.append(Ruling(pieces.find(row["nc1"], "NC1 file"), tier, sheet, line))
        except ValueError as error:
            _refuse(table, line, error, ledger)
    ledger.note(table, f"the table of matches, with {len(rulings)} rows that decide something")
    return rulings


def ruled_matches(
    table: File, rulings: Iterable[Ruling], parts: Mapping[File, Part], ledger: Ledger
) -> Iterator[Match]:
    """The rows of a list's tier that name one sheet make one task, which goes by its first piece."""
    tasks, taken = defaultdict(list), set()
    for ruling in (ruling for ruling in rulings if ruling.sheet):
        if ruling.nc1 in parts:
            tasks[ruling.tier, ruling.sheet, ruling.tier in LISTS or ruling.nc1].append(ruling)
        else:
            _refuse(table, ruling.line, f"{ruling.nc1} is {ledger.fates[str(ruling.nc1)]}", ledger)
    for (tier, sheet, _), rows in tasks.items():
        own = tuple(dict.fromkeys(parts[row.nc1] for row in rows))
        if (own[0], tier) in taken:
            _refuse(table, rows[0].line, f"an earlier row gives {own[0].file} its {tier} sheet", ledger)
        elif len(own) > MOST_ON_A_SHEET or len({part.piece.mark for part in own}) < len(own):
            _refuse(
                table, rows[0].line, f"a list has at most {MOST_ON_A_SHEET} pieces, of distinct marks", ledger
            )
        elif sheet:
            taken.add((own[0], tier))
            yield Match(tier, own, sheet, "the table")


def _refuse(table: File, line: int, cause: object, ledger: Ledger) -> None:
    row = File(PurePosixPath(f"{table}, line {line}"), table.path, f"{table.place}: line {line}")
    ledger.refuse(row, row.error(cause))


def _rows(table: File) -> Iterator[tuple[int, dict[str, str]]]:
    text = decoded(table.path.read_bytes())
    if hint := re.match(r'"?sep=(.)"?[^\r\n]*', text):
        text = text[hint.end() :]
    head = next((line for line in text.splitlines() if "nc1" in line.lower()), "")
    delimiter = hint[1] if hint else max(",;\t", key=head.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    columns: list[str] = []
    for row in reader:
        cells = [re.sub(r"^'(?=\s*[=+@'-])", "", cell).strip() for cell in row]
        if not any(cells):
            continue
        if not columns:
            columns = [cell.lower() for cell in cells]
            if not {"nc1", "drawing"} <= set(columns) or any(columns.count(name) > 1 for name in COLUMNS):
                raise ValueError(f"its first row must name its columns once each, as in {', '.join(COLUMNS)}")
            continue
        fields = dict.fromkeys(COLUMNS, "") | dict(zip(columns, cells, strict=False))
        if re.sub(r"[.,]0+$", "", fields["format"]) not in ("", str(FORMAT)):
            raise ValueError(f"its format is {fields['format']:.20}, and this steelenv reads {FORMAT}")
        yield reader.line_num, fields


def decoded(data: bytes) -> str:
    if data.startswith(b"PK"):
        raise ValueError("it is a workbook; save it as CSV")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    if data.startswith(codecs.BOM_UTF8):  # a file's name may be in any encoding
        return data.decode("utf-8-sig", "surrogateescape")
    with suppress(UnicodeDecodeError):
        return data.decode()
    return data.decode("cp1252", "replace")


def _pages(pdf: Sheet, text: str) -> Sheet:
    """The p is optional. It keeps a spreadsheet from making a date of 3-4."""
    numbers: list[int] = []
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*-\s*", "-", text)):
        found = re.fullmatch(r"(?i)p?\.?(\d{1,6})(?:\.0+)?(?:-p?(\d{1,6}))?", word)
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= len(pdf.pages):
            raise ValueError(
                f"'{text[:40]}' names no pages of {pdf}, whose last is p{len(pdf.pages)}; write p3 or p3-4"
            )
        numbers += range(int(found[1]), int(found[2] or found[1]) + 1)
    return pdf.only(*dict.fromkeys(numbers)) if numbers else pdf


def _folded(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFKC", name).casefold()


class _Index(dict[str, list[T]]):
    """By a path from the job's top or from `home`, or by its last part. Case counts only where it must."""

    def __init__(self, things: Mapping[File, T], home: PurePosixPath) -> None:
        self.exact: dict[str, T] = {}
        for file, thing in things.items():
            paths = str(file), str(file).removeprefix(f"{home}/")
            self.exact |= dict.fromkeys(paths, thing)
            for name in set(map(_folded, (*paths, file.name.name))):
                self.setdefault(name, []).append(thing)

    def find(self, text: str, kind: str) -> T:
        name = text.replace("\\", "/").removeprefix("./")
        found = [self.exact[name]] if name in self.exact else self.get(_folded(name), [])
        if len(found) != 1:
            raise InputError(
                f"the job has {'more than one' if found else 'no sound'} {kind} called '{text[:200]}'"
            )
        return found[0]
