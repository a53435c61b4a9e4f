import secrets
import socket

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from config.folder import DataFolder
from config.server.clients import connect, database_parameters


@pytest.fixture
def empty_database():
    """The connection string of a new database on the tests' own Postgres."""
    folder, name = DataFolder.from_environment(), f"scratch_{secrets.token_hex(4)}"
    with connect(folder) as session:
        session.execute(f"CREATE DATABASE {name}")
        yield make_conninfo(**database_parameters(folder) | {"dbname": name})
        session.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def external(empty_database, settings):
    """Variables that replace both embedded services."""
    return {"FERNERY_DATABASE_URL": empty_database, "FERNERY_REDIS_URL": settings.REDIS_URL}


@pytest.fixture
def sql(empty_database):
    with psycopg.connect(empty_database, autocommit=True) as session:
        yield session.execute


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]
