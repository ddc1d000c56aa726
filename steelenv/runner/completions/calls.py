"""Finds the tool calls in a completion, whether a server parsed them or they are still text."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from steelenv.runner.completions.messages import Completion, Message, own_messages, text_of

_JSON_CALL_START = re.compile(r'\{\s*"(?:name|arguments|parameters)"\s*:')
_MOST_JSON_TRIES = 1000
"""Only so many objects in one text are read as calls, since each broken one costs a pass over the text."""
_XML_CALL = re.compile(r"<function=([\w.-]+)>(.*?)(?:</function>|\Z)", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?(?:</parameter>|\Z)", re.DOTALL)


class WrittenCall(NamedTuple):
    """A tool call as a model wrote it, before any check."""

    name: str
    arguments: str
    """They are JSON, or whatever the model wrote in its place."""
    is_untyped: bool = False
    """Whether every argument is given as text, as in the XML form, whatever its type."""

    def arguments_for(self, properties: Mapping[str, Any]) -> object:
        """Return the arguments for a tool that has these schemas."""
        if not self.is_untyped:
            return self.arguments
        texts = json.loads(self.arguments)
        return {key: _typed_value(text, properties.get(key, {})) for key, text in texts.items()}


def calls_in(completion: Completion) -> list[WrittenCall]:
    """Return the calls in order. If a server parsed some, it ran no other, so the text is not searched."""
    messages = own_messages(completion)
    parsed = [call for message in messages for call in _parsed_calls(message)]
    if parsed:
        return parsed
    return [call for message in messages for call in _calls_in_text(text_of(message))]


def _parsed_calls(message: Message) -> Iterator[WrittenCall]:
    # Anthropic puts calls among the parts of the content.
    content = message.get("content") or ()
    if not isinstance(content, str):
        for part in content:
            if isinstance(part, Mapping) and part.get("type") == "tool_use":
                yield _written_call(part.get("name"), part.get("input"))
    # OpenAI and TRL list them beside it.
    for call in message.get("tool_calls") or ():
        function = call.get("function") or call
        yield _written_call(function.get("name"), function.get("arguments"))


def _calls_in_text(text: str) -> list[WrittenCall]:
    """Return the calls that are written as XML, which may hold JSON, or else those written as JSON."""
    return list(_xml_calls(text)) or list(_json_calls(text))


def _xml_calls(text: str) -> Iterator[WrittenCall]:
    """Yield each `<function=NAME>`, whose body is either `<parameter=KEY>` elements or JSON."""
    for name, body in _XML_CALL.findall(text):
        if texts := dict(_XML_ARGUMENT.findall(body)):
            yield WrittenCall(name=name, arguments=json.dumps(texts), is_untyped=True)
        else:
            yield _written_call(name, body.strip())


def _typed_value(text: str, schema: Mapping[str, Any]) -> Any:
    """Free text stays text, even where it would read as JSON."""
    is_free_text = schema.get("type") == "string" and "enum" not in schema
    if not is_free_text:
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return text


def _json_calls(text: str) -> Iterator[WrittenCall]:
    """Yield each JSON object that has a name, whichever tags or fences are around it."""
    decoder = json.JSONDecoder(strict=False)  # A model may leave raw newlines in a string of code.
    end_of_last = 0
    for match in islice(_JSON_CALL_START.finditer(text), _MOST_JSON_TRIES):
        if match.start() < end_of_last:  # It lies inside the last object.
            continue
        try:
            fields, end_of_last = decoder.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            continue
        if isinstance(fields.get("name"), str):
            yield _written_call(fields["name"], fields.get("arguments", fields.get("parameters")))


def _written_call(name: object, arguments: object) -> WrittenCall:
    if isinstance(arguments, str):
        text = arguments
    else:
        try:
            text = json.dumps(arguments)
        except (TypeError, ValueError, RecursionError):
            text = "not JSON"  # The episode refuses this, and charges a call for it.
    return WrittenCall(name=str(name), arguments=text)
