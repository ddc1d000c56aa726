from dataclasses import replace

import pytest

from steelenv import InputError, lookup_shape
from steelenv.families.modelling.shapes import sizes_of
from steelenv.steel.catalogue import _index, listed_sections
from steelenv.steel.soft_metric import metric_name

SPELLINGS = {
    "W12X14": ["w12x14", "W 12 x 14", "W12\u00d714", " W12*14 "],
    "L5X5X3/8": ["L 5 x 5 x 3/8", "l5x5x.375", "L5X5X3_8", "L5x5x\u215c", 'L5"x5"x3/8"'],
    "L3-1/2X3X5/16": ["L3 1/2x3x5/16", "L3.5x3x0.3125", "L3\u00bdX3X.313", "L3x3-1/2x5/16"],
    "C12X20.7": ["c 12 x 20.7", "C12x20,7"],
    "MC18X42.7": ["mc18x42.7"],
    "WT10.5X22": ["wt 10.5 x 22"],
    "HSS6X4X1/4": ["hss 6x4x.250", "HSS4X6X1/4", "TS6x4x1/4"],
    "HEB120": ["HE120B", "HEB 120", "he 120 b", "HE-B 120", "IPB120"],
    "HEA200": ["HE200A", "HE 200 A"],
    "HEM300": ["HE300M"],
    "IPE300": ["IPE 300", "ipe-300"],
    "UPN160": ["UPN 160", "U160", "UNP160"],
    "L100X100X8": ["L 100*8", "L100/100/8", "L100x100x8"],
    "SHS100X100X6": ["100x100x6 SHS", "SHS 100x6"],
    "PIPE1-1/2STD": ["Pipe 1 1/2 Std.", '1-1/2" STD PIPE', "PIPE1.5SCH40"],
    "PIPE3XS": ["Pipe 3 X-Strong", "PIPE3 SCH 80"],
    "PIPE3XXS": ["Pipe 3 XX-Strong"],
    "HSS6.625X0.280": ["hss 6.625x.28", "HSS6-5/8X0.280"],
    "CHS114.3X5": ["CHS 114,3*5.0", "114.3x5 CHS", "RO114.3X5"],
    "RB1-1/4": ["ROD 1 1/4", "RB1.25"],
    "RD20": ["D20", "rd 20"],
    "UB406X178X54": ["406x178x54 UB", "406x178 UB 54", "UKB406*178*54"],
    "UC203X203X46": ["UKC 203x203x46"],
    "UPE200": ["UPE 200"],
    "IPN300": ["INP 300"],
}


@pytest.mark.quick
@pytest.mark.parametrize("name", SPELLINGS)
def test_every_usual_spelling(name):
    assert {lookup_shape(spelling).name for spelling in [name, *SPELLINGS[name]]} == {name}


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "kind", "sizes"),
    [
        ("W12X14", "beam", (302.26, 100.84, 5.08, 5.715, 13.335)),
        ("L6X4X3/8", "angle", (152.4, 101.6, 9.525, 9.525, 12.7)),
        ("C12X20.7", "channel", (304.8, 74.68, 7.16, 12.725, 15.85)),
        ("WT6X7", "tee", (151.38, 100.84, 5.08, 5.715, 13.335)),
        ("HSS6X4X1/4", "tube", (152.4, 101.6, 6.35, 6.35, 12.7)),
        ("HE120B", "beam", (120, 120, 6.5, 11, 12)),
        ("UB406X178X54", "beam", (402.6, 177.7, 7.7, 10.9, 10)),
        ("UPE200", "channel", (200, 80, 6, 11, 13)),
        ("IPN300", "beam", (300, 125, 10.8, 16.2, 10.8)),
        ("PIPE3STD", "pipe", (88.9, 88.9, 5.486, 5.486, 0)),
        ("PIPE3XS", "pipe", (88.9, 88.9, 7.62, 7.62, 0)),
        ("PIPE3XXS", "pipe", (88.9, 88.9, 15.24, 15.24, 0)),
        ("HSS6.625X0.280", "pipe", (168.275, 168.275, 7.112, 7.112, 0)),
        ("PIPE4.5X0.237", "pipe", (114.3, 114.3, 6.02, 6.02, 0)),
        ("PIPE114.3X6", "pipe", (114.3, 114.3, 6, 6, 0)),
        ("RB3/4", "rod", (19.05, 19.05, 9.525, 9.525, 0)),
        ("RB20", "rod", (20, 20, 10, 10, 0)),
        ("RD5", "rod", (5, 5, 2.5, 2.5, 0)),
    ],
)
def test_sizes_in_millimetres(name, kind, sizes):
    s = lookup_shape(name)
    assert s.kind == kind
    assert (s.depth, s.width, s.web_thickness, s.flange_thickness, s.radius) == pytest.approx(sizes, abs=0.01)


def test_every_section_is_found_by_its_own_name_and_is_sound():
    assert len(_index()) > 1300
    for name, _ in _index().values():
        section = lookup_shape(name)
        assert section.name == name
        assert 0 < 2 * section.flange_thickness < section.depth or section.kind == "tee"
        assert 0 < section.web_thickness < section.width
        assert section.radius >= 0


@pytest.mark.quick
@pytest.mark.parametrize(
    ("metric", "inch"),
    [
        ("W310X39", "W12X26"),
        ("W310X38.7", "W12X26"),
        ("W150X13", "W6X8.5"),
        ("W150X13.5", "W6X9"),
        ("C310X30.8", "C12X20.7"),
        ("WT155X10.5", "WT6X7"),
        ("HSS152X102X6.4", "HSS6X4X1/4"),
        ("HSS168.3X7.1", "HSS6.625X0.280"),
    ],
)
def test_a_soft_metric_name_gives_the_american_section(metric, inch):
    assert lookup_shape(metric) == replace(lookup_shape(inch), name=metric)


def test_a_section_is_found_again_by_its_metric_name():
    for section in listed_sections():
        if section.name.startswith(("W", "C", "MC", "HSS")):
            name = metric_name(section)
            assert name != section.name
            assert lookup_shape(name) == replace(section, name=name)


@pytest.mark.quick
def test_an_agent_is_told_the_sizes_of_a_round_section():
    pipe = "CHS114.3X5 (pipe), in mm:\noutside diameter: 114.3\nwall thickness: 5"
    assert sizes_of(lookup_shape("CHS114.3X5")) == pipe
    assert sizes_of(lookup_shape("RB3/4")) == "RB3/4 (rod), in mm:\ndiameter: 19.05"


_UNKNOWN = ["", "W", "W12X15", "L5X5X1/0", "PL1/2X6", "HSS6.000X0.260", "x" * 9999]
_UNKNOWN += ["W310X41", "W300X39", "PIPE3", "PIPE12SCH40", "CHS100X60", "RD0", "RD999"]


@pytest.mark.quick
@pytest.mark.parametrize("name", _UNKNOWN)
def test_an_unknown_name_is_refused(name):
    with pytest.raises(InputError, match="no section is called"):
        lookup_shape(name)


@pytest.mark.quick
def test_near_names_are_offered():
    with pytest.raises(InputError, match="near names: W12X14, W12X16"):
        lookup_shape("W12X15")
