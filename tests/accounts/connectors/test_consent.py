import pytest
from django.test import Client
from oauth2_provider.models import Grant

from gateway.callers import key_caller
from tests.pages.markup import words
from tests.support.agents import make_agent
from tests.support.connectors import CALLBACK, SERVER, App, returned


def test_the_page_names_the_client_and_where_it_returns(owner):
    reply = App(owner, client_name="<b>Notes</b>").ask(scope="read delete manage offline_access")
    assert "Connect <b>Notes</b>?" in words(reply)
    assert "Nobody has checked the name. Returns to app.example" in words(reply)
    assert reply.context["form"]["capabilities"].value() == ["read", "delete"]
    assert 'value="manage"' not in reply.text
    assert "form-action 'self'" in reply["Content-Security-Policy"]


def test_it_needs_a_sign_in_and_the_pages_own_form(app):
    assert Client().get(app.link()).url.startswith("/accounts/login/?next=/oauth/authorize%3F")
    app.browser = Client(enforce_csrf_checks=True)
    app.browser.force_login(app.person.user)
    assert app.answer().status_code == 403
    assert not Grant.objects.exists()


def test_either_answer_goes_back_with_the_state_and_the_issuer(app):
    denied = returned(app.answer(deny="", capabilities=[]))
    assert (denied["error"], denied["state"], denied["iss"]) == ("access_denied", "a b&c", SERVER)
    assert not Grant.objects.exists()

    reply = app.answer()
    assert reply["Refresh"].startswith(f"0; url={CALLBACK}?code=")
    assert "no-store" in reply["Cache-Control"]
    assert (returned(reply)["state"], returned(reply)["iss"]) == ("a b&c", SERVER)
    assert app.person.user.keys.count() == 1, "nothing is listed until the client comes for it"


def test_the_person_picks_the_space_the_collection_and_the_capabilities(app, owner):
    scout = make_agent(owner, "scout", capabilities=["read", "time"])
    space = scout.agent.space
    assert "that agent has none" in words(app.answer(space=space.uid, capabilities="write")).lower()

    tokens = app.connect(space=space.uid, collection="garden", capabilities=["read", "write"])
    caller = key_caller(tokens["access_token"], "mcp")
    assert (caller.space, caller.agent_id) == (space.ref, scout.agent.pk)
    assert (caller.collection, caller.capabilities, tokens["scope"]) == ("garden", {"read"}, "read")


def test_nothing_that_is_not_offered_can_be_chosen(app, outsider):
    theirs = make_agent(outsider, "spy").agent.space
    for form in (
        {"space": outsider.user.space.uid},
        {"space": theirs.uid},
        {"capabilities": ["manage"]},
        {"capabilities": []},
        {"collection": "x" * 256},
    ):
        assert app.answer(**form).context["form"].errors.keys() == form.keys()
    assert not Grant.objects.exists()


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "é" * 43}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": f"{SERVER}/mcp/more"}, "invalid_target"),
    ],
)
def test_a_faulty_request_is_explained_and_goes_back_only_by_a_click(app, changes, error):
    for reply in (app.ask(**changes), app.answer(changes)):
        assert (reply.status_code, returned(reply)["error"]) == (400, error)
        assert "Refresh" not in reply
    assert not Grant.objects.exists()


def test_nothing_goes_to_an_address_that_is_not_the_clients(app):
    others = (f"{CALLBACK}/x", f"{CALLBACK}?x=1", "https://app.example:8443/callback", "http://[")
    for changes in (
        *({"redirect_uri": each} for each in others),
        *({"client_id": each} for each in (None, "unknown", "\0")),
        {"state": "x" * 2001},
    ):
        reply = app.answer(changes)
        assert (reply.status_code, "to" in reply.context) == (400, False), changes


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_loopback_may_use_any_port(owner, host):
    app = App(owner, redirect_uris=[f"http://{host}/callback"])
    used = {"redirect_uri": f"http://{host}:49152/callback"}
    assert "A program on this device" in words(app.ask(**used))
    assert app.trade(app.code(used), **used).status_code == 200
    assert app.ask(redirect_uri=f"http://{host}:49152/other").status_code == 400


def test_an_apps_own_scheme_and_query_are_kept(owner):
    uri = "editor://sign.in/done?window=2"
    app = App(owner, redirect_uris=[uri])
    reply = app.answer({"redirect_uri": None, "resource": None})
    assert reply["Refresh"].startswith(f"0; url={uri}&code=")
    assert app.trade(returned(reply)["code"], redirect_uri=None).status_code == 200
