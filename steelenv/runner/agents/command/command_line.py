"""Reads the command that a user typed: its program, its secrets, and the name that a run records for it."""

import hashlib
import re
from itertools import takewhile
from pathlib import PurePosixPath

from steelenv.errors import InputError, printable
from steelenv.runner.agents.command import PREFIX
from steelenv.runner.agents.request_options import REDACTED
from steelenv.runner.results.secrets import bare_url, redacted

NAME_VARIABLE = "STEELENV_NAME"
"""A command that begins by setting this gives the run its model's name."""

_WORD = r"""(?:[^\s'"\\;&|<>()`]|\\.|'[^']*'|"(?:\\.|[^"\\])*")+"""
"""This matches one word of the shell, with its quotes."""
_LEADING_WORD = re.compile(rf"(?:[ \t]|\\\n)*({_WORD})", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PLAIN_NAME = re.compile(r"\w[\w.+:@/ -]{0,59}")
_HASH_LENGTH = 6
"""So many hexadecimal digits tell apart all the commands of one leaderboard."""

_SECRET_NAME = r"[\w.-]*(?:key|token|secret|passw(?:or)?d|credentials?|authorization|cookie)"
_SECRET_VALUE = re.compile(
    rf"""
    (?: (?<![\w.-]) {_SECRET_NAME} \\?["']? [ ]? [=:] [ ]*  # API_KEY=, --api-key=, "api_key":
      | (?<![\w.-]) --? {_SECRET_NAME} \s+ (?!-)            # --api-key
    )
    (?: \\?["'] )? (?: (?:Bearer|Basic) [ ] )?
    (?P<secret> (?<=') [^'$][^']* | (?<=") [^"\\$][^"\\]* | [^\s'"\\;&|<>(),}}$`] [^\s'"\\;&|<>(),}}]* )
    """,
    re.IGNORECASE | re.VERBOSE,
)
"""A value that starts with `$` is only the name of a variable, and is kept."""
_RANDOM_WORD = re.compile(r"(?<![\w-])sk-[\w-]{8,}|[\w-]*(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{24}[\w-]*")
"""A key is known by its shape too. No model's name has 24 letters and digits in a row."""
_URL = re.compile(r"https?://[^\s'\"<>]+")
_SHORTEST_SECRET = 6
"""A shorter value is taken out of the command alone, since it would spoil a log's ordinary words."""


class CommandLine:
    """A command for the shell, as it was typed after `cmd:`."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        if not self.text:
            raise InputError("cmd: needs a command after it, as in --steelenv-model='cmd:my-agent prompt.md'")
        words = _leading_words(self.text)
        self.assignments = list(takewhile(_ASSIGNMENT.match, words))
        self.words = words[len(self.assignments) :]
        """These are the first program and its arguments, with their quotes, as far as they are plain."""
        named = {match["secret"] for match in _SECRET_VALUE.finditer(self.text)}
        secrets = named | set(_RANDOM_WORD.findall(self.text))
        self._secrets = sorted(secrets, key=len, reverse=True)  # longest first, since one may hold another

    @property
    def recorded(self) -> str:
        """The command with a mark in the place of each secret."""
        text = _SECRET_VALUE.sub(lambda match: match[0].removesuffix(match["secret"]) + REDACTED, self.text)
        return self.redact(_URL.sub(_marked_url, text))

    @property
    def name(self) -> str:
        """The name that the user gave, or else the program's, with a hash of the command less its secrets."""
        for assignment in self.assignments:
            variable, _, value = assignment.partition("=")
            if variable == NAME_VARIABLE:
                return self._checked_name(unquoted(value))
        program = PurePosixPath(unquoted(self.words[0])).name if self.words else ""
        if not _PLAIN_NAME.fullmatch(self.redact(program)):
            program = "sh"
        digest = hashlib.sha256(self.recorded.encode(errors="replace")).hexdigest()
        return f"{PREFIX}{program}-{digest[:_HASH_LENGTH]}"

    def redact(self, text: str) -> str:
        """Return the text without the command's secrets or the environment's."""
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, REDACTED)
        return redacted(text)

    def _checked_name(self, name: str) -> str:
        if not _PLAIN_NAME.fullmatch(name):
            rule = "it takes up to 60 letters, digits, spaces and . _ + - : @ /"
            raise InputError(printable(self.redact(f"{NAME_VARIABLE} cannot be '{name:.80}': {rule}")))
        return name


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
