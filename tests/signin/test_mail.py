import re
import runpy
import socket

import pytest
from django.core.cache import cache
from django.test import Client

from accounts import services
from accounts.models import User
from config.environment import BadSetting
from config.settings import mail as mail_settings
from config.settings import signin as signin_settings
from tests.fakes.mail_services import FakeMailService
from tests.fakes.smtp import FakeSmtp
from tests.pages.markup import words
from tests.signin.conftest import PASSWORD, is_in, sign_in

NEW = {"password1": "maidenhair 9", "password2": "maidenhair 9"}


def sign_up(browser, email="oda@example.com", password=PASSWORD):
    return browser.post("/accounts/signup/", {"email": email, "password1": password}, follow=True)


def ask_reset(email, **options):
    return Client().post("/accounts/password/reset/", {"email": email}, follow=True, **options)


def link_in(mail):
    return re.search(r"http://127.0.0.1:\d+(/accounts/\S+)", mail.body)[1]


def reset_by(mail):
    browser = Client()
    return browser.post(browser.get(link_in(mail)).url, NEW, follow=True)


def test_an_account_opens_only_once_its_address_is_confirmed(client, mail_on, logged):
    assert "Check your inbox" in words(sign_up(client))
    assert not is_in(client)
    assert not is_in(sign_in("oda@example.com"))
    [mail] = mail_on
    assert link_in(mail) in mail.alternatives[0].content
    assert "Confirm address" in words(client.get(link_in(mail)))
    assert client.post(link_in(mail)).url == "/app/"
    assert is_in(client)
    assert Client().get(link_in(mail)).status_code == 404
    assert [action for action, _ in logged] == [
        "account.created",
        "account.address_confirmed",
        "sign_in.succeeded",
    ]


def test_in_another_browser_the_link_counts_only_with_the_password(client, mail_on):
    sign_up(client)
    phone = Client()
    assert "Sign in to confirm" in words(phone.post(link_in(mail_on[0])))
    assert not is_in(sign_in("oda@example.com"))
    assert not is_in(sign_in("oda@example.com", "a guess", phone))
    assert is_in(sign_in("oda@example.com", browser=phone))


def test_the_mailboxs_owner_takes_back_an_address_that_a_stranger_signed_up(client, mail_on):
    sign_up(client)
    ask_reset("oda@example.com")
    reset_by(mail_on[-1])
    assert is_in(sign_in("oda@example.com", NEW["password1"]))
    assert not is_in(sign_in("oda@example.com"))


def test_no_page_tells_whether_an_address_has_an_account(mail_on, ines):
    def seen(reply):
        return reply.status_code, getattr(reply, "redirect_chain", None), words(reply)

    def guess(email):
        return Client().post("/accounts/login/", {"login": email, "password": "a guess"})

    assert seen(sign_up(Client(), ines.email, "other words")) == seen(sign_up(Client()))
    assert seen(ask_reset(ines.email)) == seen(ask_reset("nobody@example.com"))
    assert seen(guess(ines.email)) == seen(guess("nobody@example.com"))
    assert [mail.subject for mail in mail_on] == [
        "You already have an account",
        "Confirm your address",
        "Reset your password",
        "No account has this address",
    ]
    assert is_in(sign_in())


def test_a_reset_works_once_signs_everyone_out_and_ignores_the_host(mail_on, ines, settings):
    settings.ALLOWED_HOSTS = ["*"]
    laptop = sign_in()
    ask_reset(ines.email, headers={"Host": "elsewhere.example"})
    [mail] = mail_on
    assert "elsewhere" not in mail.body
    assert "password was changed" in words(reset_by(mail))
    assert not is_in(laptop)
    assert is_in(sign_in(password=NEW["password1"]))
    assert "no longer works" in words(Client().get(link_in(mail)))
    assert mail_on[-1].subject == "Your password was reset"


def change_address(browser, email, action="action_add"):
    return browser.post("/accounts/email/", {"email": email, action: ""}, follow=True)


def test_a_new_address_counts_from_its_confirmation_and_the_old_one_is_told(mail_on, ines):
    browser = sign_in()
    assert "Not yet confirmed" in words(change_address(browser, "ines@new.example"))
    ask_reset("ines@new.example")
    assert mail_on[-1].subject == "No account has this address"
    browser.post(link_in(mail_on[0]))
    assert User.objects.get().email == "ines@new.example"
    assert mail_on[-1].to == ["ines@example.com"]
    assert "changed to ines@new.example" in mail_on[-1].body
    assert not is_in(sign_in())


def test_asking_for_an_address_neither_blocks_it_nor_takes_it(mail_on, ines, outsider):
    browser = sign_in()
    change_address(browser, outsider.user.email)
    assert "belongs to another" in words(browser.post(link_in(mail_on[-1]), follow=True))
    change_address(browser, "oda@example.com")
    cache.clear()
    sign_up(Client())
    assert mail_on[-1].subject == "Confirm your address"
    assert User.objects.count() == 3


def test_an_account_from_before_mail_enters_by_link_and_keeps_its_address(client, mail_on, owner):
    client.post(services.login_link(email=owner.user.email))
    change_address(client, "new@example.com")
    change_address(client, "new@example.com", "action_primary")
    change_address(client, owner.user.email, "action_remove")
    assert is_in(client)
    assert User.objects.get().email == owner.user.email


def test_the_owners_set_up_needs_no_mail(client, mail_on):
    client.post(services.owner_setup_link(), {"email": "ines@example.com", "password": PASSWORD})
    assert is_in(client)
    assert is_in(sign_in())
    assert mail_on == []


@pytest.fixture
def smtp(mail_on, settings):
    with FakeSmtp() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.EMAIL_USE_TLS = False
        yield server


def test_a_sign_up_whose_mail_fails_says_so_and_can_be_sent_again(client, smtp):
    smtp.refusing = True
    refused = sign_up(client)
    assert refused.status_code == 503
    assert "refused the address" in words(refused)
    assert not User.objects.exists()
    smtp.refusing = False
    sign_up(client)
    assert [mail["Subject"] for mail in smtp.messages] == ["Confirm your address"]


def test_with_mail_down_a_reset_says_so_and_a_password_still_changes(smtp, ines, settings):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = silent.getsockname()[1]
        for address in (ines.email, "nobody@example.com"):
            assert "is not answering" in words(ask_reset(address))
        changed = sign_in().post("/accounts/password/change/", NEW | {"oldpassword": PASSWORD})
    assert changed.url == "/accounts/security/"


def read_settings(module, monkeypatch, **given):
    for name, value in given.items():
        monkeypatch.setenv(f"FERNERY_{name}", value)
    return runpy.run_path(module.__file__)


@pytest.mark.parametrize(
    ("name", "path", "field"),
    [("RESEND_KEY", "/v1/emails", "subject"), ("POSTMARK_TOKEN", "/v1/email", "Subject")],
)
def test_resend_and_postmark_carry_mail(mail_on, ines, settings, monkeypatch, name, path, field):
    chosen = read_settings(mail_settings, monkeypatch, MAIL_FROM="a@example.com", **{name: "k"})
    with FakeMailService() as service:
        settings.EMAIL_BACKEND = chosen["EMAIL_BACKEND"]
        urls = dict.fromkeys(["RESEND_API_URL", "POSTMARK_API_URL"], service.url)
        settings.ANYMAIL = chosen["ANYMAIL"] | urls
        ask_reset(ines.email)
        [sent] = service.requests
        assert (sent.path, sent.body[field]) == (path, "Reset your password")
        for service.failing, cause in [(401, "credentials"), (500, "error 500")]:
            reply = ask_reset(ines.email)
            assert (reply.status_code, cause in words(reply)) == (503, True)
    with pytest.raises(BadSetting, match="cannot both"):
        read_settings(mail_settings, monkeypatch, SMTP_HOST="127.0.0.1")


def test_naming_a_mail_service_turns_on_what_needs_it(monkeypatch):
    monkeypatch.setattr(mail_settings, "SENDS_MAIL", True)
    chosen = read_settings(signin_settings, monkeypatch)
    assert chosen["ACCOUNT_EMAIL_VERIFICATION"] == "mandatory"
    assert chosen["ACCOUNT_PREVENT_ENUMERATION"] is chosen["ACCOUNT_EMAIL_NOTIFICATIONS"] is True
