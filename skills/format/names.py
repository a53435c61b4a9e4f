"""What a skill and its files may be called, so that they unpack alike on every system."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from core import limits

NAME_CHARS = 64
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_LITTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", "__pycache__"}


def name_problem(name: str) -> str | None:
    if not name:
        return "is required"
    if len(name) > NAME_CHARS:
        return f"has {len(name):,} characters, and may have {NAME_CHARS}"
    if name != name.lower() or not all(word.isalnum() for word in name.split("-")):
        example = slug(name) or "review-code"
        return f"takes lowercase letters, digits and single inner hyphens, such as {example!r}"
    return None


def slug(title: str) -> str:
    """A valid name, or nothing if the title has no letter or digit."""
    lowered = normalize("NFKC", normalize("NFKC", title).lower())
    words = "".join(char if char.isalnum() else " " for char in lowered).split()
    return "-".join(words)[:NAME_CHARS].rstrip("-")


def climbs_out(path: str) -> bool:
    return path.startswith("/") or ".." in path.split("/") or bool(re.match("[A-Za-z]:", path))


def is_litter(path: str) -> bool:
    """What a system or a tool leaves in a folder unasked."""
    return any(part in _LITTER or part.startswith("._") for part in path.lower().split("/"))


def path_problem(path: str) -> str | None:
    parts = path.split("/")
    if climbs_out(path):
        return "climbs out of the skill's folder"
    if not path.isprintable() or _NOT_ON_WINDOWS.search(path):
        return 'has a control character or one of < > : " | ? * \\'
    if len(path.encode()) > limits.SKILL_PATH_BYTES:
        return f"is longer than {limits.SKILL_PATH_BYTES} bytes"
    if not all(parts) or any(part != part.strip().rstrip(".") for part in parts):
        return "has a part that is empty, begins with a space, or ends in a dot or a space"
    if is_litter(path) or any(map(_DEVICE.fullmatch, parts)):
        return "has a name that systems keep for themselves"
    return None


def clashes(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs that cannot both exist where case is ignored, or where one is the other's folder."""
    seen: dict[str, str] = {}
    for path in paths:
        if (folded := normalize("NFC", path).casefold()) in seen:
            yield path, seen[folded]
        seen[folded] = path
    for folded, path in seen.items():
        while folded := folded.rpartition("/")[0]:
            if folded in seen:
                yield path, seen[folded]


def shown(path: str) -> str:
    return repr(path if len(path) <= limits.SKILL_PATH_BYTES else f"{path[:100]}…{path[-60:]}")
