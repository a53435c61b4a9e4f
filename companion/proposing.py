"""What recurs is proposed, and takes effect only when a person accepts it."""

from hashlib import blake2b
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from companion import words
from companion.models import Event, Proposal
from core.arguments import parse_arguments
from core.caller import Caller
from core.errors import Conflict, NotFound
from memory.arguments import NewMemory
from memory.models import Collection, Memory
from memory.writing.adding import add_memories
from skills.format import SkillFiles
from skills.format.files import KIND, PLAYBOOK
from skills.format.steps import steps_markdown
from skills.services.saving import create_skill

RULE_TIMES = 2
PLAYBOOK_TIMES, PLAYBOOK_STEPS = 3, 3
_TURNS_COMPARED, _LONGEST_PLAYBOOK = 200, 12


def propose_rule(place: Collection, lesson: Memory, text: str, times: int) -> None:
    if times >= RULE_TIMES:
        _propose(place, f"rule {lesson.external_id}", lesson=lesson, text=text, times=times)


def propose_playbook(place: Collection, steps: list[str]) -> None:
    """The longest run of this turn's commands that enough turns share."""
    turns = Event.objects.filter(collection=place.pk, kind=Event.Kind.WORK).exclude(steps=[])
    past = [
        _joined(s) for s in turns.order_by("-at").values_list("steps", flat=True)[:_TURNS_COMPARED]
    ]
    for length in range(min(len(steps), _LONGEST_PLAYBOOK), PLAYBOOK_STEPS - 1, -1):
        for start in range(len(steps) - length + 1):
            run = _joined(chosen := steps[start : start + length])
            times = sum(run in turn for turn in past)
            if times >= PLAYBOOK_TIMES and len(set(chosen)) >= PLAYBOOK_STEPS:
                made = Proposal.objects.filter(collection=place.pk).values_list("steps", flat=True)
                if not any(run in _joined(each) and each != chosen for each in made):
                    about = f"The commands that lead to `{chosen[-1]}` in {place.name}."
                    _propose(place, run, text=about, steps=chosen, times=times)
                return


def open_proposals(caller: Caller) -> QuerySet[Proposal]:
    return _own(caller).filter(status=Proposal.Status.OPEN).order_by("-seen_at")


@transaction.atomic
def accept_rule(*, caller: Caller, uid: str, text: str, level: str, everywhere: bool) -> str:
    """Gives the new rule's id."""
    proposal = _settle(caller, uid, Proposal.Status.ACCEPTED)
    rule = {
        "text": text,
        "type": "procedural",
        "evidence": "manual",
        "collection": words.GLOBAL if everywhere else proposal.collection.name,
        "tags": [level] * (level in (words.MANDATORY, words.SUGGESTION)),
    }
    return add_memories(caller=caller, items=[parse_arguments(NewMemory, rule)])[0]["id"]


@transaction.atomic
def accept_playbook(*, caller: Caller, author: Caller, uid: str, name: str, text: str) -> str:
    """It becomes a skill of `author`, the person's own caller. Gives its id."""
    proposal = _settle(caller, uid, Proposal.Status.ACCEPTED)
    body = steps_markdown(
        f"Run `` {step} ``" if "`" in step else f"Run `{step}`" for step in proposal.steps
    )
    files = SkillFiles(name=name, description=text, body=body, metadata={KIND: PLAYBOOK})
    return create_skill(caller=author, files=files, note="Proposed by the companion").uid


@transaction.atomic
def decline(*, caller: Caller, uid: str) -> None:
    _settle(caller, uid, Proposal.Status.DECLINED)


def get_proposal(caller: Caller, uid: str) -> Proposal:
    if proposal := _own(caller).filter(uid=uid).first():
        return proposal
    raise NotFound("There is no such proposal.")


def _settle(caller: Caller, uid: str, status: Proposal.Status) -> Proposal:
    proposal = get_proposal(caller, uid)
    if not open_proposals(caller).filter(pk=proposal.pk).update(status=status):
        raise Conflict("That proposal has been settled already.")
    return proposal


def _own(caller: Caller) -> QuerySet[Proposal]:
    return Proposal.objects.filter(collection__space=caller.space.pk).select_related("collection")


def _propose(place: Collection, identity: str, **values: object) -> None:
    Proposal.objects.update_or_create(
        collection_id=place.pk,
        fingerprint=UUID(bytes=blake2b(identity.encode(), digest_size=16).digest()),
        defaults=values | {"seen_at": timezone.now()},
    )


def _joined(steps: list[str]) -> str:
    return "".join(f"\0{step}\1" for step in steps)
