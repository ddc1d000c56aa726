"""Under a gate, the JUnit file must agree with the exit status, since many CI servers judge by the file."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from steelenv.storage import write_atomically

_SUITE = "steelenv gate"
_COUNTED_AS = {"failure": "failures", "error": "errors"}
"""A suite counts each of these elements in an attribute."""


def add_gate(file: Path, has_passed: bool, lines: Sequence[str]) -> None:
    """Add the gate to pytest's file as a test. If it has passed, the episodes that it allows are skipped."""
    root = ElementTree.parse(file).getroot()
    if has_passed:
        for suite in root.iter("testsuite"):
            _skip_what_did_not_pass(suite)
    root.append(_gate_suite(has_passed, lines))
    write_atomically(file, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _skip_what_did_not_pass(suite: ElementTree.Element) -> None:
    """Turn each failure and error into a skip that keeps its text, as pytest writes an expected failure."""
    for tag, attribute in _COUNTED_AS.items():
        outcomes = suite.findall(f"testcase/{tag}")
        for outcome in outcomes:
            outcome.tag = "skipped"
            outcome.set("type", f"steelenv.{tag}")
            outcome.set("message", f"{tag} allowed by the gate: {outcome.get('message')}")
        suite.set(attribute, "0")
        suite.set("skipped", str(int(suite.get("skipped", 0)) + len(outcomes)))


def _gate_suite(has_passed: bool, lines: Sequence[str]) -> ElementTree.Element:
    counts = {"tests": "1", "failures": "0" if has_passed else "1", "errors": "0", "skipped": "0"}
    suite = ElementTree.Element("testsuite", {"name": _SUITE, **counts, "time": "0"})
    case = ElementTree.SubElement(suite, "testcase", classname="steelenv", name="gate", time="0")
    if has_passed:
        outcome = ElementTree.SubElement(case, "system-out")
    else:
        outcome = ElementTree.SubElement(case, "failure", message=lines[-1])
    outcome.text = "\n".join(lines)
    return suite
