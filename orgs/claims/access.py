"""Which claims a caller reads, and what it may know of their holders."""

from typing import Any, NamedTuple

from django.db.models import QuerySet

from core.arguments import storable
from core.caller import Caller
from core.errors import Forbidden, InvalidArgument, NotFound
from fernery.secrets import redact
from orgs import reach
from orgs.models import Claim
from orgs.reach import Place, Standing


class Holder(NamedTuple):
    name: str
    kind: str
    department: int | None = None
    parent: int | None = None


UNKNOWN_HOLDER = Holder("A project", "project")


def holders(standing: Standing) -> dict[int, Holder]:
    """By space. A project is known only to its people, so others are missing."""
    found = {place.space.pk: Holder(place.name, place.kind) for place in standing.places}
    rows = standing.organisation.departments.values_list("space", "name", "pk", "parent")
    return found | {space: Holder(name, "department", pk, up) for space, name, pk, up in rows}


def readable(standing: Standing) -> QuerySet[Claim]:
    return Claim.objects.filter(space__in=standing.space_ids)


def missing(what: str, uid: str) -> NotFound:
    return NotFound(f"There is no {what} {storable(uid)[:80]!r} that you can see.")


def with_id(rows: QuerySet[Any], uid: str) -> QuerySet[Any]:
    return rows.filter(uid=storable(uid))


def standing_for(caller: Caller, organisation_id: int | None, what: str, uid: str) -> Standing:
    """The caller in the organisation that something belongs to."""
    for standing in reach.standings(caller):
        if standing.organisation.pk == organisation_id:
            return standing
    raise missing(what, uid)


def in_organisation(caller: Caller, uid: str) -> tuple[Standing, Claim]:
    """Whether or not the caller reads it."""
    claim = with_id(Claim.objects.all(), uid).first()
    if claim is None:
        raise missing("claim", uid)
    return standing_for(caller, claim.organisation_id, "claim", uid), claim


def find_claim(caller: Caller, uid: str) -> tuple[Standing, Claim]:
    standing, claim = in_organisation(caller, uid)
    if claim.space_id not in standing.space_ids:
        raise missing("claim", uid)
    return standing, claim


def locked(claim: Claim) -> Claim:
    """The claim as it is now. Erasing waits for this lock, so no text of it is left behind."""
    if found := Claim.objects.select_for_update(no_key=True).filter(pk=claim.pk).first():
        return found
    raise missing("claim", claim.uid)


def find_place(standing: Standing, given: str | None) -> Place:
    """By id or whole name. By default the caller's department, or else the company."""
    places = standing.places
    company = [place for place in places if place.kind == "company"]
    if given is None:
        seats = (p for p in places if p.kind == "department" and p.pk == standing.department_id)
        return next(seats, company[0])
    found = [place for place in places if given in (place.uid, place.space.uid)]
    found = found or [place for place in places if reach.same_name(place.name, given)]
    found = found or (company if reach.same_name("company", given) else [])
    if not found:
        raise NotFound(f"You read no department or project named {given[:80]!r}.")
    if len(found) > 1:
        listed = ", ".join(f"{place.uid} (the {place.kind})" for place in found)
        raise InvalidArgument(f"to: that name is used twice. Give one of {listed}.")
    return found[0]


def require_person(standing: Standing, act: str) -> None:
    standing.require_writer()
    if standing.caller.agent_id:
        raise Forbidden(f"Only a person can {act}. Ask your owner to do it, or to use their key.")


def cleaned(text: str) -> str:
    return redact(text.strip())[0]
