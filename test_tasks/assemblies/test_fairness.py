"""The read-back of an assembly or a frame fails when its sheets leave a position out."""

import re
from contextlib import suppress
from functools import cache

import pytest

from steelenv.drawings.fitting_groups import X, Z
from steelenv.drawings.framing_views import DOT_RADIUS
from steelenv.drawings.lettering import typeset
from steelenv.drawings.paper import Box
from steelenv.drawings.work_points import section_of
from steelenv.families.modelling.fairness.paper import UnfairError
from steelenv.registry import find_task
from test_tasks.assemblies.trials import AssemblyTrial

beam, frame = (
    cache(lambda name=name: AssemblyTrial(find_task(name))) for name in ("J60005-B127-A1", "J33390-frame-A2")
)


def read_back(trial, sheets, legend):
    return trial.grade(trial.read_back(trial.package.pdf(sheets), sheets, legend))


def is_fair(trial, sheets, legend):
    with suppress(UnfairError):
        return read_back(trial, sheets, legend).solved
    return False


def unprint(sheets, text):
    (texts,) = (sheet.figure.texts for sheet in sheets if text in sheet.figure.texts)
    texts.remove(text)
    return texts


LABELS = {
    "along": (beam, lambda locations: locations[0].dimensions[X].text),
    "down": (beam, lambda locations: locations[0].dimensions[Z].text),
    "mark": (beam, lambda locations: locations[0].note[0]),
    "skew": (beam, lambda locations: min(locations[0].skew, key=lambda text: text.words == "12")),
    "spacing": (frame, lambda drawn: drawn.plans[0].spans[-1][2]),
    "beam": (frame, lambda drawn: drawn.plans[0].members[0].mark),
    "floor": (frame, lambda drawn: drawn.plans[0].notes[0]),
    "setback": (frame, lambda drawn: drawn.plans[0].notes[1]),
    "column": (frame, lambda drawn: drawn.elevations[0].members[0].remark),
    "foot": (frame, lambda drawn: drawn.elevations[0].levels[-1][1]),
    "brace": (frame, lambda drawn: drawn.elevations[0].braces[0].lines[2]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LABELS)
def test_a_label_that_is_not_printed(name):
    trial, label = LABELS[name]
    sheets, legend = trial().draw()
    unprint(sheets, label(legend))
    with pytest.raises(UnfairError, match="nothing is printed"):
        read_back(trial(), sheets, legend)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "old", "new"), [("along", "'-", "0'-"), ("skew", "/", "/1"), ("setback", "/", "/1")]
)
def test_a_label_that_is_wrong(name, old, new):
    trial, label = LABELS[name]
    sheets, legend = trial().draw()
    text, style = label(legend), trial().package.order.style
    assert old in text.words
    wrong = typeset(text.words.replace(old, new), style, text.runs[0].size)
    unprint(sheets, text).append(wrong.at(text.centre, text.direction))
    assert not is_fair(trial(), sheets, legend)


def test_a_fitting_that_is_not_drawn():
    sheets, legend = beam().draw()
    figure = sheets[0].figure
    corner = legend[1].section.on_sheet((0, 0, beam().source.assembly.main.section.depth / 2))
    figure.strokes = [s for s in figure.strokes if s.pen.name != "OUTLINE" or abs(s.points[0] - corner) > 130]
    assert not is_fair(beam(), sheets, legend)


@pytest.mark.slow
def test_a_beam_with_no_dot():
    sheets, legend = frame().draw()
    strokes = sheets[0].figure.strokes
    strokes.remove(
        next(
            s
            for s in strokes
            if len(s.points) > 6
            and s.is_filled
            and abs(s.points[0] - s.points[6]) == pytest.approx(2 * DOT_RADIUS)
        )
    )
    with pytest.raises(UnfairError, match="has no dot"):
        read_back(frame(), sheets, legend)


def test_a_brace_whose_note_points_at_no_dot():
    sheets, legend = frame().draw()
    view = legend.elevations[0]
    note = Box.around(*(corner for text in view.braces[0].lines for corner in text.corners)).grown(3)
    figure = sheets[view.page].figure
    figure.strokes = [stroke for stroke in figure.strokes if not is_leader_of(stroke, note)]
    with pytest.raises(UnfairError, match="points at no dot"):
        read_back(frame(), sheets, legend)


def is_leader_of(stroke, note):
    end = stroke.points[-1]
    return len(stroke.points) == 3 and note.left < end.real < note.right and note.bottom < end.imag < note.top


@pytest.mark.parametrize("trial", [beam, frame], ids=["A1", "A2"])
def test_no_figure_is_finer_than_a_sixteenth(trial):
    sheets, _ = trial().draw()
    words = " ".join(text.words for sheet in sheets for text in sheet.figure.texts)
    assert {"2", "16"} <= set(re.findall(r"\d/(\d+)\b(?!/)", words))
    assert not re.search(r"/(32|64)\b", words)


def test_a_plan_gives_sizes_and_column_marks_and_refers_to_its_elevations():
    sheets, legend = frame().draw()
    on_plan = {text.words for text in sheets[0].figure.texts}
    for member in frame().source.members:
        if member.role != "BRACE":
            assert section_of(member).name in on_plan
            assert any(words.split()[0] == member.mark for words in on_plan)
    assert "N" in on_plan
    assert {f"E{view.page + 1}" for view in legend.elevations} <= on_plan
