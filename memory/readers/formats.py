"""Handing a file to the reader of its format."""

import errno
import pickle
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import SpooledTemporaryFile

from core import limits
from core.errors import FerneryError
from memory.readers.base import Document, OverLimit, Reading, Record, Unreadable
from memory.readers.chats import is_from_chat
from memory.readers.detection import detect, is_archive

__all__ = ["READERS", "detect", "read_document", "read_inner", "skip_part"]

READERS = {
    "pdf": "pdf",
    "epub": "epub",
    "docx": "word",
    "pptx": "slides",
    "xlsx": "sheets",
    "csv": "delimited",
    "text": "text",
    "markdown": "markdown",
    "html": "html",
    "json": "records",
    "eml": "mail",
    "mbox": "mail",
    "feed": "feed",
    "zip": "archive",
    "chatgpt": "chats.chatgpt",
    "claude": "chats.claude",
    "gemini": "chats.gemini",
    "slack": "chats.slack",
    "audio": "speech",
    "video": "speech",
    "subtitles": "subtitles",
    "image": "image",
}
"""Each format's module. It is imported when needed, as most bring a large library."""

_HELD_BYTES = 8 * 1024**2
_NAMED_FAILURES = 100
_MESSAGE_CHARS = 200


def read_document(document: Document, reading: Reading) -> Iterator[Record]:
    """The records of a file of any format. Whatever is wrong with it raises `Unreadable`."""
    kind = detect(document)
    module = "archive" if is_archive(document, kind) else READERS[kind]
    read = import_module(f"memory.readers.{module}").read
    try:
        yield from read(document, reading)
    except (Unreadable, FerneryError, ImportError):
        raise
    except MemoryError as error:
        raise Unreadable("it takes too much memory to read. Send it in smaller parts.") from error
    except RecursionError as error:
        raise Unreadable("its contents are nested too deeply.") from error
    except Exception as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise
        cause = str(error).replace(str(document.path), "the file")[:_MESSAGE_CHARS]
        raise Unreadable(
            f"it is damaged, and cannot be read as {kind} ({cause or type(error).__name__}). "
            "Save or export it again."
        ) from error


def read_inner(
    path: Path, name: str, parent: Document, reading: Reading, *, encoding: str | None = None
) -> Iterator[Record]:
    """The records of a file inside an archive or an e-mail: all of them, or none and a warning."""
    if parent.depth >= limits.ARCHIVE_NESTING:
        skip_part(name, f"it is nested more than {limits.ARCHIVE_NESTING} deep.", reading)
        return
    document = Document(path, name, encoding=encoding, depth=parent.depth + 1)
    inner = replace(reading, warnings=[], failed_parts=[])
    count = 0
    with SpooledTemporaryFile(_HELD_BYTES, dir=str(reading.folder)) as held:
        try:
            for record in read_document(document, inner):
                if not is_from_chat(record):
                    record.part = f"{name}/{record.part}" if record.part else name
                pickle.dump(record, held)
                count += 1
                reading.progress(document, 0)
        except OverLimit:
            raise
        except Unreadable as error:
            skip_part(name, str(error), reading)
            return
        finally:
            reading.expanded_bytes = inner.expanded_bytes
            reading.expanded_files = inner.expanded_files
        reading.failed_parts += [f"{name}/{part}" for part in inner.failed_parts]
        for warning in inner.warnings:
            reading.warn(f"{name}: {warning.removeprefix(f'{name}: ')}")
        held.seek(0)
        for _ in range(count):
            yield pickle.load(held)


def skip_part(name: str, cause: str, reading: Reading) -> None:
    """Note that a file inside the upload could not be read."""
    reading.failed_parts.append(name)
    named = len(reading.failed_parts) <= _NAMED_FAILURES
    reading.warn(f"{name}: {cause}" if named else "More files than these could not be read.")
