"""The paperwork of a generated job. Every name in it is invented."""

import random
from datetime import date, datetime, timedelta

from steelenv.drawings.blocks import Order, Revision
from steelenv.drawings.styles import EXT_STYLE, STYLES
from steelenv.jobs.frame import Frame

_NAMES = (
    "ALDER CREEK",
    "BRIAR HILL",
    "CEDAR FORK",
    "ELM STREET",
    "FOX RUN",
    "MILL POND",
    "OAK RIDGE",
    "WEST GATE",
)
_BUILDINGS = ("CLINIC", "LIBRARY", "FIRE STATION", "MEZZANINE", "PUMP HOUSE", "OFFICES", "SCHOOL ANNEX")
_PLACES = ("FAIRVIEW, OH", "MILTON, PA", "GRANT, NE", "SALEM, IN", "CLAYTON, NC", "AUBURN, WA")
_CUSTOMERS = ("KESTREL BUILDERS", "TWO RIVERS G.C.", "NORTH FORTY CONST.", "LANTERN BUILDING CO.")


def order_of(frame: Frame, style: str | None = None) -> Order:
    dice = random.Random(frame.name)
    drawn = date(2025, 1, 6) + timedelta(weeks=dice.randrange(70), days=dice.randrange(5))
    days = (f"{drawn + timedelta(weeks=weeks):%m/%d/%y}" for weeks in (0, dice.randint(2, 5)))
    revisions = tuple(map(Revision, "A0", days, ("FOR APPROVAL", "FOR FABRICATION")))
    initials = ("".join(dice.sample("ABCDEGHJKLMPRSTW", 3)) for _ in range(2))
    names = f"{dice.choice(_NAMES)} {dice.choice(_BUILDINGS)}", dice.choice(_PLACES), dice.choice(_CUSTOMERS)
    by_chance = dice.choice([name for name in STYLES if name != EXT_STYLE])
    return Order(
        frame.name, *names, next(initials), next(initials), frame.bolt, STYLES[style or by_chance], revisions
    )


def history(order: Order, dice: random.Random) -> tuple[Revision, ...]:
    """Its revisions, and two more that were issued after the shop had the sheet."""
    day, later = datetime.strptime(order.revisions[-1].date, "%m/%d/%y"), []
    for name, request in zip("12", sorted(dice.sample(range(3, 60), 2)), strict=True):
        day += timedelta(weeks=dice.randint(1, 3))
        reason = dice.choice((f"PER RFI {request}", "PER FIELD DIMS", "PER E.O.R. MARKUP"))
        later.append(Revision(name, f"{day:%m/%d/%y}", reason))
    return (*order.revisions, *later)
