"""Memories and their index are only read here: an edit would leave the two out of step.

The big tables are searched by exact id, which an index answers.
"""

from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.http import HttpRequest
from django.utils.text import Truncator

from core.admin import ErasingAdmin, ViewAdmin
from memory import models
from memory.decisions import admin as _decisions  # noqa: F401  (registers its models)
from memory.writing.deleting import delete_space, erase_collection, erase_memories


def describe_contents(space: models.Space) -> str:
    memories = space.collections.aggregate(count=Sum("memory_count", default=0))["count"]
    return f"{space.collections.count():,} collection(s) and {memories:,} memories"


@admin.register(models.Space)
class SpaceAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "name", "embedder", "created_at"]
    search_fields = ["uid__exact", "name"]
    editable_fields = ["name"]

    def goes_with(self, obj: models.Space) -> str:
        return describe_contents(obj)

    def erase(self, obj: models.Space) -> None:
        delete_space(obj)


@admin.register(models.Collection)
class CollectionAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["name", "space", "memory_count", "passage_count", "created_at"]
    search_fields = ["name", "uid__exact", "space__uid__exact"]
    editable_fields = ["description"]

    def goes_with(self, obj: models.Collection) -> str:
        return f"{obj.memory_count:,} memories"

    def erase(self, obj: models.Collection) -> None:
        erase_collection(obj)


@admin.register(models.Memory)
class MemoryAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "beginning", "type", "status", "collection", "space", "at"]
    list_filter = ["type", "status"]
    list_select_related = ["collection", "space"]
    search_fields = ["uid__exact"]
    search_help_text = "A memory's id."

    def beginning(self, obj: models.Memory) -> str:
        return Truncator(obj.text[:200]).chars(80)

    def goes_with(self, obj: models.Memory) -> str:
        return "all its versions, revisions and index entries"

    def erase(self, obj: models.Memory) -> None:
        erase_memories(models.Memory.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[models.Memory]) -> None:
        erase_memories(queryset)


@admin.register(models.Rejection)
class RejectionAdmin(ViewAdmin):
    list_display = ["uid", "collection", "purpose", "invented", "created_at"]
    list_select_related = ["collection"]
    search_fields = ["subject__exact", "collection__space__uid__exact"]
    search_help_text = "The id of a space, or of what it was written for."


class OfMemoryAdmin(ViewAdmin):
    search_fields = ["memory__uid__exact"]
    search_help_text = "A memory's id."


class OfSpaceAdmin(ViewAdmin):
    search_fields = ["space__uid__exact"]
    search_help_text = "A space's id."


for model, base, columns in [
    (models.Revision, OfMemoryAdmin, ["memory", "reason", "known_from", "known_until"]),
    (models.Passage, OfMemoryAdmin, ["memory", "start", "stop"]),
    (models.Posting, OfMemoryAdmin, ["memory", "term", "weight"]),
    (models.Sketch, OfMemoryAdmin, ["memory", "tag"]),
    (models.Encoding, OfMemoryAdmin, ["memory", "tag"]),
    (models.Copy, OfMemoryAdmin, ["memory", "origin", "created_at"]),
    (models.ClaimKey, OfMemoryAdmin, ["memory", "key"]),
    (models.Conflict, OfSpaceAdmin, ["space", "why", "raised_at", "kept", "settled_by"]),
    (models.Speaker, OfSpaceAdmin, ["space", "word", "author"]),
    (models.FrequentTerm, OfSpaceAdmin, ["space", "term", "share"]),
    (models.Chore, OfSpaceAdmin, ["space", "due_at", "attempts", "error"]),
    (models.Blob, OfSpaceAdmin, ["space", "media_type", "size", "stored"]),
    (models.Attachment, OfMemoryAdmin, ["memory", "name"]),
    (models.Pending, OfMemoryAdmin, ["memory", "stage"]),
    (models.Topic, OfSpaceAdmin, ["space", "type", "label", "size"]),
    (models.Placement, OfMemoryAdmin, ["memory"]),
    (models.Piece, OfMemoryAdmin, ["memory", "identity"]),
    (models.Product, OfMemoryAdmin, ["memory", "kind", "retired"]),
    (models.Derivation, OfMemoryAdmin, ["memory"]),
    (models.Node, OfMemoryAdmin, ["memory", "novelty"]),
    (models.NoteName, OfMemoryAdmin, ["memory", "key", "is_link"]),
]:
    admin.site.register(
        model, base, list_display=["__str__", *columns], list_select_related=columns[:1]
    )


@admin.register(models.Edge)
class EdgeAdmin(OfMemoryAdmin):
    list_display = ["__str__", "source", "kind", "target", "weight"]
    list_select_related = ["source", "target"]
    search_fields = ["source__uid__exact"]


@admin.register(models.Job)
class JobAdmin(OfSpaceAdmin):
    list_display = ["uid", "space", "kind", "status", "stage", "progress", "created_at", "error"]
    list_filter = ["status", "kind"]
    list_select_related = ["space"]
    # An address may hold a password.
    exclude = ["options", "state"]


@admin.register(models.Source)
class SourceAdmin(ViewAdmin):
    list_display = ["uid", "collection", "format", "size", "loaded_at", "poll_at"]
    list_select_related = ["collection"]
    search_fields = ["uid__exact", "collection__space__uid__exact"]
    search_help_text = "The id of a source or of a space."
    exclude = ["url"]


for model, owner in [(models.Staged, "job"), (models.ImageVector, "blob")]:
    admin.site.register(model, ViewAdmin, search_fields=[f"{owner}__space__uid__exact"])
