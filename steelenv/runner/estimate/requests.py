"""Counts the tokens of an episode's requests. Each sends the history again, trimmed as `context` trims it."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from steelenv.contract.tools import BUDGET
from steelenv.runner.agents import context
from steelenv.runner.estimate.habits import Habits, Turn, turns_of
from steelenv.runner.estimate.models import ModelFacts
from steelenv.runner.estimate.work import Work
from steelenv.runner.results.settings import Settings

_LEAST_CACHED = 1024
"""Providers cache no request that has fewer tokens."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """The tokens of one request. The cache's are among those of the input."""

    input: float
    output: float
    cache_read: float = 0
    cache_write: float = 0


def requests_of(work: Work, habits: Habits, settings: Settings, model: ModelFacts) -> Iterator[Request]:
    """Yield each request of one episode. Whatever the last one began with is read from the cache."""
    by_area = min(work.pixels / habits.pixels_to_a_token, habits.most_tokens_of_a_picture)
    history = _History(work.opening / habits.characters_to_a_token, model.picture_tokens or by_area)
    if settings.single_turn:
        history.pictures = work.pictures
    cached = 0.0
    for turn in turns_of(work, habits, settings):
        before = history.tokens
        if not settings.single_turn:
            history.keep_pictures(math.inf if settings.pictures is None else settings.pictures)
            if work.budget > BUDGET:
                history.make_room(model.window)
        if history.tokens < before:
            cached = min(cached, history.opening)
        read = cached if cached >= _LEAST_CACHED else 0
        written = history.tokens - read if history.tokens >= _LEAST_CACHED else 0
        yield Request(input=history.tokens, output=turn.written, cache_read=read, cache_write=written)
        cached = history.tokens
        history.add(turn)


class _History:
    """What the next request would send. A model's reasoning goes back to it with the rest."""

    def __init__(self, opening: float, picture_tokens: float) -> None:
        self.opening = opening
        self.pictures = 0.0
        self._picture_tokens = picture_tokens
        self._turns: deque[float] = deque()
        self._words = 0.0

    @property
    def tokens(self) -> float:
        return self.opening + self._words + self.pictures * self._picture_tokens

    def add(self, turn: Turn) -> None:
        self._turns.append(turn.written + turn.read)
        self._words += turn.written + turn.read
        self.pictures += turn.pictures

    def keep_pictures(self, count: float) -> None:
        self.pictures = min(self.pictures, count)

    def make_room(self, window: int | None) -> None:
        """Drop the oldest pictures and then the oldest turns, if the history has passed a limit."""
        most_tokens = window * context.SHARE_OF_WINDOW if window else math.inf
        if self.pictures <= context.MOST_PICTURES and self.tokens <= most_tokens:
            return
        goal = most_tokens * context.SHARE_AFTER_A_TRIM
        self.keep_pictures(context.MOST_PICTURES * context.SHARE_AFTER_A_TRIM)
        if window and self.pictures:
            self.keep_pictures(goal * context.SHARE_FOR_PICTURES // self._picture_tokens)
        while self.tokens > goal and len(self._turns) > 1:
            self._words -= self._turns.popleft()
