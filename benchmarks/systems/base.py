from typing import NamedTuple, Protocol

from benchmarks.datasets import Item


class Found(NamedTuple):
    external_ids: list[str]
    seconds: float


class Added(NamedTuple):
    id: str
    seconds: float
    created: bool = True
    """If not, `id` is that of a memory that was there before."""


class System(Protocol):
    """Calls go to the newest store. Each system times its own calls, as its users see them."""

    name: str
    description: str
    """Exactly what it runs with, for the report."""

    def new_store(self, language: str) -> None: ...

    def load(self, items: list[Item]) -> None: ...

    def settle(self) -> None:
        """Wait until no background work is left."""

    def search(self, query: str, k: int) -> Found: ...


class TimedSystem(System, Protocol):
    def use_store(self, number: int) -> None:
        """Send calls to an earlier store. Stores count from 0, in the order they were made."""

    def add(self, item: Item) -> Added: ...

    def delete(self, ids: list[str]) -> None: ...

    def resident_bytes(self) -> int | None:
        """The memory of the process that answers, if it can be seen."""


def attributed(item: Item) -> str:
    """The peers search text alone, so they get the author as part of it."""
    return f"{item['author']}: {item['text']}" if item.get("author") else item["text"]
