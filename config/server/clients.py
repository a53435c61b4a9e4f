"""Reaching the database from outside Django: by a plain connection, or by PostgreSQL's programs."""

import os
import subprocess

import psycopg
from psycopg.conninfo import make_conninfo

from config import environment
from config.folder import DataFolder
from config.server.binaries import binary
from config.server.console import StartError, one_line


def database_parameters(folder: DataFolder) -> dict[str, str]:
    return environment.database("DATABASE_URL") or folder.database


def connect(folder: DataFolder) -> psycopg.Connection:
    """A connection outside Django's pool, which would hide why it could not be made."""
    parameters = {"connect_timeout": "5"} | database_parameters(folder)
    try:
        return psycopg.connect(make_conninfo(**parameters), autocommit=True)
    except psycopg.Error as error:
        reason = one_line(str(error).partition("\n")[0])
        raise StartError(f"Cannot reach the database (FERNERY_DATABASE_URL): {reason}") from None


def run_client(name: str, *arguments: str, on: DataFolder | None = None) -> str | None:
    """Gives why it failed, if it did. Without `on`, it connects to nothing."""
    parameters = database_parameters(on) if on else {}
    # Out of the command line, which every account can read.
    password = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    place = ["--no-password", f"--dbname={make_conninfo(**parameters)}"] if on else []
    result = subprocess.run(
        [str(binary(name)), *place, *arguments],
        env=os.environ | password,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return one_line(result.stderr or f"{name} was stopped")[:500] if result.returncode else None
