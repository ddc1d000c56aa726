"""Papers that every job collects, and that have no bearing on its connections."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from steelenv.families.design.keys import Key
from steelenv.families.design.papers.formats import as_csv, as_email, as_pdf, as_xlsx

_SITE = "Site office <site@builder.example>"


def unrelated(key: Key, start: date, dice: random.Random) -> Iterator[tuple[str, bytes]]:
    def day() -> date:
        return start + timedelta(dice.randrange(20, 90))

    coats = [
        "# Preparation",
        "Clean all steel with power tools before it is primed. Do not paint within 2 in of a field weld.",
        "# Primer",
        f"One shop coat of {dice.choice(('grey', 'red oxide'))} primer, {dice.choice((1.5, 2, 2.5))} mils "
        "dry.",
    ]
    yield "paint-specification.pdf", as_pdf(f"Job {key.job}: shop painting", coats)
    minutes = [
        f"Held in the site office on {day():%B %d, %Y}.",
        f"The crane will stand on the {dice.choice(('north', 'east', 'west'))} side. Its pad is good for "
        f"{dice.randrange(60, 140, 10)} kips on each outrigger.",
        f"Lifting stops when the wind passes {dice.choice((20, 25))} mph. Visitors sign in at the gate.",
    ]
    yield "site-meeting-minutes.pdf", as_pdf(f"Job {key.job}: site meeting", minutes)
    survey = [(name, *(dice.randint(-3, 3) / 16 for _ in "xy")) for name in key.floor.columns]
    yield "anchor-rod-survey.csv", as_csv([("column", "east of grid, in", "north of grid, in"), *survey])
    sheets = [
        (f"D{n}", dice.choice((18, 20)), dice.randrange(10, 27), dice.randrange(4, 30)) for n in range(1, 7)
    ]
    yield "deck-order.xlsx", as_xlsx({"Deck": [("bundle", "gauge", "length, ft", "sheets"), *sheets]})
    hours = [
        (trade, dice.randrange(16, 120, 4)) for trade in ("saw", "drill line", "fitting", "paint", "loading")
    ]
    yield "shop-hours-last-month.csv", as_csv([("station", "hours"), *hours])
    gate = f"The county is resurfacing the approach road for a week from {day() + timedelta(90):%B %d}."
    yield "road-closure.eml", as_email(_SITE, day(), "Road closure", gate, "Send trucks to the south gate.")
    stair = (
        "Galvanize the outside stair and its rails. The interior steel stays primed, as specified.",
        "> Is the outside stair to be painted or galvanized?",
    )
    number = key.answered.number + key.refused.number
    yield (
        f"RFI-{number:03}.eml",
        as_email("Architect <office@architect.example>", day(), f"RE: RFI {number}", *stair),
    )
