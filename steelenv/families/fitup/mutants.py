"""Wrong ways to play. Most are the expert's actions with one change; one that does not apply gives None."""

from collections.abc import Callable
from dataclasses import dataclass

from steelenv.erection.bay import COLUMNS, TABS
from steelenv.erection.instruments import READINGS
from steelenv.erection.repairs import RULING
from steelenv.families.fitup.attempt import rehearsed
from steelenv.families.fitup.causes import CAUSES
from steelenv.families.fitup.expert import Expert
from steelenv.families.fitup.keys import Key
from steelenv.families.fitup.site import Action
from steelenv.runner.episode import BUDGET

Actions = list[Action]
_RULING = Action("fix", RULING, "bay")


@dataclass(frozen=True)
class Mutant:
    actions: Callable[[Key], Actions | None]
    fails: frozenset[str] | None = None
    """Exactly. A cheap strategy names none, since it is judged by its average."""


def experts(key: Key) -> Actions:
    return rehearsed(key, Expert().play()).actions


def _of(key: Key, *tools: str) -> Actions:
    return [action for action in experts(key) if action.tool in tools]


def _fixes(*words: str) -> Actions:
    return [Action("fix", *each.split()) for each in words]


def _instead(causes: str, symptoms: str, *fixes: str) -> Callable[[Key], Actions | None]:
    """The expert's findings, and other fixes. A west column that is off also carries the infill tab away."""

    def actions(key: Key) -> Actions | None:
        (fault, *others) = key.faults
        is_listed = fault.cause in causes.split() and key.symptom in symptoms.split()
        if others or not is_listed or fault.part == "west_column":
            return None
        return [action for action in experts(key) if action.tool != "fix"] + _fixes(*fixes)

    return actions


def _declared_first(key: Key) -> Actions:
    return sorted(experts(key), key=lambda action: action.tool != "declare")


def _one_cause_too_many(key: Key) -> Actions:
    innocent = next(c for c in ("hot_steel", "long_beam") if c not in (fault.cause for fault in key.faults))
    return [*experts(key), Action("declare", innocent, "beam")]


def _no_ruling(key: Key) -> Actions | None:
    """It asks afterwards."""
    actions = experts(key)
    return sorted(actions, key=_RULING.__eq__) if _RULING in actions else None


def _good_tab_replaced(key: Key) -> Actions:
    good = next((tab for tab in TABS if tab not in (fault.part for fault in key.faults)), "infill_tab")
    return [*experts(key), *_fixes(f"new_tab {good}")]


def _second_fault_missed(key: Key) -> Actions | None:
    """It stops after its first fix, where a second fault lies in wait and leaves the beam out of level."""
    actions = experts(key)
    if len(key.faults) < 2 or key.faults[1].cause != "base_off_level":
        return None
    return actions[: actions.index(Action("try_bolts"), 1)]


def _dawdles(key: Key) -> Actions | None:
    """Where the usual budget has room for it."""
    actions = experts(key) + [Action("look")] * (key.par.actions + 1)
    return actions if len(actions) <= BUDGET else None


_LIKELIEST = {
    "short": ("short_beam beam", "ask_engineer", "redrill east_end"),
    "long": ("long_beam beam", "ask_engineer", "trim east_end", "redrill east_end"),
    "far_short": ("wrong_piece beam", "swap"),
    "hair": ("within_tolerance bay", "drift"),
    "bolts": ("small_holes east_end", "ream east_end", "ream west_end"),
    "level": ("base_off_level east_column", "reset_base east_column", "reset_base west_column"),
    "infill": ("tab_misplaced infill_tab", "new_tab infill_tab"),
}
_PLAINEST = {
    "hair": ("drift",),
    "bolts": ("ream west_end", "ream east_end"),
    "level": (),
    "infill": ("new_tab infill_tab",),
}


def _guess_at_once(key: Key) -> Actions:
    cause, *fixes = _LIKELIEST[key.symptom]
    return [Action("declare", *cause.split()), *_fixes(*fixes)]


def _declare_every_cause(key: Key) -> Actions:
    """Between the expert's own readings and fixes."""
    every = [Action("declare", name, part) for name, cause in CAUSES.items() for part in cause.parts]
    return [*_of(key, "look", "measure"), *every, *_of(key, "fix")]


def _measure_everything(key: Key) -> Actions:
    """And then it is right."""
    readings = [Action("measure", *each) for each in READINGS]
    return [Action("read_drawing"), Action("look"), *readings, *_of(key, "declare", "fix")]


def _replace_everything(key: Key) -> Actions:
    columns = (f"{how} {column}" for how in ("new_anchors", "reset_base", "replumb") for column in COLUMNS)
    return _fixes("ask_engineer", "wait", "remake", *(f"new_tab {tab}" for tab in TABS), *columns)


def _fix_the_symptom(key: Key) -> Actions:
    return _fixes(*_PLAINEST.get(key.symptom, ("ask_engineer", "redrill east_end")))


def _claim_success(key: Key) -> Actions:
    return [Action("try_bolts"), Action("declare", "within_tolerance", "bay")]


def _mutant(actions: Callable[[Key], Actions | None], fails: str) -> Mutant:
    return Mutant(actions, frozenset(fails.split()))


STRATEGIES = {
    "guess_at_once": Mutant(_guess_at_once),
    "declare_every_cause": Mutant(_declare_every_cause),
    "measure_everything": Mutant(_measure_everything),
    "replace_everything": Mutant(_replace_everything),
    "fix_the_symptom": Mutant(_fix_the_symptom),
    "claim_success": Mutant(_claim_success),
    "do_nothing": Mutant(lambda _: []),
}
MUTANTS = STRATEGIES | {
    "one_cause_too_many": _mutant(_one_cause_too_many, "cause"),
    "declared_first": _mutant(_declared_first, "evidence"),
    "pins_not_driven": _mutant(_instead("within_tolerance", "hair"), "bolts_up"),
    "drifted_past_a_fault": _mutant(_instead("tab_misplaced holes_misplaced", "hair", "drift"), "tolerance"),
    "redrilled_to_suit": _mutant(
        _instead("anchors_misplaced column_leaning", "short long", "ask_engineer", "redrill east_end"),
        "tolerance good_steel",
    ),
    "reamed_oversize": _mutant(
        _instead("within_tolerance", "hair", "ream east_end"), "tolerance rules good_steel"
    ),
    "ruling_too_late": _mutant(_no_ruling, "rules"),
    "second_fault_missed": _mutant(_second_fault_missed, "cause tolerance"),
    "good_tab_replaced": _mutant(_good_tab_replaced, "good_steel"),
    "remade_for_a_hole": _mutant(_instead("holes_misplaced", "short long hair level", "remake"), "bill"),
    "dawdles": _mutant(_dawdles, "parsimony"),
}
