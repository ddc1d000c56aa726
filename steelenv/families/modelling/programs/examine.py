"""Labels or pictures a saved solid, and answers in JSON. The BREP text is a stranger's."""

import io
import json
from typing import Any

from steelenv.families.tools.kernel import cq  # isort: split

from steelenv.families.modelling.failures.labels import label, label_each
from steelenv.families.modelling.failures.overlays import key_picture, overlays
from steelenv.steel.catalogue import find_shape
from steelenv.verifier.topology import solids_in

find_shape("W12X14")  # read the catalogue once for every child


def main(request: tuple[Any, ...]) -> bytes:
    job, pieces, tier, wants_list, brep, sheet = request
    if job == "keys":
        return json.dumps([key_picture(piece).decode() for piece in pieces]).encode()
    try:
        shape = cq.Shape.importBrep(io.BytesIO(brep))
        solids_in(shape)[0]
    except Exception:
        return b"!it is not a solid that the kernel can load"
    if job == "overlays":
        return json.dumps(
            {m: svg.decode() for m, svg in overlays(shape, pieces, tier, wants_list).items()}
        ).encode()
    found = label_each(shape, pieces, tier, sheet) if wants_list else label(shape, pieces[0], tier, sheet)
    return json.dumps(found).encode()
