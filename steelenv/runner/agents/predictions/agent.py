"""This agent hands in, for each episode, the answer that a file of predictions has for it."""

import json
from collections.abc import Callable
from pathlib import Path

from steelenv.contract.tasks import Task
from steelenv.errors import InputError
from steelenv.runner.agents import stops
from steelenv.runner.agents.agent import Agent
from steelenv.runner.agents.predictions.file import Prediction, read_predictions
from steelenv.runner.completions.messages import own_messages, text_of
from steelenv.runner.completions.replay import Rollout
from steelenv.runner.completions.scripts import has_whole_script
from steelenv.runner.results.answers import Answer, Opening
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import total
from steelenv.sandbox.client import Sandbox

PREDICTIONS = "predictions"
"""This is the prefix of the agent's name, and its harness."""
_NO_PROMPT = "The answer was made elsewhere, so its prompt is not known."


class PredictionsAgent(Agent):
    """An agent that calls no model. A task's predictions are its repeats, in the order of the file."""

    harness = PREDICTIONS
    can_continue = True

    def __init__(self, file_name: str, folder: Path) -> None:
        """`folder` is where a relative name starts."""
        if not file_name:
            raise InputError(f"{PREDICTIONS}: needs a file, as in {PREDICTIONS}:answers.jsonl")
        self.file = read_predictions(folder / Path(file_name).expanduser(), file_name)
        self.name = self.file.model
        self.digest = self.file.digest
        self.task_ids = list(self.file.by_task)
        self.repeats = max(map(len, self.file.by_task.values()))

    def prediction_for(self, task_id: str, repeat: int) -> Prediction | None:
        predictions = self.file.by_task.get(task_id, [])
        return predictions[repeat - 1] if repeat <= len(predictions) else None

    def opening(self, task: Task, sandbox: Sandbox) -> Opening:
        return Opening(prompt=_NO_PROMPT)

    def play(self, task: Task, episode: RecordedEpisode, check_may_spend: Callable[[], None]) -> None:
        prediction = self.prediction_for(task.id, episode.transcript.repeat)
        if not episode.transcript.of("usage"):  # A kill may have come just after it.
            if prediction:
                episode.record("prediction", place=prediction.place, completion=_as_saved(prediction))
            episode.record("usage", usage=dict(prediction.usage if prediction else total([])))
        if prediction is None or prediction.is_null:
            episode.hand_in(None, stops.NO_PREDICTION)
        else:
            episode.hand_in(_answer_of(prediction, episode.calls_left), _stop_of(prediction))


def _answer_of(prediction: Prediction, budget: int) -> Answer:
    if prediction.completion is None:
        return prediction.script
    return Rollout.of(prediction.completion, budget)


def _stop_of(prediction: Prediction) -> str:
    if not prediction.is_cut_off:
        return "submitted"
    said = "\n".join(map(text_of, own_messages(prediction.completion or "")))
    return "submitted" if has_whole_script(said) else stops.TRUNCATED


def _as_saved(prediction: Prediction) -> str | None:
    """Return the completion as text. Messages may hold NaN, which a transcript cannot."""
    completion = prediction.completion
    return completion if completion is None or isinstance(completion, str) else json.dumps(completion)
