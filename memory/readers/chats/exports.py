"""Finding chat exports in an archive, and leaving out their account files and duplicates."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from posixpath import basename, dirname

from memory.readers import unpacking
from memory.readers.base import Reading, Unreadable
from memory.readers.chats.signs import html_app, json_app
from memory.readers.sniffing import HEAD_BYTES, head_text
from memory.readers.unpacking import Member

NO_CHATS_IN_GEMS = (
    'Takeout\'s "Gemini" product holds the settings of Gems, not chats. '
    'In Takeout, choose "My Activity" and within it "Gemini Apps".'
)
SLACK_DAY = re.compile(r"(?:(.*)/)?([^/]+)/\d{4}-\d\d-\d\d\.json")
SLACK_LISTS = ("channels.json", "groups.json", "dms.json", "mpims.json")

# Takeout translates the names of folders and files, but not the product's.
_MAY_HOLD_CHATS = re.compile(
    r"(^|/)(conversations[^/]*|memories|projects(/[^/]+)?)\.json$"
    r"|(gemini|bard|my ?activity).*\.(json|html)$|(^|/)conversation_[^/]*\.txt$",
    re.IGNORECASE,
)
_GEMS_FILE = re.compile(r"(^|/)gemini_(gems|scheduled_actions)_data\.html$")
_ACCOUNT_FILE = re.compile(
    r"(users?|user_settings|message_feedback|model_comparisons|shared_conversations|sora|shopping"
    r"|export_manifest|login_history|projects|memories|conversations[-\d]*)\.json|chat\.html"
)
_CHATGPT_UPLOAD = re.compile(r"file[-_]\w{8}|(dalle-generations|user-\w+|[\da-f-]{36})/")
_CHATGPT_PART = re.compile(r"(^|/)conversations__[^/]*chatgpt[^/]*\.zip$", re.IGNORECASE)
_PEEKED_ZIPS = 4
_PEEKED_BYTES = 32 * 1024**2
_NAMES_SHOWN = 3


def app_of(members: Sequence[Member]) -> str | None:
    """The app whose export the archive is."""
    if slack_roots(members):
        return "slack"
    if any(_GEMS_FILE.search(member.name) for member in members):
        return "gemini"
    return next(iter(_chat_files(members).values()), None)


def slack_roots(members: Sequence[Member]) -> list[str]:
    """The folders that are Slack exports, each "" or ending in a slash."""
    names = {member.name for member in members}
    days = {day[1]: member for member in members if (day := SLACK_DAY.fullmatch(member.name))}
    roots = {f"{root}/" if root else "": day for root, day in days.items()}
    return [
        root
        for root, day in roots.items()
        if any(root + name in names for name in SLACK_LISTS) or _file_app(day) == "slack"
    ]


def choose(members: Sequence[Member], reading: Reading) -> list[Member]:
    """The members to read: an export's chats, and whatever is no part of an export."""
    chats = _chat_files(members)
    homes = {(app, dirname(name), basename(name)) for name, app in chats.items() if app == "gemini"}
    homes |= {(app, dirname(name), "") for name, app in chats.items() if app != "gemini"}
    only_parts = any(map(_CHATGPT_PART.search, chats))
    in_takeout = "gemini" in chats.values() or any(_GEMS_FILE.search(m.name) for m in members)
    chosen, left_out = [], []
    for member in members:
        name = member.name
        if _GEMS_FILE.search(name):
            if "gemini" not in chats.values():
                reading.warn(NO_CHATS_IN_GEMS)
        elif name in chats:
            chosen.append(member)
        elif in_takeout and basename(name) == "archive_browser.html":
            continue
        elif only_parts or any(_belongs(name, *home) for home in homes):
            if not _ACCOUNT_FILE.fullmatch(basename(name)) or _is_damaged_chat(member):
                (chosen if _is_damaged_chat(member) else left_out).append(member)
        else:
            chosen.append(member)
    if left_out:
        shown = ", ".join(basename(member.name) for member in left_out[:_NAMES_SHOWN])
        reading.warn(
            f"Files of the export that are not chats were left out: {len(left_out):,}, such as "
            f"{shown}. Send any that you want on its own."
        )
    return chosen


def _is_damaged_chat(member: Member) -> bool:
    """Named as chats but not recognised: reading it will say what is wrong."""
    return bool(re.fullmatch(r"conversations[-\d]*\.json", basename(member.name)))


def _belongs(name: str, app: str, folder: str, chat_file: str) -> bool:
    """Whether a file is part of the export that has its chats in that folder."""
    if app == "gemini":
        beside = dirname(name) == folder and re.search("gemini|bard", basename(folder), re.I)
        other_activity = basename(name) == chat_file and dirname(dirname(name)) == dirname(folder)
        return bool(beside or other_activity)
    if dirname(name) == folder and (name.endswith(".json") or basename(name) == "chat.html"):
        return True
    inside = name.removeprefix(f"{folder}/")
    return app == "chatgpt" and name.startswith(folder) and bool(_CHATGPT_UPLOAD.match(inside))


def _chat_files(members: Sequence[Member], *, peek: bool = True) -> dict[str, str]:
    """Each member that holds chats, with its app."""
    found = {m.name: _file_app(m) for m in members if _MAY_HOLD_CHATS.search(m.name)}
    zips = [member for member in members if member.name.lower().endswith(".zip")]
    found |= {member.name: "chatgpt" for member in zips if _CHATGPT_PART.search(member.name)}
    if peek and not any(found.values()):
        found |= {member.name: _zip_app(member) for member in zips[:_PEEKED_ZIPS]}
    return {name: app for name, app in found.items() if app}


def _file_app(member: Member) -> str | None:
    head = (head_text(member.head(HEAD_BYTES)) or "").lstrip()
    return html_app(head) if head.startswith("<") else json_app(head)


def _zip_app(member: Member) -> str | None:
    if member.size <= _PEEKED_BYTES:
        with suppress(Unreadable, *unpacking.DAMAGE):
            inner = unpacking.zip_members(zipfile.ZipFile(io.BytesIO(member.head(member.size))))
            return next(iter(_chat_files(inner, peek=False).values()), None)
    return None
