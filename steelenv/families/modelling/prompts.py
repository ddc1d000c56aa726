"""Writes what an agent is told of a modelling task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from steelenv.contract.tasks import DRAWING
from steelenv.errors import printable
from steelenv.families.modelling.requirements import element_tables, markdown_table, plate_table
from steelenv.families.modelling.shapes import SECTIONS, sizes_of
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind, Section
from steelenv.steel.tiers import PieceTier, Wording

_UPRIGHT = "Length runs along +X, and the underside is at z = 0."
_CENTRED = f"{_UPRIGHT} The section is centred on y = 0."
_ON_AXIS = "Length runs along +X, and the section is centred on the X axis."
_FRAMES = {
    Kind.PLATE: "The plate lies flat in XY, with its thickness up from z = 0.",
    Kind.ANGLE: "Length runs along +X, with the heel on the X axis, leg A along +Y and leg B along +Z.",
    Kind.BEAM: f"{_UPRIGHT} The web is centred on y = 0.",
    Kind.CHANNEL: _CENTRED,
    Kind.TEE: _CENTRED,
    Kind.TUBE: _CENTRED,
    Kind.PIPE: _ON_AXIS,
    Kind.ROD: _ON_AXIS,
}
_ROLLED = "Flanges and legs have parallel faces. Root fillets and toe radii may be left out."
_SIMPLIFICATIONS = {
    Kind.PLATE: "",
    Kind.TUBE: "Corner radii may be left out.",
    Kind.ANGLE: _ROLLED,
    Kind.BEAM: _ROLLED,
    Kind.CHANNEL: _ROLLED,
    Kind.TEE: _ROLLED,
    Kind.PIPE: "Leave out any threads.",
    Kind.ROD: "Leave out any threads, and the head of a stud.",
}
_INCHES = "The drawing may be in feet and inches; an inch is 25.4 mm."
_METRIC = "The drawing is in millimetres."
_LOOKUP = "`lookup_shape` gives the sizes of a rolled section."
_HAND = "Hand matters: put each cut and hole on the face, side and end where the views show it."
_ALONE = "without anything that is welded or bolted to it"
_PARALLEL = "Flanges and legs have parallel faces, and the rolling radii of a section may be left out."
_BARE_PLATE = (
    "This task is a first step. Fill the plate's sizes into this line{hand_in}:\n"
    "result = cq.Workplane().box(<length>, <width>, <thickness>)"
)
"""A very small model copies plain names, or an example's numbers, but fills in these blanks."""
_COPE_RADIUS = (
    "An inside corner of a cope or a flange cut has a radius of {radius}, which is not dimensioned."
)
_FLAT_BLANK = (
    "A bent plate is drawn formed, but model it as the flat blank that the shop cuts. Its size label gives "
    "the blank's width, and each hole keeps its distance from the toe of its own leg."
)
_LIST_ASKS = {
    Wording.ONE_ASSEMBLY: "the sheet of one steel assembly. Model each of these pieces in CadQuery: {marks}.",
    Wording.SEVERAL_ASSEMBLIES: "a sheet of several steel assemblies. "
    "Model each of these pieces in CadQuery: {marks}.",
    Wording.UNMARKED: "a sheet of several steel assemblies. "
    "Model each distinct steel piece on it in CadQuery, but no bolts.",
}


@dataclass(frozen=True, kw_only=True)
class _Phrases:
    """These words differ among an episode with tools, a single turn with pictures, and a shell."""

    where_drawing_is: str
    shows_sheet: str
    shows_set: str
    units: str
    how_to_answer: str


def prompt(pieces: Sequence[Piece], tier: PieceTier, budget: int, is_metric: bool = False) -> str:
    """Return the prompt of an episode."""
    phrases = _Phrases(
        where_drawing_is="Its shop drawing is a PDF, which `read_pdf_page` shows.",
        shows_sheet="`read_pdf_page` shows",
        shows_set="`read_pdf_page` shows",
        units=f"{_METRIC if is_metric else _INCHES} {_LOOKUP}",
        how_to_answer=f"You have {budget} tool calls.",
    )
    return _prompt(pieces, tier, phrases)


def single_turn_prompt(
    pieces: Sequence[Piece], tier: PieceTier, sections: Iterable[Section], is_metric: bool = False
) -> str:
    """Return the prompt for a model with pictures and no tools. It lists what `lookup_shape` would tell."""
    phrases = _Phrases(
        where_drawing_is="The picture is its shop drawing.",
        shows_sheet="The picture is",
        shows_set="The pictures are",
        units=_METRIC if is_metric else _INCHES,
        how_to_answer="Answer with the whole script, in one Python code block.",
    )
    sizes = sorted({sizes_of(section) for section in sections if section.kind is not Kind.PLATE})
    return "\n".join([_prompt(pieces, tier, phrases), *(f"{each}\n" for each in sizes)])


def shell_prompt(pieces: Sequence[Piece], tier: PieceTier, is_metric: bool, has_sections: bool) -> str:
    """Return the prompt for an agent that has the drawing and the sections' sizes as files."""
    phrases = _Phrases(
        where_drawing_is=f"Its shop drawing is `{DRAWING}`.",
        shows_sheet=f"`{DRAWING}` is",
        shows_set=f"`{DRAWING}` is",
        units=_METRIC if is_metric else _INCHES,
        how_to_answer="Answer with a script.",
    )
    sizes = f"\n`{SECTIONS}` gives the sizes of rolled sections.\n" if has_sections else ""
    return _prompt(pieces, tier, phrases) + sizes


def first_step(pieces: Sequence[Piece], tier: PieceTier, has_tools: bool) -> str:
    """Return a paragraph that shows how to build a bare plate. A very small model knows no CadQuery."""
    if tier.is_list or pieces[0].kind is not Kind.PLATE or pieces[0].bends:
        return ""
    hand_in = ", and call run_cadquery with it" if has_tools else ""
    return f"\n{_BARE_PLATE.format(hand_in=hand_in)}\n"


def conventions(pieces: Sequence[Piece], tier: PieceTier, is_metric: bool = False) -> str:
    """Return a paragraph of the trade's conventions that these pieces turn on, if there are any."""
    if not tier.is_drawn:
        return ""
    from steelenv.drawings.outlines import drawn_corners, is_cope_radius

    outlines = (element.outline for piece in pieces for element in piece.elements)
    corners = (corner for outline in outlines for corner in drawn_corners(outline))
    sentences = []
    # A sheet prints any other radius.
    if any(corner.rounding == "fillet" and is_cope_radius(corner.radius) for corner in corners):
        sentences.append(_COPE_RADIUS.format(radius="12.7 mm" if is_metric else "1/2 inch"))
    if any(piece.bends for piece in pieces):
        sentences.append(_FLAT_BLANK)
    return f"\n{' '.join(sentences)}\n" if sentences else ""


def _prompt(pieces: Sequence[Piece], tier: PieceTier, phrases: _Phrases) -> str:
    piece = pieces[0]
    match tier.wording:
        case Wording.REQUIREMENTS:
            return _with_frame(piece, phrases, [plate_table(piece)])
        case Wording.TABLES:
            return _with_frame(piece, phrases, element_tables(piece))
        case Wording.EXPLAINED:
            ask = f"{phrases.where_drawing_is} Model only the piece with the mark below, {_ALONE}."
            facts = markdown_table(
                ("piece", "value"), [("mark", piece.mark), ("section", piece.section.name)]
            )
            return _with_frame(piece, phrases, [f"{ask} {phrases.units} {_HAND}", facts])
        case Wording.REVISED_SET:
            ask = (
                f"{phrases.shows_set} a set of shop drawings, in no order. "
                "Some of its sheets may be superseded. "
                f"Model only the piece with the mark below, as it is now issued, {_ALONE}."
            )
            # The section is not given, since a note in the set may change it.
            facts = markdown_table(("piece", "value"), [("mark", piece.mark)])
            return _with_frame(piece, phrases, [f"{ask} {phrases.units} {_HAND}", facts])
        case Wording.TERSE:
            return (
                f"Model piece {printable(piece.mark)} of the drawing in CadQuery, without its fittings, "
                f"as one solid named `result`, in millimetres.\n{_PARALLEL} {phrases.how_to_answer}\n"
            )
        case Wording.ONE_ASSEMBLY | Wording.SEVERAL_ASSEMBLIES | Wording.UNMARKED:
            return _for_list(pieces, _LIST_ASKS[tier.wording], phrases)


def _with_frame(piece: Piece, phrases: _Phrases, paragraphs: Iterable[str]) -> str:
    """Return a prompt that names the piece's kind and frame, and goes on with the paragraphs."""
    opening = (
        f"Model this steel {piece.kind} in CadQuery, as one solid named `result`. "
        f"All sizes are in millimetres. {phrases.how_to_answer}"
    )
    pose = "Any other position is accepted, but a mirror image is not."
    frame = f"{_FRAMES[piece.kind]} {pose} {_SIMPLIFICATIONS[piece.kind]}"
    return "\n\n".join([opening, frame.strip(), *paragraphs]) + "\n"


def _for_list(pieces: Sequence[Piece], ask: str, phrases: _Phrases) -> str:
    marks = ", ".join(printable(piece.mark) for piece in pieces)
    return (
        f"{phrases.shows_sheet} {ask.format(marks=marks)} "
        f"All sizes are in millimetres. {phrases.how_to_answer}\n\n"
        f"Set `result` to a list with one solid for each piece, {_ALONE}. Give each piece once, whatever "
        "its quantity: an extra solid lowers the score. Any order and any positions are accepted, but a "
        f"mirror image is not. {_PARALLEL}\n\n{phrases.units} {_HAND}\n"
    )
