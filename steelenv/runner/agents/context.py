"""A long episode's history is trimmed before it meets a provider's limit. This module knows no API format.

The oldest pictures go first, and then the oldest turns, and a notice stands where they were. Each trim goes
down to half of the limits, so that the many requests until the next one share a prefix, which stays cached.
The transcript records each, so a resumed episode sends what it would have sent.

A run may also keep only the last few pictures of any episode. Each older one then leaves as a new one comes.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tools import BUDGET, Reply
from steelenv.runner.results.transcript import RecordedEpisode

# Every model is held to the strictest provider's limits, so that their episodes can be compared.
MOST_PICTURES = 100
"""Anthropic refuses a request with more."""
MOST_BYTES = 18_000_000
"""Gemini refuses a request of over 20 MB. The rest is for what a provider's format adds to our own count."""

WARNING = (
    "[If your context fills, its oldest pictures and turns will leave. Restate what you will still need.]"
)
LAST_PICTURES_WARNING = (
    "[Your context keeps only your latest pictures, {count} at most, so ask for no more in one turn. "
    "Write down what you will still need from a picture before you ask for another.]"
)
PICTURE_NOTICE = "[Its picture has left your context, to make room. Ask for it again if you need it.]"
TURNS_NOTICE = "[Your first {count} turns have left your context, to make room. What their calls did stands.]"
TRIM = "trim"
"""A transcript's event of this kind records one trim."""

SHARE_OF_WINDOW = 2 / 3
"""A request may fill so much of the model's window. The rest is for its reply, reasoning included."""
SHARE_AFTER_A_TRIM = 1 / 2
SHARE_FOR_PICTURES = 1 / 2
"""Pictures take at most so much of the bytes and tokens that a trim leaves, so that some turns can stay."""
_BYTES_TO_A_TOKEN = 3
"""Code and figures are about this dense. The server's own count corrects every such estimate."""
_PICTURE_TOKENS = 1600
"""A picture of the default size takes about so many, with most providers."""
_BASE64_GROWTH = 4 / 3

Message = TypeVar("Message")


@dataclass
class Turn(Generic[Message]):
    """A turn is one message of the model's, in its harness's own type, and the replies to its calls."""

    message: Message
    message_bytes: int
    replies: list[Reply]
    is_before_trim: bool = False
    """Whether the history has been trimmed since the model wrote it."""


@dataclass(frozen=True)
class _Load:
    """A load is what some part of a request counts against each limit."""

    pictures: float = 0
    bytes: float = 0
    tokens: float = 0

    def __add__(self, other: "_Load") -> "_Load":
        return _Load(
            pictures=self.pictures + other.pictures,
            bytes=self.bytes + other.bytes,
            tokens=self.tokens + other.tokens,
        )

    def times(self, share: float) -> "_Load":
        return _Load(pictures=self.pictures * share, bytes=self.bytes * share, tokens=self.tokens * share)

    def fits(self, limits: "_Load") -> bool:
        return (
            self.pictures <= limits.pictures and self.bytes <= limits.bytes and self.tokens <= limits.tokens
        )


class Context(Generic[Message]):
    """This is the part of one episode's history that the model is still sent.

    An episode with no more than the usual budget is never trimmed, unless its run keeps only the last few
    pictures. They always fit a request, and its prompt need not warn that any may leave.
    """

    def __init__(self, episode: RecordedEpisode, window: int | None) -> None:
        """`window` is the model's context window in tokens, if that is known."""
        self.turns: list[Turn[Message]] = []
        self._episode = episode
        self._window = window
        self._is_long = episode.transcript.events[0]["calls_left"] > BUDGET
        self._saved_trims = episode.transcript.of(TRIM)
        self._opening_bytes = len(episode.prompt.encode()) + len(json.dumps(episode.tools))
        self._turns_gone = 0
        self._correction = 1.0
        """The server counted so many tokens for each one of our estimate, when it last counted."""

    @property
    def notice(self) -> str:
        """The words to add to the prompt, which are none for an episode that is never trimmed."""
        lines = []
        if self._episode.pictures and self._episode.tools:
            lines.append(LAST_PICTURES_WARNING.format(count=self._episode.pictures))
        if self._is_long:
            lines.append(WARNING)
        if self._turns_gone:
            lines.append(TURNS_NOTICE.format(count=self._turns_gone))
        return "\n\n" + "\n".join(lines) if lines else ""

    def add(self, turn: Turn[Message], input_tokens: float | None) -> None:
        """Add the latest turn. `input_tokens` is the server's count of the request that it answered."""
        if input_tokens and self._is_long:
            self._correction *= input_tokens / self._load().tokens
        self.turns.append(turn)
        for saved in self._saved_trims:
            if saved["after_turn"] == self._turns_gone + len(self.turns):
                self._window = saved["window"]
                self._drop(saved["pictures"], saved["turns"])

    def make_room(self) -> None:
        """Trim the history, if the next request would otherwise pass a limit."""
        if self._episode.pictures is not None:
            too_many = len(_pictures_of(self.turns)) - self._episode.pictures
            if too_many > 0:
                self._record_and_drop(too_many, turns=0)
        if self._is_long and not self._load().fits(self._limits()):
            self._trim()

    def shrink(self) -> bool:
        """Trim a history that the server has found too long. Return False if nothing more can go."""
        if not self._is_long:
            return False
        self._window = round(self._load().tokens)
        return self._trim()

    def _trim(self) -> bool:
        """Drop what it takes to come down to half of the limits, and return whether anything went."""
        if not self.turns:
            return False
        pictures = _pictures_of(self.turns)
        kept = pictures[len(pictures) - self._pictures_to_keep() :]
        pictures_gone = len(pictures) - len(kept)
        turns_gone = len(self.turns) - self._turns_to_keep(self._pictures_load(kept))
        if not pictures_gone and not turns_gone:
            return False
        self._record_and_drop(pictures_gone, turns_gone)
        return True

    def _record_and_drop(self, pictures: int, turns: int) -> None:
        after_turn = self._turns_gone + len(self.turns)
        self._episode.record(TRIM, after_turn=after_turn, pictures=pictures, turns=turns, window=self._window)
        self._drop(pictures, turns)

    def _pictures_to_keep(self) -> int:
        """Return how many of the newest pictures stay.

        Those of the latest turn have not been seen yet, so they go only if they could not be sent at all.
        """
        limits, latest = self._limits(), self.turns[-1]
        unseen = _pictures_of([latest])
        words = self._text_load(self._opening_bytes) + self._words_load(latest)
        sendable = self._newest_that_fit(unseen, words, limits)
        if sendable < len(unseen):
            return max(sendable, 1)
        goal = limits.times(SHARE_AFTER_A_TRIM)
        share = replace(goal.times(SHARE_FOR_PICTURES), pictures=goal.pictures)
        return max(self._newest_that_fit(_pictures_of(self.turns), _Load(), share), len(unseen))

    def _turns_to_keep(self, pictures: _Load) -> int:
        """Return how many of the newest turns stay beside these pictures. The latest always does."""
        goal = self._limits().times(SHARE_AFTER_A_TRIM)
        # Dropping a turn's words frees no picture, so their count has no say here.
        load = self._text_load(self._opening_bytes) + replace(pictures, pictures=0)
        count = 0
        for turn in reversed(self.turns):
            load += self._words_load(turn)
            if not load.fits(goal):
                break
            count += 1
        return max(count, 1)

    def _newest_that_fit(self, pictures: Sequence[bytes], load: _Load, limits: _Load) -> int:
        """Return how many of the last pictures can be added to the load."""
        for count, picture in enumerate(reversed(pictures)):
            load += self._pictures_load([picture])
            if not load.fits(limits):
                return count
        return len(pictures)

    def _drop(self, pictures: int, turns: int) -> None:
        """Drop so many of the oldest pictures, and then so many of the oldest turns."""
        for turn in self.turns:
            turn.is_before_trim = True
            for number, reply in enumerate(turn.replies):
                gone = min(pictures, len(reply.images))
                if gone:
                    text = f"{reply.text}\n\n{PICTURE_NOTICE}"
                    turn.replies[number] = replace(reply, text=text, images=reply.images[gone:])
                    pictures -= gone
        del self.turns[:turns]
        self._turns_gone += turns

    def _limits(self) -> _Load:
        tokens = self._window * SHARE_OF_WINDOW if self._window else math.inf
        return _Load(pictures=MOST_PICTURES, bytes=MOST_BYTES, tokens=tokens)

    def _load(self) -> _Load:
        """Return the load of the request that would be sent now."""
        load = self._text_load(self._opening_bytes) + self._pictures_load(_pictures_of(self.turns))
        return sum(map(self._words_load, self.turns), load)

    def _words_load(self, turn: Turn[Message]) -> _Load:
        return self._text_load(turn.message_bytes + sum(len(reply.text.encode()) for reply in turn.replies))

    def _text_load(self, size: int) -> _Load:
        return _Load(bytes=size, tokens=self._correction * size / _BYTES_TO_A_TOKEN)

    def _pictures_load(self, pictures: Sequence[bytes]) -> _Load:
        tokens_each = _PICTURE_TOKENS * self._episode.picture_size / MEGAPIXELS
        return _Load(
            pictures=len(pictures),
            bytes=sum(map(len, pictures)) * _BASE64_GROWTH,
            tokens=self._correction * len(pictures) * tokens_each,
        )


def _pictures_of(turns: Sequence[Turn[Message]]) -> list[bytes]:
    return [picture for turn in turns for reply in turn.replies for picture in reply.images]
