"""What a caller reads, writes and manages in its organisations. Every check starts here.

Reach follows from ids alone: a seat in a department, what lies beneath it, and projects. A role
says what may be changed, and never widens what is read.
"""

from dataclasses import dataclass, replace
from typing import Literal

from core.caller import Caller, SpaceRef
from core.errors import Forbidden, InvalidArgument, NotFound
from memory.sql import fetch
from orgs.models import Membership, Organisation, Role

Kind = Literal["company", "department", "project"]
MANAGERS = (Role.OWNER, Role.ADMIN)

_PERSONS_SEATS = """
SELECT id AS member, organisation_id, role, department_id
FROM orgs_membership WHERE user_id = (SELECT %(id)s::int8)
"""
_AGENTS_SEATS = """
SELECT NULL::int8 AS member, m.organisation_id, m.role, a.department_id
FROM orgs_assignment a JOIN orgs_membership m ON m.id = a.membership_id
WHERE a.agent_id = (SELECT %(id)s::int8) AND a.department_id IS NOT NULL
"""
# Every request waits for this, and planning it takes far longer than running it. The sub-select
# hides the id from the planner, which then finds nothing to gain by planning each call anew.
_PLACES = """
WITH RECURSIVE seat AS ({seats}), tree AS (
    SELECT d.organisation_id, d.id, d.uid, d.name, d.space_id
    FROM seat JOIN orgs_department d ON d.id = seat.department_id
    UNION
    SELECT d.organisation_id, d.id, d.uid, d.name, d.space_id
    FROM tree JOIN orgs_department d ON d.parent_id = tree.id
)
SELECT p.kind, p.id, p.uid, p.name, p.space_id,
       (SELECT uid FROM memory_space WHERE id = p.space_id), o.id, o.uid, o.name, seat.role
FROM seat JOIN orgs_organisation o ON o.id = seat.organisation_id, LATERAL (
    SELECT 'company' AS kind, o.id, o.uid, o.name, o.space_id
    UNION ALL
    SELECT 'department', id, uid, name, space_id FROM tree WHERE organisation_id = o.id
    UNION ALL
    SELECT 'project', j.id, j.uid, j.name, j.space_id
    FROM orgs_membership_projects mp JOIN orgs_project j ON j.id = mp.project_id
    WHERE mp.membership_id = seat.member
) p
ORDER BY o.id, p.kind, p.id
"""
_OF_A_PERSON, _OF_AN_AGENT = (_PLACES.format(seats=s) for s in (_PERSONS_SEATS, _AGENTS_SEATS))


@dataclass(frozen=True, slots=True)
class Place:
    """The company, a department or a project, as one reader of its space sees it."""

    kind: Kind
    pk: int
    uid: str
    name: str
    space: SpaceRef
    organisation_id: int
    organisation_uid: str
    organisation_name: str
    role: str
    """The reader's; for an agent, its owner's."""

    @property
    def writable(self) -> bool:
        return self.role != Role.VIEWER

    @property
    def label(self) -> str:
        if self.kind == "company":
            return self.name
        return f"{self.name}, {self.kind} of {self.organisation_name}"


@dataclass(frozen=True, slots=True)
class Standing:
    """A caller in one organisation."""

    caller: Caller
    membership: Membership
    """For an agent, its owner's."""
    department_id: int | None
    """Where the caller sits; for an agent, where it was assigned."""
    places: tuple[Place, ...]

    @property
    def organisation(self) -> Organisation:
        return self.membership.organisation

    @property
    def role(self) -> str:
        return self.membership.role

    @property
    def writes(self) -> bool:
        return self.role != Role.VIEWER

    @property
    def manages(self) -> bool:
        return self.role in MANAGERS and self.caller.agent_id is None

    @property
    def owns(self) -> bool:
        return self.manages and self.role == Role.OWNER

    @property
    def space_ids(self) -> set[int]:
        return {place.space.pk for place in self.places}

    @property
    def department_ids(self) -> set[int]:
        return {place.pk for place in self.places if place.kind == "department"}

    def require_writer(self) -> None:
        if not self.writes:
            raise Forbidden("A viewer can only read. Ask an admin for the role of member.")

    def require_manager(self) -> None:
        if not self.manages:
            raise Forbidden("Only an owner or admin of the organisation can do this.")

    def require_owner(self) -> None:
        if not self.owns:
            raise Forbidden("Only an owner of the organisation can do this.")


def places_of(user_id: int, agent_id: int | None = None) -> list[Place]:
    rows = fetch(_OF_AN_AGENT if agent_id else _OF_A_PERSON, {"id": agent_id or user_id})
    return [
        Place(kind, pk, uid, name, SpaceRef(space, space_uid), *whose)
        for kind, pk, uid, name, space, space_uid, *whose in rows
    ]


def places(caller: Caller) -> list[Place]:
    """Every space of an organisation that the caller reads, as of now."""
    if caller.user_id is None or caller.collection is not None:
        return []
    return places_of(caller.user_id, caller.agent_id)


def widen(caller: Caller) -> Caller:
    found = [] if caller.is_unaffiliated else places(caller)
    if not found:
        return caller
    others = [place for place in found if place.space not in caller.readable]
    return replace(
        caller,
        shared=(*caller.shared, *(place.space for place in others)),
        owners={**caller.owners, **{place.space.uid: place.label for place in others}},
        organisations=tuple(dict.fromkeys(place.organisation_id for place in found)),
    )


def belongs(caller: Caller) -> bool:
    """For a tool's `applies`."""
    return bool(caller.organisations)


def standings(caller: Caller) -> list[Standing]:
    found = places(caller)
    members = Membership.objects.filter(
        user=caller.user_id, organisation__in={place.organisation_id for place in found}
    )
    seats = {}
    if caller.agent_id:
        assigned = members.filter(assignments__agent=caller.agent_id)
        seats = dict(assigned.values_list("pk", "assignments__department"))
    return [
        Standing(
            caller,
            member,
            seats.get(member.pk) if caller.agent_id else member.department_id,
            tuple(place for place in found if place.organisation_id == member.organisation_id),
        )
        for member in members.select_related("organisation").order_by("organisation")
    ]


def standing(caller: Caller, organisation: str | None = None) -> Standing:
    """The caller in the organisation of this id or whole name; with None, in its only one."""
    held = standings(caller)
    if organisation is not None:
        by_id = [each for each in held if each.organisation.uid == organisation]
        held = by_id or [each for each in held if same_name(each.organisation.name, organisation)]
        if not held:
            raise NotFound(f"You are in no organisation named {organisation[:80]!r}.")
    if not held:
        raise no_organisation(caller)
    if len(held) > 1:
        listed = ", ".join(f"{s.organisation.name!r} ({s.organisation.uid})" for s in held)
        raise InvalidArgument(f"organisation: give the id of one of {listed}.")
    return held[0]


def no_organisation(caller: Caller) -> NotFound | Forbidden:
    if caller.collection is not None:
        return Forbidden("A key confined to a collection has no part in organisations.")
    if caller.agent_id:
        return NotFound("This agent is in no organisation. An admin can assign it a department.")
    return NotFound("You are in no organisation. Make one, or accept an invitation.")


def same_name(name: str, given: str) -> bool:
    return name.casefold() == given.strip().casefold()
