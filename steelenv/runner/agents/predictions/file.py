"""Reads a file of predictions, with the names for its fields that other benchmarks' files have."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from steelenv.contract.answers import require_file
from steelenv.errors import InputError, printable
from steelenv.records import Record
from steelenv.runner.agents.predictions.json_values import json_values
from steelenv.runner.completions.messages import Completion, own_messages
from steelenv.runner.completions.replay import Rollout
from steelenv.runner.results.usage import UNKNOWN, Usage
from steelenv.spreadsheets import decoded

_MOST_BYTES = 2_000_000_000
"""The file is read into memory. Ten long completions of every task, reasoning and all, take less."""
_ID_FIELDS = ("task_id", "instance_id", "id")
_MODEL_FIELDS = ("model", "model_name_or_path", "model_name")
_SCRIPT = "script"
_COMPLETION = "completion"
_LIKE_COMPLETION = ("code", "solution", "prediction", "response", "output", "answer", "messages")
"""In some files one of these is the right answer or the prompt, so a record that has two is refused."""
_USAGE_FIELDS = {
    "input_tokens": ("input_tokens", "prompt_tokens"),
    "output_tokens": ("output_tokens", "completion_tokens"),
    "cache_read_tokens": ("cache_read_tokens",),
    "cache_write_tokens": ("cache_write_tokens",),
    "cost": ("cost",),
}
_MOST_USED = 10**12
"""A larger count of tokens or dollars can only be damage."""
_PATH = re.compile(r"[/\\~]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|file:")
"""A name that starts so is a path on some machine. One such as `Qwen/Qwen3-8B` is not."""
_DIGEST_DIGITS = 16
_DIGITS_IN_A_NAME = 6
"""So many digits of a hash keep apart two files that are both called `preds.jsonl`."""


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One answer to one task."""

    task_id: str
    place: str = field(repr=False)
    """It says where in the file it stands, as in "line 7"."""
    script: str | None = None
    completion: Completion | None = None
    is_cut_off: bool = False
    usage: Usage
    model: str | None = None

    @property
    def is_null(self) -> bool:
        """Whether the record says that no answer was made, as when a request has failed."""
        return self.script is None and self.completion is None


@dataclass(frozen=True, kw_only=True)
class PredictionsFile:
    """A file's predictions, each task's in the order in which they stand."""

    name: str
    """It is the path as the user gave it, for messages."""
    by_task: dict[str, list[Prediction]]
    digest: str
    """It changes with any prediction, but not with the way in which the file is saved."""
    model: str
    """It is the name under which a run records them, and is never a path."""


def read_predictions(path: Path, name: str) -> PredictionsFile:
    """Return a file's predictions, or raise for the first damaged one. `name` is what an error calls it."""
    text = decoded(require_file(path, _MOST_BYTES).read_bytes())
    by_task: dict[str, list[Prediction]] = {}
    try:
        predictions = [_prediction(record, place) for place, record in _records(text)]
        if not predictions:
            raise InputError("it holds no prediction")
        model = _one_model(predictions)
    except InputError as error:
        raise InputError(printable(f"{name}: {error}")) from None
    for prediction in predictions:
        by_task.setdefault(prediction.task_id, []).append(prediction)
    digest = _hash(ascii(sorted(by_task.items())))
    model = _without_path(model) if model else f"{path.stem}-{digest[:_DIGITS_IN_A_NAME]}"
    return PredictionsFile(name=name, by_task=by_task, digest=digest, model=model)


def _records(text: str) -> Iterator[tuple[str, Any]]:
    """Yield each record with its place."""
    values = list(json_values(text))
    whole = values[0].value if len(values) == 1 else None
    if isinstance(whole, list):
        for number, record in enumerate(whole, 1):
            yield f"item {number}", record
    elif isinstance(whole, dict) and _is_keyed_by_id(whole):
        for task_id, value in whole.items():
            record = value if isinstance(value, dict) else {_COMPLETION: value}
            yield f"key {task_id!r:.80}", {_ID_FIELDS[0]: task_id} | record
    else:
        for each in values:
            yield f"line {each.line}", each.value


def _is_keyed_by_id(whole: Record) -> bool:
    """Return whether an object holds records by id, and is not itself the file's only record."""
    return whole.keys().isdisjoint((*_ID_FIELDS, _SCRIPT, _COMPLETION, *_LIKE_COMPLETION))


def _prediction(record: Any, place: str) -> Prediction:
    try:
        if not isinstance(record, dict):
            raise InputError("it is not a JSON object")
        task_id = _text(record, _ID_FIELDS)
        if not task_id:
            raise InputError("it has no `task_id`")
        answer_field = _answer_field(record)
        answer = record[answer_field]
        if answer is not None and not isinstance(answer, str):
            _require_messages(answer, answer_field)
        return Prediction(
            task_id=task_id,
            place=place,
            script=answer if answer_field == _SCRIPT else None,
            completion=None if answer_field == _SCRIPT else answer,
            is_cut_off=record.get("finish_reason") == "length",
            usage=_usage(record.get("usage")),
            model=_text(record, _MODEL_FIELDS),
        )
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _text(record: Record, names: Sequence[str]) -> str | None:
    """Return the first of these fields that has a value, which must be text."""
    for name in names:
        value = record.get(name)
        if value is None:
            continue
        if not isinstance(value, str):
            raise InputError(f"its `{name}` is not text")
        return value.strip()
    return None


def _answer_field(record: Record) -> str:
    """Return the name of the field that has the answer. A table saved as JSON has null in its empty cells."""
    present = [name for name in (_SCRIPT, _COMPLETION, *_LIKE_COMPLETION) if name in record]
    if not present:
        raise InputError(f"it has no `{_SCRIPT}` and no `{_COMPLETION}`")
    own = [name for name in present if name in (_SCRIPT, _COMPLETION)]
    if own:
        return next((name for name in own if record[name] is not None), own[0])
    if len(present) > 1:
        raise InputError(
            f"it has both `{present[0]}` and `{present[1]}`; "
            f"name the one to grade `{_SCRIPT}` or `{_COMPLETION}`"
        )
    return present[0]


def _require_messages(answer: Any, name: str) -> None:
    """Raise unless it is a chat that `Reward` can read. Anything else would score 0 for its shape alone."""
    if name == _SCRIPT:
        raise InputError(f"its `{name}` is not text")
    error = InputError(f"its `{name}` is neither text nor a list of messages with a `content`")
    if not (isinstance(answer, list) and all(map(_is_message, answer))):
        raise error
    if not own_messages(answer):
        raise InputError(f"its `{name}` has no message whose role is `assistant`")
    try:
        Rollout.of(answer)
    except (AttributeError, TypeError):
        raise error from None


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict) or isinstance(value.get("content"), dict):
        return False
    return "content" in value or "tool_calls" in value


def _usage(given: Any) -> Usage:
    """Return the usage in our own fields. What the record leaves out is not known, but for a cache's."""
    if given is None:
        return UNKNOWN
    if not isinstance(given, dict):
        raise InputError("its `usage` is not a JSON object")
    usage = {ours: _amount(given, names) for ours, names in _USAGE_FIELDS.items()}
    details = given.get("prompt_tokens_details") or given.get("input_tokens_details")
    if isinstance(details, dict) and usage["cache_read_tokens"] is None:  # OpenAI counts them there.
        usage["cache_read_tokens"] = _amount(details, ["cached_tokens"])
    if usage["input_tokens"] is None:
        return usage
    # Anthropic counts its cache's tokens apart from the input, and we count them in it.
    read = _amount(given, ["cache_read_input_tokens"]) or 0
    written = _amount(given, ["cache_creation_input_tokens"]) or 0
    if "prompt_tokens" not in given:
        usage["input_tokens"] += read + written
    usage["cache_read_tokens"] = usage["cache_read_tokens"] or read
    usage["cache_write_tokens"] = usage["cache_write_tokens"] or written
    return usage


def _amount(given: Record, names: Sequence[str]) -> float | None:
    """Return the first of these fields that has a value. pandas writes 12 as 12.0, and a gap as NaN."""
    for name in names:
        value = given.get(name)
        if value is None or (isinstance(value, float) and math.isnan(value)):
            continue
        if type(value) not in (int, float) or not 0 <= value <= _MOST_USED:
            raise InputError(f"its usage's `{name}` is {value!r:.40}, and not a number of 0 or more")
        return int(value) if value == int(value) else float(value)
    return None


def _one_model(predictions: Sequence[Prediction]) -> str | None:
    """Return the model that the file names, if it names one. Two models' answers are no repeats."""
    named = [prediction for prediction in predictions if prediction.model]
    for prediction in named:
        if prediction.model != named[0].model:
            raise InputError(
                f"{prediction.place}: its model is {prediction.model!r:.80}, and that of {named[0].place} is "
                f"{named[0].model!r:.80}; give each model a file of its own"
            )
    return named[0].model if named else None


def _without_path(model: str) -> str:
    """Return a name as it is, and a checkpoint's path as its last part with a hash of the whole."""
    if not _PATH.match(model):
        return model
    last_part = re.split(r"[/\\]", model.rstrip("/\\"))[-1]
    return f"{last_part}-{_hash(ascii(model))[:_DIGITS_IN_A_NAME]}"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_DIGITS]
