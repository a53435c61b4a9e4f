"""What apps add, beside their page URLs, to the navigation, the dashboard and a memory's page."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from django.http import HttpRequest

from core.caller import Caller

EXAMPLES_SHOWN = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class NavEntry:
    label: str
    icon: str
    """A Lucide name."""
    route: str
    """The name of a URL that takes no arguments."""
    order: int
    section: str = ""
    """The heading over the entries that name it. Sections are ordered by their first entries."""
    shortcut: str = ""
    visible: Callable[[HttpRequest], bool] = lambda request: True


@dataclass(frozen=True, slots=True, kw_only=True)
class Tab:
    """A part of the account area, whose pages extend `account/frame.html`."""

    label: str
    route: str
    """The name of a URL that takes no arguments. The tab is current at any address under it."""
    order: int
    """Security is 100 and Devices 200."""
    visible: Callable[[HttpRequest], bool] = lambda request: True


@dataclass(frozen=True, slots=True, kw_only=True)
class Panel:
    template: str
    context: Callable[[Caller], dict[str, Any] | None]
    """What the template is given; None hides the panel."""
    order: int
    on_visits: bool = False
    """Whether it is about a space and not an account, and so is shown with a visit's caller."""


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryPanel:
    """Something on the page of a memory. Its template is also given `memory`."""

    template: str
    context: Callable[[Caller, Mapping[str, Any]], dict[str, Any] | None]
    """Given the person's own caller, never a visit's, and the memory. None hides the panel."""
    order: int
    place: Literal["actions", "main", "side"] = "main"
    """Among the buttons (outside any form), under the text, or under the facts."""
    on_visits: bool = False
    """Whether it is also shown in a visited space, which the caller may be unable to read."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    text: str
    url: str
    where: str = ""
    """The agent or department that it concerns."""
    at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Matter:
    """One kind of thing that waits for a person. With a count of 0 it is not shown."""

    title: str
    """A heading that does not state the count: "Open offers"."""
    icon: str
    count: int
    url: str
    """Where it is settled."""
    examples: Sequence[Example] = ()
    """The first `EXAMPLES_SHOWN` are shown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Waiting:
    """A source of "Waiting for you". It stores nothing, and makes a fixed number of queries."""

    find: Callable[[Caller], Iterable[Matter]]
    order: int


T = TypeVar("T", NavEntry, Tab, Panel, MemoryPanel, Waiting)


class Ordered(Generic[T]):
    def __init__(self) -> None:
        self._items: set[T] = set()

    def add(self, *items: T) -> None:
        self._items.update(items)

    def __iter__(self) -> Iterator[T]:
        return iter(sorted(self._items, key=lambda item: item.order))


navigation: Ordered[NavEntry] = Ordered()
account_tabs: Ordered[Tab] = Ordered()
panels: Ordered[Panel] = Ordered()
memory_panels: Ordered[MemoryPanel] = Ordered()
waiting: Ordered[Waiting] = Ordered()
