"""The two tools that come with a task's shell form. Neither knows more than its files and its prompt say."""

import tempfile
from pathlib import Path
from typing import Any

from steelenv import shell
from steelenv.contract.answers import MOST_BYTES
from steelenv.contract.discovery import family_named
from steelenv.contract.tasks import DRAWING, Files, Task
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import printable
from steelenv.pages import tool as pages
from steelenv.runner.agents.command.workspace import Workspace, read_plain_file
from steelenv.runner.episode import checked_arguments
from steelenv.runner.results.transcript import RecordedEpisode


class ShellTools:
    """They have no budget, and their calls are not recorded, since the command's log has its work."""

    def __init__(self, task: Task, files: Files, episode: RecordedEpisode, workspace: Workspace) -> None:
        self._task = task
        self._episode = episode
        self._workspace = workspace
        self._pdfs = {name: content for name, content in files.items() if name.lower().endswith(".pdf")}
        tools = [self._page_tool()] if self._pdfs else []
        tools.append(
            Tool(
                name="try_answer",
                description=f"Run {shell.ANSWER} as it will be run for grading, and get any error. "
                "It does not say whether the answer is right.",
                run=self._try_answer,
            )
        )
        self._tools = {tool.name: tool for tool in tools}

    @property
    def tools(self) -> list[dict[str, Any]]:
        return [tool.schema for tool in self._tools.values()]

    def answer(self, name: str, arguments: object) -> Reply:
        if name not in self._tools:
            return Reply(f"There is no such tool. The tools are {', '.join(self._tools)}.", is_error=True)
        try:
            checked = checked_arguments(self._tools[name], arguments)
        except ValueError as error:
            return Reply(printable(f"Bad arguments: {error}"), is_error=True)
        return self._tools[name].run(**checked)

    def _page_tool(self) -> Tool:
        self._episode.sandbox.warm([pages.PROGRAM])
        return Tool(
            name="read_pdf_page",
            description="Get a picture of a page of a PDF that you were given. To read small print, ask "
            "for a region: it is drawn afresh at full resolution.",
            run=self._read_page,
            properties={"file": {"type": "string", "enum": sorted(self._pdfs)}, **pages.PROPERTIES},
            required=() if DRAWING in self._pdfs else ("file",),
        )

    def _read_page(self, file: str = DRAWING, **where: Any) -> Reply:
        copy = self._workspace.private / file  # The agent may have changed its own.
        if not copy.exists():
            copy.write_bytes(self._pdfs[file])
        place, megapixels = self._task.place_of(file), self._episode.picture_size
        return pages.read_page(self._episode.sandbox, copy, place, megapixels=megapixels, **where)

    def _try_answer(self) -> Reply:
        with tempfile.TemporaryDirectory(dir=self._workspace.private) as copies:
            for name in (shell.ANSWER, *family_named(self._task.family).deliverables):
                if (content := read_plain_file(self._workspace.work / name, MOST_BYTES)) is not None:
                    Path(copies, name).write_bytes(content)
            submission = shell.read_folder(self._task, self._episode.sandbox, Path(copies))
        # A family keeps the cause of a failure in a file of the submission, under such a name.
        faults = [
            text for name, text in submission.items() if name.startswith(".") and name.endswith("fault")
        ]
        if faults:
            return Reply(b"\n".join(faults).decode(errors="replace"), is_error=True)
        if not submission:
            return Reply(f"There is nothing to grade. Is {shell.ANSWER} in the first folder?", is_error=True)
        return Reply("It ran, and gave something to grade.")
