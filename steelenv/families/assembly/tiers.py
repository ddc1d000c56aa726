"""The assembly family's name, version and tiers."""

from dataclasses import dataclass

from steelenv.contract.tiers import Tier

FAMILY = "assembly"
VERSION = 2


@dataclass(frozen=True, kw_only=True)
class AssemblyTier(Tier):
    is_drawn: bool = True
    unit: str = "pieces"
    ask: str
    """The prompt opens with this."""
    places_assemblies: bool = False
    """Whether each file is a whole shop assembly, and not one piece."""


SHOP = AssemblyTier(
    name="A1",
    summary="one shop assembly from its drawing",
    sizes=(2, 4, 8, 16, 32, 64),
    ask="""\
Put one steel assembly together in CadQuery, as a fitter would. `read_pdf_page` shows its shop drawing.

You are given a STEP file for each of its pieces, named for its mark. Each is centred on the origin with its \
length along X, but may be rolled or turned end for end. Build one assembly, however many the drawing \
orders. Go by its dimensions: a fitting is seldom where custom would put it.""",
)
FRAME = AssemblyTier(
    name="A2",
    summary="a frame from its erection drawings",
    sizes=(2, 5, 10, 20, 40, 80, 160, 320, 640, 1250, 2500, 5000),
    places_assemblies=True,
    ask="""\
Erect a steel frame in CadQuery. `read_pdf_page` shows its erection drawings: a plan of each floor, and then \
the elevations. Read their notes.

You are given a STEP file for each mark. It holds a main piece, which is its longest solid, and the fittings \
that the shop has fixed to that; move them as one. Each file is centred on the origin, with its length along \
X, its marked end towards -X, and its top towards +Z. The drawings call the top of a column or a brace \
its face A.""",
)
USERS_OWN = AssemblyTier(
    name="A3",
    summary="a user's own STEP assembly from its instructions",
    is_generated=False,
    ask="""\
Put an assembly together in CadQuery. `read_pdf_page` shows its instructions.

You are given a STEP file for each different piece, centred on the origin in no telling pose.""",
)
TIERS = {tier.name: tier for tier in (SHOP, FRAME, USERS_OWN)}
