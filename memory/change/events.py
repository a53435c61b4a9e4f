"""Restating a clause as the state it leaves behind: "gave up rowing" as "does not row"."""

from dataclasses import replace

from memory.change import vocabulary as known
from memory.change.clauses import DETERMINERS, read_subject
from memory.change.statement import EVENT, PLURAL, SPEAKERS, UNSURE, Phrase, Statement
from memory.change.verbs import root

_SETTING_VERBS = frozenset({"move", "become", "switch", "call"})


def restate(statement: Statement, opening: str) -> Statement:
    """`opening` is the first word of the fact, as written."""
    if EVENT in statement.marks:
        statement = _restate_event(statement)
    if statement.verb == "be" and statement.phrases:
        statement = _put_attribute_first(statement, opening)
    phrases = statement.phrases
    for at, phrase in enumerate(phrases):
        if at and phrase.link in ("instead", "not") and not statement.negated:
            return replace(statement, phrases=phrases[:at] + phrases[at + 1 :], ended=phrase)
    return statement


def _restate_event(statement: Statement) -> Statement:
    verb, phrases = statement.verb, statement.phrases
    if not phrases:
        return statement
    first = phrases[0]
    if verb in ("stop", "quit", "start-to") and first.words[0].endswith("ing") and not first.link:
        action = root(first.words[0])
        things = list(first.words[1:])
        article = things.pop(0) if things[1:] and things[0] in DETERMINERS else ""
        rest = (Phrase("", tuple(things), article, first.named),) if things else ()
        return replace(
            statement, verb=action, phrases=rest + phrases[1:], negated=verb != "start-to"
        )
    if verb == "switch" and not first.link and phrases[1:] and phrases[1].link == "for":
        verb, statement = "replace", replace(statement, verb="replace")
    if verb in _SETTING_VERBS:
        if not first.link and phrases[1:] and phrases[1].link in ("to", "from"):
            statement = _make_object_the_subject(statement)
        links = [phrase.link for phrase in statement.phrases]
        if "from" in links[:2] and "to" in links[:2]:
            ended = statement.phrases[links.index("from")]
            kept = tuple(phrase for phrase in statement.phrases if phrase is not ended)
            return replace(statement, phrases=kept, ended=ended)
        if links[0] == "by" and verb == "become":
            statement.marks.add(UNSURE)
        return statement
    if verb in known.ENDINGS and not first.link:
        if first.indefinite:  # "Sold a kayak" may leave another.
            statement.marks.add(UNSURE)
        return replace(statement, phrases=phrases[1:], ended=first)
    return statement


def _make_object_the_subject(statement: Statement) -> Statement:
    """Reads "we moved the meeting to 10" as "the meeting moved to 10"."""
    thing, *rest = statement.phrases
    if statement.verb == "switch" and not thing.article and not thing.named:
        return replace(statement, phrases=tuple(rest))  # "switched banks from ... to ..."
    owner = statement.subject if thing.article not in ("", "a", "the") else ()
    subject, noun = read_subject([*owner, *thing.words], statement.marks)
    if thing.indefinite or (thing.article in ("his", "her", "their") and owner in SPEAKERS):
        statement.marks.add(UNSURE)
    return replace(statement, subject=subject or statement.subject, noun=noun, phrases=tuple(rest))


def _put_attribute_first(statement: Statement, opening: str) -> Statement:
    """Reads "Piet is my manager" as "my manager is Piet"."""
    first = statement.phrases[0]
    is_role = first.words[-1] in known.ROLES or "favourite" in first.words
    is_name = opening.lower() not in DETERMINERS and statement.noun not in known.ATTRIBUTES
    if not is_role or not is_name or first.link or first.indefinite:
        return statement
    if statement.subject in SPEAKERS or PLURAL in statement.marks:
        return statement
    words = [word for p in statement.phrases for word in (p.link, p.article, *p.words) if word]
    if not first.article and "'s" not in words and len(statement.phrases) == 1:
        statement.marks.add(UNSURE)  # "Anna is captain" leaves open of what.
    subject, noun = read_subject(words, statement.marks)
    value = Phrase("", statement.subject, named=opening[0].isupper())
    return replace(statement, subject=subject, noun=noun, phrases=(value,))
