"""Files in S3, or in a service that speaks its protocol. Imported only when one is set."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

from core.errors import Unavailable
from memory.files.encrypting import Encrypting


@contextmanager
def _bucket_failures() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        # The whole message may hold the bucket's address, which is not the caller's to know.
        answered = isinstance(error, ClientError)
        cause = error.response["Error"].get("Code") if answered else type(error).__name__
        raise Unavailable(
            f"The S3 bucket that holds files cannot be used ({cause}). Try again shortly; "
            "if it lasts, the server's FERNERY_S3_* settings need checking."
        ) from error


class BucketStorage(Encrypting, S3Storage):
    def __init__(self, **options: Any) -> None:
        config = Config(
            connect_timeout=3,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=32,
            # Many compatible services have no host name for a bucket, and refuse newer checksums.
            s3={"addressing_style": "path" if options.get("endpoint_url") else "auto"},
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        one_by_one = TransferConfig(use_threads=False)
        super().__init__(client_config=config, transfer_config=one_by_one, **options)

    @cached_property
    def connection(self) -> Any:
        """One for all threads: it is slow to make, and each page request has a new thread."""
        return super().connection

    @_bucket_failures()
    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        stored = super()._open(name, mode).obj
        return File(io.BufferedReader(_Download(stored)), name)

    _save = _bucket_failures()(S3Storage._save)
    delete = _bucket_failures()(S3Storage.delete)
    exists = _bucket_failures()(S3Storage.exists)
    listdir = _bucket_failures()(S3Storage.listdir)
    size = _bucket_failures()(S3Storage.size)
    get_modified_time = _bucket_failures()(S3Storage.get_modified_time)


class _Download(io.RawIOBase):
    """Reads from where it is asked to. The library's own file first fetches the whole object."""

    def __init__(self, stored: Any) -> None:
        self._object = stored
        self._body: Any = None
        self._position = 0
        self.size: int = stored.content_length

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = max(0, offset + (0, self._position, self.size)[whence])
        if position != self._position:
            self._hang_up()
            self._position = position
        return position

    @_bucket_failures()
    def readinto(self, buffer: Any) -> int:
        if self._position >= self.size:
            return 0
        if self._body is None:
            self._body = self._object.get(Range=f"bytes={self._position}-")["Body"]
        data = self._body.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _hang_up(self) -> None:
        if self._body is not None:
            self._body.close()
            self._body = None
