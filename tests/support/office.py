"""Reading files made in a test, and changing the parts of those that are zips."""

from io import BytesIO
from zipfile import ZipFile

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from memory.readers.base import Document, Reading, Unreadable
from memory.readers.formats import read_document

quick = settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
words = st.text("abcdeéжあ&<", min_size=1, max_size=8)


def records(folder, data, *, read=read_document, name="Plan"):
    path = folder / "upload"
    path.write_bytes(data)
    return list(read(Document(path, name), Reading(folder)))


def texts(folder, data, **options):
    return [record.text for record in records(folder, data, **options)]


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def rewritten(data, change):
    """`change` is given each part's name and bytes, and gives new bytes, or None to drop it."""
    with ZipFile(BytesIO(data)) as old, ZipFile(file := BytesIO(), "w") as new:
        for name in old.namelist():
            if (part := change(name, old.read(name))) is not None:
                new.writestr(name, part)
    return file.getvalue()


def read_or_refused(folder, data, part, at, junk):
    """Whether a file with junk in one part gives records or a refusal with a cause."""

    def damage(name, held):
        start = at % (len(held) + 1)
        return held[:start] + junk + held[start + len(junk) :] if name == part else held

    try:
        return all(texts(folder, rewritten(data, damage)))
    except Unreadable as error:
        return str(error).endswith(".")
