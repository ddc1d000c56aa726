"""`--steelenv-pictures=0` offers no tool that draws, and takes only the tasks that need none."""

import json
import re
from dataclasses import replace

import pytest

from steelenv import Episode, HarnessError, InputError, load_tasks
from steelenv.api import Family, family_named
from steelenv.families.assembly import prompts as assembly_prompts
from steelenv.families.fitup import attempt as fitup_attempt
from steelenv.records import read_lines
from steelenv.registry import find_task, tiers
from steelenv.testing import FamilyConformance
from test_runner.stand_in import Turn


def names_of(episode):
    return [tool["name"] for tool in episode.tools]


def first_level(tier):
    return replace(family_named("assembly").make_task(tiers()[tier], 1, seed=5), level=1)


def test_which_frozen_tiers_need_none():
    firsts = {task.tier: task for task in reversed(load_tasks(split="test"))}
    assert {"L3", "H1", "A1", "A2", "T1"} <= firsts.keys()
    without = {tier for tier, task in firsts.items() if not family_named(task.family).needs_pictures(task)}
    assert without == {"L0", "L1", "D1", "F1"}


def test_a_family_that_says_nothing_needs_them():
    assert Family.needs_pictures(family_named("modelling"), find_task("S1-p1-L0"))


def test_a_task_that_needs_them_is_refused(drawn_job):
    with pytest.raises(InputError, match="J7-p2-L3 cannot be played without pictures"):
        Episode(load_tasks(tier="L3", project=drawn_job)[0], pictures=0)


def test_a_table_keeps_its_prompt_and_loses_the_tools_that_draw():
    episode = Episode("S1-p1-L0", pictures=0)
    assert episode.prompt == Episode("S1-p1-L0").prompt
    assert episode.call("render_part").text.startswith(
        "There is no tool 'render_part'. The tools are lookup_shape, run_cadquery, submit."
    )


def test_a_design_keeps_its_papers_as_text():
    episode = Episode(load_tasks(tier="D1")[0], pictures=0)
    assert names_of(episode) == ["list_files", "read_files", "run_python", "write_file", "submit"]


def test_a_fit_ups_drawing_is_text_alone():
    task = load_tasks(tier="F1")[0]
    episode = Episode(task, pictures=0)
    assert names_of(episode) == names_of(Episode(task))
    assert "picture" not in json.dumps(episode.tools) + episode.prompt
    assert episode.call("read_drawing").text == Episode(task).call("read_drawing", picture=True).text
    refused = episode.call("read_drawing", picture=True)
    assert refused.is_error
    assert not refused.images


@pytest.mark.parametrize("tier", ["A1", pytest.param("A2", marks=pytest.mark.release)])
def test_an_assemblys_first_level_tells_the_same_move_with_no_word_of_a_drawing(tier):
    task = first_level(tier)
    episode = Episode(task, pictures=0)
    assert names_of(episode) == ["run_cadquery", "submit"]
    assert re.search(r"Leave `.*Put both in `result`\.", Episode(task).prompt)[0] in episode.prompt
    assert not re.search("drawing|sheet|render", episode.prompt)


def test_a_picture_that_a_family_has_not_declared_is_our_fault(monkeypatch):
    monkeypatch.setattr(fitup_attempt.Tool, "without_pictures", lambda tool: tool)
    with pytest.raises(HarnessError, match="read_drawing gave a picture, but its family does not say"):
        Episode(load_tasks(tier="F1")[0], pictures=0).call("read_drawing", picture=True)


def check_conformance(name, task, sandbox, folder):
    suite = FamilyConformance()
    suite.test_a_task_that_needs_no_pictures_is_played_without(family_named(name), [task], sandbox, folder)


def test_conformance_finds_an_argument_that_draws(monkeypatch, sandbox, tmp_path):
    monkeypatch.setattr(fitup_attempt.Tool, "without_pictures", lambda tool: tool)
    with pytest.raises(HarnessError, match="read_drawing gave a picture"):
        check_conformance("fitup", load_tasks(tier="F1")[0], sandbox, tmp_path)


@pytest.mark.release
def test_conformance_finds_a_prompt_that_names_a_tool_which_has_gone(monkeypatch, sandbox, tmp_path):
    monkeypatch.setattr(assembly_prompts, "_ASK_UNSEEN", "See `render_assembly`.")
    with pytest.raises(AssertionError, match="has no tool render_assembly, and must not name it"):
        check_conformance("assembly", first_level("A1"), sandbox, tmp_path)


@pytest.mark.release
def test_a_run_takes_only_the_tasks_that_need_none(pytester, drawn_job, server):
    server.play = lambda request: Turn([("submit", {})])
    flags = [*server.flags(), f"--steelenv-project={drawn_job}", "--steelenv-pictures=0"]
    result = pytester.runpytest_subprocess(*flags, "--steelenv-out=run")
    result.stdout.fnmatch_lines(["*the 1 tasks of 2 that it can play*"])
    assert [row["task_id"] for row in read_lines(pytester.path / "run/results.jsonl")] == ["J7-p1-L1"]
    (request,) = server.requests
    assert not re.search("picture|render_part|read_pdf_page", json.dumps(request.body))

    result = pytester.runpytest_subprocess(*flags, "--steelenv-tier=L3")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*--steelenv-pictures=0 leaves no task*needs pictures: L3"])
