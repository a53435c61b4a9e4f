"""Memories and their index are only read here: an edit would leave the two out of step.

The big tables are searched by exact id, which an index answers.
"""

from django.contrib import admin, messages
from django.db.models import QuerySet, Sum
from django.http import HttpRequest

from core.admin import ErasingAdmin, ViewAdmin
from core.errors import FerneryError
from memory import models
from memory.decisions import admin as _decisions  # noqa: F401  (registers its models)
from memory.index.rebuild import request_rebuild
from memory.jobs.queue import retry_any_job
from memory.writing.deleting import delete_space, erase_collection, erase_memories


def describe_contents(space: models.Space) -> str:
    memories = space.collections.aggregate(count=Sum("memory_count", default=0))["count"]
    return f"{space.collections.count():,} collection(s) and {memories:,} memories"


@admin.register(models.Space)
class SpaceAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "name", "embedder", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["uid__exact", "name", "user__email"]
    plain_fields = ["embedder"]
    editable_fields = ["name"]
    actions = ["reindex"]

    @admin.action(description="Re-index the selected spaces", permissions=["operate"])
    def reindex(self, request: HttpRequest, chosen: QuerySet[models.Space]) -> None:
        for space in chosen:
            request_rebuild(space.pk)
            self.log_change(request, space, "Asked for a new index.")
        self.message_user(request, "A worker will rebuild the index. Recall works meanwhile.")

    def goes_with(self, obj: models.Space) -> str:
        return describe_contents(obj)

    def erase(self, obj: models.Space) -> None:
        delete_space(obj)


@admin.register(models.Collection)
class CollectionAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["name", "space", "memory_count", "passage_count", "created_at"]
    search_fields = ["name", "uid__exact", "space__uid__exact"]

    def goes_with(self, obj: models.Collection) -> str:
        return f"{obj.memory_count:,} memories"

    def erase(self, obj: models.Collection) -> None:
        erase_collection(obj)


@admin.register(models.Memory)
class MemoryAdmin(ErasingAdmin, ViewAdmin):
    list_display = ["uid", "type", "status", "collection", "space", "at"]
    list_filter = ["type", "status"]
    list_select_related = ["collection", "space"]
    search_fields = ["uid__exact"]
    search_help_text = "A memory's id."

    def goes_with(self, obj: models.Memory) -> str:
        return "all its versions, revisions and index entries"

    def erase(self, obj: models.Memory) -> None:
        erase_memories(models.Memory.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[models.Memory]) -> None:
        erase_memories(queryset)


@admin.register(models.Rejection)
class RejectionAdmin(ViewAdmin):
    list_display = ["uid", "collection", "purpose", "created_at"]
    plain_fields = ["purpose"]
    list_select_related = ["collection"]
    search_fields = ["subject__exact", "collection__space__uid__exact"]
    search_help_text = "The id of a space, or of what it was written for."


class DerivedAdmin(ViewAdmin):
    # Hashes of words, against which a guess could be checked.
    secret_fields = ["term", "key", "digest"]


class OfMemoryAdmin(DerivedAdmin):
    search_fields = ["memory__uid__exact"]
    search_help_text = "A memory's id."
    plain_fields = ["reason"]


class OfSpaceAdmin(DerivedAdmin):
    search_fields = ["space__uid__exact"]
    search_help_text = "A space's id."
    plain_fields = ["media_type"]


for model, base, columns in [
    (models.Revision, OfMemoryAdmin, ["memory", "reason", "known_from", "known_until"]),
    (models.Passage, OfMemoryAdmin, ["memory", "start", "stop"]),
    (models.Posting, OfMemoryAdmin, ["memory", "weight"]),
    (models.Sketch, OfMemoryAdmin, ["memory", "tag"]),
    (models.Encoding, OfMemoryAdmin, ["memory", "tag"]),
    (models.Copy, OfMemoryAdmin, ["memory", "created_at"]),
    (models.ClaimKey, OfMemoryAdmin, ["memory"]),
    (models.Conflict, OfSpaceAdmin, ["space", "raised_at", "kept", "settled_by"]),
    (models.Speaker, OfSpaceAdmin, ["space"]),
    (models.FrequentTerm, OfSpaceAdmin, ["space", "share"]),
    (models.Blob, OfSpaceAdmin, ["space", "media_type", "size", "stored"]),
    (models.Attachment, OfMemoryAdmin, ["memory"]),
    (models.Pending, OfMemoryAdmin, ["memory", "stage"]),
    (models.Topic, OfSpaceAdmin, ["space", "type", "size"]),
    (models.Placement, OfMemoryAdmin, ["memory"]),
    (models.Piece, OfMemoryAdmin, ["memory"]),
    (models.Product, OfMemoryAdmin, ["memory", "kind", "retired"]),
    (models.Derivation, OfMemoryAdmin, ["memory"]),
    (models.Node, OfMemoryAdmin, ["memory", "novelty"]),
    (models.NoteName, OfMemoryAdmin, ["memory", "is_link"]),
]:
    admin.site.register(
        model, base, list_display=["__str__", *columns], list_select_related=columns[:1]
    )


@admin.register(models.Edge)
class EdgeAdmin(OfMemoryAdmin):
    list_display = ["__str__", "source", "kind", "target", "weight"]
    list_select_related = ["source", "target"]
    search_fields = ["source__uid__exact"]


@admin.register(models.Chore)
class ChoreAdmin(OfSpaceAdmin):
    list_display = ["__str__", "space", "due_at", "attempts", "failed_with"]
    list_filter = ["kind"]
    list_select_related = ["space"]

    def failed_with(self, chore: models.Chore) -> str:
        """The exception's type. Its message may quote a memory."""
        return chore.error.partition(":")[0] if ":" in chore.error else ""


@admin.register(models.Job)
class JobAdmin(ViewAdmin):
    list_display = ["uid", "space", "kind", "status", "stage", "progress", "created_at"]
    list_filter = ["status", "kind", "created_at"]
    list_select_related = ["space"]
    search_fields = ["uid__exact", "request_id__exact", "space__uid__exact", "space__user__email"]
    search_help_text = "The id of a job, a request or a space, or an account's e-mail address."
    plain_fields = ["stage", "files"]
    # An address may hold a password.
    secret_fields = ["options", "state"]
    actions = ["retry"]

    @admin.action(description="Retry the selected jobs", permissions=["operate"])
    def retry(self, request: HttpRequest, chosen: QuerySet[models.Job]) -> None:
        queued = 0
        for job in chosen.order_by("pk"):
            try:
                retry_any_job(pk=job.pk)
            except FerneryError as refusal:
                self.message_user(request, f"{job}: {refusal.message}", messages.WARNING)
            else:
                self.log_change(request, job, "Retried.")
                queued += 1
        if queued:
            self.message_user(request, f"Queued {queued:,} again.")


@admin.register(models.Source)
class SourceAdmin(ViewAdmin):
    list_display = ["uid", "collection", "format", "size", "loaded_at", "poll_at"]
    list_select_related = ["collection"]
    search_fields = ["uid__exact", "collection__space__uid__exact"]
    search_help_text = "The id of a source or of a space."
    plain_fields = ["format"]
    secret_fields = ["url", "options", "digest"]


for model, owner in [(models.Staged, "job"), (models.ImageVector, "blob")]:
    admin.site.register(
        model, ViewAdmin, search_fields=[f"{owner}__space__uid__exact"], plain_fields=["model"]
    )
