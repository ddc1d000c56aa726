"""This module defines the --steelenv flags, and refuses those that make no sense together."""

import math
import re
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import pytest

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_LIST_FLAGS = ("family", "split", "tier")
"""These flags may be repeated, and take several names with commas between them."""
KEYED_FLAGS = ("setting", "header")
"""These flags may be repeated, and each adds to the rest. Of two with one key, the later wins."""

Flags = dict[str, dict[str, Any]]
"""Each flag's name, without its prefix, has its arguments for `addoption`."""


def _number_parser(
    convert: Callable[[str], float], description: str, is_valid: Callable[[float], bool]
) -> Callable[[str], float]:
    """Return an argparse type that takes only the numbers which fit the description."""

    def parse(text: str) -> float:
        error = ArgumentTypeError(f"{text!r} is not {description}")
        try:
            value = convert(text)
        except ValueError:
            raise error from None
        if not is_valid(value):
            raise error
        return value

    return parse


def _parse_shard(text: str) -> str:
    """Return a shard as K/N with no leading zeros, so that each has one spelling in a run's settings."""
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if match:
        number, count = int(match[1]), int(match[2])
        if 1 <= number <= count:
            return f"{number}/{count}"
    raise ArgumentTypeError(f"{text!r} is not a shard, such as 1/4 or 4/4")


_COUNT = {"metavar": "N", "type": _number_parser(int, "a whole number, 1 or more", lambda n: n >= 1)}
_SWITCH = {"action": "store_true", "default": None}
_POSITIVE = _number_parser(float, "a number above 0", lambda n: 0 < n < math.inf)
_NOT_NEGATIVE = _number_parser(float, "a number, 0 or more", lambda n: 0 <= n < math.inf)
_SHARE = _number_parser(float, "a share from 0 to 1", lambda n: 0 <= n <= 1)

_MODE_FLAGS: Flags = {
    "model": {
        "metavar": "X",
        "help": "have an agent play the tasks, and run no other test: anthropic:MODEL, openai:MODEL, "
        "gemini:MODEL, openrouter:MODEL, vllm:MODEL, ollama:MODEL, bedrock:MODEL, vertex:MODEL, azure:MODEL, "
        "cmd:COMMAND, predictions:FILE, package.module:function, oracle, table, blank, null, mutant:NAME "
        "or flawed:P",
    },
    "project": {
        "metavar": "DIR",
        "help": "take the tasks from this folder or zip; with no model, test their oracles and mutants",
    },
}
_FILTER_FLAGS: Flags = {
    "family": {"metavar": "NAMES", "help": "only these families' tasks"},
    "split": {"metavar": "NAMES", "help": "only these splits' tasks (default: test)"},
    "tier": {
        "metavar": "NAMES",
        "help": "only these tiers' tasks, as in L3,L4 (default: the headline tiers)",
    },
    "limit": {
        **_COUNT,
        "help": "only the first N tasks that are left by every other filter; "
        "or so many fresh tasks (default: 10 of each tier); "
        "or a climb's most episodes of a tier (default: 80)",
    },
    "sample": {
        **_COUNT,
        "help": "only a cross-section of N tasks, by tier and kind; a larger one holds a smaller",
    },
    "sample-seed": {"metavar": "N", "type": int, "help": "take another sample (default: 0)"},
    "ids": {"metavar": "FILE", "help": "only the tasks whose ids this file lists"},
    "shard": {
        "metavar": "K/N",
        "type": _parse_shard,
        "help": "only the Kth of N parts, chosen by each task's id",
    },
}
_RUN_FLAGS: Flags = {
    "level": {"metavar": "N", "type": int, "help": "play fresh tasks of this level, or start a climb at it"},
    "seed": {"metavar": "N", "type": int, "help": "play the fresh tasks of this seed (default: 0)"},
    "climb": {
        **_SWITCH,
        "help": "pick each next level from the results so far, to find the size that is solved half the time",
    },
    "repeats": {**_COUNT, "help": "episodes for each task (default: 1)"},
    "budget": {**_COUNT, "help": "tool calls in an episode (default: each task's own, mostly 32)"},
    "concurrency": {**_COUNT, "help": "episodes at once (default: 16)"},
    "out": {"metavar": "DIR", "help": "the run's folder (default: a new one in steelenv-runs)"},
    "resume": {
        **_SWITCH,
        "help": "finish the run that --steelenv-out holds; with no model, it keeps its flags",
    },
    "base-url": {"metavar": "URL", "help": "the model's server, such as http://localhost:8000/v1"},
    "effort": {"choices": EFFORTS, "help": "how hard the model thinks (default: the provider's)"},
    "max-cost": {"metavar": "USD", "type": _POSITIVE, "help": "stop the run once it has spent this much"},
    "max-tokens": {
        **_COUNT,
        "help": "stop the run once all its requests have used so many tokens, in and out; "
        "for the length of one reply, give --steelenv-setting=max_tokens=N",
    },
    "price": {
        "metavar": "IN,OUT",
        "help": "the model's price, in dollars for a million tokens, as IN,OUT or "
        "IN,OUT,CACHE_READ,CACHE_WRITE (default: its list price)",
    },
    "estimate": {**_SWITCH, "help": "say how many tokens and dollars the run may take, and call no model"},
    "setting": {
        "metavar": "KEY=VALUE",
        "help": "a setting of each request, such as temperature=0; it may be repeated",
    },
    "header": {"metavar": "'NAME: VALUE'", "help": "a header of each request; it may be repeated"},
    "system": {"metavar": "FILE", "help": "send this file's text as the system prompt"},
    "pictures": {
        "metavar": "N",
        "type": _number_parser(int, "a whole number, 0 or more", lambda n: n >= 0),
        "help": "send only the last N pictures; 0 takes only the tasks that need none",
    },
    "picture-size": {
        "metavar": "MEGAPIXELS",
        "type": _number_parser(float, "a number from 0.5 to 2.5", lambda n: 0.5 <= n <= 2.5),
        "help": "the size of a picture, from 0.5 to 2.5 (default: 1.15); "
        "a smaller one multiplies the budget of a task that has a drawing",
    },
    "single-turn": {**_SWITCH, "help": "ask for one script in one reply, with no tools"},
    "baseline": {"metavar": "DIR", "help": "fail only if the run does worse than this one, beyond chance"},
    "max-errors": {
        "metavar": "SHARE",
        "type": _SHARE,
        "help": "the share of errors that a threshold or a baseline allows (default: 0)",
    },
    "max-seconds": {"metavar": "S", "type": _POSITIVE, "help": "end and grade an episode after this long"},
    "min-pass": {"metavar": "SHARE", "type": _SHARE, "help": "exit 0 if this share of episodes is solved"},
    "penalty": {
        "metavar": "X",
        "type": _NOT_NEGATIVE,
        "help": "what each extra contact costs an assembly (default: 1 over the number expected)",
    },
    "sandbox": {
        "choices": ("full", "seccomp", "process"),
        "help": "full (the default) confines submitted code; seccomp does so without Landlock; "
        "process leaves it your own rights",
    },
}
_ALL_FLAGS = _MODE_FLAGS | _FILTER_FLAGS | _RUN_FLAGS
_FRESH_FLAGS = ("climb", "level", "seed")
"""Any of these has a run make its own tasks."""


def add_options(parser: pytest.Parser) -> None:
    """Add every flag and ini option. A flag collects its values in a list, so that a repeat is noticed."""
    parser.addini("steelenv_setting", "settings of each request, as KEY=VALUE on each line", type="linelist")
    parser.addini("steelenv_header", "headers of each request, as Name: value on each line", type="linelist")
    parser.addini("steelenv_system", "the file of a system prompt, from the ini file's folder")
    group = parser.getgroup("steelenv")
    for name, arguments in _ALL_FLAGS.items():
        group.addoption(f"--steelenv-{name}", **{"action": "append", **arguments})


def resolve_repeated_flags(options: Namespace, command_line: Sequence[str]) -> None:
    """Replace each flag's list of values by its one value, unless it is a flag that takes several.

    A flag on the command line replaces the same flag in `addopts`, whose values come first in the list.
    """
    times_typed = Counter(word.partition("=")[0] for word in command_line)
    for name in _ALL_FLAGS:
        flag = f"--steelenv-{name}"
        values = getattr(options, attribute_of(name))
        if not isinstance(values, list) or name in KEYED_FLAGS:
            continue
        if times_typed[flag]:
            values = values[-times_typed[flag] :]
        if name in _LIST_FLAGS:
            setattr(options, attribute_of(name), values)
        elif len(set(values)) == 1:
            setattr(options, attribute_of(name), values[0])
        else:
            raise pytest.UsageError(f"{flag} is given more than once, and a run can have only one")


def is_enabled(options: Namespace) -> bool:
    """Return whether a flag has the plugin take over the run."""
    return is_evaluation(options) or _is_given(options, "project")


def is_evaluation(options: Namespace) -> bool:
    """Return whether an agent is to play. A run that is resumed knows which."""
    return _is_given(options, "model") or _is_given(options, "resume")


def given_flags(options: Namespace) -> dict[str, Any]:
    """Return the value of each flag that has one, by its name without the prefix."""
    return {name: getattr(options, attribute_of(name)) for name in _ALL_FLAGS if _is_given(options, name)}


def is_value_of(name: str, value: object) -> bool:
    """Return whether the flag of that name could have been given this value, which was read from a file."""
    arguments = _ALL_FLAGS.get(name)
    if arguments is None:
        return False
    if arguments.get("action") == "store_true":
        return value is True
    if name in _LIST_FLAGS:
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    try:
        parsed = arguments.get("type", str)(str(value))
    except (ArgumentTypeError, ValueError):
        return False
    return bool(parsed == value) and value in arguments.get("choices", [value])


def check_options(options: Namespace) -> None:
    """Refuse any flag that would be ignored."""
    if not is_evaluation(options):
        allowed = [*_FILTER_FLAGS, "sandbox"] if _is_given(options, "project") else []
        for name in _FILTER_FLAGS | _RUN_FLAGS:
            if name not in allowed and _is_given(options, name):
                raise pytest.UsageError(f"--steelenv-{name} needs --steelenv-model")
    elif getattr(options, "setuponly", False) or getattr(options, "setupplan", False):
        raise pytest.UsageError("an episode has no setup to show; --collect-only lists the episodes")
    if options.steelenv_resume and options.steelenv_out is None:
        raise pytest.UsageError("--steelenv-resume needs --steelenv-out, to name the run's folder")
    for name in _FRESH_FLAGS:
        _refuse_together(options, name, ("project", "split", "ids"))
        if _is_given(options, name) and _is_given(options, "sample"):
            raise pytest.UsageError(
                f"--steelenv-{name} makes fresh tasks, which --steelenv-limit counts; "
                "--steelenv-sample-seed chooses another sample of the frozen ones"
            )
    if _is_given(options, "sample-seed") and not (_is_given(options, "sample") or options.steelenv_resume):
        raise pytest.UsageError("--steelenv-sample-seed needs --steelenv-sample")
    _refuse_together(options, "single-turn", ("budget",))
    _refuse_together(options, "climb", ("repeats", "shard", "min-pass"))
    if options.steelenv_climb and (options.keyword or options.markexpr or getattr(options, "tx", None)):
        raise pytest.UsageError("--steelenv-climb picks its own episodes, so it takes no -k, -m or --tx")


def makes_fresh_tasks(options: Namespace) -> bool:
    return any(_is_given(options, name) for name in _FRESH_FLAGS)


def _refuse_together(options: Namespace, name: str, others: Sequence[str]) -> None:
    for other in others:
        if _is_given(options, name) and _is_given(options, other):
            raise pytest.UsageError(f"--steelenv-{name} cannot go with --steelenv-{other}")


def _is_given(options: Namespace, name: str) -> bool:
    return getattr(options, attribute_of(name), None) is not None


def attribute_of(name: str) -> str:
    return f"steelenv_{name.replace('-', '_')}"
