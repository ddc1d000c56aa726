"""Calls that a server has left in a reply's text, in each family's markup."""

import pytest

from steelenv.runner.agents.text_calls import TextCall, find_call

pytestmark = pytest.mark.quick

TOOLS = ("run_cadquery", "submit")
ARGUMENTS = '{"code": "result = cq.Workplane().box(1, 2, 3)"}'
CALL = f'{{"name": "run_cadquery", "arguments": {ARGUMENTS}}}'
LLAMA_CALL = CALL.replace("arguments", "parameters")


def deepseek(text):
    return text.replace("|", "\N{FULLWIDTH VERTICAL LINE}")


WELL_FORMED = [
    ("Hermes", f"I will build it.\n<tool_call>\n{CALL}\n</tool_call>"),
    ("Qwen XML", "<tool_call>\n<function=run_cadquery>\n<parameter=code>\nx\n</parameter>\n</function>"),
    ("GLM", "<tool_call>run_cadquery\n<arg_key>code</arg_key><arg_value>x</arg_value></tool_call>"),
    ("Llama", f"<|python_tag|>{LLAMA_CALL}"),
    ("Llama", LLAMA_CALL),
    ("Llama", f"<function=run_cadquery>{ARGUMENTS}</function>"),
    ("Llama", '[run_cadquery(code="x = 1")]'),
    ("Mistral", f"[TOOL_CALLS] [{CALL}]"),
    ("Mistral", f"[TOOL_CALLS]run_cadquery[ARGS]{ARGUMENTS}"),
    ("DeepSeek", deepseek(f"<|tool▁call▁begin|>function<|tool▁sep|>run_cadquery\n```json\n{ARGUMENTS}\n```")),
    ("DeepSeek", deepseek(f"<|tool▁call▁begin|>run_cadquery<|tool▁sep|>{ARGUMENTS}<|tool▁call▁end|>")),
    ("DeepSeek", deepseek('<|DSML|invoke name="run_cadquery">\n</|DSML|invoke>')),
    ("Kimi", f"<|tool_call_begin|>functions.run_cadquery:0<|tool_call_argument_begin|>{ARGUMENTS}"),
    ("Harmony", f"<|channel|>commentary to=functions.run_cadquery <|constrain|>json<|message|>{ARGUMENTS}"),
    ("Harmony", f"analysisHm.assistantcommentary to=functions.run_cadquery json{ARGUMENTS}"),
    ("plain JSON", f"Here it is:\n```json\n{CALL}\n```"),
]


@pytest.mark.parametrize(("form", "text"), WELL_FORMED)
def test_a_call_is_well_formed_only_if_it_is_whole_and_names_a_tool(form, text):
    assert find_call(text, TOOLS) == TextCall(form=form, is_well_formed=True)
    assert not find_call(text, ["weld"]).is_well_formed
    half = find_call(text[: text.index("run_cadquery") + 30], TOOLS)
    assert half is None or not half.is_well_formed or len(text) <= text.index("run_cadquery") + 30


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "run_cadquery", "arguments": {"code": "faces(">Z")"}}</tool_call>',
        '<tool_call>{"name": "run_cadquery", "arguments": "x"}</tool_call>',
        "<function=run_cadquery>\n<parameter=code>x</parameter>\n</function>",
        "<tool_call>" * 50_000,
        "<tool_call>" + "[" * 100_000,
    ],
    ids=["a stray quote", "arguments as text", "no outer tag", "a loop", "deep nesting"],
)
def test_a_models_own_slip_is_a_broken_call(text):
    assert not find_call(text, TOOLS).is_well_formed


@pytest.mark.parametrize("text", ["", "I will call run_cadquery.", '{"name": "p1", "length": 3}', "[1, 2]"])
def test_prose_holds_no_call(text):
    assert find_call(text, TOOLS) is None
