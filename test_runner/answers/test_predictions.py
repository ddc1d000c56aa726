"""`--steelenv-model=predictions:FILE` grades answers that were made elsewhere, as an ordinary run."""

import json

import pytest

from steelenv import Reward, load_tasks, make_task
from steelenv.contract.discovery import family_named
from steelenv.levels import id_of
from steelenv.records import read_lines
from steelenv.registry import find_task

PLATE = "J47182-p1327-L0"
FITUPS = ["J10147-B69-F1", "J34060-B47-F1"]
MODEL = "--steelenv-model=predictions:preds.jsonl"


@pytest.fixture
def right(sandbox):
    """Return a function that gives the line of a task's right answer."""

    def right(task, **fields):
        task = find_task(task) if isinstance(task, str) else task
        return {
            "task_id": task.id,
            "script": family_named(task.family).oracle_answer(task, sandbox),
            **fields,
        }

    return right


def save(folder, records):
    (folder / "preds.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))


@pytest.fixture
def grade(pytester):
    """Return a function that saves a file, and grades it. A fit-up needs no CAD kernel, and so is quick."""

    def grade(records, *flags):
        save(pytester.path, records)
        return pytester.runpytest(MODEL, "--steelenv-out=out", *flags)

    return grade


def rows(pytester):
    return {(row["task_id"], row["repeat"]): row for row in read_lines(pytester.path / "out/results.jsonl")}


@pytest.mark.parametrize(
    ("fields", "stop"),
    [
        ({"completion": "```python\n{}\n```"}, "submitted"),
        ({"completion": "```python\n{}\nresult = result.", "finish_reason": "length"}, "truncated"),
    ],
)
def test_a_completion_gets_the_reward_that_training_gives_it(fields, stop, evaluate, right, tmp_path):
    text = fields["completion"].format(right(PLATE)["script"])
    chat = [{"role": "user", "content": "result = 1"}, {"role": "assistant", "content": text}]
    save(tmp_path, [fields | {"task_id": PLATE, "completion": chat}])

    (row,) = evaluate("predictions:preds.jsonl", [PLATE])

    assert [row["reward"]] == Reward()([chat], task_id=[PLATE]) == [float(stop == "submitted")]
    assert (row["stop"], row["turns"], row["tool_calls"], row["api_calls"]) == (stop, 1, 0, 0)
    assert set(row["usage"].values()) == {None}


def test_a_kill_before_the_answer_does_not_count_its_usage_twice(evaluate, right, tmp_path):
    save(tmp_path, [right(FITUPS[0], usage={"input_tokens": 10, "output_tokens": 5, "cost": 0.25})])
    (before,) = evaluate("predictions:preds.jsonl", FITUPS[:1])
    transcript = tmp_path / "run" / before["folder"] / "transcript.jsonl"
    transcript.write_bytes(b"".join(transcript.read_bytes().splitlines(keepends=True)[:-2]))
    (tmp_path / "run/results.jsonl").unlink()

    (after,) = evaluate("predictions:preds.jsonl", FITUPS[:1])

    assert after["solved"]
    assert after["usage"]["cost"] == evaluate.run.spent["cost"] == 0.25


def test_the_file_chooses_the_tasks_the_repeats_and_the_name(grade, right, pytester, command, monkeypatch):
    monkeypatch.chdir(pytester.path)
    wrong = {"task_id": FITUPS[1], "completion": "I do not know."}
    records = [right(FITUPS[0], model="/home/ann/step-9"), wrong, right(FITUPS[0]), right(FITUPS[1])]

    result = grade(records)

    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["! The file names 2 of the 72 tasks of its tiers*--steelenv-tier=F1*"])
    failed = rows(pytester)[FITUPS[1], 1]
    assert (failed["solved"], failed["harness"], failed["model"][:7]) == (False, "predictions", "step-9-")
    assert command("report", "out", "--out", "site")[0] == 0
    site = b"".join(path.read_bytes() for path in (pytester.path / "site").rglob("*.*"))
    assert b"I do not know." in site
    assert b"/home/ann" not in site

    resume = ["--steelenv-resume", "--steelenv-out=out"]
    pytester.runpytest(*resume).assert_outcomes(passed=3, failed=1)
    save(pytester.path, [records[0], right(FITUPS[1]), *records[2:]])
    pytester.runpytest(*resume).stderr.fnmatch_lines(["*its run has other settings: predictions was *"])


def test_a_selected_task_with_no_prediction_is_unsolved_and_is_said_to_be(grade, right, pytester):
    others = [task.id for task in load_tasks(tier="F1") if task.id not in FITUPS][:2]
    (pytester.path / "ids.txt").write_text("\n".join([FITUPS[0], *others]))
    records = [right(FITUPS[0]), right(FITUPS[1]), {"task_id": others[0], "completion": None}]

    result = grade(records, "--steelenv-ids=ids.txt")

    result.assert_outcomes(passed=1, failed=2)
    assert [rows(pytester)[task_id, 1]["stop"] for task_id in others] == ["no_prediction"] * 2
    result.stdout.fnmatch_lines(
        [
            "Stopped early, unsolved: no_prediction 2.",
            "! The file has no prediction for 2 of the 3 selected episodes. Each counts as unsolved*",
            "! Not graded*: 1 of the file's 3 predictions.",
        ]
    )


def test_uneven_repeats_need_the_flag(grade, right):
    records = [right(FITUPS[0]), right(FITUPS[0]), right(FITUPS[1])]
    grade(records).stderr.fnmatch_lines(["*has 2 predictions, and * has 1; give --steelenv-repeats=N*"])
    grade(records, "--steelenv-repeats=2").assert_outcomes(passed=3, failed=1)


@pytest.mark.release
def test_fresh_tasks_are_found_by_their_level_and_seed(grade, right):
    records = [right(make_task("F1", 2, 7, number=number)) for number in (3, 1)]
    result = grade(records, "--steelenv-level=2", "--steelenv-seed=7")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["! The file names 2 of the first 3 fresh tasks*--steelenv-limit."])


@pytest.mark.parametrize(
    ("task_id", "flags", "message"),
    [
        ("J47182-p1327-L9", [], f"preds.jsonl: line 2: there is no task J47182-p1327-L9; near ids: {PLATE}*"),
        (id_of("F1", 2, 7, 1), [], "*line 2*for a fresh task, give its --steelenv-level and --steelenv-seed"),
        (PLATE, ["--steelenv-seed=7"], "*line 1*the fresh ones of level 1 and seed 7"),
        (PLATE, ["--steelenv-max-cost=1"], "--steelenv-max-cost means nothing to predictions*"),
        (PLATE, ["--steelenv-climb"], "--steelenv-climb picks its own tasks*"),
        (PLATE, ["--steelenv-effort=high"], "--steelenv-effort is for a provider's model*"),
    ],
)
def test_what_cannot_be_graded_stops_the_run_before_it_has_a_folder(task_id, flags, message, grade, pytester):
    result = grade([{"task_id": each, "script": ""} for each in (FITUPS[0], task_id)], *flags)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"ERROR: steelenv: {message}"])
    assert not (pytester.path / "out").exists()
