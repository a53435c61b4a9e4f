"""Comparing the index with the rows, and making all of it again."""

from django.db import connection, transaction

from memory.chores import Handler, finish_chore
from memory.images.indexing import index_images
from memory.images.model import clip
from memory.index.rebuild import reindex_space, request_rebuild
from memory.index.tuning import tune_space
from memory.models import Chore, Collection, ImageVector

_BULK = ("memory_passage", "memory_posting", "memory_sketch", "memory_encoding", "memory_claimkey")
_ORPHANS = "FROM {table} t WHERE NOT EXISTS (SELECT FROM memory_memory m WHERE m.id = t.memory_id)"
_COUNTS = """
SELECT count(DISTINCT p.memory_id), count(*)
FROM memory_memory m JOIN memory_passage p ON p.memory_id = m.id WHERE m.collection_id = c.id
"""
_INDEXES = """
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
WHERE c.relnamespace = current_schema::regnamespace
"""
_FAULTS = {
    "memories lack passages": """SELECT count(*) FROM memory_memory m
        WHERE passages <> (SELECT count(*) FROM memory_passage p WHERE p.memory_id = m.id)""",
    "passages lack keywords": """SELECT count(*) FROM memory_passage p WHERE terms <> ''
        AND NOT EXISTS (
            SELECT FROM memory_posting t WHERE t.memory_id = p.memory_id AND t.passage_id = p.id
        )""",
    # A space that is owed the chore is being embedded.
    "passages lack vectors": """SELECT count(*) FROM memory_passage p
        JOIN memory_memory m ON m.id = p.memory_id JOIN memory_space s ON s.id = m.space_id
        WHERE s.embedder <> ''
        AND NOT EXISTS (SELECT FROM memory_chore o WHERE o.space_id = s.id AND o.kind = 'index')
        AND NOT EXISTS (
            SELECT FROM memory_sketch k JOIN memory_encoding e USING (passage_id)
            WHERE k.memory_id = m.id AND k.passage_id = p.id
        )""",
    "entries have no memory": "SELECT "
    + " + ".join(f"(SELECT count(*) {_ORPHANS.format(table=each)})" for each in _BULK),
    "collections are miscounted": f"""SELECT count(*) FROM memory_collection c
        WHERE (memory_count, passage_count) <> ({_COUNTS})""",
    "database indexes were left unfinished": f"""SELECT count(*) {_INDEXES} AND NOT indisvalid
        AND c.oid NOT IN (SELECT index_relid FROM pg_stat_progress_create_index)""",
}
_CHORES: dict[Chore.Kind, Handler] = {
    Chore.Kind.INDEX: reindex_space,
    Chore.Kind.IMAGES: index_images,
    Chore.Kind.TUNE: tune_space,
}


def faults() -> dict[str, int]:
    """By what is wrong, how many. Each is one statement, so writes meanwhile raise no alarm."""
    found = {}
    with connection.cursor() as cursor:
        for fault, query in _FAULTS.items():
            cursor.execute(query)
            found[fault] = cursor.fetchone()[0]
    return {fault: count for fault, count in found.items() if count}


def rebuild_space(space_id: int) -> None:
    # First, since indexing takes from these counts what it replaces.
    for pk in Collection.objects.filter(space=space_id).values_list("pk", flat=True):
        with transaction.atomic(), connection.cursor() as cursor:
            list(Collection.objects.filter(pk=pk).select_for_update(no_key=True))
            counts = f"(memory_count, passage_count) = ({_COUNTS})"
            cursor.execute(f"UPDATE memory_collection c SET {counts} WHERE id = %s", [pk])
    request_rebuild(space_id)
    if clip():
        ImageVector.objects.filter(blob__space=space_id).delete()
    for kind, handler in _CHORES.items():
        finish_chore(space_id, kind, handler, tick=lambda: None)


def drop_leftovers() -> None:
    with connection.cursor() as cursor:
        for table in _BULK:
            cursor.execute(f"DELETE {_ORPHANS.format(table=table)}")


def rebuild_tables() -> None:
    """No write is blocked."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT c.oid::regclass::text, relname ~ '_cc(new|old)[0-9]*$' {_INDEXES}")
        for name, is_leftover in cursor.fetchall():
            cursor.execute(f"{'DROP' if is_leftover else 'REINDEX'} INDEX CONCURRENTLY {name}")
