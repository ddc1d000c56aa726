"""Plans the calls of `read_pdf_page` that show the whole of a task's drawing legibly."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from steelenv.contract.pictures import MOST_PIXELS
from steelenv.contract.scripts import Call
from steelenv.contract.tasks import DRAWING, Task
from steelenv.errors import HarnessError, printable
from steelenv.sandbox.client import Sandbox
from steelenv.sandbox.jobs import JobError, Program, SandboxJob

if TYPE_CHECKING:
    from steelenv.pages import program
else:
    program = Program("steelenv.pages.program")

LEGIBLE_PIXELS_PER_POINT = 1.1
"""The smallest graded figures, in stacked fractions, are then set about 8 pixels high."""
_OVERLAP = 0.02
"""Each region reaches this share of the page into its neighbours, so that no label is only seen cut."""


def legible_looks(
    sandbox: Sandbox, task: Task, pixels_per_point: float = LEGIBLE_PIXELS_PER_POINT
) -> list[Call]:
    """Return a call for each region of each page."""
    job = SandboxJob.of(program.page_sizes, task.given[DRAWING])
    try:
        sizes = sandbox.call(job, list[tuple[float, float]]).value
    except JobError as error:
        raise HarnessError(printable(f"{task.place_of(DRAWING)}: the reader {error}")) from None
    calls: list[Call] = []
    for page, (width, height) in enumerate(sizes, 1):
        for region in _regions(width * pixels_per_point, height * pixels_per_point):
            calls.append(("read_pdf_page", {"page": page, "region": region}))
    return calls


def _regions(width: float, height: float) -> Iterator[list[float]]:
    """Yield a grid of regions over a page of so many pixels, each of which fits in a picture."""
    columns = rows = 1
    while width * height / (columns * rows) > MOST_PIXELS:
        if width / columns >= height / rows:
            columns += 1
        else:
            rows += 1
    for top, bottom in _spans(rows):
        for left, right in _spans(columns):
            yield [left, top, right, bottom]


def _spans(count: int) -> Iterator[tuple[float, float]]:
    for index in range(count):
        low = max(index / count - _OVERLAP, 0)
        high = min((index + 1) / count + _OVERLAP, 1)
        yield round(low, 2), round(high, 2)
