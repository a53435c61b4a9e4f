import re
import runpy
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from accounts.models import User
from config.environment import BadSetting
from config.settings import mail as mail_settings
from core import limits
from core.errors import Conflict, Forbidden, InvalidArgument, NotFound, RateLimited
from orgs.arguments import NewInvitation
from orgs.models import Invitation, Mailing
from orgs.services import inviting, joining
from tests.fakes.smtp import FakeSmtp
from tests.support.accounts import make_person
from tests.support.memory import at_once
from tests.support.orgs import make_org

PASSWORD = "fiddlehead unfurling"


@pytest.fixture
def acme(owner):
    return make_org(owner, "Acme & Søn", {"Sales": None})


@pytest.fixture
def smtp(settings):
    with FakeSmtp() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.EMAIL_USE_TLS = False
        settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
        yield server


@pytest.fixture
def invite(acme, smtp, django_capture_on_commit_callbacks):
    def send(email, by=acme.owner, **fields):
        sent = len(smtp.messages)
        with django_capture_on_commit_callbacks(execute=True):
            wanted = NewInvitation(email=email, **fields)
            invited = inviting.invite(caller=by.caller, org=acme.uid, wanted=wanted)
            assert len(smtp.messages) == sent
        return invited

    return send


def token_in(text):
    return re.search(r"/invitations/(\w+)/", text)[1]


def test_an_invitation_is_mailed_and_admits_its_address_once(invite, smtp, teammate, outsider):
    invited = invite(" Teammate@Example.com", role="admin", department="sales")
    [mail] = smtp.messages
    shown, mailed = token_in(invited.link), token_in(mail.get_content())

    assert (invited.mail, mail["To"]) == ("sent", "teammate@example.com")
    assert mail["Subject"] == "Join Acme & Søn on Fernery"
    assert "Acme & Søn on Fernery, as an admin in Sales" in mail.get_content()
    assert not any(each in str(Invitation.objects.values().get()) for each in (shown, mailed))
    with pytest.raises(Forbidden, match="is for teammate"):
        joining.accept_invitation(user=outsider.user, token=mailed)
    member = joining.accept_invitation(user=teammate.user, token=shown)
    assert (member.role, member.department.name) == ("admin", "Sales")
    for token in (shown, mailed):
        with pytest.raises(NotFound):
            joining.find_invitation(token=token)
    with pytest.raises(Conflict, match="already a member"):
        invite("teammate@example.com")


def test_only_the_mailed_link_makes_an_account_and_never_opens_one(
    invite, smtp, settings, outsider
):
    shown = token_in(invite("new@example.com").link)
    invite(outsider.user.email)
    mailed, for_existing = (token_in(each.get_content()) for each in smtp.messages)

    def signs_in(token):
        browser = Client()
        browser.post(f"/invitations/{token}/", {"password": PASSWORD})
        return browser.get("/app/orgs/").status_code == 200

    assert not signs_in(shown)
    assert not signs_in(for_existing)
    assert not User.objects.get(pk=outsider.user.pk).has_usable_password()
    with pytest.raises(Forbidden):
        joining.sign_up_by_invitation(token=shown, password=PASSWORD)
    assert signs_in(mailed)
    assert User.objects.get(email="new@example.com").memberships.get().role == "member"
    assert Client().get(f"/invitations/{mailed}/").status_code == 404


@pytest.mark.parametrize(
    ("chosen", "by_staff", "made"),
    [
        ("invite", False, False),
        ("invite", True, True),
        ("open", False, True),
        ("closed", True, False),
    ],
)
def test_sign_up_by_invitation_lets_in_only_those_whom_staff_invite(
    acme, invite, smtp, settings, chosen, by_staff, made
):
    settings.SIGNUP = chosen
    User.objects.filter(pk=acme.owner.user.pk).update(is_staff=by_staff)
    invited = invite("new@example.com")
    mail = smtp.messages[0].get_content()

    page = Client().post(f"/invitations/{token_in(mail)}/", {"password": PASSWORD})

    assert User.objects.filter(email="new@example.com").exists() is made
    assert invited.invitation.opens_sign_up is made
    assert ("can make an account" in mail, "Sign-up is closed" in page.text) == (made, not made)


def test_mail_is_printed_until_a_server_and_a_sender_are_named(monkeypatch):
    def read(**given):
        for name, value in given.items():
            monkeypatch.setenv(f"FERNERY_{name}", value)
        return runpy.run_path(mail_settings.__file__)

    assert ".console." in read(SMTP_HOST="", MAIL_FROM="")["EMAIL_BACKEND"]
    with pytest.raises(BadSetting, match="FERNERY_MAIL_FROM"):
        read(SMTP_HOST="127.0.0.1")
    chosen = read(MAIL_FROM="memory@example.com", SMTP_SECURITY="tls")
    assert ".smtp." in chosen["EMAIL_BACKEND"]
    assert [chosen[f"EMAIL_{name}"] for name in ("PORT", "USE_SSL", "USE_TLS")] == [
        465,
        True,
        False,
    ]


def test_a_mail_failure_is_said_and_the_link_still_works(invite, smtp, teammate):
    smtp.refusing = True
    invited = invite(teammate.user.email)

    assert invited.mail == "failed"
    assert joining.accept_invitation(user=teammate.user, token=token_in(invited.link))


@pytest.mark.parametrize("end", ["expiry", "revocation", "another", "demotion", "leaving"])
def test_an_invitation_ends(acme, invite, teammate, end):
    admin = acme.join(teammate, role="admin")
    invited = invite("new@example.com", by=admin)
    assert joining.find_invitation(token=token_in(invited.link))
    {
        "expiry": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "revocation": lambda: inviting.revoke_invitation(
            caller=admin.caller, org=acme.uid, uid=invited.invitation.uid
        ),
        "another": lambda: invite("new@example.com"),
        "demotion": lambda: acme.join(teammate, role="member"),
        "leaving": lambda: acme.membership(teammate).delete(),
    }[end]()

    with pytest.raises(NotFound):
        joining.find_invitation(token=token_in(invited.link))


def test_who_may_invite_whom_and_how_often(acme, invite, teammate, monkeypatch):
    for role, as_role in [("member", "viewer"), ("admin", "owner")]:
        with pytest.raises(Forbidden):
            invite("new@example.com", by=acme.join(teammate, role=role), role=as_role)
    with pytest.raises(InvalidArgument, match="not an e-mail address"):
        invite("new@example.com\nBcc: other@example.com")
    monkeypatch.setattr(limits, "INVITATIONS_A_DAY", 2)
    invite("new@example.com")
    invite("new@example.com")
    with pytest.raises(RateLimited) as refused:
        invite("other@example.com")
    assert 86_000 < refused.value.retry_after <= 86_400
    Mailing.objects.update(at=timezone.now() - timedelta(days=1))
    invite("other@example.com")
    inviting.drop_old_invitations()
    assert Mailing.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_of_racing_acceptances_one_wins():
    acme, guest = make_org(make_person("a@example.com")), make_person("b@example.com")
    wanted = NewInvitation(email=guest.user.email)
    token = token_in(inviting.invite(caller=acme.owner.caller, org=acme.uid, wanted=wanted).link)

    def accept():
        try:
            return bool(joining.accept_invitation(user=guest.user, token=token))
        except NotFound:
            return False

    assert sorted(at_once(*[accept] * 4)) == [False] * 3 + [True]
