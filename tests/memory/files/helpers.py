import base64
from io import BytesIO

from django.test import Client
from PIL import Image

from memory.files.storage import list_folder


def given(data, filename="notes.txt"):
    return {"filename": filename, "data": base64.b64encode(data).decode()}


def add(person, text, *files, **fields):
    """The memory, as it is shown."""
    added = person.call("memory_add", text=text, attachments=list(files), **fields)
    return person.call("memory_get", id=added["id"])


def attached(person, data, filename="notes.txt", **fields):
    return add(person, f"About {filename}", given(data, filename), **fields)["attachments"][0]


def names(memory):
    return [each["name"] for each in memory["attachments"]]


def download(key, attachment, **headers):
    path = f"/api/v1/attachments/{attachment['id']}"
    return Client().get(path, headers={"X-API-Key": key, **headers})


def stored_files(folder="blobs"):
    folders, files = list_folder(folder)
    return files + [name for inner in folders for name in stored_files(f"{folder}/{inner}")]


def picture(size=(40, 20), format="PNG", mode="RGB", colour="red", **options):
    encoded = BytesIO()
    Image.new(mode, size, colour).save(encoded, format, **options)
    return encoded.getvalue()
