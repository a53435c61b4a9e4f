"""The account's Use tab."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core import llm
from core.caller import Caller
from core.pages import page
from operations.use import reading, recording
from operations.use.charts import Chart, Line, as_bytes, colours_for

PERIODS = {"7": "7 days", "30": "30 days", "90": "90 days", "365": "Year"}
GROUPINGS = {"agent": "By agent", "key": "By key"}


@require_safe
@page
def use(request: HttpRequest, caller: Caller) -> HttpResponse:
    assert caller.user_id is not None
    period = given if (given := request.GET.get("days", "")) in PERIODS else "30"
    by = given if (given := request.GET.get("by", "")) in GROUPINGS else "agent"
    recording.record_use()
    recording.measure(caller.user_id)
    charts = _charts(caller.user_id, int(period), by)
    context = {
        "charts": charts if any(chart.lines for chart in charts) else [],
        "periods": PERIODS,
        "period": period,
        "groupings": GROUPINGS,
        "by": by,
    }
    return render(request, "account/use.html", context)


def _charts(user_id: int, count: int, by: str) -> list[Chart]:
    days = reading.last_days(count)
    done, held = reading.flows(user_id, days, by=by), reading.levels(user_id, days)
    failed = sum(map(sum, done.pop("failed").values()))
    agents = reading.agent_names(user_id)
    if by == "agent":
        doers = holders = (agents, colours_for(*done.values(), *held.values()))
    else:
        doers = (reading.key_names(user_id), colours_for(*done.values()))
        holders = (agents, colours_for(*held.values()))

    def lines(name: str) -> list[Line]:
        series, (names, colours) = (done[name], doers) if name in done else (held[name], holders)
        shown = [who for who in colours if any(series.get(who, ()))]
        return [Line(names.of(who), colours[who], series[who]) for who in shown]

    shared = " By agent, since keys share a space." if by == "key" else ""
    return [
        Chart(
            "calls",
            "Calls",
            days,
            lines("calls"),
            note=f"Tool calls by REST, MCP and chat. {failed:,} gave an error.",
            empty="No call in these days.",
        ),
        Chart(
            "written",
            "Memories written",
            days,
            lines("written"),
            note="Added or corrected by a call or a page. Files and imports are not in this.",
            empty="None written in these days.",
        ),
        Chart(
            "memories",
            "Memories held",
            days,
            lines("memories"),
            is_level=True,
            note=f"Of any status, earlier versions too.{shared}",
            empty="No memories yet.",
        ),
        Chart(
            "storage",
            "Storage",
            days,
            lines("storage"),
            is_level=True,
            write=as_bytes,
            note=f"Text and attached files, without the index.{shared}",
            empty="Nothing stored yet.",
        ),
        Chart(
            "tokens",
            "Model tokens",
            days,
            lines("tokens"),
            note="For answers, chat and upkeep. Recall uses none.",
            empty="None in these days." if llm.is_configured() else "No language model is set up.",
        ),
    ]
