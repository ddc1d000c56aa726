"""Reads what a sheet's text says: its marks, its sections and its lengths."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from steelenv.jobs.intake.cells import is_billed, row_of, table_cells
from steelenv.jobs.intake.figures import all_readings, lengths_in
from steelenv.jobs.intake.labels import Label
from steelenv.jobs.intake.letters import UNREADABLE
from steelenv.jobs.intake.neighbours import Neighbours
from steelenv.jobs.intake.section_names import SECTION_NAME, is_name_of, is_spelt_in, names_a_member
from steelenv.steel.section import Section

_WORD_BREAK = re.compile(r"[\s,;:()\[\]{}~=\"*#]+")
_QUANTITY_PREFIX = re.compile(r"^(\d+|ONE)[-x]")
_NUMERIC_MARK = re.compile(
    r"(?i)\b(?:MARK|POS|POSITION|PART|PIECE|REP|ITEM)\b[.:# ]*(?:N[OR]\b[.: ]*)?\s?(\d+)(?![\w/'\"]|\.\d)"
)
_LIST_TITLE = re.compile(r"(?im)^\W*(?:(?:shipping|cut|cutting|drawing|packing) list|transmittal)\b")
_PLAN_TITLE = re.compile(
    r"(?im)^[\w .-]{0,30}\b(?:(?:setting|framing|erection|marking|layout|anchor (?:bolt|rod)) plan"
    r"|general arrangement)\W*$"
)
_BUILDING = re.compile(r"(?i)(?<![A-Z])(?:CONCRETE|FOOTING|FOUNDATION|MASONRY|CMU|SLAB|GRID LINE)")
_BARE_FIGURE = re.compile(r"(?:\d{1,3}'? ?- ?)?\d[\d ]*(?:[./,]\d+)?\"?")
_STATED_LENGTH = re.compile(r" ?[Xx*] ?(\d[\d'\" ./,-]*)")

_LEAST_FIGURES = 3
"""A stamp or a title block, over lettering that is drawn as lines, has fewer figures, and all run one way."""
_MOST_UNREADABLE = 0.1
"""A larger share of unknown letters means that a font does not say what its letters are."""
_LEAST_TURNED_DIGITS = 3
"""In a sheet's text, a shorter word that starts with figures is a count, as 4X is, or a grid line."""
_LETTERS_AND_NUMBER = re.compile(r"([^\W\d_]+)-?(\d+)|(\d+)-?([^\W\d_]+)")


@dataclass(frozen=True)
class SheetText:
    """Holds the labels of some pages, and reads them in several ways."""

    pages: tuple[tuple[Label, ...], ...]

    @cached_property
    def lines(self) -> str:
        """Return every label on a line of its own."""
        return "\n".join(label.text for labels in self.pages for label in labels)

    @cached_property
    def on_views(self) -> "SheetText":
        """Return the text without the cells of its bill and its title block."""
        pages = []
        for labels in self.pages:
            cells = table_cells(labels, Neighbours(labels))
            pages.append(tuple(label for label in labels if label not in cells))
        return SheetText(tuple(pages))

    @cached_property
    def is_readable(self) -> bool:
        """Return whether the text has a section or some dimensions, in letters that are known."""
        if self.lines.count(UNREADABLE) > _MOST_UNREADABLE * len(self.lines):
            return False
        figures = [label for labels in self.pages for label in labels if _BARE_FIGURE.fullmatch(label.text)]
        has_many = len({label.text for label in figures}) >= _LEAST_FIGURES
        run_two_ways = len({label.degrees for label in figures}) > 1
        return has_many or run_two_ways or bool(self.section_names)

    @cached_property
    def possible_marks(self) -> set[str]:
        """Return whatever could be a mark. A bare number could only after a word such as POS."""
        words = [word.strip(".") for word in _WORD_BREAK.split(self.lines)]
        candidates = set(words)
        candidates.update(" ".join(pair) for pair in pairwise(words))
        candidates.update(_QUANTITY_PREFIX.sub("", word) for word in words)
        numeric = set(_NUMERIC_MARK.findall(self.lines))
        return {word for word in candidates if not word.isdigit()} | numeric

    @cached_property
    def imperial_lengths(self) -> set[float]:
        """Return each number read as feet and inches, in millimetres. Some have several readings."""
        return all_readings(self.lines, is_metric=False)

    @cached_property
    def metric_lengths(self) -> set[float]:
        """Return each number read as millimetres. A comma may be a decimal point or may part thousands."""
        return all_readings(self.lines, is_metric=True)

    @cached_property
    def section_names(self) -> list[str]:
        """Return the name of each section on the sheet, once."""
        return list(dict.fromkeys(found[0] for found in SECTION_NAME.finditer(self.lines)))

    @property
    def names_a_member_section(self) -> bool:
        """Return whether the text has the name of a beam's, a channel's, a tee's or a tube's section."""
        return names_a_member(self.lines)

    @property
    def has_list_title(self) -> bool:
        return bool(_LIST_TITLE.search(self.lines))

    @property
    def has_plan_title(self) -> bool:
        """Return whether a whole line is the title of an erection drawing, and no reference to one."""
        return any(
            not re.match(r"(?i)\W*(?:SEE|REF|FOR)\b", title) for title in _PLAN_TITLE.findall(self.lines)
        )

    @property
    def shows_the_building(self) -> bool:
        """Return whether it labels another trade's work, and has no bill as a shop's sheet would."""
        return bool(_BUILDING.search(self.lines)) and not any(map(is_billed, self.pages))

    @cached_property
    def section_rows(self) -> list["SheetText"]:
        """Return each label that names a section, with the rest of its row if the page has a bill."""
        rows = []
        for labels in self.pages:
            neighbours = Neighbours(labels)
            has_bill = is_billed(labels)
            for label in labels:
                if SECTION_NAME.search(label.text):
                    rows.append(SheetText((tuple(row_of(label, neighbours) if has_bill else [label]),)))
        return rows

    def has_mark(self, mark: str) -> bool:
        """Return whether the text has this mark, in any letter case and either way round."""
        spellings = {spelling.casefold() for spelling in (mark, *spellings_in_text(mark))}
        return not spellings.isdisjoint(map(str.casefold, self.possible_marks))

    def has_size(self, size: float, tolerance: float) -> bool:
        """Return whether the text has this many millimetres, in either system of units."""
        return has_near(self.imperial_lengths, size, tolerance) or has_near(
            self.metric_lengths, size, tolerance
        )

    def has_section(self, section: Section) -> bool:
        """Return whether the text names this section, in any spelling."""
        return any(is_name_of(name, section) for name in self.section_names) or is_spelt_in(
            self.lines, section.name
        )

    def stated_lengths(self, section: Section, is_metric: bool) -> Iterator[float]:
        """Yield each length that follows the section's name, as in `W12X26 x 9'-1`. That is a cut length."""
        for found in SECTION_NAME.finditer(self.lines):
            stated = _STATED_LENGTH.match(self.lines, found.end())
            if stated and is_name_of(found[0], section):
                yield from lengths_in(stated[1], is_metric)[:1]

    def count_section(self, name: str) -> int:
        """Return how often the text has a section's name, whatever the spacing."""
        compact_name = _compact(name)
        return _compact(self.lines).count(compact_name) if compact_name else 0


def has_near(sizes: set[float], size: float, tolerance: float) -> bool:
    """Return whether any of the sizes is within the tolerance of this one."""
    return any(abs(each - size) <= tolerance for each in sizes)


def turned_round(mark: str) -> list[str]:
    """Return a mark with its letters on the other side of its number, since shops write B1200 and 1200B."""
    found = _LETTERS_AND_NUMBER.fullmatch(mark)
    if not found:
        return []
    first, second = filter(None, found.groups())
    return [f"{second}{first}", f"{second}-{first}"]


def spellings_in_text(mark: str) -> list[str]:
    """Return the other ways in which a sheet may print a mark, if they can be told from other words."""
    return turned_round(mark) if sum(map(str.isdigit, mark)) >= _LEAST_TURNED_DIGITS else []


def _compact(text: str) -> str:
    return re.sub(r"[\s-]", "", text).upper().replace("*", "X")
