import html
import re
import runpy

import httpx2
import pytest
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from allauth.socialaccount.providers.google import views as google
from django.contrib.auth import get_user
from django.test import Client

from accounts.models import SignUpInvitation, User
from accounts.services import invitations
from config.environment import BadSetting
from config.settings import signin
from tests.fakes.identity import CLIENT, SECRET, FakeIdentity
from tests.pages.markup import words
from tests.signin.conftest import is_in, sign_in

each_provider = pytest.mark.parametrize("name", ["github", "google", "oidc"])


@pytest.fixture
def identity(settings, monkeypatch, db):
    """All three providers, configured as an operator would, and led to one fake."""
    with FakeIdentity() as fake:
        for prefix in ("GITHUB", "GOOGLE", "OIDC"):
            monkeypatch.setenv(f"FERNERY_{prefix}_CLIENT_ID", CLIENT)
            monkeypatch.setenv(f"FERNERY_{prefix}_CLIENT_SECRET", SECRET)
        monkeypatch.setenv("FERNERY_OIDC_ISSUER", fake.url)
        chosen = runpy.run_path(signin.__file__)
        settings.SOCIALACCOUNT_PROVIDERS = chosen["SOCIALACCOUNT_PROVIDERS"]
        for adapter in (GitHubOAuth2Adapter, google.GoogleOAuth2Adapter):
            monkeypatch.setattr(adapter, "authorize_url", f"{fake.url}/authorization_endpoint")
            monkeypatch.setattr(adapter, "access_token_url", f"{fake.url}/token_endpoint")
        monkeypatch.setattr(GitHubOAuth2Adapter, "profile_url", f"{fake.url}/user")
        monkeypatch.setattr(GitHubOAuth2Adapter, "emails_url", f"{fake.url}/emails")
        monkeypatch.setattr(google, "ID_TOKEN_ISSUER", fake.url)
        yield fake


def way_back(browser, name="oidc", **fields):
    leaving = browser.post(f"/accounts/{name}/login/", fields)
    address = html.unescape(re.search(r'content="0; url=([^"]+)"', leaving.text)[1])
    return httpx2.get(address, trust_env=False).headers["Location"]


def through(browser, name="oidc", **fields):
    return browser.get(way_back(browser, name, **fields), follow=True)


@each_provider
def test_a_verified_address_signs_up_and_in(client, identity, mail_on, logged, name):
    identity.knows("Oda@Example.com")
    assert f"/accounts/{name}/login/" in client.get("/accounts/login/").text
    assert through(client, name, next="/app/keys/").request["PATH_INFO"] == "/app/keys/"
    identity.knows("renamed@example.com")
    through(again := Client(), name)
    assert get_user(again).email == get_user(client).email == "oda@example.com"
    assert mail_on == []
    assert logged[-1] in [("sign_in.succeeded", n) for n in ("GitHub", "Google", "Single sign-on")]


@each_provider
def test_an_address_never_opens_an_account_that_exists(client, identity, ines, name):
    for email in (ines.email, "nobody@example.com"):
        identity.knows(email, verified=False)
        assert "no verified address" in words(through(client, name))
    identity.knows(ines.email.upper())
    assert "already has an account" in words(through(client, name))
    assert not is_in(client)
    assert (User.objects.count(), SocialAccount.objects.count()) == (1, 0)


def test_a_provider_is_connected_and_disconnected_from_inside(identity, ines, logged):
    identity.knows("other@example.com")
    browser = sign_in()
    assert "Single sign-on is connected" in words(through(browser, process="connect"))
    through(second := Client())
    assert get_user(second) == ines
    browser.post("/accounts/providers/", {"account": SocialAccount.objects.get().pk})
    assert not SocialAccount.objects.exists()
    assert ("account.provider_connected", "Single sign-on") in logged
    assert logged[-1] == ("account.provider_disconnected", "Single sign-on")


def test_the_only_way_in_cannot_be_disconnected(client, identity):
    identity.knows("oda@example.com")
    through(client)
    chosen = {"account": SocialAccount.objects.get().pk}
    assert "password first" in words(client.post("/accounts/providers/", chosen, follow=True))
    assert SocialAccount.objects.exists()


def test_sign_up_through_a_provider_obeys_the_servers_rule(client, identity, settings):
    identity.knows("oda@example.com")
    settings.SIGNUP = "invite"
    assert "by invitation" in words(through(client))
    invitations.invite(email="oda@example.com")
    settings.SIGNUP = "closed"
    assert "Sign-up is closed" in words(through(client))
    settings.SIGNUP = "invite"
    through(client)
    assert is_in(client)
    assert not SignUpInvitation.objects.exists()
    settings.SIGNUP = "closed"
    through(returning := Client())
    assert is_in(returning)


def test_declining_anothers_callback_and_an_outage_sign_nobody_in(client, identity):
    assert through(client).request["PATH_INFO"] == "/accounts/login/"
    identity.knows("oda@example.com")
    assert client.get(way_back(Client())).status_code == 401
    identity.down = True
    reply = client.post("/accounts/oidc/login/")
    assert (reply.status_code, "not answering" in words(reply)) == (503, True)
    assert not User.objects.exists()


@each_provider
def test_a_provider_does_not_exist_until_it_is_wholly_configured(client, db, monkeypatch, name):
    assert client.post(f"/accounts/{name}/login/").status_code == 404
    assert client.get(f"/accounts/{name}/login/callback/").status_code == 404
    monkeypatch.setenv(f"FERNERY_{name.upper()}_CLIENT_ID", CLIENT)
    with pytest.raises(BadSetting, match="go together"):
        runpy.run_path(signin.__file__)
