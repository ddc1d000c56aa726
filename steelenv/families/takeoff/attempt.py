"""One try at a takeoff: its tools, the pieces that are in, and the files that the agent keeps."""

import re
import sys
from collections.abc import Sequence

from steelenv.cad import pieces as cad
from steelenv.cad.builds import MOST_CHARACTERS, BuildError, encode_script, printed
from steelenv.cad.marked import build_marked, inspect_each
from steelenv.cad.programs.results import MarkedSolids
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import printable
from steelenv.families.modelling.files import read_context
from steelenv.families.modelling.shapes import shape_tool
from steelenv.families.takeoff.budgets import MARKS_IN_A_REPLY
from steelenv.families.takeoff.files import read_index
from steelenv.families.takeoff.listings import count_of, listing, places, unknown_mark
from steelenv.families.takeoff.submissions import kept_files, kept_name, solid_name
from steelenv.pages.tool import page_tool
from steelenv.render.viewpoints import VIEWS
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.request import Caps

MOST_FILES = 200
"""Each script gets a copy of every kept file, and the sandbox lets it have only so many."""
_FILE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,59}\.(py|md|txt|csv|json)")
_TAKEN_MODULES = {"cadquery", "OCP", "numpy", "scipy", "steelenv", *sys.stdlib_module_names}
"""A kept module of one of these names could never be imported."""
_MOST_UNKNOWN_MARKS = 20
"""A script may make up any number of marks, and a reply names only so many."""
_LONGEST_FAULT = 300

_RUN_CADQUERY = (
    "Run a CadQuery script, and hand in each piece of its `result`, a dict from mark to solid. A piece "
    "replaces any that was handed in under its mark. The reply gives each one's size and holes, or why it "
    "was refused, and never whether it is right. A refused piece or a script that fails changes nothing that "
    "is already in. The script may import or open your kept files; its own variables and files are lost. "
    f"It may take {Caps.seconds} seconds, which is enough for about 100 pieces, and has no network."
)
_WRITE_FILE = (
    "Keep a file for the rest of the episode: a Python module that later scripts import, or notes. It "
    f"replaces any of that name, and an empty text removes it. You may keep {MOST_FILES}."
)
_FROM_PAGE = {"type": "integer", "minimum": 1, "description": "The list starts here. The default is page 1."}
_NAME = {"type": "string", "description": "Such as helpers.py or notes.md"}


class TakeoffAttempt:
    def __init__(self, task: Task, sandbox: Sandbox, submission: Files) -> None:
        self.sandbox = sandbox
        self.submission = submission
        self.index = read_index(task)
        self.tools = (
            Tool(
                name="read_index",
                description="Find the page that details each of some marks. Without marks, list the marks of "
                "every page. A page that is called large is legible only by regions.",
                run=self.read_index,
                properties={
                    "marks": {"type": "array", "items": {"type": "string"}, "maxItems": MARKS_IN_A_REPLY},
                    "from_page": _FROM_PAGE,
                },
                only_looks=True,
            ),
            page_tool(sandbox, task),
            shape_tool(read_context(task).sections),
            Tool(
                name="run_cadquery",
                description=_RUN_CADQUERY,
                run=self.run_cadquery,
                properties={"code": {"type": "string", "description": "Python source"}},
                required=("code",),
            ),
            Tool(
                name="list_pieces",
                description="List the marks that are still missing, or those that are in, page by page.",
                run=self.list_pieces,
                properties={
                    "which": {
                        "type": "string",
                        "enum": ["missing", "in"],
                        "description": "The default is missing.",
                    },
                    "from_page": _FROM_PAGE,
                },
                only_looks=True,
            ),
            Tool(
                name="render_part",
                description="Get a picture of a piece that you have handed in, and the place of each hole.",
                run=self.render_part,
                properties={"mark": {"type": "string"}, "view": cad.VIEW},
                required=("mark",),
                only_looks=True,
                draws=True,
            ),
            Tool(
                name="write_file",
                description=_WRITE_FILE,
                run=self.write_file,
                properties={"name": _NAME, "text": {"type": "string"}},
                required=("name", "text"),
            ),
            Tool(
                name="read_file",
                description="Get the text of a kept file. Without a name, list your kept files.",
                run=self.read_file,
                properties={"name": _NAME},
                only_looks=True,
            ),
        )

    def read_index(self, marks: Sequence[str] = (), from_page: int = 1) -> Reply:
        if marks:
            return Reply("\n".join(places(self.index, marks)))
        if from_page > len(self.index.sheets):
            return self._no_such_page()
        head = f"{count_of(len(self.index.pages), 'piece')} on {count_of(len(self.index.sheets), 'page')}."
        return Reply("\n".join([head, *listing(self.index, int(from_page))]))

    def list_pieces(self, which: str = "missing", from_page: int = 1) -> Reply:
        if from_page > len(self.index.sheets):
            return self._no_such_page()
        wants_those_in = which == "in"
        lines = listing(self.index, int(from_page), lambda mark: self._is_in(mark) == wants_those_in)
        return Reply("\n".join([self._progress(), f"{which.capitalize()}:", *(lines or ["none"])]))

    def run_cadquery(self, code: str) -> Reply:
        only_mark = next(iter(self.index.pages)) if len(self.index.pages) == 1 else None
        try:
            built = build_marked(self.sandbox, encode_script(code), kept_files(self.submission), only_mark)
        except BuildError as error:
            text = f"The script failed, and handed in nothing: {error}\n{self._progress()}"
            return Reply(text + printed(error.output), is_error=True, fault=error.summary)

        known = {mark: brep for mark, brep in built.value.breps.items() if mark in self.index.pages}
        accepted, refused = [], self._refusals(built.value)
        solids = {}
        for mark, inspection in inspect_each(self.sandbox, known).items():
            if inspection.is_sound:
                again = " (replaced)" if self._is_in(mark) else ""
                accepted.append(f"{mark}{again}: {inspection.text}")
                solids[solid_name(mark)] = known[mark]
            else:
                refused.append(self._refusal(mark, inspection.text))
        self.submission = {**self.submission, **solids}

        lines = [f"Handed in {count_of(len(accepted), 'piece')}.", *accepted]
        if refused:
            lines += ["Refused:", *refused]
        text = "\n".join([*lines, self._progress()]) + printed(built.output)
        if refused and not accepted:
            return Reply(text, is_error=True, fault=refused[0])
        return Reply(text)

    def render_part(self, mark: str, view: str = "iso") -> Reply:
        if mark not in self.index.pages:
            return Reply(f"{unknown_mark(self.index, mark)}.", is_error=True)
        if not self._is_in(mark):
            return Reply(f"{mark} is not in yet. Hand it in with run_cadquery first.", is_error=True)
        brep = self.submission[solid_name(mark)]
        try:
            findings = cad.inspect(self.sandbox, brep, is_list=False)
            picture = cad.draw(self.sandbox, brep, view, is_list=False)
        except BuildError as error:
            return Reply(f"{mark} cannot be drawn: {error}.", is_error=True)
        return Reply(f"Your {mark}, {VIEWS[view].caption}.\n{findings}", images=(picture,))

    def write_file(self, name: str, text: str) -> Reply:
        kept = kept_files(self.submission)
        stem, _, suffix = name.partition(".")
        if not _FILE_NAME.fullmatch(name):
            rule = "a letter, then up to 59 letters, digits or _, then .py, .md, .txt, .csv or .json"
            return Reply(f"A file's name is {rule}.", is_error=True)
        if suffix == "py" and stem in _TAKEN_MODULES:
            return Reply(f"Python already has a module {stem}. Choose another name.", is_error=True)
        if len(text) > MOST_CHARACTERS:
            return Reply(f"A file may have {MOST_CHARACTERS:,} characters. Split it.", is_error=True)
        if not text:
            self.submission = {
                each: file for each, file in self.submission.items() if each != kept_name(name)
            }
            return Reply(f"Removed {name}." if name in kept else f"There was no {name} to remove.")
        if name not in kept and len(kept) >= MOST_FILES:
            return Reply(f"You may keep only {MOST_FILES} files. Remove one first.", is_error=True)
        self.submission = {**self.submission, kept_name(name): text.encode(errors="replace")}
        return Reply(f"Kept {name}.")

    def read_file(self, name: str | None = None) -> Reply:
        kept = kept_files(self.submission)
        if name in kept:
            return Reply(kept[name].decode(errors="replace"))
        files = ", ".join(f"{each} ({len(kept[each]):,} bytes)" for each in sorted(kept))
        text = f"Your kept files: {files or 'none'}."
        if name is None:
            return Reply(text)
        return Reply(f"There is no such file. {text}", is_error=True)

    def _is_in(self, mark: str) -> bool:
        return solid_name(mark) in self.submission

    def _progress(self) -> str:
        count, total = sum(map(self._is_in, self.index.pages)), len(self.index.pages)
        return f"Pieces in: {count:,} of {total:,}. Missing: {total - count:,}."

    def _no_such_page(self) -> Reply:
        return Reply(f"There is no such page. The last is page {len(self.index.sheets)}.", is_error=True)

    def _refusals(self, built: MarkedSolids) -> list[str]:
        """Return a line for each mark that the job lacks, and for each that was given no solid."""
        unknown = [mark for mark in (*built.breps, *built.faults) if mark not in self.index.pages]
        lines = [unknown_mark(self.index, mark) for mark in unknown[:_MOST_UNKNOWN_MARKS]]
        if len(unknown) > _MOST_UNKNOWN_MARKS:
            lines.append(f"and {len(unknown) - _MOST_UNKNOWN_MARKS:,} more marks that no piece has")
        return lines + [
            self._refusal(mark, fault) for mark, fault in built.faults.items() if mark in self.index.pages
        ]

    def _refusal(self, mark: str, fault: str) -> str:
        stands = "; the earlier one still stands" if self._is_in(mark) else ""
        return f"{mark}: {printable(fault[:_LONGEST_FAULT])}{stands}"
