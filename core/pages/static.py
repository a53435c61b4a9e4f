from contextlib import closing
from typing import Any

from django.http import HttpRequest, HttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware


class StaticFiles(WhiteNoiseMiddleware):
    """Sends each file whole. Under ASGI, Django would buffer WhiteNoise's stream, and warn."""

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponse:
        found = static_file.get_response(request.method, request.META)
        body = b""
        if found.file:
            with closing(found.file) as file:
                body = file.read()
        return HttpResponse(body, status=int(found.status), headers=dict(found.headers))
