"""Which of a run's settings keep rows of the leaderboard apart, and how a sample is shown."""

import json
from dataclasses import asdict
from html import escape

import pytest

from steelenv.records import line
from steelenv.report.conditions import short_hash
from steelenv.runner.results.settings import Settings

SYSTEM = "Think <b>hard</b>.\nThen build."


@pytest.fixture
def run(invent, tmp_path):
    """Write a run of the model `m`, in today's format and with these settings."""

    def run(name, tasks, **settings):
        invent(name, tasks, model="m")
        file = tmp_path / name / "run.json"
        defaults = asdict(Settings(model="m", harness="own", isolation="full", budget=None))
        file.write_bytes(line(json.loads(file.read_bytes()) | {"format": 3, "settings": defaults | settings}))
        return name

    return run


def names(found):
    return [entry["name"] for entry in found["leaderboard"]]


@pytest.mark.parametrize(
    ("settings", "remark"),
    [
        ({"model_settings": {"temperature": 0.7, "seed": 1}}, "seed 1, temperature 0.7"),
        ({"model_settings": {"extra_body": {"top_k": 2}}}, "extra_body " + short_hash('{"top_k": 2}')),
        ({"headers": {"X-Route": "fast"}}, "header x-route fast"),
        ({"headers": {"Authorization": "[redacted]"}}, "header authorization [redacted]"),
        ({"system": SYSTEM}, f"system prompt {short_hash(SYSTEM)}"),
        ({"pictures": 0}, "pictures 0"),
        ({"picture_size": 2.5}, "picture size 2.5 MP"),
        ({"single_turn": True}, "turns 1"),
    ],
)
def test_a_setting_that_changes_an_episode_makes_a_row_of_its_own(run, report, settings, remark):
    found = report(run("a", {"J-a-L3": "s"}), run("b", {"J-b-L3": "f"}, **settings))
    assert names(found) == ["m", f"m ({remark})"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"price": "1,2"}),
        ({"sample": 1, "sample_seed": 3}, {"ids": ["J-b-L3"]}),
        ({"model_settings": {"temperature": 1}}, {"model_settings": {"temperature": 1.0}}),
        ({"headers": {"x-key": "[redacted]"}}, {"headers": {"X-Key": "[redacted]"}}),
    ],
)
def test_any_other_difference_splits_no_row(run, report, one, other):
    assert names(report(run("a", {"J-a-L3": "s"}, **one), run("b", {"J-b-L3": "f"}, **other))) == ["m"]


def test_an_older_run_has_the_defaults(invent, run, report):
    assert names(report(invent("old", {"J-a-L3": "s"}, model="m"), run("new", {"J-b-L3": "f"}))) == ["m"]


def test_shards_are_one_set_though_each_has_its_own_server_price_and_format(run, report, tmp_path):
    shards = [
        run("a", {"J-a-L3": "s"}, shard="1/2", base_url="http://one/v1", price="1,2"),
        run("b", {"J-b-L3": "f"}, shard="2/2", base_url="http://two/v1"),
    ]
    file = tmp_path / "b" / "run.json"
    manifest = json.loads(file.read_bytes()) | {"format": 2}
    for name in ("sample", "model_settings", "headers", "picture_size", "single_turn", "price"):
        del manifest["settings"][name]
    file.write_bytes(line(manifest))
    found = report(*shards)
    assert (names(found), found["notices"]) == (["m"], [])

    warmer = run("c", {"J-b-L3": "f"}, shard="2/2", model_settings={"temperature": 1})
    assert sum("it lacks shard" in notice for notice in report("a", warmer)["notices"]) == 2


def test_a_sample_is_named_as_one_and_cannot_take_the_lead(run, report):
    sample = [run(f"s{n}", {f"J-{n}-L3": "s"}, sample=2, shard=f"{n}/2") for n in (1, 2)]
    listed = run("listed", {"J-1-L3": "f"}, ids=["J-1-L3"])
    found = report(*sample, listed, run("whole", {"J-1-L3": "s", "J-2-L3": "f", "J-3-L3": "f"}))
    subsets = [entry["subset"] for entry in found["leaderboard"]]
    assert subsets == [None, {"by": "sample", "tasks": 2}, {"by": "ids", "tasks": 1}]
    assert all(words in found["out"] for words in ("sample of 2", "1 listed task ", "below the others"))
    assert "partial" not in found["out"]


def test_a_system_prompt_is_shown_as_text(stored, report, tmp_path):
    manifest = json.loads((stored / "run.json").read_bytes())
    manifest["settings"]["system"] = SYSTEM
    (stored / "run.json").write_bytes(line(manifest | {"format": 3}))
    assert report(stored, html=True)["runs"][0]["system"] == SYSTEM
    page = (tmp_path / "steelenv-report" / "index.html").read_text()
    assert f"System prompt {short_hash(SYSTEM)}</summary><pre>{escape(SYSTEM)}</pre>" in page


@pytest.mark.parametrize("settings", [{"model_settings": [1]}, {"headers": {"a": 1}}, {"system": 3}])
def test_a_damaged_setting_is_named_and_costs_no_row(run, report, settings):
    found = report(run("a", {"J-a-L3": "s"}, **settings), is_whole=False)
    assert next(iter(settings)) in found["notices"][0]
    assert found["leaderboard"][0]["overall"]["solved"] == 1


def test_calls_and_time_that_were_spent_out_of_sight_are_not_known(invent, report):
    tasks = {"J-a-L3": "s"}
    far = invent("far", tasks, harness="predictions", tool_calls=0, seconds=0)
    found = report(far, invent("shell", tasks, harness="command", tool_calls=0), invent("ours", tasks))
    costs = {entry["name"]: entry["efficiency"]["per_right_piece"] for entry in found["leaderboard"]}
    assert (costs["far"]["calls"], costs["far"]["seconds"], costs["shell"]["calls"]) == (None, None, None)
    assert [point["entrant"] for point in found["frontier"]["points"]] == ["ours"]
    assert report(far, html=True)["frontier"] is None
