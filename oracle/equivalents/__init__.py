"""An equivalent is another way to build the same piece, and must keep 7/7.

To add one, write a function under `@equivalent` in the topic that suits it, just as for a mutant.
"""

from steelenv.oracle.equivalents.registry import EQUIVALENTS

# Importing a topic registers its equivalents, so this is also their order. A new topic needs a line here.
from steelenv.oracle.equivalents import (  # isort: skip
    methods,  # another pose, construction or kind of surface
    blemishes,  # deburrs, scratches and nicks
    stock,  # oversize stock, and the fillets and radii that the mill gives it
    near_limits,  # each measure just inside its limit
    rounds,  # the forms that those take on a pipe or a rod, and faceted stock
)

__all__ = ["EQUIVALENTS", "blemishes", "methods", "near_limits", "rounds", "stock"]
