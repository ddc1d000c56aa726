"""Writes tasks as Parquet files, which Hugging Face's `load_dataset` opens as they are."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from steelenv.contract.tasks import Task
from steelenv.records import Record
from steelenv.storage import atomic_folder
from steelenv.training.card import card
from steelenv.training.fresh import Source
from steelenv.training.rows import RowSettings, row_of
from steelenv.training.verl import verl_row
from steelenv.training.workers import in_batches

FORMAT = 2
TASKS_IN_A_BATCH = 50
"""One process makes a batch of rows. Tasks that are near each other share their job."""
ROWS_IN_A_GROUP = 50
BYTES_IN_A_GROUP = 16_000_000
"""A reader holds a whole row group in memory, so one of large rows is ended early."""
GROUPS_IN_A_FILE = 40
"""It is only a chosen size, which keeps a file of ordinary rows to about 100 MB."""

_PICTURES = pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
_OBJECTS = pa.list_(pa.json_())
"""Each is kept as JSON, since a struct would give every object the fields of all the others."""
_COLUMNS = {
    "task_id": pa.string(),
    "tier": pa.string(),
    "kind": pa.string(),
    "prompt": pa.list_(pa.struct([("role", pa.string()), ("content", pa.string())])),
    "images": _PICTURES,
    "oracle": pa.string(),
    "key": pa.string(),
    "level": pa.int64(),
    "size": pa.int64(),
}
_TOOL_COLUMNS = {"budget": pa.int64(), "tools": _OBJECTS, "environment": pa.string()}
_TRANSCRIPT_COLUMNS = {"messages": _OBJECTS}
_VERL_COLUMNS = {
    "data_source": pa.string(),
    "reward_model": pa.struct([("style", pa.string()), ("ground_truth", pa.string())]),
    "extra_info": pa.struct([("task_id", pa.string())]),
}


def export(
    sources: Iterable[Source],
    folder: Path,
    settings: RowSettings,
    *,
    batch_size: int = TASKS_IN_A_BATCH,
    is_users_job: bool = False,
    for_verl: bool = False,
    on_rows: Callable[[int], object] | None = None,
) -> None:
    """Write the whole dataset to the folder, or none of it. `on_rows` is told as rows are made."""
    schema = _schema(settings, for_verl)
    make = partial(_table_of, settings=settings, for_verl=for_verl)
    counts: Counter[tuple[str, int | None]] = Counter()

    def counted(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for batch in batches:
            counts.update(zip(batch["tier"].to_pylist(), batch["level"].to_pylist(), strict=True))
            if on_rows:
                on_rows(batch.num_rows)
            yield batch

    with atomic_folder(folder) as draft:
        groups = _row_groups(counted(in_batches(make, sources, batch_size)))
        # Both loops take from the one iterator, so that no more than a group is held at a time.
        for number, first_group in enumerate(groups):
            with pq.ParquetWriter(draft / f"train-{number:05}.parquet", schema, compression="zstd") as writer:
                for group in chain([first_group], islice(groups, GROUPS_IN_A_FILE - 1)):
                    writer.write_table(group)
        (draft / "README.md").write_text(
            card(counts, schema.names, is_users_job=is_users_job), encoding="utf-8"
        )


def _schema(settings: RowSettings, for_verl: bool) -> pa.Schema:
    columns = dict(_COLUMNS)
    if settings.has_tools:
        columns |= _TOOL_COLUMNS
    if settings.has_transcripts:
        columns |= _TRANSCRIPT_COLUMNS
    if for_verl:
        del columns["key"]
        columns |= _VERL_COLUMNS
    features = {name: [{"_type": "Image"}] for name, kind in columns.items() if kind == _PICTURES}
    metadata = {
        "huggingface": json.dumps({"info": {"features": features}}),
        "steelenv": json.dumps({"format": FORMAT, "version": version("steelenv")}),
    }
    return pa.schema(columns, metadata)


def _row_groups(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small batches, since a file of many tiny row groups is large and slow."""
    waiting: list[pa.Table] = []
    for batch in batches:
        waiting.append(batch)
        group = pa.concat_tables(waiting)
        if group.num_rows >= ROWS_IN_A_GROUP or group.nbytes >= BYTES_IN_A_GROUP:
            yield group
            waiting = []
    if waiting:
        yield pa.concat_tables(waiting)


def _table_of(sources: Sequence[Source], settings: RowSettings, for_verl: bool) -> pa.Table:
    rows = [row_of(source if isinstance(source, Task) else source(), settings) for source in sources]
    if for_verl:
        rows = [verl_row(row) for row in rows]
    schema = _schema(settings, for_verl)
    return pa.table([_column(rows, field) for field in schema], schema=schema)


def _column(rows: Sequence[Record], field: pa.Field) -> pa.Array:
    values = [row[field.name] for row in rows]
    if field.type != _OBJECTS:
        return pa.array(values, field.type)
    texts = [[json.dumps(each) for each in objects] for objects in values]
    return pa.array(texts, pa.list_(pa.string())).cast(_OBJECTS)
