"""Lessons and work notes, worded from what a companion saw."""

from collections.abc import Iterable

from companion import proposing, words
from companion.arguments import Report
from companion.models import Anchor
from core.caller import Caller
from core.errors import InvalidArgument
from memory.arguments import NewMemory
from memory.models import Collection, Memory
from memory.writing.adding import add_memories

_NAMED = 8


def learn_lesson(caller: Caller, place: Collection, report: Report) -> list[str]:
    """One for each signature, which holds the latest remedy."""
    if not (
        report.signature and report.subject and (report.instead or report.steps or report.files)
    ):
        raise InvalidArgument("A lesson needs signature, subject, and instead, steps or files.")
    same = Memory.objects.filter(
        collection=place.pk, status="current", source=words.SOURCE, external_id=report.signature
    )
    known = same.first()
    if known and known.hidden:
        return []
    metadata = known.metadata if known else {}
    times = 1 + (metadata["times"] if type(metadata.get("times")) is int else 0)
    own_tags = (
        [t for t in known.tags if not t.startswith((*words.ANCHORS, words.STALE))] if known else []
    )
    failure = f"`{report.subject}` failed" + f" with: {report.outcome}" * bool(report.outcome)
    lesson = NewMemory(
        text=f"{failure.rstrip('.')}. What worked: {_remedy(report)}.",
        type="episodic",
        kind=words.LESSON,
        evidence="inferred",
        source=words.SOURCE,
        collection=place.name,
        external_id=report.signature,
        at=max(report.at, known.at) if known else report.at,
        tags=[*own_tags[:40], *report.anchors],
        metadata=metadata | {"times": times},
    )
    [added] = add_memories(caller=caller, items=[lesson])
    if memory := same.first():
        Anchor.objects.filter(memory=memory).delete()
        proposing.propose_rule(place, memory, _rule(report), times)
    return [added["id"]]


def note_work(caller: Caller, place: Collection, report: Report) -> list[str]:
    """A turn that edited nothing leaves no note."""
    if not report.files:
        return []
    functions = [each.partition("#")[2] for each in report.anchors if each.startswith("fn:")]
    sentences = [
        f"Asked: {report.subject}" * bool(report.subject),
        f"Edited {_some(report.files)}" + f" ({_some(functions)})" * bool(functions),
        f"Outcome: {report.outcome}" * bool(report.outcome),
    ]
    note = NewMemory(
        text=" ".join(each + "." * (each[-1] not in ".!?…") for each in sentences if each),
        type="episodic",
        kind=words.WORK_NOTE,
        evidence="system",
        source=words.SOURCE,
        collection=place.name,
        external_id=report.id,
        at=report.at,
        tags=report.anchors,
        metadata={"session": report.session},
    )
    return [add_memories(caller=caller, items=[note])[0]["id"]]


def _remedy(report: Report) -> str:
    parts = [
        f"running {_some(f'`{each}`' for each in report.steps)}" * bool(report.steps),
        f"editing {_some(report.files)}" * bool(report.files),
        f"using `{report.instead}` instead" * bool(report.instead),
    ]
    return ", and ".join(filter(None, parts))


def _rule(report: Report) -> str:
    cause = f" with “{report.outcome}”" * bool(report.outcome)
    if report.instead and not report.steps:
        return f"Use `{report.instead}`, and not `{report.subject}`, which fails{cause}."
    if report.steps:
        first, command = (
            _some(f"`{each}`" for each in report.steps),
            report.instead or report.subject,
        )
        return f"Run {first} before `{command}`, or it fails{cause}."
    return f"When `{report.subject}` fails{cause}, look first at {_some(report.files)}."


def _some(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:_NAMED]) + f" and {len(every) - _NAMED} more" * (len(every) > _NAMED)
