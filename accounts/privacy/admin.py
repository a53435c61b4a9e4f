from django.contrib import admin

from accounts.privacy.models import AuditEvent, Deletion
from core.admin import ViewAdmin


@admin.register(AuditEvent)
class AuditEventAdmin(ViewAdmin):
    list_display = ["at", "user", "action", "actor", "address", "times"]
    list_select_related = ["user"]
    search_fields = ["user__email", "action__startswith", "address__startswith"]
    plain_fields = ["action", "actor", "key", "door", "browser"]


@admin.register(Deletion)
class DeletionAdmin(ViewAdmin):
    list_display = ["__str__", "user", "closed_at", "failures", "error"]
    list_select_related = ["user"]
    search_fields = ["user__email", "error"]
    plain_fields = ["job_files", "error"]
