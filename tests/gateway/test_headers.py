"""What every response carries, who may call from a browser, and life behind a proxy."""

import asyncio
import re
import subprocess
import sys
import uuid

import httpx2
import pytest

from gateway.asgi import Gateway
from tests.support.server import clean_environment

ELSEWHERE = "https://elsewhere.example"
ASKING = {"Origin": ELSEWHERE, "Access-Control-Request-Method": "POST"}
ALLOWED = "access-control-allow-origin"


@pytest.fixture(scope="module")
def web(server):
    headers = {"X-API-Key": server.key("headers@example.com")}
    with httpx2.Client(base_url=server.url, headers=headers, timeout=60) as client:
        yield client


def preflight(path):
    """Answered before any view, so a gateway in this process will do."""

    async def ask():
        transport = httpx2.ASGITransport(Gateway(pages=None))
        async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.options(path, headers=ASKING)

    return asyncio.run(ask())


def test_every_door_and_every_refusal_carries_the_policy(web):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    pages = ["/accounts/login/", "/nowhere/", "/static/fernery/app.js", "/healthz", "/api/docs/"]
    replies = [web.get(path, headers={"Origin": ELSEWHERE}) for path in pages]
    assert not any(ALLOWED in reply.headers for reply in replies)
    replies += [
        web.get("/metrics"),
        web.post("/api/v1/memory_list", json={}),
        web.post("/api/v1/memory_list", headers={"Host": "elsewhere.example"}),
        web.post("/mcp", json=ping),
        web.post("/mcp", json=ping, headers={"X-API-Key": "wrong"}),
    ]
    for reply in replies:
        [policy] = reply.headers.get_list("content-security-policy")
        assert "frame-ancestors 'none'" in policy, reply.url
        assert "unsafe" not in policy
        assert reply.headers["x-content-type-options"] == "nosniff"
        assert reply.headers["x-frame-options"] == "DENY"
        assert reply.headers["referrer-policy"] == "same-origin"
        assert "strict-transport-security" not in reply.headers
        assert "access-control-allow-credentials" not in reply.headers


def test_any_page_may_call_the_api_with_a_key_and_none_may_ask_for_ours(web):
    for path in ["/api/v1/memory_add", "/v1/traces", "/oauth/token/", "/.well-known/oauth-a"]:
        reply = web.options(path, headers=ASKING | {"X-API-Key": ""})
        assert (reply.status_code, reply.headers[ALLOWED]) == (204, "*")
        assert "Authorization" in reply.headers["access-control-allow-headers"]
    refused = web.post("/api/v1/memory_list", headers={"Origin": ELSEWHERE, "X-API-Key": ""})
    assert (refused.status_code, refused.headers[ALLOWED]) == (401, "*")
    for path in ["/app/", "/accounts/login/", "/oauth/authorize/", "/admin/", "/mcp"]:
        assert ALLOWED not in web.options(path, headers=ASKING).headers


def test_mcp_opens_to_the_origins_that_the_operator_lists(settings):
    assert "FERNERY_MCP_ORIGINS" in preflight("/mcp").text
    settings.MCP_ORIGINS = [ELSEWHERE]
    reply = preflight("/mcp")
    assert (reply.status_code, reply.headers[ALLOWED]) == (204, ELSEWHERE)
    assert reply.headers["vary"] == "Origin"


def test_hsts_reaches_the_keyed_path(settings):
    settings.SECURE_HSTS_SECONDS = 60
    policy = preflight("/api/v1/memory_add").headers["strict-transport-security"]
    assert policy == "max-age=60; includeSubDomains"


def test_the_client_is_the_address_that_the_trusted_proxy_saw(server):
    forwarded = {"X-Forwarded-For": "198.51.100.1, 192.0.2.44"}
    with httpx2.Client(base_url=server.url, headers=forwarded, timeout=60) as browser:
        form = browser.get("/accounts/signup/").text
        given = {
            "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', form)[1],
            "email": f"{uuid.uuid4().hex}@example.com",
            "password1": "fiddlehead unfurling",
        }
        browser.post("/accounts/signup/", data=given)
        assert "192.0.2.44" in browser.get("/accounts/devices/").text


def test_djangos_deployment_check_is_clean_with_an_https_address(tmp_path):
    chosen = {"FERNERY_PUBLIC_URL": "https://memory.example.com", "FERNERY_DATA_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-m", "django", "check", "--deploy", "--fail-level=WARNING"],
        env=clean_environment(**chosen, DJANGO_SETTINGS_MODULE="config.settings"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "no issues" in done.stdout
