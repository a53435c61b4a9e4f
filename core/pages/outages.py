from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from redis import RedisError

from core.handling import note_failure


class RedisOutage(MiddlewareMixin):
    """Password attempts are counted in Redis. Without it they are refused, not left uncounted."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, RedisError):
            return None
        note_failure(exception)
        return render(request, "503.html", status=503)
