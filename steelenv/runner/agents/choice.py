"""This module makes the agent that the text of --steelenv-model names."""

import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from steelenv.errors import InputError, printable
from steelenv.runner.agents import command
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.flawed import FLAWED, FlawedAgent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.own import OwnAgent
from steelenv.runner.agents.predictions.agent import PREDICTIONS, PredictionsAgent
from steelenv.runner.agents.scripted import MUTANT, ScriptedAgent, scripted_names

PROVIDERS = {
    "anthropic": "anthropic",
    "openai": "openai",
    "openai-chat": "chat",
    "openai-responses": "responses",
    "gemini": "gemini",
    "google": "gemini",
}
"""This gives the API format for each prefix of a model's name. That of `openai` depends on the server."""


def choose_agent(name: str, options: AgentOptions, folder: Path) -> Agent:
    """Return the agent of that name. `folder` is where a user's own module may lie."""
    if name in scripted_names() or name.startswith(MUTANT):
        _refuse_model_options(name, options)
        return ScriptedAgent(name)
    if name.startswith(command.PREFIX):
        return _command_agent(name.removeprefix(command.PREFIX), options, folder)
    prefix, _, rest = name.partition(":")
    # No function's name is a number, so a user's own module may be called `flawed`.
    if name.startswith(FLAWED) and not (rest.isidentifier() and _is_module(prefix, folder)):
        _refuse_model_options(name, options)
        return FlawedAgent(name)
    # A user's own module may be called `predictions` too.
    if prefix == PREDICTIONS and not (rest.isidentifier() and (folder / f"{prefix}.py").is_file()):
        _refuse_model_options(name, options)
        return PredictionsAgent(rest, folder)
    if prefix in PROVIDERS and rest:
        return _model_agent(PROVIDERS[prefix], rest, options)
    if options.base_url:
        return _model_agent("chat", name, options)
    if rest.isidentifier() and _is_module(prefix, folder):
        _refuse_model_options(name, options)
        return OwnAgent(name, folder)
    raise InputError(
        printable(
            f"there is no model or module for '{name}'; give anthropic:MODEL, openai:MODEL, "
            f"gemini:MODEL, package.module:function, predictions:FILE, mutant:NAME, flawed:P, "
            f"{', '.join(scripted_names())}, or add --steelenv-base-url"
        )
    )


def _model_agent(api_format: str, model: str, options: AgentOptions) -> Agent:
    # These import pydantic-ai, which is slow and which no other agent needs.
    from steelenv.runner.agents.loop import ModelAgent
    from steelenv.runner.agents.providers import connect
    from steelenv.runner.agents.single_turn import SingleTurnAgent

    if api_format == "openai":
        # Every compatible server speaks Chat Completions, but few speak Responses.
        api_format = "chat" if options.base_url else "responses"
    agent_class = SingleTurnAgent if options.single_turn else ModelAgent
    return agent_class(connect(api_format, model, options.base_url, options.effort), options)


def _command_agent(text: str, options: AgentOptions, folder: Path) -> Agent:
    from steelenv.runner.agents.command.agent import CommandAgent

    _refuse_model_options("a command", options)  # The command's text may hold a secret.
    return CommandAgent(text, options, folder)


def _is_module(name: str, folder: Path) -> bool:
    """Return whether a dotted name's top package is in the folder or installed. Nothing is imported."""
    parts = name.split(".")
    if not all(part.isidentifier() for part in parts):
        return False
    package = parts[0]
    return package in sys.modules or bool(PathFinder.find_spec(package, [str(folder)]) or find_spec(package))


def _refuse_model_options(name: str, options: AgentOptions) -> None:
    """Raise if an agent that is no provider's model is given a flag that only a model takes."""
    if options.base_url or options.effort:
        flag = "--steelenv-base-url" if options.base_url else "--steelenv-effort"
        raise InputError(printable(f"{flag} is for a provider's model, and means nothing to {name}"))
