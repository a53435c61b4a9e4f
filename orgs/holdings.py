"""A person's part in organisations, for their export and deletion; and the log's retention."""

import re
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Value
from django.urls import reverse

from accounts.models import User
from agents_app.models import Part
from core import hooks
from core.holdings import Consequence, Exported, Goes, Obstacle, OwnedSpace, Quoted, Records, Stays
from core.purging import purge_older
from memory.models import ANONYMOUS
from memory.rendering import counted
from orgs.models import (
    Activity,
    Assignment,
    Claim,
    Invitation,
    Membership,
    Organisation,
    Question,
    Share,
    Verification,
)
from orgs.services.members import is_last_owner

_IN = {"organisation_name": F("organisation__name")}


def _alone_in(user_id: int) -> QuerySet[Organisation]:
    """They go with their only member."""
    others = Membership.objects.filter(organisation=OuterRef("pk")).exclude(user=user_id)
    return Organisation.objects.filter(~Exists(others), members__user=user_id).order_by("pk")


@hooks.account_spaces.register
def spaces(user_id: int) -> Iterator[OwnedSpace]:
    for organisation in _alone_in(user_id):
        yield OwnedSpace(f"organisation {organisation.name}", organisation.space_id)
        for part in (organisation.departments, organisation.projects):
            for name, space_id in part.order_by("pk").values_list("name", "space"):
                yield OwnedSpace(f"organisation {organisation.name} {name}", space_id)


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    """What they did and wrote. What others shared with them is the organisation's."""
    seat = {"department_name": F("department__name")}
    members = Membership.objects.filter(user=user_id).order_by("pk")
    yield Records("organisations/memberships", members.values("role", "joined_at", **_IN, **seat))
    assigned = Assignment.objects.filter(membership__user=user_id).order_by("pk")
    yield Records("organisations/agents", assigned.values(name=F("agent__name"), **seat))
    shares = Share.objects.filter(user=user_id).order_by("pk")
    shared = shares.values("uid", "answerable", "created_at", **_IN, text=F("original__text"))
    yield Records("organisations/shares", shared)
    asked = Question.objects.filter(asker=user_id).order_by("pk")
    yield Records("organisations/questions", asked.values("uid", "text", "created_at", **_IN))
    answered = Verification.objects.filter(verifier=user_id).order_by("pk")
    yield from map(Quoted, answered.values_list("claim__space", flat=True))
    yield Records("organisations/verifications", answered.values("uid", "answer", "created_at"))
    made = Claim.objects.filter(made_by=user_id).order_by("pk")
    yield Records("organisations/claims", made.values("uid", "kind", "created_at", **_IN))
    done = Activity.objects.filter(user=user_id).order_by("pk")
    yield Records("organisations/activity", done.values("at", "action", **_IN))


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    alone = list(_alone_in(user_id))
    for member in Membership.objects.filter(user=user_id).select_related("organisation"):
        organisation = member.organisation
        if organisation in alone:
            yield Goes(f"The organisation {organisation.name}, of which you are the only member")
        elif is_last_owner(member):
            yield Obstacle(
                f"The organisation {organisation.name} has other members and no other owner. "
                "Make one of them an owner first, or delete the organisation.",
                reverse("org_members", args=[organisation.uid]),
            )
        else:
            yield Goes(f"Your place in {organisation.name}, and the questions you asked there")
    shares = Share.objects.filter(user=user_id).exclude(organisation__in=alone)
    if count := shares.count():
        yield Stays(
            f"{counted(count)} that you shared with an organisation, and your claims there, "
            "without your name. To take one back, withdraw it first"
        )


@hooks.account_erasing.register
def erase(user_id: int) -> None:
    email = User.objects.get(pk=user_id).email
    Invitation.objects.filter(email=email).delete()
    Verification.objects.filter(requester=user_id, state=Verification.State.WAITING).delete()

    # A tool's answer in a colleague's chat says who shared a memory.
    logged = Activity.objects.filter(Q(user=user_id) | Q(subject_user=user_id))
    ever_in = Q(organisation__in=logged.values("organisation"))
    colleagues = Membership.objects.filter(ever_in | Q(organisation__members__user=user_id))
    whole_address = rf"(?<![\w.+-]){re.escape(email)}(?![\w-]|\.\w)"
    replaced = [Value(whole_address), Value(ANONYMOUS), Value("gi")]
    Part.objects.filter(
        turn__conversation__agent__user__in=colleagues.values("user"), text__icontains=email
    ).update(text=Func(F("text"), *replaced, function="regexp_replace"))


@hooks.housekeeping.register
def drop_old_activity() -> None:
    purge_older(Activity.objects.all(), "at", settings.ACTIVITY_DAYS)
