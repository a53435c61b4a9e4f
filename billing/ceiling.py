"""The free plan's ceiling.

A write that adds is counted at its very end, under a lock of its holder's that lasts until it
commits. So of two that race the second sees the first, and since the lock is taken after all
others, and only to count, it closes no cycle and a long ingest keeps nobody waiting.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count
from django.template.defaultfilters import pluralize
from django.urls import reverse

from accounts.models import User
from billing import plans
from billing.models import Holder, Plan
from core.errors import OverQuota
from memory import sql
from memory.writing import room
from orgs.models import Organisation

NEAR_SHARE = 0.9

_HOLDER = """
SELECT h.user_id, h.organisation_id, p.complimentary, p.status, p.failing_since FROM (
    SELECT id AS user_id, NULL::int8 AS organisation_id FROM accounts_user WHERE space_id = %(pk)s
    UNION ALL SELECT user_id, NULL FROM agents_app_agent WHERE space_id = %(pk)s
    UNION ALL SELECT NULL, id FROM orgs_organisation WHERE space_id = %(pk)s
    UNION ALL SELECT NULL, organisation_id FROM orgs_department WHERE space_id = %(pk)s
    UNION ALL SELECT NULL, organisation_id FROM orgs_project WHERE space_id = %(pk)s
) AS h LEFT JOIN LATERAL (
    SELECT * FROM billing_plan WHERE user_id = h.user_id
    UNION ALL SELECT * FROM billing_plan WHERE organisation_id = h.organisation_id
) AS p ON true
"""
_SPACES = """
SELECT space_id, id, NULL::int8 FROM accounts_user WHERE id = ANY(%(users)s::int8[])
UNION ALL SELECT space_id, user_id, NULL FROM agents_app_agent WHERE user_id = ANY(%(users)s)
UNION ALL SELECT space_id, NULL, id FROM orgs_organisation WHERE id = ANY(%(orgs)s::int8[])
UNION ALL SELECT space_id, NULL, organisation_id FROM orgs_department
    WHERE organisation_id = ANY(%(orgs)s)
UNION ALL SELECT space_id, NULL, organisation_id FROM orgs_project
    WHERE organisation_id = ANY(%(orgs)s)
"""
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(%(name)s, 0))"


class _Ids(NamedTuple):
    user_id: int | None
    organisation_id: int | None

    def spaces(self) -> list[int]:
        return list(_spaces([self]))

    def used(self) -> int:
        return room.taking_room(self.spaces()).count()


@dataclass(frozen=True, slots=True)
class Fill:
    used: int
    ceiling: int

    @property
    def is_full(self) -> bool:
        return self.used >= self.ceiling

    @property
    def is_near(self) -> bool:
        return self.used >= NEAR_SHARE * self.ceiling


def fills_of(holders: Sequence[Holder]) -> list[Fill]:
    """In two queries, however many they are."""
    ids = [_Ids(h.pk, None) if isinstance(h, User) else _Ids(None, h.pk) for h in holders]
    spaces, used = _spaces(ids), Counter[_Ids]()
    for space, count in room.taking_room(list(spaces)).values_list("space").annotate(Count("pk")):
        used[spaces[space]] += count
    return [Fill(used[each], settings.FREE_MEMORIES) for each in ids]


def fill_of(holder: Holder) -> Fill:
    return fills_of([holder])[0]


def admit(space_id: int, growth: int) -> None:
    if ids := _free_holder(space_id):
        lock(f"ceiling {ids.user_id} {ids.organisation_id}")
        _check(ids, ids.used() - growth, growth)


def expect(space_id: int, count: Callable[[], int]) -> None:
    if (ids := _free_holder(space_id)) and (growth := count()) > 0:
        _check(ids, ids.used(), growth)


def may_derive(space_id: int) -> bool:
    """Derived memories take no room but can be reworded, so they have an allowance of their own."""
    if not (ids := _free_holder(space_id)):
        return True
    derived = room.derived_statements(ids.spaces()).count()
    return derived < settings.FREE_MEMORIES or derived < ids.used()


def lock(name: str) -> None:
    """Until the transaction ends. Not a row's lock, which other work may take earlier."""
    sql.fetch(_LOCK, {"name": name})


def _spaces(holders: Sequence[_Ids]) -> dict[int, _Ids]:
    users = sql.array(each.user_id for each in holders if each.user_id)
    orgs = sql.array(each.organisation_id for each in holders if each.organisation_id)
    return {pk: _Ids(*ids) for pk, *ids in sql.fetch(_SPACES, {"users": users, "orgs": orgs})}


def _free_holder(space_id: int) -> _Ids | None:
    if not settings.BILLING:
        return None
    for *ids, complimentary, status, failing_since in sql.fetch(_HOLDER, {"pk": space_id}):
        plan = Plan(complimentary=complimentary, status=status, failing_since=failing_since)
        if plans.name_of(plan) == "free":
            return _Ids(*ids)
    return None


def _check(ids: _Ids, used: int, growth: int) -> None:
    if used + growth <= settings.FREE_MEMORIES:
        return
    if ids.organisation_id:
        uid = Organisation.objects.get(pk=ids.organisation_id).uid
        whose, who, path = "this organisation", "have an owner ", reverse("org_billing", args=[uid])
    else:
        whose, who, path = "this account, with its agents,", "", reverse("billing")
    raise OverQuota(
        f"The free plan holds {settings.FREE_MEMORIES:,} memories and {whose} has {used:,}, so "
        f"{growth:,} more {pluralize(growth, 'was,were')} not stored. Delete some, or {who}"
        f"subscribe at {settings.PUBLIC_URL}{path}. Reading, correcting and exporting still work."
    )
