"""Chatting with an agent without a socket."""

import copy
from uuid import uuid4

from agents_app.chat import conversations, turns
from agents_app.chat.loop import run_turn
from agents_app.models import WireEvent
from gateway.callers import key_caller
from tests.support.agents import make_agent


class Chat:
    """One conversation, through a key: by default the agent's own."""

    def __init__(self, bot, key=None, uid=None):
        self.bot, self.key, self.events = bot, key or bot.key, []
        self.uid = (
            uid or conversations.start_conversation(caller=self.caller(), agent=bot.agent)["id"]
        )

    def caller(self):
        return key_caller(self.key)

    def post(self, text, client_id=None):
        return turns.post_message(
            caller=self.caller(),
            conversation=self.uid,
            text=text,
            client_id=client_id or uuid4().hex,
            emit=self.events.append,
        )

    def run(self, posted, **given):
        run_turn(posted.turn, **{"build_caller": self.caller, "emit": self.events.append} | given)

    def say(self, text):
        """The finished turn."""
        self.run(self.post(text))
        return self.events[-1]["turn"]

    def stop(self):
        return turns.request_stop(
            caller=self.caller(), conversation=self.uid, emit=self.events.append
        )

    def read(self):
        return conversations.read_conversation(caller=self.caller(), uid=self.uid)


def reply_of(turn):
    return "\n".join(part["text"] for part in turn["parts"] if part["kind"] == "text")


def wire():
    rows = WireEvent.objects.filter(door="chat").order_by("pk")
    return list(rows.values_list("action", "error"))


def followed(snapshot, events):
    """The turns that a client has, once it has applied events to what it read."""
    seq, held = snapshot["seq"], {turn["id"]: turn for turn in copy.deepcopy(snapshot["turns"])}
    for event in copy.deepcopy([event for event in events if event["seq"] > seq]):
        seq += 1
        assert event["seq"] == seq
        if event["type"] == "turn":
            held[event["turn"]["id"]] = event["turn"]
        elif event["type"] == "part":
            index = event["part"]["index"]
            held[event["turn"]]["parts"][index : index + 1] = [event["part"]]
        else:
            part = held[event["turn"]]["parts"][event["index"]]
            assert len(part["text"]) == event["offset"]
            part["text"] += event["text"]
    return list(held.values())


def admin_rows(owner):
    talker = make_agent(owner, "Talker")
    Chat(talker).say("Remember")
    owner.user.keys.filter(space=talker.agent.space).delete()
