"""This module turns an effort and a user's settings into pydantic-ai's, and refuses any that would be lost.

The library leaves out in silence what a model does not take. A run would then record a temperature that it
never had.
"""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from steelenv.errors import InputError, printable
from steelenv.runner.agents.agent import LONGEST_SILENCE
from steelenv.runner.agents.request_options import CAP_FIELDS, Additions
from steelenv.runner.agents.servers import ServedModel

Settings = dict[str, Any]

_COMMON_SETTINGS = {
    "cache": True,
    "framing_announcement": "never",  # the library must add nothing to our prompt
}
_TRANSPORT_SETTINGS = {
    "max_retries": 0,  # the loop is the one layer that retries
    "timeout": LONGEST_SILENCE,
}
_OLLAMA_EFFORTS = {"minimal": "low", "xhigh": "high"}
"""Ollama refuses these levels, and gets the nearest that it has."""
_ANTHROPIC_VERSION_WITH_SAMPLING = "2023-06-01"
"""Later versions of the API take no temperature or top_p, for any model."""

_FIELDS_OF_SETTINGS = {
    "temperature": {"temperature"},
    "top_p": {"top_p", "topP"},
    "seed": {"seed"},
    "max_tokens": set(CAP_FIELDS),
}
"""Each setting that is sent has its names in the formats' requests."""
_FIELDS_OF_EFFORT = {
    "output_config",
    "reasoning",
    "reasoning_config",
    "reasoning_effort",
    "thinking",
    "thinkingConfig",
}
_FIELDS_OF_EPISODE = {
    "contents",
    "input",
    "instructions",
    "messages",
    "model",
    "stream",
    "stream_options",
    "system",
    "systemInstruction",
    "tools",
}


def model_settings(
    served: ServedModel, model: Model, effort: str | None, additions: Additions
) -> ModelSettings:
    """Return the settings of every request, or raise if one of the user's would not reach the server."""
    _refuse_clashes(additions.settings, effort)
    if fault := _fault(served, model, effort, additions):
        raise InputError(printable(f"{served.name} {fault}{_remedy(served, model, effort, additions)}"))
    return cast(ModelSettings, _settings(served, model, effort, additions))


def _settings(served: ServedModel, model: Model, effort: str | None, additions: Additions) -> Settings:
    settings: Settings = dict(_COMMON_SETTINGS)
    if served.api_format != "bedrock":  # whose client is made with them
        settings |= _TRANSPORT_SETTINGS
    if served.api_format == "responses":
        settings |= _responses_settings(model)
    if effort:
        settings |= _effort_settings(served, model, effort)
    if additions.headers:
        settings["extra_headers"] = additions.headers
    settings |= {key: value for key, value in additions.settings.items() if key in _FIELDS_OF_SETTINGS}

    body = _extra_body(served, model, effort, additions.settings)
    if body and served.api_format == "bedrock":
        settings["bedrock_additional_model_requests_fields"] = body
    elif body and served.api_format != "gemini":  # whose client is made with it
        settings["extra_body"] = body
    return settings


def _responses_settings(model: Model) -> Settings:
    """Return the settings by which the Responses API carries a model's reasoning from turn to turn."""
    if model.profile.get("openai_supports_encrypted_reasoning_content"):
        return {"openai_store": False}  # reasoning then travels encrypted, and no task is kept there
    return {"openai_send_reasoning_ids": True}  # a model too new for the library may still reason


def _effort_settings(served: ServedModel, model: Model, effort: str) -> Settings:
    """Return the settings that ask for an effort of reasoning."""
    if served.provider.name == "ollama":
        return {"openai_reasoning_effort": _OLLAMA_EFFORTS.get(effort, effort)}
    if model.profile.get("supports_thinking"):  # the library knows its levels, and takes the nearest
        return {"thinking": False if effort == "none" else effort}
    # Such a server's models have whatever names their owner chose, so only it can tell.
    if served.api_format == "chat" or served.provider.name == "azure":
        return {"openai_reasoning_effort": effort}
    raise InputError(printable(f"{served.name} is not known to take an effort; leave out --steelenv-effort"))


def _extra_body(served: ServedModel, model: Model, effort: str | None, given: Mapping[str, Any]) -> Settings:
    """Return the user's `extra_body`. Each field replaces ours whole, so what ours holds is added to it."""
    body = dict(given.get("extra_body", {}))
    if served.provider.name == "openrouter" and (effort or given.keys() & _FIELDS_OF_SETTINGS):
        # It would otherwise choose a host that ignores a setting.
        body["provider"] = {"require_parameters": True} | _field(body, "provider", dict)
    if served.api_format == "responses":
        if "reasoning" in body and model.profile.get("openai_responses_supports_reasoning_context"):
            body["reasoning"] = {"context": "all_turns"} | _field(body, "reasoning", dict)
        if "include" in body and model.profile.get("openai_supports_encrypted_reasoning_content"):
            body["include"] = sorted(
                {"reasoning.encrypted_content", *map(str, _field(body, "include", list))}
            )
    return body


def _field(body: Mapping[str, Any], name: str, kind: type) -> Any:
    """Return a field of `extra_body` that must be a `dict` or a `list`, or an empty one."""
    value = body.get(name, kind())
    if not isinstance(value, kind):
        raise InputError(f"{name} in extra_body must be a JSON {'object' if kind is dict else 'array'}")
    return value


def _refuse_clashes(given: Mapping[str, Any], effort: str | None) -> None:
    """Raise if `extra_body` has a field that the episode, a setting or the effort also sets."""
    body = given.get("extra_body", {})
    fields = {*body, *_field(body, "generationConfig", dict)}  # Gemini's settings are all in there
    if clashes := fields & _FIELDS_OF_EPISODE:
        raise InputError(f"extra_body may not hold {min(clashes)}, which is steelenv's own to set")
    if effort and (clashes := fields & _FIELDS_OF_EFFORT):
        raise InputError(f"--steelenv-effort and extra_body both set {min(clashes)}; give it in only one")
    for key, names in _FIELDS_OF_SETTINGS.items():
        if key in given and fields & names:
            raise InputError(f"{key} is both a setting and in extra_body; give it only once")


def _fault(served: ServedModel, model: Model, effort: str | None, additions: Additions) -> str | None:
    """Return what the model does not take of the user's settings, or None if all would be sent."""
    given = additions.settings
    if not given:
        return None
    settings = _settings(served, model, effort, additions)
    with warnings.catch_warnings(action="ignore"):
        prepared, parameters = model.prepare_request(cast(ModelSettings, settings), ModelRequestParameters())
    sent: Settings = dict(prepared or {})

    dropped = set(model.unsupported_settings)
    dropped.update(cast(Settings, model.profile).get("openai_unsupported_model_settings", ()))
    if served.api_format in ("chat", "responses") and _is_openai_reasoning(model, parameters):
        dropped.update(("temperature", "top_p"))
    for key in _FIELDS_OF_SETTINGS:
        if key in given and (key in dropped or key not in sent):
            return f"does not take the setting {key}"
        if key in given and sent[key] != given[key]:
            return f"takes a {key} of at most {sent[key]}"
    if lost := settings.get("extra_body", {}).keys() - sent.get("extra_body", {}).keys():
        return f"does not take {min(lost)} in extra_body"

    # The library asks Claude for its longest reply, which can only be streamed.
    is_claude = served.api_format != "chat" and model.profile.get("anthropic_max_output_tokens")
    if is_claude and given.get("streaming") is False and "max_tokens" not in given:
        return "takes streaming=false only with the setting max_tokens"
    return None


def _is_openai_reasoning(model: Model, parameters: ModelRequestParameters) -> bool:
    """Return whether it is one of OpenAI's models, and will reason. It then takes no sampling settings."""
    profile = cast(Settings, model.profile)
    if not profile.get("openai_supports_reasoning"):
        return False
    if (efforts := profile.get("openai_reasoning_efforts")) is not None:
        can_stop = "none" in efforts
    else:
        can_stop = profile.get("openai_supports_reasoning_effort_none", False)
    if not can_stop or profile.get("thinking_always_enabled"):
        return True
    if parameters.thinking is None:
        return bool(profile.get("thinking_enabled_by_default"))
    return parameters.thinking is not False


def _remedy(served: ServedModel, model: Model, effort: str | None, additions: Additions) -> str:
    """Return the end of a refusal: the flags with which the settings would be taken, if there are any."""
    no_effort = "--steelenv-effort=none"
    can_think = model.profile.get("supports_thinking")
    if can_think and not _fault(served, model, "none", additions):
        return f" while it reasons; leave that out, or give {no_effort}"
    if served.api_format == "anthropic":
        older = replace(
            additions, headers=additions.headers | {"anthropic-version": _ANTHROPIC_VERSION_WITH_SAMPLING}
        )
        header = f"--steelenv-header='anthropic-version: {_ANTHROPIC_VERSION_WITH_SAMPLING}'"
        if not _fault(served, model, effort, older):
            return f" in this version of the API; leave that out, or give {header}"
        if can_think and not _fault(served, model, "none", older):
            return f"; leave that out, or give {no_effort} and {header}"
    return ""
