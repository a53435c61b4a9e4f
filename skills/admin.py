from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from core.admin import ErasingAdmin, ViewAdmin
from skills.models import Draft, Skill, SkillAssignment, SkillBlob, SkillVersion
from skills.services.owning import lock_owner


@admin.register(Skill)
class SkillAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "user", "organisation", "version", "updated_at"]
    list_select_related = ["user", "organisation"]
    search_fields = ["uid__exact", "user__email", "organisation__name"]
    private_fields = ["name"]
    secret_fields = ["digest", "vector_of"]

    def goes_with(self, obj: Skill) -> str:
        return f"{obj.versions.count():,} version(s), {obj.assignments.count():,} assignment(s)"

    def erase(self, obj: Skill) -> None:
        lock_owner(obj)
        obj.delete()


@admin.register(SkillVersion)
class SkillVersionAdmin(ViewAdmin):
    list_display = ["skill", "number", "author", "created_at"]
    list_select_related = ["skill", "author"]
    search_fields = ["skill__uid__exact", "author__email"]


@admin.register(SkillBlob)
class SkillBlobAdmin(ViewAdmin):
    list_display = ["sha256", "skill"]
    list_select_related = ["skill"]
    search_fields = ["skill__uid__exact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SkillBlob]:
        return super().get_queryset(request).defer("data")


@admin.register(SkillAssignment)
class SkillAssignmentAdmin(ViewAdmin):
    list_display = ["skill", "agent"]
    list_select_related = ["skill", "agent"]
    search_fields = ["skill__uid__exact", "agent__name", "agent__user__email"]
    deletable = True


@admin.register(Draft)
class DraftAdmin(ViewAdmin):
    list_display = ["job", "origin", "by_model", "skill"]
    list_select_related = ["job", "skill"]
    search_fields = ["job__uid__exact"]
