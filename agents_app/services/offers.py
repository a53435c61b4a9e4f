"""Hand-offs: one agent offers a memory, and only the other's answer writes anything."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from agents_app.callers import paused
from agents_app.models import Agent, Grant, Offer
from agents_app.models.offers import Offers
from agents_app.services.grants import addressee, granted
from agents_app.services.locking import lock_account
from agents_app.wire.recording import announce_change, name_targets
from core import limits
from core.arguments import storable
from core.caller import Caller
from core.errors import Conflict, Forbidden, NotFound, TooLarge
from core.events import announce
from core.ids import bare_id
from fernery.secrets import redact
from memory.access import no_such_memory, readable_collection
from memory.models import Collection, Memory
from memory.rendering import one_line
from memory.shapes import Added
from memory.writing.copying import copy_memory
from memory.writing.session import locate

DEFAULT_DAYS = 7


def open_offers(user_id: int | None) -> Offers:
    """Those that wait for any of an account's agents, newest first."""
    return _with_parties(Offer.objects.open().filter(grant__owner__user=user_id or 0))


def received_offers(caller: Caller) -> Offers:
    """Made to the calling agent, or to any agent of an account that manages; answered ones too."""
    offers = Offer.objects.alive().filter(grant__owner__user=caller.user_id or 0)
    if caller.agent_id is None:
        caller.require("manage")
    else:
        offers = offers.filter(grant__owner=caller.agent_id)
    if caller.collection is not None:
        offers = offers.filter(collection=caller.collection)
    return _with_parties(offers)


def sent_offers(caller: Caller) -> Offers:
    offers = Offer.objects.alive().filter(grant__grantee=caller.agent_id or 0)
    if caller.collection is not None:
        offers = offers.filter(memory__collection__name=caller.collection)
    return _with_parties(offers)


@transaction.atomic
def offer_memory(
    *,
    caller: Caller,
    agent: str,
    memory: str,
    note: str = "",
    collection: str | None = None,
    days: float = DEFAULT_DAYS,
) -> Offer:
    """Offering the same again, while the first is open, renews that one."""
    if caller.agent_id is None:
        raise Forbidden("Only an agent can offer a memory. Call this with an agent's key.")
    lock_account(caller.user_id)
    recipient = addressee(caller, agent)
    name_targets(recipient)
    grants = granted(caller, recipient, Grant.Permission.OFFER, named=agent)
    original = _hold(caller, memory)
    asked = readable_collection(caller, collection)
    grant, into = _way_in(recipient, grants, asked, original.collection.name)
    terms = {"grant": grant, "memory": original, "collection": into}
    offer = Offer.objects.filter(status=Offer.Status.OPEN, **terms).first() or Offer(**terms)
    waiting = Offer.objects.open().filter(grant__owner=recipient, grant__grantee=caller.agent_id)
    if waiting.exclude(pk=offer.pk).count() >= limits.OPEN_OFFERS:
        raise TooLarge(
            f"{recipient.name!r} has {limits.OPEN_OFFERS:,} offers of yours to answer, which is "
            "the most. Offer more once it has."
        )
    offer.note = redact(one_line(note))[0][: limits.OFFER_NOTE_CHARS]
    offer.expires_at = timezone.now() + timedelta(days=days)
    is_new = offer.pk is None
    offer.save()
    if not Offer.objects.open().filter(pk=offer.pk).exists():
        raise Conflict(f"The memory {original.uid} is not current. Offer one that is.")
    if is_new:
        _announce("offer.made", offer)
    announce_change(recipient.user_id)
    return offer


@transaction.atomic
def resolve_offer(*, caller: Caller, uid: str, accept: bool) -> tuple[Offer, Added | None]:
    """The answered offer, and what became of the copy if it was accepted."""
    mine = received_offers(caller)
    lock_account(caller.user_id)
    offer = mine.filter(uid=bare_id(storable(uid))).first()
    if offer is None:
        raise _no_such_offer(uid)
    name_targets(offer.sender)
    if offer.status != Offer.Status.OPEN:
        raise Conflict(f"This offer was already {offer.status}.")
    added = _copy(caller, offer) if accept else None
    offer.status = Offer.Status.ACCEPTED if accept else Offer.Status.DECLINED
    offer.resolved_at = timezone.now()
    # The row is taken after the collections, as an erasure takes it; one may just have done so.
    row = Offer.objects.filter(pk=offer.pk)
    if not row.update(status=offer.status, resolved_at=offer.resolved_at):
        raise _no_such_offer(uid)
    _announce("offer.resolved", offer)
    announce_change(offer.recipient.user_id)
    return offer, added


def erase_offers(memory_pks: Sequence[int]) -> None:
    Offer.objects.filter(memory__in=memory_pks).delete()


def drop_expired_offers() -> None:
    Offer.objects.filter(expires_at__lte=timezone.now()).delete()


def _announce(event: str, offer: Offer) -> None:
    data = {"id": offer.uid, "sender": offer.sender.uid, "status": offer.status}
    announce(event, space_id=offer.recipient.space_id, collection=offer.collection, data=data)


def _with_parties(offers: Offers) -> Offers:
    return offers.select_related("grant__owner", "grant__grantee", "memory").order_by("-pk")


def _no_such_offer(uid: str) -> NotFound:
    return NotFound(
        f"No offer has the id {uid[:80]!r}. It may have expired, or gone with its memory or its "
        "grant. memory_offers lists those that are open."
    )


def _hold(caller: Caller, uid: str) -> Memory:
    """One of the caller's own memories, which cannot be erased before this transaction ends."""
    pk, held_in = locate(replace(caller, shared=()), uid)
    holder = Collection.objects.filter(space=caller.space.pk, name=held_in)
    list(holder.select_for_update(no_key=True))
    if memory := Memory.objects.select_related("collection").filter(pk=pk).first():
        return memory
    raise no_such_memory(uid)


def _way_in(
    recipient: Agent, grants: list[Grant], asked: str | None, own: str
) -> tuple[Grant, str]:
    """The grant to offer under, and the recipient's collection: by default, the memory's own."""
    by_collection = {grant.collection: grant for grant in grants}
    into = asked or own
    if grant := by_collection.get(into) or by_collection.get(None):
        return grant, into
    if asked is None and len(grants) == 1:
        return grants[0], str(grants[0].collection)
    if asked is not None:
        raise Forbidden(f"{recipient.name!r} takes no offers of yours for {asked!r}.")
    names = ", ".join(sorted(map(repr, by_collection))[:10])
    raise Forbidden(f"{recipient.name!r} takes your offers only for {names}. Name a `collection`.")


def _copy(caller: Caller, offer: Offer) -> Added:
    if offer.sender.paused_at:
        raise paused(offer.sender.name)
    into = Caller(offer.recipient.space.ref, user_id=caller.user_id, agent_id=offer.recipient.pk)
    return copy_memory(
        original=offer.memory,
        into=into,
        origin=offer.sender.name,
        collection=offer.collection,
    )
