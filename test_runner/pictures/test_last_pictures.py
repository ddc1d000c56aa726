"""`--steelenv-pictures=N` keeps the last N pictures in each request."""

import base64
import json

import pytest

from steelenv import Episode, HarnessError, InputError, load_tasks
from steelenv.contract.tools import Reply
from steelenv.pages import tool as page_tool
from steelenv.records import read_lines
from steelenv.runner.agents.context import LAST_PICTURES_WARNING, PICTURE_NOTICE, WARNING
from steelenv.runner.episode import NO_ROOM
from steelenv.runner.results.transcript import RecordedEpisode, Transcript
from test_runner.stand_in import MODELS, Refusal, Turn

SUBMIT = ("submit", {})


def look(page):
    return "read_pdf_page", {"page": page}


def picture_of(page):
    return b"\x89PNG\r\n\x1a\n\0\0\0" + bytes([page])


@pytest.fixture(autouse=True)
def _pages_take_no_time(monkeypatch):
    def draw_page(sandbox, pdf, place, page, *_):
        return page_tool.DrawnPage(page_count=99, picture=picture_of(page))

    monkeypatch.setattr(page_tool, "draw_page", draw_page)


@pytest.fixture
def task(drawn_job):
    return load_tasks(tier="L3", project=drawn_job)[0]


def playing(server, *turns):
    """Have the stand-in make these calls, turn by turn, and then submit."""
    server.play = lambda request: Turn([*turns, [SUBMIT]][request.turn], thinking="Hm.")


def pages_in(request):
    """Return the page of each picture that a request has."""
    body = json.dumps(request.body)
    return [page for page in range(1, 20) if base64.b64encode(picture_of(page)).decode() in body]


@pytest.mark.parametrize(
    "api_format",
    [name if name == "chat" else pytest.param(name, marks=pytest.mark.release) for name in MODELS],
)
def test_each_request_has_the_last_pictures_and_a_notice_for_the_rest(api_format, server, evaluate, task):
    playing(server, [look(1)], [look(2)], [look(3)], [("weld", {})], [look(4), look(5)])
    (row,) = evaluate(api_format, [task], pictures=2)
    assert (row["stop"], row["error"], row["tool_calls"]) == ("submitted", None, 6)
    assert server.objections == []
    assert [pages_in(request) for request in server.requests] == [[], [1], [1, 2], [2, 3], [2, 3], [4, 5]]
    assert [json.dumps(each.body).count(PICTURE_NOTICE) for each in server.requests] == [0, 0, 0, 1, 1, 3]
    assert all(each.prompt.endswith(LAST_PICTURES_WARNING.format(count=2)) for each in server.requests)


def test_a_long_episode_has_both_warnings(server, evaluate, task):
    playing(server, [look(1)], [look(2)])
    evaluate("chat", [task], pictures=1, budget=40)
    assert server.requests[-1].prompt.endswith(f"{LAST_PICTURES_WARNING.format(count=1)}\n{WARNING}")
    assert pages_in(server.requests[-1]) == [2]


def test_a_call_whose_picture_would_never_be_seen_costs_nothing(server, evaluate, task):
    playing(server, [look(1), look(2), look(3), ("weld", {}), look(4)], [look(3), look(4)])
    (row,) = evaluate("chat", [task], pictures=2)
    assert [pages_in(request) for request in server.requests] == [[], [1, 2], [3, 4]]
    assert json.dumps(server.requests[1].body).count(NO_ROOM.format(count=2)) == 2
    assert row["tool_calls"] == 5


def test_a_fit_ups_action_is_undone_with_its_picture(sandbox, tmp_path):
    task = load_tasks(tier="F1")[0]
    episode = RecordedEpisode(task, 32, sandbox, Transcript(tmp_path), pictures=1)
    episode.record("turn")
    assert episode.call("read_drawing", picture=True).images
    assert episode.call("read_drawing", picture=True).is_error
    unlimited = Episode(task)
    unlimited.call("read_drawing")
    measure = {"what": "plumb", "part": "east_column"}
    assert episode.call("measure", **measure) == unlimited.call("measure", **measure)


def test_a_resumed_episode_sends_what_it_would_have_sent(server, evaluate, task):
    playing(server, [look(1)], [look(2), look(3), look(4)], [look(5)], [look(6)])
    play = server.play
    server.play = lambda request: Refusal(400, "Down.") if request.turn == 3 else play(request)
    (row,) = evaluate("chat", [task], pictures=2)
    assert "Down." in row["error"]
    sent = len(server.requests)

    server.play = play
    (row,) = evaluate("chat", [task], pictures=2)
    assert row["stop"] == "submitted"
    assert server.requests[sent].body == server.requests[sent - 1].body
    assert [pages_in(request) for request in server.requests[sent:]] == [[3, 5], [5, 6]]


def test_a_kill_within_a_turn_leaves_it_no_more_room(server, evaluate, task, tmp_path):
    playing(server, [look(1), look(2), look(3)])
    (row,) = evaluate("chat", [task], pictures=2)
    file = tmp_path / "run" / row["folder"] / "transcript.jsonl"
    assert [event["event"] for event in read_lines(file)[:3]] == ["start", "turn", "call"]
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:3]))
    (tmp_path / "run" / "results.jsonl").unlink()
    evaluate("chat", [task], pictures=2)
    _, whole, resumed = server.requests
    assert resumed.body == whole.body


def test_a_reply_with_too_many_pictures_is_an_error_and_not_a_zero(server, evaluate, task, monkeypatch):
    pair = Reply("Both sides.", images=(picture_of(1), picture_of(2)))
    monkeypatch.setattr(page_tool, "read_page", lambda *_, **__: pair)
    playing(server, [look(1)])
    (row,) = evaluate("chat", [task], pictures=1)
    assert row["reward"] is None
    assert "read_pdf_page has more pictures (2) than may be sent (1)" in row["error"]

    episode = Episode(task, pictures=1)
    with pytest.raises(HarnessError):
        episode.call("read_pdf_page")
    assert episode.calls_left == 32


def test_an_agent_that_keeps_its_own_history_may_ask_for_any_number(task, sandbox, tmp_path):
    episode = RecordedEpisode(task, 32, sandbox, Transcript(tmp_path), pictures=1)
    assert all(episode.call("read_pdf_page").images for _ in range(3))


@pytest.mark.parametrize("pictures", [-1, 1.5, "2", False])
def test_a_bad_count_is_refused(pictures):
    with pytest.raises(InputError, match="`pictures` is a whole number"):
        Episode("S1-p1-L0", pictures=pictures)
