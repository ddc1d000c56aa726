"""Makes a method of a tool's schema. A trainer reads the schema back from its hints and its docstring."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal

from steelenv.records import Record

_HINTS: dict[str, Any] = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict}


def method_of(schema: Record, answer: Callable[[Any, str, dict[str, Any]], Any]) -> Callable[..., Any]:
    """Return a method that hands its object, the tool's name and the arguments to `answer`.

    It takes any arguments at all, so that a policy's mistake gets the episode's reply and costs a call. It is
    a coroutine function if `answer` is.
    """
    properties = schema["parameters"]["properties"]
    required = schema["parameters"]["required"]
    names = sorted(properties, key=lambda name: name not in required)

    def call(owner: Any, /, *values: Any, **arguments: Any) -> Any:
        if len(values) > len(names):
            raise TypeError(f"{schema['name']} takes at most {len(names)} arguments")
        return answer(owner, schema["name"], dict(zip(names, values, strict=False)) | arguments)

    async def call_and_await(owner: Any, /, *values: Any, **arguments: Any) -> Any:
        return await call(owner, *values, **arguments)

    method: Callable[..., Any] = call_and_await if inspect.iscoroutinefunction(answer) else call
    hints = {name: _hint(properties[name]) for name in names}
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
    for name in names:
        default = inspect.Parameter.empty if name in required else None
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters.append(inspect.Parameter(name, kind, default=default, annotation=hints[name]))
    method.__name__ = method.__qualname__ = schema["name"]
    method.__doc__ = _docstring(schema["description"], properties)
    method.__annotations__ = hints
    method.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return method


def _hint(schema: Mapping[str, Any]) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if schema.get("type") == "array":
        return list[_hint(schema.get("items", {}))]  # type: ignore[misc]
    return _HINTS.get(str(schema.get("type")), Any)


def _docstring(description: str, properties: Mapping[str, Any]) -> str:
    """Return it in Google's style. Transformers refuses an argument that has no words."""
    if not properties:
        return description
    lines = [f"    {name}: {each.get('description', f'The {name}')}" for name, each in properties.items()]
    return "\n".join([description, "", "Args:", *lines])
