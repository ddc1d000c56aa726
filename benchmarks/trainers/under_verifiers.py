"""verifiers plays a row of each family against a stand-in model, which makes the calls that it is given."""

import asyncio
import base64
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import pyarrow as pa
import pyarrow.parquet as pq
import verifiers.v1 as vf
from verifiers.v1.serve import EnvClient, EnvServer
from verifiers.v1.utils.format import format_mean

import steelenv
from benchmarks.trainers.cases import compare, export, partial_script
from steelenv.runner.episode import Episode
from steelenv_verifiers import load_environment
from test_runner.stand_in import TOO_LONG, Refusal, Request, StandIn, Turn
from test_runner.training.rows import pictures_of

BAD_CALLS = [("no_such_tool", {}), ("submit", "{not JSON")]


class Player(StandIn):
    """The model's name says how it plays. Unlike OpenAI's server, it takes pictures in tools' replies."""

    def __init__(self, rows: list[dict]) -> None:
        super().__init__()
        self.calls = {(row["prompt"][0]["content"], how): calls_of(row, how) for row in rows for how in WAYS}
        self.last: dict[tuple[str, str], Request] = {}

    def answer(self, request: Request) -> Turn | Refusal:
        how = request.body["model"]
        self.last[request.prompt, how] = request
        if how == "overflowing":
            if request.turn == len(self.calls[request.prompt, "partial"]):
                return Refusal(400, TOO_LONG["chat"].format(window=1))
            how = "partial"
        calls = self.calls[request.prompt, how]
        return Turn([calls[request.turn]]) if request.turn < len(calls) else Turn(text="That is all.")

    def context(self, how: str) -> vf.ModelContext:
        client = vf.EvalClientConfig(base_url=self.url(), api_key_var="NO_KEY")
        return vf.ModelContext(client=client, model=how, sampling=vf.SamplingConfig())


WAYS = ("oracle", "partial", "nothing")


def calls_of(row: dict, how: str) -> list[tuple[str, object]]:
    """The partial player makes bad calls too, and never submits."""
    functions = [call["function"] for message in row["messages"] for call in message.get("tool_calls", ())]
    oracle = [(function["name"], function["arguments"]) for function in functions]
    if how == "oracle":
        return oracle
    if how == "nothing":
        return []
    if row["tier"] == "F1":
        return [*BAD_CALLS, *oracle[: len(oracle) // 2]]
    tool = "run_python" if row["tier"] == "D1" else "run_cadquery"
    return [*BAD_CALLS, (tool, {"code": partial_script(row["key"])})]


def our_reward(row: dict, calls: list[tuple[str, object]]) -> float | None:
    written = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
    completion = [{"role": "assistant", "content": "", "tool_calls": written}]
    return steelenv.Reward()([completion], key=[row["key"]], budget=[row["budget"]])[0]


def reward_of(episode: vf.Episode) -> float | None:
    [trace] = episode.traces
    if not trace.ok:
        print(trace.last_error.message[:200])
        assert not episode.ok
        assert not any(trace.rewards.values())
        return None
    return trace.reward


def check_what_the_oracle_saw(row: dict, request: Request) -> int:
    """Hold the tools and the replies to the row's transcript, and return the number of pictures."""
    assert request.body["tools"] == row["tools"]
    texts, pictures = [], []
    for message in request.messages:
        if message["role"] == "tool":
            texts.append(text_of(message))
            if not isinstance(message["content"], str):
                urls = (part["image_url"]["url"] for part in message["content"][1:])
                pictures += [base64.b64decode(url.partition(",")[2]) for url in urls]
    *before_submit, _ = (text_of(message) for message in row["messages"] if message["role"] == "tool")
    assert texts == before_submit
    assert pictures == pictures_of(row)
    return len(pictures)


def text_of(message: dict) -> str:
    return message["content"] if isinstance(message["content"], str) else message["content"][0]["text"]


async def play_all(env: vf.Env, player: Player, how: str) -> list[vf.Episode]:
    async with env.serving():
        return await asyncio.gather(*(env.run_episode(task, player.context(how)) for task in env.taskset))


async def in_this_process(folder: Path, rows: list[dict], player: Player) -> None:
    env = load_environment(folder)
    for how in WAYS:
        for row, episode in zip(rows, await play_all(env, player, how), strict=True):
            ours = our_reward(row, calls_of(row, how))
            compare(f"{row['tier']} {how}", reward_of(episode), ours)
            assert json.loads(row["key"])["checksum"] not in episode.model_dump_json()
    seen = [
        check_what_the_oracle_saw(row, player.last[row["prompt"][0]["content"], "oracle"]) for row in rows
    ]
    assert sum(seen)
    print(f"The tools, the replies and their {sum(seen)} pictures were the transcripts'.")


async def at_limits(folder: Path, row: dict, player: Player) -> None:
    """A rollout that verifiers or the model's window cuts short gets its grade so far."""
    ours = our_reward(row, calls_of(row, "partial"))
    taskset = {"id": "steelenv-verifiers", "dataset": folder}

    async def first(how: str, **config: object) -> float | None:
        env = vf.load_environment(vf.resolve_env_config({"taskset": taskset} | config))
        async with env.serving():
            return reward_of(await env.run_episode(next(iter(env.taskset)), player.context(how)))

    compare("window full, partial", await first("overflowing"), ours)
    compare("max_turns, partial", await first("partial", agent={"max_turns": 3}), ours)
    compare("strict, nothing", await first("partial", taskset=taskset | {"task": {"strict": True}}), 0)
    compare("slow grading, fault", await first("oracle", agent={"timeout": {"scoring": 0.001}}), None)
    compare("another harness, fault", await first("oracle", agent={"harness": {"id": "null"}}), None)


async def with_faults(folder: Path, player: Player) -> None:
    """A fault of ours is tried once more. One that stays is left out of the mean that vf-eval shows first."""
    env = load_environment(folder)
    task, grade = next(iter(env.taskset)), Episode.grade_so_far
    faults = [steelenv.HarnessError("the disk is full")] * 3

    def fail_at_first(episode: Episode) -> steelenv.Verdict:
        if faults:
            raise faults.pop()
        return grade(episode)

    with patch.object(Episode, "grade_so_far", fail_at_first):
        async with env.serving():
            failed = await env.run_episode(task, player.context("oracle"))
            mended = await env.run_episode(task, player.context("oracle"))
    compare("twice, a fault", reward_of(failed), None)
    compare("a fault once, oracle", reward_of(mended), 1)
    shown = format_mean([*failed.traces, *mended.traces], lambda trace: trace.reward)
    print(f"vf-eval shows their mean as {shown}.")
    assert shown.startswith("1.00 ")


async def through_a_server(folder: Path, player: Player) -> None:
    """prime-rl plays so: it sends a task's data to a server, which has loaded no taskset."""
    env = load_environment(folder)
    server = EnvServer(env.config, "tcp://127.0.0.1:0")
    serving = asyncio.create_task(server.run())
    client, context = EnvClient(server.address), player.context("oracle")
    data = next(iter(env.taskset)).data.model_dump(mode="json")
    episode = await client.run(context.client, context.model, context.sampling, data)
    compare("through a server, oracle", reward_of(episode), 1)
    await client.close()
    serving.cancel()


def from_the_command_line(folder: Path, scratch: Path, player: Player) -> None:
    """The first row's key is damaged, which must cost no other row."""
    [file] = folder.glob("*.parquet")
    table = pq.read_table(file).slice(0, 2)
    first, second = table["key"].to_pylist()
    keys = pa.array([first.replace('"train"', '"test"'), second])
    (scratch / "damaged").mkdir()
    pq.write_table(
        table.set_column(table.column_names.index("key"), "key", keys), scratch / "damaged" / file.name
    )
    command = [Path(sys.executable).with_name("vf-eval"), "steelenv-verifiers", "--no-push", "--no-rich"]
    command += ["--env.taskset.dataset", "damaged", "--model", "oracle"]
    command += ["--client.base-url", player.url(), "--client.api-key-var", "NO_KEY"]
    subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    [traces] = scratch.glob("outputs/*/traces.jsonl")
    episodes = [vf.WireEpisode.model_validate_json(line) for line in traces.read_text().splitlines()]
    damaged, sound = sorted(episodes, key=lambda episode: episode.task.data.idx)
    compare("vf-eval, fault", reward_of(damaged), None)
    compare("vf-eval, oracle", reward_of(sound), 1)


def main(scratch: Path) -> None:
    folder = scratch / "rows"
    export(folder, ["L3", "T1", "A1", "D1", "F1"], 4, "--transcripts")
    rows = pq.read_table(list(folder.glob("*.parquet"))).to_pylist()
    for row in rows:
        row |= {name: [json.loads(text) for text in row[name]] for name in ("tools", "messages")}
    with Player(rows) as player:
        asyncio.run(in_this_process(folder, rows, player))
        asyncio.run(at_limits(folder, rows[0], player))
        asyncio.run(with_faults(folder, player))
        asyncio.run(through_a_server(folder, player))
        from_the_command_line(folder, scratch, player)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
