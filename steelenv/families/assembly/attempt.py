"""One try at an assembly task: its tools, and the builds that stand."""

import difflib
from dataclasses import dataclass

from steelenv.cad.builds import CODE, SOLID, BuildError, build_solids, encode_script, printed
from steelenv.contract.tasks import Files, Task
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import printable
from steelenv.families.assembly import sandboxed
from steelenv.families.assembly.keys import read_key
from steelenv.families.assembly.lots import MOST_LOTS, Lots, builds_in
from steelenv.families.assembly.solids import cached_solids
from steelenv.pages.tool import page_tool
from steelenv.render.viewpoints import VIEWS
from steelenv.sandbox.client import Sandbox

_RUN_CADQUERY = (
    "Run a whole CadQuery script that leaves its pieces in `result`. Nothing is kept from one run to the "
    "next. It gives the traceback, or which pieces touch or overlap, and the first and last 2,000 characters "
    "that the script printed. The last run that gave a solid is the one that is graded. A run may take {} "
    "seconds, and has no network."
)
_RUN_LOT = (
    "Run a whole CadQuery script that leaves one lot of pieces in `result`. It replaces the lot of that "
    "number, and every other lot stays. A run that fails changes no lot. A script sees nothing of any other. "
    "It gives the traceback, or which pieces of this lot touch or overlap, and the first and last 2,000 "
    "characters that the script printed. All the lots are graded as one frame. A run may take {} seconds, "
    "and has no network."
)
_CODE = {"type": "string", "description": "Python source"}
_LOT = {"type": "integer", "minimum": 1, "maximum": MOST_LOTS, "description": "The lot's number"}
_VIEW = {"type": "string", "enum": list(VIEWS), "description": "The default is iso."}
_AROUND = {
    "type": "array",
    "items": {"type": "number", "minimum": -1e7, "maximum": 1e7},
    "minItems": 4,
    "maxItems": 4,
    "description": "[x, y, z, size]: show only a cube of that size about that point, not the whole.",
}
_LONGEST_NAME = 100
"""A wrong name is quoted and compared only this far, since a model can send one of any length."""


@dataclass(frozen=True, kw_only=True)
class _Built:
    script: bytes
    brep: bytes
    findings: sandboxed.Findings
    output: str


class AssemblyAttempt:
    """The last script that gave solids is the whole build."""

    _BUILD = "your last build"

    def __init__(self, task: Task, sandbox: Sandbox, submission: Files) -> None:
        self.sandbox = sandbox
        self.key = read_key(task)
        self.submission = submission
        if self.key.reference:
            # A user's file may be no assembly, and finding that out must cost no tokens.
            cached_solids(self.key, sandbox)
        self.tools = (
            page_tool(sandbox, task),
            Tool(
                name="read_parts_sheet",
                description="Get a page of the parts sheet, which has a picture, the size and the quantity "
                "of each file.",
                run=self.read_parts_sheet,
                properties={"page": {"type": "integer", "minimum": 1, "description": "The default is 1."}},
                only_looks=True,
                draws=True,
            ),
            Tool(
                name="render_part",
                description="Get a large picture of one file, as it lies.",
                run=self.render_part,
                properties={
                    "file": {"type": "string", "description": "Its name, as on the parts sheet"},
                    "view": _VIEW,
                },
                required=("file",),
                only_looks=True,
                draws=True,
            ),
            *self._building_tools(),
            Tool(
                name="render_assembly",
                description=f"Get a picture of {self._BUILD}.",
                run=self.render_assembly,
                properties={"view": _VIEW, "around": _AROUND},
                only_looks=True,
                draws=True,
            ),
        )

    def _building_tools(self) -> list[Tool]:
        run_cadquery = Tool(
            name="run_cadquery",
            description=_RUN_CADQUERY.format(sandboxed.script_caps(self.key).seconds),
            run=self.run_cadquery,
            properties={"code": _CODE},
            required=("code",),
        )
        return [run_cadquery]

    def read_parts_sheet(self, page: int = 1) -> Reply:
        page = int(page)  # JSON Schema takes 2.0 for an integer.
        last = sandboxed.count_parts_pages(self.sandbox, self.key)
        if page > last:
            return Reply(f"There is no such page. The last is page {last}.", is_error=True)
        picture = sandboxed.draw_parts_page(self.sandbox, self.key, page)
        return Reply(f"Page {page} of {last}.", images=(picture,))

    def render_part(self, file: str, view: str = "iso") -> Reply:
        files = cached_solids(self.key, self.sandbox).files
        name = f"{file.removesuffix('.step')}.step"
        if name not in files:
            name = name[:_LONGEST_NAME]
            nearest = ", ".join(difflib.get_close_matches(name, files, n=5, cutoff=0))
            return Reply(printable(f"There is no file {name}. The nearest are {nearest}."), is_error=True)
        picture = sandboxed.draw_file(self.sandbox, name, files[name], view)
        return Reply(f"{name}, {VIEWS[view].caption}.", images=(picture,))

    def run_cadquery(self, code: str) -> Reply:
        try:
            built = self._build(code)
        except BuildError as error:
            kept = "Your last build still stands." if self.submission else "You have no solid yet."
            return _failure(error, kept)
        self.submission = {CODE: built.script, SOLID: built.brep}
        return Reply(built.findings.text + printed(built.output))

    def _build(self, code: str) -> _Built:
        script = encode_script(code)
        files = cached_solids(self.key, self.sandbox).files
        built = build_solids(self.sandbox, script, sandboxed.script_caps(self.key), files)
        findings = sandboxed.inspect(self.sandbox, self.key, [built.value], built.output)
        return _Built(script=script, brep=built.value, findings=findings, output=built.output)

    def render_assembly(self, view: str = "iso", around: list[float] | None = None) -> Reply:
        if not (breps := builds_in(self.submission)):
            advice = "There is nothing to draw yet. Place the pieces with run_cadquery first."
            return Reply(advice, is_error=True)
        try:
            picture = sandboxed.draw_build(self.sandbox, self.key, breps, view, around)
        except BuildError as error:
            return Reply(f"It cannot be drawn: {error}.", is_error=True)
        return Reply(f"{self._BUILD.capitalize()}, {VIEWS[view].caption}.", images=(picture,))


class AttemptInLots(AssemblyAttempt):
    """A frame that is too large for one reply is built by several scripts, each of which gives one lot."""

    _BUILD = "all your lots"

    def _building_tools(self) -> list[Tool]:
        return [
            Tool(
                name="run_cadquery",
                description=_RUN_LOT.format(sandboxed.script_caps(self.key).seconds),
                run=self.run_cadquery,
                properties={"code": _CODE, "lot": _LOT},
                required=("code", "lot"),
            ),
            Tool(
                name="remove_lot",
                description="Take one lot out of your frame.",
                run=self.remove_lot,
                properties={"lot": _LOT},
                required=("lot",),
            ),
            Tool(
                name="check_assembly",
                description="Find which pieces touch or overlap, among all your lots together.",
                run=self.check_assembly,
                only_looks=True,
            ),
        ]

    def run_cadquery(self, code: str, lot: int = 1) -> Reply:
        lot = int(lot)  # JSON Schema takes 2.0 for an integer.
        lots = Lots(self.submission)
        try:
            built = self._build(code)
            changed = lots.with_lot(lot, built.script, built.brep, built.findings.solids)
            total, most = sum(changed.solids.values()), self.key.rules.most_solids(self.key.size)
            if total > most:
                raise BuildError(
                    f"all lots would hold {total:,} solids, and the limit is {most:,}", built.output
                )
        except BuildError as error:
            return _failure(error, f"No lot has changed. {lots.summary()}")
        self.submission = changed.files
        return Reply(
            f"Lot {lot}, taken alone. {built.findings.text}\n{changed.summary()}{printed(built.output)}"
        )

    def remove_lot(self, lot: int) -> Reply:
        lot = int(lot)
        lots = Lots(self.submission)
        if lot not in lots.solids:
            return Reply(f"There is no lot {lot}. {lots.summary()}", is_error=True)
        changed = lots.without_lot(lot)
        self.submission = changed.files
        return Reply(f"Lot {lot} is removed. {changed.summary()}")

    def check_assembly(self) -> Reply:
        if not (breps := builds_in(self.submission)):
            return Reply("There is nothing to check yet. Place a lot with run_cadquery first.", is_error=True)
        try:
            findings = sandboxed.inspect(self.sandbox, self.key, breps)
        except BuildError as error:
            return Reply(f"The check failed: {error}.", is_error=True)
        return Reply(f"{findings.text}\n{Lots(self.submission).summary()}")


def _failure(error: BuildError, what_stands: str) -> Reply:
    text = f"The build failed: {error}\n{what_stands}{printed(error.output)}"
    return Reply(text, is_error=True, fault=error.summary)
