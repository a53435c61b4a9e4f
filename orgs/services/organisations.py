"""Founding, renaming and erasing an organisation."""

from django.db import transaction
from django.db.models import Q

from accounts.models import User
from core import limits
from core.caller import Caller
from core.errors import TooLarge
from memory.models import Space
from memory.writing.deleting import delete_space
from orgs import reach
from orgs.activity import log
from orgs.arguments import Named
from orgs.models import Membership, Organisation, Role
from orgs.reach import Standing
from orgs.services.locking import changing, lock, managing, require_account


@transaction.atomic
def create_organisation(*, caller: Caller, wanted: Named) -> Standing:
    user_id = require_account(caller)
    check_room(user_id)
    organisation = Organisation.objects.create(name=wanted.name, space=Space.objects.create())
    Membership.objects.create(organisation=organisation, user_id=user_id, role=Role.OWNER)
    log(organisation, caller, "organisation_created", f"founded {organisation.name}")
    return reach.standing(caller, organisation.uid)


def rename_organisation(*, caller: Caller, org: str, wanted: Named) -> Standing:
    with managing(caller, org) as standing:
        organisation = standing.organisation
        if wanted.name != organisation.name:
            renamed = f"renamed {organisation.name} to {wanted.name}"
            organisation.name = wanted.name
            organisation.save(update_fields=["name"])
            log(organisation, caller, "organisation_renamed", renamed)
        return standing


def delete_organisation(*, caller: Caller, org: str) -> None:
    caller.require("delete")
    with changing(caller, org) as standing:
        standing.require_owner()
        erase_organisation(standing.organisation)


@transaction.atomic
def erase_organisation(organisation: Organisation) -> None:
    """With every space of it. Its members' own spaces are untouched."""
    lock([organisation.pk])
    its_own = (
        Q(organisation=organisation)
        | Q(department__organisation=organisation)
        | Q(project__organisation=organisation)
    )
    spaces = list(Space.objects.filter(its_own).order_by("pk"))
    Organisation.objects.filter(pk=organisation.pk).delete()
    for space in spaces:
        delete_space(space)


def check_room(user_id: int) -> None:
    """Every request reads all of a person's memberships, so there is a limit to them."""
    list(User.objects.filter(pk=user_id).select_for_update(no_key=True).values_list("pk"))
    if Membership.objects.filter(user=user_id).count() >= limits.ORGANISATIONS:
        raise TooLarge(
            f"A person can be in at most {limits.ORGANISATIONS} organisations. Leave one first."
        )
