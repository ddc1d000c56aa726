"""Finds where the benchmark may be at fault: models that agree on a wrong solid, and rounded figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steelenv.contract.discovery import families
from steelenv.contract.labels import Label
from steelenv.jobs.likeness import quarter_turns
from steelenv.records import Record
from steelenv.registry import modes
from steelenv.report.grouping import group_by
from steelenv.report.runs import SavedEpisode
from steelenv.steel.assembly import Floats

_TOLERANCE = 1.0
"""Two solids are the same if their points agree to within so many mm in each number."""
_NUMBERS_PER_POINT = 4
"""A point of a label's `shape` is x, y and z from the solid's middle, and then a size."""


@dataclass(frozen=True, kw_only=True)
class _FailedPiece:
    episode: SavedEpisode
    mark: str
    """It is empty unless the task is a list of pieces."""
    label: Label

    @cached_property
    def points(self) -> Floats:
        """The points of the label's shape. A damaged shape gives NaN, which matches nothing."""
        numbers = str(self.label.shape).split(" ")
        try:
            return np.array(numbers, float).reshape(-1, _NUMBERS_PER_POINT)
        except ValueError:
            count = max(len(numbers) // _NUMBERS_PER_POINT, 1)
            return np.full((count, _NUMBERS_PER_POINT), np.nan)

    @cached_property
    def invariants(self) -> Floats:
        """The points' sorted distances from the middle, and their sorted sizes, which no turn changes."""
        positions, sizes = self.points[:, :3], self.points[:, 3]
        # A point that is off by the tolerance along all three axes moves by the root of 3 times as much.
        distances = np.linalg.norm(positions, axis=1) / np.sqrt(3)
        return np.concatenate([np.sort(distances), np.sort(sizes)])

    def has_same_solid(self, other: "_FailedPiece") -> bool:
        """Return whether some quarter turn brings each point of either solid near one of the other."""
        positions, sizes = other.points[:, :3], other.points[:, 3]
        turns = np.array(quarter_turns())
        extents = self.points[:, :3].max(axis=0)
        turned_extents = positions.max(axis=0) @ abs(turns)
        extents_agree = (abs(turned_extents - extents) <= _TOLERANCE).all(axis=1)
        for turn in turns[extents_agree]:
            turned = np.column_stack([positions @ turn, sizes])
            gaps = abs(self.points[:, None] - turned).max(axis=2)  # from each point of ours to each of theirs
            hausdorff_distance = max(gaps.min(axis=0).max(), gaps.min(axis=1).max())
            if hausdorff_distance <= _TOLERANCE:
                return True
        return False


_SameSolid = list[_FailedPiece]
"""These failures all built one solid."""


def agreements(episodes: Sequence[SavedEpisode]) -> list[Record]:
    """Return each wrong solid that two or more models built. Those that most deserve a look come first."""
    found = []
    for same_task in group_by(episodes, lambda episode: episode.task_name).values():
        failures = [failure for failure in _failed_pieces(same_task) if failure.label.shape]
        for same_mode in group_by(failures, lambda failure: (failure.mark, failure.label.heading)).values():
            found += [_agreement(same_solid, same_task) for same_solid in _shared_solids(same_mode)]
    return sorted(found, key=_priority)


def roundings(episodes: Sequence[SavedEpisode]) -> list[Record]:
    """Return each failure that the sheet's rounded figures explain."""
    return [
        {
            "task": failure.episode.task_name,
            "mark": failure.mark or None,
            "entrant": failure.episode.leaderboard_name,
            "evidence": failure.label.evidence,
        }
        for failure in _failed_pieces(episodes)
        if failure.label.rounding
    ]


def _failed_pieces(episodes: Sequence[SavedEpisode]) -> Iterator[_FailedPiece]:
    for episode in episodes:
        if episode.label is None:
            continue
        labels = episode.label.pieces or {"": episode.label}
        for mark, label in labels.items():
            yield _FailedPiece(episode=episode, mark=mark, label=label)


def _agreement(same_solid: _SameSolid, same_task: Sequence[SavedEpisode]) -> Record:
    mark, label = same_solid[0].mark, same_solid[0].label
    return {
        "task": same_task[0].task_name,
        "mark": mark or None,
        "models": sorted(_models(same_solid)),
        "solved_by": sorted({episode.row.model for episode in same_task if _has_solved(episode, mark)}),
        "mode": label.heading,
        "evidence": label.evidence,
        "is_convention": _breaks_unstated_convention(same_solid[0]),
        "withdrawn": bool(same_task[0].erratum),
    }


def _breaks_unstated_convention(failure: _FailedPiece) -> bool:
    """Return whether the failure comes from a convention that its task does not state."""
    mode = modes().get(failure.label.heading)
    family = families().get(failure.episode.row.family)
    is_stated = family is not None and family.states_conventions(failure.episode.row.level)
    return mode is not None and mode.is_unstated and not is_stated


def _priority(agreement: Record) -> tuple[bool, int, int, str]:
    """Return the key that sorts conventions last, and first what few models solved and many got wrong."""
    solvers, builders = len(agreement["solved_by"]), len(agreement["models"])
    return agreement["is_convention"], solvers, -builders, agreement["task"]


def _shared_solids(failures: list[_FailedPiece]) -> list[_SameSolid]:
    """Group the failures by solid, and return the groups that have more than one model."""
    if len(_models(failures)) < 2:
        return []
    # Shapes with the very same text need no geometry, and only those of equal length can match.
    identical = group_by(failures, lambda failure: failure.label.shape).values()
    by_length = group_by(identical, lambda group: str(group[0].label.shape).count(" "))
    groups = []
    for candidates in by_length.values():
        groups += _merge_same_solids(candidates)
    return [group for group in groups if len(_models(group)) > 1]


def _merge_same_solids(groups: list[_SameSolid]) -> list[_SameSolid]:
    """Join each group to the first that has the same solid."""
    if len(groups) == 1:
        return groups
    invariants = np.array([group[0].invariants for group in groups])
    is_free = np.ones(len(groups), bool)
    merged = []
    for index, group in enumerate(groups):
        if not is_free[index]:
            continue
        is_free[index] = False
        members = list(group)
        # Laying one solid over another is slow, so it is done only where their invariants agree.
        invariants_agree = abs(invariants - invariants[index]).max(axis=1) <= _TOLERANCE
        for other in np.flatnonzero(is_free & invariants_agree):
            if group[0].has_same_solid(groups[other][0]):
                is_free[other] = False
                members += groups[other]
        merged.append(members)
    return merged


def _models(failures: Sequence[_FailedPiece]) -> set[str]:
    return {failure.episode.row.model for failure in failures}


def _has_solved(episode: SavedEpisode, mark: str) -> bool:
    """Return whether the episode solved that piece of its list, or else its whole task."""
    piece = episode.row.pieces.get(mark)
    return piece.solved if piece else episode.row.solved
