"""The collections, kinds and tags by which memories take part."""

from core.caller import Caller

GLOBAL = "global"
REPOSITORY = "repo/"
"""Begins the name of a repository's collection."""

LESSON, WORK_NOTE, JOURNAL = "lesson", "work_note", "journal"
MANDATORY, SUGGESTION, STALE = "mandatory", "suggestion", "stale"
ANCHORS = ("file:", "fn:", "commit:")
SOURCE = "companion"


def home_of(caller: Caller, repository: str) -> str:
    """A key that is confined to a collection keeps everything there."""
    return caller.collection or repository


def places_of(caller: Caller, repository: str) -> list[str]:
    return [caller.collection] if caller.collection else [*dict.fromkeys([repository, GLOBAL])]
