"""An account's agents, for its export, its deletion and the retention of chat."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.db.models import F

from accounts.models import User
from agents_app.chat.conversations import read_conversation
from agents_app.models import Agent, Conversation, Grant, Offer, Turn, WireEvent
from core import hooks
from core.caller import Caller
from core.errors import NotFound
from core.holdings import Consequence, Exported, Goes, OwnedSpace, Quoted, Records
from core.purging import purge_older
from memory.rendering import counted


@hooks.account_spaces.register
def spaces(user_id: int) -> Iterator[OwnedSpace]:
    for agent in Agent.objects.filter(user=user_id).order_by("pk"):
        yield OwnedSpace(f"agent {agent.name}", agent.space_id)


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    agents = Agent.objects.filter(user=user_id).order_by("pk")
    shown: tuple[str, ...]
    shown = ("uid", "name", "role", "capabilities", "mcp_servers", "created_at", "paused_at")
    yield Records("agents", agents.values(*shown, space_uid=F("space__uid")))
    grants = Grant.objects.filter(owner__user=user_id).order_by("pk")
    shown = ("uid", "permission", "collection", "created_at", "expires_at")
    yield Records("grants", grants.values(*shown, by=F("owner__name"), to=F("grantee__name")))
    offers = Offer.objects.filter(grant__owner__user=user_id).order_by("pk")
    shown = ("uid", "note", "collection", "status", "created_at", "expires_at", "resolved_at")
    between = {"by": F("grant__grantee__name"), "to": F("grant__owner__name")}
    yield Records("offers", offers.values(*shown, **between, text=F("memory__text")))
    calls = WireEvent.objects.filter(user=user_id).order_by("pk")
    shown = ("at", "action", "door", "reported", "error", "ms", "trace_id")
    yield Records("wire", calls.values(*shown, by=F("agent__name")).iterator())

    turns = Turn.objects.filter(conversation__agent__user=user_id).exclude(borrowed=[])
    for borrowed in turns.values_list("borrowed", flat=True).distinct():
        yield from (Quoted(space) for space, _ in borrowed)
    yield Records("conversations", _conversations(user_id))


def _conversations(user_id: int) -> Iterator[Mapping[str, Any]]:
    """As their owner reads them, so a reply from a department that they have left is withheld."""
    owner = hooks.widened(Caller(User.objects.get(pk=user_id).space.ref, user_id=user_id))
    begun = Conversation.objects.filter(agent__user=user_id, seq__gt=0).order_by("pk")
    for uid in begun.values_list("uid", flat=True):
        with suppress(NotFound):
            yield read_conversation(caller=owner, uid=uid)


@hooks.account_consequences.register
def consequences(user_id: int) -> Iterator[Consequence]:
    if agents := Agent.objects.filter(user=user_id).count():
        yield Goes(f"{counted(agents, 'agent', 'agents')}, with all grants and offers")
    if chats := Conversation.objects.filter(agent__user=user_id, seq__gt=0).count():
        yield Goes(counted(chats, "conversation", "conversations"))


@hooks.housekeeping.register
def drop_old_conversations() -> None:
    purge_older(Conversation.objects.all(), "updated_at", settings.CHAT_DAYS)
