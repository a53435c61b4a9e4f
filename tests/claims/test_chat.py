"""Claims in the places that keep a tool's answer: an agent's chat, and stored replies."""

import pytest

from core.errors import Conflict
from gateway.callers import Admitted, key_caller
from gateway.calls import call_tool
from orgs.services.withdrawing import withdraw
from tests.fakes.llm import Use
from tests.support.agents import make_agent
from tests.support.chat import Chat, reply_of
from tests.support.memory import tables_holding

SECRET, WHEN = "The Heron launch is in Zanzibar.", "Where is the Heron launch?"


@pytest.fixture
def chat(acme, sam):
    bot = make_agent(sam, "scout")
    acme.assign(bot, "Sales")
    return Chat(bot)


def test_erasing_a_claim_reaches_chats_and_stored_replies(acme, sam, eve, chat, llm):
    acme.set_answering("Engineering", "open")
    original = eve.call("memory_add", text=SECRET)["id"]
    eve.call("memory_share", id=original, to="Engineering", answerable=True)
    llm.say(Use("memory_ask_depts", {"question": WHEN}), lambda call: call.results[0])
    assert SECRET in reply_of(chat.say("Where?"))
    repeated = Admitted(key_caller(sam.key), sam.key, "once"), "memory_ask_depts", {"query": WHEN}
    assert SECRET in call_tool(*repeated)["text"]

    withdraw(caller=eve.caller, uid=original)
    eve.call("memory_delete", id=original)
    assert tables_holding("Zanzibar") == []
    with pytest.raises(Conflict, match="erased"):
        call_tool(*repeated)


def test_an_agent_that_is_moved_loses_the_claims_it_read(acme, sue, chat, llm):
    sue.share(SECRET, "Sales")
    llm.say(Use("memory_org_activity", {}), Use("memory_claims", {}), "In Zanzibar.")
    assert reply_of(chat.say("Where?")) == "In Zanzibar."
    chat.bot.agent.assignments.update(department=acme["Legal"])
    assert "Zanzibar" not in str(chat.read())
