"""What `/api/v1/skills/` answers."""

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from skills.models import Skill, SkillVersion
from skills.services.versions import get_version


class SkillFileSerializer(serializers.Serializer):
    path = serializers.CharField()
    size = serializers.IntegerField()
    sha256 = serializers.CharField()


class VersionSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.email", read_only=True, allow_null=True)
    files = SkillFileSerializer(source="extras", many=True, read_only=True)

    class Meta:
        model = SkillVersion
        fields = read_only_fields = ["number", "note", "author", "created_at", "files"]


class WholeVersionSerializer(VersionSerializer):
    class Meta(VersionSerializer.Meta):
        fields = read_only_fields = [*VersionSerializer.Meta.fields, "skill_md"]


class SkillSerializer(serializers.ModelSerializer):
    id = serializers.CharField(source="uid", read_only=True)
    kind = serializers.CharField(read_only=True, help_text="skill or playbook")
    organisation = serializers.CharField(source="organisation.uid", read_only=True, allow_null=True)
    origin = serializers.SerializerMethodField(help_text="Where an installed skill came from.")
    active = serializers.BooleanField(read_only=True, help_text="False while it awaits review.")
    agents = serializers.SerializerMethodField(help_text="The names of yours that have it.")

    class Meta:
        model = Skill
        fields = read_only_fields = [
            *("id", "name", "description", "kind", "triggers", "version", "organisation"),
            *("origin", "active", "agents", "created_at", "updated_at"),
        ]

    def get_origin(self, skill: Skill) -> str | None:
        return skill.origin or None

    def get_agents(self, skill: Skill) -> list[str]:
        return [each.agent.name for each in skill.assignments.all()]


class WholeSkillSerializer(SkillSerializer):
    skill_md = serializers.SerializerMethodField()
    files = serializers.SerializerMethodField()

    class Meta(SkillSerializer.Meta):
        fields = read_only_fields = [*SkillSerializer.Meta.fields, "skill_md", "files"]

    def get_skill_md(self, skill: Skill) -> str:
        return get_version(skill).skill_md

    @extend_schema_field(SkillFileSerializer(many=True))
    def get_files(self, skill: Skill) -> object:
        return get_version(skill).extras


class ImportedSerializer(serializers.Serializer):
    id = serializers.CharField(source="skill.uid")
    name = serializers.CharField(source="skill.name")
    version = serializers.IntegerField(source="skill.version")
    status = serializers.CharField(help_text="created, updated or unchanged")
    notes = serializers.ListField(child=serializers.CharField())


class ImportSerializer(serializers.Serializer):
    results = ImportedSerializer(many=True)
