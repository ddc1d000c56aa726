"""Writes a built solid as STEP."""

from pathlib import Path

from steelenv.cad.programs.breps import load_brep


def step_of(brep: bytes) -> bytes:
    path = Path("piece.step")
    load_brep(brep).exportStep(str(path))
    return path.read_bytes()
