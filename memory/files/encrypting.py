"""Encrypting files on their way into storage, with the first of `FERNERY_FILE_KEYS`."""

from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage

from memory.files import cipher


def current_key() -> bytes | None:
    return next(iter(settings.FILE_KEYS), None)


class Encrypting(Storage):
    """Each file says how it is stored, so plain ones and those of older keys go on opening."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        assert name is not None
        return self._store(name, content, current_key())

    def open(self, name: str, mode: str = "rb") -> "File[Any]":
        stored = super().open(name, mode)
        try:
            return File(cipher.from_stored(stored.file or stored, name, settings.FILE_KEYS), name)
        except BaseException:
            stored.close()
            raise

    def open_as_stored(self, name: str) -> "File[Any]":
        """For a backup, in which an encrypted file stays so."""
        return super().open(name)

    def save_as_stored(self, name: str, content: IO[bytes]) -> None:
        super().save(name, File(content, name))

    def rewrite(self, name: str, key: bytes | None) -> bool:
        """Store a file under this key, or under none. False if it already was."""
        with super().open(name) as stored:
            if cipher.is_under(stored.read(cipher.HEADER_BYTES), key):
                return False
        with self.open(name) as plain:
            self._store(name, plain, key)
        return True

    def _store(self, name: str, content: IO[bytes], key: bytes | None) -> str:
        stored = cipher.to_stored(content, name, key)
        return super().save(name, stored if stored is content else File(stored, name))
