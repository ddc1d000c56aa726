"""This module makes the agent that the text of --steelenv-model names."""

import symtable
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec
from pathlib import Path

from steelenv.errors import InputError, printable
from steelenv.runner.agents import command
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.flawed import FLAWED, FlawedAgent
from steelenv.runner.agents.options import AgentOptions
from steelenv.runner.agents.own import OwnAgent
from steelenv.runner.agents.predictions.agent import PREDICTIONS, PredictionsAgent
from steelenv.runner.agents.scripted import MUTANT, ScriptedAgent, scripted_names
from steelenv.runner.agents.servers import PROVIDERS, ServedModel, served_model


def choose_agent(
    name: str,
    options: AgentOptions,
    folder: Path,
    make_model: Callable[[ServedModel, AgentOptions], Agent] | None = None,
) -> Agent:
    """Return the agent of that name. `folder` is where a user's own module may lie. No request is sent.

    `make_model` makes an agent that stands for a provider's model, in the place of one that has its key.
    """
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
    if prefix == PREDICTIONS and not _module_has(prefix, rest, folder):
        _refuse_model_options(name, options)
        return PredictionsAgent(rest, folder)
    if model := named_model(name, options.base_url, folder):
        return (make_model or _model_agent)(model, options)
    if rest.isidentifier() and _is_module(prefix, folder):
        _refuse_model_options(name, options)
        return OwnAgent(name, folder)
    prefixes = dict.fromkeys(f"{provider.name}:MODEL" for provider in PROVIDERS.values())
    raise InputError(
        printable(
            f"there is no model or module for '{name}'; give {', '.join(prefixes)}, "
            f"cmd:COMMAND, package.module:function, predictions:FILE, mutant:NAME, flawed:P, "
            f"{', '.join(scripted_names())}, or add --steelenv-base-url"
        )
    )


def named_model(name: str, base_url: str | None, folder: Path) -> ServedModel | None:
    """Return the provider's model that a name gives, or None for another kind of agent. It needs no key."""
    prefix, _, rest = name.partition(":")
    if prefix in PROVIDERS and rest:
        if not base_url and _module_has(prefix, rest, folder):
            return None
        return served_model(prefix, rest, base_url)
    if base_url:
        return served_model("openai", name, base_url)
    return None


def _model_agent(model: ServedModel, options: AgentOptions) -> Agent:
    # These import pydantic-ai, which is slow and which no other agent needs.
    from steelenv.runner.agents.loop import ModelAgent
    from steelenv.runner.agents.providers import connect
    from steelenv.runner.agents.single_turn import SingleTurnAgent

    agent_class = SingleTurnAgent if options.single_turn else ModelAgent
    return agent_class(connect(model, options), options)


def _command_agent(text: str, options: AgentOptions, folder: Path) -> Agent:
    from steelenv.runner.agents.command.agent import CommandAgent

    _refuse_model_options("a command", options)  # The command's text may hold a secret.
    return CommandAgent(text, options, folder)


def _is_module(name: str, folder: Path) -> bool:
    """Return whether a dotted name's top package is in the folder or installed. Nothing is imported."""
    parts = name.split(".")
    if not all(part.isidentifier() for part in parts):
        return False
    return parts[0] in sys.modules or bool(_find_package(parts[0], folder))


def _module_has(package: str, function: str, folder: Path) -> bool:
    """Return whether a top package's source has that name in it. Nothing is imported.

    A user's own module may be called `vllm` or `ollama`. So are those servers' packages, which have no
    function that is named as a model is.
    """
    if not (package.isidentifier() and function.isidentifier()):
        return False
    spec = _find_package(package, folder)
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        return False
    try:
        source = decode_source(Path(spec.origin).read_bytes())
        return function in symtable.symtable(source, spec.origin, "exec").get_identifiers()
    except (SyntaxError, ValueError):
        return True  # only a user's own would be broken, and importing it says how


def _find_package(package: str, folder: Path) -> ModuleSpec | None:
    return PathFinder.find_spec(package, [str(folder)]) or find_spec(package)


def _refuse_model_options(name: str, options: AgentOptions) -> None:
    """Raise if an agent that is no provider's model is given a flag that only a model takes."""
    flags = {
        "base-url": options.base_url,
        "effort": options.effort,
        "setting": options.model_settings,
        "header": options.headers,
        "system": options.system is not None,
        "pictures": options.pictures,  # 0 chooses the tasks and the tools, and so holds for any agent
        "single-turn": options.single_turn,
    }
    for flag, is_given in flags.items():
        if is_given:
            raise InputError(
                printable(f"--steelenv-{flag} is for a provider's model, and means nothing to {name}")
            )
