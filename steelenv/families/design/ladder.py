"""Says what a design task has at each level. Each level keeps what the one before it brought in."""

from dataclasses import dataclass, replace

from steelenv.families.design.keys import MARGIN

SPREADS_IN_A_MARGIN = 2
"""A margin is at least so many times the spread of our search, so that luck does not decide a verdict.

The spread is how much more the dearest of several searches costs than the cheapest, on one task.
"""


@dataclass(frozen=True, kw_only=True)
class Level:
    joints: int
    kind: str
    """It says how much of a building the task is."""
    has_papers: bool = False
    """Without them, the prompt gives the loads and a few standard connections to choose among."""
    sample: int | None = 0
    """Solids and capacities are asked for only for so many members. None means for all."""
    derives_loads: bool = False
    can_share_bolts: bool = False
    buys_bars: bool = False
    scarce_sizes: int = 0
    storeys: int = 1
    mark_factor: int = 1
    """In the largest jobs each mark gets a jig, and costs more, or marks would hardly matter."""
    weld_factor: float = 1
    """Welding is dearer in a shop that shares bolts, so that plates and angles are close rivals."""
    margin: float = MARGIN
    """It is narrower on a whole floor, where more of the cost is beyond any choice."""

    @property
    def is_whole(self) -> bool:
        """Whether every joint of the building is to be designed."""
        return self.kind in ("floor", "building")


_JOINT = Level(joints=1, kind="joint")
_BEAM = replace(_JOINT, joints=2, kind="beam")
_WITH_PAPERS = replace(_BEAM, joints=4, kind="bay", has_papers=True)
_WITH_ALL_DELIVERABLES = replace(_WITH_PAPERS, joints=8, sample=None)
_WITH_FLOOR_LOADS = replace(_WITH_ALL_DELIVERABLES, joints=16, derives_loads=True)
_WITH_SHARED_BOLTS = replace(
    _WITH_FLOOR_LOADS, joints=32, kind="floor", can_share_bolts=True, weld_factor=1.6, sample=4, margin=0.01
)
_WITH_BARS = replace(_WITH_SHARED_BOLTS, joints=64, buys_bars=True)
_WITH_SCARCE_BARS = replace(_WITH_BARS, joints=128, scarce_sizes=2)
_BUILDING = replace(_WITH_SCARCE_BARS, joints=256, kind="building", storeys=2, scarce_sizes=3)

LEVELS = (
    _JOINT,
    _BEAM,
    _WITH_PAPERS,
    _WITH_ALL_DELIVERABLES,
    _WITH_FLOOR_LOADS,
    _WITH_SHARED_BOLTS,
    _WITH_BARS,
    _WITH_SCARCE_BARS,
    _BUILDING,
    replace(_BUILDING, joints=512, storeys=4),
    replace(_BUILDING, joints=1024, storeys=6, mark_factor=2),
    replace(_BUILDING, joints=2048, storeys=10, mark_factor=2),
)
