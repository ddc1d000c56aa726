"""The reward function for verl, and its columns. verl itself is not needed."""

import json

import datasets
import numpy as np
import pytest

import steelenv
from steelenv.errors import HarnessError, InputError
from steelenv.families.modelling.family import Modelling
from steelenv.training.verl import compute_score, verl_row
from test_runner.training.rows import row_at
from test_runner.training.test_harbor import WRONG_HOLE


def score(text, key=None, **options):
    row = row_at("L3")
    facts = {"task_id": row["task_id"], "num_turns": None} | options.pop("facts", {})
    return compute_score(
        data_source="steelenv/L3",
        solution_str=text,
        ground_truth=key or row["key"],
        extra_info=facts,
        **options,
    )


def test_it_gives_what_reward_gives():
    row = row_at("L3")
    wrong = f"<think>Hm.</think>```python\n{row['oracle']}{WRONG_HOLE}```"
    [partial] = steelenv.Reward()([wrong], key=[row["key"]])
    assert 0 < partial < 1
    assert score(row["oracle"], reward_router_address=None) == {"score": 1, "acc": 1}
    assert score(wrong) == {"score": partial, "acc": 0}
    assert score(wrong, strict=True) == score("") == {"score": 0, "acc": 0}


def test_written_calls_are_played_within_the_rows_budget():
    row = row_at("L3")
    look = json.dumps({"name": "read_pdf_page", "arguments": {}})
    build = json.dumps({"name": "run_cadquery", "arguments": {"code": row["oracle"]}})
    assert score(look * 9 + build, facts={"budget": np.int64(10)})["score"] == 1
    assert score(look * 9 + build, facts={"budget": np.int64(9)})["score"] == 0


def test_a_damaged_key_raises_and_is_named():
    with pytest.raises(InputError, match=f"row {row_at('L3')['task_id']}: the key"):
        score("", key=row_at("L3")["key"][:-9])


def test_a_fault_of_ours_is_tried_once_more_and_then_raised(monkeypatch):
    faults, grade = [HarnessError("the disk is full")] * 3, Modelling.grade

    def fail_at_first(*arguments):
        if faults:
            raise faults.pop()
        return grade(*arguments)

    monkeypatch.setattr(Modelling, "grade", fail_at_first)
    with pytest.raises(HarnessError, match="the disk is full"):
        score(row_at("L3")["oracle"])
    assert score(row_at("L3")["oracle"])["score"] == 1
    assert not faults


def test_a_rows_prompt_has_a_mark_for_each_picture():
    prompt = [{"role": "user", "content": "Model it."}]
    row = verl_row({"task_id": "T1", "tier": "H4", "prompt": prompt, "images": [b"", b""], "key": "{}"})
    assert row["prompt"] == [{"role": "user", "content": "<image><image>Model it."}]
    assert row["reward_model"]["ground_truth"] == "{}"


@pytest.mark.release
def test_an_export_loads_as_verl_loads_it_and_its_oracles_score_1(command, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)  # It would report the load.
    assert (
        command("export", "--format=verl", "--tier=L1,L3", "--level=1", "--tasks=2", "--seed=1", "--out=out")[
            0
        ]
        == 0
    )
    file = str(tmp_path / "out" / "train-00000.parquet")
    rows = datasets.load_dataset("parquet", data_files=file, cache_dir=str(tmp_path / "cache"))["train"]
    assert [row["prompt"][0]["content"].count("<image>") for row in rows] == [0, 1]
    for row in rows:
        truth = row["reward_model"]["ground_truth"]
        assert compute_score(row["data_source"], row["oracle"], truth, row["extra_info"])["score"] == 1
    assert "pkg://steelenv.training.verl" in (tmp_path / "out" / "README.md").read_text()
