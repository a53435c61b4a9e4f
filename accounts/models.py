from typing import Any, ClassVar

from django.conf import settings
from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
from django.contrib.postgres.fields import ArrayField
from django.db import models, transaction
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from core import limits
from core.ids import ID_LENGTH, new_id
from memory.models import Space


class UserManager(BaseUserManager["User"]):
    @classmethod
    def normalize_email(cls, email: str | None) -> str:
        return (email or "").strip().lower()

    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=self.normalize_email(username))

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email, **fields)
        user.set_password(password)
        user.save(using=self._db)
        return user

    def create_superuser(self, email: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(
            email, password, **fields | {"is_staff": True, "is_superuser": True}
        )


class User(AbstractBaseUser, PermissionsMixin):
    """A person, known by e-mail address, who owns one space."""

    email = models.EmailField("e-mail address", unique=True)
    space = models.OneToOneField(
        Space, models.PROTECT, related_name="user", editable=False, blank=True
    )
    is_active = models.BooleanField(
        "active", default=True, help_text="An inactive user cannot sign in, and their keys stop."
    )
    is_staff = models.BooleanField("staff", default=False, help_text="May open the admin.")
    date_joined = models.DateTimeField(default=timezone.now, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("email"),
                name="user_email_any_case",
                violation_error_message="An account with this e-mail address already exists.",
            )
        ]

    def save(self, *args: Any, **options: Any) -> None:
        self.email = UserManager.normalize_email(self.email)
        with transaction.atomic():
            if not hasattr(self, "space"):
                self.space = Space.objects.create()
            super().save(*args, **options)

    @property
    def may_invite(self) -> bool:
        """Whether their invitation to an organisation may also make an account.

        Anyone can found an organisation, which must not undo a restricted sign-up.
        """
        if settings.SIGNUP == "invite":
            return self.is_staff or self.has_perm("accounts.add_signupinvitation")
        return settings.SIGNUP == "open"


class ApiKey(models.Model):
    """Opens one space to a program, with some of its user's powers."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="keys")
    space = models.ForeignKey(Space, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=limits.NAME_CHARS)
    prefix = models.CharField(
        max_length=16, editable=False, help_text="The secret's first characters, to know it by."
    )
    digest = models.CharField(max_length=64, unique=True, editable=False)
    capabilities = ArrayField(models.CharField(max_length=32))
    collection = models.CharField(
        max_length=limits.NAME_CHARS,
        null=True,
        blank=True,
        help_text="When set, the only collection the key can see or write.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(
        null=True, editable=False, help_text="Written at most once a minute."
    )
    revoked_at = models.DateTimeField(null=True, blank=True)
    rotated_at = models.DateTimeField(
        null=True, editable=False, help_text="When another key was made to replace it."
    )

    class Meta:
        verbose_name = "API key"
        constraints = [models.CheckConstraint(condition=~Q(collection=""), name="key_collection")]

    def __str__(self) -> str:
        return self.name if self.is_connection else f"{self.name} ({self.prefix}…)"

    @property
    def is_connection(self) -> bool:
        """A connection's key has no secret: the tokens of OAuth stand for it."""
        return not self.prefix

    @property
    def status(self) -> str:
        """`active`, `expired` or `revoked`."""
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"


class SignInLink(models.Model):
    """Signs its user in once; with no user, sets up the owner. Using it deletes it."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="links")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField()

    class Meta:
        verbose_name = "sign-in link"

    def __str__(self) -> str:
        return f"Sign in as {self.user}" if self.user else "Set up the owner"


class SignUpInvitation(models.Model):
    """The operator's leave for one address to make an account. Using it deletes it."""

    email = models.EmailField("e-mail address", unique=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(editable=False)

    class Meta:
        verbose_name = "sign-up invitation"

    def __str__(self) -> str:
        return self.email


class TokenUsage(models.Model):
    """The language-model tokens that an account used for one purpose on one day (UTC)."""

    user = models.ForeignKey(User, models.CASCADE, related_name="token_usage", db_index=False)
    day = models.DateField()
    purpose = models.TextField()
    tokens = models.BigIntegerField(default=0, help_text="Includes what calls under way may cost.")

    class Meta:
        verbose_name_plural = "token usage"
        constraints = [
            models.UniqueConstraint(fields=["user", "day", "purpose"], name="token_usage_once")
        ]

    def __str__(self) -> str:
        return f"{self.purpose} on {self.day}"
