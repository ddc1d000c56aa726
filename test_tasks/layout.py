"""What a checker would mark on any sheet, measured on the letters of the finished PDF."""

import shapely

from test_tasks.fairness.paper import Paper

BORDER = 18


def layout_faults(document, page=0):
    paper = Paper(document, page)
    inked = [n for n, letter in enumerate(paper.letters) if letter.strip()]
    boxes = shapely.box(*paper.boxes[inked].T)
    width, height = paper.size
    for n in (~shapely.within(boxes, shapely.box(BORDER, BORDER, width - BORDER, height - BORDER))).nonzero()[
        0
    ]:
        yield f"{paper.letters[inked[n]]!r} at {paper.origins[inked[n]]:.0f} is off the sheet"
    # Two letters of one word may touch, as in 7/, and no others may.
    for one, other in shapely.STRtree(boxes).query(boxes, "intersects").T:
        a, b = inked[one], inked[other]
        step = paper.origins[b] - paper.origins[a]
        if a < b and not (b == a + 1 and min(abs(step.real), abs(step.imag)) < 0.01 and abs(step) > 1):
            yield f"{paper.letters[a]!r} runs into {paper.letters[b]!r} at {paper.origins[a]:.0f}"
    if (
        (paper.ink.real < 0).any()
        or (paper.ink.real > width).any()
        or (abs(paper.ink.imag - height / 2) > height / 2).any()
    ):
        yield "a line leaves the paper"
