"""A question is for its asker and targets alone, so no text of one is shown here."""

from django.contrib import admin

from core.admin import ViewAdmin
from orgs.models import (
    Basis,
    Claim,
    Disagreement,
    Evidence,
    Question,
    Release,
    Root,
    Target,
    Verification,
)


@admin.register(Claim)
class ClaimAdmin(ViewAdmin):
    list_display = ["uid", "organisation", "kind", "made", "created_at"]
    list_filter = ["kind", "made"]
    list_select_related = ["organisation"]
    search_fields = ["uid__exact", "organisation__uid__exact"]
    secret_fields = ["text_key", "entity_keys", "terms", "rival_keys"]


@admin.register(Root)
class RootAdmin(ViewAdmin):
    list_display = ["pk", "organisation", "user", "fell", "created_at"]
    list_select_related = ["organisation", "user"]
    search_fields = ["user__email__exact", "organisation__uid__exact"]
    secret_fields = ["original_digest"]


@admin.register(Evidence)
class EvidenceAdmin(ViewAdmin):
    list_display = ["uid", "claim", "root"]
    list_select_related = ["claim", "root"]
    search_fields = ["uid__exact", "claim__uid__exact"]
    secret_fields = ["memory_digest"]


@admin.register(Basis)
class BasisAdmin(ViewAdmin):
    list_display = ["claim", "rests_on"]
    list_select_related = ["claim", "rests_on"]
    search_fields = ["claim__uid__exact", "rests_on__uid__exact"]


@admin.register(Disagreement)
class DisagreementAdmin(ViewAdmin):
    list_display = ["uid", "earlier", "later", "closed_at"]
    list_select_related = ["earlier", "later"]
    search_fields = ["uid__exact", "earlier__uid__exact", "later__uid__exact"]


@admin.register(Verification)
class VerificationAdmin(ViewAdmin):
    list_display = ["uid", "claim", "verifier", "state", "created_at"]
    list_filter = ["state"]
    list_select_related = ["claim", "verifier"]
    search_fields = ["uid__exact", "claim__uid__exact"]
    secret_fields = ["question", "answer"]


@admin.register(Question)
class QuestionAdmin(ViewAdmin):
    list_display = ["uid", "organisation", "created_at", "expires_at"]
    list_select_related = ["organisation"]
    search_fields = ["uid__exact", "organisation__uid__exact"]
    secret_fields = ["text"]


@admin.register(Target)
class TargetAdmin(ViewAdmin):
    list_display = ["question", "department", "state"]
    list_select_related = ["question", "department"]
    search_fields = ["question__uid__exact"]


@admin.register(Release)
class ReleaseAdmin(ViewAdmin):
    list_display = ["pk", "claim", "state", "approved_by"]
    list_filter = ["state"]
    list_select_related = ["claim", "approved_by"]
    search_fields = ["claim__uid__exact", "target__question__uid__exact"]
    secret_fields = ["text"]
