"""Planning edits, writing them, and taking them back."""

import codecs
import difflib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from fernery.files import config_folder, keep_secret, replace_file
from fernery.setup.edits import Edit

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LINE_CHARS = 200


@dataclass(frozen=True, slots=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None
    """None stands for no file."""

    def lines(self) -> Iterator[str]:
        """Only those that differ, since their neighbours may hold other servers' secrets."""
        old, new = (_decoded(each)[0].splitlines() for each in (self.before, self.after))
        # A line that only gains or loses its comma is no news.
        was, now = ([line.rstrip().removesuffix(",") for line in lines] for lines in (old, new))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, was, now).get_opcodes():
            if kind != "equal":
                yield from (f"- {line[:_LINE_CHARS]}" for line in old[a:b])
                yield from (f"+ {line[:_LINE_CHARS]}" for line in new[c:d])


class Original:
    """A file as it was before the first `init`, kept privately until that is undone."""

    def __init__(self, path: Path) -> None:
        self._file = config_folder() / "originals" / sha256(bytes(path)).hexdigest()[:24]
        self.is_known, self.content, self.written = False, None, ""
        with suppress(OSError, ValueError, LookupError, TypeError):
            kept = json.loads(self._file.read_bytes())
            self.content = None if kept["content"] is None else b64decode(kept["content"])
            self.is_known, self.written = True, kept["written"]

    def note(self, change: Change) -> None:
        """Once someone else has changed the file too, it can no longer be put back whole."""
        content = self.content if self.is_known else change.before
        is_ours = not self.is_known or self.written == _digest(change.before)
        kept = {"content": None if content is None else b64encode(content).decode()}
        kept["written"] = _digest(change.after) if is_ours else ""
        keep_secret(self._file, json.dumps(kept).encode())

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)


def plan(edit: Edit, *, undo: bool) -> Change:
    """Raises ValueError or OSError, and changes nothing."""
    before = edit.path.read_bytes() if edit.path.exists() else None
    text, mark = _decoded(before)
    if not undo:
        changed = edit.made(text)
    elif (original := Original(edit.path)).written == _digest(before) or before is None:
        return Change(edit.path, before, before and original.content)
    else:
        changed = edit.unmade(text, _decoded(original.content)[0])
    after = mark + changed.encode(_MARKS.get(mark, "utf-8")) if changed else None
    return Change(edit.path, before, before if changed == text else after)


def carry_out(edit: Edit, *, undo: bool) -> None:
    """Planned afresh, since its host may have written the file while a person was deciding."""
    change, original = plan(edit, undo=undo), Original(edit.path)
    if change.after != change.before:
        if not undo:
            original.note(change)
        if change.after is None:
            change.path.unlink()
        else:
            replace_file(change.path, change.after)
    if undo:
        original.forget()


def _digest(content: bytes | None) -> str:
    return sha256(content or b"").hexdigest()


def _decoded(content: bytes | None) -> tuple[str, bytes]:
    mark = next((each for each in _MARKS if (content or b"").startswith(each)), b"")
    try:
        return (content or b"")[len(mark) :].decode(_MARKS.get(mark, "utf-8")), mark
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
