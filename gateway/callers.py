"""Builds the caller. Nothing is cached, so a revocation holds from the next request."""

from django.http import HttpRequest

from accounts.models import User
from core.caller import Caller
from core.errors import Unauthenticated


def user_caller(user: User) -> Caller:
    return Caller(space=user.space.ref, user_id=user.pk)


def page_caller(request: HttpRequest) -> Caller:
    if not (request.user.is_authenticated and request.user.is_active):
        raise Unauthenticated("Sign in first.")
    return user_caller(request.user)
