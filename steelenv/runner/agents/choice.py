"""From the text of --steelenv-model to an agent."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from steelenv.errors import InputError, printable
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.own import Own
from steelenv.runner.agents.scripted import NAMES, Scripted

PROVIDERS = {
    "anthropic": "anthropic",
    "openai": "openai",
    "openai-chat": "chat",
    "openai-responses": "responses",
    "gemini": "gemini",
    "google": "gemini",
}


def choose_agent(name: str, base_url: str | None, effort: str | None, folder: Path) -> Agent:
    """`folder` is where a user's own module may lie."""
    prefix, _, rest = name.partition(":")
    if name in NAMES or prefix == "mutant":
        _refuse_model_options(name, base_url, effort)
        return Scripted(name)
    if prefix in PROVIDERS and rest:
        wire, model = PROVIDERS[prefix], rest
    elif base_url:
        wire, model = "chat", name
    elif rest.isidentifier() and _is_module(prefix, folder):
        _refuse_model_options(name, base_url, effort)
        return Own(name, folder)
    else:
        raise InputError(
            printable(
                f"there is no model or module for '{name}'; give anthropic:MODEL, openai:MODEL, "
                f"gemini:MODEL, package.module:function, mutant:NAME, {', '.join(NAMES)}, "
                "or add --steelenv-base-url"
            )
        )
    from steelenv.runner.agents.loop import ModelAgent
    from steelenv.runner.agents.providers import connect

    if wire == "openai":
        wire = "chat" if base_url else "responses"
    return ModelAgent(connect(wire, model, base_url, effort))


def _is_module(name: str, folder: Path) -> bool:
    top = name.partition(".")[0]
    if not all(map(str.isidentifier, name.split("."))):
        return False
    return top in sys.modules or bool(PathFinder.find_spec(top, [str(folder)]) or find_spec(top))


def _refuse_model_options(name: str, base_url: str | None, effort: str | None) -> None:
    if base_url or effort:
        flag = "--steelenv-base-url" if base_url else "--steelenv-effort"
        raise InputError(printable(f"{flag} is for a provider's model, and means nothing to {name}"))
