"""Who sees which listing. Membership is read on every request, so leaving holds at once."""

import re

from django.db.models import Q, QuerySet

from accounts.models import User
from core.caller import Caller
from core.errors import Forbidden, NotFound
from core.ids import ID_LENGTH, bare_id
from marketplace.models import Listing
from orgs.models import Membership

Viewer = User | int | None
"""An account, its primary key, or None for someone who is not signed in."""

_ID = re.compile(rf"[a-z2-7]{{{ID_LENGTH}}}")
_PUBLISHED = Q(status=Listing.Status.PUBLISHED)


def listed(viewer: Viewer) -> QuerySet[Listing]:
    """What lists, searches and counts may cover. An unlisted listing is in none of them."""
    return _listings().filter(_PUBLISHED & _audience(viewer), publisher__user__is_active=True)


def visible_listing(viewer: Viewer, uid: str) -> Listing:
    """One that the viewer may open. A publisher sees their own in any status; see `on_offer`."""
    reached = _audience(viewer) | Q(visibility=Listing.Visibility.UNLISTED)
    seen = _PUBLISHED & reached & Q(publisher__user__is_active=True)
    if viewer is not None:
        seen |= Q(publisher__user=viewer)
    uid = bare_id(uid)
    if _ID.fullmatch(uid) and (listing := _listings().filter(seen, uid=uid).first()):
        return listing
    raise NotFound("There is no such listing.")


def on_offer(listing: Listing) -> bool:
    """Whether its contents may be handed out."""
    return listing.status == Listing.Status.PUBLISHED and listing.latest_id is not None


def own_listing(caller: Caller, uid: str) -> Listing:
    listing = visible_listing(account_of(caller), uid)
    if listing.publisher.user_id != caller.user_id:
        raise Forbidden("Only its publisher can change a listing.")
    return listing


def account_of(caller: Caller) -> int:
    """The marketplace is for people: no agent's key, and no key confined to a collection."""
    caller.require("manage")
    if caller.user_id is None or caller.agent_id is not None or caller.collection is not None:
        raise Forbidden("The marketplace needs an account's own key, confined to no collection.")
    return caller.user_id


def _listings() -> QuerySet[Listing]:
    return Listing.objects.select_related("publisher", "latest", "organisation")


def _audience(viewer: Viewer) -> Q:
    public = Q(visibility=Listing.Visibility.PUBLIC)
    if viewer is None:
        return public
    return public | Q(
        organisation__in=Membership.objects.filter(user=viewer).values("organisation")
    )
