"""The canvas in Chromium, and its socket, on the real server."""

import json
import uuid
from dataclasses import dataclass

import pytest
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from fernery import Client, FerneryError
from tests.pages.test_browser import button
from tests.pages.test_safety import MARKUP
from tests.support.server import eventually


@dataclass
class Account:
    key: str
    client: Client
    cookies: list
    keys: dict


@pytest.fixture(scope="module")
def signed_in(server, chromium):
    email = f"{uuid.uuid4().hex}@example.com"
    key = server.key(email)
    with chromium.new_context() as context, Client(server.url, key) as client:
        page = context.new_page()
        page.goto(server.login_link(email))
        page.get_by_role("button").click()
        page.wait_for_url("**/app/")
        yield Account(key, client, context.cookies(), {})


@pytest.fixture
def account(signed_in):
    """With two new agents, so that no test sees another's grants or calls."""
    for name in ("planner", "scout"):
        signed_in.client.resource("POST", "agents", name=name, role=MARKUP, mcp_servers=["tides"])
        made = signed_in.client.resource("POST", f"agents/{name}/keys", name="Tests")
        signed_in.keys[name] = made["secret"]
    yield signed_in
    for name in signed_in.keys:
        signed_in.client.resource("DELETE", f"agents/{name}")


def open_canvas(page, account):
    page.context.add_cookies(account.cookies)
    page.goto("/app/canvas/")
    expect(page.locator(".liveness")).to_have_text("Live")


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def grants(account):
    listed = account.client.resource("GET", "grants")["results"]
    return [(each["grantee"], each["permission"], each["owner"]) for each in listed]


def test_grants_are_drawn_and_removed_and_cards_keep_their_place(page, account, console_errors):
    open_canvas(page, account)
    expect(card(page, "scout")).to_contain_text("tides")
    button(page, "New grant for planner").drag_to(card(page, "scout"))
    button(page, "Grant").click()
    arrow = button(page, "Grant: planner reads scout")
    expect(arrow).to_be_visible()
    assert grants(account) == [("planner", "read", "scout")]

    button(page, "New grant for scout").press("Enter")
    page.get_by_label("The other agent").select_option(label="scout")
    button(page, "Grant").press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("two agents")
    assert "status of 400" in console_errors.pop()
    page.get_by_label("The other agent").select_option(label="planner")
    page.get_by_label("Offer to").press("Space")
    button(page, "Grant").press("Enter")
    expect(button(page, "Grant: scout offers planner")).to_be_visible()

    arrow.click()
    page.get_by_role("button", name="Revoke: May read scout").click()
    expect(arrow).to_have_count(0)
    assert grants(account) == [("scout", "offer", "planner")]

    def place():
        return card(page, "scout").evaluate("card => card.style.translate")

    before = place()
    with page.expect_response("**/place/"):
        card(page, "scout").drag_to(page.locator(".stage"), target_position={"x": 300, "y": 100})
    dragged = place()
    with page.expect_response("**/place/"):
        card(page, "scout").press("ArrowDown")
    nudged = place()
    page.reload()
    assert len({before, dragged, nudged}) == 3
    assert place() == nudged


def test_calls_appear_live_and_once_across_a_dropped_socket(server, page, account):
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url) { window.socket = super(url) } }"
    )
    open_canvas(page, account)
    rows = page.locator("[data-feed] > li")
    with Client(server.url, account.keys["planner"]) as planner:
        with pytest.raises(FerneryError):
            planner.call("memory_ask_agent", agent="scout", query="tides")
        expect(rows.locator(".parties, .fault")).to_have_text(["planner to scout", "No grant"])
        page.evaluate("socket.close()")
        planner.call("memory_stats")
    expect(rows.locator("code")).to_have_text(["memory_stats", "memory_ask_agent"])
    expect(card(page, "planner")).to_contain_text("memory_stats")
    account.client.resource("POST", "agents/scout/pause")
    expect(card(page, "scout").get_by_text("Paused")).to_be_visible()
    expect(rows).to_have_count(2)


def test_the_real_exporters_spans_appear_once_each(server, page, account):
    open_canvas(page, account)
    exporter = OTLPSpanExporter(
        f"{server.url}/v1/traces", headers={"X-API-Key": account.key}, compression=Compression.Gzip
    )
    provider, finished = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    for each in (exporter, finished):
        provider.add_span_processor(SimpleSpanProcessor(each))

    def span(operation, **named):
        attributes = {f"gen_ai.{kind}.name": name for kind, name in named.items()}
        attributes |= {"gen_ai.operation.name": operation, "gen_ai.input.messages": "marmalade"}
        return provider.get_tracer("tests").start_as_current_span(operation, attributes=attributes)

    rows = page.locator("[data-feed] > li")
    with span("invoke_agent", agent="planner"):
        with span("invoke_agent", agent="scout"):
            with span("execute_tool", tool="search"):
                pass
            expect(rows).to_have_count(1)  # Ahead of the parent that says whose it is.
        with span("invoke_agent", agent="courier"):
            pass
    assert exporter.export(finished.get_finished_spans()) is SpanExportResult.SUCCESS
    provider.shutdown()
    account.client.report({"agent": "scout", "action": "last"})

    who = ["scout", "planner to courier", "scout", "planner to scout", "planner"]
    what = ["last", "invoke_agent", "execute_tool search", "invoke_agent", "invoke_agent"]
    for look in (lambda: None, page.reload):
        look()
        expect(rows.locator(".parties")).to_have_text(who)
        expect(rows.locator("code")).to_have_text(what)
        expect(rows.get_by_text("Reported")).to_have_count(len(who))
        expect(card(page, "courier")).to_contain_text("Not one of your agents")
    assert "marmalade" not in page.content()


def test_the_socket_needs_a_managing_key_and_ends_with_it(server, account):
    def opened(key):
        return connect(
            f"ws://127.0.0.1:{server.port}/ws/canvas", additional_headers={"X-API-Key": key}
        )

    with pytest.raises(InvalidStatus, match="403"):
        opened(account.keys["scout"])
    watcher = account.client.resource("POST", "keys", name="Watcher", capabilities=["manage"])
    with opened(watcher["secret"]) as socket:
        eventually(lambda: json.loads(socket.recv(30))["type"] == "traffic")
        account.client.resource("DELETE", f"keys/{watcher['id']}")
        account.client.report({"agent": "scout", "action": "unseen"})
        assert json.loads(socket.recv(30))["code"] == "unauthenticated"
        with pytest.raises(ConnectionClosed):
            socket.recv(30)
