"""Verdicts and rewards for a batch."""

import gc
import json
import pickle
import subprocess
import sys
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

import steelenv
from steelenv import Episode, HarnessError, InputError, Reward, grade_batch
from steelenv.contract.discovery import family_named
from steelenv.families.modelling.scripts import right_code
from steelenv.oracle.edits import resized
from steelenv.oracle.reading import holes_of
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import RaisedError
from steelenv.steel.tiers import L0, TIERS
from steelenv.training import batches


@cache
def task(tier="L0"):
    return next(task for task in steelenv.load_tasks(tier=tier) if task.pieces[0].holes)


def right(tier="L0"):
    return right_code(task(tier).pieces, TIERS[tier])


def exported_key():
    return json.dumps(family_named("modelling").export_key(task()))


def reamed():
    """Return a script whose holes are too wide, which scores 6/7."""
    (piece,) = task().pieces
    return right_code([resized(piece, {entry: entry[1].diameter + 0.3 for entry in holes_of(piece)})], L0)


@pytest.fixture
def functions_called(monkeypatch):
    """Return a list that gets the name of each function that the sandbox is asked to call."""
    asked = []
    call = Sandbox.call

    def spy(self, job, *arguments, **options):
        asked.append(job.function)
        return call(self, job, *arguments, **options)

    monkeypatch.setattr(Sandbox, "call", spy)
    return asked


@pytest.mark.slow
def test_verdicts_come_in_order_however_a_task_is_named():
    slow = f"import time; time.sleep(1)\n{right()}"
    samples = [(task(), slow), (task().id, reamed()), (exported_key(), ""), (task("L5"), right("L5"))]
    verdicts = grade_batch(iter(samples))
    assert [(v.reward, v.gate, v.failed) for v in verdicts] == [
        (1, None, set()),
        (6 / 7, None, {"hole_diameters"}),
        (0, "builds", set()),
        (1, None, set()),
    ]
    assert list(verdicts[3].verdicts) == [piece.mark for piece in task("L5").pieces]
    assert grade_batch([]) == []


def test_the_longest_scripts_are_started_first_and_the_rewards_keep_their_order(monkeypatch):
    started, grade = [], batches._grade

    def spy(task, rollout, *settings):
        started.append("call" if rollout.calls else rollout.script)
        return grade(task, rollout, *settings)

    monkeypatch.setattr(batches, "_grade", spy)
    monkeypatch.setattr(batches, "cores", lambda: 1)
    call = {"function": {"name": "run_cadquery", "arguments": {"code": right()}}}
    completions = ["# a", [{"role": "assistant", "tool_calls": [call]}], "# a longer one", "# a"]
    assert Reward()(completions, task_id=[task().id] * 4) == [0, 1, 0, 0]
    assert started == ["call", "# a longer one", "# a"]


BAD_CODE = {
    "while True: pass": " seconds",  # of the processor or, on a busy machine, of the clock
    "import ctypes; ctypes.string_at(0)": "crashed",
    "hoard = bytearray(8 << 30)": "ran out of memory",
    "import os; os._exit(0)": "before it gave a result",
    "result = (": "SyntaxError",
    "result = 7": "holds no solid",
    "import steelenv": "steelenv",
    "\0\ud800": "null",
    "#" * 200_001: "longer than 200,000",
}


@pytest.mark.slow
def test_bad_code_scores_nothing_and_costs_only_itself():
    first, *verdicts, last = grade_batch(
        [(task(), code) for code in (right(), *BAD_CODE, reamed())], seconds=4
    )
    assert (first.reward, last.reward) == (1, 6 / 7)
    for verdict, cause in zip(verdicts, BAD_CODE.values(), strict=True):
        assert (verdict.gate, verdict.reward) == ("builds", 0)
        assert cause in verdict.reason


def test_a_bad_sample_gets_its_error_and_costs_only_itself():
    key = json.loads(exported_key())
    bad = [
        (("J1-p1-L9", ""), "there is no task J1-p1-L9"),
        ((task(), None), "its code as a string"),
        ((None, ""), "must be a task"),
        ("text", "must be a task"),
        (("{", ""), "this is not JSON"),
        (("{}", ""), "steelenv did not write it"),
        ((json.dumps(key | {"family": "welding"}), ""), "there is no family 'welding'"),
        ((json.dumps(key | {"format": 4}), ""), "upgrade steelenv"),
        ((json.dumps(key | {"tier": "L3"}), ""), "its checksum is wrong"),
        (
            (json.dumps(key | {"nc1": [key["nc1"][0].replace("\n", "\n** x\n", 1)]}), ""),
            "its checksum is wrong",
        ),
        ((json.dumps(key | {"tier": "L9"}), ""), "there is no tier"),
        ((json.dumps(key | {"nc1": key["nc1"] * 2}), ""), "does not hold"),
        ((json.dumps(key | {"nc1": [key["nc1"][0][:-9]]}), ""), "EN"),
    ]
    *errors, verdict = grade_batch([*(sample for sample, _ in bad), (task(), right())])
    assert verdict.solved
    for error, (_, cause) in zip(errors, bad, strict=True):
        assert isinstance(error, InputError)
        assert cause in str(error)


def test_a_fault_of_the_grader_is_an_error_and_never_a_zero(monkeypatch):
    call = Sandbox.call

    def failing(self, job, *arguments, **options):
        if job.function == "grade_list":
            error = RaisedError("exited")
            error.output = "ZeroDivisionError"
            raise error
        return call(self, job, *arguments, **options)

    monkeypatch.setattr(Sandbox, "call", failing)
    completions = [right("L5"), right()]
    ids = [task("L5").id, task().id]
    error, verdict = grade_batch(zip(ids, completions, strict=True))
    assert type(error) is HarnessError
    assert verdict.solved
    with pytest.warns(UserWarning, match="the grader failed: ZeroDivisionError"):
        assert Reward()(completions, task_id=ids) == [None, 1]
    monkeypatch.undo()
    assert Reward()(completions, task_id=ids) == [1, 1]


@pytest.mark.parametrize(
    ("tier", "then"),
    [
        ("L0", "result = result.translate((5, 5, 5)).faces('>Z').workplane().rect(9, 9).extrude(3)"),
        ("L0", "result = [result, result.translate((0, 0, 99))]"),
        ("L5", "result = result[1:]"),
        ("L5", "result = [cq.Solid.makeBox(1, 1, 1 + n) for n in range(41)]"),
    ],
)
def test_a_verdict_is_that_of_an_episode(tier, then):
    code = f"{right(tier)}\n{then}"
    with Episode(task(tier)) as episode:
        episode.call("run_cadquery", code=code)
    (verdict,) = grade_batch([(task(tier), code)])
    assert not verdict.solved
    assert verdict.reward == episode.verdict.reward
    assert verdict.gate == episode.verdict.gate
    assert verdict.checks == episode.verdict.checks


def test_threads_each_get_their_own_rewards():
    def rewards(number):
        codes = [f"{code}\n# {number}" for code in (right(), reamed(), "")]
        return Reward()(codes[number % 3 :] + codes[: number % 3], task_id=[task().id] * 3)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(rewards, range(6))) == [[1, 6 / 7, 0], [6 / 7, 0, 1], [0, 1, 6 / 7]] * 2


def test_both_rewards_are_called_as_trl_calls_them_and_build_each_script_once(functions_called):
    texts = [f"Here it is.\n```python\n{code}\n# once\n```" for code in (right(), reamed(), reamed())]
    batch = {
        "prompts": [[{"role": "user", "content": "..."}]] * 3,
        "completions": [[{"role": "assistant", "content": text}] for text in texts],
        "completion_ids": [[1]] * 3,
        "trainer_state": None,
        "key": [exported_key()] * 3,
        "task_id": ["of an export"] * 3,
    }
    share, strict = pickle.loads(pickle.dumps([Reward(), Reward(strict=True)]))
    assert share(**batch) == [1, 6 / 7, 6 / 7]
    assert strict(**batch) == [1, 0, 0]
    assert sorted(functions_called) == ["grade", "grade", "run_script", "run_script"]
    assert (share.__name__, strict.__name__) == ("steelenv_checks", "steelenv_solved")


def test_a_row_of_another_dataset_gets_no_reward_and_no_warning():
    with warnings.catch_warnings(action="error"):
        assert Reward()(
            [right(), "42", right()], key=[None, None, exported_key()], task_id=[task().id, None, None]
        ) == [1, None, 1]


@pytest.mark.parametrize(
    ("options", "columns", "cause"),
    [
        ({}, {}, "needs a `key` or a `task_id`"),
        ({}, {"key": []}, "not as many values of `key`"),
        ({"seconds": 0}, {"key": ["{}"]}, "seconds must be"),
        ({"sandbox": "none"}, {"key": ["{}"]}, "there is no sandbox"),
        ({"project": "no such folder"}, {"task_id": ["a"]}, "no such folder"),
    ],
)
def test_a_wrong_set_up_is_raised(options, columns, cause):
    with pytest.raises(InputError, match=cause):
        Reward(**options)([""], **columns)


def test_a_projects_tasks_are_found_by_id(tmp_path):
    steelenv.write_nc1(task().pieces[0], tmp_path / "own.nc1")
    (own,) = steelenv.load_tasks(tier="L1", project=tmp_path)
    assert Reward(project=tmp_path)([right()], task_id=[own.id]) == [1]


def test_nothing_of_a_batch_is_kept():
    kept = weakref.ref(grade_batch([(task(), right())])[0])
    gc.collect()
    assert kept() is None


@pytest.mark.slow
def test_the_trainers_process_loads_no_kernel():
    script = (
        f"import steelenv, sys; print(steelenv.Reward()([sys.stdin.read()], task_id=[{task().id!r}]), "
        "{'cadquery', 'OCP'} & {*sys.modules})"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=right(), text=True) == "[1.0] set()\n"
    )


def test_a_key_of_format_1_still_grades():
    folder = Path(__file__).parents[1] / "stored" / "key-1"
    (verdict,) = grade_batch([((folder / "key.json").read_text(), (folder / "oracle.py").read_text())])
    assert verdict.solved
