"""A completion earns what its answer deserves, in whichever usual form it comes."""

import json

import pytest

from steelenv import Episode, InputError, Reward, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.runner.agents.scripted import ScriptedAgent, follow
from steelenv.runner.completions.calls import WrittenCall, calls_in
from steelenv.runner.completions.scripts import script_in

PLATE = load_tasks(tier="L0")[0]
RIGHT = ("run_cadquery", {"code": "result = cq.Workplane().box(177.8, 177.8, 25.4)"})
WRONG = ("run_cadquery", {"code": "result = cq.Workplane().box(177.8, 100, 25.4)"})
FAILING = ("run_cadquery", {"code": "result = 1 / 0"})
LOOK, SUBMIT = ("render_part", {}), ("submit", {})


def said(*texts):
    return [{"role": "assistant", "content": text} for text in texts]


COMPLETIONS = {
    "bare": "result = 1",
    "in a block": "So:\n```python\nresult = 1\n```\nDone.",
    "no language": "```\nresult = 1\n```",
    "after words on its line": "Here: ```Python\nresult = 1\n```",
    "tildes and CRLF": "~~~py\r\nresult = 1\r\n~~~\r\n",
    "in a list item": "1. Run:\n   ```python\n   result = 1\n   ```",
    "closed on its last line": "```python\nresult = 1```\nDone.",
    "with a title": '```python title="a.py"\nresult = 1\n```\nDone.',
    "then its output": "```python\nresult = 1\n```\n```\nresult: volume = 1\n```",
    "cut short": "```python\nresult = 1",
    "corrected": "```python\nresult = 0\n```\nNo, rather:\n```python\nresult = 1\n```",
    "then its use": "```python\nresult = 1\n```\n```python\nprint(result)\n```\n```sh\nresult=2\n```",
    "after thinking": "<think>```python\nresult = 0\n```</think>result = 1",
    "in parts": said(
        [{"type": "text", "text": "result "}, {"type": "image"}, {"type": "text", "text": "= 1"}]
    ),
    "in an earlier message": said("```python\nresult = 1\n```", "That is all."),
    "only a closing fence": "result = 1\n```",
    "only a closing fence, and then more": "result = 1\n```\nUse it so:\n```python\nprint(result)\n```",
    "after a draft in prose": "My draft is:\nresult = 0\nBut rather:\n```\nresult = 1\n```",
    "in answer tags": "I put it in <answer> tags. <answer>result = 1</answer> Done.",
    "in a block in answer tags": "```python\nresult = 0\n```\n<answer>```python\nresult = 1\n```</answer>",
    "only a closing tag": "result = 1\n</answer>",
    "only an opening tag": "<solution>\n  result = 1",
    "in code tags": "Thus: <code>\nresult = 1\n</code>",
    "then a quoted line": "```python\nresult = 1\n```\nAnd not <code>result = 0</code>.",
    "with its last token": "result = 1<|im_end|>\n",
}


@pytest.mark.quick
@pytest.mark.parametrize("name", COMPLETIONS)
def test_the_script_is_found(name):
    assert script_in(COMPLETIONS[name]) == "result = 1"


@pytest.mark.quick
def test_no_completion_is_an_empty_script():
    assert script_in(None) == ""


def parsed(calls, arguments=dict):
    functions = ({"name": name, "arguments": arguments(given)} for name, given in calls)
    return [{"role": "assistant", "content": None, "tool_calls": [{"function": each}]} for each in functions]


def in_tags(calls):
    texts = (json.dumps({"name": name, "arguments": given}) for name, given in calls)
    return "".join(f"<think>{{</think><tool_call>\n{text}\n</tool_call>" for text in texts)


def in_xml(calls):
    def arguments(given):
        return "".join(f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in given.items())

    return "".join(f"<function={name}>\n{arguments(given)}</function>" for name, given in calls)


FORMS = {
    "parsed": parsed,
    "parsed, with JSON text": lambda calls: parsed(calls, json.dumps),
    "as content": lambda calls: said([{"type": "tool_use", "name": n, "input": a} for n, a in calls]),
    "in tags": in_tags,
    "in XML": in_xml,
    "as a list": lambda calls: "[TOOL_CALLS]" + json.dumps([{"name": n, "parameters": a} for n, a in calls]),
}


def experts_calls(task, sandbox):
    episode = Episode(task)
    calls = []
    answer = episode.answer

    def recorded(name, arguments):
        calls.append((name, arguments))
        return answer(name, arguments)

    episode.answer = recorded
    follow(ScriptedAgent("oracle").script(task, sandbox), episode)
    return calls


@pytest.mark.parametrize("form", FORMS)
def test_calls_that_solve_a_task_earn_1_in_any_form(form, sandbox):
    fitup = load_tasks(tier="F1")[-1]
    completions = [FORMS[form]([RIGHT, FAILING]), FORMS[form](experts_calls(fitup, sandbox))]
    assert Reward()(completions, task_id=[PLATE.id, fitup.id]) == [1, 1]


@pytest.mark.parametrize(
    ("calls", "is_solved"),
    [
        ([RIGHT, WRONG], False),
        ([RIGHT, SUBMIT, WRONG], True),
        ([WRONG, SUBMIT, RIGHT], False),
        ([LOOK, LOOK, RIGHT, WRONG], True),
        ([LOOK, ("weld", {}), LOOK, RIGHT], False),
        ([("run_python", RIGHT[1])], False),
    ],
    ids=range(6),
)
def test_a_transcript_gets_the_grade_of_its_episode(calls, is_solved):
    with Episode(PLATE, 3) as episode:
        for call in calls:
            episode.answer(*call)
    assert episode.verdict.solved == is_solved
    key = json.dumps(family_named(PLATE.family).export_key(PLATE))
    rewards = Reward(budget=3)([parsed(calls)] * 2, task_id=[PLATE.id, None], key=[None, key])
    assert rewards == [episode.verdict.reward] * 2


def test_a_design_may_be_handed_in_over_several_calls(sandbox):
    task = load_tasks(tier="D1")[0]
    ((_, oracle),) = ScriptedAgent("oracle").script(task, sandbox)("")
    calls = [
        ("write_file", {"name": "mine.py", "text": oracle["code"]}),
        ("run_python", {"code": "exec(open('mine.py').read())"}),
    ]
    assert Reward()([parsed(calls)], task_id=[task.id]) == [1]


def test_a_script_in_the_text_counts_only_if_no_call_does_any_work():
    text = said(f"```python\n{RIGHT[1]['code']}\n```")
    completions = [parsed([LOOK]) + text, parsed([FAILING]) + text]
    assert Reward()(completions, task_id=[PLATE.id] * 2) == [1, 0]


@pytest.mark.quick
def test_a_call_that_was_only_thought_of_or_quoted_is_none():
    assert calls_in(f"<think>{in_xml([RIGHT])}</think>No.") == []
    quoted = [{"role": "tool", "content": in_tags([WRONG])}, *said(in_tags([WRONG])), *parsed([SUBMIT])]
    assert calls_in(quoted) == [WrittenCall(name="submit", arguments="{}")]


@pytest.mark.quick
def test_a_bad_budget_is_refused_at_once():
    with pytest.raises(InputError, match="a budget is a whole number"):
        Reward(budget=0)


@pytest.mark.quick
@pytest.mark.parametrize("language", ["json", "text", "lisp"])
def test_an_answer_may_be_in_any_language_if_there_is_no_script(language):
    block = f"```{language}\n2.5\n```"
    assert script_in(f"It is:\n{block}\nDone.") == "2.5"
    assert script_in(f"<answer>\n{block}\n</answer>") == "2.5"
    assert script_in(f"```python\nresult = 1\n```\n{block}") == "result = 1"


@pytest.mark.quick
def test_an_xml_argument_has_the_type_that_its_tool_gives_it():
    (call,) = calls_in("<function=f><parameter=mark>12</parameter><parameter=size>12</parameter></function>")
    schemas = {"mark": {"type": "string"}, "size": {"type": "number"}}
    assert call.arguments_for(schemas) == {"mark": "12", "size": 12}
