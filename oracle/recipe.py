"""A mutant or an equivalent turns a piece into a script and the verdict that it must get."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from steelenv.oracle.forecast import Forecast, forecast
from steelenv.oracle.forecast.barrel import forecast_round
from steelenv.oracle.limits import Limits, limits_for
from steelenv.oracle.reading import as_drilled
from steelenv.oracle.source import oracle_source
from steelenv.steel.piece import Piece

MOST_TRIES = 8
"""How many candidates are tried on one piece. A recipe may yield one a hole, and each costs a forecast."""


@dataclass(frozen=True)
class Variant:
    """A Variant is a script, together with the checks or the gate that its solid must fail."""

    script: str
    then: str = ""
    """Statements that run after the script."""
    fails: frozenset[str] | None = None
    """The names that it must fail. None stands for the recipe's own aim."""
    piece: Piece | None = None
    """The piece that it builds, if an NC1 file could describe it."""

    @property
    def source(self) -> str:
        """The script and the further statements, as one program."""
        return f"{self.script}\n{self.then}\n" if self.then else self.script


def oracle_variant(piece: Piece, *statements: str, fails: Iterable[str] | None = None) -> Variant:
    """Return the variant that builds the piece with its oracle, and then runs the statements."""
    return Variant(
        script=oracle_source(piece),
        then="\n".join(statements),
        fails=None if fails is None else frozenset(fails),
        piece=None if statements else piece,
    )


EditedPieces = Iterator[Piece]
"""What a recipe yields for a change that an NC1 file could describe. `forecast` gives the verdict."""
EditedScripts = Iterator[Variant]
"""What a recipe yields for any other change. The recipe itself answers for the verdict."""
Candidates = Callable[[Piece, Limits], Iterable[Piece | Variant]]
"""The function under `@mutant` or `@equivalent`. It yields nothing for a piece that it does not suit."""

ROUND_FORMS: dict[str, Candidates] = {}
"""A recipe applies to a pipe or a rod only through the function that is here under its name."""


def round_form(candidates: Candidates) -> Candidates:
    """Register a function as the form that the recipe of the same name takes on a round piece."""
    ROUND_FORMS[candidates.__name__] = candidates
    return candidates


def any_shape(candidates: Candidates) -> Candidates:
    """Mark a recipe's own function as one that may be given a round piece too."""
    return round_form(candidates)


class _Fallback(NamedTuple):
    """A fallback is an edited piece that will do if no candidate surely fails just the recipe's aim."""

    piece: Piece
    expected: Forecast


@dataclass(frozen=True)
class Recipe:
    """A Recipe is one mutant or equivalent: a function that yields candidates, and what they aim to fail."""

    candidates: Candidates
    aim: frozenset[str]
    """The checks or the gate that it is meant to fail. An equivalent has none."""
    is_mutant: bool
    mode: str = ""
    """The code of the failure mode that it shows."""
    always: bool = False
    """Whether it applies wherever it fails anything, even near a limit."""

    @property
    def name(self) -> str:
        return self.candidates.__name__

    def variant(self, piece: Piece, tier: str) -> Variant | None:
        """Return the recipe's variant of a piece, or None if the recipe does not apply to it.

        A finished variant is taken as it is. An edited piece is taken if it surely fails just the aim.
        Where none does, the best of those that fail more than the aim is taken.
        """
        candidates = ROUND_FORMS.get(self.name) if piece.barrel else self.candidates
        if candidates is None:
            return None
        limits = limits_for(tier)
        key = as_drilled(piece)
        fallbacks: list[_Fallback] = []
        for candidate in islice(candidates(key, limits), MOST_TRIES):
            if isinstance(candidate, Variant):
                return replace(candidate, fails=self.aim) if candidate.fails is None else candidate
            if candidate == key:
                continue
            expected = (forecast_round if key.barrel else forecast)(candidate, key, limits)
            if expected is None or bool(expected.fails) != self.is_mutant:
                continue
            if expected.sure and expected.fails == self.aim:
                return oracle_variant(candidate, fails=expected.fails)
            if self.always or (expected.sure and expected.fails > self.aim):
                fallbacks.append(_Fallback(piece=candidate, expected=expected))
            # Forecasts are slow, so stop once there is a choice and a sure answer is in it.
            if len(fallbacks) > 1 and any(fallback.expected.sure for fallback in fallbacks):
                break
        if not fallbacks:
            return None
        best = _best_of(fallbacks)
        return oracle_variant(best.piece, fails=best.expected.fails)


def _best_of(fallbacks: list[_Fallback]) -> _Fallback:
    """Return the first of those that fail the fewest checks, and a sure one if there is any."""
    sure = [fallback for fallback in fallbacks if fallback.expected.sure]
    return min(sure or fallbacks, key=lambda fallback: len(fallback.expected.fails))


def register(recipes: dict[str, Recipe], recipe: Recipe) -> None:
    """Add a recipe under its name. A copy that was never renamed would otherwise replace its original."""
    if recipe.name in recipes:
        module = recipes[recipe.name].candidates.__module__
        raise ValueError(f"the name {recipe.name} is already taken, in {module}")
    recipes[recipe.name] = recipe
