"""What a coding agent is told: at the start, with a prompt, and after a failure."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from typing_extensions import TypedDict

from companion import injecting, words
from companion.arguments import ContextArguments
from core.caller import Caller
from fernery.companion.tokens import tokens_in
from memory import rendering
from memory.arguments import Filters
from memory.models import Collection
from memory.ranking.intents import boosts_for, intent_of
from memory.reading.rows import memories_by_pk, select_memories
from memory.reading.scope import Scope, scope_of
from memory.recall.pipeline import recall
from memory.shapes import MemoryData
from skills import labels
from skills.services.access import offered_skills
from skills.services.matching import match_skills

MANDATORY_RULES = 100
_STANDARD_RULES, _LATEST_WORK, _RECALLED, _SKILLS = 20, 5, 20, 3
_WHOLE_CHARS = 700
# Set by judgement. Nobody asked for these hits, so a doubtful one costs more than a missed one.
_LEAST_RELEVANCE, _MORE_WHEN_FULL, _SHARE_OF_BEST = 0.3, 0.25, 0.6
_FULLEST_FOR = {words.SUGGESTION: 0.5, "standard": 0.8}
_STALE_COSTS = 1.5
_OUR_TAG = re.compile(r"<(?= ?/? ?(?:fernery|system-reminder))", re.I)
_OWN = "m.space_id = %(own_space)s AND m.origin IS NULL"
_IS_MANDATORY = f"m.type = 'procedural' AND '{words.MANDATORY}' = ANY(m.tags) AND {_OWN}"


class Briefing(TypedDict):
    context: str
    rules: str
    """The mandatory ones alone, to give while the server cannot be reached."""
    ids: list[str]
    """To pass back as `seen`, and to report as injected."""
    receipts: list[str]
    """Likewise, for what a person chose. Until they are reported, it is given again."""
    tokens: int


class _Line(NamedTuple):
    id: str
    what: str
    place: str
    text: str
    is_required: bool = False


def brief(caller: Caller, args: ContextArguments) -> Briefing:
    places = words.places_of(caller, args.repository)
    held = Collection.objects.filter(space__in=[each.pk for each in caller.readable])
    names = dict(held.filter(name__in=places).values_list("pk", "name"))
    scopes = [
        scope_of(caller, Filters(collection=name)) for name in places if name in names.values()
    ]
    if args.failure:
        return _written(_within(list(_lessons(scopes, args.failure)), args), [], [])
    rules = [
        _line(each, "mandatory rules", each["text"])._replace(is_required=True)
        for scope in scopes
        for each in _newest(scope, _IS_MANDATORY, MANDATORY_RULES)[::-1]
    ]
    waiting, receipts = _chosen_by_hand(caller, args)
    lines = [*rules, *waiting]
    if args.prompt.strip():
        lines += _skills(caller, args.prompt)
    if args.prompt.strip() and scopes:
        # In one recall, since a score is only comparable with those of its own.
        both = scope_of(caller).where("m.collection_id = ANY(%(places)s)", places=list(names))
        lines += _recalled(both if len(scopes) > 1 else scopes[0], args)
    if args.starting:
        lines += _opening(scopes, args.fill)
    return _written(_within(lines, args), rules, receipts)


def _newest(scope: Scope, condition: str, most: int, **params: object) -> list[MemoryData]:
    chosen = scope.holding().where(condition, most=most, **params)
    order = "ORDER BY m.pinned DESC, m.at DESC, m.id DESC LIMIT %(most)s"
    return list(select_memories(chosen, order).values())


def _line(memory: MemoryData, what: str, text: str | None = None) -> _Line:
    stale = " (stale: its code has changed since)" * (words.STALE in memory["tags"])
    shown = rendering.line(memory, text or memory["text"][:_WHOLE_CHARS])
    return _Line(memory["id"], what, memory["collection"], shown + stale)


def _lessons(scopes: list[Scope], signature: str) -> Iterator[_Line]:
    known = "m.kind = 'lesson' AND m.external_id = %(signature)s"
    for scope in scopes:
        for lesson in _newest(scope, known, 2, signature=signature):
            yield _line(lesson, "this failure, seen before")


def _chosen_by_hand(caller: Caller, args: ContextArguments) -> tuple[list[_Line], list[str]]:
    if not args.prompt:
        return [], []
    waiting = injecting.waiting_for(caller, args.repository).exclude(uid__in=args.seen)
    receipts = dict(waiting.values_list("memory", "uid"))
    found = memories_by_pk(scope_of(caller).with_structures(), receipts) if receipts else {}
    lines = [_line(each, "chosen by the user", each["text"][:4_000]) for each in found.values()]
    return [each._replace(is_required=True) for each in lines], [receipts[pk] for pk in found]


def _opening(scopes: list[Scope], fill: float) -> Iterator[_Line]:
    for scope in scopes[:1]:
        kinds = [words.WORK_NOTE, words.JOURNAL]
        for note in _newest(scope, "m.kind = ANY(%(noted)s)", _LATEST_WORK, noted=kinds):
            yield _line(note, "earlier work", note["text"][:400])
    standard = f"m.type = 'procedural' AND NOT '{words.SUGGESTION}' = ANY(m.tags)"
    for scope in scopes if fill < _FULLEST_FOR["standard"] else ():
        yield from (_line(rule, "rules") for rule in _newest(scope, standard, _STANDARD_RULES))


def _recalled(scope: Scope, args: ContextArguments) -> Iterator[_Line]:
    boosts = boosts_for(args.intent or intent_of(args.prompt), args.boosts)
    hits = recall(scope, args.prompt, k=_RECALLED, boosts=boosts)["hits"]
    best = max((hit["relevance"] for hit in hits), default=0)
    least = max(_LEAST_RELEVANCE + _MORE_WHEN_FULL * args.fill, _SHARE_OF_BEST * best)
    for hit in sorted(hits, key=lambda h: _STALE_COSTS * (words.STALE in h["tags"]) - h["score"]):
        level = words.SUGGESTION if words.SUGGESTION in hit["tags"] else "standard"
        is_rule = hit["type"] == "procedural"
        if hit["relevance"] >= least and not (is_rule and args.fill >= _FULLEST_FOR[level]):
            what = "suggestions" if level == words.SUGGESTION else "rules"
            shown = hit["text"] if len(hit["text"]) <= _WHOLE_CHARS else hit["match"]
            yield _line(hit, what if is_rule else "memories", shown)


def _skills(caller: Caller, prompt: str) -> Iterator[_Line]:
    skills = list(offered_skills(caller)) if "skills" in caller.capabilities else []
    for skill, _, _ in match_skills(skills, prompt)[0][:_SKILLS] if skills else ():
        text = f"- {skill.kind} {skill.name}: {labels.summary(skill)[:300]}"
        yield _Line(skill.uid, "skills; read one with skill_get", "your skills", text)


def _within(lines: list[_Line], args: ContextArguments) -> list[_Line]:
    """The budget shrinks as the context fills. What is required is given whatever it costs."""
    budget, chosen = args.tokens * (1 - 0.75 * args.fill), dict[str, _Line]()
    for line in lines:
        if line.id in chosen or (line.id in args.seen and not line.is_required):
            continue
        if line.is_required or tokens_in(_blocks([*chosen.values(), line])) <= budget:
            chosen[line.id] = line
    return list(chosen.values())


def _written(lines: list[_Line], rules: list[_Line], receipts: list[str]) -> Briefing:
    context = _blocks(lines)
    ids = [line.id for line in lines]
    return Briefing(
        context=context, rules=_blocks(rules), ids=ids, receipts=receipts, tokens=tokens_in(context)
    )


def _blocks(lines: list[_Line]) -> str:
    """A memory takes one line and can hold no tag of ours, so it cannot pose as another block."""
    blocks: dict[str, list[str]] = {}
    for line in lines:
        place = _inert(rendering.one_line(line.place)).replace('"', "'")
        opening = f'<fernery what="{line.what}" from="{place}">'
        blocks.setdefault(opening, []).append(_inert(line.text))
    return "\n".join("\n".join([start, *texts, "</fernery>"]) for start, texts in blocks.items())


def _inert(text: str) -> str:
    return _OUR_TAG.sub("‹", text)
