"""The scan, over every text that would become public."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from core.errors import InvalidArgument
from marketplace.publishing.drafts import Draft
from marketplace.scan import scan

LEAKS_LISTED = 100
_LEAKS_IN_AN_ERROR = 10


class Leak(NamedTuple):
    kind: str
    label: str
    found: str
    """Masked, so that a refusal does not spread what it found."""
    where: str
    memory: str | None
    """The id of the publisher's memory that holds it."""


def leaks_in(where: str, text: str, memory: str | None = None) -> list[Leak]:
    leaks = []
    for each in scan(text) if text else ():
        line = f", line {each.line}" if "\n" in text else ""
        leaks.append(Leak(each.kind, each.label, each.excerpt, where + line, memory))
    return leaks


def leaks_of(draft: Draft) -> list[Leak]:
    found = (leak for place in _texts(draft) for leak in leaks_in(*place))
    return list(islice(found, LEAKS_LISTED))


def refuse_leaks(leaks: Sequence[Leak], verb: str) -> None:
    if not leaks:
        return
    lines = [f"{each.label} {each.found} in {each.where}" for each in leaks[:_LEAKS_IN_AN_ERROR]]
    if len(leaks) > len(lines):
        lines.append("and more, which the preview lists")
    raise InvalidArgument(
        f"Nothing was {verb}, because the scan found: {'; '.join(lines)}. Remove it and try again."
    )


def _texts(draft: Draft) -> Iterator[tuple[str, str, str | None]]:
    details = draft.details
    yield "the publisher's handle", draft.handle, None
    yield "the publisher's name", draft.publisher_name, None
    yield "the title", details.title, None
    yield "the description", details.description, None
    yield "the language", details.language, None
    yield "the version's notes", draft.notes, None
    for place, tag in enumerate(details.tags, 1):
        yield f"tag {place}", tag, None
    for place, piece in enumerate(draft.pieces, 1):
        if piece.memory is None:
            name_leaks = bool(scan(piece.path))
            yield f"the name of file {place}", piece.path, None
            yield f"file {place}" if name_leaks else f"the file {piece.path}", piece.text, None
            continue
        uid = piece.memory.uid
        yield f"the text of memory {uid}", piece.text, uid
        yield f"the title of memory {uid}", piece.title, uid
        for tag in piece.tags:
            yield f"a tag of memory {uid}", tag, uid
