"""Prepared SQL on Django's own connection, for the paths where the ORM would cost most of the time.

Statements are put together from constants only; every value travels as a parameter.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from psycopg.rows import RowFactory, tuple_row

Params = Mapping[str, Any]

# The hot statements are look-ups by index whatever the statistics say. Without this, a plan made
# while a table was small stays in use as it grows, and planning anew costs more than running.
# Nor may a large neighbour make a small space's scan wait for parallel workers to start.
_FIXED_PLANS = (
    "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off; "
    "SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off; "
    "SET LOCAL max_parallel_workers_per_gather = 0"
)
_FREE_PLANS = (
    "SET LOCAL plan_cache_mode = force_custom_plan; SET LOCAL enable_seqscan = on; "
    "SET LOCAL enable_bitmapscan = on"
)
_SENDERS = {
    "i8": "int8send",
    "i4": "int4send",
    "i2": "int2send",
    "f4": "float4send",
    "f8": "float8send",
}


def fetch(sql: str, params: Params, *, rows: RowFactory[Any] = tuple_row) -> list[Any]:
    database = connections[DEFAULT_DB_ALIAS]
    database.ensure_connection()
    with database.wrap_database_errors:
        cursor = psycopg.Cursor(database.connection, row_factory=rows)
        cursor.execute(sql, params, prepare=True, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def execute_many(sql: str, rows: Iterable[Params]) -> None:
    """Run a statement for each row, without waiting for one to end before sending the next."""
    with connection.wrap_database_errors:
        psycopg.Cursor(connection.connection).executemany(sql, rows)


def configure(settings: str) -> None:
    """Run `SET LOCAL` statements in one round trip."""
    with connection.wrap_database_errors:
        connection.connection.execute(settings, prepare=False)


def array(values: Any) -> str:
    """Whole numbers as an array literal, which is many times quicker to send than a list."""
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return "{" + ",".join(map(str, listed)) + "}"


def text_array(values: Iterable[str]) -> str:
    quoted = (value.replace("\\", "\\\\").replace('"', '\\"') for value in values)
    return "{" + ",".join(f'"{value}"' for value in quoted) + "}"


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction for reading, with fixed plans, in which every statement sees the same rows."""
    if connection.in_atomic_block:
        configure(_FIXED_PLANS)
        yield
        return
    # Django's `atomic` would take several round trips to say this.
    connection.ensure_connection()
    try:
        configure(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_FIXED_PLANS}")
        yield
    finally:
        with connection.wrap_database_errors:
            connection.connection.commit()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction with fixed plans."""
    with transaction.atomic():
        configure(_FIXED_PLANS)
        yield


@contextmanager
def free_plans() -> Iterator[None]:
    """Inside such a transaction, plan for the values at hand: right for a caller's filters."""
    configure(_FREE_PLANS)
    yield
    configure(_FIXED_PLANS)


class Packed:
    """Many rows of numbers sent as one byte string, which numpy reads without a loop."""

    def __init__(self, **columns: tuple[str, str]) -> None:
        """Each column is a numpy type code and the SQL that gives its value."""
        self.dtype = np.dtype([(name, f">{code}") for name, (code, _) in columns.items()])
        self.row = " || ".join(f"{_SENDERS[code]}({value})" for code, value in columns.values())
        self.sql = f"string_agg({self.row}, ''::bytea)"

    def read(self, packed: bytes | None) -> np.ndarray:
        return np.frombuffer(packed or b"", self.dtype).astype(self.dtype.newbyteorder("="))
