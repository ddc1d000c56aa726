"""Why an episode stopped: from the server's replies, through our loop, to the report."""

import csv
import itertools
import re

import pytest

from steelenv.records import line, read_lines
from steelenv.registry import load_tasks
from steelenv.runner.agents import stops
from test_runner import stand_in
from test_runner.stand_in import Refusal, Turn
from test_runner.test_providers import BOX, LOOK_UP, PLAIN, SUBMIT, in_turn

HERMES = '<tool_call>{"name": "lookup_shape", "arguments": {"designation": "W8X10"}}</tool_call>'
HALF_A_CALL = ("run_cadquery", '{"code": "resu')
SHORT_BOX = ("run_cadquery", {"code": "result = cq.Workplane().box(140, 101.6, 6.35)"})
SCRIPT = "```python\nimport cadquery as cq\nresult = cq.Workplane().box(1, 2, 3)\n```"
CUT = Turn(text="First, I", stop="length")
OWN_CAP = {"max_tokens": stand_in.OUTPUT}


def too_long(window):
    return Refusal(400, f"request (99999 tokens) exceeds the available context size ({window} tokens)")


def turn(text="", stop_reason="stop", tokens=(1000, 100), **fields):
    usage = {"input_tokens": tokens[0], "output_tokens": tokens[1]}
    return {"event": "turn", "text": text, "stop_reason": stop_reason, "usage": usage, **fields}


def call(arguments=None, **fields):
    text = "Bad arguments: they are not valid JSON" if isinstance(arguments, str) else "Done."
    return {"event": "call", "name": "run_cadquery", "arguments": arguments or {}, "text": text, **fields}


def cause_of(events, stop="idle", has_work=False):
    start = {"event": "start", "tools": [{"name": "run_cadquery"}, {"name": "lookup_shape"}]}
    return stops.find_cause([start, *events], stop, has_work)


@pytest.fixture
def episodes(report, tmp_path):
    """Report the run, and give the report and the rows of `episodes.csv`."""

    def episodes(**options):
        found = report(tmp_path / "run", **options)
        text = (tmp_path / "steelenv-report" / "episodes.csv").read_text()
        return found, list(csv.DictReader(text.splitlines()))

    return episodes


cut, big_cut, done = turn("So", "length"), turn("So", "length", (1000, 8192)), turn("Done.")
good, broken = [turn(), call()], [turn(), call('{"code": x}')]
thought = {"parts": [{"part_kind": "thinking", "content": HERMES}]}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("events", "stop", "name", "blame"),
    [
        ([cut] * 3, "idle", "truncated", "error"),
        ([turn("So", "max_tokens")] * 3, "idle", "truncated", "error"),
        ([big_cut] * 3, "idle", "truncated", "notice"),
        ([turn("So", "length", (1000, 128_000))] * 3, "idle", "truncated", "model"),
        ([turn("So", "length", (None, None))] * 3, "idle", "truncated", "notice"),
        ([cut, done, done], "idle", "truncated", "notice"),
        ([cut, turn(SCRIPT), turn(SCRIPT)], "idle", "script_as_text", "notice"),
        ([cut, turn(SCRIPT), done], "idle", "truncated", "notice"),
        ([cut, turn(HERMES), cut], "idle", "calls_as_text", "error"),
        ([*good, turn(HERMES), done, done], "idle", "calls_as_text", "model"),
        ([turn(HERMES[11:])] * 3, "idle", "calls_as_text", "notice"),
        ([turn(message=thought)] * 3, "idle", "calls_as_text", "notice"),
        ([turn(HERMES[:40])] * 3, "idle", "malformed_calls", "model"),
        ([turn("", "error")] * 3, "idle", "malformed_calls", "model"),
        (broken * 32, "budget", "malformed_calls", "model"),
        ([turn("", "tool_call"), call(HALF_A_CALL[1])] * 32, "budget", "truncated", "notice"),
        ([big_cut, call(HALF_A_CALL[1]), *good] * 16, "budget", "truncated", "notice"),
        ([big_cut, call(HALF_A_CALL[1]), *good], "submitted", "truncated", "notice"),
        ([turn("I'm sorry, but I can't help with that.")] * 3, "idle", "refused", "model"),
        ([done] * 3, "idle", "no_calls", "notice"),
        ([turn("", "length", (n, 8192 - n)) for n in (1000, 1040, 1080)], "idle", "context", "notice"),
        ([turn("", "length", (n, 2048 - n)) for n in (1000, 1040, 1080)], "idle", "context", "error"),
        ([turn("So", "length", (1000, 3096))], "truncated", "context", "notice"),
        ([turn("So", "length", (1024, 4096))], "truncated", "truncated", "notice"),
        ([turn(tokens=(190_000, 10)), call()], "context", "context", "model"),
        ([*good, turn(too_long(4096).message, "model_length")], "context", "context", "notice"),
        (
            [turn(), call(images=["a"]), turn(too_long(4096).message, "model_length")],
            "context",
            "context",
            "error",
        ),
        ([turn("Too long.", "model_length", (None, None))], "context", "context", "error"),
        ([], "crashed", "crashed", "model"),
    ],
)
def test_each_cause_and_who_is_to_blame(events, stop, name, blame):
    cause = cause_of(events, stop)
    assert cause.name == name
    assert (bool(cause.advice), cause.is_unfair) == (blame != "model", blame == "error")


@pytest.mark.quick
@pytest.mark.parametrize(
    ("events", "stop"),
    [
        ([cut, *good * 31], "budget"),
        ([*good * 31, *broken], "budget"),
        ([*good, turn(SCRIPT), done, done], "idle"),
        ([cut, cut, *good, *good], "submitted"),
    ],
)
def test_a_slip_that_decided_nothing_is_no_cause(events, stop):
    assert cause_of(events, stop, has_work=True) is None


@pytest.mark.quick
def test_a_damaged_transcript_raises_nothing():
    fields = ("text", "stop_reason", "usage", "message", "arguments", "images", "tools", "error", "cause")
    for name, value in itertools.product(fields, (None, 1.5, "x", [[]], {"parts": 1, "input_tokens": "x"})):
        events = [{"event": "start", "tools": [{"name": "submit"}]}, cut, call("{"), {"event": "setup_fault"}]
        events = [event | {name: value} for event in events]
        assert stops.recorded_fault(events) is None
        for stop in ("idle", "context", "truncated", "budget"):
            cause = stops.find_cause(events, stop, has_work=False)
            assert cause is None or cause.name in stops.CAUSES


@pytest.mark.parametrize(
    ("turns", "cause", "advice", "requests"),
    [
        ([Turn(text=HERMES), Turn(text="But I did.")], "calls_as_text", "--tool-call-parser", 3),
        ([CUT], "truncated", "--steelenv-setting=max_tokens", 3),
        ([Turn([HALF_A_CALL], stop="length")], "truncated", "--steelenv-setting=max_tokens", 3),
        ([CUT, too_long(1100)], "context", "llama.cpp's -c", 2),
    ],
)
def test_a_set_up_that_leaves_no_fair_try_is_an_error_and_a_resume_starts_afresh(
    turns, cause, advice, requests, server, evaluate, episodes
):
    server.play = in_turn(*turns)
    (row,) = evaluate(tasks=PLAIN)
    assert (row["reward"], row["stop"], len(server.requests)) == (None, None, requests)
    assert advice in row["error"]
    found, (listed,) = episodes()
    assert (listed["outcome"], listed["stop_cause"]) == ("error", cause)
    assert f"chat: {cause} in 1 of 1 episodes (1 left unscored) looks like" in found["notices"][0]

    server.play = in_turn(Turn([BOX, SUBMIT]))
    (row,) = evaluate(tasks=PLAIN)
    assert (row["solved"], row["turns"]) == (True, 1)


@pytest.mark.parametrize(
    ("turns", "stop", "cause", "is_setup"),
    [
        ([CUT], "idle", "truncated", True),
        ([Turn([HALF_A_CALL], stop="length")], "budget", "truncated", True),
        ([Turn([LOOK_UP]), too_long(8192)], "context", "context", True),
        ([Turn(text=SCRIPT)], "idle", "script_as_text", True),
        ([Turn([LOOK_UP]), Turn(text=HERMES)], "idle", "calls_as_text", False),
        ([Turn(text="No.", stop="content_filter")], "refused", "refused", False),
    ],
)
def test_any_other_early_stop_is_graded_and_has_its_cause_as_its_mode(
    turns, stop, cause, is_setup, server, evaluate, episodes, tmp_path
):
    server.play = in_turn(*turns)
    (row,) = evaluate(tasks=PLAIN, budget=5, model_settings=OWN_CAP)
    assert (row["reward"], row["stop"]) == (0, stop)

    found, (listed,) = episodes()
    assert (listed["stop"], listed["stop_cause"], listed["mode"]) == (stop, cause, cause)
    assert listed["alternative"] in ("E4", "E7")
    assert bool(listed["stop_advice"]) == bool(found["notices"]) == is_setup
    (entry,) = found["leaderboard"]
    assert entry["causes"]["stopped early"] == 1
    assert [(count["cause"], count["failed"]) for count in entry["early_stops"]] == [(cause, 1)]
    assert re.search(rf"chat +{cause} +1 +0 +{'likely' if is_setup else 'no'}", found["out"])
    assert f"chat,{cause},1,0," in (tmp_path / "steelenv-report" / "stops.csv").read_text()


def test_a_wrong_solid_keeps_its_score_and_its_mode_when_the_rest_is_cut_off(server, evaluate, episodes):
    server.play = in_turn(Turn([SHORT_BOX]), CUT)
    (row,) = evaluate(tasks=PLAIN)
    assert 0 < row["reward"] < 1
    found, (listed,) = episodes()
    assert (listed["mode"], listed["stop_cause"]) == ("P1", "truncated")
    assert "3 of its 4 replies were cut off at 100 tokens" in found["notices"][0]


@pytest.mark.parametrize(
    "tier", ["F1", *(pytest.param(tier, marks=pytest.mark.release) for tier in ("A1", "D1", "T1"))]
)
def test_every_family_tells_the_causes_apart(tier, server, evaluate, episodes):
    server.play = in_turn(CUT)
    evaluate(tasks=load_tasks("test", tier)[:1], budget=None, model_settings=OWN_CAP)
    _, (listed,) = episodes()
    assert (listed["outcome"], listed["mode"]) == ("failed", "truncated")


def test_a_zero_of_an_older_run_gets_its_cause_from_its_transcript(server, evaluate, episodes, tmp_path):
    server.play = in_turn(Turn(text="Hm."))
    (row,) = evaluate(tasks=PLAIN)
    assert episodes()[1][0]["mode"] == "no_calls"
    file = tmp_path / "run" / row["folder"] / "transcript.jsonl"
    start, *rest = read_lines(file)
    file.write_bytes(b"".join(map(line, [start | {"format": 1}, *(e | {"text": HERMES} for e in rest)])))

    found, (listed,) = episodes()
    assert (listed["outcome"], listed["stop"], listed["mode"]) == ("failed", "idle", "calls_as_text")
    assert "--enable-auto-tool-choice" in found["notices"][0]

    file.unlink()
    found, (listed,) = episodes()
    assert listed["stop_cause"] == ""
    assert "it is not known why the episode stopped" in found["notices"][0]


def test_a_runs_summary_agrees_with_its_report(server, pytester, report, tmp_path):
    replies = itertools.cycle([Turn(text=SCRIPT)] * 3 + [Turn(text="No.", stop="content_filter")])
    server.play = lambda request: next(replies)
    flags = ("tier=F1", "sample=3", "repeats=2", "concurrency=1", f"out={tmp_path}/run")
    result = pytester.runpytest(*server.flags(), *(f"--steelenv-{flag}" for flag in flags))

    found = report(tmp_path / "run")
    share = found["leaderboard"][0]["overall"]["pass@1"]
    result.stdout.fnmatch_lines(
        [
            f"pass@1: 0.0% on a sample of 3 tasks (95% interval: 0.0% to {share['high']:.1%}).",
            "Ended by: idle 3, refused 3.",
            "Stopped early, unsolved: script_as_text 3, refused 3.",
            "! script_as_text in 3 of 6 episodes (3 scored as failed) *--steelenv-single-turn*",
        ]
    )
    assert "gpt-4o, sample of 3 " in found["out"]
    assert "partial" not in found["out"]


@pytest.mark.parametrize(("settings", "reward"), [({}, None), (OWN_CAP, 0)])
def test_a_single_turn_that_is_cut_short_is_an_error_unless_the_cap_is_the_users(
    settings, reward, server, evaluate, episodes
):
    server.play = in_turn(CUT)
    (row,) = evaluate(tasks=PLAIN, single_turn=True, model_settings=settings)
    assert row["reward"] == reward
    assert episodes()[1][0]["stop_cause"] == "truncated"


@pytest.mark.parametrize(
    ("model", "body", "stop"),
    [
        ("chat", {"n_predict": 100}, "length"),
        ("gemini", {"generationConfig": {"maxOutputTokens": 100}}, "MAX_TOKENS"),
    ],
)
def test_a_cap_in_extra_body_is_the_users_too(model, body, stop, server, evaluate):
    server.play = in_turn(Turn(text="First, I", stop=stop))
    (row,) = evaluate(model, tasks=PLAIN, model_settings={"extra_body": body})
    assert (row["error"], row["reward"]) == (None, 0)


@pytest.mark.quick
@pytest.mark.parametrize(
    "words",
    [
        "However, you requested {} output tokens and your prompt contains at least 3073 input tokens",
        "However, you requested 131073 tokens (3073 in the messages, {} in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: {}.",
        "However, you requested about 131073 tokens (3073 of text input, {} in the output).",
    ],
)
@pytest.mark.parametrize(("cap", "blame"), [(8000, "model"), (128_000, "notice"), (130_000, "error")])
def test_a_context_that_is_mostly_kept_for_the_reply_is_the_set_ups_doing(words, cap, blame):
    error = f"This model's maximum context length is 131072 tokens. {words.format(cap)}"
    cause = cause_of([turn(), call(images=["a"]), {"event": "failed_request", "error": error}], "context")
    assert f"with {cap:,} of them kept for the next reply" in cause.evidence
    assert ("a lower --steelenv-setting=max_tokens" in cause.advice) == (blame != "model")
    assert cause.is_unfair == (blame == "error")


@pytest.mark.parametrize(
    ("reply", "cause", "is_setup"),
    [
        pytest.param(Turn(text="I cannot help with that."), "refused", False, marks=pytest.mark.slow),
        (Turn(thinking=SCRIPT), "only_reasoning", True),
        (Turn(thinking="Hm."), "only_reasoning", False),
        pytest.param(Turn(text=f"I cannot help with holes.\n{SCRIPT}"), "", False, marks=pytest.mark.slow),
    ],
)
def test_a_single_turn_with_no_answer_has_its_cause(reply, cause, is_setup, server, evaluate, episodes):
    server.play = in_turn(reply)
    (row,) = evaluate(tasks=PLAIN, single_turn=True)
    _, (listed,) = episodes()
    assert (row["solved"], listed["stop_cause"], bool(listed["stop_advice"])) == (False, cause, is_setup)


def test_a_single_turn_that_the_server_cannot_parse_is_an_error_and_no_zero(server, evaluate):
    server.play = in_turn(Refusal(500, "Failed to parse input at pos 0: result = cq.Workplane()"))
    (row,) = evaluate(tasks=PLAIN, single_turn=True)
    assert row["reward"] is None
    assert "Failed to parse input" in row["error"]


def test_the_users_cap_is_not_taken_for_a_full_context(server, evaluate):
    server.play = in_turn(Turn(text="I", stop="length", input_tokens=1024 - stand_in.OUTPUT))
    (row,) = evaluate(tasks=PLAIN, single_turn=True, model_settings=OWN_CAP)
    assert (row["error"], row["stop"]) == (None, "truncated")


@pytest.mark.release
def test_a_commands_page_has_its_log_its_files_and_its_answer(pytester, episodes, tmp_path):
    script = 'seq 1 9000; echo "<i>" > notes.md; echo "result = 1 / 0" > answer.py; exit 3'
    (tmp_path / "ids").write_text(load_tasks("test", "L0")[0].id)
    flags = (f"model=cmd:sh -c '{script}'", f"ids={tmp_path}/ids", f"out={tmp_path}/run")
    pytester.runpytest(*(f"--steelenv-{flag}" for flag in flags))

    _, (listed,) = episodes(html=True)
    assert (listed["harness"], listed["mode"], listed["alternative"]) == ("command", "crashed", "E4")
    (file,) = (tmp_path / "steelenv-report").glob("tasks/*")
    page = file.read_text()
    assert all(words in page for words in ("One answer", "\n9000\n", "status 3", '"code">result = 1 / 0'))
    assert "\n1000\n" not in page
    linked = {
        name: (file.parent / link).read_text() for link, name in re.findall(r'"(\S+\.txt)">([^<]+)', page)
    }
    assert linked["left-notes.md"] == "<i>\n"
    assert linked["command.log"].startswith("1\n2\n")
