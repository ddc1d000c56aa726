"""What `steelenv check` warns of, and what it says of a shop's habits."""

import shutil

import pytest

from steelenv import Episode, load_tasks
from steelenv.contract.discovery import family_named
from steelenv.families.modelling.folders import FIXTURES
from steelenv.jobs.project import read_project
from test_runner.jobs.shop import beam, pdf, plate

INCHES = plate("p1", 1136.65, 20.64)  # 3'-8 3/4, with a 13/16 hole
FRACTIONS = ("W14X22", "I", 349.25, 127, 7.94, 6.35, 10)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("piece", "text"),
    [
        (INCHES, '3\'-8 3/4|4 ~ 13/16"Ø|3/4"Ø A325 BOLTS'),
        (INCHES, "3' - 8¾\"|Ø13/16"),
        (INCHES, '3-83/4|(4) 13/16" DIA. HOLES'),
        (INCHES, "44-3/4|0.8125 DIA"),
        (INCHES, "1137|Ø20.6"),
        (plate("p1", 1250.5), "1250,5|4 Ø18"),
        (plate("p1", 1250), "1 250|2*ø18|M16"),
    ],
    ids=["feet", "typeset", "run together", "inches", "in mm", "comma", "thousands"],
)
def test_a_sheet_that_agrees_gets_no_warning(arrive, piece, text):
    assert read_project(arrive({"p1.nc1": piece, "p1.pdf": pdf(text)})).warnings() == []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("piece", "text", "warnings"),
    [
        (
            INCHES,
            "3'-8 7/8|13/16Ø",
            ["length is 3'-8 3/4\" (1136.65 mm), and the sheet's nearest is 3'-8 7/8\""],
        ),
        (INCHES, "3'-8 3/4|15/16Ø", ['holes of 13/16" (20.64 mm), and the sheet has no', "calls for 15/16Ø"]),
        (INCHES, "3'-8 3/4|15/16Ø|HOLES 13/16 U.N.O.", ["calls for 15/16Ø"]),
        (plate("p1"), "212|Ø18", ["length is 200 mm, and the sheet's nearest is 212 mm"]),
        (plate("p1"), "200|18|4 Ø22", ["holes of 18 mm, and the sheet has no", "calls for Ø22"]),
    ],
    ids=["length", "hole", "hole and note", "metric length", "metric hole"],
)
def test_a_sheet_that_disagrees_is_named(arrive, command, piece, text, warnings):
    found = read_project(folder := arrive({"p1.nc1": piece, "p1.pdf": pdf(text)})).warnings()
    for warning, words in zip(found, warnings, strict=True):
        assert warning.startswith("p1.nc1 against p1.pdf: ")
        assert words in warning
    assert command("check", folder)[0] == 1


def test_sections_that_the_catalogue_would_get_wrong_are_named_and_looked_up_in_the_job(arrive):
    unlisted = ("BU250x146", "I", 251.4, 146.1, 8.6, 6, 7.6)
    pieces = {"a.nc1": beam("a", 900, FRACTIONS), "b.nc1": beam("b", 900, unlisted), "c.nc1": beam("c")}
    folder = arrive(pieces)
    assert read_project(folder).warnings() == [
        "a.nc1: W14X22 has a web of 6.35 mm, and the catalogue's is 5.84; has a flange of 7.94 mm, and the "
        "catalogue's is 8.51. lookup_shape gives the job's own sizes.",
        "b.nc1: BU250x146 is not in the catalogue. lookup_shape gives the job's own sizes.",
    ]
    with Episode(load_tasks(project=folder)[2]) as episode:
        assert "web thickness: 6.35\n" in episode.call("lookup_shape", designation="W14x22").text


def test_a_run_warns_before_it_scores(arrive, pytester):
    folder = arrive({f"{n}.nc1": beam(n, 900, (f"X{n}", *FRACTIONS[1:])) for n in "abcdefg"})
    result = pytester.runpytest_subprocess(f"--steelenv-project={folder}", "--steelenv-model=null", "--co")
    result.stdout.fnmatch_lines(
        ["steelenv: warning: a.nc1: Xa is not in*", "*: 2 more, which `steelenv check` lists"]
    )


@pytest.mark.quick
@pytest.mark.parametrize(
    ("piece", "text", "is_metric"),
    [(plate("p1"), "", True), (INCHES, "", False), (INCHES, "1137", True), (plate("p1", 254), '10"', False)],
    ids=["metric", "inches", "inches drawn in mm", "mm drawn in inches"],
)
def test_a_metric_job_gets_metric_prompts(arrive, piece, text, is_metric):
    (task,) = load_tasks(project=arrive({"p1.nc1": piece, "p1.pdf": pdf(text)}))
    prompt = family_named(task.family).prompt(task, 32)
    assert ("The drawing is in millimetres." in prompt) == is_metric
    assert ("inch" in prompt) != is_metric


@pytest.mark.quick
def test_the_usual_cope_radius_and_holes_are_reported(tmp_path, command):
    shutil.copy(FIXTURES / "b5.nc1", tmp_path)
    (piece,) = load_tasks(project=tmp_path)[0].pieces
    radii = [v.radius for element in piece.elements for v in element.outline.vertices if v.radius]
    out = command("check", tmp_path)[1]
    assert "units: feet and inches" in out
    assert f'cope radius: 1/2" (12.7 mm) in {len(radii)}, of {len(radii)}' in out
    assert 'hole pitch: 3" (76.2 mm)' in out
