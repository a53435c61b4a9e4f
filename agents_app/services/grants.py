"""Grants between an account's agents. A key makes, sees and revokes none wider than itself."""

from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.services.keys import key_deadline
from agents_app.callers import no_such_agent, paused
from agents_app.models import Agent, Grant
from agents_app.services.agents import agents_of, find_agent, pick
from agents_app.services.arguments import NewGrant
from agents_app.services.locking import lock_account
from agents_app.wire.recording import announce_change
from core import limits
from core.arguments import parse_arguments, storable
from core.audit import audit
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, TooLarge
from core.ids import bare_id


@transaction.atomic
def create_grant(
    *,
    caller: Caller,
    owner: str | Agent,
    grantee: str | Agent,
    permission: str,
    collection: str | None = None,
    expires_at: datetime | None = None,
) -> Grant:
    """Left out, the collection and the expiry are the caller's own.

    Granting the same again keeps the grant, and sets its expiry.
    """
    caller.require("manage")
    given = {
        "owner": owner.uid if isinstance(owner, Agent) else owner,
        "grantee": grantee.uid if isinstance(grantee, Agent) else grantee,
        "permission": permission,
        "collection": collection,
        "expires_at": expires_at,
    }
    wanted = parse_arguments(NewGrant, given)
    deadline = key_deadline(caller)
    _refuse_wider(wanted, caller, deadline)
    lock_account(caller.user_id)
    giver, holder = find_agent(caller, wanted.owner), find_agent(caller, wanted.grantee)
    if giver == holder:
        raise InvalidArgument("A grant joins two agents. An agent needs none for itself.")
    between = Grant.objects.filter(owner=giver, grantee=holder)
    # With them go their offers, which must not come back to life.
    between.filter(expires_at__lte=timezone.now()).delete()
    terms = {"permission": wanted.permission, "collection": wanted.collection or caller.collection}
    grant = between.filter(**terms).first()
    if grant is None and between.count() >= limits.GRANTS_BETWEEN:
        raise TooLarge(
            f"One agent may hold at most {limits.GRANTS_BETWEEN:,} grants from another. "
            "Revoke some, or grant every collection."
        )
    if grant and not list_grants(caller).filter(pk=grant.pk).exists():
        raise Conflict("This is already granted, for longer than this key could grant it.")
    grant = grant or Grant(owner=giver, grantee=holder, **terms)
    grant.expires_at = wanted.expires_at or deadline
    grant.save()
    _audit("grant.made", grant, caller)
    announce_change(giver.user_id)
    return grant


def list_grants(caller: Caller) -> QuerySet[Grant]:
    """Those in force, newest first."""
    caller.require("manage")
    grants = Grant.objects.in_force().filter(owner__user=caller.user_id or 0)
    if caller.collection is not None:
        grants = grants.filter(collection=caller.collection)
    if deadline := key_deadline(caller):
        grants = grants.filter(expires_at__lte=deadline)
    return grants.select_related("owner", "grantee").order_by("-pk")


def get_grant(caller: Caller, uid: str) -> Grant:
    if grant := list_grants(caller).filter(uid=bare_id(storable(uid))).first():
        return grant
    raise NotFound("There is no such grant: it may have expired or been revoked.")


@transaction.atomic
def revoke_grant(*, caller: Caller, uid: str) -> Grant:
    lock_account(caller.user_id)
    grant = get_grant(caller, uid)
    end_grant(grant, caller=caller)
    return grant


@transaction.atomic
def end_grant(grant: Grant, *, caller: Caller | None = None) -> None:
    """At once, with the offers made under it. With no caller, it is the operator's doing."""
    lock_account(grant.owner.user_id)
    Grant.objects.filter(pk=grant.pk).delete()
    _audit("grant.revoked", grant, caller)
    announce_change(grant.owner.user_id)


def grants_held(caller: Caller) -> QuerySet[Grant]:
    """The grants in force that the calling agent holds."""
    return Grant.objects.in_force().filter(grantee=caller.agent_id or 0)


def addressee(caller: Caller, name_or_id: str) -> Agent:
    """One of the account's agents, whether or not the caller may know of it: see `granted`."""
    return pick(agents_of(caller.user_id), name_or_id)


def granted(caller: Caller, owner: Agent, permission: str, *, named: str) -> list[Grant]:
    """The caller's grants of one permission from `owner`, whom it `named` so; at least one."""
    held = list(grants_held(caller).filter(owner=owner))
    if owner.pk == caller.agent_id:
        raise InvalidArgument(f"You are {owner.name!r}. Use memory_recall for your own memory.")
    if not held:
        raise no_such_agent(named)
    if not (fitting := [grant for grant in held if grant.permission == permission]):
        raise Forbidden(
            f"The agent {owner.name!r} has granted you '{held[0].permission}', not '{permission}'. "
            "Its owner can add that grant."
        )
    if owner.paused_at:
        raise paused(owner.name)
    return fitting


def drop_expired_grants() -> None:
    Grant.objects.filter(expires_at__lte=timezone.now()).delete()


def _audit(action: str, grant: Grant, caller: Caller | None) -> None:
    verb = "ask" if grant.permission == Grant.Permission.READ else "offer to"
    within = f", in {grant.collection}" if grant.collection else ""
    audit(
        action,
        user_id=grant.owner.user_id,
        subject=f"{grant.grantee.name} may {verb} {grant.owner.name}{within}",
        actor="" if caller else "An operator",
        caller=caller,
    )


def _refuse_wider(wanted: NewGrant, caller: Caller, deadline: datetime | None) -> None:
    if caller.collection is not None and wanted.collection not in (None, caller.collection):
        raise Forbidden(f"This key can grant only the collection {caller.collection!r}.")
    if deadline and wanted.expires_at and wanted.expires_at > deadline:
        raise Forbidden(f"This key cannot grant beyond its own expiry, {deadline.isoformat()}.")
