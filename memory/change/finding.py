"""What the rules can say about two facts."""

from typing import NamedTuple


class Finding(NamedTuple):
    certain: bool
    """True supersedes the earlier fact. False is a conflict, and both stay current."""
    why: str
    """A fixed phrase that holds none of the user's text."""


NEGATES = "it negates the earlier fact"
OPPOSES = "it states the opposite of the earlier fact"
ENDS = "it says that the earlier fact has ended"
RESUMES = "it states what the earlier fact said had ended"
CHANGES = "it states a change to the same thing"
NEW_VALUE = "a new value for a one-valued attribute"
OTHER_VALUE = "the same statement with a different value"
SMALL_EDIT = "nearly the same wording, with a small difference"
RELATED_CHANGE = "it reports a change on a closely related matter"
