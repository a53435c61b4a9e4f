"""Where files are kept: a private folder, or the bucket that the settings name."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from django.core.files import File
from django.core.files.storage import FileSystemStorage, storages

from core.errors import Unavailable
from memory.files.encrypting import Encrypting

DRAFTS = "drafts"
"""Where a file lies on disk until it is whole."""


def file_storage() -> Encrypting:
    """Saving replaces a file whole or not at all. A failing disk or bucket is `Unavailable`."""
    return cast(Encrypting, storages["default"])


def list_folder(folder: str) -> tuple[list[str], list[str]]:
    """The folders and files in a folder. As in a bucket, a missing one is empty."""
    try:
        return file_storage().listdir(folder)
    except FileNotFoundError:
        return [], []


def walk_folder(folder: str) -> Iterator[str]:
    folders, files = list_folder(folder)
    yield from (f"{folder}/{name}" for name in files)
    for name in folders:
        yield from walk_folder(f"{folder}/{name}")


def delete_folder(folder: str) -> None:
    storage = file_storage()
    folders, files = list_folder(folder)
    for name in folders:
        delete_folder(f"{folder}/{name}")
    for name in files:
        storage.delete(f"{folder}/{name}")
    if isinstance(storage, DiskStorage):
        # A file that has just arrived keeps its folder.
        with suppress(OSError):
            Path(storage.path(folder)).rmdir()


@contextmanager
def _disk_failures() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except OSError as error:
        raise Unavailable(
            f"The server's disk cannot be used for files: {error.strerror}. "
            "Try again once its operator has put that right."
        ) from error


class DiskStorage(Encrypting, FileSystemStorage):
    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    @_disk_failures()
    def _save(self, name: str, content: "File[Any]") -> str:
        target, draft = Path(self.path(name)), Path(self.path(f"{DRAFTS}/{secrets.token_hex(16)}"))
        Path(self.location).mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.parent.mkdir(exist_ok=True)
        draft.touch(mode=0o600)
        try:
            with draft.open("wb") as stream:
                stream.writelines(content.chunks())
                stream.flush()
                os.fsync(stream.fileno())
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        # A row will say that the file exists, so its name must outlast a power cut too.
        sync_folder(target.parent)
        sync_folder(target.parent.parent)
        return name

    @_disk_failures()
    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        return File(Path(self.path(name)).open(mode))

    @_disk_failures()
    def delete(self, name: str) -> None:
        super().delete(name)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
