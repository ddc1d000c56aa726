"""What an export makes of a user's own job: its units, its sheets, and the tasks that it must leave out."""

import io
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image
from reportlab.lib import colors
from reportlab.pdfgen.canvas import Canvas

import steelenv
from steelenv.contract.discovery import family_named
from steelenv.families.modelling.fresh import is_fresh
from steelenv.nc1.writer import format_nc1
from steelenv.registry import find_task
from steelenv.training.fresh import reason_to_leave_out
from steelenv.training.rows import RowSettings, row_of
from test_runner.jobs.shop import deliver, pdf, plate

LIKE_FROZEN = "it is like a task of the benchmark"


def row_of_job(folder, nc1, drawing):
    (task,) = steelenv.load_tasks(tier="L3", project=deliver(folder, {"p1.nc1": nc1, "p1.pdf": drawing}))
    return row_of(task, RowSettings(dpi=72))


@pytest.mark.parametrize(
    ("nc1", "is_metric"), [(plate("p1"), True), (plate("p1", 1136.65, 20.64), False)], ids=["mm", "inches"]
)
def test_a_one_turn_prompt_gives_the_jobs_units(nc1, is_metric, tmp_path):
    (message,) = row_of_job(tmp_path / "J7", nc1, pdf(""))["prompt"]
    assert ("The drawing is in millimetres." in message["content"]) == is_metric
    assert ("inch" in message["content"]) != is_metric


def test_a_rows_picture_shows_a_filled_form(tmp_path):
    sheet = Canvas(file := io.BytesIO(), pagesize=(400, 200))
    sheet.acroForm.textfield(
        name="size", value="PL10 x 100", x=0, y=100, width=200, height=100, fontSize=30, borderWidth=0,
        fillColor=colors.white, textColor=colors.black,
    )  # fmt: skip
    sheet.showPage()
    sheet.save()
    (picture,) = row_of_job(tmp_path / "J7", plate("p1"), file.getvalue())["images"]
    is_ink = np.asarray(Image.open(io.BytesIO(picture["bytes"]))) < 128
    assert is_ink[:100, :200].sum() == is_ink.sum() > 300


@pytest.mark.release
def test_a_task_that_its_oracle_does_not_solve_is_left_out_and_named(command, tmp_path, monkeypatch):
    deliver(tmp_path / "J7", {f"p{number}.nc1": plate(f"p{number}", 200 + number) for number in (1, 2, 3)})
    family = type(family_named("modelling"))
    right = family.oracle_answer

    def answer(self, task, sandbox):
        return "result = cq.Workplane().box(9, 9, 9)" if "-p1-" in task.id else right(self, task, sandbox)

    monkeypatch.setattr(family, "oracle_answer", answer)
    status, out, _ = command("export", "--project=J7", "--tasks=1", "--out=out")
    assert (status, out) == (0, "Left out, since its oracle does not solve it: J7-p1-L1\nTasks: 1, in out\n")
    assert pq.read_table(tmp_path / "out" / "train-00000.parquet")["task_id"].to_pylist() == ["J7-p2-L1"]


def takeoff_with(piece, folder):
    """Return the takeoff of a job that has this piece, under another mark, and a plate of its own."""
    files = {"p1.nc1": plate("p1"), "x2.nc1": format_nc1(replace(piece, mark="x2"))}
    deliver(folder, files | {"p1.pdf": pdf("p1"), "x2.pdf": pdf("x2")})
    (task,) = steelenv.load_tasks(tier="T1", project=folder)
    return task


@pytest.mark.parametrize("kind", ["plate", "beam"])
def test_a_takeoff_with_a_frozen_modelling_tasks_piece_is_left_out(kind, tmp_path, sandbox):
    frozen = next(task for task in steelenv.load_tasks(tier="L3") if task.kind == kind)
    assert reason_to_leave_out(takeoff_with(frozen.pieces[0], tmp_path / "J7"), sandbox) == LIKE_FROZEN


@pytest.mark.parametrize(("kind", "reason"), [("beam", LIKE_FROZEN), ("plate", None)])
def test_a_takeoff_may_share_only_a_fitting_with_a_frozen_takeoff(kind, reason, tmp_path, sandbox):
    piece = next(each for each in find_task("J36471-16-T1").pieces if each.kind == kind and is_fresh(each))
    assert reason_to_leave_out(takeoff_with(piece, tmp_path / "J7"), sandbox) == reason


def test_a_job_whose_only_task_is_left_out_exports_nothing(command, tmp_path):
    takeoff_with(steelenv.load_tasks(tier="L3")[0].pieces[0], tmp_path / "J7")
    status, out, error = command("export", "--project=J7", "--tier=T1", "--tools", "--out=out")
    assert (status, out) == (2, f"Left out, since {LIKE_FROZEN}: J7-all-T1\n")
    assert "it has no task to export" in error
    assert not (tmp_path / "out").exists()
