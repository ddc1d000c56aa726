"""A task as it is posed to an agent with a shell, and the grade of what that agent leaves."""

import io
import re

import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageChops, ImageStat
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

import steelenv
from steelenv import shell
from steelenv.contract.discovery import family_named
from steelenv.pages.flattening import flattened
from steelenv.registry import find_task, tiers
from steelenv.sandbox.client import shared_sandbox
from steelenv.training.keys import task_of
from test_runner.training.rows import row_at

SHELL_TIERS = [name for name, tier in tiers().items() if tier.is_generated and name != "F1"]


def task_at(tier, level=1):
    return task_of(row_at(tier, level)["key"])


def handout_of(task):
    return shell.handout(task, shared_sandbox("full"))


def grade(task, folder):
    return shell.grade_folder(task, shared_sandbox("full"), folder)


def pages_of(pdf):
    """Return each page's words, the kinds of its objects, its size and its picture."""
    with pdfium.PdfDocument(pdf) as document:
        return [
            {
                "words": page.get_textpage().get_text_range(),
                "kinds": {type(each) for each in page.get_objects()},
                "size": page.get_size(),
                "picture": page.render().to_pil().convert("RGB").copy(),
            }
            for page in document
        ]


def check_the_form(task, folder):
    handout = handout_of(task)
    tools = [tool["name"] for tool in steelenv.Episode(task).tools]
    assert not re.findall(rf"\b({'|'.join(tools)}|tool calls)\b", handout.prompt)
    named = set(re.findall(r"`(\w+\.(?:pdf|txt))`", handout.prompt))
    assert named <= set(handout.files)
    assert not set(task.key.values()) & set(handout.files.values())
    if tiers()[task.tier].is_drawn:
        assert {page["words"] for page in pages_of(handout.files["drawing.pdf"])} == {""}

    oracle = family_named(task.family).oracle_answer(task, shared_sandbox("full"))
    (folder / "answer.py").write_text(oracle)
    assert grade(task, folder).solved


@pytest.mark.parametrize(
    "tier",
    [pytest.param(name, marks=() if name in ("L3", "D1") else pytest.mark.release) for name in SHELL_TIERS],
)
def test_a_tiers_form_names_its_files_and_no_tool_and_its_oracle_solves_it(tier, tmp_path):
    check_the_form(task_at(tier), tmp_path)


@pytest.mark.release
@pytest.mark.parametrize("tier", ["H3", "H4", "D1"])
def test_so_does_a_frozen_tasks(tier, tmp_path):
    check_the_form(steelenv.load_tasks(tier=tier)[0], tmp_path)


def test_the_file_of_sections_says_what_the_tool_does():
    task = next(task for task in steelenv.load_tasks(tier="L3") if task.kind == "beam")
    reply = steelenv.Episode(task).call("lookup_shape", designation=task.pieces[0].section.name)
    sizes = reply.text.partition("\n\nCalls left")[0]
    assert "flange width" in sizes
    assert sizes in handout_of(task).files["sections.txt"].decode()


def test_a_takeoff_has_a_file_of_its_marks():
    task = steelenv.make_task("T1", 2, seed=19)
    lines = handout_of(task).files["marks.txt"].decode().splitlines()
    assert {line.partition(": page ")[0] for line in lines} == {piece.mark for piece in task.pieces}


def test_a_fit_up_is_refused_by_name():
    with pytest.raises(steelenv.InputError, match="the fitup family is played only through its tools"):
        handout_of(steelenv.load_tasks(tier="F1")[0])


def test_a_flattened_drawing_looks_the_same_and_has_only_pictures(drawn_job):
    pdf = (drawn_job / "P2.PDF").read_bytes()
    flat = flattened(pdf, "P2.PDF")
    assert "TEXT LAYER" in pages_of(pdf)[0]["words"]
    for before, after in zip(pages_of(pdf), pages_of(flat), strict=True):
        assert after["words"] == ""
        assert after["kinds"] <= {pdfium.PdfImage}
        assert after["size"] == before["size"]
        assert max(ImageStat.Stat(ImageChops.difference(before["picture"], after["picture"])).mean) < 1
    assert pages_of(flat)[0]["picture"].getpixel((10, 10)) == (255, 0, 0)
    assert flattened(pdf, "P2.PDF") == flat


@pytest.mark.parametrize("extra", ["nothing", "words", "a note"])
def test_a_scan_is_kept_as_it_is_unless_it_has_more_than_its_picture(extra):
    file = io.BytesIO()
    sheet = Canvas(file, pagesize=(144, 144))
    sheet.drawImage(ImageReader(Image.new("L", (50, 50), 200)), 0, 0, 144, 144)
    if extra == "words":
        sheet.drawString(10, 10, "SECRET")
    elif extra == "a note":
        sheet.textAnnotation("SECRET")
    sheet.save()
    flat = flattened(file.getvalue(), "scan.pdf")
    assert b"SECRET" not in flat
    with pdfium.PdfDocument(flat) as document:
        [picture] = document[0].get_objects()
        assert picture.get_px_size() == ((50, 50) if extra == "nothing" else (400, 400))


def test_a_damaged_drawing_is_named():
    with pytest.raises(steelenv.InputError, match=r"B1\.pdf: it cannot be drawn"):
        flattened(b"%PDF-1.4 and no more", "B1.pdf")


@pytest.mark.parametrize("left", ["no file", "a folder", "a link", "no text"])
def test_whatever_else_the_agent_leaves_scores_0(left, tmp_path):
    task, answer = find_task("S1-p1-L0"), tmp_path / "answer.py"
    if left == "a folder":
        answer.mkdir()
    elif left == "a link":
        (tmp_path / "right.py").write_text(family_named("modelling").oracle_answer(task, None))
        answer.symlink_to("right.py")
    elif left == "no text":
        answer.write_bytes(bytes(range(256)))
    verdict = grade(task, tmp_path)
    assert (verdict.reward, verdict.gate) == (0, "builds")
