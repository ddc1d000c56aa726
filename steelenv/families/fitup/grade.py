"""The grade: inference, parsimony and intervention, from what was done and never from what was claimed."""

from collections.abc import Iterator

from steelenv.erection.pose import Pose
from steelenv.erection.tolerances import broken_rules, out_of_tolerance
from steelenv.families.fitup.keys import Key
from steelenv.families.fitup.site import Site
from steelenv.families.tools.findings import Finding, Scorecard

INFERENCE, PARSIMONY, INTERVENTION = 40, 25, 35
HARM, WASTE = 15, 10
"""What the intervention loses for each repair to good steel, and for a high bill."""
MARGIN = 2000
"""Dollars over the expert's bill."""
GATE = "actions"
CHECKS = ("cause", "evidence", "bolts_up", "tolerance", "rules", "good_steel", "bill", "parsimony")


def ungraded(key: Key, reason: str) -> Scorecard:
    return Scorecard(0.0, reason, {}, _figures(0, 0, 0), {GATE: False}, _facets(key))


def scorecard(site: Site) -> Scorecard:
    key, count = site.key, len(site.actions)
    if not count:
        return ungraded(key, "no action was taken")
    checks = {name: Finding(faults) for name, faults in zip(CHECKS, _faults(site), strict=True)}
    credited = sum(site.declared.values())
    inference = INFERENCE * credited / max(len(key.faults), len(site.declared))
    is_right = all(checks[name].passed for name in ("bolts_up", "tolerance", "rules"))
    intervention = is_right * max(
        INTERVENTION - HARM * len(site.harms) - WASTE * (not checks["bill"].passed), 0
    )
    parsimony = PARSIMONY * min(2 - count / key.par.actions, 1)
    if parsimony > 0:
        # Or doing next to nothing would earn all of it.
        parsimony *= (inference + intervention) / (INFERENCE + INTERVENTION)
    figures = _figures(inference, parsimony, intervention) | {"actions": count, "bill": site.bill}
    summary = (
        f"inference {inference:.3g} of {INFERENCE}, parsimony {round(parsimony, 1):g} of {PARSIMONY}, "
        f"intervention {intervention:.0f} of {INTERVENTION}; {count} actions and ${site.bill:,}, "
        f"against the expert's {key.par.actions} and ${key.par.bill:,}"
    )
    reward = round(figures["grade"] / 100, 9)
    return Scorecard(reward, summary, checks, figures, {GATE: True}, _facets(key), [*_details(site)])


def _faults(site: Site) -> Iterator[list[str]]:
    """For each check in turn."""
    key, true, count = site.key, [fault[:2] for fault in site.key.faults], len(site.actions)
    missed = [f"{fault} was not declared" for fault in key.faults if fault[:2] not in site.declared]
    yield missed + [
        f"there was no {cause} at {part}" for cause, part in site.declared if (cause, part) not in true
    ]
    yield [f"no reading had shown {f}" for f in key.faults if site.declared.get(f[:2]) is False]
    yield Pose(site.bay).misfits
    yield out_of_tolerance(site.bay, site.is_ruled)
    yield [*site.unapproved, *broken_rules(site.bay)]
    yield site.harms
    yield [f"${site.bill:,} is over ${key.par.bill + MARGIN:,}"] * (site.bill > key.par.bill + MARGIN)
    yield [f"{count} actions are over {2 * key.par.actions}"] * (count > 2 * key.par.actions)


def _figures(inference: float, parsimony: float, intervention: float) -> dict[str, float]:
    parts = {"inference": inference, "parsimony": parsimony, "intervention": intervention}
    return {"grade": max(sum(parts.values()), 0), **parts}


def _facets(key: Key) -> dict[str, str]:
    return {"cause": key.faults[0].cause}


def _details(site: Site) -> Iterator[dict[str, str | float]]:
    for fault in filter(None, (*site.key.faults, site.key.herring)):
        said = {True: "after a reading", False: "on no reading", None: "no"}[site.declared.get(fault[:2])]
        yield {
            "hidden": fault.cause,
            "part": fault.part,
            "role": "fault" if fault in site.key.faults else "red herring",
            "errors": ", ".join(f"{part} {size} {amount:+.3g}" for part, size, amount in fault.errors),
            "declared": said,
        }
