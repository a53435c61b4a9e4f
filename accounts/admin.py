from typing import Any

from allauth.account.models import EmailAddress
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts import services
from accounts.models import ApiKey, SignInLink, TokenUsage, User
from core.admin import ErasingAdmin, ViewAdmin
from core.caller import Caller
from memory.admin import describe_contents


@admin.register(User)
class UserAdmin(ErasingAdmin, auth_admin.UserAdmin):
    list_display = ["email", "is_active", "is_staff", "date_joined", "last_login"]
    search_fields = ["email", "space__uid__exact"]
    ordering = ["email"]
    readonly_fields = ["space", "date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["email", "password", "space", "date_joined", "last_login"]}),
        (
            "Permissions",
            {"fields": ["is_active", "is_staff", "is_superuser", "groups", "user_permissions"]},
        ),
    ]
    add_fieldsets = [(None, {"fields": ["email", "usable_password", "password1", "password2"]})]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # allauth's own record of a former address would still sign in.
        EmailAddress.objects.filter(user=obj).exclude(email=obj.email).delete()

    def goes_with(self, obj: User) -> str:
        return f"{obj.keys.count():,} key(s), {describe_contents(obj.space)}"

    def erase(self, obj: User) -> None:
        obj.delete()


@admin.register(ApiKey)
class ApiKeyAdmin(ViewAdmin):
    list_display = ["name", "prefix", "user", "status", "last_used_at", "expires_at"]
    search_fields = ["name", "prefix__exact", "user__email"]
    secret_fields = ["digest"]
    editable_fields = ["name"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected keys", permissions=["change"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        for key in keys.select_related("space"):
            services.revoke_key(caller=Caller(space=key.space.ref), uid=key.uid)
            self.log_change(request, key, "Revoked.")
        self.message_user(request, "Revoked.")


@admin.register(SignInLink)
class SignInLinkAdmin(ViewAdmin):
    list_display = ["__str__", "created_at", "expires_at"]
    list_select_related = ["user"]
    search_fields = ["user__email"]
    secret_fields = ["digest"]
    deletable = True


@admin.register(TokenUsage)
class TokenUsageAdmin(ViewAdmin):
    list_display = ["day", "user", "purpose", "tokens"]
    list_select_related = ["user"]
    search_fields = ["user__email", "purpose__exact"]
