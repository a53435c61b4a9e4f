"""What waits for a person who installed something: rules, updates, and changes that failed."""

from collections.abc import Callable, Iterator
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from core.caller import Caller
from core.pages import EXAMPLES_SHOWN, Example, Matter
from marketplace.installing.finding import installations_of, outdated
from marketplace.models import Installation
from memory.models import JobStatus
from memory.rendering import counted


def matters(caller: Caller) -> Iterator[Matter]:
    if not Installation.objects.filter(user=caller.user_id or 0).exists():
        return
    mine = installations_of(caller.user_id)
    yield _matter(
        mine.filter(waiting__gt=0),
        ("Rules to review", "shield-check", "installation_review"),
        lambda each: counted(each.waiting, "rule", "rules"),
    )
    yield _matter(
        outdated(mine),
        ("Updates to what you installed", "circle-arrow-up", "installation_update"),
        lambda each: f"version {each.offered} is out",
    )
    yield _matter(
        mine.filter(job__status=JobStatus.FAILED),
        ("Installations that failed", "circle-alert", "installation"),
        lambda each: each.job.error,
    )


def _matter(
    found: QuerySet[Installation], heading: tuple[str, str, str], say: Callable[[Any], str]
) -> Matter:
    title, icon, route = heading
    examples = [
        Example(
            text=f"{each.title}: {say(each)}",
            url=reverse(route, args=[each.uid]),
            where=agent.name if (agent := getattr(each.space, "agent", None)) else "",
        )
        for each in found[:EXAMPLES_SHOWN]
    ]
    count = found.count() if len(examples) == EXAMPLES_SHOWN else len(examples)
    return Matter(
        title=title, icon=icon, count=count, url=reverse("installations"), examples=examples
    )
