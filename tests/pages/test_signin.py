import pytest
from django.contrib.auth import get_user
from django.core import mail
from django.template.loader import render_to_string
from django.test import Client

from accounts import services
from accounts.models import User
from tests.pages.markup import words

PASSWORD = "fiddlehead unfurling"
pytestmark = pytest.mark.django_db


def sign_up(client, email="ines@example.com", password=PASSWORD):
    return client.post("/accounts/signup/", {"email": email, "password1": password})


def signs_in(email, password):
    client = Client()
    client.post("/accounts/login/", {"login": email, "password": password})
    return get_user(client).is_authenticated


def test_a_visitor_signs_in_and_returns_to_the_page_they_asked_for(client):
    User.objects.create_user("ines@example.com", PASSWORD)
    sign_in_page = client.get("/app/keys/").url
    reply = client.post(sign_in_page, {"login": "Ines@Example.com", "password": PASSWORD})
    assert reply.url == "/app/keys/"


def test_a_lapsed_session_reloads_the_page_instead_of_filling_in_the_results(client):
    reply = client.get("/app/search/?q=ferry", headers={"HX-Request": "true"})
    assert reply["HX-Refresh"] == "true"


def test_the_first_to_sign_up_is_no_admin_and_gets_no_mail(client):
    assert sign_up(client).url == "/app/"
    user = get_user(client)
    assert (user.email, user.is_staff, user.is_superuser) == ("ines@example.com", False, False)
    assert mail.outbox == []


def test_signing_up_cannot_take_over_an_account_that_has_no_password(client, owner):
    assert "already registered" in words(sign_up(client, owner.user.email.upper()))
    assert not signs_in(owner.user.email, PASSWORD)


def test_a_common_password_is_refused(client):
    assert "too common" in words(sign_up(client, password="password"))
    assert not User.objects.exists()


def test_closed_sign_up_is_neither_offered_nor_possible(client, settings):
    assert "/accounts/signup/" in client.get("/accounts/login/").text
    settings.SIGNUP = "closed"
    assert "/accounts/signup/" not in client.get("/accounts/login/").text
    assert "Sign-up is closed" in words(sign_up(client))
    assert not User.objects.exists()


def test_nothing_that_needs_mail_is_offered(client, web):
    assert "fernery login-link" in words(client.get("/accounts/login/"))
    assert client.get("/accounts/password/reset/").status_code == 404
    assert web.get("/accounts/email/").status_code == 404


def test_guessing_passwords_is_slowed(client, settings):
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    settings.ACCOUNT_RATE_LIMITS = {}
    guess = {"login": "ines@example.com", "password": "a guess"}
    replies = [words(client.post("/accounts/login/", guess)) for _ in range(6)]
    assert "not correct" in replies[0]
    assert "Too many failed" in replies[-1]


def test_without_redis_a_password_is_refused_clearly_and_a_link_works(client, settings, tmp_path):
    User.objects.create_user("ines@example.com", PASSWORD)
    nowhere = {"LOCATION": f"unix://{tmp_path}/none"}
    settings.CACHES = {"default": settings.CACHES["default"] | nowhere}
    settings.ACCOUNT_RATE_LIMITS = {}
    signing_in = client.post(
        "/accounts/login/", {"login": "ines@example.com", "password": PASSWORD}
    )
    for reply in (signing_in, sign_up(client, "oda@example.com")):
        assert reply.status_code == 503
        assert "Redis is not answering" in words(reply)
    assert not get_user(client).is_authenticated
    assert client.post(services.login_link(email="ines@example.com")).url == "/app/"


def test_a_deactivated_account_is_told_so(client):
    User.objects.create_user("ines@example.com", PASSWORD, is_active=False)
    given = {"login": "ines@example.com", "password": PASSWORD}
    assert "deactivated" in words(client.post("/accounts/login/", given, follow=True))
    assert not get_user(client).is_authenticated


def test_only_a_post_signs_out(web):
    assert "Sign out?" in words(web.get("/accounts/logout/"))
    assert get_user(web).is_authenticated
    web.post("/accounts/logout/")
    assert not get_user(web).is_authenticated


def test_changing_the_password_signs_other_browsers_out(client):
    sign_up(client)
    other = Client()
    other.force_login(get_user(client))
    new = {"oldpassword": PASSWORD, "password1": "maidenhair 9", "password2": "maidenhair 9"}
    assert "was changed" in words(client.post("/accounts/password/change/", new, follow=True))
    assert signs_in("ines@example.com", "maidenhair 9")
    assert not get_user(other).is_authenticated


def test_an_account_with_no_password_can_choose_one(web, owner):
    address = web.get("/accounts/password/change/").url
    web.post(address, {"password1": PASSWORD, "password2": PASSWORD})
    assert signs_in(owner.user.email, PASSWORD)


def test_a_link_survives_being_opened_and_signs_in_once(client, owner):
    link = services.login_link(email=owner.user.email)
    assert owner.user.email in words(client.get(link))
    assert not get_user(client).is_authenticated
    assert client.post(link).url == "/app/"
    assert get_user(client) == owner.user
    spent = Client().post(link)
    assert spent.status_code == 404
    assert "no longer works" in words(spent)


def test_a_link_replaces_a_lost_password_and_a_weak_one_does_not_spend_it(client):
    User.objects.create_user("ines@example.com", "the lost one")
    link = services.login_link(email="ines@example.com")
    assert "too short" in words(client.post(link, {"password": "fern"}))
    client.post(link, {"password": PASSWORD})
    assert get_user(client).is_authenticated
    assert signs_in("ines@example.com", PASSWORD)
    assert not signs_in("ines@example.com", "the lost one")


def test_the_set_up_link_makes_one_owner(client):
    link = services.owner_setup_link()
    assert client.get(link).status_code == 200
    assert "valid email" in words(client.post(link, {"email": "ines", "password": PASSWORD}))
    assert client.post(link, {"email": "ines@example.com", "password": PASSWORD}).url == "/app/"
    assert client.get("/admin/").status_code == 200
    late = Client().post(link, {"email": "tomas@example.com", "password": PASSWORD})
    assert late.status_code == 404
    assert User.objects.count() == 1


def test_the_admin_signs_in_through_allauth_and_refuses_ordinary_users(client, web):
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"
    refused = web.get("/admin/", follow=True)
    assert refused.status_code == 403
    assert "You may not open this" in words(refused)


@pytest.mark.parametrize("name", ["400", "403", "403_csrf", "404", "429", "500"])
def test_an_error_page_needs_neither_request_nor_database(name, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert "Back to Fernery" in render_to_string(f"{name}.html")
