"""Draws a sheet for a user's piece that has none, and reads it back before it is used.

A sheet takes tens of milliseconds, so only the outcome of its read-back is worked out when a job is loaded,
and that is cached. The sheet itself is drawn again when its task is played.
"""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial

from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.drawings.pdf import pdf
from steelenv.drawings.piece_sheet import piece_sheet
from steelenv.drawings.units import INCHES, MILLIMETRES
from steelenv.errors import InputError
from steelenv.families.modelling.fairness.check import DrawingReader
from steelenv.families.modelling.fairness.closeness import require_close
from steelenv.families.modelling.fairness.details import Detail, details_of, legend_note
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.families.modelling.files import FAMILY, OWN_SHEET, VERSION, Context, context_note, key_of_pieces
from steelenv.jobs.cache import cache_folder, cached_file, code_digest
from steelenv.nc1.writer import format_nc1
from steelenv.steel.piece import Piece
from steelenv.steel.section import Kind
from steelenv.steel.tiers import L3

_MOST_SILENT_TRIALS = 200
"""More would keep a user waiting for over ten seconds or so, with no word of why."""
_SHEETS_KEPT = 16
"""An episode asks for its drawing several times, and a run plays about so many episodes at once."""


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A trial is what came of drawing a piece and reading it back."""

    is_metric: bool
    fault: str = ""
    """It says why the sheet does not give the piece, and is empty if it does."""


@dataclass(frozen=True)
class OwnSheet:
    document: bytes
    details: tuple[Detail, ...]


@lru_cache(maxsize=_SHEETS_KEPT)
def draw_own_sheet(piece: Piece, is_metric: bool) -> OwnSheet:
    """Return the piece's sheet, which has not been read back. It raises `InputError` if there can be none."""
    sheet = piece_sheet(piece, MILLIMETRES if is_metric else INCHES)
    return OwnSheet(pdf([sheet]), tuple(details_of([sheet], [piece.mark])))


def read_back_fault(piece: Piece, is_metric: bool) -> str:
    """Return why the piece's sheet in these units would make an unfair task, or else an empty string."""
    try:
        sheet = draw_own_sheet(piece, is_metric)
        reading = DrawingReader(sheet.document, sheet.details, [piece.section]).read(piece.mark)
        require_close(reading, piece)
    except (InputError, UnfairError) as error:
        return " ".join(str(error).split())
    except Exception as error:
        # A user's outline may be one that we never thought of. That must cost only this piece its sheet.
        return f"steelenv failed to draw it ({type(error).__name__})"
    return ""


def try_sheet(piece: Piece, is_metric: bool) -> Trial:
    """Try the units that are asked for. If sixteenths of an inch are too coarse, try millimetres."""
    fault = read_back_fault(piece, is_metric)
    if fault and not is_metric and not read_back_fault(piece, is_metric=True):
        return Trial(is_metric=True)
    return Trial(is_metric=is_metric, fault=fault)


def cached_trials(pieces: Sequence[Piece], is_metric: bool) -> list[Trial]:
    """Return what `try_sheet` does for each piece. An edited piece, or another release, is tried afresh."""
    folder = cache_folder("trials")
    paths = []
    for piece in pieces:
        facts = json.dumps([code_digest(__name__), is_metric, format_nc1(piece)])
        paths.append(folder / f"{hashlib.sha256(facts.encode()).hexdigest()}.json")
    untried = sum(not path.exists() for path in paths)
    if untried > _MOST_SILENT_TRIALS:
        logging.getLogger("steelenv").warning(
            f"Drawing {untried:,} pieces that have no sheet. This is done once."
        )
    trials = []
    for piece, path in zip(pieces, paths, strict=True):
        cached_file(path, partial(_trial_text, piece, is_metric))
        trials.append(Trial(**json.loads(path.read_bytes())))
    return trials


def _trial_text(piece: Piece, is_metric: bool) -> bytes:
    return json.dumps(asdict(try_sheet(piece, is_metric))).encode()


def own_sheet_task(job_name: str, label: str, piece: Piece, is_metric: bool) -> Task:
    """Return the drawing task of a piece whose trial has found no fault in these units."""
    return Task(
        id=f"{job_name}-{label}-{L3.name}",
        family=FAMILY,
        tier=L3.name,
        kind=OWN_SHEET,
        split="test",
        version=VERSION,
        make_key=partial(key_of_pieces, [piece]),
        make_given=partial(_given, piece, is_metric),
        make_notes=partial(_notes, piece, is_metric),
    )


def _given(piece: Piece, is_metric: bool) -> Files:
    return {DRAWING: draw_own_sheet(piece, is_metric).document}


def _notes(piece: Piece, is_metric: bool) -> Files:
    # Two of a job's headers may give one name different sizes, so `lookup_shape` gets only this piece's.
    sections = () if piece.kind is Kind.PLATE else (piece.section,)
    context = Context(is_metric=is_metric, sections=sections)
    return {**context_note(context), **legend_note(draw_own_sheet(piece, is_metric).details)}
