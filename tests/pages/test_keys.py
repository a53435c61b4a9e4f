import html
import json
import re
import shlex
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import ApiKey
from accounts.pages.recipes import recipes
from core.caller import EVERYDAY_CAPABILITIES
from core.errors import Unauthenticated
from gateway.callers import key_caller
from tests.pages.markup import words


def make_key(web, **given):
    return web.post("/app/keys/new/", {"name": "Laptop", "capabilities": ["read"]} | given)


def secret_on(response):
    return re.search(r"fr_\w{40}", response.text)[0]


def test_the_everyday_capabilities_are_chosen_at_first(web):
    chosen = re.findall(r'value="(\w+)"[^>]* checked', web.get("/app/keys/new/").text)
    assert set(chosen) == EVERYDAY_CAPABILITIES


def test_a_key_has_the_limits_it_was_given(web, owner):
    caller = key_caller(secret_on(make_key(web, collection="garden", days=7)))
    assert (caller.space, caller.capabilities) == (owner.caller.space, {"read"})
    assert caller.collection == "garden"
    assert (ApiKey.objects.get(name="Laptop").expires_at - timezone.now()).days == 6


def test_the_secret_is_shown_once_and_kept_nowhere(web):
    made = make_key(web)
    secret = secret_on(made)
    assert "no-store" in made["Cache-Control"]
    assert secret not in web.get("/app/keys/").text + repr(dict(web.session)) + str(web.cookies)


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"name": " "}, "required"),
        ({"name": "n" * 300}, "at most 255"),
        ({"capabilities": []}, "Choose at least one"),
        ({"capabilities": ["root"]}, "valid choice"),
        ({"days": "-1"}, "valid choice"),
    ],
)
def test_a_bad_request_makes_no_key_and_says_why(web, given, problem):
    before = ApiKey.objects.count()
    assert problem in words(make_key(web, **given))
    assert ApiKey.objects.count() == before


def test_the_configuration_names_the_address_in_use_or_the_public_one(web, settings):
    assert '"url": "http://testserver/mcp"' in html.unescape(make_key(web).text)
    settings.PUBLIC_URL = "https://memory.example.com"
    assert '"url": "https://memory.example.com/mcp"' in html.unescape(make_key(web).text)


def test_each_recipe_parses_as_its_client_would():
    claude, http, stdio, curl = (r.text for r in recipes(url="http://[::1]:8700", secret="fr_x"))
    assert "'http://[::1]:8700/mcp'" in claude
    assert shlex.split(claude)[-2:] == ["--header", "Authorization: Bearer fr_x"]
    assert json.loads(http)["mcpServers"]["fernery"]["headers"] == {"Authorization": "Bearer fr_x"}
    assert json.loads(stdio)["mcpServers"]["fernery"]["env"] == {
        "FERNERY_URL": "http://[::1]:8700",
        "FERNERY_API_KEY": "fr_x",
    }
    assert "query" in json.loads(shlex.split(curl)[-1])


def test_the_list_shows_last_use_and_expiry(web, owner):
    assert "just now" not in words(web.get("/app/keys/"))
    key_caller(owner.key)
    assert "just now" in words(web.get("/app/keys/"))
    ApiKey.objects.update(expires_at=timezone.now() - timedelta(days=2))
    assert "Expired" in words(web.get("/app/keys/"))
    assert "No agent is connected" in words(web.get("/app/"))


def test_revoking_names_the_key_and_takes_a_post(web, owner):
    address = f"/app/keys/{owner.user.keys.get().uid}/revoke/"
    assert owner.key[:9] in words(web.get(address))
    key_caller(owner.key)
    assert "Revoked" in words(web.post(address, follow=True))
    with pytest.raises(Unauthenticated):
        key_caller(owner.key)


def test_an_outsider_neither_sees_nor_revokes_a_key(outsiders_web, owner):
    key = owner.user.keys.get()
    assert key.prefix not in outsiders_web.get("/app/keys/").text
    assert outsiders_web.get(f"/app/keys/{key.uid}/revoke/").status_code == 404
    assert outsiders_web.post(f"/app/keys/{key.uid}/revoke/").status_code == 404
    assert key_caller(owner.key).key_id == key.pk
