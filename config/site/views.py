from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.pages.recipes import connector_recipes
from accounts.public_url import server_url_for
from config.site import manual, searching
from core.arguments import storable

_QUERY_CHARS = 200


@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect(settings.LOGIN_REDIRECT_URL)
    context = {
        "signup_is_open": settings.SIGNUP == "open",
        "recipes": connector_recipes(url=server_url_for(request)),
    }
    return render(request, "site/landing.html", context)


@require_safe
def manual_page(request: HttpRequest, name: str = manual.HOME) -> HttpResponse:
    entries = manual.entries()
    names = [each.name for each in entries]
    if name not in names:
        raise Http404
    place = names.index(name)
    context = {
        "contents": manual.contents().items(),
        "page": manual.read(name),
        "following": entries[place + 1 : place + 2],
    }
    return render(request, "site/page.html", context)


@require_safe
def manual_search(request: HttpRequest) -> HttpResponse:
    query = storable(request.GET.get("q", "")[:_QUERY_CHARS])
    context = {
        "contents": manual.contents().items(),
        "query": query,
        "found": searching.search(query),
    }
    return render(request, "site/search.html", context)
