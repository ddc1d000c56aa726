"""`Curriculum`: where it settles, and that it is saved whole."""

import json
import math
import random
from pathlib import Path
from statistics import mean

import pytest

from steelenv import Curriculum, InputError, make_task
from steelenv.training.keys import task_of
from test_runner.training.rows import calls_of, row_at


def train(curriculum, chance, batches, groups_in_a_batch=4):
    """Return each group's level, for an agent that spoils each piece of a takeoff by that chance."""
    rng, levels = random.Random(1), []
    for _ in range(batches):
        batch = []
        for _ in range(groups_in_a_batch):
            batch.append(curriculum.next_level())
            curriculum.rows_dealt += 1
        for level in batch:
            size = 2 ** (level - 1)
            rewards = [mean(rng.random() > chance for _ in range(size)) for _ in range(4)]
            curriculum.record({"tier": "T1", "level": level, "size": size}, rewards)
        levels += batch
    return levels


@pytest.mark.parametrize(("chance", "groups_in_a_batch"), [(0.2, 4), (0.02, 4), (0.05, 32)])
def test_it_settles_at_the_reach_however_late_the_rewards_come(chance, groups_in_a_batch):
    levels = train(Curriculum("T1"), chance, 24, groups_in_a_batch)
    reach = 1 + math.log2(math.log(0.5) / math.log(1 - chance))
    settled = levels[len(levels) // 2 :]
    assert mean(settled) == pytest.approx(reach, abs=0.4)
    assert all(abs(level - reach) < 2 for level in settled)


def test_it_follows_a_policy_that_changes_and_keeps_to_its_levels():
    curriculum = Curriculum("T1", first_level=3, top_level=5)
    assert train(curriculum, 0, 5)[::4] == [3, 4, 5, 5, 5]
    assert train(curriculum, 1, 20)[-1] == 1
    assert train(curriculum, 0, 20)[-1] == 5


def test_a_sample_without_a_reward_is_no_failure():
    curriculum = Curriculum("T1", first_level=3)
    row = {"tier": "T1", "level": 3, "size": 4}
    curriculum.record(row, [None, None])
    assert curriculum.level == 3
    curriculum.record(row, [None, 1])
    assert curriculum.level == 4


def test_a_saved_one_goes_on_as_it_would_have(tmp_path):
    curriculum = Curriculum("F1", seed=5, top_level=2)
    first = next(curriculum)
    curriculum.record(first, [1, 1])
    curriculum.save(tmp_path / "curriculum.json")
    restored = Curriculum.load(tmp_path / "curriculum.json")
    assert restored == curriculum
    second = next(restored)
    assert second == next(curriculum)
    assert (first["level"], second["level"]) == (1, 2)


def test_one_whose_file_is_given_a_lower_top_keeps_to_it(tmp_path):
    path, curriculum = tmp_path / "curriculum.json", Curriculum("T1")
    curriculum.record({"tier": "T1", "level": 8, "size": 128}, [0, 0])
    curriculum.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"top_level": 3}))
    assert Curriculum.load(path).next_level() == 2


def test_one_of_format_1_still_opens():
    curriculum = Curriculum.load(Path(__file__).parents[1] / "stored" / "curriculum-1" / "curriculum.json")
    assert (curriculum.tier, curriculum.rows_dealt, curriculum.level) == ("F1", 1, 2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "upgrade steelenv"),
        ({"recent": [{}]}, "recent"),
        ({"recent": [{"level": 0, "size": 1, "solved": 1.0}]}, "recent.0.level"),
        ({"tier": "Z9"}, "curriculum.json: there is no tier 'Z9'"),
        ({"sandbox": "FULL"}, "curriculum.json: there is no sandbox 'FULL'"),
    ],
)
def test_a_bad_file_is_refused(change, cause, tmp_path):
    path = tmp_path / "curriculum.json"
    Curriculum("T1").save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Curriculum.load(path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"first_level": 13}, "its levels are 1 to 12"),
        ({"first_level": 3, "top_level": 2}, "above top_level"),
        ({"tools": False}, "needs tools=True"),
    ],
)
def test_bad_arguments_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        Curriculum("T1", **options)


def test_it_follows_trls_environments_by_what_they_solved():
    curriculum = Curriculum("F1", top_level=2)
    factories = curriculum.environments()
    row = row_at("F1", 1)
    played = [factories[row["environment"]]() for _ in range(4)]
    for environment in played:
        environment.reset(**row)
    for name, arguments in calls_of(row):
        getattr(played[0], name)(**arguments)
    columns = {name: [value] * 4 for name, value in row.items()}
    assert curriculum.follow([""] * 4, environments=played, **columns) == [None] * 4
    assert (len(factories), [group.solved for group in curriculum.recent]) == (2, [0.25])


def test_it_follows_answers_in_one_turn():
    curriculum = Curriculum("L3", tools=False)
    row = next(curriculum)
    assert row["images"][0].width >= 1100
    curriculum.follow([row["oracle"], ""], **{name: [value] * 2 for name, value in row.items()})
    assert [group.solved for group in curriculum.recent] == [0.5]


def test_it_deals_no_task_that_an_evaluation_with_its_seed_would():
    row = next(Curriculum("D1"))
    assert task_of(row["key"]).key != make_task("D1").key
