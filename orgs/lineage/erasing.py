"""What erasing memories does to the claims and roots that point at them."""

from collections.abc import Sequence

from django.db.models import Q

from core import hooks
from orgs.claims.storing import worded
from orgs.lineage.tracing import root_fall
from orgs.models import Basis, Claim, Evidence, Release, Root, Verification


def forget_memories(pks: Sequence[int]) -> None:
    # Erasing an original takes nothing back, and revives nothing. Its root loses its name.
    originals = Root.objects.filter(original__in=pks).annotate(fall=root_fall())
    for pk, fall in originals.values_list("pk", "fall"):
        Root.objects.filter(pk=pk).update(fell=fall, original=None, original_digest="", user=None)
    going = Evidence.objects.filter(memory__in=pks)
    if claim_pks := set(going.values_list("claim", flat=True)):
        # Whoever copies a claim's text holds this lock.
        list(Claim.objects.filter(pk__in=claim_pks).order_by("pk").select_for_update().only("pk"))
        tied = Q(claim__in=claim_pks) | Q(claim__answer_to__in=claim_pks)
        roots = list(Evidence.objects.filter(tied).values_list("root", flat=True))
        going.delete()
        kept = Evidence.objects.filter(claim__in=claim_pks, memory__isnull=False)
        _erase_claims(claim_pks - set(kept.values_list("claim", flat=True)))
        Root.objects.filter(pk__in=roots, evidence=None).delete()


def _erase_claims(pks: set[int]) -> None:
    """A roll-up stays, with what support is left. Its words go, unless another basis has them."""
    pks = pks | set(Claim.objects.filter(answer_to__in=pks).values_list("pk", flat=True))
    wordless, level = set(pks), pks
    while level:
        above = Claim.objects.filter(bases__rests_on__in=level).exclude(pk__in=wordless)
        level = set()
        for claim in above.distinct():
            others = Basis.objects.filter(claim=claim).exclude(rests_on__in=wordless)
            if not others.filter(rests_on__text_key=claim.text_key).exists():
                level.add(claim.pk)
        Claim.objects.filter(pk__in=level).update(**worded(""))
        Release.objects.filter(claim__in=level).delete()
        answers = set(Claim.objects.filter(answer_to__in=level).values_list("pk", flat=True))
        pks, level = pks | answers, level | answers
        wordless |= level
    uids = list(Claim.objects.filter(pk__in=wordless).values_list("uid", flat=True))
    verifications = Verification.objects.filter(claim__in=wordless)
    uids += verifications.values_list("uid", flat=True)
    for forget in hooks.quotes_erased:
        forget(uids)
    verifications.delete()
    Claim.objects.filter(pk__in=pks).delete()
