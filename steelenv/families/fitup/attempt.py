"""One try at a fit-up task: its tools, and the actions that it has taken."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from steelenv.contract.scripts import Call, replies
from steelenv.contract.tasks import Files
from steelenv.contract.tools import Reply, Tool
from steelenv.families.fitup.actions import ACTIONS, Action, ActionError, format_actions
from steelenv.families.fitup.keys import FitupKey
from steelenv.families.fitup.ledger import Site
from steelenv.families.fitup.site import ErectionSite
from steelenv.families.fitup.tool_names import BEAM_PARAMETER, CHOICE_PARAMETER, NUMBER_PARAMETER
from steelenv.records import Record

_READ_DRAWING = "Get the current drawing: the mark, the revision, and every size as drawn."
_PLAIN_TOOLS = {
    "look": "Look over the bay, and read the beam's tag.",
    "read_revisions": "Get the drawing's revision log.",
    "try_bolts": "Try every bolt, and check the beam's level and the infill beam. It changes nothing.",
}
_CHOICE_TOOLS = {
    "measure": "Take one reading. Each has an error of its own, so a second may differ.",
    "declare": "Declare one cause and its size. It is final, and you are not told whether it is right.",
    "fix": "Have one fix done. It does just what the brief says, needed or not.",
}
_NUMBER_DESCRIPTIONS = {
    "declare": "The cause's size, as the brief defines it: a signed decimal in inches, or F for hot_steel",
    "fix": "How far to go, as a signed decimal in inches. Needed by each fix that has an amount in the brief",
}


class SiteAttempt:
    """An attempt at any site. A subclass lists the tools."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.tools: list[Tool] = []

    @property
    def submission(self) -> Files:
        return {ACTIONS: format_actions(self.site.actions).encode()} if self.site.actions else {}

    def act(self, tool: str, /, **arguments: Any) -> Reply:
        action = Action(
            tool=tool,
            name=arguments.get(CHOICE_PARAMETER.get(tool, BEAM_PARAMETER), ""),
            part=arguments.get("part", ""),
            number=arguments.get(NUMBER_PARAMETER[tool]) if tool in NUMBER_PARAMETER else None,
        )
        bill_before = self.site.bill
        try:
            text = self.site.act(action)
        except ActionError as error:
            return Reply(f"Nothing was done: {error}.", is_error=True)
        return Reply(text + self._account(cost=self.site.bill - bill_before))

    def rehearse(self, calls: Iterable[Call]) -> None:
        """Make a script's calls, with no episode and no budget."""
        tools = {tool.name: tool for tool in self.tools}
        for reply in replies(calls, lambda name, arguments: tools[name].run(**arguments)):
            if reply.is_error:
                raise ActionError(reply.text)

    def _account(self, cost: int) -> str:
        """Return the line that ends each reply, to say what has been spent."""
        return f"\nThat cost ${cost:,}. The bill is ${self.site.bill:,}."

    def _choice_tool(self, tool: str, part: Record | None, number_words: Mapping[str, str]) -> Tool:
        """Return a tool that takes a choice of what to do, and perhaps a part and a number.

        `part` is the schema of its part, and `number_words` describes each tool's number.
        """
        choice = CHOICE_PARAMETER[tool]
        properties: Record = {choice: {"type": "string", "enum": list(self.site.menu.choices(tool))}}
        if part:
            properties["part"] = part
        if tool in NUMBER_PARAMETER:
            properties[NUMBER_PARAMETER[tool]] = {"type": "number", "description": number_words[tool]}
        return Tool(
            name=tool,
            description=_CHOICE_TOOLS[tool],
            run=partial(self.act, tool),
            properties=properties,
            required=(choice, NUMBER_PARAMETER[tool]) if tool == "declare" else (choice,),
        )


class BayAttempt(SiteAttempt):
    """An attempt at one whole bay, with all seven tools."""

    site: ErectionSite

    def __init__(self, site: ErectionSite) -> None:
        super().__init__(site)
        picture = {"type": "boolean", "description": "Also get its picture. The default is false."}
        self.tools.append(
            Tool(
                name="read_drawing",
                description=_READ_DRAWING,
                run=self.read_drawing,
                properties={"picture": picture},
                picture_arguments=("picture",),
            )
        )
        for name, description in _PLAIN_TOOLS.items():
            self.tools.append(Tool(name=name, description=description, run=partial(self.act, name)))
        for name in CHOICE_PARAMETER:
            parts = dict.fromkeys(part for each in site.menu.choices(name).values() for part in each.parts)
            part = {"type": "string", "enum": list(parts), "description": "Needed where there is a choice"}
            self.tools.append(self._choice_tool(name, part, _NUMBER_DESCRIPTIONS))

    def read_drawing(self, picture: bool = False) -> Reply:
        """No tool draws the bay as it is built, since counting pixels would beat every instrument."""
        if not picture:
            return self.act("read_drawing")
        from steelenv.families.fitup.pictures import sketch

        images = (sketch(self.site.key.drawing.bay, "As drawn"),)
        return replace(self.act("read_drawing"), images=images)


def rehearsed(key: FitupKey, calls: Iterable[Call]) -> ErectionSite:
    """Return a bay's site as a script leaves it."""
    attempt = BayAttempt(ErectionSite(key))
    attempt.rehearse(calls)
    return attempt.site
