"""What has become of a premise: exact, and read off the memories' rows each time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from core.caller import Caller
from memory.access import owners_of
from memory.models import Conflict, Hidden, Memory, Premise, Revision, Status
from memory.writing.identity import normalise

HOLDS = "holds"
FALLEN = frozenset({"expired", "dismissed", "erased"})
_READ = (
    *("uid", "space_id", "text", "entities", "hidden", "successor_id", "contested", "origin"),
    *("valid_from", "valid_until", "recorded_at", "corrected_at"),
)


class Viewpoint(NamedTuple):
    """When premises are judged: by what was true at `as_of`, as it was known at `known_at`."""

    as_of: datetime
    known_at: datetime
    as_known_then: bool = False

    @classmethod
    def present(cls) -> "Viewpoint":
        now = timezone.now()
        return cls(now, now)


@dataclass(frozen=True, slots=True)
class Version:
    """A memory as it was known at one time."""

    pk: int
    uid: str
    text: str
    entities: list[str]
    valid_from: datetime
    valid_until: datetime | None
    corrected: bool
    dismissed: bool
    readable: bool
    owner: str | None
    origin: str | None

    @property
    def is_shown(self) -> bool:
        return self.readable and not self.dismissed

    def has_ended(self, moment: datetime) -> bool:
        end = self.valid_until
        return self.corrected or (end is not None and (end <= moment or end == self.valid_from))


@dataclass(frozen=True, slots=True)
class Standing:
    state: str
    """`holds`, `updated`, `corrected`, `superseded`, or one of `FALLEN`."""
    was: Version | None
    now: Version | None

    @property
    def entities(self) -> list[str]:
        shown = [each for each in (self.was, self.now) if each and each.is_shown]
        return [name for version in shown for name in version.entities]


def standings(
    caller: Caller, decision_pks: Iterable[int], viewpoint: Viewpoint
) -> defaultdict[int, list[Standing]]:
    """Each decision's premises, in the order they were given."""
    premises = list(Premise.objects.filter(decision_id__in=decision_pks).order_by("pk"))
    history = _History(caller, premises)
    found = defaultdict(list)
    for premise in premises:
        found[premise.decision_id].append(_standing(history, premise, viewpoint))
    return found


def verdict_of(premises: Sequence[Standing], *, dismissed: bool) -> str:
    """The verdict on a decision that bears on the situation."""
    if dismissed or (premises and all(premise.state in FALLEN for premise in premises)):
        return "obsolete"
    return "applicable" if all(premise.state == HOLDS for premise in premises) else "review"


class _History:
    """The rows and revisions of some premises and of all that followed them."""

    def __init__(self, caller: Caller, premises: Sequence[Premise]) -> None:
        self._caller, self._owners = caller, owners_of(caller)
        self._rows: dict[int, dict] = {}
        self._conflicts: defaultdict[int, list[Conflict]] = defaultdict(list)
        wanted = {premise.memory_id for premise in premises}
        while missing := [pk for pk in wanted if pk and pk not in self._rows]:
            rows = Memory.objects.filter(pk__in=missing)
            found = list(rows.values("pk", *_READ, within=F("collection__name")))
            self._rows |= {row["pk"]: row for row in found}
            wanted = {row["successor_id"] for row in found}
            # An undone supersession clears `successor`, and leaves its conflict as the only trace.
            if contested := [row["pk"] for row in found if row["contested"]]:
                undone = Conflict.objects.filter(earlier_id__in=contested).order_by("raised_at")
                for conflict in undone.exclude(kept=None):
                    self._conflicts[conflict.earlier_id].append(conflict)
                    wanted.add(conflict.later_id)
        self._revisions = defaultdict(list)
        for revision in Revision.objects.filter(memory_id__in=list(self._rows)).order_by("-pk"):
            self._revisions[revision.memory_id].append(revision)

    def __contains__(self, pk: int | None) -> bool:
        return pk in self._rows

    def version(self, pk: int, known_at: datetime) -> Version:
        row = dict(self._rows[pk])
        for revision in self._revisions[pk]:
            if revision.known_until > known_at:
                row |= {name: revision.fields.get(name, row[name]) for name in ("text", "entities")}
                row |= {"valid_from": revision.valid_from, "valid_until": revision.valid_until}
        return Version(
            **{name: row[name] for name in ("pk", "uid", "text", "entities", "origin")},
            owner=self._owners.get(row["space_id"]),
            valid_from=row["valid_from"],
            valid_until=row["valid_until"],
            corrected=row["corrected_at"] is not None and row["corrected_at"] <= known_at,
            dismissed=row["hidden"] == Hidden.DISMISSED,
            readable=self._caller.collection in (None, row["within"])
            and any(space.pk == row["space_id"] for space in self._caller.readable),
        )

    def holder(self, pk: int, viewpoint: Viewpoint) -> Version | None:
        """The version, from this one onwards, that holds."""
        seen: set[int] = set()
        corrects = True
        while pk in self._rows and pk not in seen:
            seen.add(pk)
            if self._rows[pk]["recorded_at"] <= viewpoint.known_at:
                version = self.version(pk, viewpoint.known_at)
                if not version.has_ended(viewpoint.as_of):
                    # A premise may be about the future, but a gap before a successor is a gap.
                    begun = corrects or version.valid_from <= viewpoint.as_of
                    return version if begun and not version.dismissed else None
                corrects = corrects and version.corrected
            pk = self._successor(pk, viewpoint.known_at)
        return None

    def _successor(self, pk: int, known_at: datetime) -> int:
        """Zero if there is none."""
        row = self._rows[pk]
        later = [each for each in self._revisions[pk] if each.known_until > known_at]
        if not row["successor_id"] and later and later[-1].status == Status.SUPERSEDED:
            raised = [each for each in self._conflicts[pk] if each.raised_at <= known_at]
            return raised[-1].later_id if raised else 0
        return row["successor_id"] or 0


def _standing(history: _History, premise: Premise, viewpoint: Viewpoint) -> Standing:
    pk = premise.memory_id
    if pk is None or pk not in history:
        return Standing(HOLDS if viewpoint.as_known_then else "erased", None, None)
    was = history.version(pk, premise.relied_at)
    if viewpoint.as_known_then:
        return Standing(HOLDS, was, was)
    now = history.holder(pk, viewpoint)
    if now and normalise(now.text) == normalise(was.text):
        return Standing(HOLDS, was, now)
    if now and now.pk == pk:
        return Standing("updated", was, now)
    if now:
        corrected = history.version(pk, viewpoint.known_at).corrected
        return Standing("corrected" if corrected else "superseded", was, now)
    return Standing("dismissed" if was.dismissed else "expired", was, None)
