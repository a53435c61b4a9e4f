from django.db import models
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from orgs.models.structure import Department, Membership, Organisation, Role


class Invitation(models.Model):
    """Lets one address join once. Accepting or revoking it deletes it."""

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    organisation = models.ForeignKey(
        Organisation, models.CASCADE, related_name="invitations", db_index=False
    )
    email = models.EmailField("e-mail address")
    role = models.TextField(choices=Role, default=Role.MEMBER.value)
    department = models.ForeignKey(
        Department, models.SET_NULL, null=True, blank=True, related_name="invitations"
    )
    inviter = models.ForeignKey(Membership, models.CASCADE, related_name="invitations")
    shown_digest = models.CharField(
        max_length=64, unique=True, help_text="Of the link that the inviter saw."
    )
    mailed_digest = models.CharField(
        max_length=64, unique=True, help_text="Of the link that went to the mailbox alone."
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organisation", "email"], name="invitation_once")
        ]

    def __str__(self) -> str:
        return self.email

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()

    @property
    def opens_sign_up(self) -> bool:
        return self.inviter.user.may_invite


class Mailing(models.Model):
    """That a user sent an invitation. It outlives the invitation by a day, to limit the rate."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return f"Mailing {self.pk}"
