from pathlib import Path

import pytest
from hypothesis import settings

from config.folder import DataFolder
from config.server.services import embedded_services

pytest.register_assert_rewrite("tests.support")
pytest_plugins = [
    f"tests.support.{module.stem}"
    for module in sorted(Path(__file__).with_name("support").glob("[a-z]*.py"))
]

settings.register_profile("fernery", derandomize=True, deadline=None, database=None)
settings.load_profile("fernery")


@pytest.fixture(scope="session", autouse=True)
def services():
    """Postgres and Redis: embedded in a temporary folder, unless FERNERY_TEST_* names others."""
    with embedded_services(DataFolder.from_environment()):
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, services):
    """Orders the test database after the services, and its removal before their stop."""
