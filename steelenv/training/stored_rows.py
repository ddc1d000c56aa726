"""Reads the rows of an export with tools. A key may be large, so each is read only when it is played."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from steelenv.errors import InputError, printable
from steelenv.records import Record, parse, require_format
from steelenv.runner.episode import Episode
from steelenv.training.dataset import FORMAT
from steelenv.training.episodes import open_episode, task_of_row
from steelenv.training.row_values import plain_row


@dataclass(frozen=True, kw_only=True)
class ListedRow:
    """This is what may be shown of a row, and where the rest of it is."""

    task_id: str
    tier: str
    level: int | None
    size: int | None
    prompt: str
    file: Path
    number: int
    """It is the row's place in its file, from 0."""


def list_rows(folder: Path) -> Iterator[ListedRow]:
    files = sorted(folder.absolute().glob("train-*.parquet"))
    if not files:
        raise InputError(
            printable(f"{folder}: there is no export here; `steelenv export --tools` writes one")
        )
    for file in files:
        with _opened(file) as stored:
            rows = stored.read(["task_id", "tier", "level", "size", "prompt"]).to_pylist()
        for number, row in enumerate(rows):
            match row.pop("prompt"):
                case [{"content": str(prompt)}]:
                    yield ListedRow(**row, prompt=prompt, file=file, number=number)
                case _:
                    text = f"{file}: row {row['task_id']} is left out, since its prompt is not one message"
                    warnings.warn(printable(text), stacklevel=2)


def episode_of_row(file: Path, number: int, task_id: str, sandbox: str) -> Episode:
    """Return a new episode of a row that `list_rows` gave."""
    row = _read_row(file, number)
    if row is None or row["task_id"] != task_id:
        raise InputError(printable(f"{file}: it has changed, and row {task_id} is no longer in its place"))
    return open_episode(task_of_row(row), row, sandbox)


def _read_row(file: Path, number: int) -> Record | None:
    with _opened(file) as stored:
        for index in range(stored.num_row_groups):
            count = stored.metadata.row_group(index).num_rows
            if number < count:
                group = stored.read_row_group(index, ["task_id", "key", "budget"])
                return plain_row(group.slice(number, 1).to_pylist()[0])
            number -= count
    return None


@contextmanager
def _opened(file: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file) as stored:
            schema = stored.schema_arrow
            # A file that another library has saved again may have lost this record.
            if record := (schema.metadata or {}).get(b"steelenv"):
                require_format(parse(record, file), FORMAT, file, oldest=1)
            if "budget" not in schema.names:
                raise InputError(printable(f"{file}: its rows open no episode; export with --tools"))
            yield stored
    except (pa.ArrowException, OSError) as error:
        raise InputError(printable(f"{file}: it cannot be read: {error}")) from None
