"""The side navigation and the dashboard's panels. Each app adds its own beside its page URLs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.http import HttpRequest

from core.caller import Caller


@dataclass(frozen=True, slots=True, kw_only=True)
class NavEntry:
    label: str
    icon: str
    """A Lucide name."""
    route: str
    """The name of a URL that takes no arguments."""
    order: int
    section: str = ""
    """The heading over neighbouring entries that name the same one."""
    shortcut: str = ""
    visible: Callable[[HttpRequest], bool] = lambda request: True


@dataclass(frozen=True, slots=True, kw_only=True)
class Panel:
    template: str
    context: Callable[[Caller], dict[str, Any] | None]
    """What the template is given; None hides the panel."""
    order: int


T = TypeVar("T", NavEntry, Panel)


class Ordered(Generic[T]):
    def __init__(self) -> None:
        self._items: set[T] = set()

    def add(self, *items: T) -> None:
        self._items.update(items)

    def __iter__(self) -> Iterator[T]:
        return iter(sorted(self._items, key=lambda item: item.order))


navigation: Ordered[NavEntry] = Ordered()
panels: Ordered[Panel] = Ordered()
