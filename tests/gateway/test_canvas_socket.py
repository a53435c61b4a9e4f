"""What an open canvas is told without being asked."""

from datetime import timedelta

import pytest
from channels.layers import channel_layers
from django.utils import timezone

from agents_app.services.agents import pause_agent
from agents_app.services.grants import revoke_grant
from agents_app.wire import publishing
from agents_app.wire.standing import standing_refusals
from gateway.sockets import base, layer
from tests.fakes.relay import RedisRelay
from tests.support.agents import grant, make_agent
from tests.support.server import eventually
from tests.support.sockets import Refused, SocketClient


@pytest.fixture
def pair(transactional_db, owner, monkeypatch):
    """No routine check comes in time to tell what should have been told at once."""
    monkeypatch.setattr(base, "CHECK_SECONDS", 3_600)
    return make_agent(owner, "scout"), make_agent(owner, "planner")


def watching(web_app, owner):
    canvas = SocketClient(web_app.url, "/ws/canvas", key=owner.key)
    canvas.until("traffic")
    return canvas


def arrows(canvas):
    return [each["id"] for each in canvas.until("board")["grants"]]


def calls(canvas):
    return [each["action"] for each in canvas.until("traffic")["events"]]


def test_an_arrow_goes_when_its_grant_expires(web_app, owner, pair):
    lasting = grant(*pair, "offer", expires_at=timezone.now() + timedelta(days=1))
    with watching(web_app, owner) as canvas:
        brief = grant(*pair, expires_at=timezone.now() + timedelta(seconds=2))
        assert arrows(canvas) == [lasting.uid, brief.uid]
        assert arrows(canvas) == [lasting.uid]
        assert timezone.now() >= brief.expires_at


def test_the_canvas_follows_while_redis_is_down(settings, monkeypatch, new_web_app, owner, pair):
    monkeypatch.setattr(base, "DEAF_CHECK_SECONDS", 0.1)
    monkeypatch.setattr(publishing, "PAUSE_SECONDS", 0)
    with RedisRelay(settings.REDIS_URL) as redis:
        relayed = layer.Layer(hosts=[{"address": redis.url}], prefix="fernery")
        monkeypatch.setitem(channel_layers.backends, "default", relayed)
        web_app = new_web_app()
        with watching(web_app, owner) as early:
            redis.down = True
            with watching(web_app, owner) as late:
                made = grant(*pair)
                assert arrows(early) == arrows(late) == [made.uid]
                pair[0].call("memory_stats")
                assert calls(early) == calls(late) == ["memory_stats"]

                monkeypatch.setattr(base, "DEAF_CHECK_SECONDS", 3_600)
                redis.down = False
                eventually(lambda: any(e._shards[0].hearing for e in relayed._layers.values()))
                revoke_grant(caller=owner.caller, uid=made.uid)
                assert arrows(early) == arrows(late) == []
                pair[0].call("memory_list")
                assert calls(early) == calls(late) == ["memory_list"]


def test_an_owners_refused_chat_is_on_the_wire(web_app, chat, owner, pair):
    pause_agent(caller=owner.caller, agent="scout")
    with watching(web_app, owner) as canvas:
        with pytest.raises(Refused):
            chat(web_app, "scout", key=owner.key)
        (event,) = canvas.until("traffic")["events"]
    assert (event["caller"]["name"], event["targets"][0]["name"]) == ("You", "scout")
    assert (event["action"], event["door"], event["outcome"]) == ("chat", "Chat", "refused")
    assert standing_refusals(owner.user.pk) == []
