"""Finds the script in the text that a model wrote."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence

from steelenv.runner.completions.messages import Completion, own_messages, text_of

_OPENING_FENCE = re.compile(
    r"""
    (?P<fence> `{3,} | ~{3,} ) [ \t]*
    (?P<language> [\w+-]* )
    (?: [ \t]+ \w+=\S[^`]* )?  # attributes, as in title="plate.py"
    [ \t]* $
    """,
    re.VERBOSE,
)
_LONGEST_FENCE = 200
"""Only so much of a line's end is searched for a fence, since the search is slow on a very long line."""
_LONGEST_PARSED = 200_000
"""A longer text is past any script that may be built, so no time is spent on parsing it."""
_PYTHON_LANGUAGES = ("", "py", "python", "python3", "cadquery")
_SETS_RESULT = re.compile(
    r"""
    ^ [ \t]* result\b
    (?:
        [^\n(:]*  # result = ...
        | : [^\n(]* \b(?:Workplane|Shape|Solid|Compound|list)\b [^\n(]*  # result: cq.Workplane = ...
    )
    =
    """,
    re.MULTILINE | re.VERBOSE,
)
_ACTIONS = '"actions"'
"""An answer that is a JSON list of actions, and no script, has this key."""
_END_OF_TURN = re.compile(r"(<\|\w+\|>|</s>|<end_of_turn>)$")
"""A tokenizer leaves this token in, unless it is told to skip special tokens."""
_CODE_TAGS = ("code", "python")
_ANSWER_TAGS = ("answer", "final_answer", "solution")


def script_in(completion: Completion) -> str:
    """Return the last script that the model gave: in tags, in a code block, or as its whole text."""
    texts = [_END_OF_TURN.sub("", text_of(message).rstrip()) for message in own_messages(completion)]
    if not texts:
        return ""
    scripts = [script for text in texts for script in _candidates(text)]
    if not scripts:
        # A family's answer may be in any language.
        blocks = [body for text in texts for _, body in _fenced_blocks(text) if body.strip()]
        return blocks[-1] if blocks else texts[-1]
    # A last block may only show how to use the script before it.
    for script in reversed(scripts):
        if _SETS_RESULT.search(script):
            return script
    return scripts[-1]


def has_whole_script(text: str) -> bool:
    """Return whether a text that was cut off holds a script that had ended before the cut."""
    script = script_in(text)
    # More words would have gone into a script that was still open.
    return bool(_SETS_RESULT.search(script)) and script_in(f"{text}\nmore") == script


def _candidates(text: str) -> list[str]:
    """Return what might be the script, with the most likely last. Prose may quote a line in `<code>` tags."""
    return [*_tagged_scripts(text, _CODE_TAGS), *_code_blocks(text), *_tagged_scripts(text, _ANSWER_TAGS)]


def _tagged_scripts(text: str, tags: Sequence[str]) -> list[str]:
    """Return the scripts in these tags. The prompt may have opened the first, and the last may be open."""
    any_tag = "|".join(tags)
    opening_tag = re.compile(f"<(?:{any_tag})>")
    *parts, rest = re.split(f"</(?:{any_tag})>", text)
    if opening_tag.search(rest):
        parts.append(rest)
    scripts = []
    for part in parts:
        content = opening_tag.split(part)[-1]
        any_blocks = [body for _, body in _fenced_blocks(content)]
        scripts += _code_blocks(content) or any_blocks or [textwrap.dedent(content).strip()]
    return scripts


def _code_blocks(text: str) -> list[str]:
    """Return the fenced blocks that hold Python or a list of actions."""
    return [body for language, body in _fenced_blocks(text) if _is_likely_answer(language, body)]


def _fenced_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Yield each block's language and body."""
    if _begins_inside_a_block(text):
        text = f"```python\n{text}"
    lines = iter(text.split("\n"))
    for line in lines:
        if opening := _OPENING_FENCE.search(line[-_LONGEST_FENCE:]):
            body = _take_block(lines, opening["fence"])
            yield opening["language"].lower(), textwrap.dedent("\n".join(body))


def _take_block(lines: Iterator[str], fence: str) -> list[str]:
    """Take a block's lines from the iterator, up to its closing fence or else the end of the text."""
    body = []
    for line in lines:
        if line.lstrip().startswith(fence):
            break
        if line.rstrip().endswith(fence):
            body.append(line.rstrip().removesuffix(fence))
            break
        body.append(line.rstrip() if fence in line else line)
    return body


def _is_likely_answer(language: str, body: str) -> bool:
    if language == "json":
        return _ACTIONS in body
    return language in _PYTHON_LANGUAGES and bool(body.strip())


def _begins_inside_a_block(text: str) -> bool:
    """Return whether its first fence closes a block, as it does when the prompt ended by opening one."""
    before, fence, after = text.partition("```")
    language = after.partition("\n")[0].strip()
    if not fence or language or len(before) > _LONGEST_PARSED:
        return False
    if not (_SETS_RESULT.search(before) or _ACTIONS in before):
        return False
    try:
        ast.parse(textwrap.dedent(before))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
