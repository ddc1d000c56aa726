"""What the layer for verifiers rests on: an export's rows, and a loop of chat messages."""

import asyncio
import base64
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import steelenv
from steelenv.errors import InputError
from steelenv.training.chats import play
from steelenv.training.episodes import open_episode, task_of_row
from steelenv.training.stored_rows import episode_of_row, list_rows
from test_runner.training.rows import calls_of, pictures_of, row_at

COLUMNS = ("task_id", "tier", "level", "size", "prompt", "key", "budget")


def played(row, turns, **options):
    """Play these turns, each a list of calls. Return the episode, and the replies that were shown."""
    episode, remaining, shown = open_episode(task_of_row(row), row, "full"), iter(turns), []

    async def ask(messages, tools):
        assert tools == row["tools"]
        shown[:] = [message["content"] for message in messages if message["role"] == "tool"]
        if (turn := next(remaining)) is None:
            return None
        calls = [{"id": "1", "function": {"name": name, "arguments": arguments}} for name, arguments in turn]
        return {"role": "assistant", "tool_calls": calls}

    asyncio.run(play(episode, row["prompt"], ask, **options))
    return episode, shown


def store(folder, rows, columns=COLUMNS, format=2):
    table = pa.Table.from_pylist([{name: row[name] for name in columns} for row in rows])
    table = table.replace_schema_metadata({"steelenv": json.dumps({"format": format})})
    pq.write_table(table, folder / "train-00000.parquet", row_group_size=2)


def test_the_oracles_calls_get_its_pictures_and_end_at_submit():
    row = row_at("L3")
    episode, shown = played(row, [[(name, json.dumps(arguments))] for name, arguments in calls_of(row)])
    assert episode.verdict.solved
    text, picture = shown[0]
    assert text == row["messages"][2]["content"][0]
    url = picture["image_url"]["url"].removeprefix("data:image/png;base64,")
    assert base64.b64decode(url) == pictures_of(row)[0]


@pytest.mark.parametrize("last_turn", [[], None])
def test_bad_calls_are_charged_and_a_model_that_stops_keeps_its_work(last_turn):
    row = row_at("L3")
    calls = [("nonesuch", "{}"), ("run_cadquery", "{"), ("run_cadquery", json.dumps({"code": row["oracle"]}))]
    episode, _ = played(row, [calls, last_turn])
    assert (episode.done, episode.calls_left) == (False, row["budget"] - 3)
    assert episode.grade_so_far().solved


def test_without_pictures_the_replies_are_the_environments():
    row = row_at("L1")
    calls = [("run_cadquery", {"code": row["oracle"]}), ("render_part", {})]
    environment = steelenv.Environment(pictures=False)
    environment.reset(**row)
    expected = [getattr(environment, name)(**arguments) for name, arguments in calls]
    assert played(row, [calls, []], pictures=False)[1] == expected


def test_each_listed_row_opens_with_its_budget_and_a_damaged_one_costs_no_other(tmp_path):
    rows = [row_at("D1") | {"task_id": f"row{number}", "budget": number + 3} for number in range(5)]
    rows[2]["key"] = "{"
    store(tmp_path, rows)
    listed = list(list_rows(tmp_path))
    assert [row.prompt for row in listed] == [row["prompt"][0]["content"] for row in rows]
    damaged = listed.pop(2)
    episodes = [episode_of_row(row.file, row.number, row.task_id, "full") for row in listed]
    assert [episode.calls_left for episode in episodes] == [3, 4, 6, 7]
    with pytest.raises(InputError, match="row row2: the key"):
        episode_of_row(damaged.file, damaged.number, damaged.task_id, "full")
    for number in (1, 5):
        with pytest.raises(InputError, match="row row0 is no longer in its place"):
            episode_of_row(damaged.file, number, "row0", "full")


@pytest.mark.parametrize("prompt", [None, [], [{"role": "user", "content": None}]])
def test_a_stored_row_with_no_prompt_is_named_and_costs_no_other(prompt, tmp_path):
    rows = [row_at("D1") | {"task_id": f"row{number}"} for number in range(3)]
    rows[1]["prompt"] = prompt
    store(tmp_path, rows)
    with pytest.warns(UserWarning, match="row row1 is left out, since its prompt is not one message"):
        _, last = list_rows(tmp_path)
    assert last.task_id == "row2"
    assert episode_of_row(last.file, last.number, last.task_id, "full").prompt == last.prompt


def test_a_folder_that_cannot_be_played_is_refused(tmp_path):
    def refusal():
        with pytest.raises(InputError) as caught:
            list(list_rows(tmp_path))
        return str(caught.value)

    assert "there is no export here" in refusal()
    store(tmp_path, [row_at("D1")], COLUMNS[:-1])
    assert "export with --tools" in refusal()
    store(tmp_path, [row_at("D1")], format=99)
    assert "upgrade steelenv" in refusal()
    (tmp_path / "train-00000.parquet").write_bytes(b"PAR1")
    assert "it cannot be read" in refusal()
