"""No default cap of `Reward` cuts off the right answer to a tier's largest task."""

import pytest

import steelenv
from steelenv.levels import family_of_tier
from steelenv.training.rows import RowSettings, row_of


@pytest.mark.release
@pytest.mark.parametrize("tier_name", ["F1", "D1", "T1"])
def test_the_top_levels_oracle_earns_1(tier_name):
    family = family_of_tier(tier_name)
    tier = family.tier_named(tier_name)
    # `make_task` would first try the oracle with far more time, and draw again if it failed.
    task = family.make_task(tier, len(tier.sizes), 19)
    row = row_of(task, RowSettings(has_tools=True))
    assert row["size"] > tier.sizes[-2]
    assert steelenv.Reward(strict=True)([row["oracle"]], key=[row["key"]]) == [1]
