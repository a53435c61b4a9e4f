import base64
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core import serializers
from django.db import connection
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, Grant, RefreshToken

from accounts import services
from accounts.connectors import retention
from accounts.connectors.models import Connection
from accounts.models import ApiKey, User
from agents_app.services.agents import delete_agent, pause_agent
from core import limits
from core.errors import Forbidden, RateLimited, Unauthenticated
from gateway.callers import admit, key_caller
from gateway.idempotency import run_once
from tests.pages.markup import words
from tests.support.agents import make_agent
from tests.support.connectors import SERVER, App, post_form


def caller_of(tokens, door="mcp"):
    return key_caller(tokens["access_token"], door)


def admitted(tokens, **headers):
    return admit({"authorization": f"Bearer {tokens['access_token']}", **headers}, "mcp")


def error(reply):
    return reply.json().get("error")


def ago(**time):
    return timezone.now() - timedelta(**time)


def test_a_code_works_once_and_only_as_it_was_issued(app, owner, audited):
    code = app.code()
    assert error(app.trade(code, code_verifier="x" * 43)) == "invalid_grant"
    assert error(app.trade(code, code_verifier=None)) == "invalid_request"
    assert error(app.trade(code, redirect_uri="https://app.example/x")) == "invalid_request"
    assert error(app.trade(code, client_id=App(owner).client_id)) == "invalid_grant"
    assert error(app.trade(code, resource="https://other.example/mcp")) == "invalid_target"
    assert error(app.trade(code, resource=SERVER)) == "invalid_target"
    assert error(app.trade(Grant.objects.get().code)) == "invalid_grant"
    assert audited == []

    assert app.trade(code, resource=f"{SERVER.upper()}/mcp/").json()["expires_in"] == 3600
    assert error(app.trade(code)) == "invalid_grant"
    assert audited == [("connection.created", "")]

    late = app.code()
    Grant.objects.update(expires=ago(seconds=1))
    assert error(app.trade(late)) == "invalid_grant"


def test_a_client_with_a_secret_must_show_it(owner):
    app = App(owner, token_endpoint_auth_method=None)
    secret, code = app.registered["client_secret"], app.code()
    for wrong in (None, "guess", Application.objects.get().client_secret):
        assert app.trade(code, client_secret=wrong).status_code == 401
    basic = base64.b64encode(f"{app.client_id}:{secret}".encode()).decode()
    tokens = app.trade(code, {"Authorization": f"Basic {basic}"}, client_id=None).json()
    assert app.refresh(tokens).status_code == 401
    assert app.refresh(tokens, client_secret=secret).status_code == 200


def test_no_secret_is_stored_and_none_is_remembered(owner):
    app = App(owner, token_endpoint_auth_method="client_secret_post")
    secret, waiting = app.registered["client_secret"], app.code()
    tokens = app.trade(app.code(), client_secret=secret).json()
    models = (Application, Grant, AccessToken, RefreshToken, Connection, ApiKey)
    stored = "".join(serializers.serialize("json", each.objects.all()) for each in models)
    access, refresh = tokens["access_token"], tokens["refresh_token"]
    for each in (secret, waiting, access[6:46], access[46:], refresh[46:]):
        assert each not in stored

    uid = owner.call("memory_add", text=f"Use {access} and then {refresh} today.")["id"]
    assert access[6:46] not in owner.call("memory_get", id=uid)["text"]


def test_a_token_opens_only_its_resource_until_it_expires(app):
    tokens = app.connect()
    assert caller_of(tokens).capabilities == {"read", "write"}
    with pytest.raises(Unauthenticated, match="only for /mcp"):
        caller_of(tokens, "rest")
    with pytest.raises(Unauthenticated):
        key_caller(tokens["refresh_token"], "mcp")
    assert caller_of(app.connect({"resource": f"{SERVER}/"}), "rest").door == "rest"

    AccessToken.objects.update(expires=ago(seconds=1))
    with pytest.raises(Unauthenticated, match="access token has expired"):
        caller_of(tokens)
    assert caller_of(app.refresh(tokens).json()).user_id == app.person.user.pk


def test_a_refresh_replaces_both_tokens_and_widens_nothing(app, owner):
    first = app.connect()
    key_id = caller_of(first).key_id
    assert error(app.refresh(first, client_id=App(owner).client_id)) == "invalid_grant"
    assert error(app.refresh(first, resource=SERVER)) == "invalid_target"
    ApiKey.objects.filter(pk=key_id).update(expires_at=ago(days=-1))

    second = app.refresh(first, scope="read write delete").json()
    assert (second["scope"], caller_of(second).key_id) == ("read write", key_id)
    assert ApiKey.objects.get(pk=key_id).expires_at > ago(days=-89)
    with pytest.raises(Unauthenticated, match="replaced"):
        caller_of(first)
    with pytest.raises(Unauthenticated, match="only for /mcp"):
        caller_of(second, "rest")


def test_a_client_that_refreshes_in_a_loop_is_slowed_and_loses_nothing(app, monkeypatch):
    monkeypatch.setattr(limits, "REFRESHES_AN_HOUR", 1)
    tokens = app.refresh(app.connect()).json()
    assert app.refresh(tokens).status_code == 429
    RefreshToken.objects.exclude(revoked=None).update(revoked=ago(hours=1))
    assert app.refresh(tokens).status_code == 200


def test_a_reused_refresh_token_ends_that_connection(app, audited):
    first, other = app.connect(), app.connect()
    second = app.refresh(first).json()
    RefreshToken.objects.exclude(revoked=None).update(revoked=ago(days=1))
    retention.drop_spent_tokens()

    assert error(app.refresh(first)) == "invalid_grant"
    with pytest.raises(Unauthenticated, match="revoked"):
        caller_of(second)
    assert error(app.refresh(second)) == "invalid_grant"
    assert audited[-1] == ("connection.revoked", "Fernery, as a used token came again")

    retention.drop_spent_tokens()
    assert (AccessToken.objects.count(), RefreshToken.objects.count()) == (1, 1)
    assert caller_of(other)


@pytest.mark.django_db(transaction=True)
def test_of_parallel_trades_one_wins_and_keeps_its_connection(app):
    def only_winner(trade):
        def attempt(_):
            try:
                return trade()
            finally:
                connection.close()

        with ThreadPoolExecutor(4) as threads:
            replies = sorted(threads.map(attempt, range(4)), key=lambda reply: reply.status_code)
        assert [error(each) for each in replies] == [None, *["invalid_grant"] * 3]
        return replies[0].json()

    code = app.code()
    first = only_winner(lambda: app.trade(code))
    second = only_winner(lambda: app.refresh(first))
    assert caller_of(second).key_id == Connection.objects.get().key_id


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_the_client_revokes_with_either_token(app, owner, kind, audited):
    tokens = app.connect()
    assert App(owner).revoke(tokens[kind]).status_code == app.revoke("unknown").status_code == 200
    assert caller_of(tokens)

    assert app.revoke(tokens[kind]).status_code == app.revoke(tokens[kind]).status_code == 200
    with pytest.raises(Unauthenticated, match="revoked"):
        caller_of(tokens)
    assert error(app.refresh(tokens)) == "invalid_grant"
    assert audited[1:] == [("connection.revoked", "The app")]


def test_it_is_listed_and_revoked_beside_keys(app, owner, outsider):
    tokens = app.connect()
    uid = Connection.objects.get().key.uid
    listed = app.browser.get("/app/keys/")
    assert "Connected at app.example" in words(listed)
    assert f"fernery {SERVER}/mcp" in words(listed)
    assert app.browser.post(f"/app/keys/{uid}/rotate/", {"overlap_hours": 0}).status_code == 409
    assert App(outsider).browser.post(f"/app/keys/{uid}/revoke/").status_code == 404
    assert "Revoke this connection?" in words(app.browser.get(f"/app/keys/{uid}/revoke/"))

    services.revoke_key(caller=owner.caller, uid=uid)
    with pytest.raises(Unauthenticated, match="revoked"):
        caller_of(tokens)
    assert error(app.refresh(tokens)) == "invalid_grant"


def test_it_follows_its_agent_and_its_account(app, owner):
    scout = make_agent(owner, "scout").agent
    own, as_scout = app.connect(), app.connect(space=scout.space.uid)
    waiting = app.code(space=scout.space.uid)
    pause_agent(caller=owner.caller, agent="scout")
    with pytest.raises(Forbidden, match="paused"):
        caller_of(as_scout)
    delete_agent(caller=owner.caller, agent="scout")
    with pytest.raises(Unauthenticated):
        caller_of(as_scout)
    assert error(app.refresh(as_scout)) == error(app.trade(waiting)) == "invalid_grant"

    User.objects.update(is_active=False)
    with pytest.raises(Unauthenticated, match="deactivated"):
        caller_of(own)
    assert error(app.refresh(own)) == "invalid_grant"
    User.objects.update(is_active=True)
    assert app.refresh(own).status_code == 200

    owner.user.delete()
    assert not any(each.objects.exists() for each in (Connection, AccessToken, RefreshToken))


def test_a_refresh_resets_neither_the_rate_limit_nor_idempotency(app, settings):
    settings.RATE_LIMIT = 2
    once, first = {"idempotency-key": "once"}, app.connect()
    assert run_once(admitted(first, **once), "add", {}, lambda: "first") == "first"
    second = app.refresh(first).json()
    assert run_once(admitted(second, **once), "add", {}, lambda: "again") == "first"
    with pytest.raises(RateLimited):
        admitted(second)
    assert Connection.objects.get().key.last_used_at


def test_garbage_is_refused_in_oauths_shape(app, client):
    rng, tokens = random.Random(9), app.connect()
    odd = [None, "", "\0", "é\u2028", "x" * 3000, "http://[", "%zz", "openid", "password"]
    sane = {
        "grant_type": ["authorization_code", "refresh_token"],
        "client_id": [app.client_id],
        "code": [app.code()],
        "resource": [None],
        "client_secret": [None],
        **dict.fromkeys(["code_verifier", "redirect_uri", "refresh_token", "token", "user"], odd),
    }
    basics = ["", "", "", "Basic", "Basic é", "Basic !", "Basic AA==", "Basic ADpi", "Bearer x"]
    for _ in range(150):
        form = {n: rng.choice(odd if rng.random() < 0.2 else v) for n, v in sane.items()}
        path = rng.choice(["/oauth/token", "/oauth/token", "/oauth/revoke"])
        reply = post_form(path, {"Authorization": rng.choice(basics)}, **form)
        if (path, reply.status_code) != ("/oauth/revoke", 200):
            assert (reply.status_code in (400, 401), bool(error(reply))) == (True, True), form
    assert error(client.post("/oauth/token", {}, "application/json")) == "invalid_request"
    assert caller_of(tokens)
