"""`Curriculum` is an endless stream of fresh rows, whose level follows the policy's recent rewards.

A group of samples teaches most when about half of them are right. That is so at the policy's reach, which
is estimated as a climb estimates it. The estimate knows each outcome's size, so it does not overshoot when
rewards come a whole batch late, as a staircase would.
"""

import io
import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from PIL import Image
from pydantic import Field

from steelenv.errors import InputError, printable
from steelenv.levels import family_of_tier, make_task
from steelenv.reach.estimate import LEAST_SIZE, Outcome, estimate_reach
from steelenv.records import Record, Stored, checked, line, parse, require_format
from steelenv.sandbox.client import shared_sandbox
from steelenv.storage import write_atomically
from steelenv.training.environment import Environment, environments
from steelenv.training.reward import Reward
from steelenv.training.row_values import plain_value
from steelenv.training.rows import RowSettings, row_of

FORMAT = 1
_SEED_BITS = 128
RECENT_GROUPS = 32
"""Fewer groups make the level jump about, and more make it lag behind a policy that is learning."""


class _Group(Stored):
    """What came of the samples of one row."""

    level: int = Field(ge=1)
    size: int = Field(ge=0)
    solved: float = Field(ge=0, le=1)


class _Saved(Stored):
    tier: str
    seed: int
    first_level: int
    top_level: int | None
    tools: bool
    sandbox: str
    rows_dealt: int = Field(ge=0)
    recent: list[_Group]


@dataclass
class Curriculum:
    """An iterator of one tier's rows, as `steelenv export` writes them. Tell it what each earned."""

    tier: str
    _: KW_ONLY
    seed: int = 0
    first_level: int = 1
    top_level: int | None = None
    """No row is of a higher level. With None, the tier's last level is the top."""
    tools: bool = True
    """Whether its rows open episodes. If not, they are answered in one turn."""
    sandbox: str = "full"
    rows_dealt: int = field(default=0, init=False)
    recent: list[_Group] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        tier = family_of_tier(self.tier).tier_named(self.tier)
        tier.size_at(self.first_level)
        if self.top_level is not None:
            tier.size_at(self.top_level)
        self._sizes = tier.sizes[: self.top_level]
        if self.first_level > len(self._sizes):
            raise InputError(f"first_level is {self.first_level}, which is above top_level")
        if type(self.seed) is not int:
            raise InputError(f"a seed is a whole number, not {self.seed!r}")
        if not (self.tools or tier.is_single_turn):
            raise InputError(f"tier {self.tier} cannot be answered in one turn, so it needs tools=True")
        shared_sandbox(self.sandbox).check('Curriculum(sandbox="{}")')

    @property
    def level(self) -> float:
        """The mean level of the next rows. At 3.25, a quarter are of level 4, and the rest of level 3."""
        if not self.recent:
            return self.first_level
        reach = estimate_reach([Outcome(size=group.size, solved=group.solved) for group in self.recent])
        # Far from the levels that were tried, an estimate is a guess, so it goes one level at a time.
        lowest = max(min(group.level for group in self.recent) - 1, 1)
        highest = min(max(group.level for group in self.recent) + 1, len(self._sizes))
        if reach.size is None:
            return highest if reach.high is None else lowest
        log_sizes = np.log([max(size, LEAST_SIZE) for size in self._sizes])
        level = np.interp(np.log(reach.size), log_sizes, range(1, len(self._sizes) + 1))
        return float(np.clip(level, lowest, highest))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Record:
        row = self._row(self.next_level(), self.rows_dealt + 1)
        self.rows_dealt += 1
        return row

    def next_level(self) -> int:
        """Return the level of the next row."""
        whole, fraction = divmod(self.level, 1)
        luck = random.Random(f"curriculum {self.seed} {self.rows_dealt}").random()
        return int(whole) + 1 if luck < fraction else int(whole)

    def record(self, row: Mapping[str, Any], rewards: Iterable[float | None]) -> None:
        """Take the rewards of one row's samples. Only a 1 counts as right, and None or NaN not at all."""
        level, size = plain_value(row.get("level")), plain_value(row.get("size"))
        has_level = type(level) is int and level >= 1 and type(size) is int and size >= 0
        if row.get("tier") != self.tier or not has_level:
            raise InputError(printable(f"row {row.get('task_id')} is of no level of tier {self.tier}"))
        known = [reward for reward in map(plain_value, rewards) if reward is not None]
        if known:
            solved = sum(1 for reward in known if reward >= 1) / len(known)
            group = _Group(level=min(level, len(self._sizes)), size=size, solved=solved)
            self.recent = [*self.recent, group][-RECENT_GROUPS:]

    def follow(self, completions: Sequence[Any], **columns: Any) -> list[None]:
        """Record a batch. This is a reward function for TRL, which gives no reward itself."""
        if "environments" in columns:
            verdicts = [environment.verdict for environment in columns["environments"]]
            rewards = [None if verdict is None else float(verdict.solved) for verdict in verdicts]
        else:
            rewards = Reward(strict=True, sandbox=self.sandbox)(completions, **columns)
        groups = defaultdict(list)
        for index, task_id in enumerate(columns["task_id"]):
            groups[task_id].append(index)
        for indices in groups.values():
            row = {name: columns[name][indices[0]] for name in ("task_id", "tier", "level", "size")}
            self.record(row, [rewards[index] for index in indices])
        return [None] * len(completions)

    def environments(self, **options: Any) -> dict[str, Callable[[], Environment]]:
        """Return TRL's `environment_factory`. A level may have its own tools, so it makes a task of each."""
        if not self.tools:
            raise InputError("a curriculum without tools has no environments")
        rows = [self._row(level, 1) for level in range(1, len(self._sizes) + 1)]
        columns = {name: [row[name] for row in rows] for name in ("environment", "tools")}
        return environments(columns, **{"sandbox": self.sandbox, **options})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of its state. The file has the seed, from which every task can be made."""
        state = _Saved.model_validate(self, from_attributes=True)
        write_atomically(Path(path), line({"format": FORMAT, **state.model_dump()}))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Return the curriculum that `save` wrote, which goes on as that one would have."""
        try:
            record = parse(Path(path).read_bytes(), path)
        except OSError as error:
            raise InputError(printable(f"{path}: {error.strerror}")) from None
        require_format(record, FORMAT, path)
        saved = checked(_Saved, record, path)
        try:
            curriculum = cls(**saved.model_dump(exclude={"rows_dealt", "recent"}))
        except InputError as error:
            raise InputError(printable(f"{path}: {error}")) from None
        for group in saved.recent:
            group.level = min(group.level, len(curriculum._sizes))  # A user may have lowered `top_level`.
        curriculum.rows_dealt = saved.rows_dealt
        curriculum.recent = saved.recent
        return curriculum

    def _row(self, level: int, number: int) -> Record:
        # The seed is hashed, or a policy would train on the tasks that an evaluation with that seed deals.
        seed = random.Random(f"curriculum tasks {self.seed}").getrandbits(_SEED_BITS)
        task = make_task(self.tier, level, seed, number=number, sandbox=self.sandbox)
        row = row_of(task, RowSettings(has_tools=self.tools, sandbox=self.sandbox))
        return row | {"images": [Image.open(io.BytesIO(image["bytes"])) for image in row["images"]]}
