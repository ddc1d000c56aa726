"""Revision clouds show what has changed since a sheet's last issue."""

import cmath
import math
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise

import shapely

from steelenv.drawings.collisions import AnnotatedFigure
from steelenv.drawings.figure import Figure, Pen, arc_points
from steelenv.drawings.hidden_lines import line_strings
from steelenv.drawings.lettering import Text, typeset
from steelenv.drawings.paper import Box
from steelenv.drawings.sheets import DrawingSheet, inside_border
from steelenv.drawings.styles import Style

# Each label is grown and the union is then shrunk, so that labels which are close share one cloud.
_GROW_BY = 12
_SHRINK_BY = 11
_SCALLOP_WIDTH = 6
_BLANK_IN_BOX = 1
"""A label's box has about so many points of blank paper above and below its letters."""

# The revision's name stands in a triangle. These are measured from the triangle's centre.
_TRIANGLE_TEXT_SIZE = 8
_TRIANGLE_OUTLINE = (10j, -9 - 5.5j, 9 - 5.5j, 10j)
_TRIANGLE_BOX = Box(left=-9, bottom=-6, right=9, top=10)
_TRIANGLE_RADIUS = 10
_TRIANGLE_DISTANCES = range(13, 200, 8)


def cloud_changes(sheet: DrawingSheet, earlier: DrawingSheet, style: Style) -> None:
    """Draw a cloud around each figure that reads differently, with the revision's triangle beside it."""
    grown = [_letters_of(text).buffer(_GROW_BY) for text in _changed_labels(sheet, earlier)]
    if not grown:
        return
    regions = shapely.get_parts(shapely.union_all(grown).buffer(-_SHRINK_BY))
    revision = typeset(sheet.revision.words, style, _TRIANGLE_TEXT_SIZE)
    room = inside_border(*sheet.size).grown(-_TRIANGLE_RADIUS)
    figure = AnnotatedFigure()
    figure.add(sheet.figure)
    letters = shapely.union_all([_letters_of(text) for text in sheet.figure.texts])
    clouds = [
        (_draw_cloud(figure, region, letters), complex(*region.centroid.coords[0]))
        for region in sorted(regions, key=lambda region: region.bounds)
    ]
    for cusps, centre in clouds:
        figure.add_clearest(_triangle_options(revision, cusps, centre, room))
    sheet.figure = figure


def _changed_labels(sheet: DrawingSheet, earlier: DrawingSheet) -> list[Text]:
    old_labels, new_labels = _labels(earlier), _labels(sheet)
    matcher = SequenceMatcher(a=[text.words for text in old_labels], b=[text.words for text in new_labels])
    changed = []
    for edit, _, _, start, end in matcher.get_opcodes():
        if edit != "equal":
            changed += new_labels[start:end]
    return changed


def _labels(sheet: DrawingSheet) -> list[Text]:
    """Return the labels of the sheet's one detail, and then those of its bill."""
    (index,) = sheet.indexes.values()
    labels = [text for view in index.views for text in view.texts]
    if index.size:
        labels.append(index.size)
    # A weight follows from the length beside it, and no shop clouds one.
    return [*labels, *index.notes, *(text for text in sheet.top_texts if not text.words.isdigit())]


def _letters_of(text: Text) -> shapely.Polygon:
    left, bottom, right, top = text.box
    if text.direction.real:
        return shapely.box(left, bottom + _BLANK_IN_BOX, right, top - _BLANK_IN_BOX)
    return shapely.box(left + _BLANK_IN_BOX, bottom, right - _BLANK_IN_BOX, top)


def _draw_cloud(figure: Figure, region: shapely.Polygon, letters: shapely.Geometry) -> list[complex]:
    """Draw half circles around the region, but not across any letters. Return the points where they meet."""
    ring = shapely.orient_polygons(region).exterior
    count = round(ring.length / _SCALLOP_WIDTH)
    cusps = [complex(*ring.interpolate(n / count, normalized=True).coords[0]) for n in range(count + 1)]
    for start, end in pairwise(cusps):
        angle = math.degrees(cmath.phase(start - end))
        points = arc_points((start + end) / 2, abs(end - start) / 2, angle, angle + 180)
        scallop = shapely.LineString([(point.real, point.imag) for point in points])
        for part in line_strings(scallop.difference(letters)):
            figure.line(*(complex(x, y) for x, y in part.coords), pen=Pen.OUTLINE)
    return cusps[:-1]


def _triangle_options(
    revision: Text, cusps: list[complex], cloud_centre: complex, room: Box
) -> Iterator[Figure]:
    """Yield the triangle at each place that has its centre within `room`, from the cloud outwards."""
    for distance in _TRIANGLE_DISTANCES:
        for cusp in cusps:
            centre = cusp + (cusp - cloud_centre) / abs(cusp - cloud_centre) * distance
            if not (room.left < centre.real < room.right and room.bottom < centre.imag < room.top):
                continue
            figure = Figure(avoids_lines=True)
            figure.line(*(centre + corner for corner in _TRIANGLE_OUTLINE))
            figure.write(revision, centre)
            figure.reserved.append(_TRIANGLE_BOX.moved(centre.real, centre.imag))
            yield figure
