import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from accounts import services
from accounts.models import SignInLink, User
from core import hooks
from core.errors import NotFound, Unauthenticated
from gateway.callers import key_caller

pytestmark = pytest.mark.django_db


def token_of(path):
    return path.split("/")[-2]


def set_up(token, email="ines@example.com"):
    return services.redeem_setup_link(token=token, email=email, password="a long pass phrase")


def winners(attempts):
    start = threading.Barrier(len(attempts))

    def run(attempt):
        start.wait()
        try:
            return bool(attempt())
        except NotFound:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(len(attempts)) as pool:
        return sum(pool.map(run, attempts))


def test_a_link_can_be_looked_at_often_and_used_once(owner):
    path = services.login_link(email=owner.user.email.upper())
    token = token_of(path)
    assert path == f"/accounts/link/{token}/"
    assert token not in str(SignInLink.objects.values().get())
    assert services.check_login_link(token=token) == owner.user
    assert services.redeem_login_link(token=token) == owner.user
    with pytest.raises(NotFound):
        services.redeem_login_link(token=token)


def test_an_unknown_address_gets_no_link():
    with pytest.raises(NotFound, match="key create"):
        services.login_link(email="nobody@example.com")


def test_an_expired_link_is_refused_and_later_dropped(owner):
    token = token_of(services.login_link(email=owner.user.email))
    SignInLink.objects.update(expires_at=timezone.now())
    services.owner_setup_link()
    with pytest.raises(NotFound):
        services.redeem_login_link(token=token)
    for chore in hooks.housekeeping:
        chore()
    assert SignInLink.objects.get().user is None


def test_a_deactivated_users_link_stops(owner):
    token = token_of(services.login_link(email=owner.user.email))
    User.objects.update(is_active=False)
    with pytest.raises(NotFound):
        services.redeem_login_link(token=token)


def test_one_kind_of_link_is_not_the_other(owner):
    with pytest.raises(NotFound):
        set_up(token_of(services.login_link(email=owner.user.email)))
    with pytest.raises(NotFound):
        services.redeem_login_link(token=token_of(services.owner_setup_link()))


def test_setting_up_takes_over_the_account_of_an_operators_key_and_ends_set_up():
    key = services.create_operator_key(email="ines@example.com")
    first, second = (token_of(services.owner_setup_link()) for _ in range(2))
    user = set_up(first, "Ines@example.com")
    assert user.is_superuser
    assert user.check_password("a long pass phrase")
    assert key_caller(key).space == user.space.ref
    assert services.owner_setup_link() is None
    with pytest.raises(NotFound):
        services.check_setup_link(token=second)


def test_setting_up_revokes_the_keys_of_whoever_signed_up_under_the_address(owner):
    owner.user.set_password("a stranger's phrase")
    owner.user.save()
    owner.user.webhooks.create(url="https://stranger.example/hook", events=[])
    set_up(token_of(services.owner_setup_link()), owner.user.email)
    assert not owner.user.webhooks.exists()
    with pytest.raises(Unauthenticated, match="revoked"):
        key_caller(owner.key)


@pytest.mark.django_db(transaction=True)
def test_a_raced_link_signs_in_once(owner):
    token = token_of(services.login_link(email=owner.user.email))
    assert winners([lambda: services.redeem_login_link(token=token)] * 6) == 1


@pytest.mark.django_db(transaction=True)
def test_raced_set_up_links_make_one_owner():
    tokens = [token_of(services.owner_setup_link()) for _ in range(4)]
    assert winners([lambda each=each: set_up(each, f"{each}@example.com") for each in tokens]) == 1
    assert User.objects.filter(is_superuser=True).count() == 1
