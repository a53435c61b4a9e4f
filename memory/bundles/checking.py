"""Reading all of a bundle into a plan. Nothing is stored until every item has passed."""

import base64
import hashlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from core import limits
from core.arguments import storable
from core.errors import FerneryError, InvalidArgument, TooLarge
from memory.bundles.encoding import to_json
from memory.bundles.items import SECTIONS, FileItem, Item, MemoryItem
from memory.bundles.plan import Plan
from memory.bundles.streaming import Progress, entries

_HEADER = ("format", "version", "exported_at")


class Span(NamedTuple):
    first: datetime
    last: datetime


def read_bundle(
    path: Path, plan: Plan, *, on_progress: Progress, warn: Callable[[str], None]
) -> Span | None:
    """Gives the time in which its memories were recorded, if it has any."""
    plan.run("CREATE TEMP TABLE taken (name PRIMARY KEY, place) WITHOUT ROWID")
    plan.run("CREATE TEMP TABLE needed (name PRIMARY KEY, place) WITHOUT ROWID")
    successors: dict[int, int] = {}
    recorded: Span | None = None
    for section, index, value in entries(path, SECTIONS, on_progress):
        if section not in SECTIONS:
            if section not in _HEADER:
                warn(f"This server does not know the section {section[:60]!r}, and ignored it.")
            continue
        if index is None:
            raise InvalidArgument(f"{section} must be a list.")
        place, unknown = f"{section}[{index}]", set[str]()
        try:
            item = _parse(section, value, unknown)
            _keep(plan, section, place, item)
        except FerneryError as error:
            raise type(error)(f"{place}: {error}") from None
        for name in sorted(unknown)[: limits.TAGS]:
            warn(f"This server does not know the field {name[:60]!r} of {section}, and ignored it.")
        if isinstance(item, MemoryItem):
            times = (item.recorded_at, *(recorded or ()))
            recorded = Span(min(times), max(times))
            successors |= {item.ref: item.successor} if item.successor else {}
    for place, name in plan.run(
        "SELECT place, name FROM needed WHERE name NOT IN (SELECT name FROM taken)"
    ):
        raise InvalidArgument(f"{place}: it refers to {name}, which the bundle does not hold.")
    _refuse_cycles(successors)
    return recorded


def _parse(section: str, value: Any, unknown: set[str]) -> Item:
    try:
        # A revision's `fields` are one level deeper than an add's arguments.
        return SECTIONS[section].model_validate(storable(value, depth=-1), context=unknown)
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
        field = ".".join(str(part)[:60] for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        raise InvalidArgument(f"{field}: {message}." if field else f"{message}.") from None


def _keep(plan: Plan, section: str, place: str, item: Item) -> None:
    for name in item.follows():
        if not plan.value("SELECT 1 FROM taken WHERE name = ?", name):
            raise InvalidArgument(f"it follows from {name}, which does not come before it.")
    for name in item.takes():
        if not plan.run("INSERT OR IGNORE INTO taken VALUES (?, ?)", name, place).rowcount:
            other = plan.value("SELECT place FROM taken WHERE name = ?", name)
            raise InvalidArgument(f"{other} is already {name}.")
    for name in item.needs():
        plan.run("INSERT OR IGNORE INTO needed VALUES (?, ?)", name, place)
    if isinstance(item, FileItem) and item.data is not None:
        plan.run("INSERT INTO file VALUES (?, ?)", item.sha256, _bytes_of(item))
        item.data = None
    body = to_json(item.model_dump(exclude_unset=True))
    plan.run("INSERT INTO item VALUES (NULL, ?, ?, ?)", section, item.handle, body)


def _bytes_of(file: FileItem) -> bytes:
    try:
        data = base64.b64decode(file.data or "", validate=True)
    except ValueError:
        raise InvalidArgument("its data is not base64.") from None
    if len(data) > limits.BUNDLED_FILE_BYTES:
        raise TooLarge(f"a file in a bundle may have {limits.BUNDLED_FILE_BYTES // 1024**2} MB.")
    if (len(data), hashlib.sha256(data).hexdigest()) != (file.size, file.sha256):
        raise InvalidArgument("its data does not match its sha256 and size.")
    return data


def _refuse_cycles(successors: dict[int, int]) -> None:
    while successors:
        start, ref = successors.popitem()
        chain = {start}
        while ref in successors:
            chain.add(ref)
            ref = successors.pop(ref)
        if ref in chain:
            raise InvalidArgument(f"the successors of memory {ref} lead back to it.")
