"""How a tool call is typed in `steelenv play`: the manual, and the parser that turns words into arguments."""

import json
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from steelenv.errors import InputError, printable

Schema = Mapping[str, Any]
"""A schema is one of `Episode.tools`, or the JSON schema of one of its arguments."""

HOW_TO_CALL = "Give a tool's name, then its arguments in order or as name=value."
HOW_TO_GIVE_FILES = """\
In place of code or text, give a file's name; with none, it is read from standard input, up to a line that
holds one full stop."""
STANDARD_INPUT = "-"

_FILE_ARGUMENTS = ("code", "text")
"""These are too long to type on one line, so the player names a file that holds them."""
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def manual(tools: Collection[Schema]) -> str:
    """Return the usage of each tool, and then how to type a call."""
    lines = [*map(_usage, tools), "", HOW_TO_CALL]
    if any(name in _FILE_ARGUMENTS for tool in tools for name in tool["parameters"]["properties"]):
        lines.append(HOW_TO_GIVE_FILES)
    return "\n".join(lines)


def parse_arguments(tool: Schema, words: Sequence[str], read_file: Callable[[str], str]) -> dict[str, Any]:
    """Return the arguments that the words give. `read_file` takes a file's name, or `STANDARD_INPUT`."""
    schemas = tool["parameters"]["properties"]
    texts = _assign_words(tool, words)
    for name in schemas:
        if name in _FILE_ARGUMENTS:
            texts[name] = read_file(texts.get(name, STANDARD_INPUT))
    return {name: _parse_value(name, text, schemas[name]) for name, text in texts.items()}


def _usage(tool: Schema) -> str:
    synopsis = [tool["name"]]
    details = [tool["description"]]
    for name, schema in tool["parameters"]["properties"].items():
        is_required = name in tool["parameters"]["required"]
        synopsis.append(name.upper() if is_required else f"[{name.upper()}]")
        choices = f"{', '.join(schema['enum'])}. " if "enum" in schema else ""
        details.append(f"{name}: {choices}{schema.get('description', '')}")
    return "\n    ".join([" ".join(synopsis), *details])


def _assign_words(tool: Schema, words: Sequence[str]) -> dict[str, str]:
    """Return the text of each argument that is given.

    Bare words fill the arguments in order. That stops at the first `name=value`, at a list of strings, and
    at the last argument. Each bare word after that is added to the argument before it.
    """
    schemas = tool["parameters"]["properties"]
    texts: dict[str, str] = {}
    current = None
    is_filling_in_order = True
    for word in words:
        name, equals, value = word.partition("=")
        unfilled = [each for each in schemas if each not in texts]
        if equals and name in texts:
            raise InputError(f"{name} is given more than once")
        if equals and name in schemas:
            current = name
            texts[current] = value
            is_filling_in_order = False
        elif is_filling_in_order and unfilled:
            current = _next_argument(word, unfilled, schemas)
            texts[current] = word
            is_filling_in_order = not _is_list_of_strings(schemas[current])
        elif current:
            texts[current] += f" {word}"
        else:
            raise InputError(f"{tool['name']} takes no arguments")
    return texts


def _next_argument(word: str, unfilled: Sequence[str], schemas: Mapping[str, Schema]) -> str:
    """Return the first unfilled argument, though a number passes over a choice of names that was left out."""
    numeric = [name for name in unfilled if schemas[name]["type"] == "number"]
    if numeric and "enum" in schemas[unfilled[0]] and _NUMBER.fullmatch(word):
        return numeric[0]
    return unfilled[0]


def _is_list_of_strings(schema: Schema) -> bool:
    return bool(schema.get("items", {}).get("type") == "string")


def _parse_value(name: str, text: str, schema: Schema) -> Any:
    """Return the text as a value of the schema's type. A list may be JSON, or have no brackets."""
    kind = schema["type"]
    try:
        if kind == "string":
            return text
        if kind == "number":
            return float(text)  # JSON has no "+0.5" and no ".5".
        if kind == "array" and schema.get("items", {}).get("type") == "number":
            return [float(item) for item in text.strip("[]").replace(",", " ").split()]
        if kind == "array" and not text.startswith("["):
            items = text.replace(",", " ").split()
            return items if _is_list_of_strings(schema) else [json.loads(item) for item in items]
        return json.loads(text)
    except ValueError:
        raise InputError(printable(f"{name}: '{text}' is no {kind}")) from None
