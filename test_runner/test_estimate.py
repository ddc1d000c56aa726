"""These tests cover `--steelenv-estimate`: its arithmetic, what it measures, and which episodes it counts."""

import json
import re
from contextlib import closing
from dataclasses import replace

import pytest

from steelenv import Episode, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.families.modelling.sources import ModellingSource
from steelenv.registry import find_task
from steelenv.runner.agents.choice import named_model
from steelenv.runner.estimate.forecast import PlannedEpisode, forecast
from steelenv.runner.estimate.habits import LONG, SHORT, WHOLE_BUDGET, turns_of
from steelenv.runner.estimate.models import ModelFacts, facts_of
from steelenv.runner.estimate.requests import Request, requests_of
from steelenv.runner.estimate.work import ColdSandbox, Work, work_in
from steelenv.runner.results.prices import Price
from steelenv.runner.results.settings import Settings
from test_runner.stand_in import MODELS, Refusal, Turn
from test_runner.test_model_flag import order_bolt

SETTINGS = Settings(model="any", harness="steelenv", isolation="full", budget=None, effort="none")
UNKNOWN_MODEL = ModelFacts()
DRAWN = Work(opening=8000, budget=32, pictures=3, pixels=1_024_000, actions=1, answer=800, action_replies=400)


def requests(work=DRAWN, habits=SHORT, model=UNKNOWN_MODEL, **settings):
    return list(requests_of(work, habits, replace(SETTINGS, **settings), model))


def test_each_request_sends_the_history_again_and_reads_the_last_from_the_cache():
    """It looks at three pictures of 1,000 tokens at once, builds in 100, and submits. A call takes 30."""
    assert requests() == [
        Request(input=2000, output=90, cache_read=0, cache_write=2000),
        Request(input=5180, output=130, cache_read=2000, cache_write=3180),
        Request(input=5440, output=30, cache_read=5180, cache_write=260),
    ]


def test_a_forecast_prices_the_cache_apart_and_leaves_out_the_turns_that_are_paid_for():
    model = ModelFacts(cost_of=Price.parse("10,50,1,20").cost_of)
    episode = PlannedEpisode(tier="L3", work=DRAWN)

    whole = forecast([episode, episode], SHORT, SETTINGS, model)

    assert (whole.input_tokens, whole.output_tokens, whole.largest_context) == (2 * 12620, 2 * 250, 5470)
    assert whole.cost == pytest.approx(2 * (7180 * 1 + 5440 * 20 + 250 * 50) / 1e6, rel=0.001)
    assert whole.uncached_cost == pytest.approx(2 * (12620 * 10 + 250 * 50) / 1e6, rel=0.001)
    assert forecast([replace(episode, turns_taken=1)], SHORT, SETTINGS, model).input_tokens == 10620
    assert forecast([replace(episode, turns_taken=9)], SHORT, SETTINGS, model).input_tokens == 5440
    assert forecast([episode], SHORT, SETTINGS, UNKNOWN_MODEL).cost is None


def test_an_episode_keeps_to_its_budget():
    def calls(habits, budget):
        return sum(turn.calls for turn in turns_of(replace(DRAWN, budget=budget), habits, SETTINGS))

    assert calls(LONG, 32) == 2 * 3 + 3 * 2 + 1
    assert calls(LONG, 5) == 5
    assert calls(WHOLE_BUDGET, 32) == 32


def test_effort_lengthens_each_reply_up_to_the_longest_that_is_allowed():
    assert [each.output for each in requests(effort="high")] == [290, 330, 230]
    assert [each.output for each in requests(effort="high", model_settings={"max_tokens": 300})] == [
        290,
        300,
        230,
    ]


def test_keeping_few_pictures_shortens_the_requests_and_breaks_the_cache():
    first, second, third, *_ = requests(pictures=1)
    assert (first.input, second.input, third.input) == (2000, 3060, 3120)
    assert third.cache_read == 2000


def test_only_a_long_episode_is_trimmed():
    small_window = ModelFacts(window=12_000)
    assert max(each.input for each in requests(habits=WHOLE_BUDGET, model=small_window)) > 12_000
    long_work = replace(DRAWN, budget=400, pictures=300)
    assert (
        6000
        < max(each.input for each in requests(long_work, model=replace(small_window, window=30_000)))
        <= 20_000
    )
    assert 95_000 < max(each.input for each in requests(long_work)) < 100 * 1000 + 2000 + 300 * 60 + 500


def test_a_single_turn_is_one_request_with_all_its_pages():
    (request,) = requests(single_turn=True, effort="medium")
    assert (request.input, request.output) == (2000 + 3 * 1000, 100 + 8 * 50)


@pytest.mark.parametrize("name", MODELS.values())
def test_a_list_price_is_found_with_no_key(name, tmp_path):
    model = facts_of(named_model(name, None, tmp_path), None)
    assert forecast([PlannedEpisode(tier="L3", work=DRAWN)], SHORT, SETTINGS, model).cost > 0


def test_a_given_price_replaces_the_list_price_and_a_local_model_has_none(tmp_path):
    usage = {"input_tokens": 10**6, "output_tokens": 0}
    listed = facts_of(named_model("openai:gpt-4o", None, tmp_path), Price.parse("7,1"))
    assert (listed.cost_of(usage), listed.window) == (7, 128_000)
    assert facts_of(named_model("local", "http://127.0.0.1:1/v1", tmp_path), None) == UNKNOWN_MODEL


@pytest.fixture(scope="module")
def cold():
    with closing(ColdSandbox()) as sandbox:
        yield sandbox


def test_a_task_has_its_own_prompt_tools_and_budget_and_the_system_prompt(cold):
    tasks = [find_task("S1-p1-L0"), find_task("S1-p2-L0")]
    work = work_in(tasks, replace(SETTINGS, budget=5, system="Be brief."), cold)
    for task in tasks:
        episode = Episode(task, 5, sandbox=cold)
        assert work[task.id].opening == len("Be brief." + episode.prompt + json.dumps(episode.tools))
        assert (work[task.id].budget, work[task.id].pictures, work[task.id].pixels) == (5, 0, 1_150_000)
    (blind,) = work_in(tasks[:1], replace(SETTINGS, pictures=0), cold).values()
    assert blind.pixels == 0
    assert blind.opening < work[tasks[0].id].opening - 500


def test_a_dialogue_is_as_long_as_its_oracles(cold, evaluate):
    task = load_tasks(family="fitup")[0]
    (row,) = evaluate("oracle", [task])
    (work,) = work_in([task], SETTINGS, cold).values()
    assert work.is_dialogue
    assert row["tool_calls"] <= work.actions <= row["tool_calls"] + 1


@pytest.mark.release
def test_only_three_sheets_of_a_tier_are_drawn(cold, monkeypatch):
    drawn = set()
    given = ModellingSource.given
    tasks = [
        replace(task, make_given=lambda task=task: drawn.add(task.id) or given(task.make_given.__self__))
        for task in load_tasks(tier="L3")[:30]
    ]
    work = work_in(tasks, SETTINGS, cold)
    small = work_in(tasks, replace(SETTINGS, picture_size=0.575), cold)
    assert len(drawn) == 3
    for task in tasks:
        assert work[task.id].pictures >= 1
        assert (small[task.id].pictures, small[task.id].budget) == (2 * work[task.id].pictures, 64)


@pytest.mark.release
def test_a_large_takeoff_is_measured_and_not_drawn(cold, monkeypatch):
    task = next(task for task in load_tasks(family="takeoff") if task.size == 128)
    family = type(family_named("takeoff"))
    opened, open_attempt = [], family.open
    monkeypatch.setattr(family, "open", lambda *given: opened.append(given[1].size) or open_attempt(*given))
    (work,) = work_in([task], SETTINGS, cold).values()
    assert set(opened) == {1}
    assert work.actions == 6
    assert work.pictures + work.actions == family().least_budget(task)


@pytest.mark.release
def test_trimming_is_reckoned_as_the_loop_does_it(evaluate, server, cold):
    """A long episode's only limit is on pictures here, so both keep the same ones."""
    server.play = lambda request: Turn([("read_pdf_page", {"region": [0, 0, 0.01, 1]})] * 8)
    evaluate("anthropic", [load_tasks(tier="L3")[0]], budget=160)
    only_pictures = replace(DRAWN, opening=0, budget=160, pictures=160)
    reckoned = requests(only_pictures, model=ModelFacts(picture_tokens=10**6))
    assert [each.input // 10**6 for each in reckoned] == [request.pictures for request in server.requests]


def estimate(pytester, *flags):
    """Return the output of an estimate, and the cells of its row for all tiers."""
    result = pytester.runpytest_subprocess("--steelenv-estimate", *flags)
    assert result.ret == 0
    totals = [re.split(r"\s{2,}", line)[1:] for line in result.outlines if line.startswith("all ")]
    return result.stdout.str(), totals[0] if totals else None


def test_an_estimate_needs_no_key_and_writes_no_run(pytester, example_family):
    flags = ("--steelenv-family=grips", "--steelenv-repeats=5", "-k", "not joint0", "--steelenv-out=out")
    output, totals = estimate(pytester, f"--steelenv-model={MODELS['anthropic']}", *flags)
    assert totals[0] == "10"
    assert re.fullmatch(r"\$0\.\d\d to \$0\.\d\d", totals[3])
    assert "The largest request needs a context of" in output
    assert not (pytester.path / "out").exists()
    assert not (pytester.path / "steelenv-runs").exists()


@pytest.mark.release
@pytest.mark.parametrize(
    "flags",
    [
        ["--steelenv-sample=2", "--steelenv-repeats=2"],
        ["--steelenv-limit=2", "--tx=popen"],
        ["--steelenv-level=2", "--steelenv-limit=9", "--steelenv-shard=1/2"],
    ],
)
def test_it_counts_the_episodes_that_the_same_command_selects(pytester, example_family, server, flags):
    flags = [
        "--steelenv-model=local",
        f"--steelenv-base-url={server.url()}",
        "--steelenv-family=grips",
        *flags,
    ]
    server.greet = server.play = lambda request: pytest.fail("a request was sent")
    output, totals = estimate(pytester, *flags)
    listed = pytester.runpytest_subprocess(*flags, "--collect-only", "-q").stdout.str()
    assert int(totals[0]) == listed.count("steelenv::")
    assert totals[3] == "unknown"
    assert "add --steelenv-price=IN,OUT" in output
    assert not server.requests


@pytest.mark.release
def test_on_a_resume_it_counts_only_what_is_left_and_changes_nothing(pytester, example_family, server):
    server.play = lambda request: Refusal(400) if request is server.requests[0] else order_bolt(request)
    pytester.runpytest_subprocess(*server.flags(), "--steelenv-family=grips", "--steelenv-out=out")
    before = {file: file.read_bytes() for file in pytester.path.glob("out/**/*") if file.is_file()}

    output, totals = estimate(pytester, "--steelenv-resume", "--steelenv-out=out", "--steelenv-repeats=2")

    assert totals[0] == "4"
    assert "2 of the 6 episodes are played" in output
    assert before == {file: file.read_bytes() for file in pytester.path.glob("out/**/*") if file.is_file()}


@pytest.mark.release
def test_a_climb_ranges_up_to_its_limit(pytester, example_family):
    flags = ("--steelenv-family=grips", "--steelenv-climb", "--steelenv-limit=30", "--steelenv-price=1,2")
    output, totals = estimate(pytester, "--steelenv-model=openai:unlisted", *flags)
    assert totals[0] == "10 to 30"
    assert "your price of 1,2" in output


@pytest.mark.release
def test_a_single_turn_counts_only_the_tiers_that_have_one(pytester, example_family):
    flags = ("--steelenv-tier=L0,F1", "--steelenv-single-turn", f"--steelenv-model={MODELS['chat']}")
    output, totals = estimate(pytester, *flags)
    assert int(totals[0]) == len(load_tasks(tier="L0"))
    assert "A short reply is assumed" in output


@pytest.mark.release
@pytest.mark.parametrize(
    ("agent", "words"),
    [("oracle", "no tokens, and $0"), ("mine:play", "cannot tell"), ("cmd:touch ran", "cannot tell")],
)
def test_an_agent_that_has_no_tokens_gets_a_line(pytester, example_family, agent, words):
    pytester.makepyfile(mine="def play(episode): open('ran', 'w')")
    output, totals = estimate(pytester, f"--steelenv-model={agent}", "--steelenv-family=grips")
    assert words in output
    assert totals is None
    assert not (pytester.path / "ran").exists()
