"""Loads what a survey found, and says how each input fared."""

from collections import Counter
from typing import Any

from fernery.cli.output import counted, show, show_json, warn
from fernery.cli.progress import Bars
from fernery.errors import FerneryError
from fernery.ingest.inputs import Input, Survey
from fernery.ingest.sending import Sender, failure
from fernery.jobs import Job, Jobs

_COUNTS = ("added", "updated", "removed", "unchanged")


class Loader:
    """Remembers what it has seen, so that a later survey costs only what differs."""

    def __init__(self, jobs: Jobs, tool: str, options: dict[str, Any], *, as_json: bool) -> None:
        self._jobs, self._tool, self._options, self._as_json = jobs, tool, options, as_json
        self._seen = Survey()
        self.loaded: dict[str, Job] = {}
        """The last job that succeeded, by place."""

    def load(self, found: Survey) -> bool:
        """Whether nothing failed."""
        seen, self._seen = self._seen, found
        inputs = [each for place, each in found.inputs.items() if seen.inputs.get(place) != each]
        skipped = dict(sorted(found.skipped.items() - seen.skipped.items()))
        failures = found.failures.items() - seen.failures.items()
        results = [failure(place, error) for place, error in sorted(failures)]
        if seen.folders and not (inputs or results):
            return True
        for place, reason in skipped.items():
            if reason != "binary":
                warn(f"{place}: skipped, as it is {reason}.")
        for job in results:
            self._tell(job)
        with Bars(len(inputs)) as bars:

            def on_end(item: Input, job: Job) -> None:
                bars.end(item.place)
                results.append(job)
                self._tell(job)
                if job["status"] == "done":
                    self.loaded[item.place] = job

            def on_progress(item: Input, stage: str, share: float) -> None:
                bars.show(item.place, stage, share)

            Sender(self._jobs, self._tool, self._options, on_progress).send_all(inputs, on_end)
        failed = sum(job["status"] != "done" for job in results)
        if self._as_json:
            results.sort(key=lambda job: job["source"])
            show_json({"results": results, "failed": failed, "skipped": len(skipped)})
        elif len(results) != 1 or skipped:
            show(_summary(results, failed=failed, skipped=len(skipped)))
        return not failed

    def erase(self, place: str) -> None:
        job = self.loaded.pop(place)
        source, deleted = job["source"], 0
        try:
            asked = {"source": source, "collection": job["collection"]}
            deleted = self._jobs.call("memory_delete", **asked)["deleted"]
        except FerneryError as error:
            if error.code != "not_found":
                warn(f"{source}: not erased. {error.message}")
                return
        if self._as_json:
            show_json({"source": source, "deleted": deleted})
        else:
            show(f"{source}: {counted(deleted, 'memory', 'memories')} erased")

    def _tell(self, job: Job) -> None:
        source = job["source"]
        for warning in job["warnings"]:
            warn(f"{source}: {warning}")
        if job["status"] != "done":
            error = job["error"] or job["status"]
            warn(error if error.startswith(source) else f"{source}: {error}")
        elif not self._as_json:
            preview = job["report"].get("preview")
            show(f"{source}: {_preview(preview) if preview else _changes(job)}")


def _changes(counts: dict[str, Any]) -> str:
    said = [f"{counts[name]:,} {name}" for name in _COUNTS if counts[name]]
    return ", ".join(said) or "nothing added"


def _preview(preview: dict[str, Any]) -> str:
    lines = [f"would give {counted(preview['memories'], 'memory', 'memories')}"]
    for group in preview["groups"]:
        label = " ".join((group["title"] or group["sample"] or "").split())
        lines.append(f"{group['memories']:>8,}  {(group['first_at'] or '')[:10]:10}  {label[:80]}")
    return "\n".join([*lines, *["       …"] * preview["truncated"]])


def _summary(results: list[Job], *, failed: int, skipped: int) -> str:
    totals: Counter[str] = Counter()
    for job in results:
        totals.update({name: job.get(name, 0) for name in _COUNTS})
    said = [f"{counted(len(results) - failed, 'source')} read: {_changes(totals)}."]
    if failed:
        said.append(f"{failed:,} failed.")
    if skipped:
        said.append(f"{counted(skipped, 'file')} skipped.")
    return " ".join(said)
