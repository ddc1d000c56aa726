"""The modes of failure that any task which is answered in CadQuery can have."""

from collections.abc import Sequence

from steelenv.contract.labels import Label, Mode
from steelenv.records import Record
from steelenv.sandbox.launch import last_line

WRONG_UNIT = Mode(
    code="R4",
    name="unit_conversion",
    cause="dimensional reasoning",
    definition="The solid is in inches, metres or another unit, and not in millimetres.",
)
BUILD_ERROR = Mode(
    code="E4", name="build_error", cause="execution", definition="Code was run, but no run gave a solid."
)
NOTHING_BUILT = Mode(
    code="E7",
    name="nothing_built",
    cause="execution",
    definition="The episode ended before any code was run.",
)
MODES = (WRONG_UNIT, BUILD_ERROR, NOTHING_BUILT)

_LONGEST_FAULT = 300
"""So many characters of a script's error are enough to know it by."""


def label_unbuilt(calls: Sequence[Record]) -> Label:
    """Return the label of an episode that has no submission, from the calls in its transcript."""
    runs = [call for call in calls if call.get("name") == "run_cadquery"]
    if not runs:
        evidence = "no call ran any code" if calls else "it gave no code to run"
        return Label(mode=NOTHING_BUILT.code, evidence=evidence)
    evidence = f"no run of {len(runs)} gave a solid"
    if fault := _fault_of(runs[-1]):
        evidence += f"; {fault[:_LONGEST_FAULT]}"
    return Label(mode=BUILD_ERROR.code, evidence=evidence)


def _fault_of(call: Record) -> str:
    if "fault" in call:
        return str(call["fault"] or "")
    # A transcript of steelenv 0.1.0 has only the reply, in which the fault comes just before these words.
    reply = str(call.get("text"))
    return last_line(reply.partition("\nYou have no solid yet")[0].partition("\n\nCalls left")[0])
