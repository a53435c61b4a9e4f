"""All that a publication would make public, as one value with a digest."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from agents_app.models import Agent
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument
from marketplace.access import account_of, own_listing
from marketplace.models import Item, Listing, Publisher
from marketplace.publishing.arguments import Proposal, Source
from marketplace.publishing.contents import Piece, check_size, counts_of, memory_pieces, piece_of
from marketplace.publishing.skills import skill_pieces
from marketplace.publishing.sources import Selection, select
from marketplace.publishing.teasers import choose_teasers
from orgs.models import Organisation
from orgs.reach import standing


@dataclass(frozen=True, slots=True)
class Details:
    """Named as a listing's columns are."""

    kind: str
    title: str
    description: str
    tags: list[str]
    language: str
    licence: str
    visibility: str


class Changes(NamedTuple):
    added: int
    changed: int
    removed: int


@dataclass(frozen=True)
class Draft:
    listing: Listing | None
    """None for a first version."""
    handle: str
    publisher_name: str
    details: Details
    organisation: Organisation | None
    notes: str
    pieces: list[Piece]
    selection: Selection | None
    skill: str

    @cached_property
    def changes(self) -> Changes:
        items = Item.objects.filter(release=self.listing.latest_id) if self.listing else []
        before = {item.key: piece_of(item) for item in items}
        kept = [piece for piece in self.pieces if piece.key in before]
        changed = sum(piece != before[piece.key] for piece in kept)
        return Changes(len(self.pieces) - len(kept), changed, len(before) - len(kept))

    @property
    def version(self) -> int:
        """With the same contents, only the details change, and the number stays."""
        last = self.listing.latest.number if self.listing and self.listing.latest else 0
        return last + any(self.changes)

    @cached_property
    def counts(self) -> dict[str, int]:
        return counts_of(self.pieces)

    @cached_property
    def teasers(self) -> list[str]:
        if self.listing and self.listing.latest and not any(self.changes):
            return self.listing.latest.teasers
        return choose_teasers(self.pieces)

    @cached_property
    def digest(self) -> str:
        leaving = [
            [self.listing and self.listing.uid, self.version, self.handle, self.publisher_name],
            [asdict(self.details), self.organisation and self.organisation.uid, self.notes],
            [[each.type, each.title, each.text, each.tags, each.path] for each in self.pieces],
        ]
        return sha256(json.dumps(leaving).encode()).hexdigest()


def make_draft(caller: Caller, proposal: Proposal, listing_uid: str | None) -> Draft:
    listing = own_listing(caller, listing_uid) if listing_uid else None
    if listing and listing.status == Listing.Status.TAKEN_DOWN:
        raise Forbidden("A moderator took this listing down, so it cannot be published again.")
    handle, name = _publisher(account_of(caller), proposal)
    names_memories = bool(proposal.collection or proposal.topics or proposal.agent)
    if proposal.skill and names_memories:
        raise InvalidArgument("A listing holds memories or a skill, not both.")
    skill = proposal.skill or (listing.skill if listing and not names_memories else "")
    details = _details(proposal, listing, Listing.Kind.SKILL if skill else Listing.Kind.MEMORIES)
    organisation = _audience(caller, proposal, listing, details.visibility)
    selection = None
    if skill:
        skill, pieces = skill_pieces(caller, skill)
    else:
        selection = select(caller, source_of(listing, proposal) if listing else proposal)
        pieces = memory_pieces(selection.marked(), listing)
    check_size(sum(piece.size for piece in pieces))
    return Draft(
        listing, handle, name, details, organisation, proposal.notes, pieces, selection, skill
    )


def source_of(listing: Listing, given: Source | None = None) -> Source:
    """Where the last version came from, unless another place is named."""
    if given and (given.agent or given.collection):
        return given
    if listing.space_id is None:
        raise InvalidArgument("The space that it came from is gone. Name a collection.")
    agent = Agent.objects.filter(space=listing.space_id).values_list("uid", flat=True).first()
    topics = given.topics if given and given.topics is not None else listing.topics
    return Source(agent=agent, collection=listing.collection, topics=topics)


def _publisher(user_id: int, proposal: Proposal) -> tuple[str, str]:
    if known := Publisher.objects.filter(user=user_id).first():
        if proposal.handle not in (None, known.handle):
            # Installed copies are labelled with it, so it must not pass to someone else.
            raise InvalidArgument(f"handle: yours is {known.handle}, and it cannot be changed.")
        return known.handle, proposal.publisher_name or known.name
    if not proposal.handle:
        raise InvalidArgument("handle: choose a public handle. Your e-mail is never shown.")
    if Publisher.objects.filter(handle=proposal.handle).exists():
        raise handle_taken(proposal.handle)
    return proposal.handle, proposal.publisher_name or proposal.handle


def handle_taken(handle: str) -> Conflict:
    return Conflict(f"handle: someone else publishes as {handle}. Choose another.")


def _details(proposal: Proposal, listing: Listing | None, kind: str) -> Details:
    if listing and listing.kind != kind:
        raise InvalidArgument("A listing cannot change between memories and a skill.")
    values: dict[str, Any] = {}
    for name in ("title", "description", "tags", "language", "licence", "visibility"):
        given = getattr(proposal, name)
        values[name] = getattr(listing or Listing(), name) if given is None else given
    if not values["title"]:
        raise InvalidArgument("title: is required.")
    if proposal.organisation and proposal.visibility is None:
        values["visibility"] = Listing.Visibility.ORGANISATION.value
    values["tags"] = list(dict.fromkeys(values["tags"]))
    return Details(kind=str(kind), **values)


def _audience(
    caller: Caller, proposal: Proposal, listing: Listing | None, visibility: str
) -> Organisation | None:
    if visibility != Listing.Visibility.ORGANISATION:
        if proposal.organisation:
            raise InvalidArgument("organisation: it goes only with the visibility 'organisation'.")
        return None
    before = listing.organisation.uid if listing and listing.organisation else None
    member = standing(caller, proposal.organisation or before)
    member.require_writer()
    return member.organisation
