"""What an agent is told of a design task. The methods, loads and prices are in its papers, if it has any."""

from steelenv.families.design.connections.costs import bill
from steelenv.families.design.connections.details import JointDetail
from steelenv.families.design.keys import DesignKey
from steelenv.families.design.schedule import COLUMNS, format_schedule
from steelenv.families.design.workspace import CAPS, FILE_LIMITS

_BRIEF = """\
You design connections for a steel fabricator. On job {job}, design the bolted shear {scope}, at the least \
cost that is safe.

The project folder has all that you need. Like any other, it also has papers that are out of date or beside \
the point. Start with design-criteria.pdf and submittal-requirements.pdf.

{deliverables}

{grading} No tool tells you whether it does.

{ending}
"""
_BUDGET = "You have {budget} tool calls."
_SCRIPT = """\
The current folder is the project folder. Your script must write what you hand in, to its own working \
folder."""
_SEARCH_FIRST = "Search for as long as you like beforehand, and put only the outcome in your script."
_THE_SCHEDULE = "Hand in one thing: the connection schedule, as the file schedule.csv."
_THREE_THINGS = """\
Hand in three things:
1. the connection schedule, as the file schedule.csv;
2. {solids}, as CadQuery solids that a script leaves in `result`;
3. your calculations, with their sources, as the file calculations.xlsx. Its lines of cost must add up to \
its total."""
_GRADING_OF_THE_SCHEDULE = """\
Everything is worked out again from your schedule. Each rule of the criteria is a hard constraint. A design \
that breaks one scores below any that breaks none. A safe design is scored on its cost. To be solved, it \
must {target}."""
_GRADING_OF_THREE_THINGS = """\
Everything is worked out again from your schedule. Each rule of the criteria is a hard constraint, and so \
are solids that agree with the schedule. A design that breaks one scores below any that breaks none. A safe \
design is scored on its cost and its calculations. To be solved, it must {target}, and its calculations \
must pass every check."""
_BEST_KNOWN = """\
The best known design was found from these papers by a search that would fit in one run of {seconds} \
seconds. It may not be the cheapest of all, and a cheaper one is credited as such."""
_KEPT_FILES = f"""\
Your files are kept between runs, so a search can go on in the next. But {FILE_LIMITS}, and a run that \
leaves more, or a larger one, keeps nothing."""

_CHOICE = """\
You choose bolted connections for a steel fabricator, on job {job}.

{lists}

{aim}

{write} the file schedule.csv. Its first line is:
{heads}
Under it, copy the line of {chosen}.{ending}
"""
_AIM_FOR_ONE = "Choose the cheapest connection that carries the load."
_AIM_FOR_SEVERAL = """\
Choose one connection for each joint, which carries its load, at the least total cost. Each different mark \
(p1, p2 and so on) that you use adds ${mark:g} to the total, once. To be solved, the total must be within \
{margin} of the least."""
_HEADS_OF_A_PLATE = (*COLUMNS.required, "weld")


def prompt(key: DesignKey, budget: int) -> str:
    ending = _BUDGET.format(budget=budget)
    if key.standards:
        return _choice_prompt(key, key.standards, "Use write_file to write", f" Then call submit. {ending}")
    return _brief(key, _KEPT_FILES, ending)


def shell_prompt(key: DesignKey) -> str:
    """Return the prompt for an agent that has the papers as files, and hands in a script."""
    if key.standards:
        return _choice_prompt(key, key.standards, "Have a script write", "")
    return _brief(key, _SEARCH_FIRST, _SCRIPT)


def _brief(key: DesignKey, on_searching: str, ending: str) -> str:
    if key.lower_bound is None:
        target = f"cost within {_per_cent(key.margin)} of the least that the criteria allow"
    else:
        target = f"cost at most {_per_cent(key.margin)} more than the best known design"
    if key.is_schedule_only:
        deliverables, grading = _THE_SCHEDULE, _GRADING_OF_THE_SCHEDULE.format(target=target)
    else:
        deliverables = _THREE_THINGS.format(solids=_solids(key))
        grading = _GRADING_OF_THREE_THINGS.format(target=target)
    if key.lower_bound is not None:
        deliverables += f"\n\n{_BEST_KNOWN.format(seconds=CAPS.seconds)} {on_searching}"
    return _BRIEF.format(
        job=key.job, scope=_scope(key), deliverables=deliverables, grading=grading, ending=ending
    )


def _scope(key: DesignKey) -> str:
    if key.upper_floors:
        return f"connections of all {len(key.scope):,} joints on the {len(key.floors)} floors"
    if len(key.scope) == len(key.floor.joints):
        return f"connections of all {len(key.scope)} joints on the framing plan"
    if len(key.scope) == 1:
        return f"connection at {key.scope[0]}"
    return f"connections at {', '.join(key.scope)}"


def _solids(key: DesignKey) -> str:
    if key.sample is None:
        return "each different fitting and each coped beam"
    return f"for the sample members {', '.join(key.sample)} only, each different fitting and each coped beam"


def _choice_prompt(
    key: DesignKey, standards: dict[str, tuple[JointDetail, ...]], write: str, ending: str
) -> str:
    lists = []
    for name, details in standards.items():
        lines = [f"Joint {name} must carry a load of {key.loads[name]:.1f} kips. It may have one of these:"]
        for detail in details:
            capacity = min(key.problem.capacities({name: detail}, name).values())
            price = sum(bill(detail, key.criteria).values())
            _, row = format_schedule({name: detail}, _HEADS_OF_A_PLATE).splitlines()
            lines.append(f"- carries {capacity:.1f} kips, costs ${price:.2f}: {row}")
        lists.append("\n".join(lines))
    if len(standards) == 1:
        aim, chosen = _AIM_FOR_ONE, "your connection, from the joint's name on"
    else:
        aim = _AIM_FOR_SEVERAL.format(mark=key.criteria.prices.mark, margin=_per_cent(key.margin))
        chosen = "each joint's connection, from the joint's name on"
    heads = ",".join(_HEADS_OF_A_PLATE)
    return _CHOICE.format(
        job=key.job, lists="\n\n".join(lists), aim=aim, heads=heads, write=write, chosen=chosen, ending=ending
    )


def _per_cent(share: float) -> str:
    return f"{100 * share:g}%"
