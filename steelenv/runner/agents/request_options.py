"""This module reads the settings and headers that a user adds to each request.

A header's value, or a text in `extra_body`, may name an environment variable. It is kept as it was typed, and
is filled in only for sending. No error here quotes a value, since any may be a secret.
"""

import ast
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from steelenv.errors import InputError
from steelenv.runner.results.secrets import REDACTED, has_secret_name, looks_secret

__all__ = [
    "CAP_FIELDS",
    "REDACTED",
    "Additions",
    "filled_in",
    "parse_headers",
    "parse_settings",
    "recorded_headers",
    "recorded_settings",
    "reply_caps",
]

CAP_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "n_predict")
"""A request may limit its reply by any of these, according to its format and its server."""

_HEADER_NAME = re.compile(r"[\w!#$%&*+.^`|~-]+", re.ASCII)
_FRAMING_HEADERS = ("content-length", "content-type", "transfer-encoding")
_VARIABLE = re.compile(r"\$\{(\w+)\}|(?<!\S)\$([A-Z_][A-Z\d_]*)(?!\S)")
"""It finds `${NAME}`, and `$NAME` as a word of its own. Any other dollar sign may be part of a password."""
_ONLY_A_VARIABLE = re.compile(rf"([A-Za-z_-]+[ =])?(?:{_VARIABLE.pattern})")
"""One word may come first, such as `Bearer`."""


@dataclass(frozen=True, kw_only=True)
class _Kind:
    """A kind of value, which a setting takes."""

    described: str
    read: Callable[[str], Any]
    """It raises `ValueError` for a text that is not of this kind."""


def _reader(kind: type, **limits: Any) -> Callable[[str], Any]:
    limited: Any = Annotated[kind, Field(**limits)]
    return lambda text: TypeAdapter(limited).validate_python(text)


def _read_object(text: str) -> dict[str, Any]:
    """Return a JSON object, which may be written as a Python dictionary, as servers' guides have it."""
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = ast.literal_eval(text)
        value = json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except (SyntaxError, TypeError, RecursionError):
        raise ValueError("it is not JSON") from None
    if not isinstance(value, dict):
        raise ValueError("it is no object")
    return value


_SETTINGS = {
    "temperature": _Kind(described="a number, 0 or more", read=_reader(float, ge=0, allow_inf_nan=False)),
    "top_p": _Kind(described="a number from 0 to 1", read=_reader(float, ge=0, le=1)),
    "seed": _Kind(described="a whole number", read=_reader(int)),
    "max_tokens": _Kind(described="a whole number, 1 or more", read=_reader(int, ge=1)),
    "extra_body": _Kind(described="""a JSON object, as in 'extra_body={"top_k": 20}'""", read=_read_object),
    "streaming": _Kind(described="true or false", read=_reader(bool)),
}


@dataclass(frozen=True, kw_only=True)
class Additions:
    """The user's settings and headers as they are sent, with each variable filled in."""

    settings: dict[str, Any] = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    secrets: frozenset[str] = field(repr=False)


def parse_settings(texts: Sequence[str]) -> dict[str, Any]:
    """Return the settings that are given as KEY=VALUE. Of two with one key, the later wins."""
    settings = {}
    for text in texts:
        key, equals, value = _unquoted(text).partition("=")
        key = key.strip().lower().replace("-", "_")
        if not equals or not key.isidentifier() or looks_secret(key):
            raise InputError("--steelenv-setting takes KEY=VALUE, such as temperature=0")
        if key not in _SETTINGS:
            raise InputError(
                f"there is no setting {key}; give {', '.join(_SETTINGS)}, or put a server's own in extra_body"
            )
        try:
            settings[key] = _SETTINGS[key].read(_unquoted(value))
        except ValueError:
            raise InputError(f"the setting {key} takes {_SETTINGS[key].described}") from None
    if REDACTED in json.dumps(settings):
        raise InputError(
            "extra_body holds a secret, which a run does not record; "
            "give --steelenv-setting=extra_body=... again"
        )
    return dict(sorted(settings.items()))


def parse_headers(texts: Sequence[str]) -> dict[str, str]:
    """Return the headers that are given as `Name: value`. Of two with one name, the later wins."""
    headers: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for text in texts:
        name, colon, value = (part.strip() for part in _unquoted(text).partition(":"))
        if not (colon and _HEADER_NAME.fullmatch(name)):
            raise InputError("--steelenv-header takes 'Name: value', such as 'X-Team: steel'")
        if name.lower() in _FRAMING_HEADERS:
            raise InputError(f"the header {name} is steelenv's own to set")
        # The first spelling stays, so that a header which is given again is the one that a run recorded.
        headers[spellings.setdefault(name.lower(), name)] = value
    for name, value in headers.items():
        if REDACTED in value:
            raise InputError(
                f"the header {name} is a secret, which a run does not record; "
                f"give --steelenv-header='{name}: ...' again"
            )
        _require_sendable(name, value)
    return headers


def reply_caps(settings: Mapping[str, Any]) -> list[int]:
    """Return each limit on a reply's tokens that the settings have, in `extra_body` too."""
    body = settings.get("extra_body", {})
    places = [place for place in (settings, body, body.get("generationConfig")) if isinstance(place, Mapping)]
    values = [place.get(name) for place in places for name in CAP_FIELDS]
    return [value for value in values if isinstance(value, int) and value > 0]


def recorded_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings as a run keeps them, with `REDACTED` for each secret."""
    return {key: _with_texts_changed(value, _recorded) for key, value in settings.items()}


def recorded_headers(headers: Mapping[str, str]) -> dict[str, str]:
    """Return the headers as a run keeps them, with `REDACTED` for each secret."""
    return {name: _recorded(name, value) for name, value in headers.items()}


def filled_in(settings: Mapping[str, Any], headers: Mapping[str, str]) -> Additions:
    """Return the settings and headers with the value of each variable that they name."""
    secrets = set()

    def value_of(match: re.Match[str]) -> str:
        variable = match[1] or match[2]
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"a header or extra_body names the variable {variable}, which is not set")
        secrets.add(value)
        return value

    def fill(name: str, text: str) -> str:
        filled = _VARIABLE.sub(value_of, text)
        if _recorded(name, text) == REDACTED:
            # A server may quote only a part: the token after `Bearer`, or the value of one cookie.
            secrets.update([filled, *re.findall(r"[ =]([^ ;=]+=*)(?=;|$)", filled)])
        return filled

    sent_settings = {key: _with_texts_changed(value, fill) for key, value in settings.items()}
    sent_headers = {name: fill(name, value) for name, value in headers.items()}
    for name, value in sent_headers.items():
        _require_sendable(name, value)
    return Additions(settings=sent_settings, headers=sent_headers, secrets=frozenset(secrets))


def _recorded(name: str, text: str) -> str:
    """Return the text of a header or a field, or `REDACTED` if it may be a secret."""
    if _ONLY_A_VARIABLE.fullmatch(text):
        return text
    if has_secret_name(name) or looks_secret(_VARIABLE.sub("", text)):
        return REDACTED
    return text


def _with_texts_changed(value: Any, change: Callable[[str, str], str], path: str = "") -> Any:
    """Return JSON data with each text changed. `change` is given the names that lead to it, and the text."""
    if isinstance(value, dict):
        return {name: _with_texts_changed(item, change, f"{path}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_with_texts_changed(item, change, path) for item in value]
    if isinstance(value, str):
        return change(path, value)
    return value


def _require_sendable(name: str, value: str) -> None:
    if not value:
        raise InputError(f"the header {name} has no value")
    if not (value.isascii() and value.isprintable()):  # an HTTP library would quote it in its error
        raise InputError(f"the header {name} holds a character that is not printable ASCII")


def _unquoted(text: str) -> str:
    """Return the text without the quotes around it, which a shell removes but an ini file does not."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return text[1:-1]
    return text
