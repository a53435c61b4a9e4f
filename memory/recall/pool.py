"""The cards that one recall has read so far. Only memories in scope have one."""

from collections.abc import Iterable

import numpy as np

from memory.index.card import CARD
from memory.labels import INSTALLED
from memory.ranking.arrays import first_places
from memory.ranking.spaces import new_terms_overall
from memory.reading.rows import rows_by
from memory.reading.scope import Scope
from memory.recall.ground import Ground
from memory.sql import Packed, array, fetch, text_array

# A card is followed by 1 if the question names its author, or 2 if it names them first.
# Then by 1 if it was installed, and its owner has not since corrected it or vouched for it.
_SENT = np.dtype([*CARD.dtype.descr, ("named", ">i2"), ("installed", "i1")])
# Among several spaces, also by what tells that two say the same, and which of them to show.
_WHENCE = Packed(
    space=("i8", "m.space_id"),
    remoteness=("i4", "2 * (m.space_id <> %(own_space)s)::int4 + (m.origin IS NOT NULL)::int4"),
    wording=(
        "i8",
        """hashtextextended(
            lower(rtrim(m.text, ' .!') COLLATE "C"), hashtextextended(coalesce(m.author, ''), 0)
        ) # timestamp_hash_extended(
            CASE WHEN m.type = 'episodic' THEN m.at ELSE coalesce(m.valid_until, 'infinity') END
            AT TIME ZONE 'UTC', 0
        )""",
    ),
)
_SENT_AMONG_SPACES = np.dtype([*_SENT.descr, *_WHENCE.dtype.descr])
_HELD_AMONG_SPACES = np.dtype(
    [(name, "f4" if name == "new_terms" else code) for name, code, *_ in _SENT_AMONG_SPACES.descr]
).newbyteorder("=")
_CARDS = """
SELECT string_agg(m.card || CASE
    WHEN m.author = ANY(%(first_authors)s::text[]) THEN '\\x0002'::bytea
    WHEN m.author = ANY(%(authors)s::text[]) THEN '\\x0001' ELSE '\\x0000'
END || CASE
    WHEN m.origin ^@ %(installed)s::text AND m.evidence = 'inferred' THEN '\\x01'::bytea
    ELSE '\\x00'
END {{whence}}, ''::bytea) FROM {rows} WHERE {{scope}}
"""
_BY_ID = _CARDS.format(rows=rows_by("id", "ids"))
_BY_SLOT = _CARDS.format(rows=rows_by("slot", "slots"))
_ALL = _CARDS.format(rows="memory_memory m")


class Pool:
    def __init__(self, scope: Scope, ground: Ground) -> None:
        self.may_repeat = len(scope.spaces) > 1
        self._sent = _SENT_AMONG_SPACES if self.may_repeat else _SENT
        self.cards = np.empty(0, _HELD_AMONG_SPACES if self.may_repeat else _SENT.newbyteorder("="))
        """In order of id."""
        self.is_whole = False
        self._scope = scope
        self._params = scope.params | {
            "installed": INSTALLED,
            "authors": text_array(ground.question.authors),
            "first_authors": text_array(ground.question.first_authors),
        }
        self._sizes = {space.pk: space.passages for space in ground.spaces}
        self._packed = b""
        self._tried_ids: set[int] = set()
        self._tried_slots: set[int] = set()

    def read_all(self) -> None:
        self._read([_ALL], {})
        self.is_whole = True

    def read(self, ids: Iterable[int], slots: Iterable[int] = ()) -> None:
        """Add the cards of these memories, and of those in these slots, unless already tried."""
        if self.is_whole:
            return
        ids, slots = set(ids) - self._tried_ids, set(slots) - self._tried_slots
        if queries := [query for query, wanted in ((_BY_ID, ids), (_BY_SLOT, slots)) if wanted]:
            self._read(queries, {"ids": array(ids), "slots": array(slots)})
            self._tried_ids.update(ids, self.cards["id"].tolist())
            self._tried_slots.update(slots, self.cards["slot"].tolist())

    def _read(self, queries: list[str], params: dict[str, str]) -> None:
        whence = f"|| {_WHENCE.row}" if self.may_repeat else ""
        sql = " UNION ALL ".join(queries).format(scope=self._scope.sql, whence=whence)
        self._packed += b"".join(packed or b"" for (packed,) in fetch(sql, self._params | params))
        cards = np.frombuffer(self._packed, self._sent).astype(self.cards.dtype)
        if self.may_repeat:
            cards["new_terms"] = new_terms_overall(cards, self._sizes)
        self.cards = cards.take(first_places(cards["id"]))
