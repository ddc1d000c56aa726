"""Each test looks on a generated sheet for something that a shop's checker would mark."""

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pytest
import shapely

from steelenv.drawings.figure import Pen
from steelenv.drawings.fitting_groups import PlacedFitting
from steelenv.drawings.orientation import CROSS_REACH
from steelenv.drawings.pdf import pdf
from steelenv.drawings.prisms import cross_section
from steelenv.drawings.sheets import assembly_sheet, part_sheet
from steelenv.drawings.styles import STYLES
from steelenv.families.modelling.fairness.check import read_pieces_back
from steelenv.families.modelling.fairness.paper import INCH, UnfairError, millimetres
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.jobs.generator.set_sheets import issue_sheets
from steelenv.jobs.generator.sets import drawing_set
from steelenv.steel.assembly import Assembly
from steelenv.steel.catalogue import lookup_shape
from steelenv.steel.corners import Corner, rounded
from steelenv.steel.piece import Element, Hole, Piece
from steelenv.steel.section import Kind, Section

CROSS_RADIUS = 3.6
"""The circled X has this radius, in points."""
ROUNDING = INCH / 32 + 0.01


@cache
def frame():
    return generate(11, 4, hollow=True)


@cache
def order(style="harbor"):
    return Package(frame(), style).order


def simplest(is_wanted):
    return min(filter(is_wanted, frame().assemblies), key=lambda assembly: len(assembly.fittings))


def placed(assembly):
    return [PlacedFitting.of(fitting, assembly.main) for fitting in assembly.fittings]


def words_on(sheet):
    return [" ".join(text.words.split()) for text in sheet.figure.texts]


def figures_after(start, sheet):
    return [millimetres(words.removeprefix(start)) for words in words_on(sheet) if words.startswith(start)]


def views_of(sheet, projection):
    (index,) = sheet.indexes.values()
    return [view for view in index.views if view.projection == projection]


def crosses_in(view):
    """Return the centre of each circled X."""
    circles = [stroke.points[:-1] for stroke in view.strokes if len(stroke.points) > 12]
    centres = [(sum(points) / len(points), points[0]) for points in circles]
    return [centre for centre, point in centres if abs(point - centre) == pytest.approx(CROSS_RADIUS)]


def capped_column():
    def has_both_plates(each):
        reaches = [(fitting.high[0] < 1, fitting.low[0] > each.main.length - 1) for fitting in placed(each)]
        return each.role == "COLUMN" and (True, False) in reaches and (False, True) in reaches

    return simplest(has_both_plates)


@pytest.mark.parametrize("style", STYLES)
def test_a_column_has_an_overall_length_elevations_and_a_face(style):
    column = capped_column()
    sheet = assembly_sheet(order(style), [column])
    low, high = min(each.low[0] for each in placed(column)), max(each.high[0] for each in placed(column))
    assert figures_after("OVERALL ", sheet) == [pytest.approx(high - low, abs=ROUNDING)]
    datum = 100 * 12 * INCH
    assert figures_after("B.O. BASE PL EL. ", sheet) == [pytest.approx(datum + low, abs=ROUNDING)]
    floors = figures_after("T.O.S. EL. ", sheet)
    assert floors == pytest.approx([datum + level for level in frame().grid[2]], abs=ROUNDING)
    assert any(words.startswith(f"FACE {column.site.facing((0, 0, 1))}") for words in words_on(sheet))


def test_copies_of_a_column_that_face_two_ways_are_told_apart():
    column = capped_column()
    pose = column.site.pose
    turned = replace(column.site, grid="Z-9", pose=replace(pose, z=tuple(-part for part in pose.z)))
    words = words_on(assembly_sheet(order(), [replace(column, sites=(column.site, turned))]))
    assert f"FACE {column.site.facing((0, 0, 1))} AT {column.site.grid}" in words
    assert f"FACE {turned.facing((0, 0, 1))} AT Z-9" in words


def test_a_cap_plate_is_said_to_be_centred():
    column = capped_column()
    (cap,) = (each for each in placed(column) if each.low[0] > column.main.length - 1)
    words = words_on(assembly_sheet(order(), [column]))
    assert (cap.mark, "CTR'D") in pairwise(words)


@pytest.mark.parametrize("style", ["harbor", "summit", "delta"])
def test_the_circled_x_and_the_running_dimension_go_to_the_face_that_a_beam_lands_on(style):
    def right_faces(assembly):
        landings = [fitting.placed_landing for fitting in assembly.fittings]
        return [landing for landing in landings if landing and landing.normal[0] > 0.999]

    girder = simplest(lambda each: each.role == "BEAM" and right_faces(each))
    sheet = assembly_sheet(order(style), [girder])
    (view,) = views_of(sheet, "elevation")
    origin = min(0, *(each.low[0] for each in placed(girder))) if STYLES[style].measures_from_fittings else 0
    lengths = [millimetres(words) for words in words_on(sheet) if re.fullmatch(r"\d+'-[\d /]+\"?", words)]
    for landing in right_faces(girder):
        face = view.on_sheet(landing.point)
        assert pytest.approx(face.real + CROSS_REACH) in [centre.real for centre in crosses_in(view)]
        assert pytest.approx(landing.point[0] - origin, abs=ROUNDING) in lengths


def test_a_beam_that_carries_none_has_no_circled_x():
    beam = simplest(lambda each: each.role == "BEAM" and each.main.kind is Kind.BEAM)
    (view,) = views_of(assembly_sheet(order(), [beam]), "elevation")
    assert crosses_in(view) == []


def test_a_fitted_stiffener_is_welded_on_three_sides_and_a_tab_is_not():
    def height_of(fitting, assembly):
        return (fitting.high[2] - fitting.low[2]) / assembly.main.section.depth

    def across_web(assembly):
        plates = [each for each in placed(assembly) if each.piece.kind is Kind.PLATE]
        return [
            each
            for each in plates
            if each.high[0] - each.low[0] < INCH and 0 < each.low[0] < assembly.main.length
        ]

    for lowest, highest, is_three_sided in ((0.9, 1, True), (0, 0.7, False)):
        beam, index = next(
            (assembly, index)
            for assembly in frame().assemblies
            if assembly.role == "BEAM"
            for plate in across_web(assembly)
            for index, fitting in enumerate(assembly.fittings)
            if fitting.pose == plate.pose and lowest < height_of(plate, assembly) < highest
        )
        sheet = assembly_sheet(order(), [replace(beam, fittings=(beam.fittings[index],))])
        assert ("3 SIDES" in words_on(sheet)) == is_three_sided


def test_two_styles_state_the_radius_of_a_cope():
    sheets = {style: words_on(part_sheet(order(style), [frame().pieces[0]])) for style in STYLES}
    assert [style for style, words in sheets.items() if "COPE RADIUS" in words] == ["prairie", "summit"]
    assert '1/2"' in sheets["prairie"]


def beam_with_like_clips():
    def has_like_clips(each):
        clips = [one for one in placed(each) if one.low[0] < 0 or one.high[0] > each.main.length]
        return (
            len(clips) == 4 and len({clip.mark for clip in clips}) == 1 and clips[0].piece.kind is Kind.ANGLE
        )

    return simplest(has_like_clips)


def test_a_pair_of_clips_has_one_gauge_and_a_section_at_both_ends_is_typical():
    beam = beam_with_like_clips()
    clips = [
        each for each in beam.fittings if each.piece.kind is Kind.ANGLE and each.piece.length < 30 * INCH
    ]
    sheet = assembly_sheet(order(), [replace(beam, fittings=tuple(clips[:4]))])
    (section,) = views_of(sheet, "section")
    assert "SECTION A-A (TYP. 2 PLACES)" in words_on(sheet)
    half_gauge = max(bore.centre[1] for clip in placed(beam)[:4] for bore in clip.model.bores)
    (gauge,) = (
        text
        for text in section.texts
        if text.direction == 1 and re.fullmatch(r"\d[ \d/]+", text.words) and " " in text.words
    )
    assert millimetres(gauge.words) == pytest.approx(2 * half_gauge, abs=2 * ROUNDING)


def test_a_bottom_flanges_title_stands_apart_from_the_caption():
    def is_cut_below(each):
        return each.main.kind is Kind.BEAM and not each.main.elements[2].outline.is_rectangle

    beam = replace(simplest(is_cut_below), fittings=())
    texts = assembly_sheet(order(), [beam]).figure.texts
    (title,) = (text for text in texts if text.words.startswith("SECTION"))
    (caption,) = (text for text in texts if text.words.endswith(f" {beam.mark}"))
    assert title.box.bottom - caption.box.top > caption.height
    assert title.box.right < caption.box.left


def test_a_channels_flanges_are_drawn_sloped():
    section = lookup_shape("C15X33.9")
    (prism,) = cross_section(section, 0)
    outline = shapely.Polygon(prism.caps[0, :, 1:])

    def thickness_at(y):
        return outline.intersection(shapely.LineString([(y, 0), (y, section.depth / 2)])).length

    assert thickness_at(0) == pytest.approx(section.flange_thickness)
    assert (thickness_at(0) - thickness_at(-INCH)) / INCH == pytest.approx(2 / 12)


def lengthened_sets():
    """Yield each set of the job in which a note changes the length, the simplest first."""
    for assembly in sorted(frame().assemblies, key=lambda each: len(each.fittings)):
        found = drawing_set(frame(), assembly)
        if found and found.notes(found.issues[-1]).length_change:
            yield found


def require_stations(sheet, pieces):
    """Require the sheet to give each piece's length and its holes' stations. One may be read end for end."""
    readings = read_pieces_back(pdf([sheet]), [sheet], [piece.mark for piece in pieces])
    for reading, piece in zip(readings, pieces, strict=True):
        read = reading.piece
        assert read.length == pytest.approx(piece.length, abs=ROUNDING)
        stations = sorted(read.length - hole.x if reading.is_mirrored else hole.x for hole in read.holes)
        assert stations == pytest.approx(sorted(hole.x for hole in piece.holes), abs=2 * ROUNDING)


def issued(found, style="harbor"):
    """Return the set's sheets as revisions 1, 2 and so on."""
    last = order(style).revisions[-1]
    revisions = [replace(last, name=str(number + 1)) for number in range(len(found.issues))]
    return issue_sheets(found, [replace(order(style), revisions=(each,)) for each in revisions])


@pytest.mark.parametrize("style", STYLES)
def test_a_variants_lengths_are_tabulated_and_its_row_of_the_bill_is_filled(style):
    found = next(lengthened_sets())
    *_, sheet = issued(found, style)
    variants = found.pieces(found.issues[-1])
    require_stations(sheet, variants)
    bill = [" ".join(text.words.split()) for text in sheet.top_texts]
    lengths = [millimetres(words) for words in bill if "'" in words]
    for piece in variants:
        assert piece.mark in bill
        assert pytest.approx(piece.length, abs=ROUNDING) in lengths

    (index,) = sheet.indexes.values()
    assert index.size.words.endswith(" x D1")
    sheet.figure.texts.remove(index.notes[-1])
    with pytest.raises(UnfairError, match="nothing is printed"):
        require_stations(sheet, variants)


def test_equal_steps_are_written_out_if_a_variant_changes_the_last():
    length, pitch = 200 * INCH, 48 * INCH
    holes = tuple(Hole(5 * INCH + step * pitch, (1 + step % 2) * INCH, 20.64) for step in range(5))
    outline = rounded([Corner(0, 0), Corner(length, 0), Corner(length, 6 * INCH), Corner(0, 6 * INCH)])
    plate = Piece(
        "p1", Section.plate("PL1/2X6", 6 * INCH, INCH / 2), (Element("plate", outline, holes=holes),)
    )
    assert any("@" in words for words in words_on(part_sheet(order("prairie"), [plate])))
    found = next(lengthened_sets())
    loose = Assembly(mark="", role="", main=replace(plate, mark=found.marks[0]))
    found = replace(found, issues=(loose,), withdrawn=loose, assembly_marks=("",) * 4)
    found = replace(found, exceptions=tuple(note for note in found.exceptions if note.extra_length))
    (sheet,) = issued(found, "prairie")
    assert not any("@" in words for words in words_on(sheet))
    require_stations(sheet, found.pieces(loose)[::2])


def test_every_numbered_revision_clouds_its_changes_and_no_cloud_crosses_a_label():
    found = next(
        each for each in lengthened_sets() if len({one.main.length for one in each.issues[-2:]}) == 2
    )
    for issue, sheet in zip(found.issues, issued(found), strict=True):
        plain = assembly_sheet(
            replace(order(), revisions=order().revisions[-1:]), [issue], notes=found.notes(issue)
        )
        added = sheet.figure.strokes[len(plain.figure.strokes) :]
        scallops = [
            [(at.real, at.imag) for at in stroke.points] for stroke in added if stroke.pen is Pen.OUTLINE
        ]
        clouds = shapely.MultiLineString(scallops)
        assert not clouds.is_empty
        assert not any(clouds.intersects(shapely.box(*text.box.grown(-1.1))) for text in plain.figure.texts)
    length_in_bill = next(text for text in sheet.top_texts if "'" in text.words)
    assert clouds.distance(shapely.box(*length_in_bill.box)) < 2
