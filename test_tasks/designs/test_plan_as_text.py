"""A design needs no picture, since a script can read from the DXF file all that the plan shows."""

import io

import ezdxf
import pytest
from shapely import LineString, Point

from steelenv.families.design.keys import read_key
from test_tasks.designs.levels import task_at
from test_verifier.designs.answers import TASKS

_SAME_PLACE = 0.01


def read_plan(dxf):
    """Return each member's section, supports and ends by its mark, from the lines and labels alone."""
    space = ezdxf.read(io.StringIO(dxf.decode())).modelspace()

    def lines(layer):
        return [
            LineString([each.dxf.start.vec2, each.dxf.end.vec2])
            for each in space.query(f"LINE[layer=='{layer}']")
        ]

    def nearest_label(line, layer):
        is_upright = line.bounds[0] == line.bounds[2]
        labels = space.query(f"TEXT[layer=='{layer}']")
        if layer == "MARKS":
            labels = [each for each in labels if bool(each.dxf.rotation) == is_upright]
        return min(labels, key=lambda each: line.distance(Point(each.dxf.insert.vec2))).dxf.text

    xs, ys = {}, {}
    for line in lines("GRID"):
        west, south, east, _ = line.bounds
        if west == east:
            xs[west] = nearest_label(line, "GRID")
        else:
            ys[south] = nearest_label(line, "GRID")
    steel = {tuple(nearest_label(line, "MARKS").split()): line for line in lines("STEEL")}
    girders = {mark: line for (mark, _), line in steel.items() if line.bounds[1] == line.bounds[3]}

    def end_of(mark, x, y):
        """A line stops short of its support, so its end is carried on to the grid."""
        y = min(ys, key=lambda line: abs(line - y))
        nearest_x = min(xs, key=lambda line: abs(line - x))
        if mark in girders or abs(nearest_x - x) < _SAME_PLACE:
            return f"{ys[y]}/{xs[nearest_x]}", (nearest_x, y)
        return min(girders, key=lambda girder: girders[girder].distance(Point(x, y))), (x, y)

    return {
        mark: (section, *(end_of(mark, *point) for point in line.coords))
        for (mark, section), line in steel.items()
    }


def check_plan(task):
    members = read_plan(task.given["S-201-framing-plan.dxf"])
    for member in read_key(task).floor.members:
        section, (first, start), (second, end) = members.pop(member.mark)
        assert (section, (first, second)) == (member.section, member.supports)
        assert (*start, *end) == pytest.approx((*member.start, *member.end), abs=_SAME_PLACE)
    assert not members


@pytest.mark.parametrize(
    "task",
    [
        pytest.param(task, id=task.id, marks=pytest.mark.release if number else ())
        for number, task in enumerate(TASKS)
    ],
)
def test_a_frozen_plan_reads_back_from_its_dxf(task):
    check_plan(task)


@pytest.mark.release
@pytest.mark.parametrize("level", [3, 4])
def test_a_levels_plan_reads_back_from_its_dxf(level):
    """Lower levels have no plan, and higher ones have a member schedule, which has its own test."""
    check_plan(task_at(level))
