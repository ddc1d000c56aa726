"""A run is resumed from its folder alone, as a cluster's job is after it has been killed."""

import json
import shutil

import pytest

from steelenv.families.modelling.folders import FIXTURES
from steelenv.records import read_lines
from steelenv.runner.results.manifest import manifest_of
from steelenv.runner.results.settings import Settings
from test_runner.stand_in import Refusal, StandIn, Turn

RESUME = ("--steelenv-resume", "--steelenv-out=out")
FIRST_URL, SECOND_URL = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
AGENT = "def play(episode):\n    return {'input_tokens': 1, 'output_tokens': 1, 'cost': 1}\n"


@pytest.fixture
def run(pytester):
    """Return a function that runs pytest in this process, with an agent at hand that costs $1 an episode."""
    pytester.makepyfile(dollar=AGENT)
    return lambda *flags: pytester.runpytest_inprocess("-q", "--tb=no", *flags)


def episodes(folder):
    return sorted((row["task_id"], row["repeat"]) for row in read_lines(folder / "results.jsonl"))


def manifest(folder):
    return json.loads((folder / "run.json").read_text())


def test_the_cost_limit_holds_until_it_is_raised(run, pytester):
    flags = ["--steelenv-model=dollar:play", "--steelenv-tier=F1", "--steelenv-sample=4"]
    assert run(*flags, "--steelenv-max-cost=2", "--steelenv-out=out").ret == pytest.ExitCode.INTERRUPTED
    assert run(*RESUME).ret == pytest.ExitCode.INTERRUPTED
    assert len(episodes(pytester.path / "out")) == 2
    run(*RESUME, "--steelenv-max-cost=9").assert_outcomes(failed=4)
    assert not manifest(pytester.path / "out")["partial"]
    assert manifest(pytester.path / "out")["flags"]["max-cost"] == 9


def test_k_and_the_limit_are_kept_unless_the_model_is_given_again(run, pytester):
    flags = ["--steelenv-model=null", "--steelenv-tier=F1", "--steelenv-sample=5"]
    run(*flags, "--steelenv-limit=2", "-k", "F1", "--steelenv-out=out").assert_outcomes(failed=2)
    run(*RESUME).assert_outcomes(failed=2)
    run(*flags, *RESUME).assert_outcomes(failed=5)


def test_the_repeats_and_the_sample_may_rise_but_not_fall(run, pytester):
    out = pytester.path / "out"
    run("--steelenv-model=dollar:play", "--steelenv-tier=F1", "--steelenv-sample=2", "--steelenv-out=out")
    first = read_lines(out / "results.jsonl")
    result = run(*RESUME, "--steelenv-repeats=2", "--steelenv-sample=3")
    result.assert_outcomes(failed=6)
    result.stdout.fnmatch_lines(["*Cost: $6.00*"])
    assert read_lines(out / "results.jsonl")[:2] == first
    assert not manifest(out)["partial"]
    for flag, words in (("repeats=1", "repeats was 2, not 1"), ("sample=2", "sample was 3, not 2")):
        run(*RESUME, f"--steelenv-{flag}").stderr.fnmatch_lines([f"*{words}*"])
    run(*RESUME, "--steelenv-sample-seed=1").stderr.fnmatch_lines(["*sample_seed was 0, not 1*"])
    assert len(episodes(out)) == 6


def test_a_task_that_k_brought_in_stays_in_the_run(run, pytester):
    first, second = "J27629-B66-F1", "J50737-B57-F1"
    run("--steelenv-model=null", "-k", first, "--steelenv-out=out")
    run(*RESUME, "-k", second).assert_outcomes(failed=1)
    assert episodes(pytester.path / "out") == [(first, 1), (second, 1)]
    assert {first, second} <= set(manifest(pytester.path / "out")["tasks"])


def test_a_run_moves_with_its_job_and_is_resumed_from_another_folder(run, pytester, monkeypatch):
    job = pytester.path / "here" / "plates"
    job.mkdir(parents=True)
    for name in ("p1.nc1", "p2.nc1"):
        shutil.copy(FIXTURES / name, job)
    run("--steelenv-model=null", f"--steelenv-project={job}", "--steelenv-tier=L1", "--steelenv-out=here/out")
    assert str(pytester.path) not in (pytester.path / "here/out/run.json").read_text()
    job.parent.rename("there")
    monkeypatch.chdir(pytester.mkdir("elsewhere"))
    resumed = run("--steelenv-resume", "--steelenv-out=../there/out", "--steelenv-repeats=2")
    resumed.assert_outcomes(failed=4)


@pytest.mark.slow
def test_a_model_is_asked_as_before_at_a_server_that_has_moved(pytester, server):
    pytester.makeini(
        "[pytest]\nsteelenv_setting =\n  temperature=1\n  top_p=0.5\nsteelenv_system = system.txt\n"
        "steelenv_header =\n  X-Team: steel\n  X-Api-Key: hush-hush-hush"
    )
    pytester.makefile(".txt", system="Be exact.", ids="J27629-B66-F1")
    server.play = lambda request: Turn([("walk_round", {})]) if request.turn == 0 else Refusal(400)
    flags = [*server.flags(), "--steelenv-ids=ids.txt", "--steelenv-setting=temperature=0.25"]
    pytester.runpytest_subprocess(*flags, "--steelenv-out=out").assert_outcomes(errors=1)
    (pytester.path / "system.txt").unlink()
    (pytester.path / "ids.txt").unlink()

    with StandIn(lambda request: Turn([("submit", {})])) as moved:
        result = pytester.runpytest_subprocess(*RESUME, f"--steelenv-base-url={moved.url()}")

    result.assert_outcomes(failed=1)
    (request,) = moved.requests
    assert request.body == server.requests[-1].body
    assert (request.body["temperature"], request.body["top_p"]) == (0.25, 0.5)
    assert request.messages[0]["content"] == "Be exact."
    headers = {name.lower(): value for name, value in request.headers.items()}
    assert (headers["x-team"], headers["x-api-key"]) == ("steel", "hush-hush-hush")
    saved = manifest(pytester.path / "out")
    assert (saved["settings"]["base_url"], saved["earlier_servers"]) == (moved.url(), [server.url()])
    assert "hush" not in json.dumps(saved)

    pytester.makefile(".txt", system="Be exact.")  # A whole command reads the ini file again.
    forgetful = pytester.runpytest_subprocess(flags[0], *RESUME, "--collect-only")
    forgetful.stderr.fnmatch_lines([f"*its run began at {moved.url()}; say where that server is*"])


@pytest.fixture
def planned(pytester):
    """Return a function that saves a model's run with no episode, and one that gives a resume's settings.

    The resume is only planned, so no address is ever sent a request.
    """

    def save(model, url, flags=(), **fields):
        settings = Settings(
            model=model, harness="steelenv", isolation="full", budget=None, base_url=url, **fields
        )
        text = manifest_of("", settings, [], is_partial=True, flags={"model": model, **dict(flags)})
        (pytester.mkdir("out") / "run.json").write_bytes(text)

    def resume(*flags):
        config = pytester.parseconfigure(*RESUME, "--collect-only", *flags)
        return config.pluginmanager.get_plugin("steelenv-evaluation").settings

    return save, resume


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "variable"), [("openai:gpt-4o", "OPENAI_BASE_URL"), ("vllm:qwen", "VLLM_BASE_URL")]
)
def test_a_server_that_a_variable_named_is_not_lost_with_the_variable(model, variable, planned, monkeypatch):
    save, resume = planned
    monkeypatch.setenv("OPENAI_API_KEY", "the-gateways-own")
    save(model, FIRST_URL)
    assert resume().base_url == FIRST_URL
    assert resume(f"--steelenv-base-url={SECOND_URL}").base_url == SECOND_URL
    with pytest.raises(pytest.UsageError, match=f"began at {FIRST_URL}; say where that server is"):
        resume(f"--steelenv-model={model}")
    monkeypatch.setenv(variable, SECOND_URL)
    assert resume().base_url == resume(f"--steelenv-model={model}").base_url == SECOND_URL


def test_a_server_may_move_from_its_default_address(planned):
    save, resume = planned
    save("vllm:qwen", "http://localhost:8000/v1")
    assert resume(f"--steelenv-base-url={SECOND_URL}").base_url == SECOND_URL


def test_a_stray_variable_does_not_take_a_run_from_its_provider(planned, monkeypatch):
    save, resume = planned
    save("openai:gpt-4o", "https://api.openai.com/v1")
    monkeypatch.setenv("OPENAI_BASE_URL", FIRST_URL)
    with pytest.raises(pytest.UsageError, match="must go on there; leave out OPENAI_BASE_URL"):
        resume()


def test_an_ini_file_that_has_changed_gives_a_resume_only_its_secrets(planned, pytester):
    save, resume = planned
    recorded = {"model_settings": {"seed": 1}, "headers": {"X-Api-Key": "[redacted]"}, "system": None}
    save("vllm:qwen", FIRST_URL, {"base-url": FIRST_URL}, **recorded)
    pytester.makefile(".txt", system="Be exact.")
    pytester.makeini(
        "[pytest]\nsteelenv_setting = temperature=1\nsteelenv_system = system.txt\n"
        "steelenv_header =\n  X-Team: steel\n  'x-api-key: hush-hush-hush'"
    )
    settings = resume()
    assert {name: getattr(settings, name) for name in recorded} == recorded


def test_the_ini_files_settings_are_not_for_a_script(run, pytester):
    pytester.makeini("[pytest]\nsteelenv_setting = temperature=1\nsteelenv_system = missing.txt")
    run("--steelenv-model=null", "-k", "J27629-B66-F1", "--steelenv-out=out").assert_outcomes(failed=1)
    assert manifest(pytester.path / "out")["settings"]["model_settings"] == {}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (None, "it holds no run; to start one, add --steelenv-model"),
        ({}, "it kept no flags; give the command that started it again"),
        ({"model": "cmd:x [redacted]"}, "its model held a secret"),
        ([], "run.json: flags: Input should be"),
        ({"model": 3}, "run.json: its flag model is damaged"),
        ({"model": "null", "repeats": "two"}, "run.json: its flag repeats is damaged"),
        ({"model": "null", "sandbox": "none"}, "run.json: its flag sandbox is damaged"),
        ({"model": "null", "colour": "red"}, "run.json: its flag colour is damaged"),
    ],
)
def test_a_folder_that_cannot_say_how_to_go_on_is_refused(run, pytester, flags, words):
    out = pytester.path / "out"
    if flags is not None:
        run("--steelenv-model=null", "-k", "J27629-B66-F1", "--steelenv-out=out")
        (out / "run.json").write_text(json.dumps(manifest(out) | {"flags": flags}))
    result = run(*RESUME)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert words in result.stderr.str()
