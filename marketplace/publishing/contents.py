"""What can leave a space. A field that `Piece` lacks has no way into a listing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from core import limits
from core.errors import InvalidArgument, TooLarge
from marketplace.models import Item, Listing
from memory.models import Memory


@dataclass(frozen=True, slots=True)
class Piece:
    key: str
    type: str
    text: str
    title: str = ""
    tags: tuple[str, ...] = ()
    path: str = ""
    memory: Memory | None = field(default=None, compare=False)
    """The publisher's own, for links in the preview and for erasure. It never leaves."""

    @property
    def size(self) -> int:
        return len("".join([self.text, self.title, self.path, *self.tags]).encode())


def piece_of(item: Item) -> Piece:
    return Piece(item.key, item.type, item.text, item.title, tuple(item.tags), item.path)


def key_of(name: str) -> str:
    return sha256(f"item {name}".encode()).hexdigest()[:32]


def memory_pieces(marked: QuerySet[Memory], listing: Listing | None) -> list[Piece]:
    if (count := marked.count()) > limits.LISTING_MEMORIES:
        raise TooLarge(
            f"{count:,} marked memories are chosen, and a listing holds at most "
            f"{limits.LISTING_MEMORIES:,}. Publish it by topics."
        )
    if not count:
        raise InvalidArgument(
            "No current fact or rule there is marked impersonal. Mark those that may leave first."
        )
    check_size(marked.aggregate(chars=Sum(Length("text")))["chars"] or 0)
    known, pieces = _earlier_keys(listing), {}
    loaded = ("uid", "lineage", "type", "text", "title", "tags", "author", "key")
    for memory in marked.only(*loaded).order_by("valid_from", "pk"):
        # Two memories that hold at once can share a lineage, once a supersession is undone.
        wanted = (known.get(memory.uid), known.get(f"of {memory.lineage}"), key_of(memory.lineage))
        key = next((k for k in wanted if k and k not in pieces), key_of(f"row {memory.uid}"))
        title, tags = memory.title or "", tuple(memory.tags)
        pieces[key] = Piece(key, memory.type, memory.text, title, tags, memory=memory)
    return list(pieces.values())


def check_size(size: int) -> None:
    if size > limits.LISTING_BYTES:
        raise TooLarge(
            f"That is over {limits.LISTING_BYTES:,} bytes of text, the most a listing holds."
        )


def counts_of(pieces: Sequence[Piece]) -> dict[str, int]:
    """The columns of a release that sum its items up."""
    types = [piece.type for piece in pieces]
    return {
        "facts": types.count(Item.Type.FACT),
        "rules": types.count(Item.Type.RULE),
        "files": types.count(Item.Type.FILE),
        "size": sum(piece.size for piece in pieces),
    }


def _earlier_keys(listing: Listing | None) -> dict[str, str]:
    """Lineages merge, so the last release is asked which key each now goes by."""
    items = Item.objects.filter(release=listing.latest_id) if listing else Item.objects.none()
    keys = {}
    for uid, lineage, key in items.values_list("memory__uid", "memory__lineage", "key"):
        keys[uid] = keys[f"of {lineage}"] = key
    return keys
