"""Reads the command that a user typed: its program, its secrets, and the name that a run records for it."""

import hashlib
import re
from itertools import takewhile
from pathlib import PurePosixPath

from steelenv.errors import InputError, printable
from steelenv.runner.agents.command import PREFIX
from steelenv.runner.results.secrets import (
    REDACTED,
    bare_url,
    has_secret_name,
    keep_secret,
    looks_secret,
    redacted,
)

NAME_VARIABLE = "STEELENV_NAME"
"""A command that begins by setting this gives the run its model's name."""

_WORD = r"""(?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:\\.|[^"\\])*")+"""
"""This matches one word of the shell, with its quotes."""
_LEADING_WORD = re.compile(rf"(?:[ \t]|\\\n)*({_WORD})", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PLAIN_NAME = re.compile(r"\w[\w.+:@/ -]{0,59}")
_HASH_LENGTH = 6
"""So many hexadecimal digits tell apart all the commands of one leaderboard."""

_NAMED_VALUE = re.compile(
    r"""
    (?<![\w.-]) (?!--no-)
    (?: (?P<field> [\w.-]+) \\?["']? [ ]? [=:] [ ]*  # API_KEY=, --api-key=, "api_key":
      | (?P<flag> -[\w.-]+) \s+ (?!-)                # --api-key
    )
    (?=  # The value is not used up, since it may hold a name and a value itself.
        (?: \\?["'] )? (?: (?:Bearer|Basic) [ ] )?
        (?P<value> (?<=') [^'$][^']* | (?<=") [^"\\$][^"\\]* | [^\s'"\\;&|<>(),}$`] [^\s'"\\;&|<>(),}]* )
    )
    """,
    re.VERBOSE,
)
"""A value that starts with `$` is only the name of a variable, and does not match."""
_URL = re.compile(r"https?://[^\s'\"<>]+")


class CommandLine:
    """A command for the shell, as it was typed after `cmd:`. From now on, `redacted` hides its secrets."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        if not self.text:
            raise InputError("cmd: needs a command after it, as in --steelenv-model='cmd:my-agent prompt.md'")
        words = _leading_words(self.text)
        self.assignments = list(takewhile(_ASSIGNMENT.match, words))
        self.words = words[len(self.assignments) :]
        """These are the first program and its arguments, with their quotes, as far as they are plain."""
        keep_secret(match["value"] for match in _named_secrets(self.text))
        keep_secret([word for word in re.findall(r"[\w-]+", self.text) if looks_secret(word)])

    @property
    def recorded(self) -> str:
        """The command with a mark in the place of each secret, however short."""
        text, kept_from = "", 0
        for match in _named_secrets(self.text):
            if match.start("value") >= kept_from:
                text += self.text[kept_from : match.start("value")] + REDACTED
                kept_from = match.end("value")
        return redacted(_URL.sub(_marked_url, text + self.text[kept_from:]))

    @property
    def name(self) -> str:
        """The name that the user gave, or else the program's, with a hash of the command less its secrets."""
        for assignment in self.assignments:
            variable, _, value = assignment.partition("=")
            if variable == NAME_VARIABLE:
                return _checked_name(unquoted(value))
        program = PurePosixPath(unquoted(self.words[0])).name if self.words else ""
        if not _PLAIN_NAME.fullmatch(redacted(program)):
            program = "sh"
        digest = hashlib.sha256(self.recorded.encode(errors="replace")).hexdigest()
        return f"{PREFIX}{program}-{digest[:_HASH_LENGTH]}"

    def names(self, file_name: str) -> bool:
        """Return whether the name of a file stands anywhere in the command."""
        return file_name in re.findall(r"[\w.+-]+", self.text)


def recorded_model(model: str) -> str:
    """Return the text of --steelenv-model, a command or not, with a mark in the place of each secret."""
    if model.startswith(PREFIX):
        return PREFIX + CommandLine(model.removeprefix(PREFIX)).recorded
    return redacted(model)


def unquoted(word: str) -> str:
    """Return a word without its quotes. Nothing in it is expanded."""
    return re.sub("[\"']", "", word)


def _leading_words(text: str) -> list[str]:
    """Return the words before the first operator, such as a pipe."""
    words = []
    position = 0
    while match := _LEADING_WORD.match(text, position):
        position = match.end()
        if text[position : position + 1] in ("(", "`", "<", ">"):  # It goes on, as `$(date)` and `2>` do.
            break
        words.append(match[1])
    return words


def _marked_url(match: re.Match[str]) -> str:
    """Mark a URL that loses its credentials or its query, so that no resumed run goes on without them."""
    bare = bare_url(match[0])
    return bare if bare == match[0] else f"{bare}{REDACTED}"


def _named_secrets(text: str) -> list[re.Match[str]]:
    return [each for each in _NAMED_VALUE.finditer(text) if has_secret_name(each["field"] or each["flag"])]


def _checked_name(name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        rule = "it takes up to 60 letters, digits, spaces and . _ + - : @ /"
        raise InputError(printable(redacted(f"{NAME_VARIABLE} cannot be '{name:.80}': {rule}")))
    return name
