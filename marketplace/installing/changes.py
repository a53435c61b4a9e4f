"""The two changes that store text. Each is embedded first, and then made in one transaction."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar

from core.caller import Caller
from core.errors import Conflict, InvalidArgument, NotFound
from marketplace.installing import storing
from marketplace.installing.differences import Held, differences, given_of, holdings
from marketplace.installing.finding import WAITING, offered_release
from marketplace.installing.locking import locked, require_idle
from marketplace.models import Installation
from memory.index.indexer import Indexer
from memory.jobs.queue import start_job
from memory.jobs.turn import Turn
from memory.models import Job
from memory.writing.installing import Given
from memory.writing.session import Write

# More than this would keep a request waiting for seconds, and is left to a worker.
AT_ONCE_ITEMS = 100
AT_ONCE_CHARS = 20_000
_EMBEDDED_A_STEP = 32
_EMBEDDING_SHARE = 0.85


@dataclass(frozen=True, slots=True)
class Taking:
    """Bringing an installation to a version, from an earlier one or from nothing."""

    version: int
    name: ClassVar[str] = "take"

    def texts(self, installation: Installation) -> list[Given]:
        release = offered_release(installation.user_id, installation.listing_id, self.version)
        return [each.to_store for each in differences(installation, release) if each.to_store]

    def make(self, write: Write, installation: Installation) -> None:
        if installation.version >= self.version:
            return
        release = offered_release(installation.user_id, installation.listing_id, self.version)
        installation.title, installation.version = release.listing.title, release.number
        if installation.collection_id is None:
            installation.collection = storing.new_collection(
                installation.space_id, installation.title
            )
        installation.save(update_fields=["title", "version", "collection"])
        storing.apply_differences(write, installation, differences(installation, release))


@dataclass(frozen=True, slots=True)
class Accepting:
    """Making memories of rules that a person has read: those named, or all that wait."""

    version: int
    keys: list[str] | None
    name: ClassVar[str] = "accept"

    def texts(self, installation: Installation) -> list[Given]:
        return [given for _, given in self._rules(installation)]

    def make(self, write: Write, installation: Installation) -> None:
        storing.accept_rules(write, installation, self._rules(installation))

    def _rules(self, installation: Installation) -> list[tuple[Held, Given]]:
        chosen = under_review(installation, self.version, self.keys)
        return [(held, given_of(held.row)) for held in chosen]


Change = Taking | Accepting


def require_version(installation: Installation, version: int) -> None:
    if version != installation.version:
        raise Conflict(
            f"Version {installation.version} is installed, not {version}, so nothing was changed. "
            "Review what that version holds."
        )


def under_review(installation: Installation, version: int, keys: list[str] | None) -> list[Held]:
    """A rule that was declined counts only if it is named. One already accepted is passed over."""
    require_version(installation, version)
    if keys is None:
        return holdings(installation, review=WAITING)
    named = holdings(installation, key__in=keys)
    for key in sorted(set(keys) - {held.row.key for held in named}):
        raise NotFound(f"This installation has no rule with the id {key!r}.")
    return [held for held in named if held.row.review]


def prepared(installation: Installation, change: Change) -> Indexer | None:
    """The change's texts, embedded; or None if they are too many for a request."""
    texts = change.texts(installation)
    if len(texts) > AT_ONCE_ITEMS or sum(len(each.text) for each in texts) > AT_ONCE_CHARS:
        return None
    return _embedded(installation.space_id, texts)


def carry_out(installation: Installation, change: Change, indexer: Indexer | None) -> None:
    """Now, with what `prepared` gave; or else by a worker."""
    options = {"change": change.name, "of": asdict(change)}
    with locked(installation, indexer) as (write, fresh):
        if fresh.is_busy and fresh.job and fresh.job.options == options:
            return
        require_idle(fresh)
        fresh.job = None
        if indexer:
            change.make(write, fresh)
        else:
            fresh.job = start_job(
                caller=Caller(fresh.space.ref),
                kind=Job.Kind.INSTALL,
                name="",
                collection=None,
                options=options,
            )
        fresh.save(update_fields=["job"])


def run_job(turn: Turn) -> None:
    """It stores nothing until its last step, so a worker that dies leaves nothing half done."""
    if not (installation := Installation.objects.filter(job=turn.job).first()):
        return
    kind = Taking if turn.job.options["change"] == Taking.name else Accepting
    change: Change = kind(**turn.job.options["of"])
    try:
        texts = change.texts(installation)
    except Conflict as overtaken:
        raise InvalidArgument(overtaken.message) from None  # A conflict would be tried again.
    indexer = _embedded(installation.space_id, texts, turn)
    turn.advance("storing", _EMBEDDING_SHARE)
    with locked(installation, indexer) as (write, fresh):
        change.make(write, fresh)
        write.flush()
        Installation.objects.filter(pk=fresh.pk).update(job=None)
        turn.save()


def _embedded(space_id: int, texts: Sequence[Given], turn: Turn | None = None) -> Indexer:
    indexer = Indexer(space_id)
    for first in range(0, len(texts), _EMBEDDED_A_STEP):
        if turn:
            turn.advance("reading", _EMBEDDING_SHARE * first / len(texts))
        indexer.prepare(each.wording for each in texts[first : first + _EMBEDDED_A_STEP])
        indexer.wait_for_vectors()
    return indexer
