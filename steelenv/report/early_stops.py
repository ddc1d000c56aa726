"""Gives each episode that stopped early its cause, and counts the causes. A run's own summary does so too."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from steelenv import registry
from steelenv.cad.modes import BUILD_ERROR, NOTHING_BUILT
from steelenv.contract.labels import Label, Mode
from steelenv.errors import InputError
from steelenv.records import Record
from steelenv.report.grouping import group_by
from steelenv.report.notices import abridge
from steelenv.report.runs import SavedEpisode
from steelenv.runner.agents import stops

STOPPED_EARLY = "stopped early"
MODES = {
    name: Mode(code=name, name="", cause=STOPPED_EARLY, definition=definition)
    for name, definition in stops.CAUSES.items()
}
"""An episode that stopped before it had built anything has its cause as its mode, whatever its family."""


def all_modes() -> Mapping[str, Mode]:
    """Return the modes of every installed family and those of an early stop, by code."""
    return {**registry.modes(), **MODES}


def find_causes(episodes: Iterable[SavedEpisode]) -> list[str]:
    """Set the `stop_cause` of each unsolved episode, and return a notice for each unreadable transcript."""
    notices = []
    for episode in filter(_may_have_cause, episodes):
        try:
            events = episode.events()
        except (InputError, OSError) as error:
            notices.append(f"{error}. So it is not known why the episode stopped.")
            events = []
        if episode.is_graded:
            episode.stop_cause = stops.find_cause(events, episode.row.stop, bool(episode.row.submission))
        else:
            episode.stop_cause = stops.recorded_fault(events)
    return abridge(notices)


def _may_have_cause(episode: SavedEpisode) -> bool:
    """Return whether its transcript is worth reading. Most are not, and reading all would take long."""
    row = episode.row
    if not episode.is_graded:
        return stops.FAULT_WORDS in str(row.error)
    # A single turn's reply is always submitted, even if it is a refusal.
    if row.solved or (row.stop == "submitted" and row.submission and row.harness != "single-turn"):
        return False
    return row.stop in stops.CAUSES or row.api_calls > 0


def relabel(episodes: Iterable[SavedEpisode]) -> None:
    """Make the cause the mode of each failure that built nothing. Its family's mode becomes the alternative.

    A failure that had built something keeps its mode, which says what is wrong with that.
    """
    for episode in episodes:
        cause, label = episode.stop_cause, episode.label
        if cause is None or label is None:
            continue
        if not episode.row.submission or label.mode in (BUILD_ERROR.code, NOTHING_BUILT.code):
            episode.label = Label(
                mode=cause.name,
                evidence=cause.evidence,
                alternative=label.mode,
                alternative_evidence=label.evidence if label.mode else None,
            )


def count_causes(episodes: Sequence[SavedEpisode]) -> list[Record]:
    """Return a count for each cause, the commonest first. Those that look like the set-up count apart."""
    stopped = [(episode, episode.stop_cause) for episode in episodes if episode.stop_cause]
    counts = []
    for cause, same in group_by(stopped, lambda each: replace(each[1], evidence="", is_unfair=False)).items():
        failed = sum(episode.is_graded for episode, _ in same)
        counts.append(
            {
                "cause": cause.name,
                "failed": failed,
                "errors": len(same) - failed,
                "advice": cause.advice or None,
                "example": same[0][1].evidence,
            }
        )
    return sorted(counts, key=lambda count: (-count["failed"] - count["errors"], count["cause"]))


def setup_warnings(counts: Sequence[Record], episodes: int) -> Iterator[str]:
    """Yield a warning for each count that looks like the set-up. They are among so many `episodes`."""
    for count in counts:
        if not count["advice"]:
            continue
        outcomes = []
        if count["failed"]:
            outcomes.append(f"{count['failed']} scored as failed")
        if count["errors"]:
            outcomes.append(f"{count['errors']} left unscored")
        yield (
            f"{count['cause']} in {count['failed'] + count['errors']} of {episodes} episodes "
            f"({', '.join(outcomes)}) looks like the server's set-up. In one, {count['example']}. "
            f"To mend it, {count['advice']}."
        )
