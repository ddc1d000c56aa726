"""Names the kinds of file that a shop sends and steelenv does not read, and says what to send instead."""

from pathlib import PurePath

WHAT_IS_READ = "steelenv reads NC1, STEP, IFC and PDF files, and zips of them"

_PRINT = "print its sheets to PDF, and give each piece as NC1 or STEP"
_EXPORT = "export NC1 files or an IFC model, and PDF sheets"
_AS_STEP = "export each piece as a STEP solid"
_NO_SHAPES = "it holds no shapes, so give the pieces as NC1, STEP or IFC"

_KINDS = (
    (".dxf", "a DXF drawing", _PRINT),
    (".dwg .dwf .dgn", "a CAD drawing", _PRINT),
    (".dg", "a Tekla drawing", _PRINT),
    (".db1 .db2 .tbp .tczip", "a Tekla model", _EXPORT),
    (".rvt .rfa", "a Revit file", _EXPORT),
    (".nwd .nwc .nwf", "a Navisworks model", _EXPORT),
    (".sdnf .sdf", "an SDNF model", _EXPORT),
    (".jft", "an SDS2 job", _EXPORT),
    (".kss .kiss", "a KISS bill of material", _NO_SHAPES),
    (".xsr", "a Tekla report", _NO_SHAPES),
    (".xls .xlsx .xlsm", "a spreadsheet", _NO_SHAPES),
    (".ifcxml", "IFC written as XML", "export it as a plain .ifc file"),
    (".stpz .stpx", "compressed or XML STEP", "export it as a plain .step file"),
    (".igs .iges", "an IGES model", _AS_STEP),
    (".sat .sab .x_t .x_b", "an ACIS or Parasolid model", _AS_STEP),
    (".sldprt .sldasm .ipt .iam .f3d .skp", "a CAD program's own model", _AS_STEP),
    (".stl .obj .3mf .glb .gltf", "a mesh", _AS_STEP),
    (".tif .tiff .png .jpg .jpeg .plt", "a picture", "if it is a sheet, save it as PDF"),
    (".rar .7z .tar .gz .tgz", "an archive that is no zip", "unpack it"),
)
_BY_SUFFIX = {suffix: (noun, advice) for suffixes, noun, advice in _KINDS for suffix in suffixes.split()}


def describe_other_kind(name: PurePath) -> str | None:
    """Return what a file is and what to do about it, if it is of a known kind that steelenv does not read."""
    if name.suffix.lower() not in _BY_SUFFIX:
        return None
    noun, advice = _BY_SUFFIX[name.suffix.lower()]
    return f"it is {noun}, which steelenv does not read; {advice}"
