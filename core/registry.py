"""The one list of tools. Every door calls through `call`, and describes itself from the list."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, NamedTuple, TypeVar, get_args, get_type_hints

from django.db import Error

from core.arguments import Arguments, parse_arguments
from core.caller import CAPABILITIES, Caller
from core.errors import NotFound
from core.outages import outage
from core.watching import watched

D = TypeVar("D")
F = TypeVar("F", bound=Callable[..., Any])


class Effect(Enum):
    READS = "reads"
    ADDS = "adds"
    """Changes the store, and keeps what was there."""
    DESTROYS = "destroys"


@dataclass(frozen=True, slots=True)
class Reply(Generic[D]):
    text: str
    """What a model reads."""
    data: D
    """A TypedDict of JSON values; times are ISO 8601 strings."""


@dataclass(frozen=True, slots=True)
class Result:
    tool: str
    ms: float
    text: str
    data: dict[str, Any]


class Picture(NamedTuple):
    data: bytes
    media_type: str


Follow = Callable[[Caller, Any], Reply[Any] | None]
Pictures = Callable[[Caller, Any], list[Picture]]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    title: str
    description: str
    capability: str
    effect: Effect
    idempotent: bool
    arguments: type[Arguments]
    output: type
    function: Callable[[Caller, Any], Reply[Any]]
    open_world: bool = False
    """Whether it may fetch from the web."""
    follow: Follow | None = None
    """Given the `data` of a reply, a newer reply; or None, if its work had already ended.

    A door asks again until the `wait` argument has run out, holding no thread in between.
    """
    pictures: Pictures | None = None
    """Given the `data` of a reply, the images that a door may show beside it."""
    applies: Callable[[Caller], bool] | None = None
    """Whether it is of any use to a caller. If not, it is left out of that caller's lists."""


_tools: dict[str, Tool] = {}


def tool(
    *,
    title: str,
    capability: str,
    effect: Effect = Effect.READS,
    idempotent: bool = True,
    open_world: bool = False,
    follow: Follow | None = None,
    pictures: Pictures | None = None,
    applies: Callable[[Caller], bool] | None = None,
) -> Callable[[F], F]:
    """Register `def name(caller: Caller, args: SomeArguments) -> Reply[SomeTypedDict]`.

    The function's name and docstring are the tool's name and description.
    """

    def register(function: F) -> F:
        hints = get_type_hints(function)
        _tools[function.__name__] = Tool(
            name=function.__name__,
            title=title,
            description=" ".join((inspect.getdoc(function) or "").split()),
            capability=capability,
            effect=effect,
            idempotent=idempotent,
            arguments=hints["args"],
            output=get_args(hints["return"])[0],
            function=function,
            open_world=open_world,
            follow=follow,
            pictures=pictures,
            applies=applies,
        )
        return function

    return register


def all_tools() -> list[Tool]:
    """Every tool, in an order that does not depend on how the apps were loaded."""
    order = list(CAPABILITIES)
    return sorted(_tools.values(), key=lambda each: (order.index(each.capability), each.name))


def tools_for(caller: Caller) -> list[Tool]:
    granted = [each for each in all_tools() if each.capability in caller.capabilities]
    return [each for each in granted if each.applies is None or each.applies(caller)]


def get_tool(name: str) -> Tool:
    try:
        return _tools[name]
    except KeyError:
        raise NotFound(
            f"There is no tool named {name[:80]!r}. /api/openapi.json lists the tools."
        ) from None


def call(caller: Caller, name: str, arguments: Any) -> Result:
    """Check the caller's permission and the arguments, then run the tool."""
    with watched(caller, name):
        return _run(caller, name, arguments)


def _run(caller: Caller, name: str, arguments: Any) -> Result:
    started = time.perf_counter()
    chosen = get_tool(name)
    caller.require(chosen.capability)
    parsed = parse_arguments(chosen.arguments, arguments)
    try:
        reply = chosen.function(caller, parsed)
    except (Error, OSError) as error:
        if failure := outage(error):
            raise failure from error
        raise
    ms = round((time.perf_counter() - started) * 1000, 2)
    return Result(tool=name, ms=ms, text=reply.text, data=reply.data)
