"""A file of predictions is read however its user has saved it, or refused with its line."""

import json

import pytest

from steelenv.errors import InputError
from steelenv.runner.agents.predictions.file import read_predictions

pytestmark = pytest.mark.quick

FIRST = {"task_id": "a-L0", "completion": "```python\nresult = 'Ø\u2028'\n```", "model": "org/m"}
SECOND = {"task_id": "b-L0", "completion": "No.", "model": "org/m"}


def lines(*records, end="\n", **options):
    return "".join(json.dumps(record, **options) + end for record in records)


def renamed(**names):
    return lines(
        *({names.get(name, name): value for name, value in each.items()} for each in (FIRST, SECOND))
    )


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "preds.jsonl"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_predictions(path, "preds.jsonl")

    return read


@pytest.mark.parametrize(
    "content",
    [
        lines(SECOND, FIRST).rstrip(),
        lines(FIRST, SECOND, end="\r\n\r\n", ensure_ascii=False).encode("utf-8-sig"),
        lines(FIRST, SECOND, ensure_ascii=False).encode("utf-16"),
        lines(FIRST, SECOND, indent=2),
        json.dumps([FIRST, SECOND], indent=2),
        json.dumps({"a-L0": FIRST, "b-L0": {"completion": "No.", "model": "org/m"}}),
        renamed(task_id="instance_id", completion="response", model="model_name_or_path"),
        lines(
            FIRST | {"task_id": " a-L0 ", "script": None, "answer": "the key", "score": float("nan")}, SECOND
        ),
    ],
    ids=["other order", "Windows", "PowerShell", "indented", "list", "by id", "other names", "other fields"],
)
def test_every_way_of_saving_gives_the_same_predictions(content, read):
    found = read(content)
    assert found.by_task["a-L0"][0].completion == FIRST["completion"]
    assert (found.model, found.digest) == ("org/m", read(lines(FIRST, SECOND)).digest)


def test_another_answer_or_order_of_repeats_is_another_digest(read):
    again = FIRST | {"completion": "Yes."}
    assert (
        len({read(lines(*each)).digest for each in ([FIRST], [again], [FIRST, again], [again, FIRST])}) == 4
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n", "it holds no prediction"),
        (lines(FIRST) + '{"task_id": "b-L0"\n' + lines(SECOND), "line 2: this is not JSON"),
        (lines(FIRST, SECOND)[:-4], "line 2: this is not JSON: Unterminated"),
        ('[\n{"task_id": "a"},\n{"task_id": b}\n]', "line 3: this is not JSON"),
        ("task_id,script\n", "line 1: this is not JSON"),
        ("[" * 100_000, "line 1: maximum recursion"),
        ('{"a-L0": "x", "a-L0": "y"}', "the key 'a-L0' twice"),
        (lines(FIRST, 7), "line 2: it is not a JSON object"),
        (lines({"script": ""}), "line 1: it has no `task_id`"),
        (lines({"id": 7, "script": ""}), "its `id` is not text"),
        (json.dumps([FIRST, {"task_id": "b", "text": ""}]), "item 2: it has no `script` and no `completion`"),
        (lines({"task_id": "a", "response": "", "answer": ""}), "both `response` and `answer`"),
        (lines({"task_id": "a", "script": ["x"]}), "its `script` is not text"),
        (lines({"task_id": "a", "response": {"choices": []}}), "neither text nor a list of messages"),
        (lines(FIRST | {"completion": ["one", "two"]}), "neither text nor a list of messages"),
        (lines(FIRST | {"completion": [{"content": 7}]}), "neither text nor a list of messages"),
        (lines(FIRST | {"completion": [{"role": "user", "content": ""}]}), "no message whose role"),
        (lines(FIRST | {"usage": 12}), "its `usage` is not a JSON object"),
        (lines(FIRST | {"usage": {"cost": -1}}), "`cost` is -1"),
        (lines(FIRST, SECOND | {"model": "other"}), "line 2: its model is 'other'"),
    ],
    ids=lambda value: value[:40],
)
def test_damage_is_named_in_one_line(content, message, read):
    with pytest.raises(InputError, match=r"^preds\.jsonl: [^\n]*$") as raised:
        read(content)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 100.0, "output_tokens": 7, "cache_read_tokens": 60, "cost": float("nan")},
        {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 60}},
        {"input_tokens": 40, "output_tokens": 7, "cache_read_input_tokens": 60},
    ],
    ids=["ours", "OpenAI", "Anthropic"],
)
def test_usage_counts_cached_tokens_in_the_input(usage, read):
    assert read(lines(FIRST | {"usage": usage})).by_task["a-L0"][0].usage == {
        "input_tokens": 100,
        "output_tokens": 7,
        "cache_read_tokens": 60,
        "cache_write_tokens": 0,
        "cost": None,
    }


def test_a_models_name_is_no_path_and_keeps_two_models_apart(read):
    paths = ["/home/ann/a/final/", "/home/ann/b/final", "C:\\Users\\ann\\final", "../final"]
    names = {read(lines(FIRST | {"model": path})).model for path in paths}
    assert [name.rpartition("-")[0] for name in names] == ["final"] * 4
    unnamed = {read(lines({"task_id": "a-L0", "script": script})).model for script in "xy"}
    assert [name.rpartition("-")[0] for name in unnamed] == ["preds"] * 2
