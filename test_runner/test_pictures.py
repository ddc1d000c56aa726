"""`read_pdf_page` and `render_part`."""

import io
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from scipy import ndimage

from steelenv import Episode, load_tasks
from steelenv.contract.pictures import MOST_BYTES, png, scale_to_fit
from steelenv.families.modelling.folders import FIXTURES
from steelenv.oracle.source import oracle_source
from steelenv.registry import find_task
from steelenv.render.pictures import draw_scene as draw
from steelenv.render.scene import Scene
from steelenv.render.viewpoints import VIEWS


def pixels(reply):
    (picture,) = reply.images
    image = Image.open(io.BytesIO(picture))
    assert not reply.is_error
    assert image.format == "PNG"
    assert image.width * image.height <= 1_150_000
    assert 64 <= min(image.size) <= max(image.size) <= 1568
    return np.asarray(image.convert("RGB")).astype(int)


def widths_of_holes(image):
    """Return the width of each round white patch that steel encloses."""
    patches, _ = ndimage.label(image[90:].min(axis=2) > 235)
    boxes = ((rows.stop - rows.start, cols.stop - cols.start) for rows, cols in ndimage.find_objects(patches))
    return [width for height, width in boxes if 7 <= width < 100 and abs(width - height) <= 1]


@pytest.fixture
def drawn(drawn_job):
    with Episode(load_tasks(tier="L3", project=drawn_job)[0]) as episode:
        yield episode


def test_a_pdf_with_a_files_stem_makes_an_l3_task(drawn_job, drawn, snapshot):
    assert [task.id for task in load_tasks(project=drawn_job)] == ["J7-p1-L1", "J7-p2-L3"]
    assert drawn.prompt == snapshot


def test_a_damaged_pdf_is_named_and_its_piece_keeps_its_table(drawn_job):
    (drawn_job / "P2.PDF").write_text("not a PDF")
    with pytest.warns(UserWarning, match=r"P2\.PDF: cannot be read as a PDF"):
        assert [task.kind for task in load_tasks(project=drawn_job)] == ["plate", "plate", "own-sheet"]


def test_an_encrypted_pdf_is_named(drawn_job):
    sheet = Canvas(str(drawn_job / "P2.PDF"), encrypt="secret")
    sheet.showPage()
    sheet.save()
    with pytest.warns(UserWarning, match=r"P2\.PDF: cannot be read as a PDF: it is encrypted"):
        assert [task.kind for task in load_tasks(project=drawn_job)] == ["plate", "plate", "own-sheet"]


def test_a_pdf_past_the_size_limit_is_named(drawn_job):
    os.truncate(drawn_job / "P2.PDF", 200_000_001)
    with pytest.warns(UserWarning, match=r"P2\.PDF: .* larger than the limit of 200,000,000 bytes"):
        assert [task.kind for task in load_tasks(project=drawn_job)] == ["plate", "plate", "own-sheet"]


@pytest.mark.parametrize(("size", "turn"), [((200_000, 100_000), 0), ((800, 400), 90), ((800, 400), 180)])
def test_a_huge_or_rotated_page_is_shown_as_a_viewer_would(drawn_job, size, turn):
    sheet = Canvas(str(drawn_job / "P2.PDF"), pagesize=size)
    sheet.setPageRotation(turn)
    side = min(size) / 4
    sheet.rect(0, 0, side, side, stroke=0, fill=1)  # the stored page's lower left corner
    sheet.save()
    corner = {0: [0, 0.9, 0.05, 1], 90: [0, 0, 0.05, 0.1], 180: [0.95, 0, 1, 0.1]}[turn]
    with Episode(load_tasks(tier="L3", project=drawn_job)[0]) as episode:
        assert pixels(episode.call("read_pdf_page")).mean() > 230
        assert pixels(episode.call("read_pdf_page", region=corner)).mean() < 5


def test_a_runs_copies_of_the_keys_are_no_part_of_a_job(drawn_job):
    (drawn_job / "out" / "tasks").mkdir(parents=True)
    (drawn_job / "out" / "run.json").touch()
    shutil.copy(FIXTURES / "p3.nc1", drawn_job / "out" / "tasks")
    assert len(load_tasks(project=drawn_job)) == 2


def test_an_episode_keeps_the_drawing_that_it_opened_with(drawn, drawn_job):
    before = drawn.call("read_pdf_page").images
    (drawn_job / "P2.PDF").unlink()
    assert drawn.call("read_pdf_page").images == before != ()


def test_a_region_is_measured_from_the_top_left(drawn):
    def red_share(**arguments):
        return (pixels(drawn.call("read_pdf_page", **arguments)) == (255, 0, 0)).all(axis=2).mean()

    assert red_share() == pytest.approx(1 / 16, abs=0.002)
    assert red_share(region=(0, 0, 0.25, 0.25)) > 0.99
    assert red_share(region=[0.125, 0.125, 0.375, 0.375]) == pytest.approx(1 / 4, abs=0.005)
    assert red_share(region=[0, 0.75, 0.25, 1]) == red_share(page=2.0) == 0


def test_a_region_is_drawn_afresh_and_the_text_layer_stays_unread(drawn):
    reply = drawn.call("read_pdf_page", region=[0.895, 0.95, 0.915, 0.98])
    assert ndimage.label(pixels(reply)[100, :, 0] < 50)[1] == 20
    assert drawn.call("read_pdf_page").text == "Page 1 of 2, region [0, 0, 1, 1].\n\nCalls left: 30."


@pytest.mark.parametrize("region", [[0, 0.5, 1, 0.5000001], [1 - 1e-12, 1 - 1e-12, 1, 1], [0, 0, 1e-9, 1]])
def test_a_sliver_gives_a_picture_that_every_provider_takes(drawn, region):
    assert pixels(drawn.call("read_pdf_page", region=region)).size >= 64 * 64 * 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"page": 3}, "The last is page 2"),
        ({"page": 0}, "minimum of 1"),
        ({"region": [0, 0, 1.5, 1]}, "maximum of 1"),
        ({"region": [1, 0, 0, 1]}, "x0 < x1"),
    ],
)
def test_a_bad_page_or_region(drawn, arguments, words):
    reply = drawn.call("read_pdf_page", **arguments)
    assert reply.is_error
    assert not reply.images
    assert words in reply.text


@given(st.floats(0.1, 20_000), st.floats(0.1, 20_000))
def test_any_page_fills_the_limit_and_keeps_it(width, height):
    sides = np.ceil(np.array([width, height]) * scale_to_fit(width, height))
    assert sides.prod() <= 1_150_000
    assert sides.max() <= 1568
    assert sides.prod() > 1_140_000 or sides.max() > 1560


def test_a_noisy_scan_is_kept_small_enough_to_send_many():
    noise = np.random.default_rng(0).integers(0, 256, (1000, 1150), np.uint8)
    assert len(png(Image.fromarray(noise))) <= MOST_BYTES


def test_a_noisy_scan_keeps_its_ink():
    scan = np.random.default_rng(0).normal(228, 12, (1000, 1150)).clip(0, 255).astype(np.uint8)
    scan[500] = 20
    greys = np.asarray(Image.open(io.BytesIO(png(Image.fromarray(scan)))).convert("L"))
    assert greys[500].max() < 50 < 150 < greys[:500].min()


def test_a_break_is_marked_in_a_flat_view_too(episode):
    episode.call("run_cadquery", code=oracle_source(find_task("S1-b5-L1").pieces[0]))
    orange = (pixels(episode.call("render_part", view="front")) == (244, 200, 150)).all(axis=2)
    assert ndimage.label(orange)[1] == 2


def test_a_solid_that_cannot_be_drawn_costs_a_call_and_is_no_error_of_ours(episode):
    episode.call(
        "run_cadquery", code="result = cq.Solid.extrudeLinear(cq.Face.makePlane(), cq.Vector(0, 0, 5))"
    )
    assert "cannot be drawn" in episode.call("render_part").text


def test_every_web_hole_of_a_15_m_beam_can_be_counted(episode):
    beam = find_task("S1-b3-L1").pieces[0]
    episode.call("run_cadquery", code=oracle_source(beam))
    widths = widths_of_holes(pixels(episode.call("render_part", view="front")))
    assert len(widths) == len(beam.element("web").holes)
    assert min(widths) >= 10


@pytest.mark.slow
def test_each_view_looks_from_its_own_side(episode):
    # A block, and a crumb beyond it in x, y and z.
    episode.call(
        "run_cadquery", code="result = [cq.Solid.makeBox(n, n, n, (m, m, m)) for n, m in ((50, 0), (5, 80))]"
    )
    images = {view: pixels(episode.call("render_part", view=view)) for view in VIEWS}

    def crumb(view):
        rows, columns = np.nonzero(images[view][90:].min(axis=2) < 250)
        across, down = (spots.mean() < (spots.min() + spots.max()) / 2 for spots in (columns, rows))
        return ("right" if across else "left"), ("down" if down else "up")

    assert [crumb(view) for view in ("front", "back", "left", "right", "top", "bottom")] == [
        ("right", "up"),
        ("left", "up"),
        ("left", "up"),
        ("right", "up"),
        ("right", "up"),
        ("right", "down"),
    ]
    assert len({image.tobytes() for image in images.values()}) == len(VIEWS)


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "result = cq.Workplane().box(1e6, 0.01, 0.01)",
        "result = cq.Workplane().box(0.001, 0.001, 0.001)",
        "result = cq.Workplane().sphere(5000)",
        "result = cq.Workplane().box(100, 200, 9000).rotate((0, 0, 0), (1, 1, 0), 30)",
        "result = cq.Workplane().rarray(300, 1, 50, 1).box(20, 20, 20)",
        "result = cq.Solid(cq.Solid.makeBox(9, 9, 9).wrapped.Reversed())",
    ],
)
def test_an_odd_solid_is_drawn(episode, code):
    assert not episode.call("run_cadquery", code=code).is_error
    assert (pixels(episode.call("render_part"))[90:] < 250).any()


def test_a_bright_tint_keeps_its_hue_in_full_light():
    corners, up = np.array([[(0, 0, 0), (90, 0, 0), (0, 90, 1)]], float), np.array([(0.0, 0, 1)])
    scene = replace(Scene.of(corners, up, np.array([0]), "iso"), tints=np.array([(110, 170, 255)]))
    (_, (red, green, blue)), *_ = sorted(draw(scene, "", False).getcolors(10**6), reverse=True)[1:]
    assert red < green < blue
