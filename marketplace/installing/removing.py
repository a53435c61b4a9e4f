"""Uninstalling: what came goes, and what the person wrote stays."""

from dataclasses import dataclass

from core.caller import Caller
from marketplace.installing.differences import holdings
from marketplace.installing.finding import find_installation
from marketplace.installing.locking import locked
from marketplace.installing.storing import take_back
from marketplace.models import Installation, Item
from memory.jobs.files import erase_jobs
from memory.models import Collection, Derivation, Job, Memory
from memory.writing.deleting import erase_collection
from skills.services import remove_installed_skill


@dataclass(frozen=True, slots=True)
class Removal:
    facts: int
    rules: int
    unaccepted: int
    """Rules that never became memories."""
    derived: int
    kept: int
    """Memories of its collection that the person added, moved there or reworded."""
    collection: str | None
    collection_removed: bool
    skill: str | None


def preview_removal(installation: Installation) -> Removal:
    items, collection = holdings(installation), installation.collection
    going = {
        held.memory.pk: held.row.type for held in items if held.memory and not held.is_reworded
    }
    derived, last = set[int](), set(going)
    while last:
        links = Derivation.objects.filter(origin__in=last).values_list("memory", flat=True)
        last = set(links) - derived - going.keys()
        derived |= last
    staying = Memory.objects.filter(collection=installation.collection_id or 0)
    kept = staying.exclude(pk__in=[*going, *derived]).count()
    return Removal(
        facts=sum(kind == Item.Type.FACT for kind in going.values()),
        rules=sum(kind == Item.Type.RULE for kind in going.values()),
        unaccepted=sum(bool(held.row.review) and not held.memory for held in items),
        derived=len(derived),
        kept=kept,
        collection=collection.name if collection else None,
        collection_removed=bool(collection and not kept and not _has_other_uses(collection)),
        skill=installation.skill.name if installation.skill else None,
    )


def uninstall(*, caller: Caller, uid: str) -> Removal:
    installation = find_installation(caller, uid)
    caller.require("delete")
    with locked(installation) as (_, fresh):
        removal, items = preview_removal(fresh), holdings(fresh)
        erase_jobs(Job.objects.filter(pk=fresh.job_id or 0))
        Installation.objects.filter(pk=fresh.pk).delete()
        take_back(items)
        if fresh.skill:
            remove_installed_skill(skill=fresh.skill)
        if fresh.collection and removal.collection_removed:
            erase_collection(fresh.collection)
    return removal


def _has_other_uses(collection: Collection) -> bool:
    jobs = Job.objects.filter(space=collection.space_id, collection=collection.name)
    importing = jobs.filter(kind=Job.Kind.IMPORT, finished_at=None)
    return any(rows.exists() for rows in (collection.sources, collection.decisions, importing))
