"""Finding the clauses of a fact, and the subject, verb and phrases of each."""

from memory.change import vocabulary as known
from memory.change.statement import (
    CHANGE,
    EVENT,
    LABEL,
    PAST,
    SETTING,
    UNSURE,
    Phrase,
    Statement,
)
from memory.change.tokens import has_digit, match, rewrite, spell_values
from memory.change.vocabulary import Words

_JOINERS = frozenset({",", ";", ".", "!", "and", "but", "so", "-", "—", "–"})
_BEFORE_NOUN = known.ARTICLES | known.OWNERS | known.PREPOSITIONS - {"not"}
_SPEAKERS = {"my": "i", "user": "i", "our": "we"}
_COPULAS = frozenset({"am", "is", "are", "was", "were", "be", "been"})
_MODALS = frozenset({"can", "must", "should"})
_NOT_VERBS = known.PREPOSITIONS | known.ARTICLES | known.OWNERS | {"no"}


def read_clauses(words: list[str], names: frozenset[str], *, english: bool) -> list[Statement]:
    """One statement for each clause, or none if no verb is found."""
    statements: list[Statement] = []
    for clause in _cut(words):
        previous = statements[-1] if statements else None
        statement = _read_clause(clause, names, previous, english=english)
        if statement:
            statements.append(statement)
        elif previous:
            previous.marks.add(UNSURE)
        else:
            return []
    return statements


def _cut(words: list[str]) -> list[list[str]]:
    """Cuts at a joiner only where there is a verb on both sides of it."""
    if _JOINERS.isdisjoint(words):
        return [words]
    for at, word in enumerate(words):
        if word in _JOINERS and _has_verb(words[:at]):
            rest = words[at + 1 :]
            while rest and rest[0] in _JOINERS:
                rest = rest[1:]
            stop = next((i for i, later in enumerate(rest) if later in _JOINERS), len(rest))
            if _has_verb(rest[:stop]) and rest[0] not in ("which", "who", "because", "since"):
                return [words[:at], *_cut(rest)]
    return [words]


def _has_verb(words: list[str]) -> bool:
    plain = [word for word in words if word[0] != "+"]
    return len(plain) > 1 and _find_verb(plain, frozenset(), guess=False) is not None


def _read_clause(
    words: list[str], names: frozenset[str], previous: Statement | None, *, english: bool
) -> Statement | None:
    marks = {word for word in words if word[0] == "+" and word[1:].isalpha()}
    if marks:
        words = [word for word in words if word not in marks]
        if "+pending" in marks and "+completed" not in marks:  # "ist nach" without "gezogen"
            return None
    words = _drop_reason(words, marks)
    if not known.RECENT.keys().isdisjoint(words) and _tells_change(words, marks):
        words = rewrite(words, known.RECENT)
    at = _find_verb(words, names, guess=english)
    if at is None:
        return None
    before, after = words[:at], words[at:]
    negated = "not" in before or before[:1] == ["no"]
    before = [word for i, word in enumerate(before) if word != "not" and (i or word != "no")]
    verb, rest, denied = _read_verb(after, marks)
    if previous and (not before or before[0] in ("he", "she", "they", "it")):
        subject, noun = previous.subject, previous.noun
    elif before:
        subject, noun = read_subject(before, marks)
    else:
        commands = after[0] in ("do", *_MODALS) or known.VERB_FORMS.get(after[0], " s")[1] == ""
        subject, noun = ("we",) if commands else ("i",), ""
    if not subject or (negated and denied):
        return None
    if CHANGE in marks:
        rest = _drop_date(rest, marks)
    return Statement(subject, verb, _read_phrases(rest, names), negated or denied, marks, noun)


def _tells_change(words: list[str], marks: set[str]) -> bool:
    return CHANGE in marks or any(
        (found := match(words, at, known.READINGS)) and CHANGE in found[1]
        for at in range(len(words))
    )


def _drop_reason(words: list[str], marks: set[str]) -> list[str]:
    for at, word in enumerate(words):
        if at > 1 and word in ("because", "since"):
            if "not" in words[:at] and word == "because" and CHANGE not in marks:
                marks.add(UNSURE)  # "I don't run because it is fun" may deny only the reason.
            return words[: at - (words[at - 1] == ",")]
    return words


def _drop_date(words: list[str], marks: set[str]) -> list[str]:
    """Takes "in March" or "two weeks ago" off a change. Years ago, it may be mere history."""
    if EVENT not in marks:
        return words
    if words[-1:] == ["ago"]:
        if "years" in words[-3:]:
            marks.add(UNSURE)
        return words[:-3] if words[-4:-3] != ["a"] else words[:-4]
    for at, word in enumerate(words):
        tail = words[at + 1 :]
        if word in ("in", "on") and tail and all(map(_is_date_word, tail)):
            if any(len(part) == 4 and part.isdigit() for part in tail):
                marks.add(UNSURE)
            return words[:at]
        if word == "after" and at and tail and not has_digit(tail[0]) and len(tail) > 1:
            return words[:at]
    return words


def _is_date_word(word: str) -> bool:
    is_day = word in known.DAYS and not word.endswith("s")
    return is_day or word in known.MONTHS or word == "th" or (has_digit(word) and ":" not in word)


def _find_verb(words: list[str], names: frozenset[str], *, guess: bool) -> int | None:
    """Where the verb starts. Many verbs are nouns too, so the surest signs are tried first."""
    if len(words) > 1 and words[0] in known.PRONOUNS:
        return 1
    inflected = bare = None
    for at, word in enumerate(words):
        if word in ("=", ":"):
            return at if at else None
        if word in known.AUXILIARIES and word not in names:
            if at == 0 and word == "will":
                continue
            is_object = inflected is not None and words[at - 1] == "to"
            return inflected if is_object else at
        if inflected is not None and word in ("that", "which", "who", "when", "while", "where"):
            break
        if word in names or (at and words[at - 1] in _BEFORE_NOUN):
            continue
        form = known.VERB_FORMS.get(word)
        if (form and form[1] in ("s", "ed")) or match(words, at, known.READINGS):
            follows_plural = inflected == at - 1 and words[at - 1].endswith("s") and at > 1
            inflected = at if inflected is None or follows_plural else inflected
        elif form and bare is None and (not form[1] or at == 0):
            bare = at
    if bare is not None and (inflected is None or _is_plural_subject(words, bare, inflected)):
        return bare
    if inflected is not None or not guess:
        return inflected
    if words[:1] == ["not"] and len(words) > 2:
        return 1
    if words[:1] and words[0] in ("the", "my", "our", "user"):
        for at in range(1 if words[0] == "user" else 2, len(words)):
            if words[at].endswith(("s", "ed")) and words[at - 1] not in _BEFORE_NOUN:
                return at if words[at] != "'s" else None
    return None


def _is_plural_subject(words: list[str], bare: int, inflected: int) -> bool:
    """Whether the bare form is the verb: "Use short answers", "Backups run at ..."."""
    if bare > inflected:
        return (
            bare == inflected + 1 and inflected == 0 and len(words) > 2 and words[2] in _NOT_VERBS
        )
    if bare == 0:
        return inflected == len(words) - 1 or inflected > 2
    return words[bare - 1] == "not" or words[bare - 1].endswith("s")


def _read_verb(words: list[str], marks: set[str]) -> tuple[str, list[str], bool]:
    """The verb in its base form, the words after it, and whether it is negated."""
    if words[0] in ("=", ":"):
        marks.add(SETTING if words[0] == "=" else LABEL)
        negated = words[1:2] == ["not"]
        return "be", words[1 + negated :], negated
    at, negated, helper, modal = 0, False, "", ""
    while at < len(words) and (words[at] in known.AUXILIARIES or words[at] == "not"):
        word = words[at]
        if word == "not":
            negated = not negated
        elif word in _MODALS:
            modal = word + " "
        else:
            helper = "be" if word in _COPULAS else {"has": "have", "does": "do"}.get(word, word)
            if word in ("was", "were", "did", "had"):
                marks.add(PAST)
            elif word in ("will", "shall"):
                marks.add(UNSURE)
        at += 1
    verb, rest = _main_verb(words[at:], helper, marks)
    if modal == "can " and negated and verb in ("stand", "bear"):
        return "hate", rest, False
    if negated and EVENT in marks:  # "has not moved" tells of no change.
        marks.add(UNSURE)
    if rest[:1] in (["no"], ["not"]) and len(rest) > 1:
        negated, rest = not negated, rest[1:]
    return modal + verb, rest, negated


def _main_verb(words: list[str], helper: str, marks: set[str]) -> tuple[str, list[str]]:
    if not words:
        return helper, words
    word, rest = words[0], words[1:]
    is_state = word in known.EXCLUSIVE and rest[:1] != ["to"] and rest[:1] != ["from"]
    if is_state and (helper == "be" or (not rest and word.endswith("ed"))):
        if PAST in marks and word.endswith("ed") and not rest:
            marks.add(CHANGE)
        return "be", words
    if found := match(words, 0, known.READINGS):
        verb, *more = found[1]
        if not (helper == "be" and verb in ("sell", "lose", "leave-off") and PAST not in marks):
            marks.update(part for part in more if part[0] == "+")
            if EVENT in marks and helper != "had":
                marks.discard(PAST)
            return verb, [part for part in more if part[0] != "+"] + words[found[0] :]
    verb, ending = known.VERB_FORMS.get(word, ("", ""))
    if helper == "be":
        if word == "based":
            return "base", rest
        return (verb, rest) if ending in ("ing", "ed") and rest else ("be", words)
    is_past = ending == "ed" or (not verb and word.endswith("ed"))
    if helper in ("have", "had") and not is_past:
        return "have", words
    if word in _NOT_VERBS:
        return helper or "be", words
    if is_past:
        marks.add(PAST)
    return verb or word.removesuffix("s").removesuffix("e"), rest


def read_subject(words: list[str], marks: set[str]) -> tuple[Words, str]:
    """The subject and its head noun. "The code for the gate" reads as "the gate code"."""
    if words[0] in known.UNCLEAR_SUBJECTS:
        marks.add(UNSURE)
    kept = [_SPEAKERS.get(word, word) for word in words if word not in ("the", "'s", ",")]
    if len(kept) > 1 and words[0] == "user" and words[1] != "'s":
        kept[0] = "user"
    link = next((at for at, word in enumerate(kept) if at and word in known.PREPOSITIONS), None)
    noun = kept[(link or 0) - 1] if kept else ""
    if link and kept[link] in ("of", "for"):
        kept = kept[link + 1 :] + kept[:link]
    if noun in known.ATTRIBUTES or noun in known.OFTEN_SEVERAL:
        for word in {"new", "current"}.intersection(kept[:-1]):
            # In "the new server port", it may be the server that is new.
            if word == "new" and (kept[-2] != word or noun not in known.ATTRIBUTES):
                marks.add(UNSURE)
            marks.add(CHANGE)
            kept.remove(word)
    return tuple(kept), noun


def _read_phrases(words: list[str], names: frozenset[str]) -> tuple[Phrase, ...]:
    phrases = []
    link, indefinite = "", False
    held: list[str] = []
    for at, word in enumerate(words):
        is_link = word in known.PREPOSITIONS and at + 1 < len(words)
        if held and (is_link or word in (",", "(")):
            phrases.append(Phrase(link, tuple(held), indefinite, held[-1] in names))
            link, indefinite, held = "", False, []
        if is_link:
            link = f"{link} {word}".strip()
        elif word in ("a", "an") and not held and at + 1 < len(words):
            indefinite = True
        elif word not in ("the", "his", "her", "their", "its", "my", "our", ",", "(", ")"):
            held.append(word)
    if held:
        phrases.append(Phrase(link, tuple(held), indefinite, held[-1] in names))
    return tuple(phrases)


def prepare(words: list[str], language: str) -> list[str]:
    """The words in the English that the rules know, with markers in place of adverbs."""
    if len(words) > 3 and words[0] in known.OPENERS and words[1] in (":", ",", "that"):
        words = words[2:]
    words = spell_values(rewrite(words, known.PHRASES[language]))
    if language != "english" and "i" in words:  # "Non abito" puts the subject after "not".
        words = ["i", *(word for word in words if word != "i")]
    if "may" in words[1:-1] and words[words.index("may", 1) + 1].isalpha():
        before = words[words.index("may", 1) - 1]
        if before not in known.PREPOSITIONS and not has_digit(before) and before != "th":
            words.append(UNSURE)
    return words
