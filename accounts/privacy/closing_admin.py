"""The admin deletes an account as its owner would, except that no obstacle stops it."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import User
from accounts.privacy.closing import close_account, plan_deletion
from core.admin import ErasingAdmin
from core.errors import FerneryError


class ClosingAdmin(ErasingAdmin):
    def goes_with(self, obj: User) -> str:
        plan = plan_deletion(obj)
        goes = "; ".join(each.what for each in plan.goes)
        return " ".join([f"{goes}.", *(f"Not waited for: {each.what}" for each in plan.obstacles)])

    def erase(self, obj: User) -> None:
        close_account(user=obj, force=True)

    def delete_view(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        try:
            return super().delete_view(request, *arguments, **options)
        except FerneryError as refusal:
            messages.error(request, refusal.message)
            return redirect(request.path)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for user in queryset:
            try:
                self.erase(user)
            except FerneryError as refusal:
                messages.error(request, f"{user} was not deleted. {refusal.message}")
