"""Claims and what they rest on. Support is never stored: it is counted from these on reading."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from memory.models import Memory, Space
from orgs.models.sharing import Share
from orgs.models.structure import Department, Organisation


class Claim(models.Model):
    """A statement that a department, a project or the company holds."""

    class Kind(models.TextChoices):
        FACT = "fact"
        HYPOTHESIS = "hypothesis"
        PREDICTION = "prediction"

    class Made(models.TextChoices):
        SHARED = "shared", "Shared"
        STATED = "stated", "Stated"
        ROLLED_UP = "rolled_up", "Rolled up"
        ANSWERED = "answered", "A verifier's answer"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="claims")
    space = models.ForeignKey(Space, models.CASCADE, related_name="claims")
    kind = models.TextField(choices=Kind, default=Kind.FACT.value)
    made = models.TextField(choices=Made)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    answer_to = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="answers"
    )
    text = models.TextField(blank=True, help_text="Empty once what it was drawn from is erased.")
    text_key = models.UUIDField(null=True, help_text="Equal for equal texts.")
    entities = ArrayField(models.TextField(), default=list, blank=True)
    entity_keys = ArrayField(models.BigIntegerField(), default=list, blank=True)
    terms = ArrayField(models.BigIntegerField(), default=list, blank=True)
    rival_keys = ArrayField(models.BigIntegerField(), default=list, blank=True)
    answerable = models.BooleanField(default=False, help_text="A shared one goes by its shares.")
    due_at = models.DateTimeField(null=True, blank=True)
    held = models.BooleanField(null=True, blank=True, help_text="How it was settled.")
    settled_at = models.DateTimeField(null=True, blank=True)
    settled_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    retracted_at = models.DateTimeField(null=True, blank=True, help_text="Of a roll-up.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["space", "text_key"], condition=Q(made="shared"), name="claim_shared_once"
            ),
            models.CheckConstraint(
                condition=Q(kind="prediction", due_at__isnull=False)
                | (~Q(kind="prediction") & Q(due_at__isnull=True)),
                name="claim_prediction_is_due",
            ),
        ]
        indexes = [
            GinIndex(fields=["entity_keys"], name="claim_by_entity"),
            GinIndex(fields=["rival_keys"], name="claim_by_rival"),
        ]

    def __str__(self) -> str:
        return self.uid


class Root(models.Model):
    """One witness's own statement, as first given to the organisation."""

    class Fall(models.TextChoices):
        RETRACTED = "retracted"
        WITHDRAWN = "withdrawn"
        CORRECTED = "corrected"
        DISMISSED = "dismissed"

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="roots")
    space = models.ForeignKey(
        Space,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="Its readers see whose it is.",
    )
    witness = models.CharField(max_length=32, help_text="Stands for the person, and outlives them.")
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="roots")
    documents = ArrayField(models.TextField(), default=list, blank=True, help_text="Hashes.")
    department = models.ForeignKey(
        Department, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    department_then = models.BigIntegerField(null=True, help_text="Outlives the department.")
    parent_then = models.BigIntegerField(null=True)
    is_shared = models.BooleanField(default=False, help_text="If so, it falls with its share.")
    share = models.ForeignKey(Share, models.SET_NULL, null=True, blank=True, related_name="roots")
    original = models.ForeignKey(Memory, models.SET_NULL, null=True, blank=True, related_name="+")
    original_digest = models.CharField(max_length=32, blank=True, help_text="Of its text then.")
    fell = models.TextField(choices=Fall, null=True, blank=True, help_text="When that is final.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return f"Root {self.pk}"


class Evidence(models.Model):
    """Ties a claim to a root. Its id is the opaque pointer that answers carry."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="evidence")
    root = models.ForeignKey(Root, models.CASCADE, related_name="evidence")
    is_shared = models.BooleanField(default=False, help_text="If so, it falls with its share.")
    share = models.ForeignKey(Share, models.SET_NULL, null=True, blank=True, related_name="+")
    memory = models.ForeignKey(
        Memory, models.CASCADE, null=True, blank=True, related_name="+", help_text="The copy."
    )
    memory_digest = models.CharField(max_length=32, blank=True, help_text="Of its text then.")

    class Meta:
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return self.uid


class Basis(models.Model):
    """A roll-up rests on an older claim, so these cannot form a cycle."""

    claim = models.ForeignKey(Claim, models.CASCADE, related_name="bases", db_index=False)
    rests_on = models.ForeignKey(Claim, models.CASCADE, related_name="uses")

    class Meta:
        verbose_name_plural = "bases"
        constraints = [
            models.UniqueConstraint(fields=["claim", "rests_on"], name="basis_once"),
            models.CheckConstraint(condition=Q(rests_on__lt=F("claim")), name="basis_is_older"),
        ]

    def __str__(self) -> str:
        return f"Basis {self.pk}"


class Disagreement(models.Model):
    """Open while both sides stand, unless someone has found that both hold."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    earlier = models.ForeignKey(Claim, models.CASCADE, related_name="+", db_index=False)
    later = models.ForeignKey(Claim, models.CASCADE, related_name="+")
    why = models.TextField(help_text="A fixed phrase.")
    closed_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["earlier", "later"], name="disagreement_once")
        ]

    def __str__(self) -> str:
        return self.uid


class Verification(models.Model):
    """A question put to one person, who is not shown the claim that it tests."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DECLINED = "declined"
        UNSURE = "unsure"
        AGREES = "agrees"
        DISAGREES = "disagrees"
        UNRELATED = "unrelated"

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    claim = models.ForeignKey(Claim, models.CASCADE, related_name="verifications")
    requester = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    verifier = models.ForeignKey(User, models.CASCADE, related_name="verifications")
    question = models.TextField()
    answer = models.TextField(blank=True)
    root = models.ForeignKey(Root, models.SET_NULL, null=True, blank=True, related_name="+")
    state = models.TextField(choices=State, default=State.WAITING.value)
    judged_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["claim", "verifier"],
                condition=Q(state="waiting"),
                name="verification_waits_once",
            )
        ]

    def __str__(self) -> str:
        return self.uid
