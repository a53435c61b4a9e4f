"""How listings are shown. Only a publisher's preview has any of the contents."""

from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.urls import reverse
from rest_framework import serializers
from typing_extensions import TypedDict

from marketplace.models import Listing, Publisher, Release, Review
from marketplace.publishing.releasing import Preview


class PublisherSerializer(serializers.ModelSerializer):
    class Meta:
        model = Publisher
        fields = read_only_fields = ["handle", "name"]


class ReleaseSerializer(serializers.ModelSerializer):
    version = serializers.IntegerField(source="number", read_only=True)

    class Meta:
        model = Release
        fields = read_only_fields = [
            *("version", "notes", "created_at", "facts", "rules", "files", "size"),
            *("consistency", "conflicting", "repeating"),
        ]


class ListingSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    url = serializers.SerializerMethodField()
    kind = serializers.CharField(read_only=True, help_text="memories or skill")
    visibility = serializers.CharField(read_only=True, help_text="public, unlisted or organisation")
    status = serializers.CharField(read_only=True, help_text="published, unpublished or taken_down")
    publisher = PublisherSerializer(read_only=True)
    organisation = serializers.CharField(source="organisation.uid", allow_null=True, read_only=True)
    latest = ReleaseSerializer(read_only=True)
    teasers = serializers.ListField(
        source="latest.teasers", child=serializers.CharField(), read_only=True
    )
    installs = serializers.IntegerField(read_only=True)
    ratings = serializers.IntegerField(read_only=True)
    stars = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = Listing
        fields = read_only_fields = [
            *("id", "url", "kind", "title", "description", "tags", "language", "licence"),
            *("publisher", "visibility", "organisation", "status", "moderator_note", "sample"),
            *("latest", "teasers", "installs", "ratings", "stars", "created_at", "updated_at"),
        ]

    def get_url(self, listing: Listing) -> str:
        return f"{settings.PUBLIC_URL}{reverse('listing', args=[listing.uid])}"


class ReviewSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)

    class Meta:
        model = Review
        fields = read_only_fields = ["id", "stars", "comment", "version", "updated_at"]


class LeavingItem(TypedDict):
    type: str
    title: str
    text: str
    tags: list[str]
    path: str


class FoundLeak(TypedDict):
    kind: str
    label: str
    found: str
    where: str
    memory: str | None


class PreviewData(TypedDict):
    digest: str
    version: int
    listing: dict[str, Any]
    items: list[LeavingItem]
    teasers: list[str]
    findings: list[FoundLeak]
    consistency: float | None
    changes: dict[str, int]
    left_out: int


class Marked(TypedDict):
    changed: int


class Reported(TypedDict):
    id: str


def preview_data(shown: Preview) -> PreviewData:
    draft = shown.draft
    return PreviewData(
        digest=draft.digest,
        version=draft.version,
        listing=asdict(draft.details)
        | {
            "publisher": {"handle": draft.handle, "name": draft.publisher_name},
            "organisation": draft.organisation and draft.organisation.uid,
            "notes": draft.notes,
        },
        items=[
            LeavingItem(type=p.type, title=p.title, text=p.text, tags=list(p.tags), path=p.path)
            for p in draft.pieces
        ],
        teasers=draft.teasers,
        findings=[
            FoundLeak(kind=kind, label=label, found=found, where=where, memory=memory)
            for kind, label, found, where, memory in shown.leaks
        ],
        consistency=shown.consistency.score if shown.consistency else None,
        changes=draft.changes._asdict(),
        left_out=shown.left_out,
    )
