from django.contrib import admin

from agents_app.models import WireEvent
from core.admin import ViewAdmin


@admin.register(WireEvent)
class WireEventAdmin(ViewAdmin):
    list_display = ["__str__", "user", "agent", "door", "reported", "at"]
    plain_fields = ["door"]
    list_select_related = ["user", "agent"]
    list_filter = ["reported"]
    search_fields = ["user__email__exact", "agent__uid__exact"]
    search_help_text = "An account's e-mail address, or an agent's id."
    deletable = True
