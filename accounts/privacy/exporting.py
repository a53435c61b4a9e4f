"""Export everything: one zip, made by a job that no key sees, and fetched when signed in."""

import json
import shutil
from collections.abc import Callable, Iterable
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.text import slugify

from accounts.models import User
from core import hooks, limits
from core.audit import audit
from core.caller import Caller
from core.errors import Forbidden, NotFound
from core.holdings import Document, Exported, Quoted, Records
from core.uploads import file_name
from memory import sql
from memory.bundles.arguments import ExportArguments
from memory.bundles.exporting import keep_result, progress_aside, select
from memory.bundles.packing import TOO_LARGE, write_bundle
from memory.bundles.paths import distinct_name
from memory.bundles.results import wait_for_erasures
from memory.files.blobs import open_blob
from memory.jobs.files import RESULT, erase_jobs
from memory.jobs.queue import start_job
from memory.jobs.turn import Turn
from memory.models import UNFINISHED, Attachment, Job, Space

_WHOLE = ExportArguments(format="bundle", media=True, wait=0)


def exports_of(user: User) -> QuerySet[Job]:
    return Job.objects.filter(space=user.space_id, kind=Job.Kind.ACCOUNT).order_by("-pk")


@transaction.atomic
def start_export(*, user: User, request: HttpRequest | None = None) -> Job:
    """It replaces the last one. While one is being made, that one is the answer."""
    if not User.objects.filter(pk=user.pk, is_active=True).select_for_update(no_key=True):
        raise Forbidden("This account is closed.")
    if under_way := exports_of(user).filter(status__in=UNFINISHED).first():
        return under_way
    erase_jobs(exports_of(user))
    audit("export.everything_started", user_id=user.pk, request=request)
    return start_job(
        caller=Caller(user.space.ref),
        kind=Job.Kind.ACCOUNT,
        name=f"fernery-account-{timezone.now().date().isoformat()}.zip",
        collection=None,
        options={},
    )


def run_export(turn: Turn) -> None:
    job, path = turn.job, turn.folder / RESULT
    user = User.objects.get(space=job.space_id)
    spaces = hooks.spaces_of(user.pk)
    parts = [part for give in hooks.account_exporting for part in give(user.pk)]
    # Declared before anything is read, so that an erasure in any of them ends this export.
    quoted = {part.space_id for part in parts if isinstance(part, Quoted)}
    job.reads = sorted(quoted | {space.pk for space in spaces})
    turn.row.update(reads=job.reads)
    for pk in job.reads:
        wait_for_erasures(pk)
    count, taken = 0, dict[str, int]()
    with ZipFile(path, "w", ZIP_DEFLATED) as archive, progress_aside(turn) as advance:
        for done, space in enumerate(spaces):
            name = distinct_name(slugify(space.name, allow_unicode=True)[:60] or "space", taken)

            def within(share: float, done: int = done) -> None:
                advance((done + share) / (len(spaces) + 1))

            count += _write_space(turn, archive, f"spaces/{name}", space.pk, within)
        _write_parts(turn, archive, parts)
        about = {"user": user, "at": timezone.now(), "warnings": job.warnings}
        archive.writestr("README.txt", render_to_string("privacy/export_readme.txt", about))
    job.report = {"count": count, "spaces": len(spaces), "size": path.stat().st_size}
    keep_result(turn, path)


def _write_space(
    turn: Turn, archive: ZipFile, name: str, pk: int, advance: Callable[[float], None]
) -> int:
    with sql.snapshot(), sql.free_plans():
        if not (space := Space.objects.filter(pk=pk).first()):
            return 0
        selection = select(Caller(space.ref), _WHOLE, advance, _unless_about_size(turn))
        with archive.open(_uncompressed(f"{name}.json.gz"), "w", force_zip64=True) as file:
            write_bundle(selection, file)
        large = Attachment.objects.filter(
            blob__space=pk, blob__stored=True, blob__size__gt=limits.BUNDLED_FILE_BYTES
        )
        for each in large.select_related("blob").order_by("blob").distinct("blob"):
            advance(0)
            entry = _uncompressed(f"{name}/{each.blob.sha256}/{file_name(each.name)}")
            try:
                with open_blob(each.blob) as kept, archive.open(entry, "w", force_zip64=True) as to:
                    shutil.copyfileobj(kept, to)
            except NotFound:
                turn.warn(f"The file {each.blob.sha256} is missing.")
        return len(selection.pks)


def _unless_about_size(turn: Turn) -> Callable[[str], None]:
    """Files too large for a bundle lie beside it here, so nothing is missing."""
    return lambda text: None if text == TOO_LARGE else turn.warn(text)


def _write_parts(turn: Turn, archive: ZipFile, parts: Iterable[Exported]) -> None:
    for part in parts:
        turn.check()
        if isinstance(part, Document):
            archive.writestr(part.path, part.data)
        elif isinstance(part, Records):
            with archive.open(f"{part.name}.json", "w", force_zip64=True) as file:
                file.write(b"[")
                for index, row in enumerate(part.rows):
                    text = json.dumps(dict(row), cls=DjangoJSONEncoder, ensure_ascii=False)
                    file.write((b",\n" if index else b"\n") + text.encode(errors="replace"))
                file.write(b"\n]\n")


def _uncompressed(name: str) -> ZipInfo:
    entry = ZipInfo(name, timezone.now().timetuple()[:6])
    entry.external_attr = 0o600 << 16
    return entry
