from django.contrib import admin
from oauth2_provider import admin as toolkit

from accounts.connectors.models import Connection, Consent
from core.admin import ViewAdmin

# The toolkit's own pages would let staff change where a client's codes go.
admin.site.unregister(
    [
        toolkit.application_model,
        toolkit.grant_model,
        toolkit.access_token_model,
        toolkit.refresh_token_model,
        toolkit.id_token_model,
    ]
)


@admin.register(toolkit.application_model)
class ClientAdmin(ViewAdmin):
    list_display = ["name", "client_id", "registration_source", "created"]
    list_filter = ["registration_source"]
    search_fields = ["name", "client_id", "redirect_uris"]
    plain_fields = ["redirect_uris"]
    secret_fields = ["client_secret"]


@admin.register(Connection)
class ConnectionAdmin(ViewAdmin):
    """One is revoked with its key."""

    list_display = ["key", "key__user", "returned_to", "key__last_used_at", "key__revoked_at"]
    list_select_related = ["key__user"]
    search_fields = ["key__name", "key__user__email", "returned_to"]
    plain_fields = ["returned_to"]


@admin.register(Consent)
class ConsentAdmin(ViewAdmin):
    list_display = ["__str__", "code__user", "code__application", "code__expires"]
    list_select_related = ["code__user", "code__application"]
    search_fields = ["code__user__email"]
