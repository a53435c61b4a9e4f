"""Who or what stands behind a memory: a person, and perhaps a document."""

import re
from hashlib import blake2b, md5
from urllib.parse import urlsplit

from django.db.models.functions import MD5

from accounts.models import User
from memory.labels import INSTALLED
from memory.models import Memory, Source
from orgs.models import Department, Organisation, Root

NOBODY = ""
"""The witness of words that were written in a shared space, by nobody on record."""
DOCUMENT = "document:"
_OPENING_PASSAGES = 20
_FILE_NAME = re.compile(r"[^/\\]+\.[a-z][a-z0-9]{1,4}$")


def _hashed(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()


def witness_of(user: User) -> str:
    """An agent has none of its own: it speaks for its owner."""
    return _hashed(f"person {user.pk} {user.date_joined.timestamp()}")


def digest_of(text: str) -> str:
    """As Postgres computes it, so that a changed text is noticed without fetching it."""
    return md5(text.encode(), usedforsecurity=False).hexdigest()


def documents_of(memory: Memory) -> set[str]:
    """Marks of the document that it came from: its content, its address and its file's name.

    A mark only ever rules a root out, so a made-up one cannot raise support.
    """
    named = [memory.source, memory.url]
    marks = set()
    if memory.origin and memory.origin.startswith(INSTALLED):
        # Its publisher said it, whoever installed it. The title after the comma can change.
        marks.add(memory.origin.partition(",")[0])
    for source in Source.objects.filter(pieces__memory=memory):
        # Its own digest takes in the file's name and the options it was read with.
        pieces = source.pieces.exclude(memory=None).order_by("memory")[:_OPENING_PASSAGES]
        marks.add(" ".join(pieces.values_list(MD5("memory__text"), flat=True)))
        named.append(source.url)
    marks |= {_document_named(name.strip().casefold()) for name in named if name}
    return {DOCUMENT + _hashed(mark) for mark in marks if mark}


def _document_named(name: str) -> str:
    if "://" not in name:
        # "chat" or "email" names a channel, which many witnesses use.
        return found[0] if (found := _FILE_NAME.search(name[-300:])) else ""
    try:
        parts = urlsplit(name)
    except ValueError:
        return name
    return f"{parts.netloc.removeprefix('www.')}{parts.path.rstrip('/')}?{parts.query}"


def new_root(
    organisation: Organisation, space_id: int, user: User | None, department_id: int | None
) -> Root:
    """Unsaved."""
    department = Department.objects.filter(pk=department_id).first() if department_id else None
    return Root(
        organisation=organisation,
        space_id=space_id,
        witness=witness_of(user) if user else NOBODY,
        user=user,
        department=department,
        department_then=department.pk if department else None,
        parent_then=department.parent_id if department else None,
    )
