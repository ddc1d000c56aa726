"""Finds the script in what a model wrote."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

Completion = str | Sequence[Mapping[str, Any]]

_FENCE = re.compile(r"(`{3,}|~{3,})[ \t]*([\w+-]*)(?:[ \t]+\w+=\S[^`]*)?[ \t]*$")
_PYTHON = ("", "py", "python", "python3", "cadquery")
_SETS_RESULT = re.compile(
    r"^[ \t]*result\b(?:[^\n(:]*|:[^\n(]*\b(?:Workplane|Shape|Solid|Compound|list)\b[^\n(]*)=", re.MULTILINE
)


def script_in(completion: Completion) -> str:
    """The last that it gave: in a call that runs code, in a code block, or as its whole text."""
    messages = [{"content": completion}] if isinstance(completion, str) else completion or ()
    own = [message for message in messages if message.get("role", "assistant") == "assistant"]
    texts = [_text(message).rpartition("</think>")[2] for message in own]
    scripts = [
        s for message, text in zip(own, texts, strict=True) for s in (*_blocks(text), *_calls(message))
    ]
    # A last block may only show how to use the script before it.
    likely = [script for script in scripts if _SETS_RESULT.search(script)]
    return (likely or scripts or texts or [""])[-1]


def _text(message: Mapping[str, Any]) -> str:
    content = message.get("content") or ""
    return "".join(part if isinstance(part, str) else part.get("text") or "" for part in content)


def _blocks(text: str) -> list[str]:
    """Those of Python, or of a fit-up's actions. One that is never closed runs to the end."""
    blocks, lines = [], iter(text.replace("\r\n", "\n").split("\n"))
    for line in lines:
        if fence := _FENCE.search(line[-200:]):
            body = []
            for inner in lines:
                if inner.lstrip().startswith(fence[1]):
                    break
                body.append(inner.rstrip().removesuffix(fence[1]) if fence[1] in inner else inner)
                if inner.rstrip().endswith(fence[1]):
                    break
            is_actions = fence[2].lower() == "json" and any('"actions"' in inner for inner in body)
            if is_actions or (fence[2].lower() in _PYTHON and any(body)):
                blocks.append(textwrap.dedent("\n".join(body)))
    return blocks


def _calls(message: Mapping[str, Any]) -> list[str]:
    scripts = []
    for call in message.get("tool_calls") or ():
        function = call.get("function", call)
        arguments = function.get("arguments")
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
        match function.get("name"), arguments:
            case "run_cadquery" | "run_python", {"code": str(code)}:
                scripts.append(code)
    return scripts
