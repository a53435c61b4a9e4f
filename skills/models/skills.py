from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import User
from agents_app.models import Agent
from core.ids import ID_LENGTH, new_id
from orgs.models import Membership, Organisation


class Skill(models.Model):
    """The versions are the truth. What lists need is copied here from the newest."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    user = models.ForeignKey(
        User, models.CASCADE, null=True, blank=True, related_name="skills", db_index=False
    )
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, null=True, blank=True, related_name="skills", db_index=False
    )
    name = models.CharField(max_length=64)
    description = models.TextField()
    triggers = ArrayField(models.TextField(), default=list, blank=True)
    steps = models.PositiveIntegerField(default=0, help_text="More than 0 for a playbook.")
    version = models.PositiveIntegerField(default=0, help_text="The newest version's number.")
    digest = models.CharField(max_length=64)
    origin = models.TextField(blank=True, help_text="For an installed skill, where it came from.")
    reviewed = models.PositiveIntegerField(
        default=0, help_text="For an installed skill, the last version that a person approved."
    )
    vector = models.BinaryField(null=True, help_text="Its meaning, made when first searched.")
    vector_of = models.TextField(blank=True, help_text="The embedder that made the vector.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user__isnull=False, organisation=None)
                | Q(user=None, organisation__isnull=False),
                name="skill_has_one_owner",
            ),
            models.UniqueConstraint(fields=["user", "name"], name="skill_name_in_account"),
            models.UniqueConstraint(fields=["organisation", "name"], name="skill_name_in_org"),
        ]

    def __str__(self) -> str:
        # Not its name, which the admin would then show.
        return self.uid

    @property
    def active(self) -> bool:
        return not self.origin or self.reviewed == self.version

    @property
    def kind(self) -> str:
        return "playbook" if self.steps else "skill"


ACTIVE = Q(origin="") | Q(reviewed=F("version"))


class SkillVersion(models.Model):
    """Never changed once written."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    skill_md = models.TextField("SKILL.md")
    extras = models.JSONField(default=list, help_text="Each extra file's path, size and SHA-256.")
    note = models.TextField(blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["skill", "number"], name="skill_version_once")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"


class SkillBlob(models.Model):
    """An extra file's bytes, shared by the versions of one skill."""

    skill = models.ForeignKey(Skill, models.CASCADE, related_name="blobs", db_index=False)
    sha256 = models.CharField("SHA-256", max_length=64)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["skill", "sha256"], name="skill_blob_once")]

    def __str__(self) -> str:
        return self.sha256


class SkillAssignment(models.Model):
    skill = models.ForeignKey(Skill, models.CASCADE, related_name="assignments", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="skill_assignments")
    membership = models.ForeignKey(
        Membership,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="For an organisation's skill: the assignment ends when this member leaves.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["skill", "agent"], name="skill_assigned_once")
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"
