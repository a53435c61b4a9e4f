"""The chat protocol, as docs/chat.md describes it."""

from dataclasses import replace
from typing import Any
from urllib.parse import parse_qs

from django.db.models.functions import Now

from agents_app.chat import access, conversations, turns
from agents_app.chat.shapes import Emit
from agents_app.models import Agent
from agents_app.pages.chat.dressing import Dresser
from agents_app.services.agents import find_agent
from agents_app.wire.recording import record
from core import llm
from core.arguments import Arguments, Name, parse_arguments, storable
from core.caller import Caller
from core.errors import FerneryError, Forbidden, InvalidArgument, NotFound
from gateway.sockets import replies
from gateway.sockets.base import Socket
from gateway.sockets.frames import Frame

SILENCE_SECONDS = 5.0
"""A running reply that has sent nothing for this long is read, in case its process has died."""
POLL_SECONDS = 0.5
"""How often a running reply is read while Redis is down."""

_COMMANDS = ("start", "open", "say", "stop", "list", "delete", "ping")


class _Named(Arguments):
    conversation: Name


class ChatSocket(Socket):
    """Follows one conversation of one agent. It sends each `seq` once, in order, or all anew."""

    door = "chat"
    streamed = frozenset({"chat.delta"})

    _agent: Agent

    def __init__(self) -> None:
        self._has_agent = False
        self._uid = ""
        self._seq = 0
        self._reader: Caller | None = None
        self._is_running = self._has_heard = False

    def admit(self, caller: Caller) -> Caller:
        if self._has_agent:
            access.refresh(self._agent)
        else:
            self._agent = find_agent(caller, self.scope["url_route"]["kwargs"]["agent"])
            self._has_agent = True
        try:
            access.speaker(caller, self._agent)
        except Forbidden as refusal:
            self._report(caller, refusal)
            raise
        return caller

    def _report(self, caller: Caller, refusal: FerneryError) -> None:
        target = None if caller.agent_id else self._agent
        record(caller, action="chat", target=target, error=refusal)

    async def opened(self) -> None:
        query = parse_qs(self.scope["query_string"].decode("latin-1"))
        self._dresser = Dresser() if query.get("html") == ["1"] else None
        self._emit = replies.emitter()
        agent = {"id": self._agent.uid, "name": self._agent.name}
        await self.tell({"type": "ready", "agent": agent, "model": llm.is_configured()})

    async def received(self, frame: Frame) -> None:
        if frame["type"] not in _COMMANDS:
            raise InvalidArgument(f"type: must be one of {', '.join(_COMMANDS)}.")
        await getattr(self, f"_{frame['type']}")(frame)

    def refusal(self, failure: FerneryError, frame: Frame) -> Frame:
        told = super().refusal(failure, frame)
        if isinstance(client_id := frame.get("client_id"), str):
            told["client_id"] = storable(client_id)
        return told

    async def _ping(self, _: Frame) -> None:
        await self.tell({"type": "pong"})

    async def _start(self, _: Frame) -> None:
        start = conversations.start_conversation
        started = await self.work(lambda: start(caller=self.caller, agent=self._agent))
        await self._follow(started["id"])

    async def _open(self, frame: Frame) -> None:
        await self._follow(await self.work(self._own_conversation, frame))

    async def _say(self, frame: Frame) -> None:
        uid = self._open_conversation()
        try:
            with replies.reserved(self.caller.user_id) as slot:
                posted = await self.work(self._post, uid, frame, self._emit)
                if posted.is_new:
                    slot.start(posted.turn, self._turn_caller, self._emit)
        except FerneryError as refusal:
            await self.work(self._report, self.caller, refusal)
            raise
        accepted = {"client_id": storable(frame["client_id"]), "turn": posted.turn}
        await self.tell({"type": "accepted", **accepted})

    def _post(self, uid: str, frame: Frame, emit: Emit) -> turns.Posted:
        text, client_id = frame.get("text"), frame.get("client_id")
        return turns.post_message(
            caller=self.caller, conversation=uid, text=text, client_id=client_id, emit=emit
        )

    def _turn_caller(self) -> Caller:
        return replace(self.credentials.caller(self.door), door=self.door)

    async def _stop(self, _: Frame) -> None:
        uid, stop = self._open_conversation(), turns.request_stop
        ran = await self.work(lambda: stop(caller=self.caller, conversation=uid, emit=self._emit))
        await self.tell({"type": "stopped", "was_running": ran})

    async def _list(self, _: Frame) -> None:
        find = conversations.list_conversations
        items = await self.work(lambda: find(caller=self.caller, agent=self._agent))
        await self.tell({"type": "conversations", "items": items})

    async def _delete(self, frame: Frame) -> None:
        uid = await self.work(self._own_conversation, frame)
        await self.work(lambda: conversations.delete_conversation(caller=self.caller, uid=uid))
        await self._gone(uid)

    def _own_conversation(self, frame: Frame) -> str:
        named = parse_arguments(_Named, {"conversation": frame.get("conversation")})
        found = access.find(self.caller, named.conversation)
        if found.agent_id != self._agent.pk:
            raise access.no_such_conversation()
        return found.uid

    def _open_conversation(self) -> str:
        if not self._uid:
            raise InvalidArgument("No conversation is open. Send 'start' or 'open' first.")
        return self._uid

    async def _follow(self, uid: str) -> None:
        if self._uid not in ("", uid):
            await self.leave(replies.group(self._uid))
        self._uid = uid
        await self.join(replies.group(uid))
        await self._send_whole()

    async def chat_event(self, message: dict[str, Any]) -> None:
        event = message["event"]
        if event["conversation"] != self._uid or event["seq"] <= self._seq:
            return
        if event["type"] == "stale" or event["seq"] > self._seq + 1 or self.caller != self._reader:
            await self._send_whole()
            return
        self._seq, self._has_heard = event["seq"], True
        if event["type"] == "turn":
            self._is_running = event["turn"]["status"] == "running"
            self._watch()
        await self.tell(self._dresser.event(event) if self._dresser else event)

    chat_delta = chat_event

    async def catch_up(self) -> None:
        is_flowing = self._is_running and self._has_heard and self.channel_layer.hears()
        self._has_heard = False
        if self._uid and not is_flowing and await self.work(self._is_behind):
            await self._send_whole()
        self._watch()

    def _is_behind(self) -> bool:
        try:
            found = access.find(self.caller, self._uid)
        except NotFound:
            return True
        return found.seq != self._seq or (
            self._is_running and found.turns.filter(leased_until__lt=Now()).exists()
        )

    def _watch(self) -> None:
        if self._is_running:
            self.check_within(SILENCE_SECONDS if self.channel_layer.hears() else POLL_SECONDS)

    async def _send_whole(self) -> None:
        try:
            whole = await self.work(self._read)
        except NotFound:
            await self._gone(self._uid)
            return
        running = [turn for turn in whole["turns"] if turn["status"] == "running"]
        self._seq, self._is_running = whole["seq"], bool(running)
        # Events hide nothing, so they go only to a caller that was just shown the whole reply.
        is_withheld = any(part["state"] == "withheld" for turn in running for part in turn["parts"])
        self._reader = None if is_withheld else self.caller
        self._watch()
        await self.tell({"type": "conversation", **whole})

    def _read(self) -> Any:
        whole = conversations.read_conversation(caller=self.caller, uid=self._uid)
        return self._dresser.conversation(whole) if self._dresser else whole

    async def _gone(self, uid: str) -> None:
        if uid == self._uid:
            self._uid, self._is_running = "", False
            await self.leave(replies.group(uid))
        await self.tell({"type": "deleted", "conversation": uid})
