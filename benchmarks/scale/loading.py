"""Copies invented turns straight into the tables. Importing this needs Django to be set up."""

import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from uuid import uuid4

import numpy as np
import psycopg

from benchmarks.progress import say
from benchmarks.scale.corpus import Turn
from core.ids import new_id
from memory.index.layout import ANALYSER, ORDINAL_BITS, TERMS, first_slot
from memory.models import DEFAULT_COLLECTION
from memory.ranking.vectors import quantise, sketch_bits, tag_of
from memory.text.terms import weigh_counts

_AT_ONCE = 20_000
_TABLES = ["memory_memory", "memory_passage", "memory_posting", "memory_sketch", "memory_encoding"]
_INDEXES = """
SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
WHERE indrelid = ANY(%s::regclass[]) AND NOT indisunique
"""
_COLLECTION = """
INSERT INTO memory_collection (uid, space_id, name, created_at) VALUES (%s, %s, %s, now())
RETURNING id
"""
_RESERVE = """
SELECT setval(name, nextval(name) + %(count)s) - %(count)s
FROM pg_get_serial_sequence('memory_memory', 'id') AS name
"""
_ALIKE = {
    "type": "episodic",
    "metadata": "{}",
    "entities": "{}",
    "restated": "{}",
    "evidence": "direct",
    "status": "current",
    "analyser": ANALYSER,
    **dict.fromkeys(["evidence_count", "passages"], 1),
    **dict.fromkeys(["helpful", "unhelpful", "uses", "new_terms", "names"], 0),
    **dict.fromkeys(["pinned", "contested"], False),
}
_MEMORY = (
    "id, uid, lineage, fingerprint, space_id, collection_id, text, author, thread, tags, slot, "
    "position, words, asking, tells_time, at, valid_from, recorded_at, revised_at, "
) + ", ".join(_ALIKE)
_SPEAKER = """
INSERT INTO memory_speaker (space_id, collection_id, author, word) VALUES (%s, %s, %s, lower(%s))
"""
_POSTING = {
    "memory_id": ">i8",
    "passage_id": ">i8",
    "space_id": ">i8",
    "collection_id": ">i8",
    "term": ">i8",
    "weight": ">i2",
}


@contextmanager
def without_indexes(session: psycopg.Connection) -> Iterator[None]:
    """Sorting the rows once is many times quicker than keeping each index in step."""
    indexes = session.execute(_INDEXES, [_TABLES]).fetchall()
    for name, _ in indexes:
        session.execute(f"DROP INDEX {name}".encode())
    yield
    say("Building the indexes.")
    for _, definition in indexes:
        session.execute(definition)
    session.execute("VACUUM ANALYZE")


def fill(
    session: psycopg.Connection, space: int, turns: Iterator[Turn], size: int, label: str
) -> None:
    """`label` names the embedder. The space must be empty."""
    [(collection,)] = session.execute(_COLLECTION, [new_id(), space, DEFAULT_COLLECTION])
    [(first,)] = session.execute(_RESERVE, {"count": size})
    authors = set()
    for done in range(0, size, _AT_ONCE):
        batch = dict(enumerate(islice(turns, min(_AT_ONCE, size - done)), first + done))
        _copy_memories(session, space, collection, batch)
        _copy_terms(session, space, collection, batch)
        _copy_vectors(session, space, collection, batch, tag_of(label))
        authors |= {turn.author for turn in batch.values()}
        if done and not done % (10 * _AT_ONCE):
            say(f"{done:,} of {size:,} loaded")
    session.cursor().executemany(_SPEAKER, [(space, collection, name, name) for name in authors])
    session.execute(
        "UPDATE memory_collection SET memory_count = %s, passage_count = %s WHERE id = %s",
        [size, size, collection],
    )
    session.execute(
        "UPDATE memory_space SET embedder = %s, analyser = %s WHERE id = %s",
        [label, ANALYSER, space],
    )


def _text(turn: Turn) -> str:
    return " ".join(part.text for part in turn.sentences)


def _copy_memories(
    session: psycopg.Connection, space: int, collection: int, batch: dict[int, Turn]
) -> None:
    with session.cursor().copy(f"COPY memory_memory ({_MEMORY}) FROM STDIN".encode()) as copy:
        for pk, turn in batch.items():
            uid, text, parts = new_id(), _text(turn), turn.sentences
            names = (pk, uid, uid, uuid4(), space, collection)
            said = (text, turn.author, turn.thread, "{" + ",".join(turn.tags) + "}")
            traits = (
                first_slot(collection, None, turn.thread) + turn.position,
                turn.position,
                sum(part.words for part in parts),
                sum(part.asking * len(part.text) for part in parts) / len(text),
                any(part.tells_time for part in parts),
            )
            copy.write_row((*names, *said, *traits, *[turn.at.isoformat()] * 4, *_ALIKE.values()))


def _copy_terms(
    session: psycopg.Connection, space: int, collection: int, batch: dict[int, Turn]
) -> None:
    terms = []
    statement = "COPY memory_passage (id, memory_id, start, stop, terms) FROM STDIN (FORMAT binary)"
    with session.cursor().copy(statement) as copy:
        copy.set_types(["int8", "int8", "int4", "int4", "bytea"])
        for pk, turn in batch.items():
            counts = Counter[int]()
            for part in turn.parts:
                counts.update(part.terms)
            terms.append(np.array(list(weigh_counts(counts).items()), TERMS))
            copy.write_row((pk << ORDINAL_BITS, pk, 0, len(_text(turn)), terms[-1].tobytes()))
    owners, posted = np.repeat(list(batch), list(map(len, terms))), np.concatenate(terms)
    columns = [owners, owners << ORDINAL_BITS, space, collection, posted["term"], posted["weight"]]
    statement = f"COPY memory_posting ({', '.join(_POSTING)}) FROM STDIN (FORMAT binary)"
    with session.cursor().copy(statement.encode()) as copy:
        copy.write(_binary_postings(columns, len(owners)))


def _binary_postings(columns: list[np.ndarray | int], count: int) -> bytes:
    """COPY's binary format: a row is its number of fields, then each one's length and value."""
    fields = [
        each for name, code in _POSTING.items() for each in ((f"#{name}", ">i4"), (name, code))
    ]
    rows = np.empty(count, [("#", ">i2"), *fields])
    rows["#"] = len(_POSTING)
    for (name, code), values in zip(_POSTING.items(), columns, strict=True):
        rows[f"#{name}"], rows[name] = np.dtype(code).itemsize, values
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + rows.tobytes() + struct.pack(">h", -1)


def _copy_vectors(
    session: psycopg.Connection, space: int, collection: int, batch: dict[int, Turn], tag: int
) -> None:
    vectors = {pk: np.sum([part.vector for part in turn.parts], 0) for pk, turn in batch.items()}
    columns = "passage_id, memory_id, space_id, collection_id, tag, bits"
    with session.cursor().copy(f"COPY memory_sketch ({columns}) FROM STDIN".encode()) as copy:
        for pk, vector in vectors.items():
            copy.write_row((pk << ORDINAL_BITS, pk, space, collection, tag, sketch_bits(vector)))
    columns = "passage_id, memory_id, tag, vector, signs"
    statement = f"COPY memory_encoding ({columns}) FROM STDIN (FORMAT binary)"
    with session.cursor().copy(statement.encode()) as copy:
        copy.set_types(["int8", "int8", "int4", "bytea", "bytea"])
        for pk, turn in batch.items():
            signs = b"".join(part.signs for part in turn.parts)
            copy.write_row((pk << ORDINAL_BITS, pk, tag, quantise(vectors[pk]), signs))
