"""A backup's file: a zip whose members are each checked, and with a passphrase encrypted.

format.json   the format's version, and the salt of the passphrase; never encrypted
manifest      JSON: when it was made, the migrations, and each part's member, size and SHA-256
0, 1, 2 ...   the parts, numbered so that the list of members says nothing of them
"""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from config import environment
from config.server.console import StartError
from core.errors import FerneryError, Unavailable
from memory.files import cipher

VERSION = 1
DATABASE, SECRET, FILES = "database", "secret", "files/"
_FORMAT, _MANIFEST = "format.json", "manifest"


def _key(salt: str) -> bytes:
    if not (passphrase := environment.text("BACKUP_PASSPHRASE")):
        raise StartError("This backup is encrypted. Set FERNERY_BACKUP_PASSPHRASE.")
    cost = {"n": 2**17, "r": 8, "p": 1, "maxmem": 2**28, "dklen": 32}
    return hashlib.scrypt(os.fsencode(passphrase), salt=bytes.fromhex(salt), **cost)


def digest_of(file: IO[bytes]) -> tuple[int, str]:
    """Its size and its SHA-256."""
    digest, size = hashlib.sha256(), 0
    while block := file.read(1 << 20):
        digest.update(block)
        size += len(block)
    return size, digest.hexdigest()


class Writer:
    def __init__(self, zipped: ZipFile) -> None:
        salt = os.urandom(16).hex() if environment.text("BACKUP_PASSPHRASE") else None
        self._zip, self._key = zipped, _key(salt) if salt else None
        self.parts: dict[str, dict[str, Any]] = {}
        zipped.writestr(_FORMAT, json.dumps({"fernery_backup": VERSION, "salt": salt}))

    def add(self, name: str, file: IO[bytes]) -> None:
        size, digest = digest_of(file)
        member = str(len(self._zip.filelist) - 1)
        self._write(member, file)
        self.parts[name] = {"member": member, "size": size, "sha256": digest}

    def finish(self, **about: Any) -> None:
        self._write(_MANIFEST, BytesIO(json.dumps(about | {"parts": self.parts}).encode()))

    def _write(self, member: str, file: IO[bytes]) -> None:
        with self._zip.open(member, "w", force_zip64=True) as target:
            copyfileobj(cipher.to_stored(file, member, self._key), target, 1 << 20)


class Archive:
    """Opening it reads the manifest. `check` reads all the rest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._damage("it is no backup of Fernery's, or was cut short"):
            self._zip = ZipFile(path)
            told = json.loads(self._zip.read(_FORMAT))
            if told["fernery_backup"] > VERSION:
                raise StartError(f"{path} was made by a newer release. Upgrade Fernery.")
            self._keys = [_key(told["salt"])] if told["salt"] else []
        with self._damage("its manifest is damaged"), self._open(_MANIFEST) as file:
            self.about: dict[str, Any] = json.load(file)
            self.parts: dict[str, dict[str, Any]] = self.about["parts"]

    def close(self) -> None:
        self._zip.close()

    def check(self) -> None:
        for name, part in self.parts.items():
            with self._damage(f"its part {name} is damaged"), self.open(name) as file:
                if digest_of(file) != (part["size"], part["sha256"]):
                    raise ValueError(name)

    def open(self, name: str) -> IO[bytes]:
        return self._open(self.parts[name]["member"])

    def _open(self, member: str) -> IO[bytes]:
        try:
            return cipher.from_stored(self._zip.open(member), member, self._keys)
        except Unavailable:
            raise StartError(f"FERNERY_BACKUP_PASSPHRASE does not open {self.path}.") from None

    @contextmanager
    def _damage(self, what: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StartError(f"Cannot read {self.path}: {error.strerror or error}.") from None
        except (BadZipFile, EOFError, ValueError, LookupError, TypeError, FerneryError):
            raise StartError(f"Cannot use {self.path}: {what}. Nothing was changed.") from None
