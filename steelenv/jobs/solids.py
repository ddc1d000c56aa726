"""Says what a job needs of a reader of STEP and IFC files. It takes the CAD kernel, so `cad` has it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, kw_only=True)
class ModelPiece:
    """A model piece stands for all the like members of an IFC model. It has a key, or else a fault."""

    name: str
    """This is its mark, made distinct within the model."""
    nc1: str = ""
    fault: str = ""
    warning: str = ""
    """It says what the key may lack, since the model does."""


@dataclass(frozen=True, kw_only=True)
class ModelAssembly:
    """A model assembly is one of an IFC model's. Its files are made when they are first wanted."""

    mark: str
    fault: str
    """If it has one, it gives no task."""
    step: Path
    drawing: Path
    make_files: Callable[[], None]


@dataclass(frozen=True, kw_only=True)
class Model:
    pieces: list[ModelPiece]
    assemblies: list[ModelAssembly]
    passed_over: int
    """It counts the members that were not recognised, since an NC1 file may stand for them."""


class SolidReader(Protocol):
    """Each method raises `InputError` with a cause, which does not name the file."""

    def read_step(self, path: Path) -> str:
        """Return the NC1 text of a STEP file's one solid."""

    def read_ifc(self, path: Path, known_marks: Collection[str]) -> Model:
        """Return what an IFC model gives. If any marks are known, only members with others are pieces."""
