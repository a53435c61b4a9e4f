"""The companion's rows in an account's export, in an erasure, and as they age."""

from collections.abc import Iterator, Sequence

from django.conf import settings

from companion.models import Anchor, Event, Injection, Proposal
from core import hooks
from core.holdings import Exported, Records
from core.purging import purge_older


@hooks.account_exporting.register
def export(user_id: int) -> Iterator[Exported]:
    spaces = [each.pk for each in hooks.spaces_of(user_id)]
    events = Event.objects.filter(collection__space__in=spaces).order_by("pk")
    shown = ["uid", "collection__name", "kind", "at", "subject", "strategy", "memories", "steps"]
    shown += ["tokens_before", "tokens_after", "before", "after"]
    yield Records("companion_events", events.values(*shown).iterator())
    proposals = Proposal.objects.filter(collection__space__in=spaces).order_by("pk")
    shown = ["uid", "collection__name", "text", "steps", "times", "status", "seen_at"]
    yield Records("companion_proposals", proposals.values(*shown).iterator())


@hooks.memories_erasing.register
def forget(pks: Sequence[int]) -> None:
    Anchor.objects.filter(memory__in=pks).delete()
    Injection.objects.filter(memory__in=pks).delete()
    Proposal.objects.filter(lesson__in=pks).delete()


@hooks.housekeeping.register
def drop_old_events() -> None:
    purge_older(Event.objects.all(), "at", settings.COMPANION_DAYS)
