"""An organisation's row orders the changes to it, so a check made under its lock stays true."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction

from core.caller import Caller
from memory.sql import fetch
from orgs import reach
from orgs.models import Organisation
from orgs.reach import Standing


def lock(organisation_ids: Iterable[int]) -> None:
    rows = Organisation.objects.filter(pk__in=list(organisation_ids)).order_by("pk")
    list(rows.select_for_update(no_key=True).values_list("pk"))


def hold_still(organisation_id: int) -> None:
    """Keep changes out until this transaction ends, without keeping out others that do the same."""
    fetch("SELECT 1 FROM orgs_organisation WHERE id = %(id)s FOR SHARE", {"id": organisation_id})


def require_account(caller: Caller) -> int:
    """The user of a caller that may manage organisations."""
    caller.require("manage")
    if caller.user_id is None or caller.agent_id or caller.collection is not None:
        raise reach.no_organisation(caller)
    return caller.user_id


@contextmanager
def changing(caller: Caller, org: str) -> Iterator[Standing]:
    """A transaction, and the caller's standing as it is once earlier changes have ended."""
    require_account(caller)
    with transaction.atomic():
        organisation = reach.standing(caller, org).organisation
        lock([organisation.pk])
        yield reach.standing(caller, organisation.uid)


@contextmanager
def managing(caller: Caller, org: str) -> Iterator[Standing]:
    with changing(caller, org) as standing:
        standing.require_manager()
        yield standing
