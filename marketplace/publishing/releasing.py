"""Previewing and publishing. What is published is what was previewed, or nothing is."""

from dataclasses import asdict, dataclass

from django.db import IntegrityError, transaction
from django.utils import timezone

from core import limits
from core.caller import Caller
from core.errors import Conflict, Forbidden
from marketplace.access import account_of, own_listing
from marketplace.models import Item, Listing, Publisher, Release
from marketplace.publishing.arguments import Confirmed, Proposal
from marketplace.publishing.checking import Leak, leaks_of, refuse_leaks
from marketplace.publishing.drafts import Draft, handle_taken, make_draft
from marketplace.quality.consistency import Consistency
from marketplace.quality.meanings import consistency_of
from memory.models import Collection


@dataclass(frozen=True, slots=True)
class Preview:
    draft: Draft
    leaks: list[Leak]
    """With any, publishing is refused."""
    consistency: Consistency | None
    left_out: int
    """Current facts and rules of the selection that are not marked."""


def preview(*, caller: Caller, proposal: Proposal, listing: str | None = None) -> Preview:
    draft = make_draft(caller, proposal, listing)
    _admit(account_of(caller), draft)
    unmarked = draft.selection.markable().filter(impersonal=False).count() if draft.selection else 0
    return Preview(draft, leaks_of(draft), consistency_of(draft.pieces), unmarked)


def publish(*, caller: Caller, proposal: Confirmed, listing: str | None = None) -> Listing:
    """A new listing or, with `listing`, its next version. That also offers it again."""
    user_id = account_of(caller)
    # The scan and the measure are slow, so they run before any lock is taken.
    seen = _as_previewed(caller, proposal, listing)
    refuse_leaks(leaks_of(seen), "published")
    consistency = consistency_of(seen.pieces)
    with transaction.atomic():
        if seen.selection:
            # As every write does, so that no memory is erased between being read and being stored.
            holder = Collection.objects.filter(pk=seen.selection.collection.pk)
            list(holder.select_for_update(no_key=True))
        publisher = _locked_publisher(user_id, seen)
        if seen.listing:
            list(Listing.objects.filter(pk=seen.listing.pk).select_for_update(no_key=True))
        draft = _as_previewed(caller, proposal, listing)
        _admit(user_id, draft)
        return _store(publisher, draft, consistency)


def unpublish(*, caller: Caller, uid: str) -> Listing:
    """Nobody can find or install it any more. Installed copies stay."""
    row = Listing.objects.filter(pk=own_listing(caller, uid).pk, status=Listing.Status.PUBLISHED)
    row.update(status=Listing.Status.UNPUBLISHED)
    return own_listing(caller, uid)


@transaction.atomic
def delete_listing(*, caller: Caller, uid: str) -> None:
    """With its versions, ratings and reports. Installed copies stay."""
    caller.require("delete")
    row = Listing.objects.filter(pk=own_listing(caller, uid).pk).select_for_update()
    for listing in row:
        if listing.status == Listing.Status.TAKEN_DOWN:
            raise Forbidden(
                "A listing that was taken down is kept as the moderators' record. Erasing its "
                "memories, or your account, erases its contents."
            )
        listing.delete()


def _as_previewed(caller: Caller, proposal: Confirmed, listing: str | None) -> Draft:
    draft = make_draft(caller, proposal, listing)
    if draft.digest != proposal.digest:
        raise Conflict(
            "What would be published is no longer what was previewed, so nothing was. "
            "Look at the new preview."
        )
    return draft


def _admit(user_id: int, draft: Draft) -> None:
    others = Listing.objects.filter(publisher__user=user_id)
    others = others.exclude(pk=draft.listing.pk) if draft.listing else others
    removed = others.filter(status=Listing.Status.TAKEN_DOWN)
    banned = Item.objects.filter(release__in=removed.values("latest"), path__in=["", "SKILL.md"])
    same_text = not set(banned.values_list("text", flat=True)).isdisjoint(
        piece.text for piece in draft.pieces
    )
    if same_text or (draft.skill and removed.filter(skill=draft.skill).exists()):
        raise Forbidden("This holds contents of a listing that a moderator took down.")
    if others.filter(title__iexact=draft.details.title).exists():
        raise Conflict("title: you have a listing of that title. Publish a new version of it.")
    if others.count() >= limits.LISTINGS:
        raise Conflict(f"An account has at most {limits.LISTINGS} listings. Delete one first.")
    if draft.version > limits.LISTING_VERSIONS:
        raise Conflict(f"A listing has at most {limits.LISTING_VERSIONS} versions.")


def _locked_publisher(user_id: int, draft: Draft) -> Publisher:
    try:
        return Publisher.objects.update_or_create(
            {"name": draft.publisher_name},
            create_defaults={"name": draft.publisher_name, "handle": draft.handle},
            user_id=user_id,
        )[0]
    except IntegrityError:
        raise handle_taken(draft.handle) from None


def _store(publisher: Publisher, draft: Draft, consistency: Consistency | None) -> Listing:
    version, is_new = draft.version, any(draft.changes)
    listing = draft.listing or Listing(publisher=publisher)
    for name, value in asdict(draft.details).items():
        setattr(listing, name, value)
    listing.organisation, listing.skill = draft.organisation, draft.skill
    listing.status = Listing.Status.PUBLISHED.value
    if draft.selection:
        listing.space_id = draft.selection.collection.space_id
        listing.collection = draft.selection.collection.name
        listing.topics = [topic.uid for topic in draft.selection.topics]
    listing.save()
    if is_new:
        listing.latest = _release(listing, version, draft, consistency)
        listing.updated_at = timezone.now()
        listing.save(update_fields=["latest", "updated_at"])
    elif draft.notes:
        Release.objects.filter(pk=listing.latest_id or 0).update(notes=draft.notes)
    return listing


def _release(
    listing: Listing, number: int, draft: Draft, consistency: Consistency | None
) -> Release:
    release = Release(
        listing=listing, number=number, notes=draft.notes, teasers=draft.teasers, **draft.counts
    )
    if consistency:
        release.consistency = consistency.score
        release.conflicting = len(consistency.conflicting)
        release.repeating = len(consistency.repeating)
    release.save()
    Item.objects.bulk_create(
        Item(
            release=release,
            key=piece.key,
            type=piece.type,
            title=piece.title,
            text=piece.text,
            tags=list(piece.tags),
            path=piece.path,
            memory=piece.memory,
        )
        for piece in draft.pieces
    )
    return release
