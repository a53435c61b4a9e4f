"""A real web process ends in mid-reply. It has the smallest pool that is allowed."""

import os
import signal
import socket
import subprocess
from types import SimpleNamespace
from urllib.parse import urlencode

import httpx2
import pytest
from django.conf import settings
from django.db import connection
from django.utils import timezone

from agents_app.models import Turn
from config.server import roles
from tests.fakes.llm import Pause, Use
from tests.support.agents import make_agent
from tests.support.chat import reply_of, wire
from tests.support.sockets import PATIENCE_SECONDS


@pytest.fixture
def process(transactional_db, llm, owner, tmp_path):
    """On the test's own database."""
    ours = connection.settings_dict
    given = {name.lower(): ours[name] for name in ("USER", "PASSWORD", "HOST", "PORT")}
    query = urlencode({name: value for name, value in given.items() if value})
    environment = {
        "FERNERY_DATABASE_URL": f"postgresql:///{ours['NAME']}?{query}",
        "FERNERY_REDIS_URL": settings.REDIS_URL,
        "FERNERY_SECRET_KEY": settings.SECRET_KEY,
        "FERNERY_DATA_DIR": str(tmp_path),
        "FERNERY_DATABASE_POOL": "2",
        "FERNERY_EMBEDDER": "hash",
    }
    with socket.create_server(("127.0.0.1", 0)) as door:
        web = subprocess.Popen(
            roles.program("web", listener=door).command,
            env=os.environ | llm.environment | environment,
            pass_fds=[door.fileno()],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        url = f"http://127.0.0.1:{door.getsockname()[1]}"
    key = {"X-API-Key": owner.key}
    with web:
        try:
            # Once this is answered, a thread for calls keeps one of the two connections.
            asked = httpx2.post(f"{url}/api/v1/memory_stats", headers=key, timeout=120)
            assert asked.status_code == 200
            yield SimpleNamespace(url=url, web=web)
        finally:
            web.kill()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def test_the_reply_keeps_its_start_and_the_conversation_goes_on(
    process, web_app, chat, llm, owner, number
):
    bot = make_agent(owner, "scout")
    llm.say(Use("memory_stats"), ["Half of it", Pause()], "All of it.")
    first = chat(process, "scout", key=bot.key)
    conversation = first.start()
    first.say("Go.")
    while "Half of it" not in reply_of(first.open(conversation)["turns"][0]):
        first.receive()

    process.web.send_signal(number)
    process.web.wait(PATIENCE_SECONDS)

    if number == signal.SIGTERM:
        assert first.closing()[0] == 1012
    else:
        assert Turn.objects.filter(status="running").update(leased_until=timezone.now())
    second = chat(web_app, "scout", key=bot.key)
    (turn,) = second.open(conversation)["turns"]
    assert (turn["status"], reply_of(turn)) == ("interrupted", "Half of it")
    assert reply_of(second.ask("Again.")) == "All of it."
    assert wire() == [("memory_stats", ""), ("chat", "unavailable"), ("chat", "")]
