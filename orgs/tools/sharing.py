from typing import Self

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from orgs.reach import belongs
from orgs.services import sharing, withdrawing


class ShareArguments(Arguments):
    id: Id = Field(description="A memory of yours, or one in a space that you read.")
    to: Name | None = Field(None, description="A department, a project or 'company': name or id.")
    organisation: Name | None = Field(None, description="Needed only if `to` is ambiguous.")
    answerable: bool | None = Field(
        None, description="Whether an open department answers others from it, unasked."
    )
    collection: Name | None = Field(None, description="Where the copy goes in that space.")
    withdraw: bool = Field(False, description="Take it back. `id` is the copy or the original.")

    @model_validator(mode="after")
    def _says_what(self) -> Self:
        if self.withdraw and self.answerable is not None:
            raise ValueError("Give withdraw or answerable, not both")
        if not (self.to or self.withdraw) and self.answerable is None:
            raise ValueError("to is required: a department, a project or 'company'")
        return self


class ShareData(TypedDict):
    status: str
    """`created`, `duplicate`, `dismissed`, `marked` or `withdrawn`."""
    id: str | None
    """The copy's."""
    share: str | None
    space: str | None
    to: list[str]
    answerable: bool
    superseded: list[str]
    """Copies of earlier versions, which this one replaced."""
    conflicts: list[str]
    """Memories in that space that it may contradict."""


_SAID = {
    "created": "Shared with {to} as {id}.",
    "duplicate": "{to} already had this, as {id}.",
    "dismissed": "Not shared: {to} has dismissed this, as {id}.",
}


@tool(title="Share a memory", capability="org", effect=Effect.DESTROYS, applies=belongs)
def memory_share(caller: Caller, args: ShareArguments) -> Reply[ShareData]:
    """Copy a memory into a department, a project or the company, where all who read that space
    find it, with its origin. If you later correct it they are told, but not the new text: share
    the new version to replace the copy. With a copy's id and no `to`, changes `answerable`."""
    data = ShareData(
        status="withdrawn",
        id=None,
        share=None,
        space=None,
        to=[],
        answerable=False,
        superseded=[],
        conflicts=[],
    )
    if args.withdraw:
        names = withdrawing.withdraw(caller=caller, uid=args.id, to=args.to, org=args.organisation)
        data["to"] = names
        return Reply(f"Withdrawn from {', '.join(names)}.", data)
    if args.to is None:
        wanted = bool(args.answerable)
        place, share = sharing.mark_answerable(caller=caller, uid=args.id, answerable=wanted)
        data.update({"status": "marked", "id": args.id, "share": share.uid, "answerable": wanted})
        data.update({"space": place.space.uid, "to": [place.name]})
        return Reply(f"{args.id} is {'now' if wanted else 'not'} answerable.", data)
    return _report(
        sharing.share_memory(
            caller=caller,
            uid=args.id,
            to=args.to,
            org=args.organisation,
            answerable=args.answerable,
            collection=args.collection,
        )
    )


def _report(shared: sharing.Shared) -> Reply[ShareData]:
    added, share = shared.added, shared.share
    data = ShareData(
        status=added["status"],
        id=added["id"],
        share=share.uid if share else None,
        space=shared.place.space.uid,
        to=[shared.place.name],
        answerable=bool(share and share.answerable),
        superseded=added["superseded"],
        conflicts=[other["id"] for other in added["conflicts"]],
    )
    sentences = [_SAID[added["status"]].format(to=shared.place.name, id=added["id"])]
    sentences += [f"It replaces {uid}." for uid in data["superseded"]]
    sentences += [f"It may conflict with {uid} there." for uid in data["conflicts"]]
    sentences += ["It is answerable."] * data["answerable"]
    return Reply(" ".join([*sentences, *added["warnings"]]), data)
