"""Deleting an account, part one: access ends in one transaction, which leaves a worker the rest."""

from dataclasses import dataclass

from django.db import transaction

from accounts.models import User
from accounts.privacy.models import Deletion
from accounts.services.exports import exports_asked_by
from core import hooks
from core.errors import Conflict, NotFound
from core.holdings import Goes, Obstacle, Stays
from memory.chores import wake_worker
from memory.jobs.files import erase_jobs, name_of
from memory.models import Job, Source
from memory.sql import fetch

ERASE_ACCOUNTS = "accounts.privacy.tasks.erase_accounts"


@dataclass(frozen=True, slots=True)
class Plan:
    goes: list[Goes]
    stays: list[Stays]
    obstacles: list[Obstacle]


def plan_deletion(user: User) -> Plan:
    told = [each for tell in hooks.account_consequences for each in tell(user.pk)]
    return Plan(
        goes=[each for each in told if isinstance(each, Goes)],
        stays=[each for each in told if isinstance(each, Stays)],
        obstacles=[each for each in told if isinstance(each, Obstacle)],
    )


@transaction.atomic
def close_account(*, user: User, force: bool = False) -> Deletion:
    """It cannot be undone. `force` passes obstacles, but not an app's refusal."""
    # One at a time, so that two last owners cannot each count on the other to stay.
    fetch("SELECT pg_advisory_xact_lock(hashtextextended('closing an account', 0))", {})
    if begun := Deletion.objects.filter(user=user.pk).first():
        return begun
    if not User.objects.filter(pk=user.pk).exists():
        raise NotFound("That account has already been deleted.")
    if not force and (obstacles := plan_deletion(user).obstacles):
        raise Conflict(" ".join(each.what for each in obstacles))
    for prepare in hooks.account_deleting:
        prepare(user.pk)

    # The new password ends every session, even if an operator activates the account again.
    user.set_unusable_password()
    user.is_active = user.is_staff = user.is_superuser = False
    user.save(update_fields=["password", "is_active", "is_staff", "is_superuser"])
    deletion = Deletion(user=user)
    stop_work(deletion, user.pk)
    wake_worker(ERASE_ACCOUNTS)
    return deletion


def stop_work(deletion: Deletion, user_id: int) -> None:
    """End its jobs, with the signed addresses of its exports, and note where its files are."""
    spaces = {*deletion.spaces, *(space.pk for space in hooks.spaces_of(user_id))}
    jobs = Job.objects.filter(space__in=spaces) | exports_asked_by(user_id)
    files = {name_of(job, role) for job in jobs.exclude(files=[]) for role in job.files}
    deletion.spaces, deletion.job_files = sorted(spaces), sorted({*deletion.job_files, *files})
    deletion.save()
    Source.objects.filter(collection__space__in=spaces, poll_at__isnull=False).update(poll_at=None)
    erase_jobs(jobs)
