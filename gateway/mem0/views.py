"""mem0's routes. Each is on the wire, and in the charts, as the tool that it stands for."""

import ast
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.request import Request

from core import limits, registry
from core.arguments import parse_arguments, storable
from core.errors import FerneryError, InvalidArgument, NotFound
from core.watching import watched
from gateway.encoding import decode, encode, json_response
from gateway.failures import error_response
from gateway.mem0 import arguments, reading, writing
from gateway.rest.base import ApiView

Handler = Callable[..., Any]

_UNSUPPORTED = "Fernery does not support this part of mem0's API. /manual/mem0/ lists what it does."


def standing_for(tool: str) -> Callable[[Handler], Callable[..., HttpResponse]]:
    def wrap(handler: Handler) -> Callable[..., HttpResponse]:
        def answer(view: ApiView, request: Request, **parts: str) -> HttpResponse:
            caller = view.admitted.caller
            with watched(caller, tool):
                caller.require(registry.get_tool(tool).capability)
                return json_response(handler(view, **storable(parts)))

        return answer

    return wrap


class Ping(ApiView):
    http_method_names = ["get"]

    def get(self, request: Request) -> HttpResponse:
        """With no address, which mem0's client would pass on to its own analytics."""
        space = self.admitted.caller.space.uid
        return json_response({"status": "ok", "org_id": space, "project_id": space})


class Adding(ApiView):
    http_method_names = ["post"]

    @standing_for("memory_add_many")
    def post(self) -> Any:
        added = writing.add(self.admitted.caller, parse_arguments(arguments.Add, self.arguments()))
        said = "Stored." if added else "Nothing was stored: no message of the user's has any text."
        return {"status": "SUCCEEDED", "message": said, "results": added}


class Searching(ApiView):
    http_method_names = ["post"]

    @standing_for("memory_recall")
    def post(self) -> Any:
        asked = parse_arguments(arguments.Search, self.arguments())
        return {"results": reading.search(self.admitted.caller, asked)}


class Listing(ApiView):
    http_method_names = ["post"]

    @standing_for("memory_list")
    def post(self) -> Any:
        body, plain = self.arguments(), self.request._request
        given = body | plain.GET.dict() if isinstance(body, dict) else body
        asked = parse_arguments(arguments.Page, given)
        count, rows = reading.page(self.admitted.caller, asked)

        def link(page: int) -> str | None:
            exists = page >= 1 and (page - 1) * asked.page_size < count
            query = f"?page={page}&page_size={asked.page_size}"
            return plain.build_absolute_uri(query) if exists else None

        around = {"next": link(asked.page + 1), "previous": link(asked.page - 1)}
        return {"count": count, **around, "results": rows}


class All(ApiView):
    http_method_names = ["delete"]

    @standing_for("memory_delete")
    def delete(self) -> Any:
        query = self.request._request.GET
        if repeated := [name for name, values in query.lists() if len(values) > 1]:
            raise InvalidArgument(f"{repeated[0][:60]} is given several times. Use `filters`.")
        given: dict[str, Any] = query.dict()
        given |= {name: _literal(given[name]) for name in given.keys() & {"filters", "metadata"}}
        return _deleted_all(self, given)


class One(ApiView):
    http_method_names = ["get", "put", "delete"]

    @standing_for("memory_get")
    def get(self, id: str) -> Any:
        caller = self.admitted.caller
        found = registry.call(caller, "memory_get", {"id": reading.own_id(caller, id)})
        return reading.rows_of([found.data])[0]

    @standing_for("memory_update")
    def put(self, id: str) -> Any:
        asked = parse_arguments(arguments.Update, self.arguments())
        return writing.update(self.admitted.caller, id, asked)

    @standing_for("memory_delete")
    def delete(self, id: str) -> Any:
        writing.delete(self.admitted.caller, [id])
        return {"message": "Memory deleted successfully!"}


class History(ApiView):
    http_method_names = ["get"]

    @standing_for("memory_history")
    def get(self, id: str) -> Any:
        return reading.history(self.admitted.caller, reading.own_id(self.admitted.caller, id))


class Batches(ApiView):
    http_method_names = ["put", "delete"]

    @standing_for("memory_update")
    def put(self) -> Any:
        items = parse_arguments(arguments.Batch, self.arguments()).memories
        with transaction.atomic():
            for each in items:
                writing.update(self.admitted.caller, each.memory_id, each)
        return {"message": f"Successfully updated {len(items)} memories"}

    @standing_for("memory_delete")
    def delete(self) -> Any:
        items = parse_arguments(arguments.Batch, self.arguments()).memories
        writing.delete(self.admitted.caller, [each.memory_id for each in items])
        return {"message": f"Successfully deleted {len(items)} memories"}


class Entities(ApiView):
    http_method_names = ["get"]

    @standing_for("memory_stats")
    def get(self) -> Any:
        found = reading.entities(self.admitted.caller)
        return {"count": len(found), "next": None, "previous": None, "results": found}


class Entity(ApiView):
    http_method_names = ["delete"]

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        """A profile's address looks like an entity's, since an id may hold a slash."""
        if request.path.endswith("/profile/"):
            raise NotFound(_UNSUPPORTED)
        return super().http_method_not_allowed(request, *args, **kwargs)

    @standing_for("memory_delete")
    def delete(self, kind: str, name: str) -> Any:
        return _deleted_all(self, {f"{kind}_id": name})


class Rating(ApiView):
    http_method_names = ["post"]

    @standing_for("memory_feedback")
    def post(self) -> Any:
        asked, caller = parse_arguments(arguments.Feedback, self.arguments()), self.admitted.caller
        uid = reading.own_id(caller, asked.memory_id)
        registry.call(
            caller, "memory_feedback", {"id": uid, "helpful": asked.feedback == "POSITIVE"}
        )
        return {"id": uid, "feedback": asked.feedback}


def _deleted_all(view: ApiView, given: dict[str, Any]) -> Any:
    erased = writing.delete_all(view.admitted.caller, parse_arguments(arguments.Selection, given))
    return {"message": "Memories deleted successfully!", "deleted": erased}


def _literal(text: str) -> Any:
    """mem0's client puts a dictionary in a query string as Python writes it."""
    try:
        if len(text) <= limits.QUERY_CHARS and isinstance(value := ast.literal_eval(text), dict):
            return decode(encode(value))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, FerneryError):
        pass
    return text


@csrf_exempt
def unsupported(request: HttpRequest) -> HttpResponse:
    return error_response(NotFound(_UNSUPPORTED))
