"""Names the forms of building that the generator makes."""

from typing import Literal, get_args

Form = Literal["level", "sloped"]
"""A level building has flat floors only. A sloped one has a pitched roof, a mezzanine and loose steel."""
FORMS: tuple[Form, ...] = get_args(Form)
