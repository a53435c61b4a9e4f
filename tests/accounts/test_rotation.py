from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import services, tokens
from accounts.models import ApiKey
from accounts.privacy.models import AuditEvent
from accounts.services.rotation import rotate_key, rotate_operator_key
from core.errors import Conflict, InvalidArgument, NotFound, Unauthenticated
from gateway.callers import key_caller
from tests.pages.markup import words
from tests.support.agents import make_agent


def row(secret):
    return ApiKey.objects.get(digest=tokens.digest(secret))


def rotate(person, secret, **overlap):
    return rotate_key(caller=person.caller, uid=row(secret).uid, **overlap)[1]


def test_both_keys_work_until_the_overlap_ends(owner):
    expiry = timezone.now() + timedelta(days=30)
    old = owner.new_key("read", collection="garden", expires_at=expiry)
    new = rotate(owner, old)
    for caller in map(key_caller, (old, new)):
        assert (caller.capabilities, caller.collection) == ({"read"}, "garden")
    assert row(new).expires_at == expiry
    assert row(old).expires_at == row(old).rotated_at + timedelta(hours=24)
    with pytest.raises(Conflict, match="already rotated"):
        rotate(owner, old)

    assert key_caller(rotate(owner, new, overlap_hours=0))
    with pytest.raises(Unauthenticated, match="expired"):
        key_caller(new)


def test_rotation_lengthens_no_life_and_revives_no_key(owner):
    expiry = timezone.now() + timedelta(hours=1)
    old = owner.new_key(expires_at=expiry)
    for hours in (-1, 721, float("nan")):
        with pytest.raises(InvalidArgument):
            rotate(owner, old, overlap_hours=hours)
    new = rotate(owner, old)
    assert row(old).expires_at == row(new).expires_at == expiry

    services.revoke_key(caller=owner.caller, uid=row(new).uid)
    with pytest.raises(Conflict, match="revoked"):
        rotate(owner, new)
    logged = AuditEvent.objects.order_by("pk").values_list("action", flat=True)
    assert list(logged) == ["key.created", "key.created", "key.rotated", "key.revoked"]


def test_an_agents_key_stays_the_agents(owner):
    scout = make_agent(owner, "scout")
    assert key_caller(rotate(owner, scout.key)).agent_id == scout.agent.pk


def test_over_rest_a_key_rotates_itself_and_no_wider_one(owner, outsider, client):
    def post(secret, **headers):
        path = f"/api/v1/keys/{row(owner.key).uid}/rotate/"
        headers["X-API-Key"] = secret
        return client.post(path, {"overlap_hours": 1}, "application/json", headers=headers)

    assert post(outsider.key).status_code == post(owner.new_key("manage")).status_code == 404
    assert post(owner.new_key("read")).status_code == 403
    first, repeat = (post(owner.key, **{"Idempotency-Key": "once"}) for _ in range(2))
    assert (first.status_code, first.json()["expires_at"]) == (201, None)
    assert repeat.json() == first.json()
    assert key_caller(first.json()["secret"]).user_id == owner.user.pk


def test_the_page_shows_the_new_secret_and_when_the_old_stops(owner, client):
    client.force_login(owner.user)
    path = f"/app/keys/{row(owner.key).uid}/rotate/"
    assert path in client.get("/app/keys/").text
    assert "Rotate this key?" in words(client.get(path))
    reply = client.post(path, {"overlap_hours": 1})
    assert key_caller(reply.context["secret"])
    assert f"The old key, {owner.key[:9]}…, works until" in words(reply)
    assert path not in client.get("/app/keys/").text


def test_the_operator_names_a_key_by_id_prefix_or_secret(owner, outsider):
    secret = owner.key
    for name in (lambda given: row(given).uid, lambda given: f"{given[:9]}…", str):
        secret = rotate_operator_key(email="Owner@example.com", key=name(secret), overlap_hours=0)
    assert key_caller(secret).user_id == owner.user.pk
    with pytest.raises(NotFound):
        rotate_operator_key(email=outsider.user.email, key=secret, overlap_hours=0)
