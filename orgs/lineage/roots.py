"""Recording what a shared memory rests on, at the moment it is shared."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import Q

from accounts.models import User
from memory.models import Copy, Derivation, Memory
from memory.writing.identity import text_key
from orgs.claims.storing import shared_claim
from orgs.lineage.witnesses import digest_of, documents_of, new_root
from orgs.models import Assignment, Evidence, Membership, Organisation, Root, Share


@transaction.atomic
def note_share(share: Share, original: Memory) -> None:
    """Give the copy's claim the roots of `original`. Safe to repeat."""
    copy = Memory.objects.get(pk=share.memory_id)
    if text_key(copy.text) != text_key(original.text):
        # The space has reworded its copy, and the sharer never said that.
        return
    claim = shared_claim(share.organisation, copy)
    for root in set(_roots(share, original, set())):
        Evidence.objects.get_or_create(
            claim=claim,
            root=root,
            is_shared=True,
            share=share,
            memory=copy,
            memory_digest=digest_of(copy.text),
        )


def _roots(share: Share, memory: Memory, seen: set[int]) -> Iterator[Root]:
    """Follows copies back to what this organisation already knows, or to the first original."""
    seen.add(memory.pk)
    known = Evidence.objects.filter(
        memory=memory, memory_digest=digest_of(memory.text), claim__organisation=share.organisation
    )
    if roots := list(Root.objects.filter(evidence__in=known)):
        yield from roots
        return
    owner = _owner(memory.space_id)
    earlier = Q(pk__in=Copy.objects.filter(memory=memory).values("original"))
    if owner is None:
        # A summary that consolidation wrote in a shared space is no new witness.
        earlier |= Q(pk__in=Derivation.objects.filter(memory=memory).values("origin"))
    originals = list(Memory.objects.filter(earlier).exclude(pk__in=seen).order_by("pk"))
    # Whoever rewords a copy cannot put the new words in several people's mouths.
    same = [each for each in originals if text_key(each.text) == text_key(memory.text)]
    for each in same or originals[:1]:
        yield from _roots(share, each, seen)
    if not originals:
        yield _first_root(share, memory, owner)


def _owner(space_id: int) -> User | None:
    """The person whose space, or whose agent's, this is."""
    return User.objects.filter(Q(space=space_id) | Q(agents__space=space_id)).first()


def _first_root(share: Share, original: Memory, owner: User | None) -> Root:
    digest = digest_of(original.text)
    if known := share.roots.filter(original=original, original_digest=digest, fell=None).first():
        return known
    organisation = share.organisation
    member = Membership.objects.filter(organisation=organisation, user=owner).first()
    seat = member.department_id if member else None
    if member and seat is None:
        # Only then, or a person could choose a place by choosing an agent.
        assigned = Assignment.objects.filter(membership=member, agent=share.agent_id)
        seat = assigned.values_list("department", flat=True).first()
    root = new_root(organisation, share.memory.space_id, owner, seat)
    # Saying it again from another seat must not move a witness further from the others.
    said = organisation.roots.filter(
        witness=root.witness, evidence__claim__text_key=text_key(original.text)
    )
    if first := said.order_by("pk").first():
        root.department_id = first.department_id
        root.department_then, root.parent_then = first.department_then, first.parent_then
    firsts = {original.pk, *Copy.objects.filter(memory=original).values_list("root", flat=True)}
    root.documents = sorted(documents_of(original) | {f"memory:{pk}" for pk in firsts})
    root.user = owner if member else None
    root.is_shared, root.share = True, share
    root.original, root.original_digest = original, digest
    root.save()
    return root


def note_rewording(pk: int, change: str, successor: int | None) -> None:
    """A copy that its readers have reworded is a new claim, with no witness on record."""
    if change not in ("corrected", "superseded", "updated"):
        return
    before = Evidence.objects.filter(memory=pk).select_related("claim__organisation").first()
    memory = Memory.objects.filter(pk=successor or pk).first() if before else None
    if before is None or memory is None:
        return
    key, digest = text_key(memory.text), digest_of(memory.text)
    Evidence.objects.filter(memory=memory, claim__text_key=key).update(memory_digest=digest)
    is_given = Copy.objects.filter(memory=memory, wording=key).exists()
    if is_given or Evidence.objects.filter(memory=memory, memory_digest=digest).exists():
        return
    organisation: Organisation = before.claim.organisation
    root = new_root(organisation, memory.space_id, None, None)
    root.save()
    Evidence.objects.create(
        claim=shared_claim(organisation, memory), root=root, memory=memory, memory_digest=digest
    )
