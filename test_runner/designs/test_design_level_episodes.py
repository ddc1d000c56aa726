"""The design tasks of the levels, as an agent meets them."""

import random
import re
from itertools import product

import pytest

from steelenv import Episode, InputError
from steelenv.api import family_named
from steelenv.families.design.keys import KEY, read_key
from steelenv.families.design.workspace import MOST_BYTES
from steelenv.registry import find_key
from steelenv.runner.agents.scripted import follow
from test_tasks.designs.levels import SCARCE_BARS, SHARED_BOLTS, parametrize_levels, task_at
from test_tasks.playing import applies, play

FAMILY = family_named("design")
OFFER = re.compile(
    r"- carries (?P<kips>[\d.]+) kips, costs \$(?P<dollars>[\d.]+): (?P<row>(?P<joint>[^,]+),.*)"
)


def verdict_of_rows(task, heads, rows):
    with Episode(task) as episode:
        episode.call("write_file", name="schedule.csv", text="\n".join([heads, *rows]))
        episode.call("submit")
        return episode.verdict


def test_the_briefs_and_the_tools_of_the_levels(snapshot):
    briefs = []
    for level in (1, 2, 3, 5, SCARCE_BARS):
        with Episode(task_at(level)) as episode:
            briefs.append(
                f"{episode.prompt}{[tool['name'] for tool in episode.tools]}\n{list(task_at(level).given)}"
            )
    assert "\n-----\n".join(briefs) == snapshot


def test_the_prompt_and_each_refusal_name_the_limit_on_a_file():
    limit = "at most 20 files of 2 MB each can be kept"
    script = "open('small.txt', 'w').write('x')\nopen('search.bin', 'wb').write(bytes({size}))"
    with Episode(task_at(3)) as episode:
        assert limit in episode.prompt
        assert limit in episode.call("write_file", name="notes.txt", text="x" * (MOST_BYTES + 1)).text
        assert limit in episode.call("run_python", code=script.format(size=MOST_BYTES + 1)).text
        assert "Yours:\nnone" in episode.call("list_files").text
        assert "Kept search.bin" in episode.call("run_python", code=script.format(size=MOST_BYTES)).text


def test_the_papers_of_a_coupled_floor_as_the_agent_reads_them(snapshot):
    names = ["design-criteria.pdf", "submittal*", "stock*", "drawing-register.csv", "S-202-grid.csv"]
    task = task_at(SCARCE_BARS)
    with Episode(task) as episode:
        reply = episode.call("read_files", names=[*names, read_key(task).reaction_files[1]])
    assert reply.text == snapshot


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.release) for seed in range(2, 12))]
)
@pytest.mark.parametrize("level", [1, 2])
def test_the_prompt_alone_tells_which_of_the_listed_connections_are_solved(level, seed):
    task = task_at(level, seed)
    prompt = FAMILY.prompt(task, 32)
    loads = {
        joint: float(kips) for joint, kips in re.findall(r"Joint (\S+) must carry a load of ([\d.]+)", prompt)
    }
    (heads,) = re.findall(r"(?m)^joint,.*", prompt)
    mark_price = float(re.search(r"adds \$(\d+)", prompt)[1]) if level == 2 else 0
    lists = [[offer for offer in OFFER.finditer(prompt) if offer["joint"] == joint] for joint in loads]

    def total(offers):
        if any(float(offer["kips"]) < loads[offer["joint"]] for offer in offers):
            return float("inf")
        marks = {offer["row"].split(",")[1] for offer in offers}
        return sum(float(offer["dollars"]) for offer in offers) + mark_price * len(marks)

    least = min(map(total, product(*lists)))
    assert not task.given
    assert [len(offers) for offers in lists] == [4] * level
    for offers in product(*lists):
        verdict = verdict_of_rows(task, heads, [offer["row"] for offer in offers])
        assert verdict.solved == (total(offers) <= 1.02 * least), verdict
        assert (verdict.reward < 0.25) == (total(offers) == float("inf"))


@parametrize_levels(default=(1,), levels=(1, 3, SHARED_BOLTS, 10))
def test_flawed_through_the_real_tools(level, sandbox):
    task = task_at(level)
    for chance, is_solved in ((0, True), (1, False)):
        episode = Episode(task, sandbox=sandbox)
        follow(FAMILY.flawed(task, sandbox, chance, random.Random(0)), episode)
        assert episode.verdict.solved == is_solved
        assert episode.verdict.gate is None


@pytest.mark.release
@pytest.mark.parametrize("level", [1, 3, SCARCE_BARS])
@pytest.mark.parametrize("name", FAMILY.mutant_names())
def test_a_mutant_that_applies_fails_just_what_it_names_through_the_real_tools(name, level):
    task = task_at(level)
    mutant = FAMILY.mutant(name, task)
    assert applies(f"mutant:{name}", task) == bool(mutant)
    if mutant:
        assert play(f"mutant:{name}", task).verdict.failed == mutant.fails


@pytest.mark.parametrize(
    ("pattern", "new", "cause"),
    [
        (r'"lower_bound": [\d.]+', '"lower_bound": 1e9', "its lower bound"),
        (r'"sample": \[', '"sample": ["Z9", ', "its sample"),
        (r'"can_share_bolts": true', '"can_share_bolts": "maybe"', "can_share_bolts"),
    ],
)
def test_a_damaged_key_of_a_level(tmp_path, pattern, new, cause):
    (path := tmp_path / KEY).write_text(re.sub(pattern, new, task_at(SHARED_BOLTS).key[KEY].decode()))
    with pytest.raises(InputError, match=rf"design\.json: .*{cause}"):
        read_key(find_key(str(path)))
