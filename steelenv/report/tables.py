"""Lays the report out as tables of text, which the terminal, Markdown and HTML all show."""

from collections.abc import Iterator, Sequence

from steelenv.records import Record
from steelenv.report.cells import (
    DASH,
    Column,
    TextTable,
    format_estimate,
    format_number,
    format_percent,
    model_cell,
    numbers,
    words,
)
from steelenv.report.early_stops import STOPPED_EARLY
from steelenv.report.level_tables import level_tables
from steelenv.report.scores import SLICES
from steelenv.report.tier_tables import tier_tables

_SMALLEST_P = 0.001
"""A p is shown to three decimals, so any less is shown as a bound."""


def make_tables(report: Record) -> dict[str, TextTable]:
    """Return the tables that have any rows, by name."""
    leaderboard = report["leaderboard"]
    tables = (
        _leaderboard(leaderboard),
        *level_tables(report),
        _modes(report),
        _early_stops(leaderboard),
        _causes(leaderboard),
        *_pairs(report),
        *(_slices(leaderboard, field) for field in SLICES),
        _checks(leaderboard),
        *tier_tables(leaderboard),
        _spending(leaderboard),
        _settings(leaderboard),
        _agreements(report),
        _roundings(report),
        _errata(report),
    )
    return {table.name: table for table in tables if table.rows}


def _leaderboard(leaderboard: Sequence[Record]) -> TextTable:
    has_repeats = _has_repeats(leaderboard)
    return TextTable(
        name="leaderboard",
        title="Leaderboard",
        note="Shares in per cent, with 95 % intervals. Errors are not failures, and are not scored.",
        columns=words("model", "harness") + _score_columns(has_repeats),
        rows=[
            [model_cell(entry), entry["harness"], *_score_cells(entry["overall"], has_repeats)]
            for entry in leaderboard
        ],
        is_printed=True,
    )


def _slices(leaderboard: Sequence[Record], field: str) -> TextTable:
    has_repeats = _has_repeats(leaderboard)
    rows = [
        [value, model_cell(entry), *_score_cells(figures, has_repeats)]
        for entry in leaderboard
        for value, figures in entry["by"][field].items()
    ]
    if field == "budget":
        title = "By call budget"
        rows.sort(key=lambda row: (len(row[0]), row[0]))  # so that 8 comes before 32
    else:
        title = f"By {field}"
        rows.sort(key=lambda row: row[0])
    columns = words(field, "model") + _score_columns(has_repeats)
    return TextTable(name=field, title=title, columns=columns, rows=rows)


def _has_repeats(leaderboard: Sequence[Record]) -> bool:
    return any(entry["overall"]["k"] > 1 for entry in leaderboard)


def _score_columns(has_repeats: bool) -> list[Column]:
    columns = numbers("tasks", "pass@1")
    if has_repeats:
        columns += numbers("k", "pass@k", "pass^k")
    return columns + numbers("reward", "built", "errors")


def _score_cells(figures: Record, has_repeats: bool) -> list[str]:
    cells = [str(figures["tasks"]), format_estimate(figures["pass@1"])]
    if has_repeats:
        cells += [str(figures["k"]), format_estimate(figures["pass@k"]), format_estimate(figures["pass^k"])]
    reward = format_estimate(figures["reward"], ".3f", scale=1)
    return [*cells, reward, format_percent(figures["built"]), str(figures["errors"])]


def _modes(report: Record) -> TextTable:
    failures = sum(mode["episodes"] for mode in report["modes"])
    rows = []
    for mode in report["modes"]:
        code, count = mode["code"], mode["episodes"]
        most_often = max(report["leaderboard"], key=lambda entry: entry["modes"].get(code, 0))
        rows.append(
            [
                f"{code} {mode['name']}".strip(),
                mode["cause"] if mode["name"] or mode["cause"] == STOPPED_EARLY else DASH,
                str(count),
                format_percent(count / failures),
                f"{most_often['name']}: {most_often['modes'][code]}",
            ]
        )
    return TextTable(
        name="modes",
        title="Failure modes",
        note="The primary mode of each failed episode.",
        columns=words("mode", "cause") + numbers("episodes", "% of failures") + words("most often"),
        rows=rows,
        is_printed=True,
    )


def _early_stops(leaderboard: Sequence[Record]) -> TextTable:
    return TextTable(
        name="stops",
        title="Early stops",
        note="Why unsolved episodes stopped, whether or not they had built something.",
        columns=words("model", "cause") + numbers("failed", "errors") + words("set-up?", "example"),
        rows=[
            [
                entry["name"],
                count["cause"],
                str(count["failed"]),
                str(count["errors"]),
                "likely" if count["advice"] else "no",
                count["example"],
            ]
            for entry in leaderboard
            for count in entry["early_stops"]
        ],
        is_printed=True,
    )


def _causes(leaderboard: Sequence[Record]) -> TextTable:
    rows = []
    for entry in leaderboard:
        counts = entry["causes"].values()
        failures = sum(counts)
        if failures:
            shares = [format_percent(count / failures) for count in counts]
            rows.append([entry["name"], str(failures), *shares])
    return TextTable(
        name="causes",
        title="Failures by cause",
        note="Per cent of each row's failures.",
        columns=words("model") + numbers("failures", *leaderboard[0]["causes"]),
        rows=rows,
    )


def _pairs(report: Record) -> Iterator[TextTable]:
    columns = words("A", "B") + numbers("tasks", "A less B", "A better", "B better", "p")
    note = "Points of pass@1 on what both have. Better is counted in pieces, and p is the exact sign test's."
    yield TextTable(
        name="pairs",
        title="Models in pairs",
        note=note,
        columns=columns,
        rows=[_pair_cells(pair) for pair in report["pairs"]],
        is_printed=True,
    )
    yield TextTable(
        name="tier_pairs",
        title="Tiers of the same pieces, in pairs",
        note=note,
        columns=words("model") + columns,
        rows=[[pair["entrant"], *_pair_cells(pair)] for pair in report["tier_pairs"]],
    )


def _pair_cells(pair: Record) -> list[str]:
    return [
        pair["a"],
        pair["b"],
        str(pair["tasks"]),
        format_estimate(pair["difference"], "+.1f"),
        str(pair["a_better"]),
        str(pair["b_better"]),
        f"<{_SMALLEST_P}" if pair["p"] < _SMALLEST_P else f"{pair['p']:.3f}",
    ]


def _checks(leaderboard: Sequence[Record]) -> TextTable:
    names = list(leaderboard[0]["overall"]["checks"])  # Every row has the same ones.
    rows = []
    if names:
        for entry in leaderboard:
            rows.append([entry["name"], *map(format_percent, entry["overall"]["checks"].values())])
    return TextTable(
        name="checks",
        title="Checks passed",
        note="Per cent of graded episodes. A failed gate passes none, and a list counts by its pieces.",
        columns=words("model") + numbers(*names),
        rows=rows,
    )


def _spending(leaderboard: Sequence[Record]) -> TextTable:
    rows = []
    for entry in leaderboard:
        overall = entry["overall"]
        usage = overall["usage"]
        rows.append(
            [
                entry["name"],
                ", ".join(entry["isolation"]),
                format_number(usage["input_tokens"], ",.0f"),
                format_number(usage["output_tokens"], ",.0f"),
                format_number(usage["cache_read_tokens"], ",.0f"),
                format_number(usage["cost"], ",.2f"),
                format_number(overall["cost_each"], ",.4f"),
                format_number(overall["tool_calls"], ",.1f"),
                format_number(overall["seconds"], ",.1f"),
            ]
        )
    figures = numbers("tokens in", "out", "cached", "cost, $", "$ each", "calls each", "seconds each")
    return TextTable(
        name="spending",
        title="Tokens, cost and time",
        note="Totals include the errors and the withdrawn tasks. A dash is not known.",
        columns=words("model", "isolation") + figures,
        rows=rows,
    )


def _settings(leaderboard: Sequence[Record]) -> TextTable:
    return TextTable(
        name="settings",
        title="Settings",
        note="Each keeps rows apart. A long value is shown by its hash, and is whole in its run's run.json.",
        columns=words("model", "settings"),
        rows=[
            [entry["name"], ", ".join(f"{name} {value}" for name, value in sorted(entry["settings"].items()))]
            for entry in leaderboard
            if entry["settings"]
        ],
    )


def _agreements(report: Record) -> TextTable:
    rows = []
    for agreement in report["audit"]["agreements"]:
        mode = agreement["mode"]
        if agreement["is_convention"]:
            mode += " (a convention)"
        if agreement["withdrawn"]:
            mode += " (withdrawn)"
        rows.append(
            [
                agreement["task"],
                agreement["mark"] or DASH,
                ", ".join(agreement["models"]),
                ", ".join(agreement["solved_by"]) or "none",
                mode,
                agreement["evidence"],
            ]
        )
    return TextTable(
        name="agreements",
        title="Audit: suspect tasks",
        note="Different models built the same wrong solid, so the drawing or the key is suspect.",
        columns=words("task", "piece", "built by", "solved by", "mode", "evidence"),
        rows=rows,
    )


def _roundings(report: Record) -> TextTable:
    return TextTable(
        name="rounding",
        title="Audit: rounding",
        note="The solid is what the sheet's rounded figures say. "
        "It still scores as a failure, but has no mode.",
        columns=words("task", "piece", "model", "evidence"),
        rows=[
            [failure["task"], failure["mark"] or DASH, failure["entrant"], failure["evidence"]]
            for failure in report["audit"]["rounding"]
        ],
    )


def _errata(report: Record) -> TextTable:
    return TextTable(
        name="errata",
        title="Audit: errata",
        note="These tasks keep their episodes, and count for nothing.",
        columns=words("task", "list", "reason"),
        rows=[
            [task_id, f"{errata['list']}, version {errata['version']}", reason]
            for errata in report["errata"]
            for task_id, reason in errata["withdrawn"].items()
        ],
    )
