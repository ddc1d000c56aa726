"""Writes what an agent is told of a takeoff. It states every rule that the grader holds."""

from steelenv.cad.builds import MOST_CHARACTERS
from steelenv.contract.tasks import DRAWING
from steelenv.families.modelling.shapes import SECTIONS
from steelenv.families.takeoff.answers import SPARE_CELLS
from steelenv.families.takeoff.files import LIMITS, Index
from steelenv.families.takeoff.listings import count_of, listing

MARKS = "marks.txt"
"""An agent with a shell gets this file in place of `read_index`."""

_MOST_MARKS_LISTED = 16
"""The prompt of a job that is no larger has its whole index, which saves a small model a step."""
_MOST_PIECES_IN_ONE_CONTEXT = 8
"""The prompt of a job that is no larger leaves out the advice on working through a long one."""

_HANDING_IN = """\
Hand pieces in with `run_cadquery`. Its script sets `result` to a dict from each mark to its solid:

    result = {{"{mark}": cq.Workplane("XY").box(length, width, thickness)}}

Hand in as many in one call as you like. A later piece replaces an earlier one of its mark. You are \
never told whether a piece is right. Your score is the share of the pieces that are right, and the job \
is done only if all are. Call `submit` at the end."""

_SCRIPT = """\
Your script sets `result` to a dict from each mark to its solid:

    result = {{"{mark}": cq.Workplane("XY").box(length, width, thickness)}}

Cut a long script into cells, with lines that start with `# %%`. Each cell is a run of its own, after \
whatever comes before the first cell. It sets its own `result`, and if it fails it loses only its own \
pieces. There may be {cells:,} cells, and a run may have {characters:,} characters. Your score is the share \
of the pieces that are right, and the job is done only if all are."""

_LONG_JOB = """\
Hand pieces in as you go: `list_pieces` says which are in and which are missing. `write_file` keeps a \
module that later scripts can import, or notes that `read_file` gives back."""

_CONTEXT = """\
In a long episode, the oldest pictures leave your context to make room, and then the oldest turns. You \
are told where that has happened. The pieces that are in and your kept files stay, and any page can be \
read again."""

_RULES = """\
A piece is right if it is one valid solid that keeps all of these rules.
- It is in millimetres. {units}
- It is the piece alone, without anything that is welded or bolted to it, and once, whatever its quantity.
- It has every cut, hole and slot, each hole at its own size and not at its bolt's. A hole that is given \
no depth goes right through its own web, flange, leg or plate, and stops there.
- Any position is accepted, but a mirror image is not: put each cut and hole on the face, side and end \
where the views show it.
- A rolled section has the sizes that `{sizes}` gives. Its flanges and legs have parallel faces, \
and its rolling radii may be left out: the limit on its volume allows for them.
{copes}\
- A bent plate is graded as the flat blank that the shop cuts, even where it is drawn formed.{blanks}
- Its lengths, outlines and holes' places are within {limits.position:g} mm, its thicknesses within \
{limits.thickness:g} mm, its holes' diameters within {limits.diameter:g} mm, and its volume within \
{limits.volume:g} %."""

_INCHES = "The drawings are in feet and inches, and an inch is 25.4 mm."
_MAYBE_INCHES = "The drawings may be in feet and inches, and an inch is 25.4 mm."
_METRIC = "So are the drawings."
_COPES = "- An inside corner of a cope or a flange cut that has no dimension is {corner}.\n"
_BLANKS = " Its size label gives the blank's width, and each hole keeps its distance from its own leg's toe."
_SHOP_CUTS = "- Any bevel or countersink that the sheet shows is cut.\n"

_READING = """\
How to read these sheets:
- A piece's mark starts with a small letter. A capital, as in B1, marks an assembly, which is not handed \
in. An assembly's sheet dimensions its main piece, and each fitting has a detail of its own.
- A plate's label gives its thickness, its width and its length, as in PL1/2X6 x 0'-10.
- A plan is above its elevation and looks down. A section looks the way of its flags. A gap in the long \
lines leaves out a plain stretch, so never scale a length.
- Running dimensions start at RD, which may be on a fitting's outer face and not on the piece's end.
- A hole with no call-out has the size that its own sheet gives under UNLESS NOTED. A slot's call-out \
gives its width and its overall length, and a double arrow its direction.
- A gauge across a centre line is centred. GA 3 1/2 means two lines of flange holes, 3 1/2 apart; with a \
side (near or far), only that line is drilled.
- A small triangle gives a slope's rise in 12. A flange's skewed cut starts at the web's face.
- A ringed hole has a shop bolt. A circled X and a circled triangle are orientation marks, and not holes."""


def prompt(index: Index, budget: int, is_metric: bool) -> str:
    pieces = len(index.pages)
    opening = (
        f"Take off a steel job: model {_asked(pieces)} in CadQuery, from its shop drawings. They are a \
PDF of "
        f"{count_of(len(index.sheets), 'page')}, which `read_pdf_page` shows. You have {budget} tool calls."
    )
    if pieces <= _MOST_MARKS_LISTED:
        where = "\n".join(["These are the marks, and the pages that detail them:", *listing(index)])
    else:
        where = "`read_index` lists the marks, and finds the page that details each."
    paragraphs = [opening, where, _HANDING_IN.format(mark=next(iter(index.pages)))]
    if pieces > _MOST_PIECES_IN_ONE_CONTEXT:
        paragraphs.append(_LONG_JOB)
    paragraphs += [_CONTEXT, _rules(index, is_metric)]
    if index.is_generated:
        paragraphs.append(_READING)
    return "\n\n".join(paragraphs) + "\n"


def shell_prompt(index: Index, is_metric: bool) -> str:
    """Return the prompt for an agent that has the drawings, the marks and the sections' sizes as files."""
    pieces = len(index.pages)
    opening = (
        f"Take off a steel job: model {_asked(pieces)} in CadQuery, from its shop drawings. They are "
        f"`{DRAWING}`, which has {count_of(len(index.sheets), 'page')}. "
        f"`{MARKS}` lists the marks, and the page that details each."
    )
    script = _SCRIPT.format(
        mark=next(iter(index.pages)), cells=pieces + SPARE_CELLS, characters=MOST_CHARACTERS
    )
    paragraphs = [opening, script, _rules(index, is_metric, sizes=SECTIONS)]
    if index.is_generated:
        paragraphs.append(_READING)
    return "\n\n".join(paragraphs) + "\n"


def _asked(pieces: int) -> str:
    return "its one piece" if pieces == 1 else f"each of its {pieces:,} distinct pieces"


def _rules(index: Index, is_metric: bool, sizes: str = "lookup_shape") -> str:
    copes = _COPES.format(corner=index.inside_corners) if index.inside_corners else ""
    if index.is_generated:
        return _RULES.format(units=_INCHES, copes=copes, blanks=_BLANKS, sizes=sizes, limits=LIMITS.limits)
    units = _METRIC if is_metric else _MAYBE_INCHES
    return _RULES.format(units=units, copes=copes + _SHOP_CUTS, blanks="", sizes=sizes, limits=LIMITS.limits)
