from typing import Literal

from pydantic import AliasChoices, Field

from agents_app.models import Offer
from agents_app.services import offers
from agents_app.shapes import OfferData, OfferList, ResolvedOffer
from core import limits
from core.arguments import Arguments, Id, Name
from core.caller import Caller
from core.registry import Effect, Reply, tool
from memory import rendering
from memory.labels import label, labelled
from memory.reading.rows import iso


class OfferArguments(Arguments):
    agent: Name = Field(description="The recipient's name or id.")
    id: Id = Field(
        description="One of your own memories.", validation_alias=AliasChoices("id", "memory_id")
    )
    note: str = Field(
        "", max_length=limits.OFFER_NOTE_CHARS, description="One line on why it is worth having."
    )
    collection: Name | None = Field(
        None, description="Where the recipient would keep it; named as the memory's if omitted."
    )
    ttl_days: float = Field(
        offers.DEFAULT_DAYS, gt=0, le=limits.OFFER_DAYS, description="Days until the offer expires."
    )


class OffersArguments(Arguments):
    sent: bool = Field(False, description="List your own offers instead, with their answers.")
    limit: int = Field(50, ge=1, le=limits.PAGE_ITEMS)
    cursor: str | None = Field(None, pattern=r"^[0-9]{1,18}$", coerce_numbers_to_str=True)


class ResolveArguments(Arguments):
    id: Id = Field(description="The offer's id.", validation_alias=AliasChoices("id", "offer_id"))
    action: Literal["accept", "decline"]


@tool(title="Offer a memory", capability="agents", effect=Effect.ADDS)
def memory_offer_to_agent(caller: Caller, args: OfferArguments) -> Reply[OfferData]:
    """Offer one of your memories to an agent that has granted you 'offer'. It sees the id and
    your note, and gets a copy only if it accepts."""
    made = _data(
        offers.offer_memory(
            caller=caller,
            agent=args.agent,
            memory=args.id,
            note=args.note,
            collection=args.collection,
            days=args.ttl_days,
        )
    )
    return Reply("Offered to {recipient} as {id}, until {expires_at:.10}.".format_map(made), made)


@tool(title="List offers", capability="agents")
def memory_offers(caller: Caller, args: OffersArguments) -> Reply[OfferList]:
    """List the memories that other agents have offered you and that await your answer, newest
    first. Answer each with memory_offer_resolve."""
    if args.sent:
        every = offers.sent_offers(caller)
        every = every.open() | every.exclude(status=Offer.Status.OPEN)
    else:
        every = offers.received_offers(caller).open()
    rest = every if args.cursor is None else every.filter(pk__lt=int(args.cursor))
    rows = list(rest[: args.limit + 1])
    page = OfferList(
        offers=[_data(offer) for offer in rows[: args.limit]],
        total=every.count(),
        next_cursor=str(rows[args.limit - 1].pk) if len(rows) > args.limit else None,
    )
    lines = [_line(each, own=args.sent) for each in page["offers"]]
    return Reply(rendering.page(lines, page["next_cursor"], empty="No offers."), page)


@tool(title="Answer an offer", capability="agents", effect=Effect.ADDS)
def memory_offer_resolve(caller: Caller, args: ResolveArguments) -> Reply[ResolvedOffer]:
    """Accept an offer, which copies the memory into yours and marks where it came from, or
    decline it."""
    offer, copy = offers.resolve_offer(caller=caller, uid=args.id, accept=args.action == "accept")
    text = f"{offer.status.capitalize()} the offer from {offer.sender.name}."
    return Reply(
        f"{text} {rendering.added(copy)}" if copy else text, {**_data(offer), "copy": copy}
    )


def _data(offer: Offer) -> OfferData:
    """`memory_id` is also how a stored reply that holds the note is found when the memory goes."""
    return OfferData(
        id=offer.uid,
        memory_id=offer.memory.uid,
        sender=offer.sender.name,
        recipient=offer.recipient.name,
        note=offer.note,
        collection=offer.collection,
        status=str(offer.status),
        created_at=iso(offer.created_at),
        expires_at=iso(offer.ends_at),
    )


def _line(offer: OfferData, *, own: bool) -> str:
    told = "Offer {id} ({status}) to {recipient}, of memory {memory_id}, until {expires_at:.10}"
    note = f". Note: {offer['note']}" if offer["note"] else ""
    return "- " + labelled(told.format_map(offer) + note, "" if own else label(offer["sender"]))
