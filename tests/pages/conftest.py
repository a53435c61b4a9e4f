import pytest
from django.test import Client


@pytest.fixture(autouse=True)
def _quick_sign_in(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.ACCOUNT_RATE_LIMITS = False


def client_of(person, **options):
    client = Client(**options)
    client.force_login(person.user)
    return client


@pytest.fixture
def web(owner):
    """The owner's browser."""
    return client_of(owner)


@pytest.fixture
def outsiders_web(outsider):
    return client_of(outsider)
