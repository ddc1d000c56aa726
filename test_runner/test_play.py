import io

import pytest

from steelenv import Episode, InputError
from steelenv.command.tool_syntax import parse_arguments
from steelenv.records import read_lines
from steelenv.registry import find_task

TASK = "S1-p1-L0"
PLATE = "result = cq.Workplane().box(152.4, 101.6, 6.35)\n"


@pytest.fixture
def type_in(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def test_one_command_at_a_time(command, tmp_path):
    (tmp_path / "part.py").write_text(PLATE, encoding="utf-8-sig")
    folder = tmp_path / "steelenv-runs" / f"play-{TASK}"

    assert "You have 5 tool calls" in command("play", TASK, "prompt", "--budget", 5, "--name", "me")[1]
    built = command("play", TASK, "run_cadquery", "part.py")[1]
    picture = command("play", TASK, "render_part", "top")[1].split("Picture: ")[1].strip()
    assert not list(folder.rglob("*.nc1"))
    status, out, _ = command("play", TASK, "submit")

    with Episode(find_task(TASK), 5) as episode:
        assert built == episode.call("run_cadquery", code=PLATE).text + "\n"
        assert ((tmp_path / picture).read_bytes(),) == episode.call("render_part", view="top").images
    assert status == 0
    assert "7/7, solved" in out
    (row,) = read_lines(folder / "results.jsonl")
    assert row["model"] == "me"
    assert row["harness"] == "play"
    assert row["isolation"] == "none"
    assert row["tool_calls"] == 2
    assert "the episode has ended" in command("play", TASK, "run_cadquery", "part.py")[2]
    assert len(read_lines(folder / "results.jsonl")) == 1


def test_by_typing(command, type_in):
    slips = "weld\nlookup_shape 'W8\nrun_cadquery gone.py\nread_pdf_page one\nsubmit now\n"
    code = "print('\\x1b[2J')\n\nresult = cq.Workplane().box(1, 2, 3)\n.\n"
    type_in(f"\n{slips}lookup_shape W 8 x 10\nrun_cadquery\n{code}submit\n")

    status, out, _ = command("play", TASK)

    assert status == 1
    assert out.count("steelenv: ") == 5
    for words in ("render_part [VIEW]", "W8X10 (beam)", "Calls left: 30.", "not solved"):
        assert words in out
    assert "\x1b" not in out


def test_leaving_keeps_the_episode_open(command, type_in):
    type_in("lookup_shape W8X10\n")
    assert command("play", TASK, "--out", "here")[0] == 0
    assert command("play", TASK, "prompt", "--out", "here")[1].endswith("Calls left: 31.\n")


def test_commands_that_are_piped_later_do_not_get_the_prompt_again(command, type_in):
    shown = []
    for _ in range(2):
        type_in("lookup_shape W8X10\n")
        shown.append(command("play", TASK)[1])
    assert ["Model this steel plate" in out for out in shown] == [True, False]
    assert shown[1].startswith("W8X10")


@pytest.mark.parametrize(
    "words", [["2", "0", "0", "0.5", "0.5"], ["region=[0, 0, 0.5, 0.5]", "page=2"], ["2", "0,0,.5,.5"]]
)
def test_a_region(command, drawn_job, words):
    out = command("play", "J7-p2-L3", "--project", drawn_job, "read_pdf_page", *words)[1]
    assert out.startswith("Page 2 of 2, region [0, 0, 0.5, 0.5].")


def tool_with(**properties):
    return {"name": "try_it", "parameters": {"properties": properties}}


TEXT = {"type": "string"}
NUMBER = {"type": "number"}
CHOICE = {"type": "string", "enum": ["x", "y"]}
NAMES = {"type": "array", "items": TEXT}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("tool", "line", "arguments"),
    [
        (tool_with(size=NUMBER, mark=TEXT), "+.5 W 8", {"size": 0.5, "mark": "W 8"}),
        (tool_with(size=NUMBER, mark=TEXT), "mark=W 8", {"mark": "W 8"}),
        (tool_with(axis=CHOICE, size=NUMBER), "x 2", {"axis": "x", "size": 2}),
        (tool_with(axis=CHOICE, size=NUMBER), "-2", {"size": -2}),
        (tool_with(marks=NAMES, size=NUMBER), "a, b 3 size=4", {"marks": ["a", "b", "3"], "size": 4}),
        (tool_with(box={"type": "array", "items": NUMBER}), "[.04, +1]", {"box": [0.04, 1]}),
        (tool_with(marks=NAMES), '["a,b"]', {"marks": ["a,b"]}),
        (tool_with(name=TEXT, text=TEXT), "a.csv mine.csv", {"name": "a.csv", "text": "<mine.csv>"}),
        (tool_with(code=TEXT), "", {"code": "<->"}),
    ],
)
def test_words_become_arguments(tool, line, arguments):
    assert parse_arguments(tool, line.split(), read_file=lambda name: f"<{name}>") == arguments


@pytest.mark.quick
@pytest.mark.parametrize(
    ("tool", "line", "cause"),
    [
        (tool_with(size=NUMBER), "1 size=2", "size is given more than once"),
        (tool_with(size=NUMBER), "big", "size: 'big' is no number"),
        (tool_with(), "now", "try_it takes no arguments"),
    ],
)
def test_words_that_fit_no_argument_are_refused(tool, line, cause):
    with pytest.raises(InputError, match=cause):
        parse_arguments(tool, line.split(), read_file=str)
