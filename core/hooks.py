"""What a lower app needs from a higher one. Apps fill these when they load."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Generic, TypeVar

from django.http import HttpRequest

from core.caller import Caller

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

memories_erasing: Hook[Callable[[Sequence[int]], None]] = Hook()
"""Called with the primary keys of memories, under their collections' locks, just before they go."""

memories_erased: Hook[Callable[[int, Sequence[str]], None]] = Hook()
"""Called inside the deleting transaction, with a space's primary key and the erased public ids."""

housekeeping: Hook[Callable[[], None]] = Hook()
"""Called by beat once an hour, to drop what has outlived its use."""

charge_tokens: Hook[Callable[[int, str, date, int, int | None], bool]] = Hook()
"""Given a space, a purpose, a day, tokens and a limit, adds the tokens to the space's account.

False, and nothing added, if the account had reached the limit or the space has no account.
"""

tokens_used: Hook[Callable[[int, date], dict[str, int]]] = Hook()
"""The language-model tokens that a space's account used on a day, by purpose."""
