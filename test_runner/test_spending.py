"""These tests cover a price that the user gives, and the limits on cost and on tokens."""

from contextlib import closing

import pytest

from steelenv import InputError, load_tasks
from steelenv.records import read_lines
from steelenv.runner.agents.agent import Agent
from steelenv.runner.results.folder import RunFolder
from steelenv.runner.results.prices import Price
from steelenv.runner.results.settings import Settings
from steelenv.runner.results.usage import UNKNOWN
from steelenv.runner.run import Run
from test_runner.stand_in import Turn
from test_runner.test_machines import machine  # noqa: F401
from test_runner.test_model_flag import order_bolt

USAGE = {
    "input_tokens": 1000,
    "output_tokens": 100,
    "cache_read_tokens": 400,
    "cache_write_tokens": 50,
    "cost": None,
}


@pytest.mark.parametrize(
    "text", ["3,15", "$3/15", "$3/$15", "3, 15", " 3 15 ", "3.00 / 15.0", "3$,15$", "3.,1.5e1"]
)
def test_a_price_is_read_as_users_type_it(text):
    assert Price.parse(text) == Price(input=3, output=15)
    assert str(Price.parse(text)) == "3,15"


@pytest.mark.parametrize(
    "text",
    [
        *("", "3", "3,", "3,15,1,2,3", "-3,15", "nan,1", "inf,1", "1e999,1", "three,15", "€3,€15"),
        *("/15", ".50/15", "bash.5,1.5"),  # what a shell leaves of $3/15, $3.50/15 and $0.5,1.5
        *("0,5/1,5", "2,50,10,00", "3,15,3.75,0.3"),  # decimal commas, and the cache's prices swapped
    ],
)
def test_what_is_no_price_is_refused_with_the_form_to_use(text):
    with pytest.raises(InputError, match=r"--steelenv-price: .*IN,OUT"):
        Price.parse(text)


@pytest.mark.parametrize("text", ["0.123456789012,1234567.891", "0.00000001,0", "3,15,0.3", "3,15,0.3,3.75"])
def test_a_price_loses_no_digit_as_text(text):
    assert Price.parse(str(Price.parse(text))) == Price.parse(text)


@pytest.mark.parametrize(
    ("text", "millionths"),
    [
        ("3,15", 1000 * 3 + 1500),
        ("3,15,0.5", 600 * 3 + 400 * 0.5 + 1500),
        ("3,15,0,4", 550 * 3 + 50 * 4 + 1500),
    ],
)
def test_cached_tokens_cost_as_any_input_unless_they_have_a_price(text, millionths):
    assert Price.parse(text).cost_of(USAGE) == pytest.approx(millionths / 1e6)


def test_a_price_makes_up_no_cost_for_tokens_that_were_not_counted():
    assert Price.parse("3,15").cost_of(UNKNOWN) is None
    assert Price.parse("3,15").cost_of({**UNKNOWN, "cost": 2}) == 2


class Paying(Agent):
    """An agent that pays three times in each episode, or reports nothing if it has no usage."""

    harness = "own"

    def __init__(self, usage):
        self.usage = usage
        self.payments = 0

    def play(self, task, episode, check_may_spend):
        for _ in range(3 if self.usage else 0):
            check_may_spend()
            self.payments += 1
            episode.record("usage", usage=self.usage)


@pytest.fixture
def play(tmp_path, sandbox):
    """Return a function that plays six fit-ups, which need no CAD, and gives the run. Each call resumes."""

    def play(agent, price=None, **limits):
        tasks = load_tasks(family="fitup")[:6]
        settings = Settings(model="paying", harness="own", isolation="full", budget=None, price=price)
        with closing(Run(agent, RunFolder(tmp_path, settings, resume=True), sandbox, **limits)) as run:
            run.folder.plan(tasks)
            list(run.play([(task, 1) for task in tasks]))
        return run

    return play


def test_the_token_limit_stops_a_run_and_counts_what_a_resumed_one_has_used(play):
    agent = Paying(USAGE)
    run = play(agent, max_tokens=7 * 1100)
    assert run.cut_short == "the run has used 7,700 tokens, and its token limit is 7,700"
    assert (len(run.folder.rows), agent.payments) == (2, 7)

    assert "token limit" in play(agent, max_tokens=7 * 1100).cut_short
    assert agent.payments == 7

    run = play(agent, max_tokens=10**6)
    assert (run.cut_short, len(run.folder.rows)) == ("", 6)


def test_the_limit_that_is_reached_first_stops_the_run(play):
    agent = Paying(USAGE)
    run = play(agent, price="1000,0", max_cost=4, max_tokens=10**6)
    assert run.cut_short == "the run has spent $4.00, and its cost limit is $4.00"
    assert agent.payments == 4


@pytest.mark.parametrize(("usage", "payments", "rows"), [(UNKNOWN, 1, 0), (None, 0, 1)])
@pytest.mark.parametrize("limit", ["max_tokens", "max_cost"])
def test_nothing_uncounted_slips_past_a_limit(play, limit, usage, payments, rows):
    agent = Paying(usage)
    run = play(agent, price="3,15", **{limit: 10**6})
    assert run.cut_short.endswith("limit cannot hold")
    assert (agent.payments, len(run.folder.rows)) == (payments, rows)


@pytest.mark.release
def test_a_model_with_no_list_price_is_limited_by_a_price_or_by_tokens(pytester, example_family, server):
    server.play = order_bolt
    flags = ["--steelenv-model=local", f"--steelenv-base-url={server.url()}", "--steelenv-family=grips"]

    refused = pytester.runpytest_subprocess(*flags, "--steelenv-max-cost=1")
    assert refused.ret == pytest.ExitCode.USAGE_ERROR
    refused.stderr.fnmatch_lines(["*--steelenv-price=IN,OUT*--steelenv-max-tokens=N"])

    priced = ["--steelenv-price=$100.0000001/1000", "--steelenv-out=out"]
    stopped = pytester.runpytest_subprocess(*flags, *priced, "--steelenv-max-cost=0.7")
    assert stopped.ret == pytest.ExitCode.INTERRUPTED
    stopped.stdout.fnmatch_lines(["*the run has spent $0.80, and its cost limit is $0.70*"])

    resume = ["--steelenv-resume", "--steelenv-out=out", "--steelenv-max-cost=9"]
    stopped = pytester.runpytest_subprocess(*resume, "--steelenv-max-tokens=6000")
    stopped.stdout.fnmatch_lines(["*the run has used 6,600 tokens, and its token limit is 6,000*"])
    costs = [row["usage"]["cost"] for row in read_lines(pytester.path / "out" / "results.jsonl")]
    assert costs == pytest.approx([0.6, 0.6])


@pytest.mark.release
@pytest.mark.parametrize(
    ("is_metered", "reason"),
    [(True, "*has used 1,100 tokens, and its token limit is 1,000*"), (False, "*token limit cannot hold*")],
)
def test_the_token_limit_stops_remote_workers(pytester, example_family, server, machine, is_metered, reason):  # noqa: F811
    server.play = lambda request: Turn([("submit", {})], metered=is_metered)
    flags = [*server.flags(), "--steelenv-family=grips", "--steelenv-repeats=3", "--steelenv-max-tokens=1000"]
    _, worker = machine("one")

    result = pytester.runpytest_subprocess(*flags, worker)

    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines([reason])
    assert len(server.requests) <= 3


@pytest.mark.release
@pytest.mark.parametrize(
    ("usage", "limit", "reason", "costs"),
    [
        (
            '{"input_tokens": 1000, "output_tokens": 100}',
            "--steelenv-max-cost=2",
            "*has spent $2.40, and its cost limit is $2.00*",
            [1.2, 1.2],
        ),
        ("{}", "--steelenv-max-tokens=9", "*token limit cannot hold*", [None]),
    ],
    ids=["reported", "not reported"],
)
def test_a_command_is_priced_and_limited_by_the_tokens_that_it_reports(
    pytester, example_family, usage, limit, reason, costs
):
    result = pytester.runpytest_subprocess(
        f"--steelenv-model=cmd:echo '{usage}' > $STEELENV_LOGS/usage.json",
        *("--steelenv-family=grips", "--steelenv-repeats=3", "--steelenv-out=out"),
        *("--steelenv-price=1000,2000", limit),
    )
    assert result.ret == pytest.ExitCode.INTERRUPTED
    result.stdout.fnmatch_lines([reason])
    assert [row["usage"]["cost"] for row in read_lines(pytester.path / "out" / "results.jsonl")] == costs
