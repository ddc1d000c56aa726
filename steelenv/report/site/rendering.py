"""Fills in the templates, and holds the functions that they call."""

import hashlib
import math
import re
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv import registry
from steelenv.contract.discovery import families
from steelenv.contract.verdicts import Verdict
from steelenv.errors import printable
from steelenv.report import early_stops
from steelenv.report.runs import SavedEpisode

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"
_LONGEST_STEM = 80
"""A page's name has only so many characters of its task's, to stay well within a file name's limit."""


def render(template: str, **variables: object) -> str:
    """Return the HTML of a template, in which every variable is escaped."""
    return _environment().get_template(template).render(variables)


def page_name(text: str) -> str:
    """Return a name that is safe for a file or an anchor, and that no other text gets."""
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", text)[:_LONGEST_STEM]
    return f"{stem}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:8]}.html"


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_make_printable,
    )
    script = (TEMPLATES / "filter.js").read_text("utf-8")
    environment.globals |= {
        "script": script,
        # A page's security policy lets only the script with this hash run.
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "modes": early_stops.all_modes(),
        "failure_modes": len(registry.modes()),
        "modes_of": _modes_of,
        "all_modes": _all_modes,
        "all_faults": _all_faults,
        "score": _score,
    }
    environment.filters["page"] = page_name
    return environment


def _score(verdict: Verdict | None, family_name: str) -> str:
    """Return a verdict in a few characters: as a count, if its reward is one, and otherwise as a number."""
    if verdict is None:
        return "error"
    if verdict.verdicts:
        solved = [piece for piece in verdict.verdicts.values() if piece.solved]
        return f"{len(solved)} of {len(verdict.verdicts)} pieces"
    family = families().get(family_name)
    if family and family.checks and verdict.figures is None:
        passed = len(verdict.checks) - len(verdict.failed)
        if math.isclose(verdict.reward, passed / len(family.checks)):
            return f"{passed}/{len(family.checks)}"
    return f"{verdict.reward:.3f}"


def _modes_of(episode: SavedEpisode) -> list[str]:
    """Return the headings of the episode's label and of its pieces' labels, and why it stopped, each once."""
    labels = [episode.label, *episode.label.pieces.values()] if episode.label else []
    headings = [label.heading for label in labels]
    if episode.stop_cause:
        headings.append(episode.stop_cause.name)
    return list(dict.fromkeys(headings))


def _all_modes(episodes: Sequence[SavedEpisode]) -> list[str]:
    return [heading for episode in episodes for heading in _modes_of(episode)]


def _all_faults(episodes: Sequence[SavedEpisode]) -> list[str]:
    return [fault for episode in episodes for fault in episode.row.faults]


def _make_printable(value: object) -> object:
    """Spell out any character that would reorder or hide the text around it, which escaping lets through."""
    if value is None:
        return ""
    if type(value) is not str or value.isprintable():  # A macro's own HTML is of a subclass of `str`.
        return value
    lines = value.replace("\r\n", "\n").expandtabs(4).split("\n")
    return "\n".join(map(printable, lines))
