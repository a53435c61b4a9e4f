"""What one clause states."""

from dataclasses import dataclass
from typing import NamedTuple

from memory.change.vocabulary import Words

CHANGE = "+change"
"""Says that something is different now."""
EVENT = "+event"
"""Tells of the change itself ("sold"), and not only of the state after it."""
UNSURE = "+unsure"
"""Hedged, planned, reported, dated long ago, or about nobody in particular."""
ALSO = "+also"
INSTEAD = "+instead"
PAST = "+past"
ONGOING = "+ongoing"
"""In the progressive: "is not driving" need not deny "drives"."""
PLURAL = "+plural"
GUESSED = "+guessed"
"""The verb is not a listed one, so the text may not even be English."""
LABEL = "+label"
"""Written "name: value"."""
SETTING = "+setting"
"""Written "name = value"."""
DOUBTS = frozenset({UNSURE, ALSO, PAST})


ASSIGNING = frozenset({"move", "become", "switch"})
"""Verbs that give a new value without saying of what: "it moved to 10:15"."""
SPEAKERS = (("i",), ("we",))


class Phrase(NamedTuple):
    link: str
    """The preposition before it, if any."""
    words: Words
    """Without articles."""
    article: str = ""
    """One of "a", "the", a word such as "my", or nothing."""
    named: bool = False

    @property
    def indefinite(self) -> bool:
        return self.article == "a"


@dataclass(slots=True)
class Statement:
    subject: Words
    verb: str
    phrases: tuple[Phrase, ...]
    """The object or value first, then whatever qualifies it."""
    negated: bool
    marks: set[str]
    noun: str = ""
    """The head of the subject: "code" in "the code for the gate"."""
    ended: Phrase | None = None
    """What was sold, given up or switched from."""

    @property
    def sure(self) -> bool:
        return self.marks.isdisjoint(DOUBTS)

    @property
    def changed(self) -> bool:
        return CHANGE in self.marks

    @property
    def topic(self) -> Words:
        """The subject, with "we" taken for "I": close enough to compare, not to supersede."""
        return ("i", *self.subject[1:]) if self.subject[0] == "we" else self.subject
