"""A language model's summary of each topic, at every level of the tree."""

from collections import defaultdict
from uuid import UUID

from pydantic import BaseModel

from memory.consolidation.asking import Silent, Text, ask, passes_guard, settle
from memory.consolidation.proposals import (
    Kind,
    Proposal,
    journal,
    live,
    stated,
    subject_of,
    up_to_date,
)
from memory.consolidation.run import Run
from memory.models import Placement, Product, Topic

_LEAST_MEMORIES = 3
_READ = 24
# A summary stands while it was written from this share of what would be read now.
_STILL_COVERS = 0.6
_SUMMARISE = (
    "These texts are a sample of one topic. Say what the topic holds. "
    'Answer in JSON: {"summary": "at most three sentences"}.'
)


class _Summary(BaseModel):
    summary: Text


def summary_of(topic_pk: int) -> str | None:
    written = up_to_date(Product.objects.filter(subject=_subject(topic_pk)))
    return written.values_list("memory__text", flat=True).first()


def summarise_topics(run: Run, collection_id: int) -> None:
    """Largest first. Each is written from stated memories, never from other summaries."""
    rows = Topic.objects.filter(collection=collection_id).order_by("-size", "pk")
    topics = list(rows.only("parent", "medoid", "is_leaf", "type", "size"))
    children = defaultdict(list)
    for topic in topics:
        children[topic.parent_id].append(topic)
    written = journal(collection_id, Kind.TOPIC)
    for product in live(written).exclude(subject__in=[_subject(topic.pk) for topic in topics]):
        run.retire(product)
    settled = defaultdict(list)
    for subject, inputs in written.filter(asks_left=0).values_list("subject", "inputs"):
        settled[subject].append(set(inputs))
    for topic in topics:
        run.turn.check()
        subject = _subject(topic.pk)
        sample = list(
            stated(collection_id).filter(pk__in=_sample(topic, children)).order_by("at", "pk")
        )
        pks = {memory.pk for memory in sample}
        is_covered = any(len(pks & read) >= _STILL_COVERS * len(pks) for read in settled[subject])
        if len(pks) < _LEAST_MEMORIES or is_covered:
            continue
        try:
            answer = ask(run, "summaries", _SUMMARISE, sample, _Summary)
        except Silent:
            run.leave("summaries")
            continue
        fields = {"kind": Kind.SUMMARY.value, "type": topic.type, "at": sample[-1].at}
        proposal = Proposal(Kind.TOPIC, subject, sample, answer.summary if answer else "", fields)
        proposal.replaces = list(live(written).filter(subject=subject))
        settle(run, proposal, answered=bool(answer) and passes_guard(run, proposal))


def _subject(topic_pk: int) -> UUID:
    return subject_of(Kind.TOPIC.value, topic_pk)


def _sample(topic: Topic, children: dict[int | None, list[Topic]]) -> list[int]:
    """The medoids of the topics beneath it, nearest level first, and then its leaves' members."""
    beneath = [topic]
    for each in beneath:
        beneath += children[each.pk][: _READ - len(beneath)]
    medoids = [each.medoid_id for each in beneath if each.medoid_id]
    members = Placement.objects.filter(topic__in=[each.pk for each in beneath if each.is_leaf])
    latest = members.order_by("-memory").values_list("memory", flat=True)[:_READ]
    return list(dict.fromkeys([*medoids, *latest]))[:_READ]
