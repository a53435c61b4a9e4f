"""A WebSocket client, and web processes to point it at that share the test's database."""

import json
import socket
import threading
import uuid
from contextlib import ExitStack

import pytest
import uvicorn
from django.core.handlers.asgi import ASGIHandler
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from config.server.roles import SOCKET_OPTIONS
from core.llm import receiving
from gateway.asgi import Gateway
from tests.support.server import eventually

PATIENCE_SECONDS = 30


class Refused(Exception):
    """The handshake was answered with an HTTP error."""

    def __init__(self, response):
        self.status = response.status_code
        self.error = json.loads(response.body)["error"]


class SocketClient:
    """`url` is the server's, as http://. `frames` keeps all that was received."""

    def __init__(self, url, path, *, key=None, session=None, origin=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        if session:
            headers["Cookie"] = f"fernery_session={session}"
        self.frames = []
        self._exit = ExitStack()
        address = url.replace("http", "ws", 1) + path
        try:
            self.socket = self._exit.enter_context(
                connect(address, additional_headers=headers, origin=origin, proxy=None)
            )
        except InvalidStatus as refusal:
            raise Refused(refusal.response) from None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._exit.close()

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self):
        self.frames.append(json.loads(self.socket.recv(PATIENCE_SECONDS)))
        return self.frames[-1]

    def until(self, kind, test=lambda frame: True):
        while not ((frame := self.receive())["type"] == kind and test(frame)):
            assert frame["type"] != "error", frame
        return frame

    def closing(self):
        """The close code, and the types of the frames that came before it."""
        before = len(self.frames)
        try:
            while True:
                self.receive()
        except ConnectionClosed as closed:
            return closed.rcvd.code, [frame["type"] for frame in self.frames[before:]]


class ChatClient(SocketClient):
    def __init__(self, url, agent, *, query="", **credentials):
        super().__init__(url, f"/ws/chat/{agent}{query}", **credentials)

    def start(self):
        self.send("start")
        return self.until("conversation")["id"]

    def open(self, conversation):
        self.send("open", conversation=conversation)
        return self.until("conversation")

    def say(self, text, client_id=None):
        self.send("say", text=text, client_id=client_id or uuid.uuid4().hex)

    def ended(self):
        """The latest turn, once it has ended."""
        while True:
            frame = self.receive()
            assert frame["type"] != "error", frame
            turns = [frame["turn"]] if frame["type"] == "turn" else frame.get("turns")
            if turns and turns[-1]["status"] != "running":
                return turns[-1]

    def ask(self, text):
        self.say(text)
        return self.ended()


class WebApp:
    """The web application on a thread, with its own event loop and its own link to Redis."""

    def __init__(self, around=lambda application: application):
        gateway = Gateway(ASGIHandler())
        # Connections that its threads kept would never return to the test's pool.
        gateway._calls._keeps = False
        listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(around(gateway), lifespan="on", log_config=None, **SOCKET_OPTIONS)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        eventually(lambda: self._server.started)

    def cut_sockets(self):
        """As a network would: with no closing handshake."""
        for each in list(self._server.server_state.connections):
            if hasattr(each, "handshake_complete"):
                each.loop.call_soon_threadsafe(each.transport.abort)

    def stop(self):
        self._server.should_exit = True
        self._thread.join(PATIENCE_SECONDS)
        assert not self._thread.is_alive()


@pytest.fixture
def new_web_app(transactional_db, hashed, settings, monkeypatch):
    settings.ALLOWED_HOSTS = ["127.0.0.1", "localhost", "testserver"]
    monkeypatch.setattr(receiving, "TICK_SECONDS", 0.01)
    made = []

    def make(**options):
        made.append(WebApp(**options))
        return made[-1]

    yield make
    for each in made:
        each.stop()


@pytest.fixture
def web_app(new_web_app):
    return new_web_app()


@pytest.fixture
def chat():
    """Opens chat sockets, which are closed when the test ends."""
    with ExitStack() as opened:
        yield lambda web_app, agent, **how: opened.enter_context(
            ChatClient(web_app.url, agent, **how)
        )
