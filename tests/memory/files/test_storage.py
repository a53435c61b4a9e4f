import errno
import os
import random
import runpy
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.base import ContentFile
from django.db import transaction

from config.environment import BadSetting
from core.errors import Conflict, Unavailable
from core.uploads import Upload
from memory.files import sweeping
from memory.files.attachments import attach
from memory.files.blobs import blob_name, open_blob, put_blob
from memory.files.storage import file_storage
from memory.files.thumbnails import thumbnail
from memory.models import Attachment, Blob, ImageVector, Memory, Space
from memory.writing.deleting import delete_space
from tests.memory.files.helpers import add, attached, download, given, picture, stored_files
from tests.support.memory import at_once


def put(person, data):
    return put_blob(person.caller.space.pk, Upload(BytesIO(data)))


def test_a_file_goes_with_the_last_memory_that_carries_it(owner, either_storage, committed):
    first, second = (add(owner, text, given(picture())) for text in ("One", "Two"))
    blob = Blob.objects.get()
    ImageVector.objects.update_or_create(blob=blob, defaults={"bits": b"", "vector": b""})
    assert all(thumbnail(blob, side=side) for side in (8, 16))
    with committed():
        owner.call("memory_delete", id=first["id"])
    assert download(owner.key, second["attachments"][0]).getvalue() == picture()
    with committed():
        owner.call("memory_delete", id=second["id"])
    assert (stored_files(), Blob.objects.count(), ImageVector.objects.count()) == ([], 0, 0)


def test_deleting_a_space_erases_only_its_files(owner, committed):
    kept = attached(owner, b"mine")
    space = Space.objects.create()
    put_blob(space.pk, Upload(BytesIO(b"theirs")))
    with committed():
        delete_space(space)
    assert stored_files() == [kept["sha256"]]


def test_bytes_erased_between_putting_and_attaching_are_asked_for_again(owner, committed):
    old, new = add(owner, "Old", given(b"plan")), add(owner, "New")
    blob = put(owner, b"plan")
    with committed():
        owner.call("memory_delete", id=old["id"])
    with pytest.raises(Conflict), transaction.atomic():
        attach(Memory.objects.get(uid=new["id"]).pk, [(blob, "plan")])


@pytest.mark.django_db(transaction=True)
def test_racing_writers_and_erasers_leave_no_attachment_without_bytes(owner):
    def churn(collection):
        for _ in range(12):
            try:
                memory = add(owner, "Plan", given(b"plan"), collection=collection)
            except Conflict:
                continue
            assert download(owner.key, memory["attachments"][0]).getvalue() == b"plan"
            owner.call("memory_delete", id=memory["id"])

    assert at_once(*(lambda name=name: churn(name) for name in "abc")) == [None] * 3
    assert len(stored_files()) == Blob.objects.count()
    assert len({blob.pk for blob in at_once(*[lambda: put(owner, b"new")] * 3)}) == 1
    assert len(stored_files()) == Blob.objects.count()


def test_the_sweep_takes_what_was_left_behind_once_it_is_old(owner, either_storage, monkeypatch):
    kept = attached(owner, b"kept")
    put(owner, b"never attached")
    with transaction.atomic():
        put(owner, b"rolled back")
        transaction.set_rollback(True)
    for name in ("drafts/half", "jobs/upload"):
        file_storage().save(name, ContentFile(b"x"))
    sweeping.sweep_files()
    assert (len(stored_files()), stored_files("drafts")) == (3, ["half"])
    monkeypatch.setattr(sweeping, "GRACE", timedelta(seconds=-5))
    sweeping.sweep_files()
    assert (stored_files(), stored_files("drafts")) == ([kept["sha256"]], [])
    assert (Blob.objects.count(), stored_files("jobs")) == (1, ["upload"])


def test_lost_bytes_come_back_when_they_are_sent_again(owner):
    file = attached(owner, b"plan")
    file_storage().delete(blob_name(Blob.objects.get()))
    assert download(owner.key, file).status_code == 404
    put(owner, b"plan")
    assert download(owner.key, file).getvalue() == b"plan"


def test_the_folder_is_private(owner, disk):
    modes = [each.stat().st_mode & 0o777 for each in (disk / blob_name(put(owner, b"x")), disk)]
    assert modes == [0o600, 0o700]


def test_a_full_disk_is_named_and_leaves_nothing(owner, disk, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Unavailable, match="No space left"):
        attached(owner, b"plan")
    assert not [each for each in disk.rglob("*") if each.is_file()]
    assert not Memory.objects.exists()


def test_a_range_is_read_from_the_bucket_without_what_lies_before(owner, bucket):
    data = random.Random(1).randbytes(9 * 1024 * 1024)
    blob = put(owner, data)
    assert bucket.objects == {f"fernery/{blob_name(blob)}": data}
    with open_blob(blob) as file:
        file.seek(8_000_000)
        assert file.read(10) == data[8_000_000:8_000_010]
        # The first is dropped after the few bytes that say whether the file is encrypted.
        asked = [each[2] for each in bucket.requests if each[0] == "GET"]
        assert asked == ["bytes=0-", "bytes=8000000-"]
        file.seek(0)
        assert file.read() == data


def test_a_failing_bucket_is_503_and_does_not_stop_a_deletion(owner, bucket, committed):
    memory = add(owner, "Plan", given(b"plan"))
    bucket.access_key = "another"
    with pytest.raises(Unavailable, match="InvalidAccessKeyId"):
        attached(owner, b"more")
    with committed():
        bucket.down = True
        assert download(owner.key, memory["attachments"][0]).status_code == 503
        owner.call("memory_delete", id=memory["id"])
    assert not Attachment.objects.exists()


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_settings_choose_the_bucket_and_refuse_half_of_one(monkeypatch):
    def storage(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"FERNERY_S3_{name}", value)
        return runpy.run_module("config.settings.files")["STORAGES"]["default"]

    assert storage()["OPTIONS"]["location"].name == "files"
    with pytest.raises(BadSetting, match="FERNERY_S3_BUCKET"):
        storage(PREFIX="/one/")
    assert storage(BUCKET="b")["OPTIONS"] == {"bucket_name": "b", "location": "one"}
    with pytest.raises(BadSetting, match="go together"):
        storage(ACCESS_KEY="a")
