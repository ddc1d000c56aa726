"""The `read_pdf_page` tool."""

import tempfile
import weakref
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tasks import DRAWING, Task
from steelenv.contract.tools import Reply, Tool
from steelenv.errors import HarnessError, printable
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import JobError, Program, RaisedError, SandboxJob
from steelenv.sandbox.launch import last_line

if TYPE_CHECKING:
    from steelenv.pages import program
else:
    program = Program("steelenv.pages.program")

PROGRAM = program.__name__
LEAST_SHARE = 0.01
"""A narrower region is widened to this share of the page, in which the smallest letter is large."""

Region = tuple[float, float, float, float]
"""A region is its left, top, right and bottom, as shares of the page from the top left corner."""
WHOLE_PAGE: Region = (0, 0, 1, 1)

_MOST_BYTES_SENT = 2_000_000
"""A larger PDF is opened from a file, or each look at one page would cost a copy of all its pages."""
_MOUNTED = "drawing.pdf"

PROPERTIES = {
    "page": {"type": "integer", "minimum": 1, "description": "The default is 1."},
    "region": {
        "type": "array",
        "items": {"type": "number", "minimum": 0, "maximum": 1},
        "minItems": 4,
        "maxItems": 4,
        "description": "[x0, y0, x1, y1], as fractions of the page from its top left corner. "
        "The default is the whole page.",
    },
}


@dataclass(frozen=True)
class DrawnPage:
    page_count: int
    picture: bytes | None
    """It is a PNG file, or None if the PDF has no such page."""


def page_tool(sandbox: Sandbox, task: Task) -> Tool:
    """Return the tool that shows the task's drawing, or says that it has none."""
    drawing = task.given.get(DRAWING)
    if drawing is not None:
        sandbox.warm([PROGRAM])
    file = _temporary_file(drawing) if drawing and len(drawing) > _MOST_BYTES_SENT else None
    tool = Tool(
        name="read_pdf_page",
        description="Get a picture of a page of the task's drawing. To read small print, ask for a region: "
        "it is drawn afresh at full resolution.",
        run=partial(read_page, sandbox, file or drawing, task.place_of(DRAWING)),
        properties=PROPERTIES,
        only_looks=True,
        draws=True,
        takes_megapixels=True,
    )
    if file:
        weakref.finalize(tool.run, file.unlink, missing_ok=True)
    return tool


def read_page(
    sandbox: Sandbox,
    pdf: bytes | Path | None,
    place: str,
    page: int = 1,
    region: Region = WHOLE_PAGE,
    megapixels: float = MEGAPIXELS,
) -> Reply:
    """Answer one call of the tool. `place` is what an error calls the PDF."""
    if pdf is None:
        return Reply("This task has no drawing. The prompt gives all that you need.", is_error=True)
    left, top, right, bottom = region
    if right <= left or bottom <= top:
        return Reply("A region is [x0, y0, x1, y1], with x0 < x1 and y0 < y1.", is_error=True)
    left, right = _widened(left, right)
    top, bottom = _widened(top, bottom)
    region = (left, top, right, bottom)
    page = int(page)  # JSON Schema takes 2.0 for an integer.
    drawn = draw_page(sandbox, pdf, place, page, region, megapixels)
    if drawn.picture is None:
        return Reply(f"There is no such page. The last is page {drawn.page_count}.", is_error=True)
    shares = ", ".join(f"{round(share, 4):g}" for share in region)
    return Reply(f"Page {page} of {drawn.page_count}, region [{shares}].", images=(drawn.picture,))


def draw_page(
    sandbox: Sandbox,
    pdf: bytes | Path,
    place: str,
    page: int,
    region: Region = WHOLE_PAGE,
    megapixels: float = MEGAPIXELS,
) -> DrawnPage:
    """Draw a page, counted from 1. A PDF that cannot be drawn is never the agent's fault."""
    mounts = {_MOUNTED: pdf} if isinstance(pdf, Path) else {}
    source = _MOUNTED if isinstance(pdf, Path) else pdf
    job = SandboxJob.of(program.draw_page, source, page, region, megapixels)
    try:
        return sandbox.call(job, DrawnPage, mounts).value
    except JobError as error:
        cause = last_line(error.output) if isinstance(error, RaisedError) else f"the reader {error}"
        raise HarnessError(printable(f"{place}: page {page} cannot be drawn: {cause}")) from None


def _temporary_file(pdf: bytes) -> Path:
    """Return a new file that holds the PDF, which only its owner can read."""
    with tempfile.NamedTemporaryFile(prefix="steelenv-", suffix=".pdf", delete=False) as file:
        file.write(pdf)
    return Path(file.name)


def _widened(low: float, high: float) -> tuple[float, float]:
    if high - low >= LEAST_SHARE:
        return low, high
    centred = (low + high - LEAST_SHARE) / 2
    low = min(max(centred, 0), 1 - LEAST_SHARE)
    return low, low + LEAST_SHARE
