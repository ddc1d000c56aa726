"""`steelenv export` with tools, at levels, and of a user's own job."""

import io
import json
import shutil

import datasets
import pytest
from huggingface_hub import DatasetCard
from PIL import Image

import steelenv
from steelenv.contract.discovery import families
from steelenv.families.modelling.folders import FIXTURES
from steelenv.training.card import card as card_text
from steelenv.training.fresh import fresh_tasks
from steelenv.training.keys import key_for_tools, task_of
from test_runner.training.rows import calls_of, pictures_of

SEED = 80412953


def load(folder):
    return datasets.load_dataset(str(folder), split="train", cache_dir=str(folder.parent / "cache"))


def play(row, environment):
    environment.reset(**row)
    for name, arguments in calls_of(row):
        getattr(environment, name)(**arguments)
    return environment.get_reward()


@pytest.mark.slow
def test_rows_of_several_families_and_levels_load_and_play(command, tmp_path):
    flags = ["--transcripts", "--tier=F1,L3,D1", "--level=1-2", "--tasks=7", f"--seed={SEED}"]
    assert command("export", *flags, "--out=out")[:2] == (0, "Tasks: 7, in out\n")
    rows = load(tmp_path / "out")
    order = [("L3", 1), ("D1", 1), ("F1", 1), ("L3", 2), ("D1", 2), ("F1", 2), ("L3", 1)]
    assert list(zip(rows["tier"], rows["level"], strict=True)) == order
    assert len(set(rows["task_id"])) == 7

    made = steelenv.make_task("L3", 2, SEED)
    assert (rows[3]["task_id"], rows[3]["size"]) == (made.id, made.size)
    assert task_of(rows[3]["key"]).given == made.given
    assert Image.open(io.BytesIO(pictures_of(rows[3])[0])).width > 500

    factories = steelenv.environments(rows)
    assert len(factories) == 4
    assert [play(row, factories[row["environment"]]()) for row in rows] == [1] * 7
    assert steelenv.Reward(strict=True)(rows["oracle"], key=rows["key"]) == [1] * 7

    card = DatasetCard.load(tmp_path / "out" / "README.md")
    assert card.data.license == "mit"
    assert all(f"| `{column}` |" in card.text for column in rows.column_names)
    assert "| 1 | 2 |\n" in card.text
    assert str(SEED) not in str(card) + json.dumps(rows.to_list())


def test_a_new_export_is_not_mistaken_for_one_that_had_its_folder(tmp_path):
    folder = tmp_path / "out"
    for task_id in ("first", "second"):
        folder.mkdir()
        datasets.Dataset.from_dict({"task_id": [task_id]}).to_parquet(folder / "train-00000.parquet")
        (folder / "README.md").write_text(card_text({("L0", 1): 1}, ["task_id"], is_users_job=False))
        assert load(folder).to_list() == [{"task_id": task_id}]
        shutil.rmtree(folder)


@pytest.mark.slow
def test_a_users_job_is_exported_less_what_is_like_the_benchmark(command, drawn_job, tmp_path):
    frozen = next(task for task in steelenv.load_tasks(tier="L3") if task.kind == "beam")
    steelenv.write_nc1(frozen.pieces[0], drawn_job / "copied.nc1")
    status, out, _ = command("export", "--project", drawn_job, "--transcripts", "--out=out")
    assert status == 0
    assert f"like a task of the benchmark: J7-{frozen.pieces[0].mark}-L1" in out

    shutil.rmtree(drawn_job)
    rows = load(tmp_path / "out")
    assert {task_id.split("-")[1] for task_id in rows["task_id"]} == {"p1", "p2"}
    assert "L3" in rows["tier"]
    assert all(play(row, steelenv.Environment()) == 1 for row in rows)
    assert DatasetCard.load(tmp_path / "out" / "README.md").data.license == "other"


def test_a_job_without_the_tier_is_refused(command, tmp_path):
    (tmp_path / "job").mkdir()
    shutil.copy(FIXTURES / "p1.nc1", tmp_path / "job")
    status, _, error = command("export", "--project=job", "--tier=L4", "--out=out")
    assert (status, error.strip().endswith("there is no task of L4")) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_budget_that_the_oracle_cannot_keep_to_is_refused(command, tmp_path):
    flags = ["--transcripts", "--tier=F1", "--level=1", "--budget=2", "--tasks=1", "--seed=1", "--out=out"]
    status, _, error = command("export", *flags)
    assert (status, "in 2 calls; raise --budget" in error) == (2, True)
    assert not any((tmp_path / "out").iterdir())


@pytest.mark.parametrize("levels", ["3-1", "two", "1-", ""])
def test_levels_that_are_no_range_are_refused(levels, command, capsys):
    with pytest.raises(SystemExit):
        command("export", f"--level={levels}", "--tasks=1", "--seed=1", "--out=out")
    assert "a rising range" in capsys.readouterr().err


@pytest.mark.release
@pytest.mark.parametrize("tier", ["L4", "T1", "A1", "A2", "D1", "F1"])
def test_a_task_without_a_level_comes_back_whole_and_its_oracle_earns_1(tier, sandbox):
    task = next(fresh_tasks([tier], 2))
    key = key_for_tools(task)
    back = task_of(key)
    assert (back, back.key, back.given, back.notes) == (task, task.key, task.given, dict(task.notes))
    assert steelenv.Reward()([families()[task.family].oracle_answer(task, sandbox)], key=[key]) == [1]
