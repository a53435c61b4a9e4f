"""Writing and removing index rows. The caller holds the lock on the collections concerned."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from memory.index.analysis import AnalysedPassage
from memory.index.layout import ENTITY_WEIGHT, ORDINAL_BITS, TERMS
from memory.models import Memory, MemoryType
from memory.ranking.vectors import tag_of
from memory.sql import array, fetch, text_array
from memory.text.terms import WEIGHT_UNIT, entity_term, mention_term
from memory.text.words import Form, read_words

Entry = tuple[Memory, Sequence[AnalysedPassage]]

_LONGEST_NAME_WORD = 64

_INSERT = f"""
WITH passages AS (
    SELECT *, id >> {ORDINAL_BITS} AS memory_id FROM unnest(
        %(ids)s::int8[], %(collections)s::int8[], %(starts)s::int4[], %(stops)s::int4[],
        %(terms)b::bytea[]
    ) AS given(id, collection_id, start, stop, terms)
), passage AS (
    INSERT INTO memory_passage (id, memory_id, start, stop, terms)
    SELECT id, memory_id, start, stop, terms FROM passages
), pending AS (
    INSERT INTO memory_pending (memory_id, collection_id)
    SELECT memory_id, collection_id FROM passages WHERE id = memory_id << {ORDINAL_BITS}
), posting AS (
    INSERT INTO memory_posting (passage_id, memory_id, space_id, collection_id, term, weight)
    SELECT id, id >> {ORDINAL_BITS}, %(space)s, collection_id, term, weight FROM unnest(
        %(posted)s::int8[], %(posted_in)s::int8[], %(posted_terms)s::int8[], %(weights)s::int2[]
    ) AS given(id, collection_id, term, weight)
)
UPDATE memory_collection c SET
    memory_count = memory_count + added.memories, passage_count = passage_count + added.passages
FROM (
    SELECT collection_id, count(DISTINCT memory_id), count(*) FROM passages GROUP BY 1
) AS added(id, memories, passages)
WHERE c.id = added.id AND %(tally)s
"""
_INSERT_VECTORS = f"""
WITH passages AS (
    SELECT *, id >> {ORDINAL_BITS} AS memory_id FROM unnest(
        %(ids)s::int8[], %(collections)s::int8[], %(tags)s::int4[], %(bits)s::varbit[],
        %(vectors)b::bytea[], %(signs)b::bytea[], %(marks)b::bytea[]
    ) AS given(id, collection_id, tag, bits, vector, signs, marks)
), sketch AS (
    INSERT INTO memory_sketch (passage_id, memory_id, space_id, collection_id, tag, bits)
    SELECT id, memory_id, %(space)s, collection_id, tag, bits FROM passages
)
INSERT INTO memory_encoding (passage_id, memory_id, tag, vector, signs, marks)
SELECT id, memory_id, tag, vector, signs, marks FROM passages
"""
_INSERT_SPEAKER = """
INSERT INTO memory_speaker (space_id, collection_id, author, word)
SELECT %(space)s, %(collection)s, %(author)s, unnest(%(words)s::text[]) ON CONFLICT DO NOTHING
"""
_DELETE = """
WITH posting AS (DELETE FROM memory_posting WHERE memory_id = ANY(%(ids)s::int8[])),
sketch AS (DELETE FROM memory_sketch WHERE memory_id = ANY(%(ids)s::int8[])),
encoding AS (DELETE FROM memory_encoding WHERE memory_id = ANY(%(ids)s::int8[])),
passage AS (DELETE FROM memory_passage WHERE memory_id = ANY(%(ids)s::int8[]) RETURNING memory_id)
SELECT memory_id, count(*) FROM passage GROUP BY 1
"""
_COUNT = """
UPDATE memory_collection SET
    memory_count = memory_count + %(memories)s, passage_count = passage_count + %(passages)s
WHERE id = %(collection)s
"""
_FORGET_SPEAKERS = """
DELETE FROM memory_speaker s WHERE collection_id = %(collection)s AND author = ANY(%(authors)s)
AND NOT EXISTS (
    SELECT FROM memory_memory m WHERE m.collection_id = s.collection_id AND m.author = s.author
)
"""
_KNOWN_TERMS = """
SELECT term FROM unnest(%(terms)s::int8[]) AS given(term), LATERAL (
    SELECT FROM memory_posting p WHERE p.space_id = %(space)s AND p.term = given.term LIMIT 1
) AS posted
"""


def known_terms(space_id: int, terms: Collection[int]) -> set[int]:
    return {term for (term,) in fetch(_KNOWN_TERMS, {"space": space_id, "terms": array(terms)})}


def insert_terms(space_id: int, entries: Sequence[Entry], *, tally: bool = True) -> None:
    """Index by keyword memories that have no index rows.

    Without `tally`, the caller owes `count_up` and `add_speakers`.
    """
    if not entries:
        return
    ids, collections, terms = [], [], []
    for memory, analysed in entries:
        for ordinal, passage in enumerate(analysed):
            ids.append(memory.pk << ORDINAL_BITS | ordinal)
            collections.append(memory.collection_id)
            weights = passage.weights if ordinal else passage.weights | _name_terms(memory)
            terms.append(np.array(list(weights.items()), TERMS))
    passages = [passage for _, analysed in entries for passage in analysed]
    sizes = [len(each) for each in terms]
    postings = np.concatenate(terms)
    params = {
        "space": space_id,
        "tally": tally,
        "ids": array(ids),
        "collections": array(collections),
        "starts": array(passage.start for passage in passages),
        "stops": array(passage.stop for passage in passages),
        "terms": [each.tobytes() for each in terms],
        "posted": array(np.repeat(ids, sizes)),
        "posted_in": array(np.repeat(collections, sizes)),
        "posted_terms": array(postings["term"]),
        "weights": array(postings["weight"]),
    }
    fetch(_INSERT, params)
    if tally:
        add_speakers(space_id, {(memory.collection_id, memory.author) for memory, _ in entries})


def count_up(collection_id: int, memories: int, passages: int) -> None:
    fetch(_COUNT, {"collection": collection_id, "memories": memories, "passages": passages})


def add_speakers(space_id: int, speakers: Collection[tuple[int, str | None]]) -> None:
    """Each is a collection and an author."""
    for collection, author in speakers:
        if author and (words := _name_words(author)):
            speaker = {"collection": collection, "author": author, "words": text_array(words)}
            fetch(_INSERT_SPEAKER, {"space": space_id, **speaker})


def insert_vectors(space_id: int, entries: Sequence[Entry]) -> None:
    """Index by meaning those of their passages that were embedded."""
    rows = [
        (memory.pk << ORDINAL_BITS | ordinal, memory.collection_id, passage.vectors)
        for memory, analysed in entries
        for ordinal, passage in enumerate(analysed)
        if passage.vectors
    ]
    if not rows:
        return
    ids, collections, vectors = zip(*rows, strict=True)
    params = {
        "space": space_id,
        "ids": array(ids),
        "collections": array(collections),
        "tags": array(tag_of(each.label) for each in vectors),
        "bits": array(each.bits for each in vectors),
        "vectors": [each.vector for each in vectors],
        "signs": [each.signs for each in vectors],
        "marks": [each.marks for each in vectors],
    }
    fetch(_INSERT_VECTORS, params)


def delete_rows(collection_of: dict[int, int]) -> None:
    """Remove the index rows of memories, given as id and the collection they were indexed in."""
    if not collection_of:
        return
    memories, passages = Counter[int](), Counter[int]()
    for memory_id, count in fetch(_DELETE, {"ids": array(collection_of)}):
        memories[collection_of[memory_id]] += 1
        passages[collection_of[memory_id]] += count
    for pk, count in memories.items():
        count_up(pk, -count, -passages[pk])


def forget_speakers(collection_id: int, authors: Collection[str | None]) -> None:
    """Drop those of the authors who no longer have a memory in the collection."""
    if names := [author for author in authors if author]:
        fetch(_FORGET_SPEAKERS, {"collection": collection_id, "authors": names})


def _name_words(name: str) -> list[str]:
    words = [word.folded for word in read_words(name).words if word.form is not Form.STOP]
    return [word for word in words if len(word) <= _LONGEST_NAME_WORD]


def _name_terms(memory: Memory) -> dict[int, int]:
    terms = dict.fromkeys(map(entity_term, memory.entities), ENTITY_WEIGHT)
    if memory.type != MemoryType.EPISODIC or memory.thread is None:
        terms |= {
            mention_term(word): WEIGHT_UNIT for word in _name_words(" ".join(memory.entities))
        }
    return terms
