import pytest


@pytest.fixture(scope="session")
def services():
    """The rules are pure, so their tests start no database."""
