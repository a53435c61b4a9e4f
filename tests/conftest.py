import os
from pathlib import Path

import pytest
from django.db import connection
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
def services(request):
    """Postgres and Redis: embedded in a temporary folder, unless FERNERY_TEST_* names others."""
    folder = DataFolder.from_environment()
    if "FERNERY_DATABASE_URL" not in os.environ:
        from tests.support.server import copy_database

        copy_database(request.getfixturevalue("migrated"), folder.path)
        connection.settings_dict["TEST"]["TEMPLATE"] = folder.database["dbname"]
    with embedded_services(folder):
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings, services):
    """Orders the test database after the services, and its removal before their stop."""


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no process is left alone with one at the end."""
    slow = (
        "walk",
        "test_serve",
        "test_wheels",
        "test_backups",
        "test_uploads",
        "browser",
        "test_demo",
        "test_asgi",
    )
    items.sort(key=lambda item: not any(word in item.nodeid.partition("::")[0] for word in slow))
