"""`steelenv export`, and that its tasks give nothing of the benchmark away."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import islice

import datasets
import numpy as np
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pytest

import steelenv
from steelenv.command import main
from steelenv.contract.discovery import family_named
from steelenv.families.modelling.fresh import fresh_sources, is_fresh
from steelenv.families.modelling.frozen import frozen_sources, held_out_geometries
from steelenv.families.modelling.prompts import single_turn_prompt
from steelenv.families.modelling.shapes import sizes_of
from steelenv.jobs.likeness import geometry_hash
from steelenv.oracle import edits
from steelenv.oracle.reading import holes_of, square_volume
from steelenv.steel.tiers import TIERS
from steelenv.training import dataset
from steelenv.training.fresh import fresh_tasks, single_turn_tiers
from steelenv.training.rows import RowSettings
from test_verifier.solids import oracle_solid


def load(folder):
    return datasets.load_dataset(str(folder), split="train", cache_dir=str(folder.parent / "cache"))


def job_of(task):
    return task.id.partition("-")[0]


@pytest.mark.slow
def test_an_export_loads_as_it_is_and_each_oracle_earns_full_reward(tmp_path, capsys):
    tiers = ["--tier=L0", "--tier=L3", "--tier=L5", "--tier=H3"]
    assert main(["export", "--tasks=12", "--seed=5", f"--out={tmp_path / 'out'}", *tiers]) == 0
    assert capsys.readouterr().out == f"Tasks: 12, in {tmp_path / 'out'}\n"
    rows = load(tmp_path / "out")
    assert rows.column_names == [
        "task_id",
        "tier",
        "kind",
        "prompt",
        "images",
        "oracle",
        "key",
        "level",
        "size",
    ]
    assert len(set(rows["task_id"])) == 12
    assert steelenv.Reward(strict=True)(rows["oracle"], key=rows["key"]) == [1] * 12
    for row in rows:
        (message,) = row["prompt"]
        pieces = family_named("modelling").import_key(json.loads(row["key"])).pieces
        assert all(piece.mark in message["content"] for piece in pieces)
        assert all(sizes_of(p.section) in message["content"] for p in pieces if p.kind != "plate")
        assert min(len(row["images"]), 2) == {"L0": 0, "H3": 2}.get(row["tier"], 1)
        for image in row["images"]:
            assert image.width >= 1100
            assert 0.005 < (np.asarray(image) < 128).mean() < 0.2
    assert {"L0", "L3"} < set(rows["tier"]) <= {"L0", "L3", "L5", "H3"}


@pytest.mark.slow
def test_files_hold_the_tasks_in_order_and_say_their_format(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "GROUPS_IN_A_FILE", 2)
    chosen = list(islice(fresh_tasks(["L1"], 3), 110))
    dataset.export(chosen, tmp_path / "out", RowSettings())
    files = sorted((tmp_path / "out").glob("*.parquet"))
    assert [pq.read_metadata(file).num_rows for file in files] == [100, 10]
    assert b'"format": 2' in pq.read_schema(files[0]).metadata[b"steelenv"]
    ids = list(load(tmp_path / "out")["task_id"])
    assert ids == [task.id for task in chosen]
    assert all(re.fullmatch(r"T[0-9a-f]{12}-\w+-L1", task_id) for task_id in ids)
    assert list(islice(fresh_tasks(["L1"], 3), 7)) == chosen[:7]
    assert job_of(next(fresh_tasks(["L1"], 4))) != job_of(chosen[0])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tasks=0"], "1 or more"),
        (["--tasks=1", "--dpi=9000"], "--dpi"),
        (["--tasks=1", "--tier=F9"], "there is no tier 'F9' to export"),
        (["--tasks=1", "--tier=F1"], "tier F1 cannot be answered in one turn; add --tools"),
        (["--tasks=1", "--tier=A3", "--tools"], "add --project"),
        (["--tasks=1", "--tier=F1", "--tools", "--level=5-7"], "its levels are 1 to 6"),
        (["--tasks=1", "--level=0"], "no level 0"),
        (["--tasks=1", "--budget=9"], "it needs --tools"),
        (["--tasks=1", "--tools", "--dpi=100"], "--dpi is for an answer in one turn"),
        (["--project=."], "not for --project"),
        ([], "give --tasks and --seed"),
        (["--tasks=1"], "holds mine.txt"),
    ],
)
def test_bad_arguments_lose_nothing(arguments, cause, tmp_path, capsys):
    (tmp_path / "mine.txt").touch()
    assert main(["export", "--seed=1", f"--out={tmp_path}", *arguments]) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_no_id_and_no_file_shows_the_seed_of_a_job():
    seed = 80412953
    source = next(fresh_sources(["L4"], seed))
    task, family = source.task(), family_named("modelling")
    with pdfium.PdfDocument(task.given["drawing.pdf"]) as pages:
        printed = pages[0].get_textpage().get_text_range()
    assert source.pieces[0].order[1:] in printed, "the job's number is on the sheet"
    files = b" ".join([*task.key.values(), *task.given.values(), *task.notes.values()]).decode("latin-1")
    shown = " ".join([task.id, printed, files, family.single_turn_prompt(task)])
    for secret in (seed, source.job.seed):
        assert str(secret) not in shown
        assert f"{secret:x}" not in shown


def test_the_tiers_of_one_exported_piece_are_one_cluster():
    family, clusters = family_named("modelling"), defaultdict(set)
    for task in islice(fresh_tasks(["L1", "L3"], 3), 50):
        clusters[family.cluster(task.id, ())].add((job_of(task), task.pieces[0].mark, task.tier))
    assert all(len({(job, mark) for job, mark, _ in cluster}) == 1 for cluster in clusters.values())
    assert max(map(len, clusters.values())) == 2


def test_every_modelling_tier_is_exported():
    assert single_turn_tiers() == list(TIERS)


@pytest.mark.parametrize("tier", TIERS)
def test_a_one_turn_prompt_names_no_tool(tier):
    prompt = single_turn_prompt(steelenv.load_tasks(tier=tier)[0].pieces, TIERS[tier], ())
    assert "one Python code block" in prompt
    assert [word for word in ("read_pdf_page", "lookup_shape", "tool", "PDF") if word in prompt] == []


@cache
def benchmark():
    """Return the benchmark's pieces by kind and number of holes, which a solved piece must share."""
    pieces = defaultdict(set)
    for source in frozen_sources():
        for piece in source.members:
            pieces[piece.kind, len(holes_of(piece))].add(piece)
    return pieces


def rivals(piece):
    """Return the benchmark's pieces that it might pass for. The rest differ by far more than a limit."""

    def sizes(each):
        return np.sort([each.length, each.section.depth, each.section.width])

    return [
        other
        for other in benchmark()[piece.kind, len(holes_of(piece))]
        if abs(sizes(other) - sizes(piece)).max() < 15
        and 0.8 < square_volume(other) / square_volume(piece) < 1.25
    ]


def solves_one(piece):
    others = rivals(piece)
    if not others:
        return False
    solid = oracle_solid(piece)
    return any(steelenv.verify(solid, other).solved for other in others)


@pytest.mark.slow
@pytest.mark.parametrize("count", [100, pytest.param(500, marks=pytest.mark.release)])
def test_no_exported_piece_has_a_benchmark_geometry_or_solves_a_benchmark_task(count):
    """The verifier is the witness, and it has no part in choosing them."""
    pieces = {piece for task in islice(fresh_tasks(TIERS, 1), count) for piece in task.pieces}
    assert held_out_geometries().isdisjoint(map(geometry_hash, pieces))
    assert sum(map(len, map(rivals, pieces))) > count / 5
    assert [piece.mark for piece in pieces if solves_one(piece)] == []


def test_a_piece_a_sixteenth_off_a_benchmark_piece_is_kept_out():
    """Its rounded geometry is new, but it would score 7/7."""
    known = next(task.pieces[0] for task in steelenv.load_tasks(tier="L3") if task.kind == "plate")
    slab, hole = holes_of(known)[0]
    near = edits.one_hole(known, slab, hole, replace(hole, q=hole.q + 1.5875))
    assert geometry_hash(near) not in held_out_geometries()
    assert solves_one(near)
    assert not is_fresh(near)
