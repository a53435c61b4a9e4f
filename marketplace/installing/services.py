"""Installing, updating and reviewing. Each needs an account's own key, never an agent's."""

from dataclasses import dataclass

from django.db import transaction

from agents_app.services.locking import lock_account
from core.caller import Caller
from core.errors import Conflict, InvalidArgument
from marketplace.access import account_of, visible_listing
from marketplace.installing import changes, skills
from marketplace.installing.arguments import Verdict, Wanted
from marketplace.installing.differences import Difference, Held, differences, holdings
from marketplace.installing.finding import find_installation, offered_release
from marketplace.installing.labels import origin_of
from marketplace.installing.locking import locked, require_idle
from marketplace.models import Installation, InstalledItem, Listing, Release
from marketplace.publishing.sources import owner_of
from skills.format import FileDiff
from skills.services import activate_skill


@dataclass(frozen=True, slots=True)
class Update:
    release: Release
    notes: list[tuple[int, str]]
    """What the publisher said of each version since the installed one, newest first."""
    items: list[Difference]
    files: list[FileDiff]


def install(*, caller: Caller, listing: str, wanted: Wanted) -> Installation:
    """Installing again changes nothing, unless the first attempt failed."""
    user_id = _writer(caller)
    release = offered_release(user_id, visible_listing(user_id, listing).pk, wanted.version)
    space = owner_of(caller, wanted.agent).space
    is_skill = release.listing.kind == Listing.Kind.SKILL
    blank = Installation(
        listing=release.listing,
        user_id=user_id,
        space_id=caller.space.pk if is_skill else space.pk,
        title=release.listing.title,
        handle=release.listing.publisher.handle,
        origin=origin_of(release.listing),
    )
    if is_skill:
        made = _install_skill(caller, blank, release, wanted.agent)
    else:
        made = _install_memories(caller, blank, release, wanted.agent)
    return find_installation(caller, made.uid)


def preview_update(caller: Caller, installation: Installation) -> Update:
    caller.require("read")
    _require_arrived(installation)
    release = offered_release(installation.user_id, installation.listing_id)
    since = release.listing.releases.filter(number__gt=installation.version).exclude(notes="")
    notes = list(since.order_by("-number").values_list("number", "notes"))
    if release.number == installation.version:
        # Its items are fewer if the publisher erased some, but these copies are the receiver's.
        return Update(release, notes, [], [])
    if installation.skill:
        return Update(release, notes, [], skills.file_differences(installation.skill, release))
    return Update(release, notes, differences(installation, release), [])


def update(*, caller: Caller, uid: str, version: int) -> Installation:
    """To `version`, whose differences were shown, and only while it is the newest."""
    _writer(caller)
    caller.require("delete")
    installation = find_installation(caller, uid)
    _require_arrived(installation)
    if installation.version == version:
        return installation
    if installation.skill:
        with locked(installation) as (_, fresh):
            release = offered_release(fresh.user_id, fresh.listing_id, version)
            skills.take_skill(caller, fresh, release)
    else:
        change = changes.Taking(version)
        changes.carry_out(installation, change, changes.prepared(installation, change))
    return find_installation(caller, uid)


def rules_to_review(caller: Caller, installation: Installation) -> list[Held]:
    """Those that wait, and then those that were declined."""
    caller.require("read")
    return [each for state in InstalledItem.Review for each in holdings(installation, review=state)]


def review(*, caller: Caller, uid: str, verdict: Verdict) -> Installation:
    _writer(caller)
    installation = find_installation(caller, uid)
    _require_arrived(installation)
    if installation.skill:
        _review_skill(caller, installation, verdict)
    elif verdict.action == "accept":
        change = changes.Accepting(verdict.version, verdict.rules)
        changes.carry_out(installation, change, changes.prepared(installation, change))
    else:
        with locked(installation) as (_, fresh):
            require_idle(fresh)
            chosen = changes.under_review(fresh, verdict.version, verdict.rules)
            rows = fresh.items.filter(pk__in=[held.row.pk for held in chosen])
            rows.update(review=InstalledItem.Review.DECLINED)
    return find_installation(caller, uid)


def _writer(caller: Caller) -> int:
    user_id = account_of(caller)
    caller.require("write")
    return user_id


def _require_arrived(installation: Installation) -> None:
    if not installation.version:
        raise Conflict("It has not finished installing. Wait, or if that failed, install it again.")


def _install_memories(
    caller: Caller, blank: Installation, release: Release, agent: str | None
) -> Installation:
    if (known := _known(blank)) and (known.version or known.is_busy):
        return known
    change = changes.Taking(release.number)
    indexer = changes.prepared(blank, change)
    with transaction.atomic():
        # Orders this with a second click, and with deleting the agent.
        lock_account(blank.user_id)
        owner_of(caller, agent)
        if (known := _known(blank)) and (known.version or known.is_busy):
            return known
        if known is None:
            _hold_listing(blank, release)
            blank.save()
        changes.carry_out(known or blank, change, indexer)
    return known or blank


@transaction.atomic
def _install_skill(
    caller: Caller, blank: Installation, release: Release, agent: str | None
) -> Installation:
    _hold_listing(blank, release)
    installation = _known(blank) or blank
    if installation.skill is None:
        skills.take_skill(caller, installation, release)
    if agent and installation.skill:
        skills.give_skill(caller, installation.skill, agent)
    return installation


def _known(blank: Installation) -> Installation | None:
    return Installation.objects.filter(listing=blank.listing_id, space=blank.space_id).first()


def _hold_listing(blank: Installation, release: Release) -> None:
    """So that it is not deleted before the row that points at it is committed."""
    list(Listing.objects.filter(pk=release.listing_id).select_for_update(no_key=True))
    offered_release(blank.user_id, release.listing_id, release.number)


def _review_skill(caller: Caller, installation: Installation, verdict: Verdict) -> None:
    if verdict.rules or verdict.action == "decline":
        raise InvalidArgument("A skill is accepted whole. To decline it, uninstall it.")
    with locked(installation) as (_, fresh):
        changes.require_version(fresh, verdict.version)
        if skill := fresh.skill:
            activate_skill(caller=caller, skill=skill, version=skill.version)
