import codecs
import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steelenv import NC1Error, UnsupportedNC1Error, read_nc1
from steelenv.families.modelling.folders import FIXTURES
from steelenv.nc1.reader import parse_nc1
from test_verifier.nc1_text import BEAM, PLATE, nc1, outline

SQUARE = outline("v", (0, 0), (200, 0), (200, 100), (0, 100))
CLEAN = nc1(PLATE, SQUARE, "BO\n  v 50.00s 30.00 18.00", mark="pièce")

SAVED_AS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "crlf converted twice": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace("  ", "\t").replace(" ", "\t\t"),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "unindented": CLEAN.replace("\n  ", "\n"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "utf-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "blank lines between blocks": "\n\n" + re.sub(r"\n(AK|BO|EN)", r"\n\n\n\1", CLEAN) + "\n\n",
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "a blank line after ST": CLEAN.replace("ST\n", "ST\n\n"),
    "comments": CLEAN.replace("\n  A36", "\n** checked\n  A36 ** grade").replace("BO\n", "BO\n** holes\n"),
    "no last newline": CLEAN.rstrip(),
    "dos end of file": CLEAN + "\x1a\r\n",
    "no notes, and indented codes": CLEAN.replace("  \n", "").replace("\nAK", "\n  AK"),
}


@pytest.mark.quick
@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    assert read(content, "my part #2.NC1") == read(CLEAN)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "page"), [("20Б1", "cp1251"), ("Лист 10", "cp1251"), ("Tôle Ø10", "cp1252"), ("Ü1", "cp1252")]
)
def test_windows_code_pages(read, name, page):
    assert read(nc1((name, *PLATE[1:])).encode(page)).section.name == name


def opening(*points):
    return outline("v", *points).replace("AK", "IK")


DAMAGED = {
    "empty": (b"", 1, "empty"),
    "binary": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 3, "binary"),
    "other text": ("Dear detailer,\n", 1, "starts with ST"),
    "cut in the header": ("\n".join(CLEAN.split("\n")[:13]), 13, "cut short"),
    "cut after a whole line": (CLEAN.removesuffix("EN\n"), 33, "cut short"),
    "two pieces": (CLEAN + CLEAN, 35, "second piece"),
    "unknown profile code": (nc1(("X", "Q", *PLATE[2:])), 9, "not a profile code"),
    "no thickness": (nc1(("PL", "B", 200, 100, 0, 0, 0, 0)), 14, "thickness is 0"),
    "flanges that meet": (nc1(("I", "I", 900, 20, 100, 10, 6, 0)), 13, "no room"),
    "a word for a number": (CLEAN.replace("  100\n", "  wide\n"), 11, "height must be a number"),
    "decimal comma": (CLEAN.replace("30.00", "30,00"), 33, "cannot read ',00"),
    "too few numbers": (nc1(PLATE, "BO\n  v 50 30"), 27, "at least 3 numbers"),
    "no face": (nc1(BEAM, "BO\n  50 30 18"), 27, "face letter"),
    "open outline": (nc1(PLATE, SQUARE.rpartition("\n")[0]), 30, "not closed"),
    "bow tie": (
        nc1(PLATE, outline("v", (0, 0), (200, 100), (200, 0), (0, 100))),
        27,
        "crosses itself near x=100",
    ),
    "no area": (nc1(PLATE, outline("v", (0, 0), (100, 0), (200, 0))), 27, "no area"),
    "short arc": (nc1(PLATE, outline("v", (0, 0), (200, 0, 20), (200, 100))), 28, "cannot reach"),
    "deep bevel": (nc1(PLATE, outline("v", (0, 0, 0, "30 25"), (200, 0), (200, 100))), 27, "does not fit"),
    "hole off the steel": (nc1(PLATE, "BO\n  v 50 30 18\n  v 250 30 18"), 28, "off the steel"),
    "hole in an opening": (
        nc1(PLATE, "BO\n  v 50 50 8", opening((20, 20), (90, 20), (50, 90))),
        27,
        "off the",
    ),
    "opening off the steel": (nc1(PLATE, opening((300, 20), (390, 20), (350, 90))), 27, "off the steel"),
    "plate cut in two": (nc1(PLATE, "BO\n  v 100 50 120"), 27, "no single plate"),
    "loose flange": (nc1(BEAM, outline("v", (0, 0), (1000, 0), (1000, 150), (0, 150))), 27, "loose"),
    "outline off the stock": (
        nc1(BEAM, outline("v", (0, 0), (1000, 0), (1000, 2000), (0, 200))),
        27,
        "far off",
    ),
    "too much arc": (nc1(PLATE, outline("v", (0, 0, 40_000), (80_000, 0, 40_000))), 27, "limit of 200,000"),
    "cut plane leaves a line": (nc1(PLATE, "SC\n  0 0 0 1 0 0"), 27, "removes the whole"),
    "cut plane takes all": (nc1(PLATE, "SC\n  -5 0 0 1 0 0"), 27, "removes the whole"),
    "countersink with no hole": (nc1(PLATE, "BO\n  v 50 30s 18 3 0 0 90"), 27, "needs a smaller"),
    "too large a file": (CLEAN + " " * 1_000_000, 1, "limit of 1,000,000 bytes"),
    "too many holes": (nc1(PLATE, "BO" + "\n  v 50 30 1" * 2001), 2027, "limit of 2,000"),
    "too many points": (nc1(PLATE, "AK" + "\n  v 50 30 0" * 2001), 2027, "limit of 2,000"),
    "too long": (nc1(("PL", "B", 50_001, *PLATE[3:])), 10, "at most 50,000"),
}

UNSUPPORTED = {
    "hole into the web": (nc1(BEAM, "BO\n  o 500 60 20 40"), 27, "past the top flange"),
    "hole through both flanges": (nc1(BEAM, "BO\n  o 500 30 20 200"), 27, "past the top flange"),
    "blind hole over a through one": (nc1(PLATE, "BO\n  v 50 30 30 4\n  v 50 30 18"), 27, "counterbores"),
    "scallop or round corner": (
        nc1(BEAM, outline("o", (0, 0), (0, 120), (970, 120, -30), (1000, 90), (1000, 0))),
        27,
        "either way",
    ),
    "lipped channel": (nc1(("C200", "C", *BEAM[2:])), 9, "lipped channels"),
    "special section": (nc1(("Z200", "SO", *BEAM[2:])), 9, "special sections"),
    "extra plane": (nc1(BEAM, "E1\n  0 0 0", "B1\n  50 30 18"), 28, "extra plane"),
    "bent beam": (nc1(BEAM, "KA\n  500 0 500 200 30"), 26, "bends in a rolled section"),
    "thread": (nc1(PLATE, "BO\n  v 50 30g 12"), 27, "threaded"),
    "counterbore": (nc1(PLATE, "BO\n  v 50 30s 18 3\n  v 50 30 10"), 27, "counterbores"),
    "hole in a plate's edge": (nc1(PLATE, "BO\n  o 50 5 4 20"), 27, "plate's edge"),
    "two webs": (
        nc1(PLATE, SQUARE, outline("h", (0, 0), (190, 0), (190, 100), (0, 100))),
        33,
        "two different",
    ),
    "nick": (nc1(PLATE, "SC\n  197 100 10 1 1 1"), 27, "only nicks"),
    "doubtful arc": (
        nc1(BEAM, outline("o", (0, 0), (1000, 0), (1000, 120), (60, 120, 90), (0, 70))),
        27,
        "either way",
    ),
}


@pytest.mark.quick
@pytest.mark.parametrize("name", DAMAGED | UNSUPPORTED)
def test_a_refusal_is_one_line_with_the_file_the_line_and_the_cause(read, tmp_path, name):
    content, line, cause = (DAMAGED | UNSUPPORTED)[name]
    with pytest.raises(NC1Error) as caught:
        read(content)

    assert isinstance(caught.value, UnsupportedNC1Error) == (name in UNSUPPORTED)
    assert str(caught.value).startswith(f"{tmp_path / 'piece.nc1'}: line {line}: ")
    assert cause in str(caught.value)
    assert str(caught.value).isprintable()


@pytest.mark.quick
def test_a_missing_file(tmp_path):
    with pytest.raises(NC1Error, match=r"gone\.nc1: cannot be read: No such file"):
        read_nc1(tmp_path / "gone.nc1")


def test_no_truncation_passes_for_a_whole_file():
    whole = (FIXTURES / "b5.nc1").read_bytes().rstrip()
    for length in range(len(whole)):
        with pytest.raises(NC1Error):
            parse_nc1(whole[:length])


@settings(max_examples=600)
@given(st.sampled_from(sorted(FIXTURES.iterdir())), st.data())
def test_a_mangled_file_gives_a_piece_or_our_own_error(path, data):
    words = re.split(r"(\s+)", path.read_text())
    swaps = st.sampled_from(
        ["", "0", "-1", "0.01", "45", "99999", "1e9", "nan", "5l", "h", "o", "\nSC\n", "\nIK\n"]
    )
    for _ in range(data.draw(st.integers(1, 4))):
        words[2 * data.draw(st.integers(0, len(words) // 2))] = data.draw(swaps)
    with contextlib.suppress(NC1Error):
        assert parse_nc1("".join(words).encode()).length > 0
