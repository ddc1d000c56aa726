"""A reward manager for verl that keeps to rate limits, and never turns a fault into a reward of 0."""

from typing import Any

from verl.experimental.reward_loop.reward_manager import limited

from steelenv.errors import HarnessError, printable


class RateLimited(limited.RateLimitedRewardManager):
    """It is verl's `rate_limited`, except that an exception or a timeout raises, as it does with `naive`."""

    async def run_single(self, data: Any) -> dict[str, Any]:
        result: dict[str, Any] = await super().run_single(data)
        notes = result["reward_extra_info"]
        # Another reward function may give a note of either name, but it gives its `score` too.
        if "score" in notes:
            return result
        if "timeout" in notes:
            raise HarnessError(f"no reward came in {self.timeout} seconds; give a longer +reward.timeout")
        if "error" in notes:
            raise HarnessError(printable(notes["error"]))
        return result
