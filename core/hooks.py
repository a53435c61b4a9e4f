"""What a lower app needs from a higher one. Apps fill these when they load."""

from collections.abc import Callable, Iterator, Sequence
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

memories_erased: Hook[Callable[[int, Sequence[str]], None]] = Hook()
"""Called inside the deleting transaction, with a space's primary key and the erased public ids."""

housekeeping: Hook[Callable[[], None]] = Hook()
"""Called by beat once an hour, to drop what has outlived its use."""
