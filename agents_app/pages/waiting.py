"""What waits for the owner of agents: open offers, and refusals that would be made again."""

from collections.abc import Iterator

from django.urls import reverse

from agents_app.services.offers import open_offers
from agents_app.wire.standing import StandingRefusal, standing_refusals
from core.caller import Caller
from core.pages import EXAMPLES_SHOWN, Example, Matter
from memory.rendering import one_line

_CHARS = 160


def offers(caller: Caller) -> Iterator[Matter]:
    waiting = open_offers(caller.user_id)
    if not (count := waiting.count()):
        return
    url = reverse("offers")
    examples = [
        Example(
            text=f"From {each.sender.name}: {one_line(each.memory.text[:_CHARS])}",
            url=f"{url}#offer-{each.uid}",
            where=each.recipient.name,
            at=each.created_at,
        )
        for each in waiting[:EXAMPLES_SHOWN]
    ]
    yield Matter(title="Open offers", icon="inbox", count=count, url=url, examples=examples)


def refusals(caller: Caller) -> Iterator[Matter]:
    if caller.user_id is None or not (standing := standing_refusals(caller.user_id)):
        return
    on_the_wire = f"{reverse('wire')}?outcome=refused"
    examples = [_example(each, on_the_wire) for each in standing[:EXAMPLES_SHOWN]]
    yield Matter(
        title="Refused calls", icon="ban", count=len(standing), url=on_the_wire, examples=examples
    )


def _example(refusal: StandingRefusal, on_the_wire: str) -> Example:
    why, holder = refusal.obstacle
    times = f" ({refusal.times:,} times)" if refusal.times > 1 else ""
    return Example(
        text=f"{refusal.action}: {why}{times}",
        url=reverse("agent", args=[holder.uid]) if holder else on_the_wire,
        where=refusal.agent.name,
        at=refusal.at,
    )
