"""What a client calls by itself. No cookie counts here, and errors have OAuth's shape."""

from collections.abc import Callable

from allauth.account.adapter import get_adapter
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe
from oauthlib.oauth2 import OAuth2Error

from accounts.connectors import clients, discovery, protocol
from accounts.public_url import server_url_for
from core import limits
from core.errors import FerneryError, RateLimited

_FORM = "application/x-www-form-urlencoded"


@require_safe
def resource_metadata(request: HttpRequest, path: str = "") -> HttpResponse:
    return JsonResponse(discovery.resource_metadata(server_url_for(request), path))


@require_safe
def server_metadata(request: HttpRequest) -> HttpResponse:
    return JsonResponse(discovery.server_metadata(server_url_for(request)))


@csrf_exempt
@never_cache
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    body = request.read(limits.CLIENT_BYTES + 1)
    try:
        made = clients.register_client(body=body, address=get_adapter().get_client_ip(request))
    except RateLimited as error:
        response = _error("too_many_requests", error.message, error.status)
        response["Retry-After"] = error.retry_after
        return response
    except FerneryError as error:
        about_address = error.message.startswith("redirect_uris")
        code = "invalid_redirect_uri" if about_address else "invalid_client_metadata"
        return _error(code, error.message, error.status)
    return JsonResponse(made, status=201)


@csrf_exempt
@never_cache
@require_POST
def token(request: HttpRequest) -> HttpResponse:
    return _answer(request, protocol.issue_tokens)


@csrf_exempt
@never_cache
@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    return _answer(request, protocol.revoke_tokens)


def _answer(request: HttpRequest, service: Callable[..., protocol.Answer]) -> HttpResponse:
    if request.content_type != _FORM:
        return _error("invalid_request", f"Send the parameters as {_FORM}.", 400)
    try:
        headers, body, status = service(
            server=server_url_for(request),
            form=request.POST.dict(),
            authorization=request.headers.get("Authorization", ""),
        )
    except OAuth2Error as error:
        headers, body, status = error.headers, error.json, error.status_code
    return HttpResponse(
        body, status=status, headers={"Content-Type": "application/json", **headers}
    )


def _error(code: str, description: str, status: int) -> HttpResponse:
    return JsonResponse({"error": code, "error_description": description}, status=status)
