"""An episode with no tools hands in one answer, in any family."""

from contextlib import closing

import pytest

from steelenv import Reward, shell
from steelenv.contract.discovery import family_named
from steelenv.errors import HarnessError, InputError
from steelenv.families.modelling import grade
from steelenv.records import read_lines
from steelenv.registry import find_task
from steelenv.runner.agents.agent import Agent
from steelenv.runner.results.answers import Opening, build_answer
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.settings import Settings
from steelenv.runner.run import Run

PLATE = "J47182-p1327-L0"
FITUP = "J10147-B69-F1"
BOX = "result = cq.Workplane().box(200, 100, 6)"
RAISES = "result = undefined_name"
OTHER_TASKS = ["J30302-B1036-A1", "J65864-G1W-D1", "J36471-16-T1"]
OVERLAYS = {"L0": 4, "A1": 2}
"""So many of the answers get a picture. A box stops at a gate of an assembly, which then draws none."""


class Answerer(Agent):
    """It gives each repeat the next of its answers."""

    harness = "own"

    def __init__(self, answers):
        self.answers = answers
        self.asked = 0

    def opening(self, task, sandbox):
        return Opening(prompt="Answer once.", pictures=(b"first", b"second"))

    def play(self, task, episode, check_may_spend):
        self.asked += 1
        episode.hand_in(self.answers[episode.transcript.repeat - 1], "submitted")


@pytest.fixture
def play(tmp_path, sandbox):
    """Return a function that plays a run, or resumes it, and gives its rows in the order of their repeats."""

    def play(task, agent):
        repeats = len(agent.answers)
        settings = Settings(model="m", harness=agent.harness, isolation="full", budget=None, repeats=repeats)
        with closing(Run(agent, RunFolder(tmp_path / "run", settings, resume=True), sandbox)) as run:
            run.folder.plan([task])
            list(run.play([(task, repeat) for repeat in range(1, repeats + 1)]))
        return sorted(read_lines(tmp_path / "run/results.jsonl"), key=lambda row: row["repeat"])

    return play


def answer_file(folder, content):
    folder.mkdir()
    (folder / shell.ANSWER).write_bytes(content)
    return folder / shell.ANSWER


def labels(run):
    return {label["repeat"]: label for label in read_lines(run / "labels.jsonl")}


@pytest.mark.parametrize(
    "task_id", [PLATE, FITUP, *(pytest.param(each, marks=pytest.mark.release) for each in OTHER_TASKS)]
)
def test_an_answer_gets_one_grade_by_every_road(task_id, play, sandbox, tmp_path, command):
    task = find_task(task_id)
    family = family_named(task.family)
    texts = [family.oracle_answer(task, sandbox), BOX, RAISES]
    files = [answer_file(tmp_path / str(number), text.encode()) for number, text in enumerate(texts)]

    rows = play(task, Answerer([*texts, *files, None]))

    assert [row["error"] for row in rows] == [None] * 7
    assert [row["solved"] for row in rows] == [True, False, False, True, False, False, False]
    rewards = Reward()(texts, task_id=[task_id] * 3)
    assert [row["reward"] for row in rows] == [*rewards, *rewards, 0]
    if family.has_shell_form:
        by_shell = [shell.grade_folder(task, sandbox, file.parent).text for file in files]
        assert [row["verdict"] for row in rows[3:6]] == by_shell
    assert str(tmp_path) not in str(rows)
    assert command("regrade", "run")[:2] == (0, "Graded again: 7. Changed: 0.\n")

    assert command("report", "run", "--out", "site")[0] == 0
    found = labels(tmp_path / "run")
    assert found[2]["mode"] == found[5]["mode"]
    for repeat in (3, 6):
        assert ("not JSON" if task_id == FITUP else "undefined_name") in found[repeat]["evidence"]
        assert found[repeat]["mode"] != "E7"
    if task.tier in OVERLAYS:
        (page,) = (tmp_path / "site/tasks").glob("*.html")
        episodes = page.read_text().split('<section class="episode"')[1:]
        assert sum('class="overlay"' in episode for episode in episodes) == OVERLAYS[task.tier]


def test_the_opening_and_the_answer_are_saved(play, tmp_path):
    (row,) = play(find_task(PLATE), Answerer([RAISES]))
    folder = tmp_path / "run" / row["folder"]
    start, answer, built = read_lines(folder / "transcript.jsonl")
    assert (start["prompt"], start["tools"]) == ("Answer once.", [])
    assert [(folder / name).read_bytes() for name in start["images"]] == [b"first", b"second"]
    assert answer["text"] == RAISES
    assert list(built["submission"]) == list(row["submission"])
    assert (row["turns"], row["tool_calls"], row["stop"]) == (1, 0, "submitted")
    assert row["seconds"] == answer["seconds"]


def test_odd_answers_score_nothing_and_are_no_errors(play, tmp_path):
    link = tmp_path / "link.py"
    link.symlink_to(answer_file(tmp_path / "box", BOX.encode()))
    (tmp_path / "notes.txt").write_text(BOX)
    binary = answer_file(tmp_path / "binary", b"\xff\xfe\0\1")
    odd = ["", "\0", "x = '\ud800'", "#" * 200_001, link, binary, tmp_path / "notes.txt", tmp_path / "no.py"]
    rows = play(find_task(PLATE), Answerer(odd))
    assert [(row["error"], row["reward"]) for row in rows] == [(None, 0)] * len(odd)


def test_a_file_is_run_as_the_bytes_that_it_holds(play, sandbox, tmp_path):
    task = find_task(PLATE)
    script = (
        f"# coding: latin-1\nassert len('é') == 1\n{family_named('modelling').oracle_answer(task, sandbox)}"
    )
    (row,) = play(task, Answerer([answer_file(tmp_path / "work", script.encode("latin-1"))]))
    assert row["solved"]


def test_a_fault_in_building_is_no_zero_and_the_answer_is_not_asked_for_again(
    play, sandbox, monkeypatch, command
):
    def break_down(*_):
        raise HarnessError("the sandbox has died")

    task = find_task(PLATE)
    agent = Answerer([family_named("modelling").oracle_answer(task, sandbox)])
    with monkeypatch.context() as patch:
        patch.setattr(grade, "build_solids", break_down)
        (row,) = play(task, agent)
    assert (row["error"], row["reward"]) == ("the sandbox has died", None)
    assert command("regrade", "run")[1] == "Graded again: 0. Changed: 0.\n"

    assert play(task, agent)[0]["solved"]
    assert agent.asked == 1


@pytest.mark.parametrize("events_kept", [2, 3])
def test_a_kill_after_the_answer_resumes_without_the_agent(events_kept, play, sandbox, tmp_path):
    task = find_task(PLATE)
    script = family_named("modelling").oracle_answer(task, sandbox)
    agent = Answerer([answer_file(tmp_path / "work", script.encode())])
    (before,) = play(task, agent)
    transcript = tmp_path / "run" / before["folder"] / "transcript.jsonl"
    lines = transcript.read_bytes().splitlines(keepends=True)
    transcript.write_bytes(b"".join(lines[:events_kept]) + b'{"event": "bui')
    (tmp_path / "run/results.jsonl").unlink()
    agent.answers[0].unlink()

    assert play(task, agent) == [before]
    assert agent.asked == 1


def test_a_damaged_task_is_not_blamed_on_a_file(sandbox, tmp_path, monkeypatch):
    def refuse(*_):
        raise InputError("the key is damaged")

    monkeypatch.setattr(grade, "read_answer", refuse)
    file = answer_file(tmp_path / "work", BOX.encode())
    with pytest.raises(InputError, match="the key is damaged"):
        build_answer(find_task(PLATE), sandbox, {"text": BOX, "file": file.name}, file.parent)
