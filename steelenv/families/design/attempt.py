"""One try at a design task: its tools, and the files and solids that it has made."""

import csv
import difflib
import io
import math
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property

from steelenv.cad.builds import SOLID, BuildError, encode_script, printed
from steelenv.cad.pieces import render_tool
from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.scripts import Call
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import printable
from steelenv.families.design import deliverables, workspace
from steelenv.families.design.keys import read_key
from steelenv.families.design.schedule import read_schedule, remarks_in
from steelenv.families.design.worksheets import SHEETS, WORKBOOK, checked_sheet
from steelenv.jobs.intake.ledger import list_briefly
from steelenv.pages import tool as pages
from steelenv.sandbox.client import Sandbox
from steelenv.spreadsheets import TableError, TableRow

PAGE_CHARACTERS = 24_000
"""A longer reply comes in pages, so that one call cannot fill a model's context."""
MOST_REMARKS = 10
"""A reply names so many of a table's remarks, and counts the rest."""
_MOST_PAGES_SHOWN = 16
"""The oracle's transcript reads no more, which is half of the least default budget."""
_LONGEST_NAME = 100
"""A name is matched and quoted only this far, since a model can send one of any length."""

_NAME = {"type": "string", "description": "The file's name"}
_NAMES = {
    "type": "array",
    "items": {"type": "string"},
    "minItems": 1,
    "maxItems": 100,
    "description": "They may have wildcards, as in *.eml",
}
_PAGE = {"type": "integer", "minimum": 1, "description": "Of a long reply. The default is 1."}
_RUN_PYTHON = (
    "Run a whole Python script in a flat folder that holds the project's files and yours. CadQuery, "
    "openpyxl, ezdxf, pypdfium2, NumPy and SciPy can be imported, and so can your own files. If it runs to "
    f"its end, the files that it leaves are kept, up to {workspace.MOST_FILES}, and any solids in `result` "
    f"replace your last ones. It gives the traceback, or the first and last {workspace.CAPS.shown:,} "
    f"characters that it printed. A run may take {workspace.CAPS.seconds} seconds, and has no network."
)


class DesignAttempt:
    def __init__(self, task: Task, sandbox: Sandbox, submission: Files) -> None:
        self.task = task
        self.sandbox = sandbox
        self.submission = submission
        render = render_tool(
            sandbox, lambda: self.submission.get(SOLID), is_list=True, build_tool="run_python"
        )
        tools: tuple[Tool, ...] = (
            Tool(
                name="list_files",
                description="List the project's files, and yours.",
                run=self.list_files,
                only_looks=True,
            ),
            Tool(
                name="read_files",
                description="Get the text of some files: a PDF's words, a workbook's cells, "
                "or any other as it is.",
                run=self.read_files,
                properties={"names": _NAMES, "page": _PAGE},
                required=("names",),
                only_looks=True,
            ),
            Tool(
                name="read_pdf_page",
                description="Get a picture of a page of one of the project's PDFs, or of a region of it.",
                run=self.read_pdf_page,
                properties={"name": _NAME, **pages.PROPERTIES},
                required=("name",),
                only_looks=True,
                draws=True,
                takes_megapixels=True,
            ),
            Tool(
                name="run_python",
                description=_RUN_PYTHON,
                run=self.run_python,
                properties={"code": {"type": "string", "description": "Python source"}},
                required=("code",),
            ),
            Tool(
                name="write_file",
                description="Write a text file of your own.",
                run=self.write_file,
                properties={"name": _NAME, "text": {"type": "string", "description": "All that it holds"}},
                required=("name", "text"),
            ),
            replace(render, description="Get a picture of your last solids, side by side and numbered."),
        )
        key = read_key(task)
        if key.standards:
            tools = tuple(tool for tool in tools if tool.name == "write_file")
        elif key.is_schedule_only:
            tools = tuple(tool for tool in tools if tool.name != render.name)
        self.tools = tools

    @cached_property
    def papers(self) -> Files:
        return self.task.given

    def list_files(self) -> Reply:
        own = workspace.own_files(self.submission)
        return Reply(f"The project's files:\n{_listing(self.papers)}\n\nYours:\n{_listing(own)}")

    def read_files(self, names: list[str], page: int = 1) -> Reply:
        files = {**self.papers, **workspace.own_files(self.submission)}
        for pattern in names:
            if not _matching(pattern, files):
                return _no_such_file(pattern, files)
        return _page_of(self._texts(names, files), int(page))

    def reads_of(self, patterns: Sequence[str]) -> list[Call]:
        """Return the calls that read the first pages of the papers whose names match."""
        names = [pattern for pattern in patterns if _matching(pattern, self.papers)]
        last = min(math.ceil(len(self._texts(names, self.papers)) / PAGE_CHARACTERS), _MOST_PAGES_SHOWN)
        return [("read_files", {"names": names, "page": page}) for page in range(1, last + 1)]

    def read_pdf_page(
        self,
        name: str,
        page: int = 1,
        region: pages.Region = pages.WHOLE_PAGE,
        megapixels: float = MEGAPIXELS,
    ) -> Reply:
        pdfs = {paper: content for paper, content in self.papers.items() if paper.endswith(".pdf")}
        for paper, content in pdfs.items():
            if paper.lower() == name.lower():
                place = self.task.place_of(paper)
                return pages.read_page(self.sandbox, content, place, page, region, megapixels)
        return _no_such_file(name, pdfs)

    def run_python(self, code: str) -> Reply:
        try:
            run = workspace.run_script(self.sandbox, self.papers, encode_script(code), self.submission)
        except BuildError as error:
            text = f"The run failed: {error}\nNothing of it is kept.{printed(error.output)}"
            return Reply(text, is_error=True, fault=error.summary)
        notes = "\n\n".join(filter(None, [self._keep(run.submission), run.findings]))
        return Reply((notes or "It ran, and left no new file and no solid.") + printed(run.output))

    def write_file(self, name: str, text: str) -> Reply:
        own = workspace.own_files(self.submission)
        others = {other: content for other, content in own.items() if other.lower() != name.lower()}
        try:
            files = workspace.checked_files(self.papers, others | {name: text.encode(errors="replace")})
        except BuildError as error:
            return Reply(f"It is not written: {error}.", is_error=True)
        return Reply(self._keep(files | workspace.solid_files(self.submission)) or "It was so already.")

    def _keep(self, submission: Files) -> str:
        """Take a new submission, and say whether its deliverables can be read, but not if they are right."""
        before, after = workspace.own_files(self.submission), workspace.own_files(submission)
        notes = [f"Removed {name}." for name in before if name not in after]
        for name, content in after.items():
            if before.get(name) == content:
                continue
            try:
                notes.append(f"Kept {name}{self._contents(name, submission)}.")
            except TableError as error:
                notes.append(f"Kept {name}, but it cannot be graded: {error}.")
        self.submission = submission
        return "\n".join(notes)

    def _contents(self, name: str, submission: Files) -> str:
        """Say how many entries a deliverable has, and which of its rows are taken for none."""
        if name in deliverables.SCHEDULES:
            grid, file = deliverables.schedule_grid(self.sandbox, submission)
            design = read_schedule(grid, file)
            marks = {detail.mark for detail in design.values()}
            return f". Joints: {len(design)}. Marks: {len(marks)}{_passed_over(remarks_in(grid, file))}"
        if name == WORKBOOK:
            grids = deliverables.workbook_in(self.sandbox, submission)
            sheets = {title: checked_sheet(grids, title) for title in SHEETS}
            counts = ", ".join(f"{len(sheet.entries)} in {title}" for title, sheet in sheets.items())
            remarks = (_passed_over(sheet.remarks, f" in {title}") for title, sheet in sheets.items())
            return f". Rows: {counts}{''.join(remarks)}"
        return ""

    def _texts(self, patterns: Sequence[str], files: Files) -> str:
        wanted = dict.fromkeys(name for pattern in patterns for name in _matching(pattern, files))
        return "\n\n".join(f"=== {name} ===\n{self._text(name, files[name]).strip()}" for name in wanted)

    def _text(self, name: str, content: bytes) -> str:
        """Return a file as text, or why it cannot be read."""
        try:
            if name.lower().endswith(".pdf"):
                return "\n".join(deliverables.read_pdf(self.sandbox, name, content))
            if name.lower().endswith(".xlsx"):
                text = io.StringIO()
                for title, rows in deliverables.read_workbook(self.sandbox, name, content).items():
                    csv.writer(text, lineterminator="\n").writerows([[f"[sheet {title}]"], *rows])
                return text.getvalue()
        except TableError as error:
            return str(error)
        return content.decode(errors="replace").replace("\r\n", "\n")


def _matching(pattern: str, files: Files) -> list[str]:
    return [name for name in files if fnmatchcase(name.lower(), pattern[:_LONGEST_NAME].lower())]


def _listing(files: Files) -> str:
    return "\n".join(f"{name}  {len(content):,} bytes" for name, content in files.items()) or "none"


def _page_of(text: str, page: int) -> Reply:
    last = math.ceil(len(text) / PAGE_CHARACTERS)
    if page > last:
        return Reply(f"There is no such page. The last is page {last}.", is_error=True)
    if last == 1:
        return Reply(text)
    start = (page - 1) * PAGE_CHARACTERS
    return Reply(f"{text[start : start + PAGE_CHARACTERS]}\n\n[Page {page} of {last}.]")


def _passed_over(remarks: list[TableRow], where: str = "") -> str:
    if not remarks:
        return ""
    named = list_briefly((f"row {row.number} ('{row.label:.20}')" for row in remarks), MOST_REMARKS)
    return printable(f". Passed over{where} as a title, a total or a note: {named}")


def _no_such_file(name: str, files: Files) -> Reply:
    name = name[:_LONGEST_NAME]
    nearest = ", ".join(difflib.get_close_matches(name, files, n=4, cutoff=0))
    return Reply(printable(f"There is no file {name}. The nearest are {nearest}."), is_error=True)
