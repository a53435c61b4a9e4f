"""Starting, listing, reading and deleting conversations. Only starting is refused while paused."""

from datetime import timedelta

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left, Now

from agents_app.chat import access, journal, presenting
from agents_app.chat.shapes import ConversationData, Summary
from agents_app.models import Agent, Conversation, Turn
from core import limits
from core.caller import Caller


def start_conversation(*, caller: Caller, agent: Agent) -> ConversationData:
    """An empty conversation. It is listed from its first message on."""
    own = access.speaker(caller, agent)
    conversation = Conversation.objects.create(
        agent=agent, capabilities=sorted(own.capabilities), collection=own.collection
    )
    return {**presenting.summary(conversation, None), "seq": 0, "turns": []}


def list_conversations(
    *, caller: Caller, agent: Agent, limit: int = limits.PAGE_ITEMS
) -> list[Summary]:
    """The one with the latest message first."""
    first = Turn.objects.filter(conversation=OuterRef("pk"), number=1)
    opening = Subquery(first.values(start=Left("message", presenting.TITLE_CHARS * 2)))
    rows = access.visible(caller).filter(agent=agent, seq__gt=0).select_related("agent")
    latest = rows.annotate(opening=opening).order_by("-updated_at")[:limit]
    return [presenting.summary(each, each.opening) for each in latest]


@transaction.atomic
def read_conversation(*, caller: Caller, uid: str) -> ConversationData:
    """All of it as of `seq`, with as much of a running reply as is written.

    Reading is also what finds that the process of a running turn has died.
    """
    conversation = access.find(caller, uid, lock=True)
    journal.reap(conversation)
    turns = list(conversation.turns.order_by("number"))
    if caller.agent_id is None:
        borrowed = [place for turn in turns for place in turn.borrowed]
        reach = access.owners_reach(caller, conversation.agent, borrowed)
    else:
        reach = access.reach_of(caller)
    return {
        **presenting.summary(conversation, turns[0].message if turns else None),
        "seq": conversation.seq,
        "turns": presenting.turns_data(conversation, turns, reach),
    }


@transaction.atomic
def delete_conversation(*, caller: Caller, uid: str) -> None:
    """A running turn stops. What it remembered stays."""
    access.find(caller, uid, lock=True).delete()


def before_deleting(*, instance: Conversation, **_: object) -> None:
    """However it goes, with its agent too: hold off its running turn, and tell its followers."""
    if locked := Conversation.objects.select_for_update().filter(pk=instance.pk).first():
        journal.mark_stale(locked)


def drop_unused_conversations() -> None:
    """Nothing lists one that never had a message, so nobody could delete it."""
    Conversation.objects.filter(seq=0, created_at__lt=Now() - timedelta(days=1)).delete()
