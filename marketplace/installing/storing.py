"""Carrying out differences and reviews, under the locks of `locking.locked`."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain, count

from django.utils.text import slugify

from marketplace.installing.differences import Difference, Held, digest_of
from marketplace.models import Installation, InstalledItem
from memory.models import Collection, Memory, Revision
from memory.writing import room
from memory.writing.deleting import purge
from memory.writing.drafts import Draft
from memory.writing.identity import text_key
from memory.writing.installing import Given, store_installed
from memory.writing.session import Write
from memory.writing.updating import apply_update

_FOLDER = "installed"
_SLUG_CHARS = 40
_DESCRIPTION = "Installed from the marketplace."
_SAVED = ["type", "digest", "memory", "wording", "dressing", "review", "title", "text", "tags"]


def new_collection(space_id: int, title: str) -> Collection:
    """Never one that exists. Models read its name unlabelled, so that is a short slug."""
    slug = slugify(title, allow_unicode=True)[:_SLUG_CHARS].strip("-") or "listing"
    for suffix in chain([""], (f"-{number}" for number in count(2))):
        collection, created = Collection.objects.get_or_create(
            {"description": _DESCRIPTION}, space_id=space_id, name=f"{_FOLDER}/{slug}{suffix}"
        )
        if created:
            break
    return collection


def apply_differences(
    write: Write, installation: Installation, found: Sequence[Difference]
) -> None:
    rows: list[InstalledItem] = []
    forgotten: list[InstalledItem] = []
    going, coming = [], []
    for each in found:
        held = each.held or Held(InstalledItem(installation=installation, key=each.key), None)
        row, given, touched = held.row, each.given, held.touched
        _set_aside(row, given if each.needs_review else None)
        if given is None:
            going.append(held)
            # One that was turned down is remembered, in case it is published again.
            row.digest = ""
            (rows if touched else forgotten).append(row)
            continue
        row.digest = digest_of(*given)
        rows.append(row)
        if each.spared:
            row.type, row.wording = row.type or given.type, row.wording or text_key(given.text)
            continue
        if row.type != given.type:
            going.append(Held(copy(row), held.memory))
            row.type, row.wording, row.memory = given.type, None, None
            held = Held(row, None)
        if each.to_store:
            coming.append((held, given))
    _replace(write, going)
    _store(write, installation, coming)
    _save(rows)
    InstalledItem.objects.filter(pk__in=[row.pk for row in forgotten]).delete()


def accept_rules(
    write: Write, installation: Installation, rules: Sequence[tuple[Held, Given]]
) -> None:
    """Each takes the place of its earlier version, unless its owner has made that their own."""
    _replace(write, [held for held, _ in rules if held.touched])
    fresh = [(Held(held.row, None) if held.touched else held, given) for held, given in rules]
    _store(write, installation, fresh)
    for held, _ in rules:
        _set_aside(held.row, None)
    _save([held.row for held, _ in rules])


def take_back(items: Iterable[Held]) -> int:
    """Erase what came, with what was derived from it. Words that the owner wrote stay."""
    erased: list[int] = []
    reworded: list[int] = []
    for held in items:
        if held.memory:
            (reworded if held.is_reworded else erased).append(held.memory.pk)
        held.row.memory = None
    # The publisher's words live on in the revisions of a memory that was edited in place.
    Revision.objects.filter(memory__in=reworded).delete()
    return purge(Memory.objects.filter(pk__in=erased), undo=True) if erased else 0


def _replace(write: Write, going: Sequence[Held]) -> None:
    """What a change takes back makes room for what it brings."""
    write.growth -= sum(
        room.takes_room(held.memory) for held in going if held.memory and not held.is_reworded
    )
    take_back(going)


def _store(write: Write, installation: Installation, items: Sequence[tuple[Held, Given]]) -> None:
    new = {held.row.key: given for held, given in items if held.memory is None}
    made = store_installed(write, installation.collection_id or 0, installation.origin, new)
    for held, given in items:
        row, memory = held.row, held.memory
        if memory is None:
            row.memory_id = made[row.key].pk
        else:
            changes = given._asdict()
            if digest_of(memory.title, memory.tags) != row.dressing:
                del changes["title"], changes["tags"]
            apply_update(write, memory, Draft(changes))
        row.wording, row.dressing = text_key(given.text), digest_of(given.title, given.tags)


def _set_aside(row: InstalledItem, rule: Given | None) -> None:
    """Keep a rule for review or, with None, no text at all."""
    row.review = InstalledItem.Review.WAITING.value if rule else ""
    row.title, row.text, row.tags = (
        (rule.title or "", rule.text, rule.tags) if rule else ("", "", [])
    )


def _save(rows: Sequence[InstalledItem]) -> None:
    InstalledItem.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["installation", "key"], update_fields=_SAVED
    )
