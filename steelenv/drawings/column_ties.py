"""This module ties a column's detail to its building: by elevations, and by the way that one face looks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from steelenv.drawings.annotator import NOTE_TEXT_SMALLER, Annotator
from steelenv.drawings.barrels import heights
from steelenv.drawings.figure import Figure, Pen
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import VERTICAL
from steelenv.drawings.styles import Style
from steelenv.steel.assembly import Assembly, Site, Vector

# These are on the paper, in points. A flag's line runs from the steel, and carries a triangle and the words.
_FLAG_DISTANCES = range(12, 900, 9)
_FLAG_GAP = 2
_FLAG_TRIANGLE = (0j, 5 + 3j, 5 - 3j, 0j)
_FLAG_TEXT_INDENT = 6
_FLAG_TEXT_LIFT = 1.2
_FACE_SHARES = (0.5, 0.3, 0.7)


def flagged_levels(column: Assembly) -> dict[float, tuple[str, float]]:
    """Return the name and the elevation of each station that stands at one level in all of its copies."""
    if not column.sites:
        return {}
    first, *others = (_levels_of(column, site) for site in column.sites)
    return {x: level for x, level in first.items() if all(other.get(x) == level for other in others)}


def flag_elevations(annotator: Annotator, column: Assembly) -> None:
    """Flag the column's levels, on the side of its elevation that has no running dimensions of fittings."""
    view, style = annotator.view, annotator.style
    bottom, _ = heights(column.main.section)
    for x, (name, elevation) in flagged_levels(column).items():
        words = f"{name} EL. {_signed_length(elevation, style)}"
        text = typeset(words, style, style.text_size - NOTE_TEXT_SMALLER, stack=True)
        foot = view.to_paper((x, 0, bottom))
        view.add_clearest(_flag_options(text, foot, view.steel_box.bottom))


def note_facing(annotator: Annotator, column: Assembly, top: float) -> None:
    """Say which way the face at the height `top` looks, at each grid point if the copies differ."""
    grids = defaultdict(list)
    for site in column.sites:
        grids[site.facing((0, 0, 1))].append(site.grid)
    if not grids:
        return
    if len(grids) == 1:
        lines = [f"FACE {way}" for way in grids]
    else:
        lines = [f"FACE {way} AT {', '.join(sorted(names))}" for way, names in grids.items()]
    annotator.add_note(lines, _along_first_stretch(annotator, column, top))


def _levels_of(column: Assembly, site: Site) -> dict[float, tuple[str, float]]:
    foot, head = sorted(((x, 0, 0) for x in column.main.ends), key=site.elevation)
    points: list[tuple[str, Vector]] = [("B.O. BASE PL", site.base) if site.base else ("B.O. COL.", foot)]
    points += [("T.O.S.", floor) for floor in site.floors] or [("T.O. COL.", head)]
    return {round(point[0], 2): (name, round(site.elevation(point), 2)) for name, point in points}


def _signed_length(length: float, style: Style) -> str:
    words = style.format_length(style.units.steps(abs(length)))
    return f"-{words}" if length < 0 else words


def _flag_options(text: Text, foot: complex, steel_bottom: float) -> Iterator[Figure]:
    """Yield a flag below all the steel. Its words stand on its line once the column is upright."""
    for distance in _FLAG_DISTANCES:
        figure = Figure()
        start = complex(foot.real, steel_bottom - distance)
        figure.line(foot - 1j * _FLAG_GAP, start - 1j * (_FLAG_TEXT_INDENT + text.width), pen=Pen.CENTRE)
        figure.line(*(start + corner for corner in _FLAG_TRIANGLE), is_filled=True)
        offset = complex(text.height / 2 + _FLAG_TEXT_LIFT, -_FLAG_TEXT_INDENT - text.width / 2)
        figure.write(text, start + offset, VERTICAL)
        yield figure


def _along_first_stretch(annotator: Annotator, column: Assembly, top: float) -> Sequence[Vector]:
    """Return points of the face, within the first stretch that is drawn."""
    _, first_break = annotator.view.shortening.kept[0]
    end = min(first_break, column.main.length)
    return [(share * end, 0, top) for share in _FACE_SHARES]
