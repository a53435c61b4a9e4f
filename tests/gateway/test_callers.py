from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from accounts.models import ApiKey, User
from core import hooks
from core.errors import Unauthenticated
from gateway.callers import admit, key_caller


def test_a_key_gives_its_space_capabilities_and_collection(owner):
    caller = key_caller(owner.new_key("read", collection="barn"))
    assert (caller.space, caller.user_id) == (owner.caller.space, owner.user.pk)
    assert (caller.capabilities, caller.collection) == ({"read"}, "barn")


@pytest.mark.parametrize(
    "headers",
    [
        {"authorization": "Bearer {}"},
        {"authorization": "bearer  {} "},
        {"x-api-key": "{}"},
        {"authorization": "Basic cHJveHk6cHJveHk=", "x-api-key": "{}"},
    ],
)
def test_a_key_is_read_from_either_header(owner, headers):
    sent = {name: value.format(owner.key) for name, value in headers.items()}
    assert admit(sent).caller.space == owner.caller.space


@pytest.mark.parametrize("secret", ["", "fr_wrong", "fr_\x00é\ud83d"])
def test_anything_else_is_no_key(owner, secret):
    with pytest.raises(Unauthenticated):
        admit({"x-api-key": secret})


@pytest.mark.parametrize(
    ("end", "reason"),
    [
        (lambda: ApiKey.objects.update(revoked_at=timezone.now()), "revoked"),
        (lambda: ApiKey.objects.update(expires_at=timezone.now()), "expired"),
        (lambda: User.objects.update(is_active=False), "deactivated"),
    ],
)
def test_a_key_dies_on_its_next_request(owner, end, reason):
    key_caller(owner.key)
    end()
    with pytest.raises(Unauthenticated, match=reason):
        key_caller(owner.key)


def test_last_use_is_written_at_most_once_a_minute(owner, django_assert_num_queries):
    key_caller(owner.key)
    first = ApiKey.objects.get().last_used_at
    with django_assert_num_queries(0):
        key_caller(owner.key)
    ApiKey.objects.update(last_used_at=first - timedelta(seconds=61))
    key_caller(owner.key)
    assert ApiKey.objects.get().last_used_at > first


def test_a_page_gets_the_signed_in_users_caller(owner, rf):
    request = rf.get("/")
    request.user = owner.user
    assert hooks.page_caller.provider(request) == owner.caller
    request.user = AnonymousUser()
    with pytest.raises(Unauthenticated):
        hooks.page_caller.provider(request)
