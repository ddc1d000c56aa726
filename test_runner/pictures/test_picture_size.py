"""`--steelenv-picture-size` sets how large a picture is."""

import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from steelenv import Episode, InputError, load_tasks
from steelenv.contract.pictures import (
    LEAST_MEGAPIXELS,
    MEGAPIXELS,
    MOST_BYTES,
    MOST_MEGAPIXELS,
    png,
    scale_to_fit,
)
from steelenv.contract.tasks import DRAWING
from steelenv.pages.whole_pages import whole_pages
from steelenv.plugin import options
from steelenv.runner.episode import SMALL_PICTURES
from test_runner.stand_in import Turn
from test_runner.takeoffs.plates import plates_job


@pytest.fixture
def task(drawn_job):
    return load_tasks(tier="L3", project=drawn_job)[0]


def opened(reply):
    (picture,) = reply.images
    return Image.open(io.BytesIO(picture))


@pytest.mark.parametrize(("size", "sides"), [(0.5, (879, 568)), (1.15, (1333, 862)), (2.5, (1965, 1271))])
def test_a_page_fills_the_size(task, size, sides):
    assert opened(Episode(task, picture_size=size).call("read_pdf_page")).size == pytest.approx(sides, abs=1)


def test_a_larger_picture_shows_lines_that_the_default_blurs(task):
    def lines_seen(size):
        image = opened(Episode(task, picture_size=size).call("read_pdf_page", region=[0.7, 0.7, 1, 1]))
        return ndimage.label(np.asarray(image.convert("L"))[-20] < 100)[1]

    assert lines_seen(MEGAPIXELS) < lines_seen(MOST_MEGAPIXELS) == 20


def test_a_designs_page_has_the_size_too():
    episode = Episode(load_tasks(tier="D1")[0], picture_size=2.5)
    assert opened(episode.call("read_pdf_page", name="S-201-framing-plan.pdf")).width > 1900


def test_a_model_cannot_choose_the_size(task):
    assert Episode(task).call("read_pdf_page", megapixels=2.5).is_error


def test_any_other_picture_is_shrunk_and_never_enlarged():
    task = load_tasks(tier="F1")[0]
    small, roomy, usual, large = (
        Episode(task, picture_size=size).call("read_drawing", picture=True) for size in (0.5, 1, 1.15, 2.5)
    )
    assert 490_000 < opened(small).width * opened(small).height <= 500_000
    assert roomy.images == usual.images == large.images


@given(st.floats(0.1, 20_000), st.floats(0.1, 20_000), st.floats(LEAST_MEGAPIXELS, MOST_MEGAPIXELS))
def test_every_size_keeps_the_providers_limits(width, height, size):
    sides = np.ceil(np.array([width, height]) * scale_to_fit(width, height, size))
    assert sides.prod() <= size * 1e6 + 1
    assert sides.max() <= 2000


@pytest.mark.release
def test_pure_noise_of_the_largest_size_is_still_small_enough_to_send_many():
    noise = np.random.default_rng(0).integers(0, 256, (1250, 2000), np.uint8)
    assert len(png(Image.fromarray(noise))) <= MOST_BYTES


@pytest.mark.parametrize(("size", "calls"), [(0.5, 96), (0.575, 64), (1.1, 64), (1.15, 32), (2.5, 32)])
def test_small_pictures_multiply_a_drawings_budget_and_its_prompt_says_to_zoom(task, size, calls):
    episode = Episode(task, picture_size=size)
    assert episode.calls_left == calls
    assert f"You have {calls} tool calls" in episode.prompt
    assert (SMALL_PICTURES in episode.prompt) == (size < MEGAPIXELS)


def test_a_task_that_needs_no_picture_keeps_its_budget_and_its_prompt():
    assert Episode("S1-p1-L0", picture_size=0.5).prompt == Episode("S1-p1-L0").prompt


def test_a_budget_that_is_too_small_for_small_pictures_is_refused(tmp_path):
    task = plates_job(tmp_path, 2)
    assert Episode(task, 4).calls_left == 4
    with pytest.raises(InputError, match="too small to see all of it legibly; it takes 8 calls or more"):
        Episode(task, 4, picture_size=0.8)


def test_a_run_records_the_size_and_the_budget_that_it_gave(server, evaluate, task, tmp_path):
    server.play = lambda request: Turn([[("read_pdf_page", {})], [("submit", {})]][request.turn])
    (row,) = evaluate("chat", [task], budget=None, picture_size=0.6)
    assert (row["budget"], row["default_budget"], row["tool_calls"]) == (64, 64, 1)
    run = tmp_path / "run"
    assert json.loads((run / "run.json").read_text())["settings"]["picture_size"] == 0.6
    assert server.requests[0].prompt.startswith((run / "tasks" / task.id / "prompt.md").read_text())
    with Image.open(run / row["folder"] / "01-picture-1.png") as image:
        assert 590_000 < image.width * image.height <= 600_000


@pytest.mark.parametrize("size", [0, 0.49, 2.51, float("nan"), "1", None])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(InputError, match=r"from 0\.5 to 2\.5 megapixels"):
        Episode("S1-p1-L0", picture_size=size)


def test_the_flag_has_the_same_range(pytester):
    """The flags may import nothing, so they have their own copy of it."""
    parse = options._ALL_FLAGS["picture-size"]["type"]
    assert [parse(str(size)) for size in (LEAST_MEGAPIXELS, MOST_MEGAPIXELS)] == [0.5, 2.5]
    for size in (LEAST_MEGAPIXELS - 0.01, MOST_MEGAPIXELS + 0.01):
        result = pytester.runpytest("--steelenv-model=oracle", f"--steelenv-picture-size={size}")
        assert result.ret == pytest.ExitCode.USAGE_ERROR
        result.stderr.fnmatch_lines([f"*from {LEAST_MEGAPIXELS} to {MOST_MEGAPIXELS}*"])


def test_whole_pages_scale_with_the_size_until_they_could_not_be_read(task):
    def width(**options):
        return Image.open(io.BytesIO(whole_pages(task.given[DRAWING], **options)[0])).width

    assert (width(), width(megapixels=2.3), width(megapixels=0.73)) == (1700, 2405, 1355)
    with pytest.raises(InputError, match=r"it takes 0\.73 megapixels or more"):
        width(megapixels=0.72)
