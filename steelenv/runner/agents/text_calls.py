"""This module finds a tool call that is still in a reply's text, because the server did not parse it.

Each family of models writes a call in markup of its own, and a server needs the parser for that markup.
The call is never run: it only shows why the episode went nowhere.
"""

import ast
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

PLAIN_JSON = "plain JSON"
"""This form is no model's own markup, so a server need not parse it."""
_MOST_MATCHES = 20
"""A model that is stuck may begin a call thousands of times, and the first few tell as much."""


@dataclass(frozen=True, kw_only=True)
class TextCall:
    form: str
    """It names the markup, such as `Hermes`."""
    is_well_formed: bool
    """Whether it is whole and names one of the tools, so that the right parser would have taken it."""


_Reader = Callable[[re.Match[str], str], object]
"""Given the start of a call and the text after it, this returns the tool's name if the call is whole."""


def _json_at_start(text: str) -> object:
    try:
        return json.JSONDecoder().raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _read_json_call(_start: re.Match[str], rest: str) -> object:
    """Read an object that has the name and the arguments, or a list of such objects."""
    call = _json_at_start(rest)
    if isinstance(call, list) and call:
        call = call[0]
    if isinstance(call, dict) and isinstance(call.get("arguments", call.get("parameters")), dict):
        return call.get("name")
    return None


def _read_json_arguments(start: re.Match[str], rest: str) -> object:
    """Read a call whose name is in its start, and whose arguments follow as JSON."""
    return start["name"] if isinstance(_json_at_start(rest), dict) else None


def _read_python_call(start: re.Match[str], _rest: str) -> object:
    try:
        ast.parse(start.string.strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return start["name"]


def _reader_up_to(end: str) -> _Reader:
    """Return the reader of a call whose name is in its start, and that has a closing tag."""
    return lambda start, rest: start["name"] if end in rest else None


def _read_nothing(_start: re.Match[str], _rest: str) -> object:
    return None


@dataclass(frozen=True)
class _Form:
    name: str
    start: str
    """This pattern matches the start of a call."""
    read: _Reader


_NAME = r"(?P<name>[\w-]{1,64})"
_BAR = "\N{FULLWIDTH VERTICAL LINE}"
_DEEPSEEK_BEGIN = f"<{_BAR}tool▁call▁begin{_BAR}>"
_DEEPSEEK_SEPARATOR = f"<{_BAR}tool▁sep{_BAR}>"
_FORMS = (
    _Form("Qwen XML", rf"<tool_call>\s*<function={_NAME}>", _reader_up_to("</function>")),
    _Form("GLM", rf"<tool_call>{_NAME}\s*(?=<arg_key>|</tool_call>)", _reader_up_to("</tool_call>")),
    _Form("Hermes", r"<tool_call>", _read_json_call),
    _Form("Llama", r"<\|python_tag\|>", _read_json_call),
    _Form("Llama", rf"<function={_NAME}>(?=\s*\{{)", _read_json_arguments),
    _Form("Llama", r'\A\s*(?=\{\s*("type": "function", )?"name": "[\w-]+", "parameters")', _read_json_call),
    _Form("Llama", rf"\A\s*\[{_NAME}\((?=\w+=|\))", _read_python_call),
    _Form("Mistral", rf"\[TOOL_CALLS\]\s*{_NAME}(\[CALL_ID\]\w+)?(\[ARGS\])?", _read_json_arguments),
    _Form("Mistral", r"\[TOOL_CALLS\]", _read_json_call),
    _Form(
        "DeepSeek",
        rf"{_DEEPSEEK_BEGIN}(function{_DEEPSEEK_SEPARATOR})?{_NAME}({_DEEPSEEK_SEPARATOR}|\s*```json)",
        _read_json_arguments,
    ),
    _Form(
        "DeepSeek", rf'<{_BAR}DSML{_BAR}invoke name="{_NAME}">', _reader_up_to(f"</{_BAR}DSML{_BAR}invoke>")
    ),
    _Form("Kimi", rf"<\|tool_call_begin\|>\s*functions\.{_NAME}[^{{]{{0,64}}", _read_json_arguments),
    # A server may have stripped the special tokens between the name and the arguments.
    _Form("Harmony", rf"to=functions\.{_NAME}[^{{]{{0,64}}", _read_json_arguments),
    # Qwen's models sometimes leave out the outer tag, which is their own slip.
    _Form("Qwen XML", rf"<function={_NAME}>", _read_nothing),
    _Form(PLAIN_JSON, r'(?=\{\s*"name"\s*:\s*"[\w-]+"\s*,\s*"(arguments|parameters)")', _read_json_call),
)


def find_call(text: str, tool_names: Collection[str]) -> TextCall | None:
    """Return the call in the text: a well-formed one if there is any, or else the start of a broken one."""
    broken = None
    for form in _FORMS:
        for _, start in zip(range(_MOST_MATCHES), re.finditer(form.start, text), strict=False):
            name = form.read(start, text[start.end() :])
            if isinstance(name, str) and name in tool_names:
                return TextCall(form=form.name, is_well_formed=True)
            broken = broken or TextCall(form=form.name, is_well_formed=False)
    return broken
