from django.contrib import admin

from companion.models import Anchor, Event, Injection, Proposal
from core.admin import ViewAdmin


@admin.register(Event)
class EventAdmin(ViewAdmin):
    list_display = ["uid", "kind", "tokens_before", "tokens_after", "at"]
    list_filter = ["kind"]
    search_fields = ["uid__exact"]


@admin.register(Proposal)
class ProposalAdmin(ViewAdmin):
    list_display = ["uid", "status", "times", "seen_at"]
    list_filter = ["status"]
    search_fields = ["uid__exact"]


@admin.register(Injection)
class InjectionAdmin(ViewAdmin):
    list_display = ["uid", "created_at"]
    search_fields = ["uid__exact"]


@admin.register(Anchor)
class AnchorAdmin(ViewAdmin):
    list_display = ["__str__", "has_changed"]
    list_filter = ["has_changed"]
    search_fields = ["memory__uid__exact"]
    secret_fields = ["digest"]
