import re

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from accounts.models import SignUpInvitation, User
from accounts.services import invitations
from core.errors import Conflict, Forbidden
from tests.pages.markup import words
from tests.signin.conftest import PASSWORD, is_in, sign_in

ADD = "/admin/accounts/signupinvitation/add/"


@pytest.fixture(autouse=True)
def _by_invitation(settings, db):
    settings.SIGNUP = "invite"


def test_a_mailed_invitation_makes_one_confirmed_account(client, mail_on):
    given = {"email": "oda@example.com", "password1": PASSWORD}
    assert "by invitation" in words(client.post("/accounts/signup/", given))
    link = invitations.invite(email=" Oda@Example.com").link
    assert link in mail_on[0].body
    assert "too short" in words(client.post(link, {"password": "fern"}))
    client.post(link, {"password": PASSWORD})
    assert get_user(client).email == "oda@example.com"
    assert is_in(sign_in("oda@example.com"))
    assert Client().get(link).status_code == 404
    with pytest.raises(Conflict):
        invitations.invite(email="oda@example.com")


def test_a_link_ends_when_replaced_expired_or_sign_up_closes(client, settings):
    first, second = (invitations.invite(email="oda@example.com") for _ in range(2))
    assert "pass the link on yourself" in second.delivery
    assert [client.get(each.link).status_code for each in (first, second)] == [404, 200]
    settings.SIGNUP = "closed"
    assert client.get(second.link).status_code == 404
    with pytest.raises(Forbidden, match="FERNERY_SIGNUP"):
        invitations.invite(email="tomas@example.com")
    settings.SIGNUP = "invite"
    SignUpInvitation.objects.update(expires_at=timezone.now())
    assert client.get(second.link).status_code == 404
    invitations.drop_expired_invitations()
    assert not SignUpInvitation.objects.exists()


def test_the_admin_invites_and_shows_the_link_once(client):
    client.force_login(User.objects.create_superuser("root@example.com"))
    assert "already has an account" in words(client.post(ADD, {"email": "root@example.com"}))
    for _ in range(2):
        shown = words(client.post(ADD, {"email": "oda@example.com"}, follow=True))
        assert Client().get(re.search(r"/accounts/invitation/\w+/", shown)[0]).status_code == 200
