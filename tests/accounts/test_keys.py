import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import ApiKey, User
from accounts.services import create_key, create_operator_key, list_keys, revoke_key
from core.caller import ALL_CAPABILITIES
from core.errors import Forbidden, InvalidArgument, NotFound
from gateway.callers import key_caller

pytestmark = pytest.mark.django_db


def in_days(days):
    return timezone.now() + timedelta(days=days)


@pytest.fixture
def narrow(owner):
    return key_caller(owner.new_key("manage", "read", collection="barn", expires_at=in_days(2)))


def test_only_a_secrets_prefix_is_stored(owner):
    key, secret = create_key(caller=owner.caller, name=" Laptop ", capabilities=["write", "read"])
    assert re.fullmatch(r"fr_[\w-]{32,}", secret)
    assert secret.startswith(key.prefix)
    assert secret[len(key.prefix) :] not in str(ApiKey.objects.values().get(pk=key.pk))
    assert (key.name, key.capabilities) == ("Laptop", ["read", "write"])


@pytest.mark.parametrize(
    "bad",
    [
        {"name": " "},
        {"capabilities": []},
        {"capabilities": ["fly"]},
        {"collection": ""},
        {"expires_at": in_days(-1)},
    ],
)
def test_a_bad_field_is_refused_by_name(owner, bad):
    with pytest.raises(InvalidArgument, match=next(iter(bad))):
        create_key(caller=owner.caller, **{"name": "Key", "capabilities": ["read"]} | bad)


@pytest.mark.parametrize(
    "wider", [{"capabilities": ["write"]}, {"collection": "attic"}, {"expires_at": in_days(3)}]
)
def test_a_key_never_makes_a_wider_key(narrow, wider):
    with pytest.raises(Forbidden):
        create_key(caller=narrow, **{"name": "Key", "capabilities": ["read"]} | wider)


def test_a_new_key_inherits_its_makers_collection_and_expiry(narrow):
    key, _ = create_key(caller=narrow, name="Key", capabilities=["read"])
    assert key.collection == "barn"
    assert key.expires_at == ApiKey.objects.get(pk=narrow.key_id).expires_at


@pytest.mark.parametrize(
    "wider", [{"capabilities": ["write"]}, {"collection": None}, {"expires_at": None}]
)
def test_a_key_neither_lists_nor_revokes_a_wider_one(owner, narrow, wider):
    within = {"capabilities": ["read"], "collection": "barn", "expires_at": in_days(1)}
    inside, _ = create_key(caller=owner.caller, name="Inside", **within)
    outside, _ = create_key(caller=owner.caller, name="Outside", **within | wider)
    assert [key.pk for key in list_keys(narrow)] == [inside.pk, narrow.key_id]
    with pytest.raises(NotFound):
        revoke_key(caller=narrow, uid=outside.uid)


def test_keys_are_managed_only_with_the_capability(owner):
    reader = key_caller(owner.new_key("read"))
    with pytest.raises(Forbidden, match="manage"):
        create_key(caller=reader, name="Key", capabilities=["read"])
    with pytest.raises(Forbidden, match="manage"):
        list_keys(reader)


def test_only_the_owner_revokes_and_a_repeat_changes_nothing(owner, outsider):
    uid = list_keys(owner.caller).get().uid
    with pytest.raises(NotFound):
        revoke_key(caller=outsider.caller, uid=uid)
    first = revoke_key(caller=owner.caller, uid=f"key:{uid}")
    assert first.status == "revoked"
    assert revoke_key(caller=owner.caller, uid=uid).revoked_at == first.revoked_at


def test_the_operators_key_makes_its_account_once():
    full = key_caller(create_operator_key(email="Ines@example.com", capabilities=None))
    less = key_caller(
        create_operator_key(email="ines@EXAMPLE.com", capabilities=frozenset({"read"}))
    )
    assert (full.capabilities, less.capabilities) == (ALL_CAPABILITIES, {"read"})
    assert full.space == less.space
    assert not User.objects.get(email="ines@example.com").has_usable_password()


@pytest.mark.parametrize(("email", "granted"), [("ines", {"read"}), ("ines@example.com", {"fly"})])
def test_the_operators_mistake_leaves_no_account(email, granted):
    with pytest.raises(InvalidArgument):
        create_operator_key(email=email, capabilities=frozenset(granted))
    assert not User.objects.filter(email=email).exists()
