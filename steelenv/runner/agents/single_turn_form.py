"""Says which tasks can be answered in a single turn, and poses one as an exported row does."""

from steelenv.contract.discovery import family_named
from steelenv.contract.pictures import MEGAPIXELS
from steelenv.contract.tasks import DRAWING, Task
from steelenv.errors import InputError
from steelenv.pages.whole_pages import page_count, whole_pages
from steelenv.registry import tiers
from steelenv.runner.results.answers import Opening


def fits_single_turn(task: Task, pictures: int | None = None) -> bool:
    """Return whether the task has this form, with no more than so many pictures."""
    tier = tiers()[task.tier]
    if not tier.is_single_turn:
        return False
    if pictures is None or not tier.is_drawn:
        return True
    if pictures == 0:  # Making a drawing is slow, and any has a page.
        return False
    try:
        return page_count(task.given[DRAWING], task.place_of(DRAWING)) <= pictures
    except InputError:
        return True  # A user's bad file is then its own episode's error, and does not vanish.


def single_turn_rule(pictures: int | None) -> str:
    """Return in words what `fits_single_turn` accepts."""
    names = ", ".join(tier.name for tier in tiers().values() if tier.is_single_turn)
    rule = f"--steelenv-single-turn takes only the tiers {names}"
    if pictures is None:
        return rule
    return f"{rule}, and no task of more pages than --steelenv-pictures={pictures}"


def single_turn_opening(task: Task, megapixels: float = MEGAPIXELS) -> Opening:
    drawing = task.given.get(DRAWING)
    pages = whole_pages(drawing, megapixels=megapixels) if drawing else []
    return Opening(prompt=family_named(task.family).single_turn_prompt(task), pictures=tuple(pages))
