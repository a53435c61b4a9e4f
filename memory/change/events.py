"""Restating a clause as the state it leaves behind: "gave up rowing" as "does not row"."""

from dataclasses import replace

from memory.change import vocabulary as known
from memory.change.clauses import read_subject
from memory.change.statement import EVENT, PAST, UNSURE, Phrase, Statement

_SETTING_VERBS = frozenset({"move", "become", "switch", "call"})


def restate(statement: Statement, opening: str, words: list[str]) -> Statement:
    """`words` are those of the whole fact, and `opening` its first word as written."""
    if EVENT in statement.marks:
        statement = _restate_event(statement, words)
    phrases = statement.phrases
    if statement.verb == "be" and phrases:
        statement = _put_attribute_first(statement, opening, words)
    for at, phrase in enumerate(phrases):
        if at and phrase.link in ("instead", "not") and not statement.negated:
            return replace(statement, phrases=phrases[:at] + phrases[at + 1 :], ended=phrase)
    return statement


def _restate_event(statement: Statement, words: list[str]) -> Statement:
    verb, phrases = statement.verb, statement.phrases
    if not phrases:
        return statement
    first = phrases[0]
    if verb in ("stop", "quit", "start-to") and first.words[0].endswith("ing") and not first.link:
        action = known.VERB_FORMS.get(first.words[0], (first.words[0][:-3],))[0]
        rest = (first._replace(words=first.words[1:]),) if first.words[1:] else ()
        return replace(
            statement, verb=action, phrases=rest + phrases[1:], negated=verb != "start-to"
        )
    if verb in _SETTING_VERBS:
        if not first.link and phrases[1:] and phrases[1].link in ("to", "from"):
            statement = _make_object_the_subject(statement, words)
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


def _make_object_the_subject(statement: Statement, words: list[str]) -> Statement:
    """Reads "we moved the meeting to 10" as "the meeting moved to 10"."""
    thing, *rest = statement.phrases
    if statement.verb == "switch" and not {"the", "my", "our"}.intersection(words):
        return replace(statement, phrases=tuple(rest))  # "switched banks from ... to ..."
    at = words.index(thing.words[0]) if thing.words[0] in words else 0
    before = words[at - 1] if at else ""
    owner = list(statement.subject) if before in ("my", "our", "his", "her", "their") else []
    subject, noun = read_subject([*owner, *thing.words], statement.marks)
    if not subject:
        return statement
    return replace(statement, subject=subject, noun=noun, phrases=tuple(rest))


def _put_attribute_first(statement: Statement, opening: str, words: list[str]) -> Statement:
    """Reads "Piet is my manager" as "my manager is Piet"."""
    first = statement.phrases[0]
    is_role = first.words[-1] in known.ROLES or "favourite" in first.words
    if (
        not is_role
        or first.link
        or first.indefinite
        or "is" not in words
        or PAST in statement.marks
    ):
        return statement
    if statement.noun in known.ATTRIBUTES or words[0] in known.ARTICLES | known.OWNERS:
        return statement
    after = [word for word in words[words.index("is") + 1 :] if word[0] != "+" and word != "not"]
    if len(statement.subject) > 3 or not after or statement.ended:
        return statement
    if after[0] not in ("the", "my", "our") and "'s" not in after and "of" not in after:
        statement.marks.add(UNSURE)  # "Anna is captain" leaves open of what.
    subject, noun = read_subject(after, statement.marks)
    if not subject:
        return statement
    value = Phrase("", statement.subject, named=opening[0].isupper())
    return replace(statement, subject=subject, noun=noun, phrases=(value,))
