from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils import timezone

from accounts.models import User
from agents_app.models import Agent
from core import limits
from core.ids import ID_LENGTH, new_id
from memory.models import Space


class Role(models.TextChoices):
    """What a member may manage. What they read depends on their place alone."""

    OWNER = "owner"
    ADMIN = "admin"
    MEMBER = "member"
    VIEWER = "viewer"


class Organisation(models.Model):
    """Its row is also the lock that orders changes to its tree and its owners."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    name = models.CharField(max_length=limits.NAME_CHARS)
    space = models.OneToOneField(Space, models.PROTECT, related_name="organisation", editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name


class Department(models.Model):
    class Answering(models.TextChoices):
        CLOSED = "closed", "Closed"
        APPROVAL = "approval", "After a person approves"
        OPEN = "open", "At once, from what is marked answerable"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="departments", db_index=False
    )
    parent = models.ForeignKey(
        "self", models.RESTRICT, null=True, blank=True, related_name="children"
    )
    name = models.CharField(max_length=limits.NAME_CHARS)
    space = models.OneToOneField(Space, models.PROTECT, related_name="department", editable=False)
    answering = models.TextField(choices=Answering, default=Answering.APPROVAL.value)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(F("organisation"), Lower("name"), name="department_name"),
            models.CheckConstraint(condition=~Q(parent=F("id")), name="department_not_own_parent"),
        ]

    def __str__(self) -> str:
        return self.name


class Project(models.Model):
    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="projects", db_index=False
    )
    name = models.CharField(max_length=limits.NAME_CHARS)
    space = models.OneToOneField(Space, models.PROTECT, related_name="project", editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(F("organisation"), Lower("name"), name="project_name")
        ]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="members", db_index=False
    )
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.TextField(choices=Role, default=Role.MEMBER.value)
    department = models.ForeignKey(
        Department, models.SET_NULL, null=True, blank=True, related_name="members"
    )
    projects = models.ManyToManyField(Project, related_name="members", blank=True)
    joined_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "user"], name="membership_once")
        ]

    def __str__(self) -> str:
        return self.uid


class Assignment(models.Model):
    """A member's agent in a department. It ends when that member leaves."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    membership = models.ForeignKey(
        Membership, models.CASCADE, related_name="assignments", db_index=False
    )
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="assignments")
    department = models.ForeignKey(
        Department,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="assignments",
        help_text="Empty while the agent has been put forward and not yet assigned.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["membership", "agent"], name="assignment_once")
        ]

    def __str__(self) -> str:
        return self.uid
