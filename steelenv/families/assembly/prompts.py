"""What an agent is told of an assembly task."""

import numpy as np

from steelenv.cad.builds import MOST_CHARACTERS
from steelenv.contract.tasks import DRAWING
from steelenv.families.assembly.contacts.verdict import PLACE_TOLERANCE
from steelenv.families.assembly.keys import AssemblyKey
from steelenv.families.assembly.tiers import AssemblyTier

_FILES_WITH_TOOLS = """\
`read_parts_sheet` shows every file with its quantity, and `render_part` shows one file large. The files lie \
in the working folder of `run_cadquery`"""
_FILES_IN_A_SHELL = """\
The parts sheet, `parts-*.png`, shows every file with its quantity. The files lie in your script's working \
folder"""
_FILES_UNSEEN = "The files lie in the working folder of `run_cadquery`"
_ASK_UNSEEN = "Put steel together in CadQuery, from two STEP files."
_HOW = """\
{where}: load one with `cq.importers.importStep("{example}").val()`, and \
place copies of it with `.moved(cq.Location(...))`. Leave them all in `result`, as a list, a compound or a \
`cq.Assembly`, in millimetres. Do not fuse, cut, scale or mirror them, and add no bolts or welds of your \
own. The whole may be in any pose."""
_ROUNDED = """\
The drawings are in feet and inches, rounded to 1/16 in; an inch is 25.4 mm. Faces that are drawn together \
bear on each other. The files are exact, so measure them in your script."""
_FIRST_STEP = "This task is a first step, so here is what the drawing comes to."
_MOVE = """\
Leave `{fixed}.step` as it lies. \
{turn}Move `{moved}.step` by x = {x:g}, y = {y:g} and z = {z:g} mm. Put both in `result`."""
_TURN = "Turn `{moved}.step` by {degrees:g} degrees about the axis from (0, 0, 0) to {axis}. "
_LOTS = """\
The frame has {members:,} members, which may be more than you can write in one reply. So hand it in by lots: \
each call of `run_cadquery` builds the lot whose number you give, such as the members of one sheet, and the \
other lots stay. Put each member in one lot, and use the same coordinates in all. A script may have \
{characters:,} characters."""
_SCORE = """\
Two pieces touch if they are within {touch:g} mm. You score the share of the right pairs that touch, less \
{penalty} for each other pair that does. Identical pieces may be swapped."""
_PLACED_SCORE = """\
Two pieces touch if they are within {touch:g} mm. You score the share of the right pairs that touch at the \
right place, less {penalty} for each other pair that touches. A pair earns nothing if one is over {place} mm \
from its place on the other, or if they overlap or their holes miss. Identical pieces may be swapped."""
_GIVEN = " Pairs within one file do not count, and a slotted tube rightly stands clear of its gussets."
_SOLVED = """ To be solved, and to score 1, it must also have every piece within {place} mm of its place, \
measured from the bulk of the steel; the holes of every bolted joint within {place} mm of each other or of a \
slot's line; and no piece more than {touch:g} mm into another."""


def prompt(tier: AssemblyTier, key: AssemblyKey, budget: int) -> str:
    paragraphs = [tier.ask, *_method(key, _FILES_WITH_TOOLS)]
    if key.takes_lots:
        paragraphs.append(_LOTS.format(members=len(key.placed), characters=MOST_CHARACTERS))
    paragraphs += [_scoring(tier, key), f"You have {budget} tool calls."]
    return "\n\n".join(paragraphs) + "\n"


def prompt_without_pictures(tier: AssemblyTier, key: AssemblyKey, budget: int) -> str:
    """Return the prompt of a task that tells its move, with no word of a drawing."""
    paragraphs = [_ASK_UNSEEN, _how(key, _FILES_UNSEEN), _move(key), _scoring(tier, key)]
    return "\n\n".join([*paragraphs, f"You have {budget} tool calls."]) + "\n"


def shell_prompt(tier: AssemblyTier, key: AssemblyKey) -> str:
    """Return the prompt for an agent with a shell. Its script may be of any length, and needs no lots."""
    ask = tier.ask.replace("`read_pdf_page`", f"`{DRAWING}`")
    return "\n\n".join([ask, *_method(key, _FILES_IN_A_SHELL), _scoring(tier, key)]) + "\n"


def _method(key: AssemblyKey, where: str) -> list[str]:
    """Return the paragraphs on how to place the files. `where` says how they are seen and found."""
    paragraphs = [_how(key, where)]
    if key.files:
        paragraphs.append(_ROUNDED)
    if key.terms and key.terms.tells_move:
        paragraphs.append(f"{_FIRST_STEP} {_move(key)}")
    return paragraphs


def _how(key: AssemblyKey, where: str) -> str:
    return _HOW.format(where=where, example=f"{min(key.files, default='part1')}.step")


def _move(key: AssemblyKey) -> str:
    """Say how the second file is turned and moved to its place on the first."""
    from scipy.spatial.transform import Rotation

    fixed, moved = key.placed
    pose = moved.pose.seen_from(fixed.pose)
    # A quarter turn's matrix is whole numbers, so rounding it takes away only noise.
    rotation = Rotation.from_matrix(pose.axes.T.round()).as_rotvec(degrees=True)
    turn = ""
    if degrees := round(float(np.linalg.norm(rotation))):
        axis = tuple(round(part) for part in rotation / abs(rotation).max())
        turn = _TURN.format(moved=moved.name, degrees=degrees, axis=axis)
    # Adding 0 turns -0.0 into 0.0.
    x, y, z = (round(round(length, 4), 2) + 0.0 for length in pose.origin)
    return _MOVE.format(fixed=fixed.name, moved=moved.name, turn=turn, x=x, y=y, z=z)


def _scoring(tier: AssemblyTier, key: AssemblyKey) -> str:
    rules = key.rules
    if not rules.is_rigid:
        text = _SCORE
    elif tier.places_assemblies:
        text = _PLACED_SCORE + _GIVEN + _SOLVED
    else:
        text = _PLACED_SCORE + _SOLVED
    penalty = "one right pair's worth" if rules.penalty is None else f"{rules.penalty:g}"
    return text.format(touch=rules.touch, penalty=penalty, place=PLACE_TOLERANCE)
