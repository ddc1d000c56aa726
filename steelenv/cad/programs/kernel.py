"""Imports CadQuery for a fork server. Import it before anything else that needs the kernel."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from types import ModuleType


@contextmanager
def _without_all_of_vtk() -> Iterator[None]:
    """Make `import vtk` do nothing within the block.

    OCP asks for it and uses none of it. Its libraries are over half of what each fork would have to map.
    CadQuery imports the few parts that it needs by name, and a script can still import the whole.
    """
    if "vtk" in sys.modules:
        yield
        return
    sys.modules["vtk"] = ModuleType("vtk")
    try:
        yield
    finally:
        del sys.modules["vtk"]


try:
    with _without_all_of_vtk():
        import cadquery as cq
    from OCP.OSD import OSD_Parallel, OSD_ThreadPool
except ImportError as error:
    _builds = sorted(
        {d.name.replace("_", "-") for d in distributions()} & {"cadquery-ocp", "cadquery-ocp-novtk"}
    )
    _advice = ""
    if len(_builds) > 1:
        _advice = (
            f"; {' and '.join(_builds)} overwrite each other, so remove both and install the first again"
        )
    elif "libGL" in str(error) or "libX11" in str(error):
        _advice = "; install the system's OpenGL library (libgl1 on Debian and Ubuntu)"
    raise SystemExit(f"CadQuery cannot be imported ({error}){_advice}") from None

__all__ = ["cq"]

# A confined child cannot start a thread, and the kernel's parallel booleans are known to hang after a fork.
OSD_Parallel.SetUseOcctThreads_s(True)
OSD_ThreadPool.DefaultPool_s(1).Init(1)
