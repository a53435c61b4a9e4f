from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory.consolidation.reports import run_reply
from memory.consolidation.starting import find_run, start_run, start_undo
from memory.jobs.shapes import JobData, Wait
from memory.models import UNFINISHED


class MaintainArguments(Arguments):
    dry_run: bool = Field(False, description="Only report what would be done.")
    collection: Name | None = Field(None, description="Every collection if omitted.")
    undo: Id | None = Field(None, description="The id of a run to take back.")
    id: Id | None = Field(None, description="The id of a run to follow, instead of starting one.")
    wait: Wait

    @model_validator(mode="after")
    def _one_act(self) -> Self:
        if sum(map(bool, (self.dry_run or self.collection, self.undo, self.id))) > 1:
            raise ValueError("Give undo or id alone, without each other, dry_run or collection")
        return self


def _follow(caller: Caller, data: Mapping[str, Any]) -> Reply[JobData] | None:
    if data["status"] not in UNFINISHED:
        return None
    return run_reply(caller, find_run(caller, data["job_id"]))


@tool(title="Consolidate", capability="structure", effect=Effect.ADDS, follow=_follow)
def memory_maintain(caller: Caller, args: MaintainArguments) -> Reply[JobData]:
    """Finish placing and linking new memories, then make episodes, facts, profiles and groups of
    them. Originals stay, and a run can be undone for a week. Read episodes, profiles, groups and
    summaries by naming those `kinds` in a recall or a list."""
    if args.id:
        run = find_run(caller, args.id)
    elif args.undo:
        run = start_undo(caller=caller, uid=args.undo)
    else:
        run = start_run(caller=caller, collection=args.collection, dry_run=args.dry_run)
    return run_reply(caller, run)
