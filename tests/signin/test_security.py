import base64
import re
import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.usersessions.models import UserSession
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from accounts import services
from accounts.models import User
from accounts.pages import signin_urls
from accounts.signin import devices
from core.errors import Unauthenticated
from gateway.sockets.credentials import Credentials
from tests.pages.markup import words
from tests.signin.conftest import PASSWORD, is_in, sign_in

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile Safari/604.1"
ADD_APP = "/accounts/2fa/app/add/"


def code_of(secret):
    app = TOTP(base64.b32decode(secret), 6, SHA1(), 30, enforce_key_length=False)
    return app.generate(time.time()).decode()


def second_step(browser, code):
    browser.post("/accounts/2fa/authenticate/", {"code": code})
    return is_in(browser)


def age(browser, name):
    session = browser.session
    session[name] -= 3600
    session.save()


@pytest.fixture
def factors(ines, django_capture_on_commit_callbacks):
    """The secret of Ines's app, and her recovery codes."""
    browser = sign_in()
    secret = re.search(r'id="totp-secret">(\w+)', browser.get(ADD_APP).text)[1]
    with django_capture_on_commit_callbacks(execute=True):
        shown = browser.post(ADD_APP, {"code": code_of(secret)}, follow=True)
    return secret, re.search(r'id="recovery-codes">([^<]+)', shown.text)[1].split()


def test_a_password_then_needs_a_code_and_each_code_works_once(logged, factors):
    secret, recovery = factors
    assert len(recovery) == 10
    assert secret not in str(list(Authenticator.objects.values()))
    assert not second_step(sign_in(), "wrong")
    for code in (code_of(secret), recovery[0]):
        assert second_step(sign_in(), code)
        assert not second_step(sign_in(), code)
    assert {
        ("account.second_factor_added", "Authenticator app"),
        ("sign_in.failed", "Wrong second factor"),
        ("sign_in.succeeded", "Password, Authenticator app"),
    } <= set(logged)


def test_guessing_codes_is_stopped(factors):
    browser = sign_in()
    assert not any(second_step(browser, f"x{n}") for n in range(5))
    assert not second_step(browser, code_of(factors[0]))


def test_a_link_asks_for_the_code_until_the_operator_resets_it(client, factors, ines):
    assert client.post(services.login_link(email=ines.email)).url == "/accounts/2fa/authenticate/"
    browser = Client()
    browser.post(services.login_link(email=ines.email, reset_factors=True))
    assert is_in(browser)


def test_under_another_secret_key_no_code_is_right(factors, settings):
    settings.SECRET_KEY = "another" * 10
    assert not second_step(sign_in(), code_of(factors[0]))
    assert not second_step(sign_in(), factors[1][0])


def test_the_set_up_link_leaves_an_earlier_holder_no_way_in(client, factors, ines):
    client.post(services.owner_setup_link(), {"email": ines.email, "password": "maidenhair 9"})
    assert is_in(client)
    assert not Authenticator.objects.exists()


def test_the_admin_hides_secrets_and_can_end_a_device(client, factors):
    client.force_login(User.objects.create_superuser("root@example.com"))
    app, device = Authenticator.objects.get(type="totp"), UserSession.objects.get()
    page = client.get(f"/admin/mfa/authenticator/{app.pk}/change/")
    assert (page.status_code, app.data["secret"] in page.text) == (200, False)
    client.post(f"/admin/usersessions/usersession/{device.pk}/delete/", {"post": "yes"})
    assert not Session.objects.filter(pk=device.session_key).exists()


def test_a_while_after_sign_in_a_change_asks_for_the_password(ines):
    browser = sign_in()
    age(browser, devices.SIGNED_IN_AT)
    asking = browser.get(ADD_APP).url
    assert "Confirm it is you" in words(browser.get(asking))
    assert browser.post(asking, {"password": PASSWORD, "next": ADD_APP}).url == ADD_APP
    assert browser.get(ADD_APP).status_code == 200


def test_devices_are_listed_and_signed_out_only_by_their_owner(ines, outsider, client):
    laptop, tablet = sign_in(), sign_in()
    phone = sign_in(headers={"User-Agent": IPHONE}, REMOTE_ADDR="192.0.2.7")
    assert "Safari on iPhone 192.0.2.7" in words(laptop.get("/accounts/devices/"))
    chosen = {"device": UserSession.objects.get(ip="192.0.2.7").pk}
    client.force_login(outsider.user)
    assert client.post("/accounts/devices/", chosen).status_code == 404
    laptop.post("/accounts/devices/", chosen)
    assert [is_in(each) for each in (laptop, tablet, phone)] == [True, True, False]
    laptop.post("/accounts/devices/", {"device": "others"})
    assert [is_in(each) for each in (laptop, tablet)] == [True, False]


def test_activity_is_noted_now_and_then_and_goes_with_the_session(ines):
    browser = sign_in()
    browser.get("/app/keys/", REMOTE_ADDR="192.0.2.8")
    assert UserSession.objects.get().ip == "127.0.0.1"
    age(browser, devices.SEEN_AT)
    browser.get("/app/keys/", REMOTE_ADDR="192.0.2.8")
    devices.drop_ended_sessions()
    assert UserSession.objects.get().ip == "192.0.2.8"
    Session.objects.update(expire_date=timezone.now())
    devices.drop_ended_sessions()
    assert not UserSession.objects.exists()


def test_changing_the_password_ends_another_devices_socket(ines, logged):
    laptop, socket = sign_in(), Credentials(session=sign_in().session.session_key)
    assert socket.caller("page").user_id == ines.pk
    new = {"oldpassword": PASSWORD, "password1": "maidenhair 9", "password2": "maidenhair 9"}
    laptop.post("/accounts/password/change/", new)
    with pytest.raises(Unauthenticated):
        socket.caller("page")
    assert len(laptop.get("/accounts/devices/").context["devices"]) == 1
    assert logged[-1][0] == "account.password_changed"


def test_guesses_at_one_account_are_counted_across_hosts_and_addresses(ines, logged):
    for n in range(5):
        sign_in(password="a guess", headers={"Host": f"localhost:{n}"}, REMOTE_ADDR=f"192.0.2.{n}")
    assert not is_in(sign_in())
    assert logged == [("sign_in.failed", "Wrong password")] * 5


@pytest.mark.parametrize(
    ("host", "secure", "offered"),
    [("localhost:8700", False, True), ("127.0.0.1", True, False), ("testserver", False, False)],
)
def test_passkeys_are_offered_where_browsers_allow_them(client, db, host, secure, offered):
    page = client.get("/accounts/login/", headers={"Host": host}, secure=secure)
    assert ("with a passkey" in page.text) is offered


@pytest.mark.parametrize("junk", ["é\x00", "é", "[1]", '{"response": {"userHandle": 1}}', "{}"])
def test_no_form_fails_on_nonsense(mail_on, factors, ines, settings, junk):
    settings.ACCOUNT_RATE_LIMITS = False
    names = "login email password password1 code credential name account device next action_add"
    routes = [str(each.pattern) for each in signin_urls.urlpatterns]
    addresses = [f"/accounts/{re.sub('<[^>]+>', '1', each)}" for each in routes]
    inside = Client()
    inside.force_login(ines)
    session = inside.session
    session[devices.SIGNED_IN_AT] = time.time()
    session.save()
    given = dict.fromkeys(names.split(), junk)
    halfway = sign_in()
    for fields in (given, {"credential": junk}):
        assert halfway.post("/accounts/2fa/authenticate/", fields).status_code == 200
    for browser in (Client(), inside):
        for address in addresses:
            if "logout" not in address:
                assert browser.post(address, given).status_code < 500, address
