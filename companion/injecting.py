"""Memories that a person has put in line for an agent's next prompt."""

from django.db import transaction
from django.db.models import Q, QuerySet

from companion import words
from companion.models import Injection
from core import limits
from core.caller import Caller
from core.errors import TooLarge
from memory.writing.session import open_memory


def waiting_in(caller: Caller) -> QuerySet[Injection]:
    waiting = Injection.objects.filter(memory__space=caller.space.pk).order_by("pk")
    if caller.collection:
        return waiting.filter(memory__collection__name=caller.collection)
    return waiting


def waiting_for(caller: Caller, repository: str) -> QuerySet[Injection]:
    """One repository's memory waits for that repository, and any other for whichever is next."""
    of_none = ~Q(memory__collection__name__startswith=words.REPOSITORY)
    of_this = Q(memory__collection__name=words.home_of(caller, repository))
    return waiting_in(caller).filter(of_none | of_this)


@transaction.atomic
def inject(*, caller: Caller, uid: str) -> None:
    with open_memory(caller, uid) as (_, memory):
        if waiting_in(caller).exclude(memory=memory.pk).count() >= limits.INJECTIONS:
            raise TooLarge(
                f"{limits.INJECTIONS} memories are waiting already. Take one back first."
            )
        Injection.objects.get_or_create(memory_id=memory.pk)


def withdraw(*, caller: Caller, uid: str) -> None:
    waiting_in(caller).filter(memory__uid=uid).delete()
