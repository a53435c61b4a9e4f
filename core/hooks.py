"""What a lower app needs from a higher one. Apps fill these when they load."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, Generic, TypeVar

from django.db.models import Model
from django.http import HttpRequest

from core.caller import Caller
from core.errors import FerneryError
from core.holdings import Consequence, Exported, OwnedSpace
from core.visits import Destination, Visit

F = TypeVar("F", bound=Callable[..., object])


class Hook(Generic[F]):
    """Any number of functions, called in the order they were registered."""

    def __init__(self) -> None:
        self._functions: list[F] = []

    def register(self, function: F) -> F:
        if function not in self._functions:
            self._functions.append(function)
        return function

    def __iter__(self) -> Iterator[F]:
        return iter(self._functions)

    @property
    def provider(self) -> F:
        """The function of a hook that has exactly one."""
        (function,) = self._functions
        return function


page_caller: Hook[Callable[[HttpRequest], Caller]] = Hook()
"""Turns a signed-in request into a caller."""

widen_caller: Hook[Callable[[Caller], Caller]] = Hook()
"""Adds to a new caller the spaces that it reads without asking."""

visits: Hook[Callable[[Caller, str], Visit | None]] = Hook()
"""Given a signed-in person's caller and a space's id, their visit to it, if this app allows one."""

destinations: Hook[Callable[[Caller], Iterable[Destination]]] = Hook()
"""The spaces that a signed-in person may visit, found in a fixed number of queries."""

tool_called: Hook[Callable[[Caller, str, float, FerneryError | None], None]] = Hook()
"""Called after each tool call, with the tool's name, the milliseconds and the refusal, if any."""

memories_planned: Hook[Callable[[int, Callable[[], int]], None]] = Hook()
"""Given a space and a way to count what a job would add to it, may refuse before the job begins."""

memories_added: Hook[Callable[[int, int], None]] = Hook()
"""Called last in a transaction, with a space and how much it grew. Raising undoes the write."""

may_derive: Hook[Callable[[int], bool]] = Hook()
"""Given a space, whether the server may derive another statement in it."""

memories_erasing: Hook[Callable[[Sequence[int]], None]] = Hook()
"""Called with the primary keys of memories, under their collections' locks, just before they go."""

memories_erased: Hook[Callable[[int, Sequence[str]], None]] = Hook()
"""Called inside the deleting transaction, with a space's primary key and the erased public ids."""

quoted_models: Hook[Callable[[], type[Model]]] = Hook()
"""Gives a model, with a `uid`, whose rows hold memories' words and are shown by tools."""

quotes_erased: Hook[Callable[[Sequence[str]], None]] = Hook()
"""Called inside the deleting transaction, with the ids of such rows that have lost their text."""

memory_changed: Hook[Callable[[int, str, int | None], None]] = Hook()
"""Called when a memory that has been copied, or is a copy, changes in a way that others rely on.

It is given the memory's primary key, what happened, and its successor's primary key:

- `corrected`: it was never true, and the successor takes its place;
- `superseded`: it stopped being true, or will when the successor begins;
- `updated`: its text was edited in place;
- `dismissed`;
- `restored`: it is no longer dismissed, or what superseded it was undone.

The last three have no successor. It runs at the end of the write's transaction, under the lock of
the memory's collection, with both rows saved; raising undoes the write. The `Copy` rows whose
`original` it is lead to its copies. For erasure, see `memories_erasing`.
"""

announced: Hook[Callable[[str, int, int | str | None, Mapping[str, Any]], None]] = Hook()
"""Hears what apps pass to `core.events.announce`."""

chat_briefing: Hook[Callable[[Caller], str | None]] = Hook()
"""Given an agent's caller, a paragraph for its system prompt in chat."""

housekeeping: Hook[Callable[[], None]] = Hook()
"""Called by beat once an hour, to drop what has outlived its use."""

run_draft: Hook[Callable[[Any], None]] = Hook()
"""Given a worker's turn at a job of the kind `draft`, does that job."""

space_account: Hook[Callable[[int], int | None]] = Hook()
"""Given a space that is not an account's own, the user who answers for it, if this app knows."""

charge_tokens: Hook[Callable[[int, str, date, int, int | None], bool]] = Hook()
"""Given a space, a purpose, a day, tokens and a limit, adds the tokens to the space's account.

False, and nothing added, if the account had reached the limit or the space has no account.
"""

tokens_spent: Hook[Callable[[int, str, int], None]] = Hook()
"""Called after each call to the language model, with a space, a purpose and the tokens billed."""

tokens_used: Hook[Callable[[int, date], dict[str, int]]] = Hook()
"""The language-model tokens that a space's account used on a day, by purpose."""

audited: Hook[Callable[[Any], None]] = Hook()
"""Stores a `core.audit.Audited`. Apps call `core.audit.audit`."""

account_spaces: Hook[Callable[[int], Iterable[OwnedSpace]]] = Hook()
"""Given a user's primary key, the spaces of this app that are theirs alone."""

account_exporting: Hook[Callable[[int], Iterable[Exported]]] = Hook()
"""Given a user's primary key, this app's part of "export everything". It holds no secret."""

account_consequences: Hook[Callable[[int], Iterable[Consequence]]] = Hook()
"""Given a user's primary key, what deleting the account would do. It changes nothing."""

account_deleting: Hook[Callable[[int], None]] = Hook()
"""Called with a user's primary key as the account is closed, before any of its rows go.

It runs once no app has named an obstacle, inside the closing transaction. Raising a
`FerneryError` refuses: the account stays as it was, and its owner is shown the message.
"""

account_changed_hands: Hook[Callable[[int], None]] = Hook()
"""Called with a user's primary key when the server's owner takes over a stranger's sign-up."""

account_erasing: Hook[Callable[[int], None]] = Hook()
"""Called with a closed account's primary key, in the transaction that deletes its row.

It erases what no cascade would: rows that name the person without a foreign key.
"""


def spaces_of(user_id: int) -> list[OwnedSpace]:
    return [space for find in account_spaces for space in find(user_id)]


def widened(caller: Caller) -> Caller:
    for widen in widen_caller:
        caller = widen(caller)
    return caller
