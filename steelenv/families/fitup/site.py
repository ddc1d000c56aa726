"""An episode as it stands on site. It is all worked out again from the key and the actions so far."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from operator import attrgetter
from random import Random
from typing import NamedTuple, Protocol

from steelenv.erection.bay import ENDS, TABS, Bay, piece_of
from steelenv.erection.instruments import MEASURES, RULE
from steelenv.erection.repairs import REPAIRS, RULING
from steelenv.erection.tolerances import MOST_MADE_UP, excesses
from steelenv.errors import printable
from steelenv.families.fitup import sights
from steelenv.families.fitup.causes import CAUSES
from steelenv.families.fitup.keys import Fault, Key

ACTIONS = "actions.json"
FORMAT = 1
MOST_ACTIONS = 1000
CREW = 5
"""Dollars a minute."""
MINUTES = {"look": 1, "read_drawing": 5, "read_revisions": 5, "try_bolts": 5, "declare": 1}


class _OfParts(Protocol):
    @property
    def parts(self) -> tuple[str, ...]: ...


CHOICES: dict[str, Mapping[str, _OfParts]] = {"measure": MEASURES, "declare": CAUSES, "fix": REPAIRS}


class ActionError(ValueError):
    pass


class Action(NamedTuple):
    tool: str
    name: str = ""
    part: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class Site:
    def __init__(self, key: Key) -> None:
        self.key, self.bay, self.bill = key, key.built, 0
        self.actions: list[Action] = []
        self.revealed: set[Fault] = set()
        self.declared: dict[tuple[str, str], bool] = {}
        """Whether each cause, at its part, had been revealed by then."""
        self.is_ruled = False
        self.unapproved: list[str] = []
        self.harms: list[str] = []
        self._taken: Counter[Action] = Counter()

    def act(self, action: Action) -> str:
        """What the agent is told. A bad action raises, and changes nothing."""
        tool, name, part = action = self._checked(action)
        self.actions.append(action)
        self._taken[action] += 1
        self.bill += CREW * MINUTES.get(tool, 0)
        dice = Random(f"{self.key.seed} {action} {self._taken[action]}")
        match tool:
            case "look":
                return self._look()
            case "read_drawing":
                return sights.sheet(self.key.drawing)
            case "read_revisions":
                return sights.revisions(self.key.drawing)
            case "try_bolts":
                return sights.trial(self.bay, lambda value: RULE.read(value, dice))
            case "measure":
                return self._measure(name, part, dice)
            case "declare":
                self.declared[name, part] = any(fault[:2] == (name, part) for fault in self.revealed)
                return f"Recorded: {name} at {part}."
            case _:
                return self._fix(action)

    def _checked(self, action: Action) -> Action:
        """With its part filled in, where there is only one."""
        tool, name, part = action
        if len(self.actions) == MOST_ACTIONS:
            raise ActionError(f"the crew takes at most {MOST_ACTIONS:,} actions")
        if tool in MINUTES and tool not in CHOICES and not (name or part):
            return action
        if name not in CHOICES.get(tool, ()):
            raise ActionError(printable(f"there is no action '{str(action)[:80]}'"))
        parts = CHOICES[tool][name].parts
        if (part := part or parts[0] * (len(parts) == 1)) not in parts:
            raise ActionError(
                f"{name} needs {'one of these parts' if parts[1:] else 'this part'}: {', '.join(parts)}"
            )
        if tool == "declare" and (name, part) in self.declared:
            raise ActionError(f"{name} at {part} is declared already")
        return Action(tool, name, part)

    def _look(self) -> str:
        tags = attrgetter("beam.number", "beam.revision", "beam.turns")
        for fault in self.key.faults:
            states = zip(*map(tags, (self.bay, self.key.built, self.key.without(fault))), strict=True)
            if any(now == built != undone for now, built, undone in states):
                self.revealed.add(fault)
        return sights.looks(self.bay)

    def _measure(self, what: str, part: str, dice: Random) -> str:
        instrument, true = MEASURES[what].instrument, MEASURES[what].value(self.bay, part)
        self.bill += CREW * instrument.minutes
        self.revealed |= {fault for fault in self.key.faults if reveals(self.key, fault, what, part, true)}
        reading = f"{instrument.read(true, dice):.{instrument.places}f} {instrument.unit}"
        return f"{what} of {part}: {reading}, by {instrument.name}."

    def _fix(self, action: Action) -> str:
        repair, before = REPAIRS[action.name], self.bay
        self.bay, self.bill = repair.apply(before, action.part), self.bill + repair.price
        self.is_ruled |= action.name == RULING
        if repair.needs_ruling and not self.is_ruled:
            self.unapproved.append(f"{action.name} {action.part} had no ruling from the engineer")
        if repair.alters and not _is_called_for(action, before):
            self.harms.append(f"{action.name} {action.part} mended nothing that was out of tolerance")
        return "The engineer allows any repair that keeps to the rules." if action.name == RULING else "Done."


def reveals(key: Key, fault: Fault, what: str, part: str, value: float) -> bool:
    """Whether this true value is the faulty piece's, and the fault still stands out of its noise."""
    measure = MEASURES[what]
    if not measure.is_of_the_part or (fault.part != "bay" and piece_of(part) != piece_of(fault.part)):
        return False
    built, undone = (measure.value(bay, part) for bay in (key.built, key.without(fault)))
    return min(abs(value - undone), abs(built - undone)) > 2 * measure.instrument.noise


def _is_called_for(action: Action, bay: Bay) -> bool:
    """Whether it acts on what is out of tolerance, or torn. A beam that is only turned is neither."""
    if bay.beam.turns:
        bay = REPAIRS["turn"].apply(bay, "beam")
        action = action._replace(part=dict(zip(ENDS, ENDS[::-1], strict=True)).get(action.part, action.part))
    after, long = REPAIRS[action.name].apply(bay, action.part), bay.beam.length - bay.drawing.bay.beam.length
    if bay.beam.number != bay.drawing.number and piece_of(action.part) == "beam":
        return action.name == "remake"
    bad = set(excesses(bay))
    makes_up = {"redrill": long >= -MOST_MADE_UP, "suited_tab": -MOST_MADE_UP <= long < 0}.get(action.name)
    if makes_up and bay.beam.number == bay.drawing.number and any(each.what == "length" for each in bad):
        return True
    return bool(bad - set(excesses(after))) or any(bay[p].is_torn > after[p].is_torn for p in ENDS + TABS)


def text_of(actions: Iterable[Action]) -> str:
    rows = ",\n".join(f"  {json.dumps(str(action))}" for action in actions)
    return f'{{"format": {FORMAT}, "actions": [\n{rows}\n]}}\n'
