"""Writes the report as CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from steelenv.contract.labels import Label
from steelenv.errors import printable
from steelenv.records import Record
from steelenv.report.runs import SavedEpisode
from steelenv.runner.results.usage import FIELDS

_ROW_COLUMNS = ("model", "harness", "task_id", "repeat", "task_version", "tier", "kind", "split", "budget")
_ESTIMATES = ("pass@1", "pass@k", "pass^k", "reward", "difference", "wrong_per_1000")
"""Each of these figures takes three columns: its value, and the ends of its interval."""
_FORMULA_SIGNS = ("=", "+", "-", "@")
"""A spreadsheet would run a cell that starts with one of these."""


def csv_files(report: Record, episodes: Sequence[SavedEpisode]) -> dict[str, bytes]:
    """Return the files by name. In each, the column `entrant` names a row of the leaderboard."""
    pairs = [*report["pairs"], *report["tier_pairs"]]
    return {
        "scores.csv": _as_csv(_score_rows(report["leaderboard"])),
        "reach.csv": _as_csv(_reach_rows(report["reach"])),
        "efficiency.csv": _as_csv(_efficiency_rows(report["leaderboard"])),
        "pairs.csv": _as_csv(_flatten({"entrant": None, **pair}) for pair in pairs),
        "modes.csv": _as_csv(_mode_rows(report["leaderboard"])),
        "stops.csv": _as_csv(_stop_rows(report["leaderboard"])),
        "episodes.csv": _as_csv(map(_episode_row, episodes)),
        "pieces.csv": _as_csv(_piece_rows(episodes)),
        "details.csv": _as_csv(_detail_rows(episodes)),
    }


def _score_rows(leaderboard: Sequence[Record]) -> Iterator[Record]:
    for entry in leaderboard:
        by_field = {"overall": {"all": entry["overall"]}, **entry["by"]}
        for field, slices in by_field.items():
            for name, figures in slices.items():
                yield {
                    "entrant": entry["name"],
                    "model": entry["model"],
                    "harness": entry["harness"],
                    "partial": entry["partial"],
                    "by": field,
                    "slice": name,
                    **_flatten(figures),
                    "subset": entry["subset"]["by"] if entry["subset"] else None,
                }


def _reach_rows(reaches: Sequence[Record]) -> Iterator[Record]:
    for reach in reaches:
        yield {name: value for name, value in reach.items() if name != "levels"}


def _efficiency_rows(leaderboard: Sequence[Record]) -> Iterator[Record]:
    for entry in leaderboard:
        if entry["efficiency"]:
            yield {"entrant": entry["name"], **_flatten(entry["efficiency"])}


def _mode_rows(leaderboard: Sequence[Record]) -> Iterator[Record]:
    for entry in leaderboard:
        for mode, count in entry["modes"].items():
            yield {"entrant": entry["name"], "mode": mode, "episodes": count}


def _stop_rows(leaderboard: Sequence[Record]) -> Iterator[Record]:
    for entry in leaderboard:
        for count in entry["early_stops"]:
            yield {"entrant": entry["name"], **count}


def _flatten(record: Record) -> Record:
    """Return the record with the fields of any inner record as its own."""
    flat: Record = {}
    for name, value in record.items():
        if name in _ESTIMATES:
            estimate = value or {}
            flat[name] = estimate.get("value")
            flat[f"{name} low"] = estimate.get("low")
            flat[f"{name} high"] = estimate.get("high")
        elif isinstance(value, dict):
            flat |= value
        else:
            flat[name] = value
    return flat


def _episode_row(episode: SavedEpisode) -> Record:
    row, cause = episode.row, episode.stop_cause
    return {
        "entrant": episode.leaderboard_name,
        **{name: getattr(row, name) for name in _ROW_COLUMNS},
        "outcome": episode.outcome,
        "reward": row.reward,
        "failed": " ".join(row.faults),
        **_label_columns(episode.label),
        "error": row.error,
        "withdrawn": episode.erratum,
        "tool_calls": row.tool_calls,
        "seconds": row.seconds,
        **{name: row.usage.get(name) for name in FIELDS},
        "run": episode.run.name,
        "level": row.level,
        "size": row.size,
        "stop": row.stop,
        "stop_cause": cause.name if cause else None,
        "stop_evidence": cause.evidence if cause else None,
        "stop_advice": cause.advice if cause else None,
    }


def _piece_rows(episodes: Sequence[SavedEpisode]) -> Iterator[Record]:
    for episode in episodes:
        labels = episode.label.pieces if episode.label else {}
        for mark, piece in episode.row.pieces.items():
            yield {
                **_identity_columns(episode),
                "mark": mark,
                "outcome": "solved" if piece.solved else "failed",
                "reward": piece.reward,
                "failed": " ".join(piece.faults),
                **_label_columns(labels.get(mark)),
            }


def _detail_rows(episodes: Sequence[SavedEpisode]) -> Iterator[Record]:
    """Yield a row for each cell of the verdicts' details, since each family's table has its own columns."""
    for episode in episodes:
        verdict = episode.row.verdict
        if not (verdict and verdict.details):
            continue
        for number, detail in enumerate(verdict.details, 1):
            for name, value in detail.items():
                yield {**_identity_columns(episode), "row": number, "column": name, "value": value}


def _identity_columns(episode: SavedEpisode) -> Record:
    return {"entrant": episode.leaderboard_name, "task_id": episode.row.task_id, "repeat": episode.row.repeat}


def _label_columns(label: Label | None) -> Record:
    if label is None:
        return {"mode": None, "evidence": None, "alternative": None, "alternative_evidence": None}
    return {
        "mode": label.heading,
        "evidence": label.evidence,
        "alternative": label.alternative,
        "alternative_evidence": label.alternative_evidence,
    }


def _as_csv(rows: Iterable[Record]) -> bytes:
    """Return the rows under a header of all their keys, since families differ in their figures."""
    rows = list(rows)
    if not rows:
        return b""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_cell(name) for name in columns)
    for row in rows:
        writer.writerow(_cell(row.get(name)) for name in columns)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    """Return a value as its cell has it: text that cannot be a formula, and a whole number with no point."""
    if isinstance(value, str):
        if value.lstrip().startswith(_FORMULA_SIGNS):
            return f"'{printable(value)}"
        return printable(value)
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value
