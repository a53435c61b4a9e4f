"""Holding an installation still. Collections are locked before it, as when one is deleted."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Q, QuerySet

from core.errors import Conflict
from marketplace.installing.finding import no_such_installation
from marketplace.models import Installation
from memory import sql
from memory.index.indexer import Indexer
from memory.models import Collection
from memory.writing.session import Write, open_write
from skills.services.owning import lock_owner


@contextmanager
def locked(
    installation: Installation, indexer: Indexer | None = None
) -> Iterator[tuple[Write, Installation]]:
    """One transaction, and the installation as it is once nothing else can change it."""
    names = list(_places(installation).values_list("name", flat=True))
    with open_write(indexer or Indexer(installation.space_id), names) as write, sql.free_plans():
        if installation.skill:
            lock_owner(installation.skill)
        fresh = (
            Installation.objects.select_for_update(no_key=True).filter(pk=installation.pk).first()
        )
        if fresh is None:
            raise no_such_installation()
        if _places(fresh).exclude(pk__in=write.collections.values()).exists():
            raise Conflict("That installation was changed just now. Try again.")
        yield write, fresh


def require_idle(installation: Installation) -> None:
    if installation.is_busy:
        raise Conflict("An earlier change to it is still under way. Try again when that is done.")


def _places(installation: Installation) -> QuerySet[Collection]:
    """Its collection, and any that its memories were moved to."""
    moved_to = installation.items.values("memory__collection")
    places = Q(installation=installation) | Q(pk__in=moved_to)
    return Collection.objects.filter(places, space=installation.space_id)
