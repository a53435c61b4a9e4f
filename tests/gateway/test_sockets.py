"""Who may open a socket, and for how long."""

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import ApiKey, User
from agents_app.models import Agent
from core import limits
from core.errors import FerneryError
from gateway.sockets.credentials import read_credentials
from tests.fakes.llm import Pause
from tests.support.agents import make_agent
from tests.support.chat import wire
from tests.support.sockets import Refused, SocketClient

COOKIE = {"cookie": "fernery_session=abc"}


@pytest.fixture
def bot(transactional_db, owner):
    return make_agent(owner, "scout")


def signed_in(person):
    browser = Client()
    browser.force_login(person.user)
    return browser


def status_of(opening):
    with pytest.raises(Refused) as refusal:
        opening()
    assert refusal.value.error["message"]
    return refusal.value.status


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8700", "http://localhost:8700", None),
        ("localhost:8700", "https://fern.example.com", None),  # A proxy that rewrites Host.
        ("fern.example.com", "https://fern.example.com", None),
        ("fern.example.com", "http://fern.example.com", 403),
        ("fern.example.com", "https://fern.example.com.example.net", 403),
        ("localhost:8700", "http://localhost:3000", 403),
        ("localhost:8700", "http://localhost", 403),
        ("localhost:8700", "null", 403),
        ("localhost:8700", "", 403),
        ("localhost:8700", None, 401),
        ("example.net", "http://example.net", 400),
    ],
)
def test_a_cookie_counts_only_from_our_own_pages(settings, host, origin, status):
    settings.PUBLIC_URL = "https://fern.example.com"
    settings.ALLOWED_HOSTS = ["localhost", "fern.example.com"]
    headers = COOKIE | {"host": host} | ({} if origin is None else {"origin": origin})
    if status is None:
        assert read_credentials(headers, secure=False).session == "abc"
    else:
        with pytest.raises(FerneryError) as refusal:
            read_credentials(headers, secure=False)
        assert refusal.value.status == status


def test_the_handshake_says_why_it_refuses(web_app, chat, bot, owner, outsider):
    session = signed_in(owner).session.session_key
    make_agent(owner, "clerk")
    other = "http://127.0.0.1:1"
    assert status_of(lambda: chat(web_app, "scout", session=session, origin=other)) == 403
    assert status_of(lambda: chat(web_app, "scout", key=bot.key, origin=other)) == 403
    assert status_of(lambda: chat(web_app, "scout", session=session)) == 401
    assert status_of(lambda: chat(web_app, "scout", key="fr_unknown")) == 401
    assert status_of(lambda: chat(web_app, "scout", key=owner.new_key("read"))) == 403
    assert status_of(lambda: chat(web_app, bot.agent.uid, key=outsider.key)) == 404
    assert status_of(lambda: chat(web_app, "clerk", key=bot.key)) == 404
    assert status_of(lambda: chat(web_app, "%00", key=bot.key)) == 404
    assert status_of(lambda: SocketClient(web_app.url, "/ws/nothing", key=bot.key)) == 404
    assert chat(web_app, "scout", origin=web_app.url).closing() == (4401, ["error"])
    for how in ({"key": bot.key}, {"key": owner.key}, {"session": session, "origin": web_app.url}):
        assert chat(web_app, "Scout", **how).receive()["agent"]["id"] == bot.agent.uid
    Agent.objects.update(paused_at=timezone.now())
    assert status_of(lambda: chat(web_app, "scout", key=bot.key)) == 403
    assert wire()[-1] == ("call_while_paused", "forbidden")


def test_lost_access_ends_both_sending_and_receiving(web_app, chat, bot, owner):
    browser = signed_in(owner)
    cookie = {"session": browser.session.session_key, "origin": web_app.url}
    speaker = chat(web_app, "scout", key=owner.key)
    conversation = speaker.start()

    def pair(**how):
        sockets = chat(web_app, "scout", **how), chat(web_app, "scout", **how)
        for each in sockets:
            each.open(conversation)
        return sockets

    keyed, paged = pair(key=bot.key), pair(**cookie)
    ApiKey.objects.filter(space=bot.agent.space).update(revoked_at=timezone.now())
    browser.logout()
    for sender, _ in (keyed, paged):
        sender.say("remember that the gate is open")
        assert sender.closing() == (4401, ["error"])
    assert speaker.ask("Is the gate open?")["number"] == 1
    for _, listener in (keyed, paged):
        assert listener.closing() == (4401, ["error"])

    Agent.objects.update(paused_at=timezone.now())
    speaker.say("Hello?")
    assert speaker.closing() == (4403, ["error"])
    assert "paused" in speaker.frames[-1]["message"]
    assert wire()[-1] == ("chat", "forbidden")
    Agent.objects.update(paused_at=None)

    again = (
        pair(key=owner.key)[0],
        pair(**cookie | {"session": signed_in(owner).session.session_key})[0],
    )
    User.objects.update(is_active=False)
    for each in again:
        each.send("list")
        assert each.closing() == (4401, ["error"])


def test_a_key_revoked_in_mid_reply_hears_no_end_of_it(web_app, chat, llm, bot, owner):
    llm.say(["The gate ", pause := Pause(), "is open."])
    speaker, listener = chat(web_app, "scout", key=owner.key), chat(web_app, "scout", key=bot.key)
    listener.open(speaker.start())
    speaker.say("Is the gate open?")
    assert pause.reached.wait(30)
    ApiKey.objects.filter(space=bot.agent.space).update(revoked_at=timezone.now())
    pause.release()
    assert speaker.ended()["status"] == "done"
    assert listener.closing()[0] == 4401
    assert all(f["turn"]["status"] == "running" for f in listener.frames if f["type"] == "turn")


def test_bad_messages_are_named_and_limits_hold(web_app, chat, bot, monkeypatch):
    client = chat(web_app, "scout", key=bot.key)
    client.until("ready")
    client.say("Too early.")
    assert "'start' or 'open'" in client.receive()["message"]
    client.start()
    for sent, code in [
        ("{", "invalid_argument"),
        ("[]", "invalid_argument"),
        (b"\xff\x00\xfe", "invalid_argument"),
        ("[" * 100_000, "invalid_argument"),
        ('{"type": "_follow"}', "invalid_argument"),
        ('{"type": "say", "text": "No id."}', "invalid_argument"),
        ('{"type": "say", "text": 7, "client_id": "\\ud800"}', "invalid_argument"),
        ('{"type": "open", "conversation": {}}', "invalid_argument"),
        ('{"type": "delete", "conversation": "a\\u0000\\ud800"}', "not_found"),
        (" " * (limits.SOCKET_MESSAGE_BYTES + 1), "too_large"),
    ]:
        client.socket.send(sent)
        assert client.receive()["code"] == code, sent[:60]

    monkeypatch.setattr(limits, "SOCKETS", 1)
    assert status_of(lambda: chat(web_app, "scout", key=bot.key)) == 429
    monkeypatch.setattr(limits, "SOCKET_MESSAGES", 13)
    client.send("ping")
    client.send("ping")
    assert client.closing() == (4429, ["pong", "error"])
    assert client.frames[-1]["retry_after"] > 0
