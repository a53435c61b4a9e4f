"""Writing a claim's row, with its look-up keys and the disagreements that it raises."""

from collections.abc import Iterable
from typing import Any

from core import limits
from memory.models import Memory
from memory.writing.identity import text_key
from orgs.claims import entities, wording
from orgs.models import Claim, Disagreement, Organisation

CUT = "…"
"""Ends the claim of a long memory, of which an answer carries one passage."""
_RIVALS_COMPARED = 50
_ENTITIES_READ_CHARS = 20_000


def worded(text: str, names: Iterable[str] = ()) -> dict[str, Any]:
    """Every column that is drawn from a claim's text."""
    found = entities.find(wording.without_links(text[:_ENTITIES_READ_CHARS]), names)
    kept = wording.without_links(text[: limits.CLAIM_CHARS])
    kept = kept[: limits.CLAIM_CHARS - 1] + CUT if len(text) > limits.CLAIM_CHARS else kept
    return {
        "text": kept,
        "text_key": text_key(text) if text else None,
        "entities": found,
        "entity_keys": [entities.term(name) for name in found],
        "terms": wording.terms_of(kept),
        "rival_keys": wording.rival_keys(text),
    }


def shared_claim(organisation: Organisation, copy: Memory) -> Claim:
    """A space has one for each text. It is locked, so that erasing cannot take it meanwhile."""
    columns = worded(copy.text, copy.entities)
    if copy.type == "episodic":
        columns["rival_keys"] = []  # Two events never contradict each other.
    claim, is_new = Claim.objects.select_for_update(no_key=True).get_or_create(
        space_id=copy.space_id,
        made=Claim.Made.SHARED,
        text_key=columns.pop("text_key"),
        defaults={"organisation": organisation, **columns},
    )
    if is_new:
        raise_disagreements(claim)
    return claim


def raise_disagreements(claim: Claim) -> None:
    """Across the organisation. Only someone who reads both sides is ever shown one."""
    if not claim.rival_keys:
        return
    rivals = Claim.objects.filter(
        organisation=claim.organisation_id, rival_keys__overlap=claim.rival_keys, pk__lt=claim.pk
    )
    for pk, text in rivals.order_by("-pk").values_list("pk", "text")[:_RIVALS_COMPARED]:
        why = wording.contradiction(text, claim.text)
        if why and Claim.objects.select_for_update(no_key=True, skip_locked=True).filter(pk=pk):
            Disagreement.objects.get_or_create(earlier_id=pk, later=claim, defaults={"why": why})
