"""Messages, grouped by thread, pause and change of subject, and told in their own sentences."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise

import numpy as np
from django.db.models import Q

from memory.consolidation.proposals import Kind, Proposal, journal, live, stated, subject_of
from memory.consolidation.run import Run
from memory.consolidation.sentences import attributed, is_machine, most_telling, sentences_of
from memory.index.whole import tag_in, whole_vectors
from memory.models import Memory, MemoryType, Product

PAUSE = timedelta(hours=1)
ASKS = 3
"""How often the model is asked about one thing before its answers are given up on."""
_MOST_MESSAGES = 40
_WINDOW = 4
# The subject changes where the messages on either side are this much less alike across than within.
_CHANGE = 0.7
_SENTENCES = 4
_SLIGHT = subject_of("too slight for an episode")


def propose_episodes(
    touched: Sequence[Memory], *, stale: Sequence[Product], run: Run
) -> Iterator[Proposal]:
    """Messages that are in no episode form new ones, or carry on the one just before them."""
    if not (messages := [memory for memory in touched if memory.type == MemoryType.EPISODIC]):
        return
    collection_id, tag = messages[0].collection_id, tag_in(messages[0].space_id)
    standing = journal(collection_id, Kind.EPISODE).exclude(pk__in=[each.pk for each in stale])
    holding = standing.filter(inputs__overlap=[message.pk for message in messages])
    held = {pk for inputs in holding.values_list("inputs", flat=True) for pk in inputs}
    # An episode with no memory was either too slight for one, or turned down.
    open_ended = live(standing) | standing.filter(memory=None, subject=_SLIGHT)
    for sitting in list(_sittings([message for message in messages if message.pk not in held])):
        before = _message_before(sitting[0])
        # What this run made or retired is left alone, since a dry run could not do the same.
        last = (
            open_ended.filter(inputs__contains=[before]).exclude(run=run.job)[:1] if before else []
        )
        replaces = [product for product in last if not run.has_retired(product)]
        carried = {pk for product in replaces for pk in product.inputs}
        earlier = sorted(stated(collection_id).filter(pk__in=carried), key=_order)
        for part in _by_subject([*earlier, *sitting], tag):
            if {message.pk for message in part} != carried:
                yield _episode(part, replaces)
            replaces = []


def _order(message: Memory) -> tuple[object, ...]:
    return message.position, message.at, message.pk


def _sittings(messages: Sequence[Memory]) -> Iterator[list[Memory]]:
    threads = defaultdict(list)
    for message in sorted(messages, key=_order):
        threads[message.source, message.thread].append(message)
    for thread in threads.values():
        sitting = thread[:1]
        for previous, message in pairwise(thread):
            if abs(message.at - previous.at) > PAUSE:
                yield sitting
                sitting = []
            sitting.append(message)
        yield sitting


def _message_before(message: Memory) -> int | None:
    near = stated(message.collection_id).filter(
        Q(at__lt=message.at) | Q(at=message.at, pk__lt=message.pk),
        space=message.space_id,
        at__gte=message.at - PAUSE,
        type=MemoryType.EPISODIC,
        source=message.source,
        thread=message.thread,
    )
    return near.order_by("-at", "-pk").values_list("pk", flat=True).first()


def _by_subject(messages: list[Memory], tag: int) -> Iterator[list[Memory]]:
    """Cuts at the sharpest changes first, and wherever else a part would be too long."""
    flow = _flow(messages, tag)
    cuts = [0, len(messages)]
    for place in sorted(flow, key=flow.__getitem__):
        after = bisect(cuts, place)
        start, stop = cuts[after - 1], cuts[after]
        has_room = min(place - start, stop - place) >= _WINDOW
        if has_room and (flow[place] < _CHANGE or stop - start > _MOST_MESSAGES):
            cuts.insert(after, place)
    return (messages[start:stop] for start, stop in pairwise(cuts))


def _flow(messages: Sequence[Memory], tag: int) -> dict[int, float]:
    """For each place that may be cut, how alike its two sides are: near 1 within a subject."""
    flow = dict.fromkeys(range(_WINDOW, len(messages) - _WINDOW + 1), 1.0)
    whole = whole_vectors([message.pk for message in messages] if flow else [], tag)
    if len(whole.ids) == len(messages):
        vectors = whole.vectors[whole.ids.searchsorted([message.pk for message in messages])]
        for place in flow:
            around = vectors[place - _WINDOW : place + _WINDOW]
            alike = around @ around.T
            across = alike[:_WINDOW, _WINDOW:]
            within = (alike.sum() - np.trace(alike) - 2 * across.sum()) / (
                2 * _WINDOW * (_WINDOW - 1)
            )
            flow[place] = float(across.mean() / within) if within > 0 else 1.0
    return flow


def _episode(messages: list[Memory], replaces: list[Product]) -> Proposal:
    said, first = sentences_of(messages), messages[0]
    asks = ASKS if said else 0
    if len(messages) < 2 or not said:
        return Proposal(Kind.EPISODE, _SLIGHT, messages, replaces=replaces, asks_left=asks)
    favour = [
        (1 if sentence.stands_alone else 0.4)
        * (1 if sentence.is_about_speaker else 0.6)
        * (0.5 if is_machine(message) else 1)
        for message, sentence in said
    ]
    chosen = most_telling(said, favour, min(_SENTENCES, len(messages)))
    lines = [attributed(pair[0], pair[1].text) for pair in sorted(chosen, key=said.index)]
    return Proposal(
        Kind.EPISODE,
        subject_of(Kind.EPISODE.value, first.pk),
        sorted(messages, key=lambda message: message != chosen[0][0]),
        "\n".join(lines),
        {"type": first.type, "thread": first.thread, "title": first.title, "at": first.at},
        replaces,
        asks,
    )
