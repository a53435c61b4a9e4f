"""Discovery, registration and client-id metadata documents."""

import json
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core import checks
from django.utils import timezone
from oauth2_provider.models import Application

from accounts.connectors import retention, throttling
from accounts.models import User
from core import limits
from tests.fakes.web import FakeSite
from tests.pages.markup import words
from tests.support.connectors import CALLBACK, SERVER, App, register

pytestmark = pytest.mark.django_db


def test_metadata_leads_from_the_resource_to_the_endpoints(client, settings):
    for path in ("", "/mcp"):
        found = client.get(f"/.well-known/oauth-protected-resource{path}").json()
        assert (found["resource"], found["authorization_servers"]) == (SERVER + path, [SERVER])

    settings.PUBLIC_URL = "https://memory.example"
    found = client.get("/.well-known/oauth-authorization-server").json()
    assert found["issuer"] == "https://memory.example"
    assert found["token_endpoint"] == "https://memory.example/oauth/token"
    assert found["code_challenge_methods_supported"] == ["S256"]
    assert "manage" not in found["scopes_supported"]


def test_the_toolkit_finds_nothing_to_warn_of():
    said = checks.run_checks(include_deployment_checks=True, tags=[checks.Tags.security])
    assert [each.id for each in said if each.id.startswith("oauth2_provider")] == []


def test_a_client_is_given_what_the_server_has_of_what_it_lists():
    device = "urn:ietf:params:oauth:grant-type:device_code"
    reply = register(
        client_name=" Editor\n\u202eevil ",
        grant_types=["authorization_code", "refresh_token", device],
        redirect_uris=["editor://sign.in/done", "com.example.app:/done", "http://[::1]/done"],
        logo_uri=None,
    )
    assert reply.status_code == 201, reply.text
    assert reply.json()["grant_types"] == ["authorization_code", "refresh_token"]
    assert reply.json()["client_name"] == "Editor evil"
    assert "client_secret" not in reply.json()


@pytest.mark.parametrize(
    "uri",
    [
        *("http://app.example/done", "http://localhost.app.example/", "https://a@app.example/"),
        *("javascript:alert(1)", "DATA:text/html,x", "https://app.example/#x", "/done", ""),
        *("https://app.example/a b", "https://äpp.example/", "https://app.example\\@b.example/"),
        *("https:///done", "https://app.example:99999/", "https://[/", "https://a.example/\n"),
    ],
)
def test_an_unsafe_address_cannot_be_registered(uri):
    reply = register(redirect_uris=[uri])
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_redirect_uri")


@pytest.mark.parametrize(
    ("metadata", "status", "cause"),
    [
        ({"redirect_uris": []}, 400, "redirect_uris"),
        ({"redirect_uris": [CALLBACK] * 21}, 400, "at most 20"),
        ({"client_name": 7}, 400, "client_name"),
        ({"grant_types": ["client_credentials"]}, 400, "authorization_code"),
        ({"token_endpoint_auth_method": "private_key_jwt"}, 400, "client_secret_post"),
        ({"padding": "x" * limits.CLIENT_BYTES}, 413, "16 KB"),
    ],
)
def test_bad_metadata_is_refused_with_its_cause(metadata, status, cause):
    reply = register(**metadata)
    assert reply.status_code == status
    assert cause in reply.json()["error_description"]
    assert not Application.objects.exists()


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b"[" * 9000])
def test_a_registration_must_be_an_object(client, body):
    reply = client.post("/oauth/register", body, "application/json")
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_client_metadata")


def test_registrations_are_limited_by_address(monkeypatch):
    monkeypatch.setattr(limits, "REGISTRATIONS_A_MINUTE", 2)
    monkeypatch.setattr(throttling, "time", SimpleNamespace(time=lambda: 615))
    *allowed, refused = (register() for _ in range(3))
    assert [each.status_code for each in allowed] == [201, 201]
    assert (refused.status_code, refused["Retry-After"]) == (429, "45")
    assert register("192.0.2.7").status_code == 201


def test_unused_clients_are_bounded_and_purged_and_used_ones_stay(app, monkeypatch):
    app.connect()
    monkeypatch.setattr(limits, "UNUSED_CLIENTS", 2)
    _, *newest = (register().json()["client_id"] for _ in range(3))
    kept = Application.objects.order_by("pk").values_list("client_id", flat=True)
    retention.drop_unused_clients()
    assert list(kept.all()) == [app.client_id, *newest]

    Application.objects.update(updated=timezone.now() - timedelta(days=8))
    retention.drop_unused_clients()
    assert list(kept.all()) == [app.client_id]
    assert "add it again" in words(App(app.person, newest[0]).ask())


def test_the_admin_shows_clients_and_connections_without_secrets(app, client):
    secret = register(token_endpoint_auth_method="client_secret_post").json()["client_secret"]
    app.connect()
    app.code()
    client.force_login(User.objects.create_superuser("root@example.com"))
    for path in ("oauth2_provider/application", "connectors/connection", "connectors/consent"):
        listed = client.get(f"/admin/{path}/", {"q": "example"})
        row = listed.context["cl"].result_list[0]
        shown = words(client.get(f"/admin/{path}/{row.pk}/change/"))
        assert "secret:" not in shown.replace("Hash client secret:", "")
        assert secret not in shown


@pytest.fixture
def publisher(tls, settings):
    """A site that serves a document shaped like ChatGPT's."""
    settings.FETCH_ALLOWED_HOSTS = ["localhost"]
    with FakeSite(tls=tls) as site:
        site.client_id = f"https://localhost:{site.port}/client.json"
        usual = {
            "client_id": site.client_id,
            "client_name": "Chatter",
            "redirect_uris": [CALLBACK],
            "token_endpoint_auth_method": "private_key_jwt",
            "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        }
        site.publish = lambda path="/client.json", **changes: site.serve(
            path, json.dumps(usual | changes), type="application/json"
        )
        site.publish()
        yield site


def test_a_client_may_be_named_by_its_document(owner, publisher):
    app = App(owner, publisher.client_id)
    assert app.trade("early").status_code == 401
    assert publisher.paths == [], "only a signed-in person causes a fetch"

    assert f"Named by localhost:{publisher.port}" in words(app.ask())
    assert app.refresh(app.connect()).status_code == 200
    assert publisher.paths == ["/client.json"]

    publisher.publish(redirect_uris=["https://app.example/moved"])
    Application.objects.update(cimd_expires_at=timezone.now())
    assert "did not register" in words(app.ask())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"client_id": "https://app.example/client.json"}, "address of the document itself"),
        ({"token_endpoint_auth_methods_supported": []}, "must be, or offer, none"),
        ({"redirect_uris": ["http://app.example/"]}, "must use https"),
        ({"padding": "x" * limits.CLIENT_BYTES}, "at most 16 KB"),
    ],
)
def test_a_bad_document_is_refused_with_its_cause(owner, publisher, changes, cause):
    publisher.publish(**changes)
    reply = App(owner, publisher.client_id).ask()
    assert (reply.status_code, cause in words(reply)) == (400, True)
    assert not Application.objects.exists()


def test_a_document_is_fetched_only_from_its_own_public_address(owner, publisher, settings):
    app = App(owner, publisher.client_id)
    publisher.publish("/elsewhere.json")
    publisher.redirect("/client.json", "/elsewhere.json")
    assert "redirects" in words(app.ask())
    assert "answered 404" in words(app.ask(client_id=publisher.client_id + "x"))
    assert "must have a path" in words(app.ask(client_id=f"https://localhost:{publisher.port}/"))

    publisher.visits.clear()
    settings.FETCH_ALLOWED_HOSTS = []
    assert app.ask().status_code == 400
    assert publisher.visits == []
