"""One answer: routed by the kind of question, quoted, and then written if there is a model."""

from collections.abc import Sequence
from typing import cast

from core import llm
from core.errors import Unavailable
from memory.answers import quoting, writing
from memory.answers.finding import Found, find, is_message
from memory.answers.gathering import gather_from, originals
from memory.answers.knowing import judge
from memory.answers.shapes import Answer, Citation, Dispute, Gathered
from memory.labels import drawn_from, label_of
from memory.reading.scope import Scope
from memory.rendering import attribution, counted, one_line
from memory.shapes import Hit, MemoryData

_OFFERED_HITS = 12
_MOST_QUOTED = 50
_MOST_STATED = 3
_SIDE_CHARS = 300


def answer(scope: Scope, query: str, *, space_id: int, outside_knowledge: bool = False) -> Answer:
    """`space_id` is the space whose account pays for the model."""
    scope = originals(scope)
    found = find(scope, query)
    is_set = found.asking.kind in ("list", "count")
    verdict = judge(found)
    gathered = gather_from(scope, found) if is_set and not verdict.instead else None
    if gathered and gathered["hits"]:
        reply = _of_set(found, gathered)
    elif verdict.best and not is_set:
        reply = _of_one(found, verdict.best)
    else:
        reply = _unknown(found, verdict.instead)
    if llm.is_configured() and (found.hits or outside_knowledge):
        reply = _written(found, reply, space_id, outside_knowledge)
    elif outside_knowledge:
        reply["warnings"].append("Outside knowledge needs a language model, and none is set up.")
    reply["conflicts"] = _disputes(reply["citations"]) if reply["known"] else []
    for each in reply["conflicts"]:
        reply["answer"] += f"\nThis is disputed: {_side(each['cited'])} But: {_side(each['other'])}"
    if reply["outside_knowledge"]:
        reply["answer"] += f"\nNot from memory: {reply['outside_knowledge']}"
    return reply


def _of_one(found: Found, hit: Hit) -> Answer:
    cited = quoting.cite(found, hit)
    read = {"who": quoting.person_in, "when": quoting.time_in}.get(found.asking.kind)
    value = read(found, cited) if read else None
    return _quoted(found, f"{value}." if value else "", [cited], value=value)


def _of_set(found: Found, gathered: Gathered) -> Answer:
    hits, items = gathered["hits"], gathered["items"]
    is_count = found.asking.kind == "count"
    if is_count and (stated := _stated(found, hits)):
        return stated
    cited = [quoting.cite(found, hit, by_meaning=False) for hit in hits[:_MOST_QUOTED]]
    itemised = {uid for item in items for uid in item["ids"]}
    memories = "at least " * gathered["truncated"] + counted(len(hits))
    names = ", ".join(item["name"] for item in items[:_MOST_QUOTED])
    names += ", …" * (len(items) > _MOST_QUOTED)
    value = None
    if len(itemised) == len(hits) and not gathered["truncated"]:
        value = str(len(items)) if is_count else None
        lead = f"{value}, counting what is named in {memories}: {names}." if value else f"{names}."
    else:
        lead = f"Found in {memories}" + (f", naming {names}." if names else ".")
        lead += " That counts mentions: several may be of the same thing." * is_count
    if len(hits) > len(cited):
        lead += f" The first {len(cited)} are quoted."
    reply = _quoted(found, lead, cited, value=value)
    reply["items"], reply["truncated"] = items, gathered["truncated"] or len(hits) > len(cited)
    return reply


def _stated(found: Found, hits: Sequence[Hit]) -> Answer | None:
    """A number that was said beats counting. The latest leads, and any that differ follow."""
    stated = [(hit, number) for hit in hits if (number := quoting.number_in(found, hit))]
    # Among many records, "two invoices were late" is a remark and not their number.
    if not stated or sum(not is_message(hit) for hit in hits) - len(stated) > _MOST_STATED + 1:
        return None
    stated.sort(key=lambda pair: (pair[0]["status"] == "current", pair[0]["at"]), reverse=True)
    cited = [quoting.cite(found, hit, by_meaning=False) for hit, _ in stated[:_MOST_STATED]]
    numbers = list(dict.fromkeys(number.lower() for _, number in stated))
    lead = f"{numbers[0].capitalize()}, as {'last ' * (len(numbers) > 1)}stated."
    return _quoted(found, lead, cited, value=quoting.in_digits(numbers[0]))


def _unknown(found: Found, instead: Hit | None) -> Answer:
    who = " or ".join(found.subjects)
    lead = "Memory does not know."
    if instead:
        lead = f"Memory does not know this of {who}. The nearest is about someone else:"
    elif who and found.about.any():
        lead += f" It knows of {who}, but nothing that answers this."
    reply = _quoted(found, lead, [quoting.cite(found, instead)] if instead else [])
    reply["known"] = False
    return reply


def _quoted(found: Found, lead: str, cited: list[Citation], *, value: str | None = None) -> Answer:
    quotes = [f"“{each['quote']}” ({attribution(each)}) [{n}]" for n, each in enumerate(cited, 1)]
    return Answer(
        answer="\n".join(filter(None, [drawn_from(one_line(lead), cited), *quotes])),
        kind=found.asking.kind,
        known=True,
        value=value,
        items=[],
        citations=cited,
        conflicts=[],
        method="quoted",
        outside_knowledge=None,
        truncated=False,
        warnings=list(found.warnings),
    )


def _written(found: Found, quoted: Answer, space_id: int, outside_knowledge: bool) -> Answer:
    """The model also sees the next hits, since it may find an answer where the rules found none."""
    offered = {each["id"]: each for each in quoted["citations"][: writing.MOST_MEMORIES]}
    for hit in found.hits[:_OFFERED_HITS]:
        offered.setdefault(hit["id"], quoting.cite(found, hit, by_meaning=False))
    has_lead = quoted["known"] and (quoted["value"] or quoted["kind"] in ("list", "count"))
    try:
        written = writing.write_answer(
            space_id=space_id,
            query=found.query,
            offered=list(offered.values()),
            notes=quoted["answer"].partition("\n")[0] if has_lead else "",
            outside_knowledge=outside_knowledge,
        )
    except (writing.Unusable, Unavailable) as problem:
        why = str(problem).rstrip(".")
        quoted["warnings"].append(f"Quoted, since the language model gave no usable answer: {why}.")
        return quoted
    reply = quoted.copy()
    reply.update({"answer": written.answer, "known": written.known, "method": "written"})
    reply.update({"citations": written.citations, "outside_knowledge": written.outside_knowledge})
    reply.update({"value": None, "items": quoted["items"] if written.known else []})
    for number, each in enumerate(written.citations, 1):
        if each["status"] != "current":
            reply["answer"] += f"\n[{number}] is {each['status']}."
        if whose := label_of(each):
            reply["answer"] += f"\n[{number}] is {whose}."
    return reply


def _disputes(citations: Sequence[Citation]) -> list[Dispute]:
    disputes: dict[frozenset[str], Dispute] = {}
    for cited in citations:
        side = cast(MemoryData, {name: dict(cited)[name] for name in MemoryData.__annotations__})
        for other in cited["conflicts"]:
            pair = frozenset((cited["id"], other["id"]))
            disputes.setdefault(pair, Dispute(cited=side, other=other))
    return list(disputes.values())


def _side(memory: MemoryData) -> str:
    return f"“{one_line(memory['text'])[:_SIDE_CHARS]}” ({attribution(memory)})."
