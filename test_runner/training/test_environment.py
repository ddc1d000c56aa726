"""`Environment`, used directly and as TRL's trainer uses it."""

import asyncio
import inspect
import io
import json
import pickle
import typing
import warnings
from functools import partial

import pytest
from PIL import Image

import steelenv
from steelenv import Environment, Episode, HarnessError, InputError, Reward
from steelenv.contract.discovery import family_named
from steelenv.sandbox import client
from steelenv.sandbox.isolation import ConfinementError
from steelenv.training.keys import key_for_one_turn, task_of
from test_runner.training.rows import calls_of, pictures_of, row_at

slow = partial(pytest.param, marks=pytest.mark.slow)
release = partial(pytest.param, marks=pytest.mark.release)


def listed_as_trl_does(environment):
    """Return the methods that TRL would offer a policy, by name."""
    names = [name for name, _ in inspect.getmembers(type(environment), inspect.isfunction)]
    tools = [name for name in names if not name.startswith("_") and name not in ("reset", "get_reward")]
    return {name: getattr(environment, name) for name in tools}


def text_of(content):
    return content if isinstance(content, str) else content[0]["text"]


@pytest.mark.parametrize(
    ("tier", "level"),
    [
        ("L3", 2),
        ("D1", 1),
        ("F1", 2),
        slow("T1", 2),
        slow("A1", 1),
        slow("D1", 4),
        release("L0", 1),
        release("H3", 5),
        release("L6", 5),
        release("T1", 6),
        release("A2", 5),
        release("D1", 9),
        release("F1", 1),
        release("F1", 6),
    ],
)
def test_a_rows_transcript_is_an_episode_of_the_environment(tier, level):
    row = row_at(tier, level)
    environment = Environment()
    assert environment.reset(**row) is None
    replies = [getattr(environment, name)(**arguments) for name, arguments in calls_of(row)]

    recorded = [message["content"] for message in row["messages"] if message["role"] == "tool"]
    assert list(map(text_of, replies)) == list(map(text_of, recorded))
    shown = [part["image"] for reply in replies if isinstance(reply, list) for part in reply[1:]]
    kept = [Image.open(io.BytesIO(png)).convert("RGB") for png in pictures_of(row)]
    assert shown == kept
    assert bool(shown) == (tier[0] in "HTA" or tier in ("L3", "L6")), "the oracle looks at any drawing"
    assert (environment.done, environment.reward, environment.verdict.solved) == (True, 1, True)
    assert Reward()([row["oracle"], row["messages"], ""], key=[row["key"]] * 3) == [1, 1, 0]


def test_its_replies_and_its_grade_are_those_of_the_benchmark():
    task = steelenv.load_tasks(tier="L0")[0]
    calls = [
        ("run_cadquery", {"code": "result = cq.Workplane().box(100, 50, 6.35)"}),
        ("run_cadquery", {"script": "a wrong name"}),
        ("lookup_shape", {}),
        ("read_pdf_page", {"page": "one", "owner": 1}),
        ("submit", {}),
        ("run_cadquery", {"code": family_named(task.family).oracle_answer(task, None)}),
    ]
    environment, episode = Environment(), Episode(task, 9)
    assert environment.reset(task_id=task.id, budget=9) == episode.prompt
    for name, arguments in calls:
        assert getattr(environment, name)(**arguments) == episode.call(name, **arguments).text
    assert 0 < environment.reward == episode.verdict.reward < 1


def test_a_policy_that_never_submits_has_its_grade_so_far():
    row = row_at("L3", 2)
    environment, strict = Environment(), Environment(strict=True)
    assert environment.reward is None
    for each in (environment, strict):
        each.reset(**row)
        assert each.reward == 0
        each.run_cadquery(row["oracle"].replace("hole_diameter = ", "hole_diameter = 2 + "))
    assert 0 == strict.reward < environment.reward < 1
    environment.run_cadquery(row["oracle"])
    assert (environment.reward, environment.done) == (1, False)
    assert (environment.get_reward(), environment.done) == (1, True)
    environment.reset(**row)
    assert environment.reward == 0, "nothing is left of the last episode"


def test_the_budget_is_the_one_that_the_rows_prompt_states():
    row = row_at("D1", 1, budget=2)
    assert "You have 2 tool calls" in row["prompt"][0]["content"]
    environment = Environment()
    environment.reset(**row)
    wasted = ("write_file", {"name": "notes.txt", "text": "-"})
    calls = [wasted, wasted, *calls_of(row)]
    for name, arguments in calls:
        getattr(environment, name)(**arguments)
    completion = [{"tool_calls": [{"name": name, "arguments": arguments} for name, arguments in calls]}]
    assert [environment.reward] == Reward()([completion], key=[row["key"]], budget=[2]) == [0]
    assert Reward()([completion], key=[row["key"]]) == [1]


@pytest.mark.parametrize(("tier", "level"), [("L3", 2), ("F1", 2), ("D1", 1)])
def test_a_trainer_can_read_each_tools_schema_from_its_method(tier, level):
    row = row_at(tier, level)
    (factory,) = steelenv.environments({name: [row[name]] * 2 for name in ("environment", "tools")}).values()
    methods = listed_as_trl_does(pickle.loads(pickle.dumps(factory))())
    schemas = {tool["function"]["name"]: tool["function"] for tool in row["tools"]}
    assert methods.keys() == schemas.keys()
    for name, method in methods.items():
        wanted = schemas[name]["parameters"]
        parameters = inspect.signature(method).parameters.values()
        assert (method.__name__, method.__doc__.split("\n\nArgs:")[0]) == (name, schemas[name]["description"])
        assert {each.name for each in parameters if each.default is each.empty} == set(wanted["required"])
        hints = typing.get_type_hints(method)
        assert hints.keys() == wanted["properties"].keys()
        for argument, schema in wanted["properties"].items():
            assert f"\n    {argument}: " in method.__doc__
            if "enum" in schema:
                assert list(typing.get_args(hints[argument])) == schema["enum"]


def test_a_trainer_is_stopped_if_it_shows_the_policy_other_tools_than_the_rows():
    environment = Environment()
    assert listed_as_trl_does(environment).keys() == {
        tool["function"]["name"] for tool in row_at("L3", 2)["tools"]
    }
    environment.reset(**row_at("L3", 2))
    with pytest.raises(InputError, match=r"environment_factory=steelenv\.environments\(dataset\)"):
        environment.reset(**row_at("F1", 2))


def changed_key(row, **fields):
    return json.dumps(json.loads(row["key"]) | fields)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda row: {"key": row["key"][:-40]}, "this is not JSON"),
        (lambda row: {"key": row["key"].replace('"key-1.nc1": "U', '"key-1.nc1": "V')}, "checksum is wrong"),
        (lambda row: {"key": changed_key(row, format=3)}, "upgrade steelenv"),
        (lambda row: {"key": changed_key(row, files=[])}, "files"),
        (lambda row: {"key": 7}, "as text"),
        (lambda row: {"key": None}, "there is no task"),
        (lambda row: {"key": key_for_one_turn(task_of(row["key"]))}, "export with --tools"),
        (lambda row: {"budget": 0}, "a budget is a whole number"),
    ],
)
def test_a_bad_row_gets_an_error_that_names_it_and_costs_no_other(damage, cause):
    row = row_at("L3", 2)
    bad = row | damage(row)
    direct, trained = Environment(), Environment()
    with pytest.raises(InputError, match=cause) as caught:
        direct.reset(**bad)
    assert row["task_id"] in str(caught.value)

    listed_as_trl_does(trained)
    trained.reset(**bad)
    with pytest.warns(UserWarning, match=row["task_id"]):
        assert trained.get_reward() is None
    for environment in (direct, trained):
        environment.reset(**row)
        with warnings.catch_warnings(action="error"):
            assert environment.reward == 0


def test_a_reward_names_a_damaged_row():
    row = row_at("D1", 1)
    with pytest.warns(UserWarning, match="row second: .*upgrade steelenv"):
        rewards = Reward()(
            [row["oracle"]] * 2, key=[row["key"], changed_key(row, format=3)], task_id=["first", "second"]
        )
    assert rewards == [1, None]


@pytest.mark.parametrize("step", ["tool", "grade"])
def test_a_fault_of_ours_is_never_a_zero_though_the_trainer_goes_on(step, monkeypatch):
    def broken(*_, **__):
        raise HarnessError("the disk is full")

    row = row_at("L3", 2)
    environment = Environment()
    environment.reset(**row)
    if step == "grade":
        environment.run_cadquery(row["oracle"])
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="the disk is full"):  # noqa: PT031
        patch.setattr(client.Sandbox, "call", broken)
        if step == "tool":
            with pytest.raises(HarnessError):
                environment.run_cadquery(row["oracle"])
            patch.undo()
        assert environment.reward is None


def test_a_policy_without_eyes_gets_text_alone_and_no_drawing():
    environment = Environment(pictures=False)
    environment.reset(task_id=steelenv.load_tasks(tier="L0")[0].id)
    environment.run_cadquery("result = cq.Workplane().box(100, 50, 6.35)")
    assert environment.render_part().startswith("No picture can be shown to you.")
    with pytest.raises(InputError, match="pictures=True"):
        environment.reset(**row_at("L3", 2))


def test_a_subclass_can_change_a_tool():
    class Quiet(Environment):
        def lookup_shape(self, designation: str):
            return super().lookup_shape(designation).lower()

    environment = Quiet()
    environment.reset(**row_at("L3", 2))
    assert environment.lookup_shape("W8X10").startswith("w8x10")


@pytest.mark.parametrize("make", [Reward, Environment, partial(Environment, tools=[])])
def test_a_sandbox_that_cannot_start_is_found_at_once_and_the_argument_is_named(make, monkeypatch):
    def refuse(_):
        raise ConfinementError("This kernel has no Landlock.", weaker=("process",))

    monkeypatch.setattr(client, "_SHARED", {})
    monkeypatch.setattr(client.Sandbox, "_probe", refuse)
    name = getattr(make, "func", make).__name__
    with pytest.raises(HarnessError, match=rf'choose {name}\(sandbox="process"\)'):
        make()


def test_asynchronous_calls_that_start_at_once_are_answered_in_order():
    row = row_at("F1", 2)
    plain, environment = Environment(tools=row["tools"]), Environment(tools=row["tools"], asynchronous=True)
    methods = listed_as_trl_does(environment)
    for name, method in listed_as_trl_does(plain).items():
        assert inspect.iscoroutinefunction(methods[name])
        assert inspect.signature(methods[name]) == inspect.signature(method)

    async def play():
        return await asyncio.gather(*(methods[name](**arguments) for name, arguments in calls_of(row)))

    plain.reset(**row)
    environment.reset(**row)
    assert asyncio.run(play()) == [getattr(plain, name)(**arguments) for name, arguments in calls_of(row)]
    assert environment.get_reward() == 1


def test_each_set_of_tools_has_its_rewards_logged_under_its_own_name():
    rows = [row_at("F1", 2), row_at("D1", 1)]
    factories = steelenv.environments(
        {name: [row[name] for row in rows] for name in ("environment", "tools")}
    )
    names = [type(factory()).__name__ for factory in pickle.loads(pickle.dumps(factories)).values()]
    assert names == [row["environment"] for row in rows]


def test_a_family_that_fails_to_open_a_row_does_not_end_the_training(monkeypatch):
    row = row_at("F1", 2)
    environment = Environment(tools=row["tools"])
    listed_as_trl_does(environment)
    monkeypatch.setattr(type(family_named("fitup")), "open", lambda *_: {}["bay"])
    environment.reset(**row)
    with pytest.warns(UserWarning, match=f"{row['task_id']}: KeyError"):
        assert environment.get_reward() is None
