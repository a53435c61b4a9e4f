"""Reading text that a test has written, in the forms that people save it in."""

import unicodedata
from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from memory.readers.base import Document, Reading, Unreadable

quick = settings(
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
sentences = st.lists(st.text("abcéжあ", min_size=1, max_size=8), min_size=1, max_size=40).map(
    " ".join
)
damage = st.tuples(st.integers(0, 10_000), st.binary(max_size=8), st.booleans())

SAVED = {
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "as UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "on an old Mac": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


class Files:
    """Hands text or bytes to one reader."""

    def __init__(self, folder, reader=None):
        self.folder, self.reader = folder, reader
        self.reading = Reading(folder)

    def document(self, data, name="Plan", **fields):
        path = self.folder / "upload"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return Document(path, name, **fields)

    def records(self, data, **fields):
        return list(self.reader(self.document(data, **fields), self.reading))

    def texts(self, data, **fields):
        return [record.text for record in self.records(data, **fields)]

    def words(self, data):
        return " ".join(self.texts(data)).split()

    def survives(self, text, harm):
        """Whether, with junk in it or cut off, it gives records with text or a refusal."""
        at, junk, is_cut = harm
        data = text.encode()
        at %= len(data)
        with suppress(Unreadable):
            texts = self.texts(data[:at] + junk + (b"" if is_cut else data[at:]))
            return all(map(str.strip, texts))
        return True
