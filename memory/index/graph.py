"""The HNSW index that a large space gets over its sketches. Smaller ones are scanned exactly."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from core.errors import Unavailable
from memory.models import Sketch, Space
from memory.ranking.vectors import tag_of

GRAPH_FROM_PASSAGES = 20_000

_GRAPHS = """
SELECT c.relname, i.indisvalid FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
WHERE i.indrelid = 'memory_sketch'::regclass AND starts_with(c.relname, %s)
"""
_BUILDING = "hashtextextended('building a graph', 0)"


def graph_expression(bits: int) -> str:
    return f"(bits::bit({bits:d}))"


def graph_condition(space_id: int, tag: int) -> str:
    """Written out, since the planner uses a partial index only for a condition it can read."""
    return f"space_id = {space_id:d} AND tag = {tag:d}"


def ensure_graph(space: Space, passages: int) -> None:
    """Build the index without blocking writes, or drop one that is no longer of use."""
    tag = tag_of(space.embedder)
    sample = Sketch.objects.filter(space=space, tag=tag).values_list("bits", flat=True)[:1]
    row = Space.objects.filter(pk=space.pk)
    if passages < GRAPH_FROM_PASSAGES or not sample:
        row.update(graph_tag=None)
        if _graphs(space.pk):
            with _alone():
                drop_graphs(space.pk)
        return
    name = f"{_prefix(space.pk)}{tag & 0xFFFFFFFF:x}"
    if _graphs(space.pk) != [(name, True)]:
        with _alone(), connection.cursor() as cursor:
            drop_graphs(space.pk, keep=name)
            cursor.execute(
                f"CREATE INDEX CONCURRENTLY IF NOT EXISTS {name} ON memory_sketch USING hnsw "
                f"({graph_expression(len(sample[0]))} bit_hamming_ops) "
                f"WHERE {graph_condition(space.pk, tag)}"
            )
    row.update(graph_tag=tag)


def drop_graphs(space_id: int, *, keep: str | None = None) -> None:
    """An index left invalid by an interrupted build is dropped even if it is the one to keep."""
    with connection.cursor() as cursor:
        for name, valid in _graphs(space_id):
            if name != keep or not valid:
                cursor.execute(f"DROP INDEX CONCURRENTLY IF EXISTS {name}")


def _graphs(space_id: int) -> list[tuple[str, bool]]:
    with connection.cursor() as cursor:
        cursor.execute(_GRAPHS, [_prefix(space_id)])
        return cursor.fetchall()


@contextmanager
def _alone() -> Iterator[None]:
    """A second build would wait for the table, and deadlock with the first just as that ends."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_try_advisory_lock({_BUILDING})")
        if not cursor.fetchone()[0]:
            raise Unavailable("Another index is being built. Try again when it is done.")
        try:
            yield
        finally:
            cursor.execute(f"SELECT pg_advisory_unlock({_BUILDING})")


def _prefix(space_id: int) -> str:
    return f"sketch_graph_{space_id:d}_"
