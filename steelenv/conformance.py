"""The tests that every family must pass. Subclass `FamilyConformance` in a test file, and name the family."""

import json
import pickle
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from steelenv.contract.discovery import family_named
from steelenv.contract.family import Family
from steelenv.contract.scripts import Call, Script
from steelenv.contract.task_folders import HEADER, read_header, read_task, write_task
from steelenv.contract.tasks import DRAWING, PROMPT, SPLITS, Task
from steelenv.contract.tools import Tool
from steelenv.contract.verdicts import Verdict
from steelenv.levels import make_task
from steelenv.records import line
from steelenv.runner.agents.scripted import follow
from steelenv.runner.episode import Episode
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from steelenv.sandbox.client import Sandbox, shared_sandbox

_FILE_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)
"""A task's id and its files' names become paths in a run's folder, on any system."""
_SEED = 2**127 + 12345
"""It is as long as the seeds that `make_task` passes on, so no file holds it by chance."""


class FamilyConformance:
    """These tests hold a family to what the runner, the report, training and the commands expect of it."""

    family_name: str
    isolation = "full"
    """Set it to `seccomp` or `process` on a machine where `full` cannot start."""
    mutants_to_try: int | None = None
    """Set it to try only the first few mutants, if other tests try them all."""

    @pytest.fixture
    def family(self) -> Family:
        return family_named(self.family_name)

    @pytest.fixture
    def sandbox(self) -> Sandbox:
        return shared_sandbox(self.isolation)

    @pytest.fixture
    def samples(self, family: Family) -> list[Task]:
        """Return the first frozen task of each tier."""
        first_of_tier: dict[str, Task] = {}
        for task in family.frozen_tasks():
            first_of_tier.setdefault(task.tier, task)
        return list(first_of_tier.values())

    def test_frozen_tasks_have_sound_headers(self, family: Family) -> None:
        tasks = family.frozen_tasks()
        assert tasks, "the family has no frozen task"
        assert len({task.id for task in tasks}) == len(tasks), "two tasks have one id"
        for task in tasks:
            _require_header(family, task)
            assert task.split != "train", f"{task.id} is frozen, so it must not be for training"

    def test_a_saved_task_is_the_same_task(self, family: Family, samples: list[Task], tmp_path: Path) -> None:
        for task in samples:
            names = [PROMPT, HEADER, *task.key, *task.given, *task.notes]
            assert len(set(names)) == len(names), f"two files of {task.id} have one name"
            for name in names:
                assert _FILE_NAME.fullmatch(name), f"{name!r} is no safe name for a file"
            is_drawn = family.tier_named(task.tier).is_drawn
            assert DRAWING in task.given or not is_drawn, f"{task.id} has no {DRAWING}"
            saved = _saved_copy(family, task, tmp_path)
            assert saved == task, f"the header of {task.id} changes as it is saved"
            assert saved.key == task.key, f"`key_files` must match the key of {task.id}, and no more"
            assert saved.notes == task.notes, f"`note_files` must match the notes of {task.id}"
            assert saved.given == task.given, f"`given_files` must match what {task.id} is given"
            assert _prompt(family, saved) == _prompt(family, task), f"{task.id} changes its prompt"
            assert saved.size == task.size, f"the size of {task.id} changes as it is saved"

    def test_tools_have_valid_schemas(self, family: Family, samples: list[Task], sandbox: Sandbox) -> None:
        for task in samples:
            attempt = family.open(task, sandbox, {})
            names = [tool.name for tool in attempt.tools]
            assert not attempt.submission, "a new attempt must have an empty submission"
            assert len(set(names)) == len(names), "two tools have one name"
            assert "submit" not in names, "every episode has its own `submit`"
            for tool in attempt.tools:
                Draft202012Validator.check_schema(tool.schema["parameters"])
                assert set(tool.required) <= set(tool.properties), (
                    f"{tool.name} requires what it does not take"
                )
                assert set(tool.picture_arguments) <= set(tool.properties) - set(tool.required), (
                    f"the `picture_arguments` of {tool.name} must be optional arguments of its own"
                )

    def test_a_task_that_needs_no_pictures_is_played_without(
        self, family: Family, samples: list[Task], sandbox: Sandbox, tmp_path: Path
    ) -> None:
        """The first level of the first tier is tried too, since it may be posed in a simpler way."""
        tier = next(tier for tier in family.tiers if tier.is_generated)
        for task in (*samples, replace(family.make_task(tier, 1, _SEED), level=1)):
            if not family.needs_pictures(task):
                _require_text_is_enough(family, task, sandbox, tmp_path / task.id)

    def test_the_oracle_solves_and_regrades(
        self, family: Family, samples: list[Task], sandbox: Sandbox, tmp_path: Path
    ) -> None:
        for task in samples:
            episode = _play(task, family.oracle(task, sandbox), sandbox, tmp_path / f"{task.id}-episode")
            verdict, submission = _verdict_of(family, episode), episode.transcript.submission()
            assert verdict.solved, f"the oracle of {task.id} scores {verdict}"
            assert verdict.reward == 1, f"{task.id} is solved, but earns {verdict.reward}"
            saved = _saved_copy(family, task, tmp_path)
            reopened = family.open(saved, sandbox, submission)
            assert reopened.submission == submission, f"an attempt at {task.id} does not go on from its files"
            key_alone = replace(saved, make_given=dict, make_notes=dict)  # A pinned test has no more.
            regraded = family.grade(key_alone, sandbox, submission)
            assert regraded.to_dict() == verdict.to_dict(), f"{task.id} is graded otherwise by its saved key"

    def test_an_answer_needs_no_episode(self, family: Family, samples: list[Task], sandbox: Sandbox) -> None:
        for task in samples:
            right = family.read_answer(task, sandbox, family.oracle_answer(task, sandbox))
            verdict = family.grade(task, sandbox, right)
            assert verdict.solved, f"the oracle's answer to {task.id} scores {verdict}"

    def test_nothing_and_nonsense_earn_nothing(
        self, family: Family, samples: list[Task], sandbox: Sandbox
    ) -> None:
        task = samples[0]
        for submission in ({}, family.read_answer(task, sandbox, "I do not know.")):
            verdict = family.grade(task, sandbox, submission)
            _require_verdict(family, verdict)
            assert not verdict.solved, f"{task.id} is solved by {dict(submission)}"
            assert verdict.reward == 0, f"{task.id} gives {verdict.reward} for {dict(submission)}"

    def test_mutants_fail_what_they_name(self, family: Family, sandbox: Sandbox, tmp_path: Path) -> None:
        """Each mutant is tried on the first task that it applies to, and its failure is then explained."""
        names = list(family.mutant_names())
        assert names, "the family has no mutant"
        codes = {None, *(mode.code for mode in family.modes)}
        for name in names[: self.mutants_to_try]:
            found = ((task, family.mutant(name, task)) for task in family.frozen_tasks())
            task, mutant = next(((task, mutant) for task, mutant in found if mutant), (None, None))
            assert task, f"the mutant {name} applies to no task"
            assert mutant
            episode = _play(task, mutant.script, sandbox, tmp_path / name)
            verdict, transcript = _verdict_of(family, episode), episode.transcript
            assert not verdict.solved, f"the mutant {name} solves {task.id}"
            assert mutant.fails <= set(verdict.faults), f"{name} must fail {sorted(mutant.fails)}: {verdict}"
            label = family.explain(task, sandbox, transcript.submission(), transcript.of("call"))
            assert label.mode in codes, f"{label.mode} is not among the family's modes"

    def test_fresh_tasks_come_from_their_seed(self, family: Family, sandbox: Sandbox) -> None:
        tiers = [tier.name for tier in family.tiers if tier.is_generated]
        first, second = islice(family.generate(tiers, 1), 2)
        again, other = next(family.generate(tiers, 1)), next(family.generate(tiers, 2))
        assert again == first, "one seed gives two different tasks"
        assert again.key == first.key, "one seed gives two different keys"
        assert len({first.id, second.id, other.id}) == 3, "two fresh tasks have one id"
        assert other.key != first.key, "two seeds give one key"
        assert first.id not in {task.id for task in family.frozen_tasks()}, (
            "a fresh task has a frozen one's id"
        )
        _require_header(family, first)
        assert first.split == "train", "a fresh task must be for training"
        answer = family.read_answer(first, sandbox, family.oracle_answer(first, sandbox))
        verdict = family.grade(first, sandbox, answer)
        assert verdict.solved, f"the oracle of {first.id} scores {verdict}"
        if family.tier_named(first.tier).is_single_turn:
            _require_export(family, first, sandbox)

    def test_only_the_tiers_asked_for_are_generated(self, family: Family) -> None:
        for tier in family.tiers:
            if tier.is_generated:
                task = next(family.generate([tier.name], 1))
                assert task.tier == tier.name, f"{tier.name} was asked for, and {task.tier} was made"

    def test_levels_grow(self, family: Family) -> None:
        for tier in family.tiers:
            assert list(tier.sizes) == sorted(set(tier.sizes)), f"the sizes of {tier.name} must rise"

    def test_a_level_comes_from_its_seed(self, family: Family, sandbox: Sandbox, tmp_path: Path) -> None:
        """The first level of the first tier is made, and then spoiled by `flawed`."""
        tier = next(tier for tier in family.tiers if tier.is_generated)
        task = make_task(tier.name, level=1, seed=1, sandbox=sandbox)
        _require_header(family, task)
        assert family.least_budget(task) <= family.budget(task), f"the budget of {task.id} is too small"
        first, again = (family.make_task(tier, 1, _SEED) for _ in range(2))
        assert (first.key, first.given) == (again.key, again.given), "one seed gives two different tasks"
        for content in (*first.key.values(), *first.given.values(), *first.notes.values()):
            assert str(_SEED).encode() not in content, "a file shows the task's seed"
        spoiled = _play(task, family.flawed(task, sandbox, 1, random.Random(0)), sandbox, tmp_path)
        assert not _verdict_of(family, spoiled).solved or task.size == 0, "a spoiled answer is solved"


def _require_header(family: Family, task: Task) -> None:
    assert _FILE_NAME.fullmatch(task.id), f"{task.id!r} is no safe name for a folder"
    assert task.family == family.name, f"{task.id} names another family"
    assert task.version == family.version, f"{task.id} is not of its family's version"
    assert task.tier in [tier.name for tier in family.tiers], f"{task.id} has an unknown tier"
    assert task.split in SPLITS, f"{task.id} has an unknown split"


def _require_verdict(family: Family, verdict: Verdict) -> None:
    assert set(verdict.checks) <= set(family.checks), "a verdict has a check that its family does not name"
    assert set(verdict.gates) <= set(family.gates), "a verdict has a gate that its family does not name"
    line(verdict.to_dict())  # It raises for anything that a run's folder could not keep.


def _require_export(family: Family, task: Task, sandbox: Sandbox) -> None:
    sent: Task = pickle.loads(pickle.dumps(task))  # An export draws its tasks in other processes.
    assert family.single_turn_prompt(sent), f"{task.id} has no prompt for a single turn"
    record = json.loads(line(family.export_key(sent)))
    assert record.get("family") == family.name, "an exported key must name its family"
    assert "format" in record, "an exported key must have a format"
    imported = family.import_key(record)
    answer = family.read_answer(imported, sandbox, family.oracle_answer(task, sandbox))
    assert family.grade(imported, sandbox, answer).solved, f"the exported key of {task.id} fails its oracle"


def _require_text_is_enough(family: Family, task: Task, sandbox: Sandbox, folder: Path) -> None:
    """Play a task with no pictures. The episode itself raises if a reply has one."""
    tools = family.open(task, sandbox, {}).tools
    gone = [tool.name for tool in tools if tool.draws]
    looks = [(name, arguments) for name, arguments in family.first_looks(task, sandbox) if name not in gone]
    solving = RecordedEpisode(task, family.budget(task), sandbox, Transcript(folder), pictures=0)
    follow(family.oracle(task, sandbox), solving)
    assert _verdict_of(family, solving).solved, f"the oracle of {task.id} fails without pictures"

    texts = [solving.prompt, json.dumps(solving.tools), *(each.text for each in solving.transcript.replies())]
    for name, arguments in (*looks, *_plain_calls(tools)):
        texts.append(Episode(task, sandbox=sandbox, pictures=0).answer(name, arguments).text)
    for name in gone:
        assert not any(re.search(rf"\b{re.escape(name)}\b", text) for text in texts), (
            f"without pictures, {task.id} has no tool {name}, and must not name it"
        )


def _plain_calls(tools: Sequence[Tool]) -> Iterator[Call]:
    """Yield a call of each tool that needs no argument and claims not to draw, with every switch on."""
    for tool in tools:
        if not (tool.draws or tool.required):
            properties = tool.without_pictures().properties
            yield (
                tool.name,
                {name: True for name, each in properties.items() if each.get("type") == "boolean"},
            )


def _prompt(family: Family, task: Task) -> str:
    return family.prompt(task, family.budget(task))


def _saved_copy(family: Family, task: Task, parent: Path) -> Task:
    folder = parent / task.id
    write_task(task, _prompt(family, task).encode(), folder)
    return read_task(folder, read_header(folder))


def _play(task: Task, script: Script, sandbox: Sandbox, folder: Path) -> RecordedEpisode:
    episode = RecordedEpisode(task, family_named(task.family).budget(task), sandbox, Transcript(folder))
    follow(script, episode)
    return episode


def _verdict_of(family: Family, episode: RecordedEpisode) -> Verdict:
    assert episode.verdict
    _require_verdict(family, episode.verdict)
    return episode.verdict
