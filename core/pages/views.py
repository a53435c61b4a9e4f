"""Pages are a door: this is where they get their caller and translate errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from core import hooks
from core.errors import FerneryError, NotFound
from core.handling import note_failure
from core.visits import Visit

View = Callable[..., HttpResponse]


def wants_fragment(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", False))


def submitted(request: HttpRequest) -> QueryDict | None:
    """What a form is bound to: a POST's data, even if empty, and nothing otherwise."""
    return request.POST if request.method == "POST" else None


def visit_of(request: HttpRequest) -> Visit | None:
    return getattr(request, "visit", None)


def page(view: View) -> View:
    """Wrap `view(request, caller, ...)`: people sign in first, and errors become pages."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        visit = visit_of(request)
        caller = visit.caller if visit else hooks.page_caller.provider(request)
        return view(request, caller, **arguments)

    return never_cache(guarded(wrapper))


def guarded(view: View) -> View:
    """Sends the signed-out to sign in, and turns errors into pages."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            if wants_fragment(request):
                # A redirect would put the sign-in page inside the page.
                return HttpResponseClientRefresh()
            return redirect_to_login(request.get_full_path())
        try:
            return view(request, **arguments)
        except NotFound:
            return render(request, "404.html", status=404)
        except FerneryError as error:
            if error.status >= 500:
                note_failure(error)
            return render(request, "refused.html", {"error": error}, status=error.status)

    return wrapper


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, beside the field it names, so that nothing typed is lost."""
    try:
        yield
    except FerneryError as error:
        name, _, problem = error.message.partition(": ")
        if name in form.fields and "; " not in problem:
            form.add_error(name, problem[:1].upper() + problem[1:])
        else:
            form.add_error(None, error.message)
