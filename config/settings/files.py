"""Where attachments and the files of jobs are kept."""

from typing import Any

from config import environment
from config.folder import DataFolder

_files: dict[str, Any] = {
    "BACKEND": "memory.files.storage.DiskStorage",
    "OPTIONS": {"location": DataFolder.from_environment().path / "files"},
}
_bucket = {
    "bucket_name": environment.text("S3_BUCKET"),
    "endpoint_url": environment.http_url("S3_ENDPOINT"),
    "region_name": environment.text("S3_REGION"),
    "access_key": environment.text("S3_ACCESS_KEY"),
    "secret_key": environment.text("S3_SECRET_KEY"),
    "location": environment.text("S3_PREFIX").strip("/"),
}
if any(_bucket.values()):
    if not _bucket["bucket_name"] or "/" in _bucket["bucket_name"]:
        raise environment.BadSetting("S3_BUCKET", "must be a bucket's bare name, to use S3")
    if bool(_bucket["access_key"]) != bool(_bucket["secret_key"]):
        raise environment.BadSetting("S3_ACCESS_KEY", "and FERNERY_S3_SECRET_KEY go together")
    _files = {
        "BACKEND": "memory.files.bucket.BucketStorage",
        "OPTIONS": {name: value for name, value in _bucket.items() if value},
    }

STORAGES = {
    "default": _files,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
