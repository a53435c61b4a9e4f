"""The files that a caller gives with a memory."""

from collections.abc import Sequence

from core import limits
from core.caller import Caller
from core.errors import Forbidden, TooLarge
from memory.arguments import GivenFile, MemoryFields
from memory.files.attachments import NamedBlob, attach, files_of, find_attachment
from memory.files.blobs import put_blob


def store_given(caller: Caller, memories: Sequence[MemoryFields]) -> list[list[NamedBlob] | None]:
    """Store each memory's files, ahead of the write. None for one that omits the argument."""
    given = [each for memory in memories for each in memory.attachments or ()]
    kept: dict[str | None, NamedBlob] = {
        each.id: _kept(caller, each.id) for each in given if each.id
    }
    uploads = {each.data.sha256: each.data for each in given if each.data}
    # One order for all, since a transaction around the call would hold each row until it ends.
    blobs = {sha256: put_blob(caller.space.pk, uploads[sha256]) for sha256 in sorted(uploads)}

    def named(file: GivenFile) -> NamedBlob:
        if file.data is None:
            return kept[file.id]
        return blobs[file.data.sha256], file.filename or file.data.name or ""

    return [
        [named(each) for each in memory.attachments or ()]
        if "attachments" in memory.model_fields_set
        else None
        for memory in memories
    ]


def attach_more(memory_pk: int, files: Sequence[NamedBlob]) -> None:
    if attach(memory_pk, files) and len(files_of(memory_pk)) > limits.ATTACHMENTS:
        raise TooLarge(
            f"That memory is already known, and may carry at most {limits.ATTACHMENTS} files. "
            "Remove some with memory_update, or attach these to another."
        )


def _kept(caller: Caller, uid: str) -> NamedBlob:
    attachment = find_attachment(caller, uid)
    if attachment.blob.space_id != caller.space.pk:
        raise Forbidden("That attachment is in another space. Download it, and send its data.")
    return attachment.blob, attachment.name
