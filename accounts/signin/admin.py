"""Invitations, and allauth's rows with their secrets left out."""

from importlib import import_module
from typing import Any

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from allauth.usersessions.models import UserSession
from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import SignUpInvitation
from accounts.services import invitations
from core.admin import ViewAdmin
from core.audit import audit
from core.errors import FerneryError

for _app in ("mfa", "socialaccount", "usersessions"):
    import_module(f"allauth.{_app}.admin")
# Providers come from the settings, and their tokens are not kept.
admin.site.unregister([Authenticator, SocialAccount, SocialApp, SocialToken, UserSession])


class InvitationForm(forms.ModelForm):
    def clean_email(self) -> str:
        try:
            return invitations.check_invitable(self.cleaned_data["email"])
        except FerneryError as error:
            raise forms.ValidationError(error.message) from None

    def validate_unique(self) -> None:
        """Inviting an address again replaces its link."""


@admin.register(SignUpInvitation)
class SignUpInvitationAdmin(admin.ModelAdmin):
    form = InvitationForm
    fields = ["email"]
    list_display = ["email", "created_at", "expires_at"]
    search_fields = ["email"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        invited = invitations.invite(email=obj.email)
        obj.pk = invited.invitation.pk
        self.message_user(request, f"{invited.delivery} It is shown only now: {invited.link}")


class _RemovableAdmin(ViewAdmin):
    """An operator may take a way in away, and its owner's log says so."""

    list_select_related = ["user"]
    search_fields = ["user__email"]
    deletable = True
    audited_as: str

    def remove(self, row: Any) -> None:
        row.delete()

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        audit(self.audited_as, user_id=obj.user_id, actor="An operator")
        self.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        for row in queryset:
            self.delete_model(request, row)


@admin.register(Authenticator)
class AuthenticatorAdmin(_RemovableAdmin):
    list_display = ["user", "type", "created_at", "last_used_at"]
    secret_fields = ["data"]
    audited_as = "account.second_factor_removed"


@admin.register(SocialAccount)
class SocialAccountAdmin(_RemovableAdmin):
    list_display = ["user", "provider", "last_login"]
    secret_fields = ["extra_data"]
    audited_as = "account.provider_disconnected"


@admin.register(UserSession)
class UserSessionAdmin(_RemovableAdmin):
    list_display = ["user", "ip", "created_at", "last_seen_at"]
    secret_fields = ["session_key", "data"]
    audited_as = "sign_in.device_signed_out"

    def remove(self, row: UserSession) -> None:
        row.end()
