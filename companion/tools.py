"""For the hooks of `fernery hook`, and so left out of the lists that models are given."""

from typing_extensions import TypedDict

from companion import anchors, briefing, reporting
from companion.arguments import AnchorsArguments, ContextArguments, ReportArguments
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory.rendering import counted


class Reported(TypedDict):
    recorded: int
    """Those that had not been sent before."""


class Anchors(TypedDict):
    anchors: list[str]


def _for_programs(caller: Caller) -> bool:
    return caller.door == "rest"


@tool(title="Brief a coding agent", capability="read", applies=_for_programs)
def companion_context(caller: Caller, args: ContextArguments) -> Reply[briefing.Briefing]:
    """The rules, memories and skills that a coding agent should be given now, within a budget."""
    made = briefing.brief(caller, args)
    return Reply(made["context"] or "Nothing relevant.", made)


@tool(
    title="Report on a coding agent", capability="write", effect=Effect.ADDS, applies=_for_programs
)
def companion_report(caller: Caller, args: ReportArguments) -> Reply[Reported]:
    """Record what was injected, learned, compressed or checked. Each event stands alone: those
    before a refused one are kept."""
    count = sum(reporting.record(caller, args.repository, each) for each in args.events)
    return Reply(f"Recorded {counted(count, 'event', 'events')}.", Reported(recorded=count))


@tool(title="List anchors", capability="read", applies=_for_programs)
def companion_anchors(caller: Caller, args: AnchorsArguments) -> Reply[Anchors]:
    """The files, functions and commits that a repository's memories point at."""
    names = anchors.names_in(caller, args.repository, args.id)
    return Reply("\n".join(names) or "No anchors.", Anchors(anchors=names))
