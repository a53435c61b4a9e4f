"""Finding the spaces of organisations: by name, for a visit, and who answers for one."""

from collections.abc import Iterable
from dataclasses import replace

from django.db.models import Q

from core.caller import Caller
from core.errors import InvalidArgument, NotFound
from core.ids import bare_id
from core.pages import url_in
from core.visits import Destination, Level, Visit
from memory.models import Space
from orgs import reach
from orgs.models import Membership, Role
from orgs.reach import MANAGERS, Place, same_name

COMPANY = "company"
ICONS = {"company": "building-2", "department": "users", "project": "folder-kanban"}
_NAMES_LISTED = 20


def find_place(caller: Caller, given: str, org: str | None = None) -> Place:
    """One that the caller reads, by its id, its space's id, or its whole name in any case."""
    places = reach.standing(caller, org).places if org else reach.places(caller)
    if not places:
        raise reach.no_organisation(caller)
    found = [each for each in places if bare_id(given) in (each.uid, each.space.uid)] or [
        each
        for each in places
        if same_name(each.name, given) or (each.kind == COMPANY and same_name(COMPANY, given))
    ]
    if not found:
        names = ", ".join(repr(each.name) for each in places[:_NAMES_LISTED])
        raise NotFound(f"to: you read no space named {given[:80]!r}. You read {names}.")
    if len(found) > 1:
        listed = " or ".join(f"{each.uid} ({each.label})" for each in found[:_NAMES_LISTED])
        raise InvalidArgument(f"to: {given[:80]!r} could be several spaces. Give an id: {listed}.")
    return found[0]


def address_of(place: Place) -> str:
    if place.kind == COMPANY:
        return url_in(None, "org", place.organisation_uid)
    return url_in(None, f"org_{place.kind}", place.organisation_uid, place.uid)


def names_of(space_ids: Iterable[int]) -> dict[int, str]:
    """The name of the company, department or project that has each space."""
    rows = Space.objects.filter(pk__in=list(space_ids)).values_list(
        "pk", "organisation__name", "department__name", "project__name"
    )
    return {pk: next(filter(None, names), "") for pk, *names in rows}


def visit(caller: Caller, space_uid: str) -> Visit | None:
    place = next((each for each in reach.places(caller) if each.space.uid == space_uid), None)
    if place is None:
        return None
    within = "" if place.kind == COMPANY else f"{place.organisation_name} / "
    return Visit(
        caller=replace(caller, space=place.space, shared=(), owners={}, organisations=()),
        label=within + place.name,
        back=address_of(place),
        level=_level(place),
        kind="organisation" if place.kind == COMPANY else place.kind,
        icon=ICONS[place.kind],
    )


def destinations(caller: Caller) -> list[Destination]:
    return [
        Destination(
            space=place.space,
            label=place.name,
            group=place.organisation_name,
            icon=ICONS[place.kind],
            level=_level(place),
        )
        for place in (reach.places(caller) if caller.organisations else [])
    ]


def answering_user(space_id: int) -> int | None:
    """The longest-standing owner of the space's organisation."""
    holders = Space.objects.filter(pk=space_id).values_list(
        "organisation", "department__organisation", "project__organisation"
    )
    its = Q(organisation__in=[pk for row in holders for pk in row if pk])
    owners = Membership.objects.filter(its, role=Role.OWNER)
    in_order = owners.order_by("-user__is_active", "joined_at", "pk")
    return in_order.values_list("user", flat=True).first()


def _level(place: Place) -> Level:
    """Nobody adds to such a space but by sharing, so that all in it has an origin."""
    return Level.TEND if place.role in MANAGERS else Level.READ
