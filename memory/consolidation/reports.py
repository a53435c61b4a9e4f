"""A run as callers are shown it. Texts are looked up now, so an erased one is not shown."""

from typing import Any

from django.db.models.functions import Left
from django.utils.text import Truncator

from core.caller import Caller
from core.registry import Reply
from memory.jobs.shapes import JobData, job_data, job_reply
from memory.models import UNFINISHED, Job, JobStatus, Memory
from memory.rendering import counted, one_line

_SHOWN_CHARS = 240
_CHANGES_IN_TEXT = 30
_PLURALS = {"summary": "summaries"}


def run_reply(caller: Caller, job: Job) -> Reply[JobData]:
    data = job_data(job)
    changes = _with_texts(caller, job.report.get("changes", []))
    if changes:
        data["report"] = job.report | {"changes": changes}
    if job.status in UNFINISHED:
        where = f"{job.stage or job.status}, {job.progress:.0%}"
        return Reply(f"Upkeep: {where}. Call memory_maintain with the id {job.uid}.", data)
    if job.status != JobStatus.DONE:
        return Reply(job_reply(job).text, data)
    lines = [f"{outcome(job)} (run {job.uid})", *map(one_line, job.warnings)]
    lines += [_line(change) for change in changes[:_CHANGES_IN_TEXT]]
    return Reply("\n".join(lines), data)


def outcome(job: Job) -> str:
    """What a finished run did, in a sentence or two."""
    report = job.report
    if "undid" in report:
        kept = f" {report['kept']:,} that you pinned or edited stayed." if report["kept"] else ""
        return f"Removed {counted(report['removed'])} and restored {report['restored']:,}.{kept}"
    is_dry = report["dry_run"]
    made = ", ".join(
        counted(n, kind, _PLURALS.get(kind, f"{kind}s"))
        for kind, n in sorted(report["made"].items())
    )
    calls = sum(report["model_calls"].values())
    deeds = [
        ("make", "Made", made),
        ("retire", "Retired", report["retired"] and f"{report['retired']:,} out of date"),
        ("archive", "Archived", report["archived"] and counted(report["archived"])),
        ("ask", "Asked", calls and f"the language model {counted(calls, 'time', 'times')}"),
    ]
    told = [f"{f'Would {do}' if is_dry else did} {what}." for do, did, what in deeds if what]
    if left := ", ".join(f"{what} {count:,}" for what, count in report["left_over"].items()):
        told.append(f"Left for a later run: {left}.")
    return " ".join(told) or "Nothing to do."


def _with_texts(caller: Caller, changes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What a dry run would make is shown by its most telling origin."""
    uids = [change["id"] or change["from"][0] for change in changes]
    memories = Memory.objects.filter(space=caller.space.pk, uid__in=uids)
    if caller.collection:
        memories = memories.filter(collection__name=caller.collection)
    found = memories.values_list("uid", "title", Left("text", 2 * _SHOWN_CHARS))
    texts = {
        uid: Truncator(one_line(f"{title}: {text}" if title else text)).chars(_SHOWN_CHARS)
        for uid, title, text in found
    }
    return [change | {"text": texts.get(uid)} for change, uid in zip(changes, uids, strict=True)]


def _line(change: dict[str, Any]) -> str:
    text = change["text"] or "(since erased)"
    if change["id"]:
        return f"- {change['action']} {change['kind']}: {text} (id {change['id']})"
    return f"- {change['kind']} from {counted(change['origins'])}, such as: {text}"
