from django.contrib import admin

from core.admin import ViewAdmin
from gateway.models import StoredReply


@admin.register(StoredReply)
class StoredReplyAdmin(ViewAdmin):
    list_display = ["__str__", "key", "created_at"]
    search_fields = ["key__prefix__exact"]
    search_help_text = "A key's prefix."
    secret_fields = ["fingerprint"]
