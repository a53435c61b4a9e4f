"""The web process itself: what Django's test client goes around."""

import asyncio
import http.client
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import psycopg
import pytest
from django.db import connection

from config.folder import DataFolder
from core import limits, registry
from core.registry import Reply
from gateway.asgi import Gateway
from gateway.threads import Threads
from tests.support.server import eventually

MEGABYTE = b" " * 2**20
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def web(server):
    headers = {"X-API-Key": server.key("asgi@example.com")}
    with httpx2.Client(base_url=server.url, headers=headers, timeout=60) as client:
        yield client


def test_tools_resources_health_and_pages_all_answer(web):
    assert web.post("/api/v1/memory_stats").json()["ok"]
    key = web.post("/api/v1/keys", json={"name": "K", "capabilities": ["read"]}).json()
    assert web.delete(f"/api/v1/keys/{key['id']}/").status_code == 204
    assert web.get("/healthz").json()["status"] == "ok"
    assert "Fernery" in web.get("/api/docs/").text


def test_a_large_body_sent_in_chunks_arrives_whole(web):
    parts = [b'{"text":', MEGABYTE, MEGABYTE, b'"The hay is dry"}']
    assert web.post("/api/v1/memory_add", content=iter(parts)).json()["data"]["status"] == "created"


@pytest.mark.parametrize("path", ["/api/v1/", "/api/v1/a/b", "/api/v1/a%0Ab", "/api/tool/"])
def test_an_unknown_route_is_404(web, failure, path):
    assert failure(web.post(path)) == (404, "not_found")


@pytest.mark.parametrize("path", ["/api/v1/memory_add", "/mcp", "/accounts/login/"])
def test_an_oversized_body_is_refused_before_it_is_sent(server, path):
    link = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    link.request("POST", path, headers={"Content-Length": str(limits.BODY_BYTES + 1)})
    assert link.getresponse().status == 413
    link.close()


@pytest.mark.parametrize("path", ["/api/v1/memory_add", "/mcp", "/accounts/login/"])
def test_a_body_of_unstated_length_is_cut_off_at_the_limit(web, failure, path):
    body = iter([MEGABYTE] * (limits.BODY_BYTES // len(MEGABYTE) + 1))
    assert failure(web.post(path, content=body)) == (413, "too_large")


@pytest.mark.parametrize("path", ["/api/v1/memory_stats", "/api/openapi.json", "/mcp"])
def test_an_unlisted_host_is_refused(web, failure, path):
    reply = web.post(path, headers={"Host": "elsewhere.example"})
    assert failure(reply) == (400, "invalid_argument")


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://localhost:6274", 200), ("https://elsewhere.example", 403), ("null", 403)],
)
def test_mcp_takes_only_its_own_origins(web, origin, status):
    assert web.post("/mcp/", json=PING, headers={"Origin": origin}).status_code == status


def test_the_server_outlives_its_database_and_limits_mcp(new_server, failure):
    server = new_server({"FERNERY_EMBEDDER": "hash", "FERNERY_RATE_LIMIT": "100"}).start()
    headers = {"X-API-Key": server.key("outage@example.com")}
    upkeep = DataFolder(server.data_dir).database | {"dbname": "postgres"}
    cut = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'fernery'"
    with (
        httpx2.Client(base_url=server.url, headers=headers, timeout=60) as web,
        psycopg.connect(**upkeep, autocommit=True) as postgres,
        ThreadPoolExecutor(8) as pool,
    ):

        def burst():
            return set(pool.map(lambda _: web.post("/api/v1/memory_stats").status_code, range(24)))

        assert burst() == {200}
        postgres.execute(cut)
        assert burst() == {200}

        postgres.execute("ALTER DATABASE fernery ALLOW_CONNECTIONS false")
        postgres.execute(cut)
        health = pool.submit(web.get, "/healthz")
        for reply in pool.map(web.post, ["/api/v1/memory_stats", "/mcp"]):
            assert failure(reply) == (503, "unavailable")
        assert (health.result().status_code, health.result().json()["status"]) == (503, "down")
        postgres.execute("ALTER DATABASE fernery ALLOW_CONNECTIONS true")
        eventually(lambda: web.get("/healthz").is_success)
        assert burst() == {200}

        assert {web.post("/mcp", json=PING).status_code for _ in range(101)} == {200, 429}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("stuck", ["calls", "pages"])
def test_neither_calls_nor_pages_can_starve_the_other(owner, settings, monkeypatch, stuck):
    """More requests than there are connections hang, each holding one; the other kind answers."""
    release = threading.Event()
    crowd = settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"] + 1
    holding, kept = [], []

    def work(kind):
        connection.ensure_connection()
        kept.append(connection.connection)
        if kind == stuck:
            holding.append(kind)
            release.wait(60)
        return Reply("Done.", {})

    tool = replace(registry.get_tool("memory_stats"), function=lambda *_: work("calls"))
    monkeypatch.setitem(registry._tools, "memory_stats", tool)

    async def pages(scope, receive, send):
        while (await receive()).get("more_body"):
            pass
        await page_threads.run(work, "pages")
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body"})

    async def run():
        paths = {"calls": "/api/v1/memory_stats", "pages": "/app/"}
        transport = httpx2.ASGITransport(Gateway(pages))
        options = {"base_url": "http://localhost", "headers": {"X-API-Key": owner.key}}
        async with httpx2.AsyncClient(transport=transport, **options) as web:
            waiting = asyncio.gather(*(web.post(paths[stuck]) for _ in range(crowd)))
            try:
                seen = 0
                while not seen or seen < len(holding):
                    seen = len(holding)
                    await asyncio.sleep(0.2)
                other = await web.post(paths["pages" if stuck == "calls" else "calls"])
            finally:
                release.set()
            return {reply.status_code for reply in (other, *await waiting)}

    page_threads = Threads(crowd, "page")
    try:
        assert asyncio.run(run()) == {200}
    finally:
        # The gateway's threads keep their connections.
        connection.close()
        connection.close_pool()
        for link in kept:
            link.pgconn.finish()
