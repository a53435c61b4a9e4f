from typing import Any

from allauth.account.models import EmailAddress
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts import services
from accounts.models import ApiKey, SignInLink, TokenUsage, User
from accounts.privacy.closing_admin import ClosingAdmin
from accounts.services.suspending import restore_account, suspend_account
from accounts.signin import admin as _signin_admin  # noqa: F401 (it registers its models)
from core.admin import ViewAdmin
from core.audit import audit
from core.caller import Caller


@admin.register(User)
class UserAdmin(ClosingAdmin, auth_admin.UserAdmin):
    list_display = ["email", "is_active", "is_staff", "date_joined", "last_login"]
    list_filter = ["is_active", "is_staff", "date_joined", "last_login"]
    search_fields = ["email", "space__uid__exact"]
    actions = ["suspend", "restore"]
    ordering = ["email"]
    filter_horizontal = ()  # Its help icon fails accessibility checks.
    readonly_fields = ["space", "date_joined", "last_login", "is_active"]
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
        # With either of these two changes, an operator could sign in and read everything.
        if change and "email" in form.changed_data:
            audit("account.address_changed", user_id=obj.pk, actor="An operator")

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> Any:
        user = self.get_object(request, id)
        response = super().user_change_password(request, id, form_url)
        if user and not User.objects.filter(pk=user.pk, password=user.password).exists():
            audit("account.password_changed", user_id=user.pk, actor="An operator")
        return response

    @admin.action(description="Suspend the selected accounts", permissions=["change"])
    def suspend(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        count = 0
        for user in chosen:
            if user == request.user:
                self.message_user(request, "You cannot suspend yourself.", messages.WARNING)
            elif user.is_superuser and not request.user.is_superuser:
                self.message_user(request, f"Only a superuser suspends {user}.", messages.WARNING)
            elif suspend_account(user=user):
                self.log_change(request, user, "Suspended.")
                count += 1
        self.message_user(request, f"Suspended {count:,}. Their memories are kept.")

    @admin.action(description="Restore the selected accounts", permissions=["change"])
    def restore(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        restored = [user for user in chosen if restore_account(user=user)]
        for user in restored:
            self.log_change(request, user, "Restored.")
        self.message_user(request, f"Restored {len(restored):,}. Their keys work again.")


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
    plain_fields = ["purpose"]
