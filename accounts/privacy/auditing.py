"""Writing and reading an account's audit log."""

from datetime import timedelta
from ipaddress import ip_address
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import ApiKey
from accounts.privacy.models import AuditEvent
from core.arguments import storable
from core.audit import Audited

AREAS = {
    "sign-ins": ("Sign-ins", ["sign_in", "account"]),
    "keys": ("Keys", ["key", "connection", "webhook"]),
    "grants": ("Grants", ["grant"]),
    "exports": ("Exports", ["export"]),
    "reads": ("Reads by others", ["read"]),
}

_FOLDED = ("read.", "export.downloaded", "sign_in.failed")
"""What a program or a stranger can repeat without end."""
_FOLDED_WITHIN = timedelta(hours=1)
_CHARS = 300
_SENTENCES = {
    "read.agent_asked": "An agent's memory was asked",
    "read.department_answered": "A department answered from what you shared",
    "export.everything_started": "Export of everything started",
}


def record(event: Audited) -> None:
    caller, request = event.caller, event.request
    person = event.actor_id if event.actor_id != event.user_id else None
    row = {
        "user_id": event.user_id,
        "action": event.action,
        "subject": _short(event.subject),
        "actor": _short(event.actor or ("Someone" if person else "")),
        "person_id": person,
        "door": caller.door if caller else "",
        "address": _address(request) if request else None,
    }
    if event.action.startswith(_FOLDED):
        recent = AuditEvent.objects.filter(**row, at__gt=timezone.now() - _FOLDED_WITHIN)
        if AuditEvent.objects.filter(pk__in=recent.values("pk")[:1]).update(times=F("times") + 1):
            return
    keys = ApiKey.objects.filter(pk=caller.key_id) if caller and caller.key_id else None
    AuditEvent.objects.create(
        **row,
        key="" if keys is None else keys.values_list("name", flat=True).first() or "",
        browser=_short(request.headers.get("User-Agent", "")) if request else "",
    )


def events_of(user_id: int, *, area: str = "") -> QuerySet[AuditEvent]:
    """Newest first. `area` is a name in `AREAS`."""
    within = Q()
    for prefix in AREAS[area][1] if area else ():
        within |= Q(action__startswith=f"{prefix}.")
    events = AuditEvent.objects.filter(within, user=user_id)
    return events.select_related("person").order_by("-at", "-pk")


def present(event: AuditEvent) -> dict[str, Any]:
    return {
        "at": event.at,
        "action": event.action,
        "what": sentence(event.action),
        "subject": event.subject,
        "by": event.person.email if event.person else event.actor,
        "key": event.key,
        "door": event.door,
        "address": event.address,
        "browser": event.browser,
        "times": event.times,
    }


def sentence(action: str) -> str:
    area, _, happened = action.partition(".")
    # "Password changed" needs no "Account" before it; "Created" needs its "Key".
    stands_alone = area in ("account", "read") and "_" in happened
    words = happened if stands_alone else f"{area.replace('_', '-')} {happened}"
    return _SENTENCES.get(action) or words.replace("_", " ").strip().capitalize()


def _short(text: str) -> str:
    return storable(text[:_CHARS])


def _address(request: HttpRequest) -> str | None:
    """As sign-in throttling sees it, so a proxy is trusted in one place."""
    try:
        return str(ip_address(get_adapter().get_client_ip(request).partition("%")[0]))
    except (PermissionDenied, KeyError, ValueError):
        return None
