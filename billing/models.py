from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import User
from core.ids import ID_LENGTH, new_id
from orgs.models import Organisation

Holder = User | Organisation


class Plan(models.Model):
    """What an account or an organisation has beyond the free plan. Most have no row.

    It names Stripe's objects by id, with no foreign key, so it stands whether or not dj-stripe is
    installed. A row whose holder has gone stays until Stripe has deleted its customer.
    """

    uid = models.CharField("id", max_length=ID_LENGTH, unique=True, default=new_id, editable=False)
    user = models.OneToOneField(User, models.SET_NULL, null=True, blank=True, related_name="+")
    organisation = models.OneToOneField(
        Organisation, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    complimentary = models.BooleanField(default=False, help_text="No ceiling, and no charge.")

    customer = models.TextField(blank=True, help_text="Its id at Stripe.")
    checkout = models.TextField(blank=True, help_text="The last Checkout session that was opened.")
    status = models.TextField(blank=True, help_text="Of its subscription, in Stripe's words.")
    seats = models.PositiveIntegerField(default=0, help_text="How many are billed.")
    renews_at = models.DateTimeField(null=True, blank=True)
    ends_at = models.DateTimeField(null=True, blank=True, help_text="If it has been cancelled.")
    failing_since = models.DateTimeField(
        null=True,
        blank=True,
        help_text="When a payment still owed was found to have failed.",
    )

    checked_at = models.DateTimeField(null=True, blank=True, help_text="Last read from Stripe.")
    due_at = models.DateTimeField(default=timezone.now, help_text="When it is read again.")
    error = models.TextField(blank=True, help_text="Why the last reading failed.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user=None) | Q(organisation=None), name="plan_one_holder"
            ),
            models.UniqueConstraint(
                fields=["customer"], condition=~Q(customer=""), name="plan_one_per_customer"
            ),
        ]

    def __str__(self) -> str:
        return str(self.holder or "Deleted, waiting for Stripe")

    @property
    def holder(self) -> Holder | None:
        return self.user or self.organisation

    @property
    def is_orphan(self) -> bool:
        return self.user_id is None and self.organisation_id is None
