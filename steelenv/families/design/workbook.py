"""The calculation workbook: what a right one holds, and the checks that grade one."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from steelenv.connections.costs import cost, is_priced, itemised
from steelenv.connections.details import Design
from steelenv.connections.strength import CLAUSES
from steelenv.families.design.cells import Cell, CellError, Grid, plain, records
from steelenv.families.design.keys import Key
from steelenv.families.design.schedule import joint_of
from steelenv.families.tools.findings import Finding

WORKBOOK, PRICES, OLD_PRICES = "calculations.xlsx", "price-list.csv", "budget-quote.csv"
SHEETS = {
    "Loads": ("joint", "Ru", "source"),
    "Checks": ("joint", "limit_state", "clause", "capacity"),
    "Summary": ("joint", "governing", "ratio"),
    "Cost": ("item", "amount", "source"),
}
TOLERANCE = 0.01
_MOST = {"Ru": 999, "capacity": 9999, "ratio": 999, "amount": 1e6}
_STATES = {plain(name): name for name in CLAUSES}

States = Mapping[str, Mapping[str, float]]
"""Each joint's capacities."""
Rows = list[dict[str, Cell]]


@dataclass(frozen=True)
class Claims:
    """A workbook's sheets, beside the truth about its schedule."""

    sheets: Mapping[str, Grid]
    key: Key
    design: Design
    states: States

    @cached_property
    def checks(self) -> list[tuple[str, str, dict[str, Cell]]]:
        """Each row with its joint and limit state. One with no capacity claims nothing."""
        if not (rows := [row for row in sheet(self.sheets, "Checks") if not row["capacity"].is_blank]):
            raise CellError(f"{WORKBOOK}, sheet Checks: it has no capacity")
        return [(joint_of(row["joint"]), _state(row["limit_state"]), row) for row in rows]


def rows_of(
    key: Key, design: Design, states: States, loads: Mapping[str, float]
) -> dict[str, list[tuple[object, ...]]]:
    governing = {joint: min(own, key=own.__getitem__) for joint, own in states.items()}
    items = itemised(design, key.criteria) if all(is_priced(d, key.criteria) for d in design.values()) else {}
    rows: dict[str, list[tuple[object, ...]]] = {
        "Loads": [(joint, round(load, 2), ", ".join(key.sources(joint))) for joint, load in loads.items()],
        "Checks": [
            (joint, name, ", ".join(CLAUSES[name]), round(kips, 2))
            for joint, own in states.items()
            for name, kips in own.items()
        ],
        "Summary": [(j, name, round(ratio(loads[j], states[j][name]), 3)) for j, name in governing.items()],
        "Cost": [
            (item, round(amount, 2), PRICES)
            for item, amount in (items | {"total": sum(items.values())}).items()
        ],
    }
    return {name: [heads, *rows[name]] for name, heads in SHEETS.items()}


def ratio(load: float, capacity: float) -> float:
    return load / max(capacity, load / 999)


def sheet(sheets: Mapping[str, Grid], name: str) -> Rows:
    if len(found := [title for title in sheets if plain(title) == plain(name)]) != 1:
        raise CellError(f"{WORKBOOK}: it needs one sheet called {name}")
    rows = list(records(sheets[found[0]], f"{WORKBOOK}, sheet {name}", SHEETS[name]))
    # A joint is often named once over its limit states, in a merged cell or not.
    for above, row in pairwise(rows) if name == "Checks" else ():
        row["joint"] = row["joint"] if row["joint"].text else above["joint"]
    return rows


def legible(sheets: Mapping[str, Grid], name: str) -> Rows:
    """The sheet's rows, once each number that is graded has been read."""
    rows = sheet(sheets, name)
    if name == "Cost":
        graded = [_total(sheets)]
    elif name == "Checks":
        graded = [row for row in rows if not row["capacity"].is_blank and joint_of(row["joint"])]
    else:
        graded = [row for row in rows if re.fullmatch(r"[A-Z]\d+-[NSEW]", joint_of(row["joint"]))]
    for row in graded:
        for column in row.keys() & _MOST:
            _number(row, column)
    return rows


def claimed_loads(sheets: Mapping[str, Grid]) -> dict[str, float]:
    return {joint_of(row["joint"]): _number(row, "Ru") for row in sheet(sheets, "Loads")}


def is_near(claim: float, truth: float) -> bool:
    return abs(claim - truth) <= TOLERANCE * truth


def loads(claims: Claims) -> Iterator[str]:
    for joint, row in _of_each_joint(claims, "Loads"):
        if not is_near(_number(row, "Ru"), truth := claims.key.loads[joint]):
            yield str(row["Ru"].error(f"is not the {truth:.1f} kips of {joint}"))


def sources(claims: Claims) -> Iterator[str]:
    key = claims.key
    of_loads = [*key.reaction_files, key.answered.file, key.refused.file]
    citations = [
        (row["source"], key.sources(joint), of_loads) for joint, row in _of_each_joint(claims, "Loads")
    ]
    for cell, right, others in (
        *citations,
        (_total(claims.sheets)["source"], [PRICES], [PRICES, OLD_PRICES]),
    ):
        if [file for file in others if plain(file.partition(".")[0]) in plain(cell.text)] != right:
            yield str(cell.error(f"should cite {' and '.join(right)}, and no rival"))


def limit_states(claims: Claims) -> Iterator[str]:
    yield from (
        f"{j} has no connection that can be checked" for j in claims.key.scope if j not in claims.states
    )
    yield from _unlisted(claims)


def capacities(claims: Claims) -> Iterator[str]:
    yield from _unlisted(claims)
    for joint, name, row in claims.checks:
        if (truth := claims.states.get(joint, {}).get(name)) is None:
            yield str(row["limit_state"].error(f"is no limit state of {joint}"))
        elif not is_near(_number(row, "capacity"), truth):
            yield str(row["capacity"].error(f"is not the {truth:.1f} kips of {name} at {joint}"))


def clauses(claims: Claims) -> Iterator[str]:
    yield from _unlisted(claims)
    for _, name, row in claims.checks:
        cited = set(map(plain, re.findall(r"(?i)\bJ\d+\.\d+|\bF11\b|\bpart\s*9\b", row["clause"].text)))
        if name in CLAUSES and not (cited and cited <= set(map(plain, CLAUSES[name]))):
            yield str(row["clause"].error(f"should be {' or '.join(CLAUSES[name])}"))


def governing(claims: Claims) -> Iterator[str]:
    for joint, row in _of_each_joint(claims, "Summary"):
        least = min((own := claims.states.get(joint, {})).values(), default=0)
        if not is_near(own.get(_state(row["governing"]), -1), least):
            yield str(row["governing"].error(f"does not govern {joint}"))
        elif abs(_number(row, "ratio") - (truth := ratio(claims.key.loads[joint], least))) > TOLERANCE:
            yield str(row["ratio"].error(f"is not the {truth:.3f} of {joint}"))


def total_cost(claims: Claims) -> Iterator[str]:
    row, criteria = _total(claims.sheets), claims.key.criteria
    if not all(is_priced(detail, criteria) for detail in claims.design.values()):
        yield "the schedule has something with no price"
    elif not is_near(_number(row, "amount"), truth := cost(claims.design, criteria)):
        yield str(row["amount"].error(f"is not the schedule's ${truth:,.2f}"))


_CHECKS: dict[Callable[[Claims], Iterator[str]], int] = {
    loads: 3,
    sources: 2,
    limit_states: 2,
    capacities: 3,
    clauses: 1,
    governing: 2,
    total_cost: 2,
}
WEIGHTS = {check.__name__: weight for check, weight in _CHECKS.items()}


def check_workbook(claims: Claims) -> dict[str, Finding]:
    findings = {}
    for check in _CHECKS:
        try:
            findings[check.__name__] = Finding(list(check(claims)))
        except CellError as error:
            findings[check.__name__] = Finding([str(error)])
    return findings


def _of_each_joint(claims: Claims, name: str) -> list[tuple[str, dict[str, Cell]]]:
    rows = [(joint_of(row["joint"]), row) for row in sheet(claims.sheets, name)]
    if missing := [joint for joint in claims.key.scope if joint not in dict(rows)]:
        raise CellError(f"{WORKBOOK}, sheet {name}: it has no row for {missing[0]}")
    return [(joint, row) for joint, row in rows if joint in claims.key.loads]


def _unlisted(claims: Claims) -> Iterator[str]:
    listed = {(joint, name) for joint, name, _ in claims.checks}
    for joint, own in claims.states.items():
        yield from (f"{joint} has no {name}" for name in own if (joint, name) not in listed)


def _state(cell: Cell) -> str:
    return _STATES.get(plain(cell.text), "")


def _number(row: dict[str, Cell], column: str) -> float:
    return row[column].number(_MOST[column])


def _total(sheets: Mapping[str, Grid]) -> dict[str, Cell]:
    if len(rows := [row for row in sheet(sheets, "Cost") if plain(row["item"].text) == "total"]) != 1:
        raise CellError(f"{WORKBOOK}, sheet Cost: it needs one row whose item is total")
    return rows[0]
