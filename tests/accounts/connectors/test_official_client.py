"""The MCP SDK's OAuth provider, given only the address, with Chromium as the person."""

import asyncio
import queue
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx2
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect

PATIENCE = 60
FACT = "The ferry leaves at 07:10"


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_discovery_registration_consent_refresh_and_revocation(server, page, site, private_site):
    address, email = f"{server.url}/mcp", f"{uuid.uuid4().hex}@example.com"
    key = server.key(email)
    page.goto(server.login_link(email))
    page.get_by_role("button").click()
    page.wait_for_url("**/app/")

    # Like a hosted client's, the callback goes on to another origin.
    done = private_site.serve("/done", '<link rel="icon" href="data:,">Connected')
    callback = site.redirect("/callback", done)
    storage, links, answers = Storage(), queue.Queue(), queue.Queue()

    async def open_browser(link):
        links.put(link)

    async def wait_for_answer():
        return AuthorizationCodeResult(**await asyncio.to_thread(answers.get, timeout=PATIENCE))

    async def talk(tool, arguments, expired):
        metadata = OAuthClientMetadata(client_name="Official client", redirect_uris=[callback])
        provider = OAuthClientProvider(address, metadata, storage, open_browser, wait_for_answer)
        async with (
            httpx2.AsyncClient(auth=provider, timeout=PATIENCE) as http,
            Client(streamable_http_client(address, http_client=http)) as client,
        ):
            names = {each.name for each in (await client.list_tools()).tools}
            if expired:
                provider.context.token_expiry_time = 1
            return names, (await client.call_tool(tool, arguments)).structured_content

    def use(tool, *, consent=None, expired=False, **arguments):
        # Playwright's event loop has this thread.
        with ThreadPoolExecutor(1) as thread:
            talking = thread.submit(asyncio.run, talk(tool, arguments, expired))
            if consent:
                page.goto(links.get(timeout=PATIENCE))
                expect(page.get_by_role("heading")).to_have_text("Connect Official client?")
                consent()
                page.get_by_role("button", name="Allow").click()
                page.wait_for_url(done)
                answers.put({name: value for name, [value] in site.visits[-1].query.items()})
            return talking.result()

    def refusal(tokens):
        reply = httpx2.post(address, headers={"Authorization": f"Bearer {tokens.access_token}"})
        assert reply.status_code == 401
        assert 'error="invalid_token"' in reply.headers["WWW-Authenticate"]
        return reply.json()["error"]["message"]

    def narrow():
        page.get_by_label("Collection").fill("trips")
        page.locator("[value=time]").uncheck()

    names, added = use("memory_add", text=FACT, consent=narrow)
    assert "memory_recall" in names
    assert not names & {"memory_history", "memory_delete"}

    first = storage.tokens
    _, found = use("memory_recall", query="ferry", expired=True)
    assert [(hit["id"], hit["collection"]) for hit in found["hits"]] == [(added["id"], "trips")]
    assert storage.tokens.refresh_token != first.refresh_token
    assert "replaced" in refusal(first)

    page.goto("/app/keys/")
    page.get_by_role("link", name="Revoke Official client").click()
    page.get_by_role("button", name="Revoke connection").click()
    expect(page.get_by_text("Revoked “Official client”.")).to_be_visible()
    assert "revoked" in refusal(storage.tokens)
    names, _ = use("memory_recall", query="ferry", consent=lambda: None)
    assert "memory_history" in names

    # The SDK has no call that revokes, so this is RFC 7009 with what it stored.
    metadata = httpx2.get(f"{server.url}/.well-known/oauth-authorization-server").json()
    httpx2.post(
        metadata["revocation_endpoint"],
        data={"token": storage.tokens.refresh_token},
        auth=(storage.client.client_id, storage.client.client_secret),
    ).raise_for_status()
    assert "revoked" in refusal(storage.tokens)
    listed = httpx2.get(f"{server.url}/api/v1/keys/", headers={"X-API-Key": key}).json()["results"]
    assert [(each["is_connection"], each["status"]) for each in listed] == [
        *[(True, "revoked")] * 2,
        (False, "active"),
    ]

    twin = server.command("key", "rotate", key[:9], "--email", email, "--overlap-hours", "0")
    keys = f"{server.url}/api/v1/keys/"
    statuses = [httpx2.get(keys, headers={"X-API-Key": each}).status_code for each in (key, twin)]
    assert statuses == [401, 200]
