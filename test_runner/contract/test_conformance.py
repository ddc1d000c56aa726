"""Each of our families passes the suite that a third party's must."""

import pytest

from steelenv.contract.discovery import families
from steelenv.testing import FamilyConformance


class TestModelling(FamilyConformance):
    family_name = "modelling"
    mutants_to_try = 2


class TestAssembly(FamilyConformance):
    family_name = "assembly"
    mutants_to_try = 2

    @pytest.mark.release
    def test_a_task_that_needs_no_pictures_is_played_without(self, family, samples, sandbox, tmp_path):
        """It takes seconds. `test_runner/pictures` checks this family's tools in every run."""
        super().test_a_task_that_needs_no_pictures_is_played_without(family, samples, sandbox, tmp_path)


class TestDesign(FamilyConformance):
    family_name = "design"
    mutants_to_try = 1

    @pytest.mark.release
    def test_a_task_that_needs_no_pictures_is_played_without(self, family, samples, sandbox, tmp_path):
        """It takes seconds. `test_runner/pictures` checks this family's tools in every run."""
        super().test_a_task_that_needs_no_pictures_is_played_without(family, samples, sandbox, tmp_path)


class TestFitup(FamilyConformance):
    family_name = "fitup"


class TestTakeoff(FamilyConformance):
    family_name = "takeoff"

    @pytest.fixture
    def samples(self, family):
        """Return a job of two pieces. `test_tasks/takeoffs` plays the frozen jobs, which take longer."""
        return [family.make_task(family.tiers[0], 2, seed=0)]

    @pytest.mark.release
    def test_mutants_fail_what_they_name(self, family, sandbox, tmp_path):
        """It plays a frozen job. `test_tasks/takeoffs` tries the mutants on smaller ones in every run."""
        super().test_mutants_fail_what_they_name(family, sandbox, tmp_path)


@pytest.mark.quick
def test_no_installed_family_is_left_out():
    tested = {
        suite.family_name for suite in (TestModelling, TestAssembly, TestDesign, TestFitup, TestTakeoff)
    }
    assert tested == set(families())
