"""How an app tells what it holds for an account: to export it, and before it is deleted."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Records(NamedTuple):
    """Becomes `<name>.json`, a list. Times and decimals may be left as they are."""

    name: str
    rows: Iterable[Mapping[str, Any]]


class Document(NamedTuple):
    path: str
    data: bytes


class Quoted(NamedTuple):
    """Another owner's space whose words the export holds. An erasure there deletes the export."""

    space_id: int


class OwnedSpace(NamedTuple):
    """It is exported as a bundle, and erased with the account."""

    name: str
    pk: int


Exported = Records | Document | Quoted


class Goes(NamedTuple):
    """Something that is erased with the account, as in "3 agents"."""

    what: str


class Stays(NamedTuple):
    what: str


class Obstacle(NamedTuple):
    """Why the account cannot be deleted yet, and the page on which to put that right."""

    what: str
    url: str = ""


Consequence = Goes | Stays | Obstacle
