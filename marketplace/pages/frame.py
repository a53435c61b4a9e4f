"""What the marketplace's pages share."""

from functools import wraps
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.errors import FerneryError, NotFound
from core.pages.views import View


def open_page(view: View) -> View:
    """Wrap `view(request, viewer, ...)`, open to all. The viewer is a user id or None."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, request.user.pk, **arguments)
        except NotFound:
            return render(request, "404.html", status=404)
        except FerneryError as error:
            return render(request, "refused.html", {"error": error}, status=error.status)

    return never_cache(require_safe(wrapper))


def paged(request: HttpRequest, rows: Any, size: int) -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get("page"))


def given(request: HttpRequest, *names: str) -> dict[str, str]:
    """Those of these query parameters that are not empty."""
    return {name: value for name in names if (value := request.GET.get(name, "").strip())}
