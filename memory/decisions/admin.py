"""Decisions are only read and erased here."""

from django.contrib import admin

from core.admin import ErasingAdmin, ViewAdmin
from memory.decisions.changing import erase_decisions
from memory.models import Cause, Decision, Outcome, Premise


@admin.register(Decision)
class DecisionAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "collection", "space", "recorded_at", "dismissed_at"]
    list_select_related = ["collection", "space"]
    search_fields = ["uid__exact", "space__uid__exact"]
    search_help_text = "A decision's id, or a space's."
    plain_fields = ["embedder"]
    secret_fields = ["terms"]

    def goes_with(self, obj: Decision) -> str:
        return "its outcomes, links and strategy"

    def erase(self, obj: Decision) -> None:
        erase_decisions(obj.space_id, Decision.objects.filter(pk=obj.pk))


class OfDecisionAdmin(ViewAdmin):
    search_fields = ["decision__uid__exact"]
    search_help_text = "A decision's id."
    list_select_related = ["decision"]
    secret_fields = ["terms"]


for model, columns in [
    (Premise, ["relied_at"]),
    (Cause, ["kind"]),
    (Outcome, ["held", "recorded_at"]),
]:
    admin.site.register(model, OfDecisionAdmin, list_display=["__str__", "decision", *columns])
