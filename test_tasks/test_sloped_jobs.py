"""Jobs of the sloped form, checked from their finished pieces and poses alone."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from steelenv import verify
from steelenv.drawings.styles import STYLES
from steelenv.errors import InputError
from steelenv.jobs.generator.alterations import opposite
from steelenv.jobs.generator.generate import generate
from steelenv.jobs.generator.package import Package
from steelenv.jobs.likeness import landmarks
from steelenv.jobs.manifest import piece_hash
from steelenv.jobs.seeded import SeededJob
from steelenv.nc1.writer import format_nc1
from steelenv.steel.barrel import End
from steelenv.steel.contour import Contour
from steelenv.steel.round_work import drilled, mitred, slotted
from steelenv.steel.section import Kind
from test_tasks.frame_faults import (
    INCH,
    bolted_holes,
    broken_rules,
    clashes_and_gaps,
    joined_to_first,
    placed_holes,
)
from test_verifier.solids import oracle_solid

job = cache(lambda seed: generate(seed, bays=6, hollow=seed % 3 == 0, form="sloped"))
seeds = pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.release) for seed in range(3, 12))]
)


def features(assembly):
    """Yield a name for each thing that the main piece has, going by its geometry."""
    piece, site = assembly.main, assembly.site
    edges = {element.name: element.outline.edges for element in piece.elements}
    angles = {bevel.angle for each in edges.values() for edge in each for bevel in edge.bevels}
    if piece.barrel:
        yield from (f"mitred {piece.kind}" for sawn in piece.barrel.ends if sawn.angle)
        yield from (f"slotted {piece.kind}" for _ in piece.barrel.end_slots)
    elif assembly.role == "COLUMN":
        yield f"column facing {'X' if abs(site.pose.z[0]) > 0.5 else 'Y'}"
        if angles:
            yield "column cut to the roof"
        yield from ("closed slot" for hole in piece.holes if hole.travel > 3 * INCH)
    elif piece.kind is Kind.TUBE:
        yield from (f"slotted {name}" for name in ("near wall", "top wall") if len(edges[name]) > 4)
    elif piece.kind is Kind.ANGLE:
        if angles:
            yield "mitred angle"
        elif piece.element("leg B").outline.bounds[0] > INCH:
            yield "cut-back angle"
    elif piece.kind is Kind.BEAM and site:
        if site.slope:
            yield "plumb-cut rafter" if angles else "square rafter"
        elif angles and any(edge.is_half_circle for edge in edges["web"]):
            yield "moment end"
        elif min(map(abs, site.pose.x[:2])) > 0.01:
            yield "skewed beam"
        elif len(edges["top flange"]) > 4 and piece.element("top flange").outline.bounds[0] > INCH:
            yield "cope and flush cuts"
    yield from (f"{fitting.role} fitting" for fitting in assembly.fittings)
    yield assembly.role


@seeds
def test_holes_keep_the_pitch_gauge_and_edge_rules(seed):
    assert [(piece.mark, fault) for piece in job(seed).pieces for fault in broken_rules(piece)] == []


@seeds
def test_every_bolt_has_its_holes_and_every_hole_a_bolt_or_a_plate(seed):
    frame = job(seed)
    used = defaultdict(set)
    for index, holes in bolted_holes(frame):
        assert holes, frame.placed[index].piece.mark
        used[index].update(holes)
    for index, placed in enumerate(frame.placed):
        centres, holes = placed_holes(placed)
        for unused in set(range(len(holes))) - used[index]:
            plates = [each for each in frame.placed if each.main == index and each.piece.kind is Kind.PLATE]
            assert any(is_inside(plate, centres[unused]) for plate in plates), placed.piece.mark


def is_inside(plate, point):
    sizes = plate.piece.length, plate.piece.section.width, plate.piece.section.depth
    local = plate.pose.local(point)
    return (local > 0).all() and (local < sizes).all()


@seeds
def test_all_that_stands_in_the_building_is_joined_to_it(seed):
    frame = job(seed)
    sited = {assembly.mark for assembly in frame.assemblies if assembly.site}
    assert {index for index, each in enumerate(frame.placed) if each.assembly in sited} <= joined_to_first(
        frame
    )


@seeds
def test_pieces_survive_their_nc1_files_and_add_up(seed, read):
    frame = job(seed)
    assert [read(format_nc1(piece)) for piece in frame.pieces] == list(frame.pieces)
    shipped = Counter()
    for assembly in frame.assemblies:
        assert assembly.main_has_shipping_mark
        shipped.update({piece.mark: assembly.quantity * assembly.count(piece) for piece in assembly.pieces})
    wanted = {piece.mark: piece.quantity for piece in frame.pieces}
    assert Counter(placed.piece.mark for placed in frame.placed) == shipped == wanted
    assert len({mark.lower() for mark in wanted}) == len(frame.pieces)


@seeds
def test_a_gusset_has_two_bolts_at_least_on_a_line_through_its_work_point(seed):
    gussets = [
        each for assembly in job(seed).assemblies for each in assembly.fittings if each.role == "GUSSET"
    ]
    assert gussets
    for gusset in gussets:
        work_point = complex(*gusset.work_point[:2])
        misses = []
        for one, other in combinations(gusset.piece.holes, 2):
            pitch = other.centre - one.centre
            if abs(abs(pitch) - 3 * INCH) < 0.01:
                misses.append(abs(((work_point - one.centre) / pitch).imag) * 3)
        # A tee is bolted 1 3/4 inches to each side of its work line.
        assert round(min(misses), 2) in (0, 1.75)


@seeds
def test_a_sloping_edge_is_out_of_square_by_over_an_eighth(seed):
    for assembly in job(seed).assemblies:
        piece = assembly.main
        for sawn in piece.barrel.ends if piece.barrel else ():
            assert not sawn.angle or abs(sawn.slope) * piece.section.depth > INCH / 8
        for edge in (edge for element in piece.elements for edge in element.outline.edges):
            chord = edge.end - edge.start
            if not edge.radius and abs(chord.real) > 0.01 and abs(chord.imag) > 0.01:
                assert abs(chord.real) > INCH / 8, piece.mark


@seeds
def test_the_holes_at_a_level_beams_two_ends_are_alike_or_differ_by_over_an_eighth(seed):
    for assembly in job(seed).assemblies:
        if assembly.role != "BEAM" or assembly.main.kind is not Kind.BEAM or assembly.site.slope:
            continue
        holes = assembly.main.element("web").holes
        at_ends = [[each for each in holes if abs(each.x - tip) < 3 * INCH] for tip in assembly.main.ends]
        if all(at_ends):
            first, last = (max(each, key=lambda hole: hole.q) for each in at_ends)
            for difference in (first.q - last.q, first.x + last.x - sum(assembly.main.ends)):
                assert not 0.01 < abs(difference) < INCH / 8 + 0.01, assembly.mark


@seeds
def test_each_arc_is_one_edge(seed):
    for piece in job(seed).pieces:
        for element in piece.elements:
            pairs = element.outline.edges_with_neighbours()
            assert not any(before.radius and edge.radius for before, edge, _ in pairs), piece.mark


def test_a_few_jobs_hold_all_that_real_ones_do():
    found = {name for seed in range(3) for assembly in job(seed).assemblies for name in features(assembly)}
    assert found >= {
        *("plumb-cut rafter", "square rafter", "skewed beam", "moment end", "cope and flush cuts"),
        *("column facing X", "column facing Y", "column cut to the roof", "closed slot"),
        *("cut-back angle", "mitred angle", "slotted near wall", "slotted top wall", "slotted pipe"),
        *("mitred pipe", "FILL fitting", "STUD fitting", "STRUT fitting", "LINTEL", "FRAME", "ANGLE"),
    }


def test_a_moment_end_has_three_stations_and_bevels_that_open_upwards():
    beams = [each for seed in range(3) for each in job(seed).assemblies if "moment end" in features(each)]
    assert beams
    for beam in beams:
        web, top, bottom = beam.main.elements
        (hole, *_) = [edge for edge in web.outline.edges if edge.is_half_circle]
        tip = min(beam.main.ends, key=lambda x: abs(x - hole.start.real))
        depth = beam.main.section.depth
        in_web = [vertex for vertex in web.outline.vertices if 0.05 * depth < vertex.q < 0.95 * depth]
        setbacks = [
            min(abs(vertex.x - tip) for vertex in vertices)
            for vertices in (bottom.outline.vertices, top.outline.vertices, in_web)
        ]
        assert setbacks[0] < 0.01
        assert (np.diff(setbacks) > INCH / 8).all()
        for flange in (top, bottom):
            assert {bevel.side for vertex in flange.outline.vertices for bevel in vertex.bevels} == {"high"}


def test_the_manifest_notices_an_edited_pipe_or_bevel():
    pipe = next(piece for piece in job(0).pieces if piece.kind is Kind.PIPE)
    edits = (
        pipe,
        mitred(pipe, End.FAR, 11, 0),
        drilled(pipe, 300, 0, 20),
        slotted(pipe, End.START, 45, 9, 50),
    )
    assert len(set(map(piece_hash, edits))) == len(edits)

    beam = next(
        each.main for seed in range(3) for each in job(seed).assemblies if "moment end" in features(each)
    )
    vertices = beam.element("top flange").outline.vertices
    square = beam.edit("top flange", outline=Contour(tuple(replace(each, bevels=()) for each in vertices)))
    assert piece_hash(square) != piece_hash(beam)


def test_the_opposite_hand_keeps_its_bevels_and_mitres():
    for assembly in job(0).assemblies:
        other = opposite(assembly)
        assert opposite(other).main == assembly.main
        if not assembly.main.barrel:
            bevels = [[each.outline.bevel_size for each in hand.main.elements] for hand in (assembly, other)]
            assert bevels[0] == bevels[1]


@pytest.mark.parametrize("form", ["level", "sloped"])
def test_each_site_puts_its_assembly_where_a_copy_stands(form):
    frame = generate(4, 3, form=form)
    standing = defaultdict(list)
    for placed in frame.placed:
        standing[placed.main].append(placed.pose.place(landmarks(placed.piece)[:, :3]))
    boxes = [(frame.placed[main].assembly, box(np.vstack(points))) for main, points in standing.items()]
    for assembly in frame.assemblies:
        points = [landmarks(assembly.main)[:, :3]]
        points += [each.pose.place(landmarks(each.piece)[:, :3]) for each in assembly.fittings]
        expected = [bounds for mark, bounds in boxes if mark == assembly.mark]
        for site, bounds in zip(assembly.sites, expected, strict=False):
            assert box(site.pose.place(np.vstack(points))) == pytest.approx(bounds, abs=0.5)
        assert len(assembly.sites) == (
            assembly.quantity if assembly.role in ("BEAM", "COLUMN", "BRACE") else 0
        )


def box(points):
    return np.concatenate([points.min(axis=0), points.max(axis=0)])


def test_elevations_slopes_and_setbacks_close():
    frame = job(1)
    rafters = [each for each in frame.assemblies if each.role == "BEAM" and each.site.slope]
    assert {abs(rafter.site.slope) for rafter in rafters} in ({0.5}, {0.75}, {1})
    spans = np.diff(frame.grid[1])
    for rafter in rafters:
        site = rafter.site
        low, high = map(site.elevation, site.work_points)
        length = rafter.main.length + sum(site.setbacks(rafter.main))
        run = math.sqrt(length**2 - (high - low) ** 2)
        assert abs(spans - run).min() < 0.01
        assert 12 * (high - low) / run == pytest.approx(site.slope)
        assert site.facing(site.up) == "UP"
        assert site.facing((1, 0, 0)) in ("NORTH", "SOUTH")


def test_a_landing_lies_against_the_web_that_it_carries():
    frame = generate(2, 2)
    webs = [each for each in frame.placed if each.piece.kind is Kind.BEAM]
    count = 0
    for assembly in frame.assemblies:
        for landing in (each.placed_landing for each in assembly.fittings if each.role == "TAB"):
            point = assembly.site.pose.place(landing.point)
            gaps = []
            for web in webs:
                x, y, z = web.pose.local(point)
                inward = web.pose.axes[1] @ (landing.normal @ assembly.site.pose.axes)
                if 0 < x < web.piece.length and 0 < z < web.piece.section.depth:
                    gaps.append(abs(y + inward * web.piece.section.web_thickness / 2))
            assert min(gaps) < 0.01
            count += 1
    assert count


def test_each_field_bolt_is_listed_once():
    """Two beams that meet at a web share their bolts."""
    frame = generate(1, 4)
    lines = set()
    for joint in frame.joints:
        if len({frame.placed[index].main for index in joint.members}) > 1:
            support = joint.members[-1]
            for bolt in joint.bolts:
                centres, _ = placed_holes(frame.placed[support])
                off = np.linalg.norm(np.cross(centres - bolt, joint.axis), axis=1)
                lines.add((support, int(np.argmin(off * 100 + np.linalg.norm(centres - bolt, axis=1)))))
    listed = sum(each.quantity * bolts.count for each in frame.assemblies for bolts in each.field_bolts)
    assert listed == len(lines)


def test_a_seeded_job_keeps_its_form_and_an_older_row_is_level():
    row = {"seed": 7, "bays": 1, "style": "harbor", "hollow": False, "hashes": {}}
    assert SeededJob.from_row(row).package.frame == generate(7, 1)
    assert SeededJob.from_row(row | {"form": "sloped"}).package.frame == generate(7, 1, form="sloped")
    with pytest.raises(InputError, match="level or sloped"):
        generate(7, 1, form="domed")


@pytest.mark.release
@pytest.mark.parametrize("seed", [1, 2])
def test_pieces_touch_where_they_are_joined_and_never_run_into_each_other(seed):
    assert list(clashes_and_gaps(generate(seed, bays=3, hollow=seed % 2 == 0, form="sloped"))) == []


@pytest.mark.release
def test_the_oracle_solves_every_piece():
    verdicts = {piece.mark: verify(oracle_solid(piece), piece, "L1") for piece in job(0).pieces}
    assert [mark for mark, verdict in verdicts.items() if not verdict.solved] == []


@pytest.mark.parametrize("style", STYLES)
def test_an_older_style_draws_a_sloped_job_with_no_drawing_sets(style):
    kinds = {document.kind for document in Package(job(0), style).documents.values()}
    assert kinds == {"part", "gather", "assembly", "multi-assembly"}
