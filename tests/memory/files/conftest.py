import pytest

from tests.fakes.s3 import FakeBucket


def _store_in(settings, backend, **options):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": backend, "OPTIONS": options}}


@pytest.fixture(autouse=True)
def disk(settings, tmp_path, hashed):
    _store_in(settings, "memory.files.storage.DiskStorage", location=tmp_path / "files")
    return tmp_path / "files"


@pytest.fixture
def bucket(settings, disk, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with FakeBucket() as fake:
        _store_in(
            settings,
            "memory.files.bucket.BucketStorage",
            bucket_name=fake.name,
            endpoint_url=fake.url,
            access_key=fake.access_key,
            secret_key="test-secret",
            location="fernery",
        )
        yield fake


@pytest.fixture(params=["disk", "bucket"])
def either_storage(request):
    request.getfixturevalue(request.param)


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    """Leaving `with committed():` does what a commit would."""
    return lambda: django_capture_on_commit_callbacks(execute=True)
