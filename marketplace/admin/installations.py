from django.contrib import admin

from core.admin import ViewAdmin
from marketplace.models import Installation, InstalledItem


@admin.register(Installation)
class InstallationAdmin(ViewAdmin):
    list_display = ["title", "handle", "version", "user", "created_at"]
    list_select_related = ["user"]
    search_fields = ["title", "uid__exact", "listing__uid__exact", "user__email"]
    plain_fields = ["title", "handle"]


@admin.register(InstalledItem)
class InstalledItemAdmin(ViewAdmin):
    list_display = ["key", "installation", "type", "review"]
    list_select_related = ["installation"]
    search_fields = ["key__exact", "installation__uid__exact"]
    plain_fields = ["type"]
    secret_fields = ["digest", "dressing"]
