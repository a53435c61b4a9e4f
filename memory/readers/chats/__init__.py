"""Chat exports. A message is a record, and an assistant's words stay the assistant's."""

from memory.readers.base import Record

APPS = {"chatgpt": "ChatGPT", "claude": "Claude", "gemini": "Gemini", "slack": "Slack"}


def is_from_chat(record: Record) -> bool:
    """Such a record is known by the export's ids, whichever file of it held the record."""
    return record.scope is not None and record.metadata.get("app") in APPS.values()
