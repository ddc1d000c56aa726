"""Makes a task from a key alone: a user's NC1 file, or the `key` of an exported row."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from steelenv.contract.tasks import Files, Task
from steelenv.errors import InputError
from steelenv.families.modelling.files import FAMILY, VERSION, key_files, key_of_pieces, parse_key
from steelenv.families.modelling.sources import kind_of
from steelenv.jobs.seeded import hash_texts
from steelenv.nc1.reader import read_nc1
from steelenv.records import Record, require_format
from steelenv.steel.piece import Piece
from steelenv.steel.tiers import L3, PieceTier, tier_named

EXPORT_FORMAT = 3
"""Format 1 had no checksum, and format 2 is that of a key for tools."""
_MALFORMED = "the key does not hold a modelling task's tier and NC1 texts"


def task_of_nc1(path: Path) -> Task:
    """Return the task of one NC1 file, which is held to a drawing's limits."""
    pieces = [read_nc1(path)]
    return _task(L3, pieces, key_of_pieces(pieces))


def export_key(task: Task) -> Record:
    """Return all that it takes to grade the task, as JSON data."""
    texts = [text.decode() for text in task.key.values()]
    checksum = _checksum(task.tier, texts)
    return {"format": EXPORT_FORMAT, "family": FAMILY, "tier": task.tier, "nc1": texts, "checksum": checksum}


def import_key(record: Record) -> Task:
    """Return the task of a record that `export_key` gave."""
    require_format(record, EXPORT_FORMAT, "the key", oldest=1)
    tier_name = record.get("tier")
    texts = record.get("nc1")
    if not (isinstance(tier_name, str) and isinstance(texts, list) and texts):
        raise InputError(_MALFORMED)
    if not all(isinstance(text, str) for text in texts):
        raise InputError(_MALFORMED)
    tier = tier_named(tier_name)
    if len(texts) > 1 and not tier.is_list:
        raise InputError(_MALFORMED)
    contents = [text.encode(errors="replace") for text in texts]
    pieces = [parse_key(content) for content in contents]
    if record["format"] > 1 and record.get("checksum") != _checksum(tier_name, texts):
        raise InputError(
            "the key is damaged, since its checksum is wrong; pass on its text as it was exported"
        )
    return _task(tier, pieces, key_files(contents))


def _checksum(tier: str, texts: Sequence[str]) -> str:
    """Return a hash of the key. With a digit changed, an NC1 text is still read, and then grades wrongly."""
    return hash_texts([tier, json.dumps(texts)])


def _task(tier: PieceTier, pieces: Sequence[Piece], key: Files) -> Task:
    return Task(
        id=f"key-{tier.name}",
        family=FAMILY,
        tier=tier.name,
        kind=kind_of(tier, pieces[0]),
        split="train",
        version=VERSION,
        make_key=partial(dict, key),
    )
