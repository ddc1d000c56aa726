"""The scripted expert. It has only the replies that an agent gets, and is never shown a key."""

import re
from collections.abc import Generator
from typing import NamedTuple, TypeVar

from steelenv.runner.family import Call, Reply

T = TypeVar("T")
Steps = Generator[Call, Reply, T]

ARGUMENT = {"measure": "what", "declare": "cause", "fix": "how"}
_SURE = 0.13
"""More than any instrument's noise and a trial's together."""
_NOISE_OF_THREE = 0.17
_HAIR, _HOT = 0.3, 90
_MOST_MADE_UP, _MOST_SLOT = 1, 1
"""As the brief gives them."""
_RULED = ("redrill", "slot_base", "new_anchors")


class _Trial(NamedTuple):
    stuck: list[str]
    """The sides where some bolt will not go in."""
    miss: float
    rise: float
    infill: float


class _Finding(NamedTuple):
    cause: str
    part: str
    fixes: list[tuple[str, str]]


def call(tool: str, name: str = "", part: str = "") -> Call:
    return tool, ({ARGUMENT[tool]: name} if name else {}) | ({"part": part} if part else {})


class Expert:
    """It tries the bolts, traces the first thing that is wrong, fixes that, and tries them again."""

    def __init__(self) -> None:
        self.sheet, self.is_ruled = "", False

    def play(self) -> Steps[None]:
        trial = yield from self._try()
        self.sheet = (yield call("read_drawing")).text
        while findings := (yield from self._trace(trial)):
            for finding in findings:
                yield call("declare", finding.cause, finding.part)
            # The frame comes before the beam, which is drilled to suit it.
            for how, part in (fix for finding in reversed(findings) for fix in finding.fixes):
                if how in _RULED and not self.is_ruled:
                    self.is_ruled = True
                    yield call("fix", "ask_engineer", "bay")
                yield call("fix", how, part)
            trial = yield from self._try()

    def _try(self) -> Steps[_Trial]:
        text = (yield call("try_bolts")).text
        stuck = [
            side for went, rows, side in re.findall(r"(\d+) of (\d+) at the (\w+)", text) if went != rows
        ]
        return _Trial(stuck, *map(float, re.findall(r"(?m)^\w+ ([-+][\d.]+):", text)))

    def _trace(self, trial: _Trial) -> Steps[list[_Finding]]:
        if abs(trial.miss) > _HAIR:
            return (yield from self._along(trial.miss))
        if abs(trial.miss) > 0.1:
            return [(yield from self._hair())]
        if trial.stuck:
            return [(yield from self._bolts(trial.stuck[0]))]
        if abs(trial.rise) > _HAIR:
            return [(yield from self._level())]
        return [(yield from self._infill())] if abs(trial.infill) > _HAIR else []

    def _read(self, what: str, part: str) -> Steps[float]:
        return float(_found(r": (\S+)", (yield call("measure", what, part)).text))

    def _off(self, what: str, part: str) -> Steps[float]:
        """From the drawing."""
        return (yield from self._read(what, part)) - float(
            _found(rf"(?m)^{what}:.*?\b{part} ([-\d.]+)", self.sheet)
        )

    def _tag(self, changed: str) -> Steps[str]:
        """What the beam's tag says of why it differs from the drawing, if anything."""
        seen = (yield call("look")).text
        if _found(r"reads (\w+)", seen) != _found(r"Beam (\w+)", self.sheet):
            return "wrong_piece"
        if "end is at the east" in seen:
            return "beam_turned"
        if _found(r"revision (\w)", seen) != _found(r"revision (\w)", self.sheet):
            return "old_revision" * (changed in (yield call("read_revisions")).text)
        return ""

    def _along(self, miss: float) -> Steps[list[_Finding]]:
        """It halves the search, and stops when what it has found adds up to the miss."""
        if miss < 0 and (yield from self._read("temperature", "beam")) > _HOT:
            return [_Finding("hot_steel", "beam", [("wait", "bay")])]
        found = []
        if abs(long := (yield from self._off("hole_to_hole", "beam"))) > _SURE:
            found.append((yield from self._beam()))
            if abs(miss := miss + long) < _NOISE_OF_THREE:
                return found
        wide = yield from self._off("span", "bay")
        if abs(miss - wide) > _NOISE_OF_THREE and not (found and abs(wide) > _SURE):
            found.append((yield from self._tab("reach")))
        return [*found, (yield from self._column(wide))] if abs(wide) > _SURE else found

    def _beam(self) -> Steps[_Finding]:
        if abs(long := (yield from self._off("length", "beam"))) < _SURE:
            end = (
                "east_end" if abs((yield from self._off("end_distance", "east_end"))) > _SURE else "west_end"
            )
            return _Finding("holes_misplaced", end, [("redrill", end)])
        if (cause := (yield from self._tag("length was"))) == "wrong_piece":
            return _Finding(cause, "beam", [("swap", "beam")])
        fixes = [("trim", "east_end")] * (long > 0) + [("redrill", "east_end")]
        cause = cause or ("long_beam" if long > 0 else "short_beam")
        return _Finding(cause, "beam", fixes if long > -_MOST_MADE_UP else [("remake", "beam")])

    def _tab(self, what: str) -> Steps[_Finding]:
        if abs((yield from self._off(what, tab := "east_tab"))) < _SURE:
            yield from self._off(what, tab := "west_tab")
        return _Finding("tab_misplaced", tab, [("new_tab", tab)])

    def _column(self, wide: float) -> Steps[_Finding]:
        """A lean that both columns share widens nothing."""
        if abs((yield from self._off("base_span", "bay"))) > _SURE:
            off = yield from self._off("position", column := "east_column")
            how = "slot_base" if abs(off) < _MOST_SLOT else "new_anchors"
            return _Finding("anchors_misplaced", column, [(how, column)])
        if abs((yield from self._off("plumb", column := "east_column")) - wide) > _SURE:
            yield from self._off("plumb", column := "west_column")
        return _Finding("column_leaning", column, [("replumb", column)])

    def _hair(self) -> Steps[_Finding]:
        """Only the rule is fine enough. A column can be this far off and still be within tolerance."""
        for end in ("east_end", "west_end"):
            if abs((yield from self._off("reach", tab := end.replace("end", "tab")))) > _SURE:
                return _Finding("tab_misplaced", tab, [("new_tab", tab)])
            if abs((yield from self._off("end_distance", end))) > _SURE:
                return _Finding("holes_misplaced", end, [("redrill", end)])
        yield from self._off("length", "beam")
        yield from self._off("span", "bay")
        return _Finding("within_tolerance", "bay", [("drift", "bay")])

    def _bolts(self, side: str) -> Steps[_Finding]:
        end, tab = f"{side}_end", f"{side}_tab"
        for part in (end, tab):
            if abs((yield from self._off("spread", part))) > _SURE:
                return _Finding("wrong_pitch", part, [("redrill" if part == end else "new_tab", part)])
        if (yield from self._off("hole_size", part := end)) > -0.05:
            yield from self._off("hole_size", part := tab)
        return _Finding("small_holes", part, [("ream", end)])

    def _level(self) -> Steps[_Finding]:
        side = "east" if abs((yield from self._off("elevation", "east_end"))) > _HAIR else "west"
        if abs((yield from self._off("top_distance", end := f"{side}_end"))) > _SURE:
            return _Finding("holes_misplaced", end, [("redrill", end)])
        if abs((yield from self._off("height", tab := f"{side}_tab"))) > _SURE:
            return _Finding("tab_misplaced", tab, [("new_tab", tab)])
        yield from self._off("base_level", column := f"{side}_column")
        return _Finding("base_off_level", column, [("reset_base", column)])

    def _infill(self) -> Steps[_Finding]:
        yield from self._off("infill", "infill_tab")
        cause, moved = (yield from self._tag("tab was")), [("new_tab", "infill_tab")]
        if how := {"wrong_piece": "swap", "beam_turned": "turn"}.get(cause):
            return _Finding(cause, "beam", [(how, "beam")])
        return _Finding(cause, "beam", moved) if cause else _Finding("tab_misplaced", "infill_tab", moved)


def _found(pattern: str, text: str) -> str:
    return str(re.findall(pattern, text)[0])
