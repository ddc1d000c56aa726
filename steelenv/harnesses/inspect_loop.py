"""Has an Inspect model play an episode.

Inspect's own loop is not used. It would turn bad calls away for free, in its own words, and cut long
replies short.
"""

import base64
import tempfile
from contextlib import closing
from pathlib import Path

import anyio
from inspect_ai import log
from inspect_ai import model as chat
from inspect_ai.event import ModelEvent
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCall, ToolCallError, ToolInfo
from inspect_ai.util import LimitExceededError

from steelenv.contract.tasks import Task
from steelenv.contract.tools import Reply
from steelenv.errors import HarnessError
from steelenv.records import Record
from steelenv.report.logs import KEY, sample_record
from steelenv.runner.agents.agent import MOST_IDLE, REMINDER
from steelenv.runner.agents.context import Context, Turn
from steelenv.runner.external_session import ExternalSession
from steelenv.runner.results.packed_episode import PackedEpisode
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.transcript import RecordedEpisode
from steelenv.runner.results.usage import UNKNOWN, Usage
from steelenv.sandbox.client import shared_sandbox

_FINAL_STOP_REASONS = {"model_length": "context", "content_filter": "refused"}
"""Each of these reasons of Inspect's ends the episode, whose row has our word for it."""

_Exchange = list[chat.ChatMessage]
"""An exchange is one message of the model's, and then those that answer it."""


async def play(task: Task, state: TaskState, budget: int | None, isolation: str) -> None:
    """Play one sample, and put the whole episode in the sample's store, so that its log stands alone."""
    settings = Settings(model=str(state.model), harness="inspect", isolation=isolation, budget=budget)
    sandbox = shared_sandbox(isolation)
    with tempfile.TemporaryDirectory(prefix="steelenv-") as name:
        folder = Path(name)
        session = await anyio.to_thread.run_sync(
            ExternalSession, task, folder, settings, sandbox, state.epoch
        )
        with closing(session):
            try:
                await _run_turns(session.episode, state)
            finally:
                # Inspect raises or cancels at its own limits, and the work so far is still graded.
                # After any other error, the log's record of that error overrules this grade.
                with anyio.CancelScope(shield=True):
                    row = await anyio.to_thread.run_sync(_finish_and_grade, session)
                state.store.set(KEY, sample_record(PackedEpisode.of(folder, row, with_task=True)))
                if row["error"] is not None:
                    raise HarnessError(row["error"])


async def _run_turns(episode: RecordedEpisode, state: TaskState) -> None:
    """Ask the model for turns, and answer their calls, until the episode ends.

    The log keeps every message, even those that have left the model's context.
    """
    tools = [ToolInfo.model_validate(tool) for tool in episode.tools]
    model = chat.get_model()
    facts = chat.get_model_info(model)
    opening = list(state.messages)
    context = Context[_Exchange](episode, facts.input_tokens if facts else None)
    idle_turns = 0
    while not episode.done:
        context.make_room()
        output = await _generate(model, _history(opening, context), tools, episode)
        if output.stop_reason == "model_length" and context.shrink():
            paid = {"usage": _usage_of(output.usage)} if output.usage else {}
            episode.record("failed_request", error="the history was too long for the model", **paid)
            continue
        state.output = output
        _record_turn(episode, output)
        first_new = len(state.messages)
        state.messages.append(output.message)
        replies = []
        if output.stop_reason in _FINAL_STOP_REASONS:
            episode.finish(_FINAL_STOP_REASONS[output.stop_reason])
        elif output.message.tool_calls:
            idle_turns = 0
            for call in output.message.tool_calls:
                replies.append(await _answer(episode, call))
                state.messages.append(_tool_message(call, replies[-1]))
        else:
            idle_turns += 1
            if idle_turns == MOST_IDLE:
                episode.finish("idle")
            else:
                state.messages.append(chat.ChatMessageUser(content=REMINDER))
        size = len(output.message.model_dump_json())
        turn = Turn(message=state.messages[first_new:], message_bytes=size, replies=replies)
        context.add(turn, _usage_of(output.usage)["input_tokens"])


async def _generate(
    model: chat.Model, history: list[chat.ChatMessage], tools: list[ToolInfo], episode: RecordedEpisode
) -> chat.ModelOutput:
    """Return the model's next turn. One that passes a limit is recorded, since it has been paid for."""
    events_before = len(log.transcript().events)
    try:
        return await model.generate(history, tools)
    except LimitExceededError:
        # Inspect raises in the place of returning that turn, which is then only in its log.
        for event in log.transcript().events[events_before:]:
            if isinstance(event, ModelEvent) and event.output.usage:
                _record_turn(episode, event.output)
        raise


def _record_turn(episode: RecordedEpisode, output: chat.ModelOutput) -> None:
    usage = _usage_of(output.usage)
    episode.record("turn", text=output.completion, stop_reason=output.stop_reason, usage=usage)


def _history(opening: list[chat.ChatMessage], context: Context[_Exchange]) -> list[chat.ChatMessage]:
    """Return the messages of the next request. Inspect itself drops any reasoning that a trim has spoiled."""
    *history, prompt = opening
    if context.notice:
        prompt = chat.ChatMessageUser(content=prompt.text + context.notice)
    history.append(prompt)
    for turn in context.turns:
        said, *answers = turn.message
        if turn.is_before_trim and turn.replies:
            pairs = zip(answers, turn.replies, strict=True)
            answers = [answer.model_copy(update={"content": _content(reply)}) for answer, reply in pairs]
        history += [said, *answers]
    return history


async def _answer(episode: RecordedEpisode, call: ToolCall) -> Reply:
    # A call that Inspect could not parse still goes to the episode, which refuses it and charges for it.
    arguments = call.parse_error or call.arguments
    return await anyio.to_thread.run_sync(episode.answer, call.function, arguments)


def _content(reply: Reply) -> list[chat.Content]:
    content: list[chat.Content] = [chat.ContentText(text=reply.text)]
    for image in reply.images:
        url = f"data:image/png;base64,{base64.b64encode(image).decode()}"
        content.append(chat.ContentImage(image=url, detail="high"))
    return content


def _tool_message(call: ToolCall, reply: Reply) -> chat.ChatMessageTool:
    return chat.ChatMessageTool(
        content=_content(reply),
        tool_call_id=call.id,
        function=call.function,
        error=ToolCallError("unknown", reply.text) if reply.is_error else None,
    )


def _finish_and_grade(session: ExternalSession) -> Record:
    """End the episode if it is still open, and return its row, which has an error if the grader failed."""
    session.episode.finish("limit")
    try:
        row = session.row()
    except HarnessError as error:
        return session.folder.save(session.task, session.repeat, session.episode.transcript, str(error))
    assert row is not None
    return row


def _usage_of(usage: chat.ModelUsage | None) -> Usage:
    """Return Inspect's usage as ours, whose input includes the cached tokens."""
    if usage is None:
        return UNKNOWN
    cache_read = usage.input_tokens_cache_read or 0
    cache_write = usage.input_tokens_cache_write or 0
    return {
        "input_tokens": usage.input_tokens + cache_read + cache_write,
        "output_tokens": usage.output_tokens,
        "cache_read_tokens": cache_read,
        "cache_write_tokens": cache_write,
        "cost": usage.total_cost,
    }
