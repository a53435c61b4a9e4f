import pytest

from tests.support.claims import DEPARTMENTS
from tests.support.orgs import make_org


@pytest.fixture
def acme(owner, hashed):
    return make_org(owner, "Acme", DEPARTMENTS)


@pytest.fixture
def sam(acme):
    return acme.join("sam@example.com", "Sales")


@pytest.fixture
def sue(acme):
    return acme.join("sue@example.com", "Sales")


@pytest.fixture
def eve(acme):
    return acme.join("eve@example.com", "Engineering")


@pytest.fixture
def head(acme):
    """Reads Sales and Marketing."""
    return acme.join("head@example.com", "Commercial")
