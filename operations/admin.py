from django.contrib import admin

from core.admin import ViewAdmin
from operations.models import DailySize, DailyUse

for model, columns in [
    (DailyUse, ["key", "calls", "failed", "written", "tokens"]),
    (DailySize, ["memories", "storage"]),
]:
    admin.site.register(
        model,
        ViewAdmin,
        list_display=["day", "user", "agent", *columns],
        list_select_related=["user"],
        list_filter=["day"],
        search_fields=["user__email"],
    )
