"""The memory pages of another space, at `/in/<space id>/app/...`.

Only routes passed to `visitable` exist there, so no other page can be given a visit's caller.
While one runs, the script prefix keeps every address that it reverses inside the space.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import wraps
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, get_script_prefix, path, reverse, set_script_prefix

from core import hooks
from core.caller import Caller
from core.errors import Forbidden, NotFound
from core.pages.views import View, guarded, visit_of
from core.visits import Destination, Level, Visit

_BEYOND_A_SPACE = frozenset({"agents", "org", "manage"})
_REFUSALS = {
    Level.READ: "You may read this space, but not change it.",
    Level.TEND: "You may tend what this space holds, but not add to it or change its settings.",
}


class Needs(NamedTuple):
    """The levels that a route asks of a visitor. What is not stated is for owners."""

    see: Level = Level.OWN
    """To GET it."""
    act: Level = Level.OWN
    """For any other method."""


_needs: dict[str, Needs] = {}


def visitable(patterns: Iterable[URLPattern], needs: Mapping[str, Needs]) -> list[URLPattern]:
    """The same routes, under the prefix. They have no names: `url_in` gives their addresses."""
    prefixed = []
    for each in patterns:
        needed = needs.get(each.name or "", Needs())
        if each.name:
            _needs[each.name] = needed
        view = _on_a_visit(each.callback, needed)
        prefixed.append(path(f"in/<slug:space>/{each.pattern}", view, each.default_args))
    return prefixed


def _on_a_visit(view: View, needs: Needs) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, *, space: str, **arguments: Any) -> HttpResponse:
        visit = _find_visit(hooks.page_caller.provider(request), space)
        if visit.level < (needs.see if request.method in ("GET", "HEAD") else needs.act):
            raise Forbidden(_REFUSALS[visit.level])
        request.visit = visit  # type: ignore[attr-defined]
        with _links_under(f"/in/{space}/"):
            return view(request, **arguments)

    return guarded(wrapper)


def _find_visit(caller: Caller, space: str) -> Visit:
    for find in hooks.visits:
        if (visit := find(caller, space)) and visit.caller.space.uid == space:
            # A visit shows one space, whatever else its owner or its visitor reads.
            capabilities = visit.caller.capabilities - _BEYOND_A_SPACE
            alone = replace(visit.caller, shared=(), owners={}, capabilities=capabilities)
            return replace(visit, caller=alone)
    raise NotFound("There is no such space.")


@contextmanager
def _links_under(prefix: str) -> Iterator[None]:
    before = get_script_prefix()
    set_script_prefix(prefix)
    try:
        yield
    finally:
        set_script_prefix(before)


def at_home() -> AbstractContextManager[None]:
    """Within this context, addresses are reversed as if no space were being visited."""
    return _links_under("/")


def url_in(space_uid: str | None, route: str, *args: Any) -> str:
    """The address of a memory page in that space or, with None, of any page in one's own."""
    with _links_under(f"/in/{space_uid}/" if space_uid else "/"):
        return reverse(route, args=args)


def is_visitable(route: str) -> bool:
    return route in _needs


def destinations(caller: Caller) -> list[Destination]:
    return [each for find in hooks.destinations for each in find(caller)]


class Allowed:
    """By a route's name, whether the visit's level lets it through. At home, all are."""

    def __init__(self, visit: Visit | None, verb: str) -> None:
        self._level, self._verb = visit.level if visit else Level.OWN, verb

    def __getitem__(self, route: str) -> bool:
        return self._level >= getattr(_needs.get(route, Needs()), self._verb)


def visit_context(request: HttpRequest) -> dict[str, Any]:
    """Lets a template hide a control by the rule that would refuse it: `{% if may.upload %}`."""
    visit = visit_of(request)
    return {"visit": visit, "may": Allowed(visit, "act"), "may_see": Allowed(visit, "see")}
