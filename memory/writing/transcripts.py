"""Telling the messages of a transcript that are already stored from those that are new."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from memory.index.layout import THREAD_SLOTS, first_slot
from memory.models import Memory
from memory.writing import store
from memory.writing.drafts import Draft
from memory.writing.identity import normalise

_COMPARED = 3000
# A message this long is not said twice by chance. A shorter one must agree with a neighbour too.
_UNMISTAKABLE_CHARS = 60

_THREAD = f"""
slot >= %(first)s AND slot < %(end)s AND collection_id = %(collection)s AND corrected_at IS NULL
ORDER BY slot DESC LIMIT {_COMPARED}
"""


def already_stored(drafts: Sequence[Draft], collection_id: int) -> dict[int, Memory]:
    """By place in the transcript, the stored message that it repeats. All are of one thread."""
    first = first_slot(collection_id, drafts[0].given.get("source"), drafts[0].given["thread"])
    stored = store.load(_THREAD, first=first, end=first + THREAD_SLOTS, collection=collection_id)[
        ::-1
    ]
    said = [(memory.author, normalise(memory.text)) for memory in stored]
    sent = [(draft.wording.author, normalise(draft.wording.text)) for draft in drafts]
    known = {}
    for start, place, size in SequenceMatcher(
        None, said, sent, autojunk=False
    ).get_matching_blocks():
        resumes = place == 0 and start + size == len(said)
        if size > 1 or (size and (resumes or len(sent[place][1]) >= _UNMISTAKABLE_CHARS)):
            known.update({place + step: stored[start + step] for step in range(size)})
    return {
        place: memory
        for place, memory in known.items()
        if not drafts[place].given.get("external_id")
        and (not drafts[place].has_own_time or drafts[place].given["at"] == memory.at)
    }
