"""What every REST view shares: a key, JSON both ways, and one shape of error."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.request import Request
from rest_framework.views import APIView

from core import limits
from core.errors import NotFound
from gateway.callers import Admitted, admit
from gateway.encoding import decode
from gateway.failures import MethodNotAllowed, body_too_large, error_response
from gateway.rest import multipart


class ApiView(APIView):
    """Handlers read `arguments()` and return `json_response`: there is nothing to negotiate."""

    metadata_class = None
    admitted: Admitted

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        if request.method not in self.allowed_methods:
            self.http_method_not_allowed(request)
        self.authenticate(request)

    def authenticate(self, request: Request) -> None:
        self.admitted = admit(request._request.headers)

    def arguments(self) -> Any:
        plain = self.request._request
        if multipart.is_form(plain):
            return multipart.form_arguments(plain)
        body = plain.read(limits.BODY_BYTES + 1)
        if len(body) > limits.BODY_BYTES:
            raise body_too_large()
        return decode(body)

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        raise MethodNotAllowed(f"This address takes {', '.join(self.allowed_methods)}.")

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, exceptions.NotFound):
            exc = NotFound(str(exc.detail))
        return error_response(exc)


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    return error_response(NotFound("There is nothing at this address. See /api/openapi.json."))
