"""What only a long training, on many fresh tasks, would meet."""

import os
from dataclasses import replace

import pytest

import steelenv
from steelenv.contract.discovery import family_named
from steelenv.families.assembly import solids
from steelenv.families.assembly.keys import AssemblyKey, read_key
from steelenv.families.assembly.sandboxed import script_caps
from steelenv.families.modelling.fresh import is_fresh
from steelenv.levels import family_of_tier
from test_runner.training.rows import row_at


def drafted(tier, level, seed):
    """Return a fresh task whose oracle has not been tried."""
    family = family_of_tier(tier)
    return family.make_task(family.tier_named(tier), level, seed)


def test_every_frame_of_a_level_has_the_same_time_and_so_the_same_tools(monkeypatch):
    key, seconds = read_key(drafted("A2", 1, 1)), set()
    for size in (128, 149, 150, 160):
        monkeypatch.setattr(AssemblyKey, "size", size)
        seconds.add(script_caps(key).seconds)
    assert len(seconds) == 1
    assert script_caps(replace(key, terms=None)).seconds in seconds


def test_a_fresh_assemblys_solids_are_cleared_once_they_have_lain_unused(tmp_path, monkeypatch):
    monkeypatch.setenv("STEELENV_CACHE", str(tmp_path))
    old, used = solids._fresh_folder("old"), solids._fresh_folder("used")
    for folder in (old, used):
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder, (0, 0))
    solids._fresh_folder("used")
    solids._fresh_folder("new")
    assert (old.exists(), used.exists()) == (False, True)


@pytest.mark.slow
def test_no_piece_of_a_fresh_takeoff_is_like_that_of_a_frozen_modelling_task():
    pieces = [piece for seed in range(3) for piece in drafted("T1", 6, seed).pieces]
    assert (len(pieces), [piece.mark for piece in pieces if not is_fresh(piece)]) == (96, [])


def test_a_script_has_its_own_familys_time_unless_another_is_given(monkeypatch):
    given, design, key = [], family_named("design"), row_at("D1", 1)["key"]
    monkeypatch.setattr(type(design), "read_answer", lambda *arguments: given.append(arguments[-1]) or {})
    for reward in (steelenv.Reward(), steelenv.Reward(seconds=7)):
        reward(["# slow"], key=[key])
    assert given == [None, 7]


def test_a_row_that_has_lost_its_tools_costs_no_other():
    row = row_at("F1", 2)
    (factory,) = steelenv.environments({"environment": ["one"] * 2, "tools": [row["tools"], None]}).values()
    assert hasattr(type(factory()), "try_bolts")
