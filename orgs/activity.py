"""Writing and reading an organisation's log. Who sees a line is decided when it is read."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet
from typing_extensions import TypedDict

from accounts.models import User
from agents_app.models import Agent
from core.caller import Caller
from orgs.models import Activity, Organisation
from orgs.reach import Standing

SOMEONE = "Someone"


class ActivityData(TypedDict):
    id: str
    at: str
    action: str
    actor: str | None
    text: str
    about: str | None


def log(
    organisation: Organisation,
    caller: Caller | None,
    action: str,
    verb: str,
    *,
    subject: User | Agent | None = None,
    detail: str = "",
    about: str = "",
    spaces: Iterable[int] | None = None,
    for_managers: bool = False,
    for_actor: bool = False,
) -> Activity:
    """Record "<caller> <verb> <subject> <detail>". No part may hold a memory's or question's text.

    It is seen by whoever reads one of `spaces` (primary keys; by default the company's, which is
    everyone), and by owners and admins or the caller if that is asked for. With no caller, `verb`
    is the whole sentence.
    """
    kind = "" if subject is None else "agent" if isinstance(subject, Agent) else "person"
    return Activity.objects.create(
        organisation=organisation,
        action=action,
        user_id=caller.user_id if caller else None,
        agent_id=caller.agent_id if caller else None,
        verb=verb,
        subject_kind=kind,
        subject_user=subject if isinstance(subject, User) else None,
        subject_agent=subject if isinstance(subject, Agent) else None,
        detail=detail,
        about=about,
        spaces=[organisation.space_id] if spaces is None else list(spaces),
        for_managers=for_managers,
        for_actor=for_actor,
    )


def visible(standing: Standing) -> QuerySet[Activity]:
    """Newest first."""
    caller = standing.caller
    own = Q(agent=caller.agent_id) if caller.agent_id else Q(user=caller.user_id)
    seen = Q(spaces__overlap=list(standing.space_ids)) | (own & Q(for_actor=True))
    if standing.manages:
        seen |= Q(for_managers=True)
    lines = Activity.objects.filter(seen, organisation=standing.organisation)
    return lines.select_related("user", "agent", "subject_user", "subject_agent").order_by("-pk")


def actor_name(user: User | None, agent: Agent | None) -> str | None:
    if user and agent:
        return f"{agent.name} (agent of {user.email})"
    return user.email if user else None


def present(line: Activity) -> ActivityData:
    actor = actor_name(line.user, line.agent)
    # A verb in lower case continues a name, even one that has since been erased.
    opening = actor or (SOMEONE if line.verb[:1].islower() else "")
    subject = {
        "person": line.subject_user.email if line.subject_user else "someone",
        "agent": f"the agent {line.subject_agent.name}" if line.subject_agent else "an agent",
    }.get(line.subject_kind)
    return {
        "id": line.uid,
        "at": line.at.isoformat(),
        "action": line.action,
        "actor": actor,
        "text": " ".join(filter(None, [opening, line.verb, subject, line.detail])) + ".",
        "about": line.about or None,
    }
