"""Finding chat exports in an archive, and leaving out their account files and duplicates."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from posixpath import basename, dirname, join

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
    r"|export_manifest|login_history|projects|memories)\.json|chat\.html"
)
_CONVERSATIONS = re.compile(r"conversations[-\d]*\.(json|zip)")
_CHATGPT_UPLOAD = re.compile(r"file[-_]\w{8}|(dalle-generations|user-\w+|[\da-f-]{36})/")
_CHATGPT_PART = re.compile(r"(^|/)conversations__[^/]*chatgpt[^/]*\.zip$", re.IGNORECASE)
_PEEKED_ZIPS = 4
_PEEKED_BYTES = 32 * 1024**2
_NAMES_SHOWN = 3


def app_of(members: Sequence[Member]) -> str | None:
    """The app whose export the archive is."""
    if take_slack(members)[0]:
        return "slack"
    if any(_GEMS_FILE.search(member.name) for member in members):
        return "gemini"
    return next(iter(_chat_files(members).values()), None)


def take_slack(members: Sequence[Member]) -> tuple[dict[str, list[Member]], list[Member]]:
    """The files of each Slack export by its folder ("" or ending in a slash), and the rest."""
    days = {day[1]: member for member in members if (day := SLACK_DAY.fullmatch(member.name))}
    lists = {member.name for member in members if basename(member.name) in SLACK_LISTS}
    roots = {f"{root}/" if root else "": day for root, day in days.items()}
    found: dict[str, list[Member]] = {
        root: []
        for root, day in roots.items()
        if any(root + name in lists for name in SLACK_LISTS) or _file_app(day) == "slack"
    }
    rest: list[Member] = []
    for member in members:
        day = SLACK_DAY.fullmatch(member.name)
        folder = (day[1] if day else dirname(member.name)) or ""
        root = f"{folder}/" if folder else ""
        if root in found and member.name.endswith(".json"):
            found[root].append(member)
        elif found and basename(member.name) == "org_users.json":
            # Enterprise Grid lists its people once, above the folders of its workspaces.
            for files in found.values():
                files.append(member)
        else:
            rest.append(member)
    return found, rest


def choose(members: Sequence[Member], reading: Reading) -> list[Member]:
    """The members to read: an export's chats, and whatever is no part of an export."""
    chats = _chat_files(members)
    homes = _homes(members, chats)
    in_parts = any(map(_CHATGPT_PART.search, chats))
    in_takeout = "gemini" in chats.values() or any(_GEMS_FILE.search(m.name) for m in members)
    chosen, left_out = [], []
    for member in members:
        name = basename(member.name)
        # One that is named as chats but not recognised is read, to say what is wrong with it.
        if member.name in chats or _CONVERSATIONS.fullmatch(name):
            chosen.append(member)
        elif _GEMS_FILE.search(name):
            if "gemini" not in chats.values():
                reading.warn(NO_CHATS_IN_GEMS)
        elif in_parts or any(_belongs(member.name, *home) for home in homes):
            if not _ACCOUNT_FILE.fullmatch(name):
                left_out.append(name)
        elif not (in_takeout and name == "archive_browser.html"):
            chosen.append(member)
    if left_out:
        reading.warn(
            f"Files of the export that are not chats left out: {len(left_out):,}, such as "
            f"{', '.join(left_out[:_NAMES_SHOWN])}. Send any that you want on its own."
        )
    return chosen


def _homes(members: Sequence[Member], chats: dict[str, str]) -> set[tuple[str, str, str]]:
    """For each export: its app, its folder, and what Takeout calls an activity file."""
    homes = {
        (app, dirname(name), basename(name) if app == "gemini" else "")
        for name, app in chats.items()
        if not name.endswith(".txt")
    }
    # An export is one even when its conversations are empty or damaged.
    names = {member.name for member in members}
    folders = {dirname(name) for name in names if _CONVERSATIONS.fullmatch(basename(name))}
    homes |= {
        (app, folder, "")
        for folder in folders
        for app, sign in (("chatgpt", "user.json"), ("claude", "users.json"))
        if join(folder, sign) in names
    }
    return homes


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
    found = {name: app for name, app in found.items() if not _GEMS_FILE.search(name)}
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
