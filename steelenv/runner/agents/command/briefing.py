"""What `prompt.md` tells an agent after its task: how to reach its tools, and its limits."""

from collections.abc import Sequence

from steelenv.runner.agents.command.workspace import TOOLS_PROGRAM

_TOOLS = """\
The MCP server `steelenv` has your tools for this task: {names}. If you have no such server, use the shell: \
`{program}` lists them with their arguments, and `{program} call NAME '{{"argument": "value"}}'` calls one, \
and saves any picture as a PNG file."""
_DIALOGUE = "Only the calls to these tools are counted, and only they are graded."
_FREE = "You may call them as often as you like."
_MACHINE = """\
`python` has CadQuery, NumPy, SciPy, ezdxf, openpyxl, Pillow and pypdfium2. It and `{program}` are in \
`$STEELENV_BIN`, which is first on the PATH. Keep your files in the current folder or in `$TMPDIR`, and \
not in /tmp. Nobody will answer a question. You are stopped after {time}, and what you have done by then is \
graded."""
_MOST_SECONDS_SHOWN = 300
"""A longer time reads better in whole minutes."""


def briefing(tool_names: Sequence[str], seconds: float, is_dialogue: bool) -> str:
    tools = _TOOLS.format(names=", ".join(tool_names), program=TOOLS_PROGRAM)
    time = f"{seconds:.0f} seconds" if seconds <= _MOST_SECONDS_SHOWN else f"{round(seconds) // 60} minutes"
    machine = _MACHINE.format(program=TOOLS_PROGRAM, time=time)
    return f"{tools} {_DIALOGUE if is_dialogue else _FREE}\n\n{machine}\n"
