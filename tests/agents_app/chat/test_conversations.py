from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest
from django.utils import timezone

from accounts.services import create_key
from agents_app.chat import access, conversations, journal
from agents_app.models import Agent, Conversation, Grant, Part, Turn
from core import limits
from core.caller import Caller
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, TooLarge
from tests.fakes.llm import Use
from tests.support.agents import make_agent
from tests.support.chat import Chat, reply_of
from tests.support.memory import listed, tables_holding


def narrow_key(bot, capabilities=None, **more):
    maker = Caller(bot.agent.space.ref, user_id=bot.owner.user.pk)
    granted = capabilities or bot.agent.capabilities
    return create_key(caller=maker, name="Narrow", capabilities=granted, **more)[1]


def titles(chat):
    found = conversations.list_conversations(caller=chat.caller(), agent=chat.bot.agent)
    return [each["title"] for each in found]


def test_conversations_are_listed_by_their_last_message_and_can_be_deleted(chat, bot):
    other, _ = Chat(bot), Chat(bot)
    chat.say("Remember the\nfirst.")
    other.say("Second")
    chat.say("Third")
    assert titles(chat) == ["Remember the first.", "Second"]

    conversations.delete_conversation(caller=chat.caller(), uid=chat.uid)

    assert titles(other) == ["Second"]
    assert tables_holding("Third") == []
    assert listed(bot) == ["the\nfirst."]
    with pytest.raises(NotFound):
        chat.read()


def test_a_message_is_taken_once_and_one_at_a_time(chat, llm):
    posted = chat.post("Hello", "a")
    assert chat.post("Hello", "a") == (posted.turn, False)
    with pytest.raises(Conflict, match="another message"):
        chat.post("Other", "a")
    with pytest.raises(Conflict, match="still being answered"):
        chat.post("Hello", "b")

    chat.run(posted)
    chat.run(posted)

    assert len(llm.calls) == 1
    assert chat.post("Hello", "b").is_new


def test_bad_messages_are_refused_and_secrets_are_not_kept(chat, monkeypatch):
    for text in (" \x00", None, ["a"]):
        with pytest.raises(InvalidArgument, match="text"):
            chat.post(text)
    with pytest.raises(TooLarge):
        chat.post("a" * (limits.CHAT_MESSAGE_CHARS + 1))
    with pytest.raises(NotFound):
        Chat(chat.bot, uid="\x00\ud800").read()

    assert chat.say(f"Is \ud800 {chat.key} mine?")["status"] == "done"
    assert tables_holding(chat.key) == []

    monkeypatch.setattr(limits, "CHAT_TURNS", 1)
    with pytest.raises(TooLarge, match="new one"):
        chat.post("More")


def test_the_turn_of_a_dead_process_is_seen_as_interrupted(
    chat, llm, monkeypatch, django_capture_on_commit_callbacks
):
    heard = []
    monkeypatch.setattr(journal, "went_stale", [heard.append])
    posted = chat.post("Hello")
    Turn.objects.update(leased_until=timezone.now() - timedelta(seconds=1))

    with django_capture_on_commit_callbacks(execute=True):
        read = chat.read()
    chat.run(posted)

    assert read["turns"][0]["status"] == "interrupted"
    assert llm.calls == []
    assert heard == [{"type": "stale", "conversation": chat.uid, "seq": read["seq"]}]
    assert chat.say("Again")["status"] == "done"


def test_a_key_reads_no_conversation_that_is_wider_than_itself(chat, bot, owner, outsider):
    chat.say("Wide")
    reader = Chat(bot, narrow_key(bot, ["read"]))
    reader.say("Reader")
    confined = Chat(bot, narrow_key(bot, collection="shed"))
    confined.say("Confined")

    assert titles(Chat(bot, owner.key)) == titles(chat) == ["Confined", "Reader", "Wide"]
    assert (titles(reader), titles(confined)) == (["Reader"], ["Confined"])
    for key in (reader.key, confined.key, outsider.key, make_agent(owner, "Other").key):
        stranger = Chat(bot, key, chat.uid)
        for action in (stranger.read, stranger.stop, lambda each=stranger: each.post("Hello")):
            with pytest.raises(NotFound):
                action()
    with pytest.raises(Forbidden, match="manage"):
        Chat(bot, owner.new_key("read"), chat.uid).read()


def test_a_conversation_opens_for_just_those_who_list_it(bot, owner, outsider):
    other = make_agent(owner, "Other")
    scopes = list(product([{"read"}, {"read", "write"}], [None, "barn", "shed"]))
    made = [
        Conversation.objects.create(agent=each.agent, capabilities=sorted(may), collection=name)
        for each, (may, name) in product([bot, other], scopes)
    ]
    sizes = set()
    for who, (may, name) in product([bot, owner, outsider], scopes):
        caller = replace(who.caller, capabilities=frozenset({*may, "manage"}), collection=name)
        opened = set()
        for each in made:
            with suppress(NotFound):
                opened.add(access.find(caller, each.uid))
        assert opened == set(access.visible(caller))
        sizes.add(len(opened))
    assert sizes == {0, 1, 2, 3, 4, 6, 12}


def test_the_owner_brings_nothing_wider_into_a_narrow_conversation(bot, owner, llm):
    bot.call("memory_add", text="The gate code is 4471.")
    narrow = Chat(bot, narrow_key(bot, ["read"], collection="shed"))
    llm.say(Use("memory_list"), lambda call: call.results[0])

    turn = Chat(bot, owner.key, narrow.uid).say("List it all.")

    assert reply_of(turn).endswith("No memories.")
    assert "memory_add" not in llm.calls[0].tools


def test_what_came_through_a_grant_is_withheld_once_it_ends(chat, bot, owner, llm):
    keeper = make_agent(owner, "Keeper")
    keeper.call("memory_add", text="The gate code is 4471.")
    grant = Grant.objects.create(owner=keeper.agent, grantee=bot.agent, permission="read")
    llm.say(Use("memory_ask_agent", {"agent": "Keeper", "query": "gate code"}), "4471", "4471!")
    assert chat.say("Gate?")["parts"][0]["memories"][0]["owner"] == "Keeper"
    chat.say("Louder.")

    grant.delete()
    chat.say("Once more.")

    assert "4471" not in llm.prompts[-1] + str([turn["parts"] for turn in chat.read()["turns"]])
    assert [turn["parts"][0]["state"] for turn in chat.read()["turns"]] == [
        "withheld",
        "withheld",
        "done",
    ]
    assert reply_of(Chat(bot, owner.key, chat.uid).read()["turns"][1]) == "4471!"


def test_a_paused_agents_conversations_can_be_read_but_not_continued(bot, owner):
    chat = Chat(bot, owner.key)
    chat.say("Hello")
    Agent.objects.update(paused_at=timezone.now())

    assert len(chat.read()["turns"]) == 1
    with pytest.raises(Forbidden, match="paused"):
        chat.post("Still there?")


def test_conversations_go_with_their_agent(chat, bot):
    chat.say("Remember the gate.")
    chat.post("And this?")

    bot.agent.delete()

    assert [model.objects.count() for model in (Conversation, Turn, Part)] == [0, 0, 0]
