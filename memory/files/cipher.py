"""The format of an encrypted file. Any part can be read, and checked, without the rest.

    header   the mark (8 bytes), the version (1), the key's id (8), a random salt (32)
    blocks   64 KiB each and the last perhaps less, under AES-256-GCM with a tag of 16 bytes

Each file has its own key, derived from the server's, the header and the file's name. A block's
nonce is its number and whether it is the last. So no block can be changed, moved or cut off, and
no file put in another's place, unnoticed.
"""

import io
import os
from collections.abc import Callable, Sequence
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from core.errors import FerneryError, Unavailable

MARK = b"\x89FERNERY"
BLOCK_BYTES = 64 * 1024

_ESCAPED = MARK + b"\0"
"""Goes before a plain file that itself begins with the mark."""
_ENCRYPTED = MARK + b"\1"
_ID_BYTES, _SALT_BYTES, _TAG_BYTES = 8, 32, 16
HEADER_BYTES = len(_ENCRYPTED) + _ID_BYTES + _SALT_BYTES
_SEALED_BYTES = BLOCK_BYTES + _TAG_BYTES


def key_id(key: bytes) -> bytes:
    return HKDF(SHA256(), _ID_BYTES, None, b"fernery file key id").derive(key)


def is_under(header: bytes, key: bytes | None) -> bool:
    """Whether a stored file that begins so is encrypted with this key; for None, with none."""
    if key is None:
        return header.startswith(_ESCAPED) or not header.startswith(MARK)
    return header.startswith(_ENCRYPTED + key_id(key))


def to_stored(plain: IO[bytes], name: str, key: bytes | None) -> IO[bytes]:
    """What to store for a file, made as it is read."""
    size = plain.seek(0, io.SEEK_END)
    if key is None:
        if _read(plain, 0, len(MARK)) != MARK:
            plain.seek(0)
            return plain
        return _View.of(_ESCAPED, size, BLOCK_BYTES, lambda n: _block(plain, 0, n, BLOCK_BYTES))
    header = _ENCRYPTED + key_id(key) + os.urandom(_SALT_BYTES)
    cipher, count = _cipher(key, header, name), _count(size, BLOCK_BYTES)

    def seal(number: int) -> bytes:
        return cipher.encrypt(_nonce(number, count), _block(plain, 0, number, BLOCK_BYTES), None)

    return _View.of(header, size + count * _TAG_BYTES, _SEALED_BYTES, seal)


def from_stored(stored: IO[bytes], name: str, keys: Sequence[bytes]) -> IO[bytes]:
    """The file's own bytes. Closing them closes `stored`."""
    size = stored.seek(0, io.SEEK_END)
    header = _read(stored, 0, HEADER_BYTES)
    if not header.startswith(MARK):
        stored.seek(0)
        return stored
    if header.startswith(_ESCAPED):
        skip = len(_ESCAPED)
        return _View.of(
            b"", size - skip, BLOCK_BYTES, lambda n: _block(stored, skip, n, BLOCK_BYTES), stored
        )
    size -= HEADER_BYTES
    count = _count(size, _SEALED_BYTES)
    if size - (count - 1) * _SEALED_BYTES < _TAG_BYTES:
        raise _damaged()
    cipher = _cipher(_key_for(header, keys), header, name)

    def unseal(number: int) -> bytes:
        sealed = _block(stored, HEADER_BYTES, number, _SEALED_BYTES)
        try:
            return cipher.decrypt(_nonce(number, count), sealed, None)
        except InvalidTag:
            raise _damaged() from None

    if size % _SEALED_BYTES == _TAG_BYTES:
        unseal(count - 1)  # No read would reach an empty last block, so none would notice a cut.
    return _View.of(b"", size - count * _TAG_BYTES, BLOCK_BYTES, unseal, stored)


def _key_for(header: bytes, keys: Sequence[bytes]) -> bytes:
    if not header.startswith(_ENCRYPTED):
        raise Unavailable("This file was encrypted by a newer Fernery. Upgrade the server.")
    for key in keys:
        if is_under(header, key):
            return key
    wanted = header[len(_ENCRYPTED) :][:_ID_BYTES].hex()
    lack = "does not hold that key" if keys else "is not set"
    raise Unavailable(
        f"This file is encrypted with the key whose id is {wanted}, and the server's "
        f"FERNERY_FILE_KEYS {lack}. Its operator must put the key back."
    )


def _damaged() -> FerneryError:
    return FerneryError(
        "This encrypted file was damaged, cut short or moved in storage. Restore it from a backup."
    )


def _cipher(key: bytes, header: bytes, name: str) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, header, b"fernery file " + name.encode()).derive(key))


def _nonce(number: int, count: int) -> bytes:
    return number.to_bytes(11) + bytes([number == count - 1])


def _count(size: int, block_bytes: int) -> int:
    return max(1, -(-size // block_bytes))


def _block(file: IO[bytes], skip: int, number: int, block_bytes: int) -> bytes:
    return _read(file, skip + number * block_bytes, block_bytes)


def _read(file: IO[bytes], start: int, count: int) -> bytes:
    file.seek(start)
    data = b""
    while len(data) < count and (more := file.read(count - len(data))):
        data += more
    return data


class _View(io.RawIOBase):
    """A head, then `size` bytes in blocks that are made when they are asked for."""

    def __init__(
        self,
        head: bytes,
        size: int,
        block_bytes: int,
        make: Callable[[int], bytes],
        owned: IO[bytes] | None = None,
    ) -> None:
        self._head, self._block_bytes, self._make, self._owned = head, block_bytes, make, owned
        self._size, self._position = len(head) + size, 0
        self._held = (-1, b"")

    @classmethod
    def of(cls, *arguments: Any) -> IO[bytes]:
        return io.BufferedReader(cls(*arguments))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if self._position < len(self._head):
            block, start = self._head, self._position
        else:
            number, start = divmod(self._position - len(self._head), self._block_bytes)
            if self._held[0] != number:
                self._held = (number, self._make(number))
            block = self._held[1]
        data = block[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if self._owned is not None:
            self._owned.close()
        super().close()
