"""A Slack export: a folder for each conversation, and in it a file for each day."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from memory.readers.base import Document, Reading, Record, Unreadable
from memory.readers.chats import APPS
from memory.readers.chats.exports import SLACK_DAY, SLACK_LISTS
from memory.readers.chats.messages import Item, moment, objects, read_each, string
from memory.readers.chats.mrkdwn import message_text
from memory.readers.formats import skip_part
from memory.readers.jsonstream import json_items
from memory.readers.unpacking import Member

_NOTICE = re.compile(
    r"(channel|group)_\w+|(un)?pinned_item|bot_(add|remove|enable|disable)|reminder_add|tombstone"
    r"|joiner_notification\w*|sh_room_\w+|huddle_thread|app_conversation_\w+|message_replied"
)
_CHANGES = ("message_changed", "message_deleted")
_PRIVATE_FOLDER = re.compile(r"D[A-Z\d]{8,}|mpdm-.*")
_HOW_TO_INCLUDE = "To include them, send the export again with `private` set."


@dataclass(frozen=True)
class _Channel:
    id: str
    title: str
    private: bool


@dataclass
class _Workspace:
    names: dict[str, str] = field(default_factory=dict)
    """Of people and channels, by id."""
    channels: dict[str, _Channel] = field(default_factory=dict)
    """By folder."""

    def add_channel(self, listed: Item, *, private: bool) -> None:
        key, name = string(listed.get("id")), string(listed.get("name"))
        title = f"#{name}"
        if not name or name.startswith("mpdm-"):
            people = [self.names.get(str(each), str(each)) for each in listed.get("members") or ()]
            title = ", ".join(people) or name or key
        self.names[key] = name or title
        channel = _Channel(key or name, title, private or bool(listed.get("is_private")))
        self.channels |= {key: channel, name or key: channel}

    def channel(self, folder: str) -> _Channel:
        # In an export with private conversations, a folder that no list names may be one.
        is_full = any(channel.private for channel in self.channels.values())
        private = is_full or bool(_PRIVATE_FOLDER.fullmatch(folder))
        return self.channels.get(folder) or _Channel(folder, f"#{folder}", private)


def read(document: Document, reading: Reading) -> Iterator[Record]:
    """One day's file, out of its export: only its name can tell the channel."""
    day = SLACK_DAY.fullmatch(document.name.replace("\\", "/").removesuffix(".json") + ".json")
    workspace = _Workspace()
    channel = workspace.channel(day[2]) if day else _Channel("slack", "Slack", private=False)
    if channel.private and not reading.options.get("private"):
        raise Unreadable(f"it holds direct messages. {_HOW_TO_INCLUDE}")
    messages = objects(list(json_items(document, reading)))
    yield from _records(messages, messages, channel, workspace, reading)


def read_export(root: str, members: Sequence[Member], reading: Reading) -> Iterator[Record]:
    """The export in one folder of an archive."""
    files = {member.name.removeprefix(root): member for member in members}
    workspace = _workspace(files, reading)
    folders = defaultdict(list)
    for name, member in files.items():
        if (day := SLACK_DAY.fullmatch(name)) and not day[1]:
            folders[day[2]].append(member)
    withheld = 0
    for folder, days in folders.items():
        channel = workspace.channel(folder)
        if channel.private and not reading.options.get("private"):
            withheld += 1
            continue
        changes = (each for day in days if _has_changes(day) for each in _load(day, reading))
        messages = (each for day in days for each in _load(day, reading))
        yield from _records(messages, changes, channel, workspace, reading)
    if withheld:
        reading.warn(
            f"Private channels and direct messages left out: {withheld:,}. {_HOW_TO_INCLUDE}"
        )


def _workspace(files: dict[str, Member], reading: Reading) -> _Workspace:
    workspace = _Workspace({"USLACKBOT": "Slackbot"})
    for name, member in files.items():
        for user in _load(member, reading) if name.endswith("users.json") else ():
            if known := _name(user.get("profile"), user):
                workspace.names[string(user.get("id"))] = known
    for name in SLACK_LISTS:
        for listed in _load(files[name], reading) if name in files else ():
            workspace.add_channel(listed, private=name != "channels.json")
    return workspace


def _load(member: Member, reading: Reading) -> list[Item]:
    try:
        path = member.unpack(reading)
        try:
            return objects(list(json_items(Document(path, member.name))))
        finally:
            path.unlink()
    except Unreadable as error:
        skip_part(member.name, str(error), reading)
        return []


def _has_changes(day: Member) -> bool:
    data = day.head(day.size).replace(b"\0", b"")
    return any(subtype.encode() in data for subtype in _CHANGES)


def _records(
    messages: Iterable[Item],
    changes: Iterable[Item],
    channel: _Channel,
    workspace: _Workspace,
    reading: Reading,
) -> Iterator[Record]:
    record = partial(_record, channel, workspace)
    return read_each(_current(messages, changes), record, reading, f"messages in {channel.title}")


def _current(messages: Iterable[Item], changes: Iterable[Item]) -> Iterator[Item]:
    """Each message as it last stood. An edit or a deletion is filed under its own, later day."""
    latest: dict[str, Item] = {}
    noted = (each for each in changes if each.get("subtype") in _CHANGES)
    for change in sorted(noted, key=lambda each: str(each.get("ts"))):
        new, old = _object(change.get("message")), _object(change.get("original"))
        known = (change.get("deleted_ts"), change.get("original_ts"), new.get("ts"), old.get("ts"))
        ts = str(next(filter(None, known), change.get("ts")))
        if change["subtype"] == "message_deleted":
            latest[ts] = {"subtype": "tombstone"}
        else:
            latest[ts] = {"blocks": None, **(new or {**change, "subtype": None}), "ts": ts}
    for message in messages:
        if message.get("subtype") not in _CHANGES:
            yield message | latest.pop(str(message.get("ts")), {})
    yield from latest.values()


def _record(channel: _Channel, workspace: _Workspace, message: Item) -> Iterator[Record]:
    if _NOTICE.fullmatch(string(message.get("subtype"))):
        return
    user = string(message.get("user"))
    if user and (profiled := _name(message.get("user_profile"))):
        workspace.names.setdefault(user, profiled)
    if not (text := message_text(message, workspace.names)):
        return
    is_bot = bool(message.get("bot_id")) or message.get("subtype") == "bot_message"
    bot = string(message.get("username")) or _name(message.get("bot_profile"))
    key, parent = f"{channel.id}/{message['ts']}", message.get("thread_ts")
    yield Record(
        text=text,
        type="episodic",
        kind="message",
        title=channel.title,
        author=workspace.names.get(user) or bot or user or string(message.get("bot_id")) or None,
        thread=f"{channel.id}/{parent}" if parent else channel.id,
        at=moment(message["ts"]),
        metadata={"role": "bot" if is_bot else "user", "app": APPS["slack"]},
        external_id=key,
        scope=key,
    )


def _name(*profiles: Any) -> str:
    fields = ("real_name", "display_name", "name")
    names = (string(_object(profile).get(name)) for name in fields for profile in profiles)
    return next(filter(None, names), "")


def _object(value: Any) -> Item:
    return value if isinstance(value, dict) else {}
