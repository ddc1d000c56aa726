"""These tests choose a run's tasks by a sample, by a file of ids, and by an id in `-k`."""

import hashlib
from collections import Counter

import pytest

from steelenv.errors import InputError
from steelenv.plugin.sample import in_sample_order
from steelenv.plugin.task_ids import KnownIds
from steelenv.registry import frozen_tasks, select

PLATE, HARD, FITUP = "J47182-p1327-L0", "J73702-p1105-H1", "J27629-B66-F1"


@pytest.fixture
def headline():
    return select(frozen_tasks(), None, None, None, headline=True)


@pytest.fixture
def known():
    return KnownIds(task.id for task in frozen_tasks())


@pytest.fixture
def listed(pytester):
    """Return a function that gives the episodes which some flags select."""

    def listed(*flags):
        result = pytester.runpytest_inprocess("--steelenv-model=null", "--collect-only", "-q", *flags)
        return [line.removeprefix("steelenv::") for line in result.outlines if line.startswith("steelenv::")]

    return listed


@pytest.mark.parametrize("seed", [0, 1, -7])
def test_every_sample_has_about_its_share_of_each_tier_and_kind(headline, seed):
    order = in_sample_order(headline, seed)
    assert sorted(task.id for task in order) == sorted(task.id for task in headline)
    for group in (lambda task: task.tier, lambda task: (task.tier, task.kind)):
        whole, sample = Counter(map(group, headline)), Counter()
        for size, task in enumerate(order, 1):
            sample[group(task)] += 1
            assert all(abs(sample[name] - size * count / len(order)) < 1.5 for name, count in whole.items())


def test_a_sample_of_20_has_every_headline_tier_and_mostly_drawings(headline):
    tiers = Counter(task.tier for task in in_sample_order(headline, 0)[:20])
    assert tiers == {"L0": 1, "L1": 1, "L3": 11, "L4": 5, "L5": 2}


def test_a_sample_is_the_same_on_every_machine_and_in_any_order_of_the_tasks(headline):
    order = [task.id for task in in_sample_order(headline, 0)]
    assert order == [task.id for task in in_sample_order(headline[::-1], 0)]
    assert order[:2] == ["J56249-w133-L3", "J60553-w1260-L4"]
    assert hashlib.sha256(" ".join(order).encode()).hexdigest()[:16] == "c1510d1db86c7297"


def test_a_larger_sample_holds_a_smaller_and_a_seed_takes_another(listed):
    small, large = listed("--steelenv-sample=20"), listed("--steelenv-sample=60")
    assert (len(small), len(large)) == (20, 60)
    assert large[:20] == small
    assert len(set(listed("--steelenv-sample=20", "--steelenv-sample-seed=1")) & set(small)) < 5


def test_a_sample_is_taken_from_the_tiers_that_are_named_and_before_the_shards(listed):
    flags = ["--steelenv-tier=L0,F1", "--steelenv-sample=12"]
    sample = listed(*flags)
    assert Counter(name[-2:] for name in sample) == {"F1": 10, "L0": 2}
    shards = listed(*flags, "--steelenv-shard=1/2") + listed(*flags, "--steelenv-shard=2/2")
    assert sorted(shards) == sorted(sample)
    assert len(listed("--steelenv-tier=L0", "--steelenv-sample=500")) == 14


@pytest.mark.parametrize(
    "text",
    [
        f"{PLATE}\n{HARD}",
        f"# mine\n\n  {PLATE.lower()}  # a plate\n\n{HARD}\n{HARD}\n# {FITUP}\n",
        f"{PLATE}, {HARD}",
        f"- `{PLATE}`\n```\n{HARD}\n```",
        f'[\n "{PLATE}",\n "{HARD}"\n]',
        f"Flaky tasks, 2026-03-01\nmodel;task_id;day\ngpt-5;{PLATE};2026-03-01\ngpt-5;{HARD};\n;;\nTotal;2;",
        f"id family tier\n{PLATE}  modelling  L0\n{HARD}  modelling  H1",
        f"FAILED steelenv::{PLATE}-r2 - Failed: 0/7\nFAILED steelenv::{HARD}-r1 - Failed: 6/7",
    ],
)
def test_a_file_of_ids_is_read_as_people_save_one(known, text):
    assert known.in_file(text) == {PLATE, HARD}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"J47182-p1328-L0\n{HARD}", f"line 1: there is no task J47182-p1328-L0; near ids: {PLATE}"),
        (f"J47182-p1328-L0-r2\n{HARD}-r1", "line 1: there is no task J47182-p1328-L0-r2"),
        (f"J47182-p1327\n{HARD}", "line 1: there is no task J47182-p1327; near ids"),
        (f"J47182-p1327-L9\n{HARD}", "line 1: there is no task J47182-p1327-L9"),
        (f"{HARD}, J1-p1-L3", "line 1: there is no task J1-p1-L3"),
        (f"{HARD}\n\nbanana", "line 3: there is no task banana; `steelenv tasks` lists them"),
        ("task_id\n# none yet", "the file names no task"),
    ],
)
def test_an_id_that_is_no_tasks_is_never_passed_over(known, text, words):
    with pytest.raises(InputError, match=words):
        known.in_file(text)


def test_listed_ids_need_no_tier_but_one_narrows_them(listed, pytester):
    (pytester.path / "ids.txt").write_text(f"{FITUP}\r\n{HARD}\r\n{PLATE}\r\n", encoding="utf-16")
    assert listed("--steelenv-ids=ids.txt") == [PLATE, HARD, FITUP]
    assert listed("--steelenv-ids=ids.txt", "--steelenv-tier=H1") == [HARD]


def test_an_id_in_k_needs_no_tier(listed):
    assert listed("-k", f"{HARD} or {FITUP.lower()} or {PLATE}") == [PLATE, HARD, FITUP]
    assert listed("-k", f"{HARD}-r2", "--steelenv-repeats=2") == [f"{HARD}-r2"]
    assert listed("-k", f"L0 and not ({HARD})", "--steelenv-limit=1") == [PLATE]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--steelenv-ids=missing.txt"], "--steelenv-ids: *missing.txt: No such file or directory"),
        (["--steelenv-ids=."], "--steelenv-ids: *: Is a directory"),
        (["--steelenv-ids=empty.txt"], "empty.txt: it is empty"),
        (["--steelenv-ids=binary.txt"], "binary.txt: it is not a text file"),
        (["--steelenv-ids=huge.txt"], "huge.txt: it is larger than 4 MB"),
        (["--steelenv-system=empty.txt"], "--steelenv-system: *empty.txt: it is empty"),
        (["--steelenv-sample=0"], "'0' is not a whole number, 1 or more"),
        (["--steelenv-sample-seed=3"], "--steelenv-sample-seed needs --steelenv-sample"),
        (["--steelenv-sample=3", "--steelenv-seed=1"], "--steelenv-sample-seed chooses another sample"),
    ],
)
def test_a_bad_selection_stops_the_run_before_it_starts(pytester, flags, words):
    for name, content in {"empty": b"\n", "binary": b"PK\3\4\0\0", "huge": b"a" * 4_000_001}.items():
        (pytester.path / f"{name}.txt").write_bytes(content)
    result = pytester.runpytest_inprocess("--steelenv-model=null", *flags)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{words}*"])
    assert not (pytester.path / "steelenv-runs").exists()
