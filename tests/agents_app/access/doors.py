"""The ways in. Each takes tool calls, and gives for each a code and all that it showed."""

import json
from contextlib import suppress

from websockets.exceptions import ConnectionClosed

from tests.agents_app.access.reference import OK
from tests.fakes.llm import Use
from tests.support.sockets import ChatClient, Refused


class Rest:
    name = "rest"

    def __init__(self, http):
        self.http = http

    def run(self, agent, key, calls):
        return [self.call(key, *each) for each in calls]

    def call(self, key, tool, arguments):
        reply = self.http.post(f"/api/v1/{tool}", json=arguments, headers={"X-API-Key": key})
        return OK if reply.is_success else reply.json()["error"]["code"], reply.text


class Mcp(Rest):
    name = "mcp"

    def call(self, key, tool, arguments):
        params = {"name": tool, "arguments": arguments}
        reply = self.http.post(
            "/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
            headers={"X-API-Key": key, "Accept": "application/json, text/event-stream"},
        )
        if not reply.is_success:
            return {401: "unauthenticated", 403: "forbidden"}[reply.status_code], reply.text
        result = reply.json()["result"]
        code = result["content"][0]["text"].partition(":")[0] if result["isError"] else OK
        return code, reply.text


class Chat:
    """The model makes the calls. A socket stays open until the server closes it, and the next
    resumes its conversation, so every change falls in the middle of one."""

    def __init__(self, url, llm, session=None):
        self.name = "chat page" if session else "chat"
        self.url, self.llm, self.session = url, llm, session
        self.sockets, self.conversations = {}, {}

    def run(self, agent, key, calls):
        self.llm.default = lambda call: (
            "Done." if call.body["messages"][-1]["role"] == "tool" else [Use(*c) for c in calls]
        )
        try:
            socket = self.sockets.get(agent) or self._open(agent, key)
            with suppress(ConnectionClosed):  # Why it closed is still there to be read.
                socket.say("Look.")
            turn = _until(socket, _ended)
        except Refused as refusal:
            return [(refusal.error["code"], "")] * len(calls)
        except _Closed as closed:
            self.sockets.pop(agent).close()
            return [(closed.args[0], "")] * len(calls)
        assert turn["status"] == "done", turn
        parts = [each for each in turn["parts"] if each["kind"] == "tool"]
        return [(each["code"] or OK, json.dumps(each | {"arguments": ""})) for each in parts]

    def _open(self, agent, key):
        how = {"session": self.session, "origin": self.url} if self.session else {"key": key}
        socket = self.sockets[agent] = ChatClient(self.url, agent, **how)
        _until(socket, lambda frame: frame["type"] == "ready")
        uid = self.conversations.get(agent)
        self.conversations[agent] = socket.open(uid)["id"] if uid else socket.start()
        return socket

    def close(self):
        for each in self.sockets.values():
            each.close()


class _Closed(Exception):
    """Its argument is the error's code."""


def _until(socket, find):
    while not (found := find(frame := socket.receive())):
        if frame["type"] == "error":
            assert frame.get("closing"), frame
            raise _Closed(frame["code"])
    return found


def _ended(frame):
    return frame["type"] == "turn" and frame["turn"]["status"] != "running" and frame["turn"]
