"""Invents what a generated job's title blocks say. No name in them is real."""

import random
from dataclasses import replace
from datetime import date, datetime, timedelta

from steelenv.drawings.shop_order import Revision, ShopOrder
from steelenv.drawings.styles import ALL_STYLES, EXT_STYLE, METRIC_STYLE, STYLES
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
_METRIC_PLACES = ("MILTON, ON", "LAVAL, QC", "LEDUC, AB", "SURREY, BC", "TRURO, NS", "SELKIRK, MB")
_CUSTOMERS = ("KESTREL BUILDERS", "TWO RIVERS G.C.", "NORTH FORTY CONST.", "LANTERN BUILDING CO.")
_INITIALS = "ABCDEGHJKLMPRSTW"
_DATE_FORMAT = "%m/%d/%y"
_METRIC_DATE_FORMAT = "%Y-%m-%d"
_FIRST_MONDAY = date(2025, 1, 6)
_WEEKS = 70
"""A job is drawn on a weekday within this many weeks of the first Monday. Both are arbitrary."""
_RFI_NUMBERS = range(3, 60)
_LATER_REVISIONS = ("1", "2")
_RESUBMISSION_CHANCE = 0.3
_RESUBMISSION_REASONS = ("RE-APPROVAL", "PER ARCH. COMMENTS", "REVISED AS NOTED")
_LATEST_RELEASE_WEEKS = 3


def order_of(frame: Frame, style: str | None = None) -> ShopOrder:
    """Return what every sheet of the job says. Without a style, one is chosen at random."""
    rng = random.Random(frame.name)
    drawn = _FIRST_MONDAY + timedelta(weeks=rng.randrange(_WEEKS), days=rng.randrange(5))
    approved = drawn + timedelta(weeks=rng.randint(2, 5))
    date_format = _date_format(style)
    revisions = (
        Revision(name="A", date=drawn.strftime(date_format), reason="FOR APPROVAL"),
        Revision(name="0", date=approved.strftime(date_format), reason="FOR FABRICATION"),
    )
    project = f"{rng.choice(_NAMES)} {rng.choice(_BUILDINGS)}"
    place = rng.choice(_METRIC_PLACES if style == METRIC_STYLE.name else _PLACES)
    customer = rng.choice(_CUSTOMERS)
    # This is drawn even if a style is given, so that the style changes nothing else.
    random_style = rng.choice([name for name in STYLES if name != EXT_STYLE])
    return ShopOrder(
        job=frame.name,
        project=project,
        place=place,
        customer=customer,
        drawn_by="".join(rng.sample(_INITIALS, 3)),
        checked_by="".join(rng.sample(_INITIALS, 3)),
        bolt=frame.bolt,
        style=ALL_STYLES[style or random_style],
        revisions=revisions,
    )


def revision_history(order: ShopOrder, rng: random.Random) -> tuple[Revision, ...]:
    """Return the order's revisions, and two more that were issued after the shop had the sheet."""
    revisions = list(order.revisions)
    date_format = _date_format(order.style.name)
    day = datetime.strptime(revisions[-1].date, date_format)
    requests = sorted(rng.sample(_RFI_NUMBERS, len(_LATER_REVISIONS)))
    for name, request in zip(_LATER_REVISIONS, requests, strict=True):
        day += timedelta(weeks=rng.randint(1, 3))
        reason = rng.choice((f"PER RFI {request}", "PER FIELD DIMS", "PER E.O.R. MARKUP"))
        revisions.append(Revision(name=name, date=day.strftime(date_format), reason=reason))
    return tuple(revisions)


def with_own_revisions(order: ShopOrder, rng: random.Random) -> ShopOrder:
    """Return the order as one sheet has it. Some sheets go round twice, and some are released late."""
    date_format = _date_format(order.style.name)
    submitted, released = order.revisions
    day = datetime.strptime(released.date, date_format)
    revisions = [submitted]
    if rng.random() < _RESUBMISSION_CHANCE:
        revisions.append(Revision(name="B", date=released.date, reason=rng.choice(_RESUBMISSION_REASONS)))
        day += timedelta(weeks=1)
    day += timedelta(weeks=rng.randrange(_LATEST_RELEASE_WEEKS))
    return replace(order, revisions=(*revisions, replace(released, date=day.strftime(date_format))))


def _date_format(style: str | None) -> str:
    return _METRIC_DATE_FORMAT if style == METRIC_STYLE.name else _DATE_FORMAT
