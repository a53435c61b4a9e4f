"""What `listings/installed/` answers with."""

from rest_framework import serializers

from marketplace.installing.finding import status_of
from marketplace.models import Installation


def _text(source: str, help_text: str = "") -> serializers.CharField:
    return serializers.CharField(
        source=source, read_only=True, allow_null=True, default=None, help_text=help_text
    )


class InstallationSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    listing = _text("listing.uid", "Null once it is deleted.")
    agent = _text("space.agent.name", "Null in your own space.")
    collection = _text("collection.name")
    skill = _text("skill.uid")
    active = serializers.BooleanField(
        source="skill.active", allow_null=True, default=None, help_text="For a skill."
    )
    latest_version = serializers.IntegerField(
        source="offered", allow_null=True, help_text="Null if it is no longer on offer to you."
    )
    memories = serializers.IntegerField(source="held")
    rules_waiting = serializers.IntegerField(source="waiting")
    status = serializers.SerializerMethodField(help_text="ready, working or failed")
    progress = serializers.FloatField(source="job.progress", allow_null=True, default=None)
    error = serializers.SerializerMethodField()

    class Meta:
        model = Installation
        fields = read_only_fields = [
            *("id", "listing", "title", "origin", "version", "latest_version", "agent"),
            *("collection", "memories", "rules_waiting", "skill", "active"),
            *("status", "progress", "error", "created_at"),
        ]

    def get_status(self, installation: Installation) -> str:
        return status_of(installation)

    def get_error(self, installation: Installation) -> str | None:
        return (installation.job and installation.job.error) or None


class WordsSerializer(serializers.Serializer):
    text = serializers.CharField()
    title = serializers.CharField(allow_null=True)
    tags = serializers.ListField(child=serializers.CharField())


class RuleToReviewSerializer(serializers.Serializer):
    id = serializers.CharField(source="row.key")
    review = serializers.CharField(source="row.review", help_text="waiting or declined")
    text = serializers.CharField(source="row.text")
    title = serializers.CharField(source="row.title")
    tags = serializers.ListField(source="row.tags", child=serializers.CharField())
    replaces = WordsSerializer(source="memory", allow_null=True)


class DifferenceSerializer(serializers.Serializer):
    id = serializers.CharField(source="key")
    change = serializers.CharField(help_text="added, changed or removed")
    type = serializers.CharField()
    before = WordsSerializer(allow_null=True)
    after = WordsSerializer(source="given", allow_null=True)
    spared = serializers.CharField(help_text="What you did to it, if it is therefore left alone.")
    needs_review = serializers.BooleanField()


class ChangedLineSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="same, added or removed")
    text = serializers.CharField()


class ChangedFileSerializer(serializers.Serializer):
    path = serializers.CharField()
    change = serializers.CharField(source="status")
    hunks = serializers.ListField(child=ChangedLineSerializer(many=True))


class ComingUpdateSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="release.number")
    items = DifferenceSerializer(many=True)
    files = ChangedFileSerializer(many=True)


class RemovalSerializer(serializers.Serializer):
    facts = serializers.IntegerField()
    rules = serializers.IntegerField()
    derived = serializers.IntegerField()
    kept = serializers.IntegerField(help_text="What you added or reworded in its collection.")
    collection = serializers.CharField(allow_null=True)
    collection_removed = serializers.BooleanField()
    skill = serializers.CharField(allow_null=True)
