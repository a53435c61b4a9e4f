from django.contrib import admin

from agents_app.models import Conversation, Part, Turn
from core.admin import ErasingAdmin, ViewAdmin


@admin.register(Conversation)
class ConversationAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "agent", "collection", "created_at", "updated_at"]
    list_select_related = ["agent"]
    search_fields = ["=uid", "agent__name", "agent__user__email"]

    def erase(self, obj: Conversation) -> None:
        obj.delete()

    def goes_with(self, obj: Conversation) -> str:
        return "its messages and replies"


@admin.register(Turn)
class TurnAdmin(ViewAdmin):
    list_display = ["uid", "conversation", "number", "status", "code", "tokens", "created_at"]
    list_filter = ["status"]
    list_select_related = ["conversation"]
    search_fields = ["=uid", "=conversation__uid"]
    plain_fields = ["code"]


@admin.register(Part)
class PartAdmin(ViewAdmin):
    list_display = ["__str__", "turn", "state", "code", "ms"]
    list_filter = ["state"]
    list_select_related = ["turn"]
    search_fields = ["=turn__uid"]
    plain_fields = ["code"]
