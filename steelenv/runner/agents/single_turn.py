"""A model with no tools gets the prompt and the pictures of an exported row, and answers in one reply."""

from collections.abc import Callable
from typing import Any

from pydantic_ai import messages

from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING, Task
from steelenv.errors import InputError
from steelenv.pages.whole_pages import page_count, require_legible, whole_pages
from steelenv.registry import tiers
from steelenv.runner.agents import responses, stops
from steelenv.runner.agents.context import Context
from steelenv.runner.agents.loop import EpisodeOver, ModelAgent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.providers import Endpoint
from steelenv.runner.completions.replay import Rollout
from steelenv.runner.completions.scripts import has_whole_script
from steelenv.runner.results.answers import Opening
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.sandbox.client import Sandbox


class _PromptAlone(Context[messages.ModelResponse]):
    """The context of one request. Nothing can leave it, so no warning of that is added to the prompt."""

    @property
    def notice(self) -> str:
        return ""


class SingleTurnAgent(ModelAgent):
    """An agent that asks a provider's model once, and hands in the completion as `Reward` would read it."""

    harness = "single-turn"

    def __init__(self, endpoint: Endpoint, options: AgentOptions) -> None:
        require_legible(options.picture_size)
        super().__init__(endpoint, options)
        self.takes_only = describe_playable(options.pictures)

    def applies_to(self, task: Task) -> bool:
        return is_playable(task, self.options.pictures)

    def check(self, tools: list[dict[str, Any]], needs_price: bool, needs_pictures: bool = True) -> None:
        """Check the server with no tools, which this model may not take."""
        super().check([], needs_price, needs_pictures)

    def opening(self, task: Task, sandbox: Sandbox) -> Opening:
        drawing = task.given.get(DRAWING)
        pages = whole_pages(drawing, megapixels=self.options.picture_size) if drawing else []
        return Opening(prompt=family_named(task.family).single_turn_prompt(task), pictures=tuple(pages))

    def play(self, task: object, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        try:
            response = self._response(episode, check_may_spend)
        except EpisodeOver as over:
            episode.hand_in(None, over.stop)
            return
        stop = _stop_of(response)
        stops.require_fair_setup(episode, stop, self.options.model_settings)
        episode.hand_in(_rollout_of(response), stop)

    def _response(
        self, episode: RecordedEpisode, check_may_spend: Callable[[], None]
    ) -> messages.ModelResponse:
        """Return the reply that was saved before a kill, or else ask for one."""
        if saved := episode.transcript.of("turn"):
            return responses.load(saved[-1]["message"])
        return self.ask(episode, _PromptAlone(episode, self.endpoint.model.context_window), check_may_spend)


def is_playable(task: Task, pictures: int | None) -> bool:
    """Return whether a task can be posed in one turn, with at most so many pictures."""
    tier = tiers()[task.tier]
    if not tier.is_single_turn:
        return False
    if pictures is None or not tier.is_drawn:
        return True
    if pictures == 0:  # Making a drawing is slow, and any has a page.
        return False
    try:
        return page_count(task.given[DRAWING], task.place_of(DRAWING)) <= pictures
    except InputError:
        return True  # A user's bad file is then its own episode's error, and does not vanish.


def describe_playable(pictures: int | None) -> str:
    names = ", ".join(tier.name for tier in tiers().values() if tier.is_single_turn)
    text = f"--steelenv-single-turn takes only the tiers {names}"
    if pictures is not None:
        text += f", and no task of more pages than --steelenv-pictures={pictures}"
    return text


def _stop_of(response: messages.ModelResponse) -> str:
    """Return why the episode ends. A reply that is cut off after its script has lost nothing."""
    forced = responses.forced_stop(response)
    if forced == stops.REFUSED:
        return forced
    is_cut_off = forced == stops.CONTEXT or response.finish_reason == "length"
    if is_cut_off and not has_whole_script(response.text or ""):
        return forced or stops.TRUNCATED
    return "submitted"


def _rollout_of(response: messages.ModelResponse) -> Rollout | None:
    """Return the reply less its reasoning, or None if it is empty. A server may parse calls unasked."""
    text = response.text or ""
    calls = [{"name": call.tool_name, "arguments": call.args} for call in response.tool_calls]
    if not (text.strip() or calls):
        return None
    return Rollout.of([{"content": text, "tool_calls": calls}])
