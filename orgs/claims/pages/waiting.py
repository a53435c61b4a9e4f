"""What waits for a person. It shows no claim that they might be asked to verify."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone

from core.caller import Caller
from core.pages import EXAMPLES_SHOWN, Example, Matter
from orgs import reach
from orgs.claims import asking, verifying
from orgs.models import Claim, Evidence, Verification


def matters(caller: Caller) -> Iterator[Matter]:
    """The same few queries for any number of organisations."""
    standings = [s for s in reach.standings(caller) if s.writes] if caller.organisations else []
    if not standings:
        return
    orgs = {each.organisation.pk: each.organisation for each in standings}

    def matter(title: str, icon: str, route: str, rows: list[tuple[int, str, str]]) -> Matter:
        """A row is an organisation, a text, and the id of its own page if it has one."""
        pages = {"org_questions": "org_question", "org_claims": "org_claim"}
        examples = [
            Example(
                text=text,
                url=reverse(pages.get(route, route), args=[orgs[pk].uid, *filter(None, [uid])]),
                where=orgs[pk].name,
            )
            for pk, text, uid in rows[:EXAMPLES_SHOWN]
        ]
        url = reverse(route, args=[orgs[rows[0][0]].uid]) if rows else ""
        return Matter(title=title, icon=icon, count=len(rows), url=url, examples=examples)

    asked = reduce(or_, map(asking.awaiting, standings))
    questions = asked.values_list("question__organisation", "question__text", "question__uid")
    yield matter("Questions to your department", "inbox", "org_questions", list(questions))

    waiting = Verification.objects.filter(
        verifier=caller.user_id, claim__organisation__in=orgs, state=Verification.State.WAITING
    )
    rows = [(*row, "") for row in waiting.values_list("claim__organisation", "question")]
    yield matter("Requests to verify", "badge-check", "org_verification", rows)

    unsure = reduce(or_, map(verifying.to_judge, standings)).filter(requester=caller.user_id)
    rows = [(*row, "") for row in unsure.values_list("claim__organisation", "question")]
    yield matter("Verifiers' answers to judge", "scale", "org_verification", rows)

    spaces = {pk for each in standings for pk in each.space_ids}
    unretracted = Evidence.objects.filter(claim=OuterRef("pk"), root__fell=None)
    due = Claim.objects.filter(
        Exists(unretracted),
        made_by=caller.user_id,
        space__in=spaces,
        held=None,
        due_at__lte=timezone.now(),
    )
    # These are the person's own words, which nobody can ask them to verify.
    predictions = list(due.order_by("due_at").values_list("organisation", "text", "uid"))
    yield matter("Predictions that are due", "calendar-clock", "org_claims", predictions)
