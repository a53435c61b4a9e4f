import base64
import random
from io import BytesIO

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import Storage
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from config.settings.privacy import _file_key
from core.errors import FerneryError, Unavailable
from memory.files import cipher
from memory.files.blobs import blob_name
from memory.files.storage import file_storage
from memory.models import Attachment, Blob
from tests.support.bundles import attached
from tests.support.ingest import finish, send
from tests.support.memory import listed

OLD, NEW = bytes(range(32)), bytes(range(1, 33))
BLOCK = cipher.BLOCK_BYTES
DATA = random.Random(0).randbytes(3 * BLOCK + 2)


def sealed(data, key=OLD):
    return cipher.to_stored(BytesIO(data), "a", key).read()


def opened(stored, name="a"):
    return cipher.from_stored(BytesIO(stored), name, [NEW, OLD])


def as_stored(name):
    with Storage.open(file_storage(), name) as file:
        return file.read()


def read(name):
    with file_storage().open(name) as file:
        return file.read()


near_an_edge = st.builds(
    lambda n, by: max(0, n * BLOCK + by), st.integers(0, 3), st.integers(-2, 2)
)


@given(near_an_edge, near_an_edge, near_an_edge, st.sampled_from([OLD, None]), st.booleans())
def test_any_part_reads_back(size, start, count, key, looks_encrypted):
    data = (sealed(DATA) if looks_encrypted else DATA)[:size]
    file = opened(sealed(data, key))
    assert file.seek(0, 2) == size
    file.seek(start)
    assert file.read(count) == data[start : start + count]


def test_no_change_goes_unnoticed():
    stored, head, block = sealed(DATA), cipher.HEADER_BYTES, BLOCK + 16
    assert stored != sealed(DATA)
    first, second = stored[head:][:block], stored[head + block :][:block]
    places = [*range(len(cipher.MARK) + 1, head + 2), head + block, len(stored) - 1]
    cuts = [9, 20, head, head + 16, head + block, head + block + 5, head + block + 16, -1]
    for changed in (
        *(stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :] for at in places),
        *(stored[:cut] for cut in cuts),
        stored[:head] + second + first + stored[head + 2 * block :],
        stored + b"x",
    ):
        with pytest.raises(FerneryError):
            opened(changed).read()
    with pytest.raises(FerneryError, match="moved"):
        opened(stored, "b").read()
    with pytest.raises(Unavailable, match="newer Fernery"):
        opened(cipher.MARK + b"\2" + stored[9:])


@pytest.mark.usefixtures("either_storage")
def test_attachments_and_uploads_are_encrypted_and_served_by_range(owner, client, settings):
    settings.FILE_KEYS = [OLD]
    owner.call("memory_add", text="A recording", attachments=attached(DATA, "call.bin"))
    started = send(owner, "The quay is closed.", "quay.txt")
    assert DATA[:32] not in as_stored(blob_name(Blob.objects.get()))
    assert b"quay" not in as_stored(f"jobs/{started['job_id']}.upload")
    finish(owner, started)
    assert "The quay is closed." in listed(owner)

    url = f"/api/v1/attachments/{Attachment.objects.get().uid}/"
    headers = {"Authorization": f"Bearer {owner.key}", "Range": f"bytes={BLOCK - 5}-{2 * BLOCK}"}
    part = client.get(url, headers=headers)
    assert (part.status_code, part.getvalue()) == (206, DATA[BLOCK - 5 : 2 * BLOCK + 1])
    for keys, cause in (([], "is not set"), ([NEW], "does not hold that key")):
        settings.FILE_KEYS = keys
        refused = client.get(url, headers=headers)
        assert refused.status_code == 503
        assert f"FERNERY_FILE_KEYS {cause}" in refused.text


@pytest.mark.usefixtures("either_storage")
def test_the_command_encrypts_rotates_and_decrypts(settings, capsys):
    files = {"blobs/1/2/plain": DATA, "jobs/a.upload": b"", "jobs/b.result": b"under the old key"}
    with pytest.raises(CommandError, match="FERNERY_FILE_KEYS"):
        call_command("encrypt_files")
    for (name, data), keys in zip(files.items(), ([], [], [OLD]), strict=True):
        settings.FILE_KEYS = keys
        file_storage().save(name, ContentFile(data))
    assert {name: read(name) for name in files} == files

    settings.FILE_KEYS = [NEW]
    with pytest.raises(CommandError, match="Keep the older keys"):
        call_command("encrypt_files")
    settings.FILE_KEYS = [NEW, OLD]
    call_command("encrypt_files")
    assert capsys.readouterr().out.endswith("Encrypted 1 file(s); 2 already were.\n")
    settings.FILE_KEYS = [NEW]
    assert all(cipher.is_under(as_stored(name), NEW) for name in files)
    assert {name: read(name) for name in files} == files

    call_command("encrypt_files", "--decrypt")
    assert {name: as_stored(name) for name in files} == files


def test_a_key_is_32_bytes_in_either_base64():
    key = b"\xfb\xff" * 16
    assert _file_key(base64.b64encode(key).decode()) == key
    assert _file_key(base64.urlsafe_b64encode(key).decode().rstrip("=")) == key
    for bad in ("hunter2", "é" * 43, key.hex()):
        with pytest.raises(ImproperlyConfigured, match="FERNERY_FILE_KEYS must be"):
            _file_key(bad)
