"""Web sites on loopback: one that may be fetched, and one that may not."""

import pytest

from tests.fakes.web import FakeSite


@pytest.fixture
def site(settings):
    with FakeSite() as site:
        settings.FETCH_ALLOWED_HOSTS = [site.host]
        yield site


@pytest.fixture
def private_site():
    with FakeSite() as site:
        yield site
