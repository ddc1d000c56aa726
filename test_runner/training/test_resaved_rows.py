"""Rows and keys that have been through a user's own tools, such as pandas or jq."""

import json
import math
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from steelenv import Curriculum, Environment, InputError, Reward
from steelenv.training.keys import key_for_tools, task_of
from steelenv.training.stored_rows import episode_of_row, list_rows
from test_runner.training.rows import calls_of, row_at

STORED = Path(__file__).parents[1] / "stored" / "key-2"


@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_key_of_format_2_grades_whatever_the_order_of_its_fields(sort_keys):
    key = json.dumps(json.loads((STORED / "key.json").read_text()), sort_keys=sort_keys, indent=1)
    assert Reward()([(STORED / "oracle.json").read_text()], key=[key]) == [1]


def test_a_key_whose_files_are_in_another_order_is_refused():
    record = json.loads(key_for_tools(task_of("J65864-G1W-D1")))
    record["files"]["given"] = dict(reversed(record["files"]["given"].items()))
    with pytest.raises(InputError, match="its files are in another order"):
        task_of(json.dumps(record))


@pytest.mark.parametrize("number", [float, np.int64, np.float32])
def test_a_rows_whole_numbers_may_be_of_any_type(number):
    exported = row_at("F1")
    row = exported | {name: number(exported[name]) for name in ("budget", "level", "size")}
    assert Environment().reset(key=row["key"], budget=row["budget"]) == row["prompt"][0]["content"]
    assert Reward()([row["messages"]], key=[row["key"]], budget=[row["budget"]]) == [1]
    curriculum = Curriculum("F1")
    curriculum.record(row, np.ones(4))
    assert curriculum.level == 2


def test_a_stored_rows_budget_may_be_a_float(tmp_path):
    row = {name: row_at("F1")[name] for name in ("task_id", "tier", "level", "size", "prompt", "key")}
    pq.write_table(pa.Table.from_pylist([row | {"budget": 9.0}]), tmp_path / "train-00000.parquet")
    (listed,) = list_rows(tmp_path)
    assert episode_of_row(listed.file, listed.number, listed.task_id, "full").calls_left == 9


@pytest.mark.parametrize("budget", [31.5, math.inf, "32", True])
def test_a_budget_that_is_no_whole_number_is_refused(budget):
    with pytest.raises(InputError, match="a budget is a whole number"):
        Environment().reset(**row_at("F1") | {"budget": budget})


def test_nan_is_a_missing_value():
    row, environment = row_at("F1"), Environment()
    environment.reset(**row | {"budget": math.nan})
    for name, arguments in calls_of(row):
        getattr(environment, name)(**arguments)
    assert environment.reward == 1
    with warnings.catch_warnings(action="error"):
        assert Reward()(["42", row["oracle"]], key=[math.nan, row["key"]]) == [None, 1]


def test_a_reward_of_nan_is_no_failure():
    curriculum = Curriculum("T1", first_level=3)
    curriculum.record({"tier": "T1", "level": 3, "size": 4}, np.array([np.nan, 1], dtype=np.float32))
    assert [group.solved for group in curriculum.recent] == [1]
