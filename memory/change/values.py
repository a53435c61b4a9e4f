"""Whether two statements give different values for one attribute."""

import re

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.statement import ALSO, EVENT, LABEL, PAST, SETTING, Phrase, Statement
from memory.change.tokens import has_digit
from memory.change.vocabulary import Words
from memory.text.words import fold

RIVAL_LIKENESS = 0.9
"""From here, two values of an attribute that is usually one-valued are taken for rivals."""

_ASSIGNING = frozenset({"move", "become", "switch"})
_DESCRIBING_ENDINGS = ("ed", "ive", "ous", "ful", "able", "ible", "less", "ly", "ing")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}")
_NUMBER = re.compile(r"-?\d[\d.,]*")
_MEASURED = frozenset({"number", "time", "date", "day", "month", "code"})


def compare_values(old: Statement, new: Statement, likeness: float | None) -> Finding | None:
    if old.negated or new.negated or not old.phrases or not new.phrases or ALSO in new.marks:
        return None
    if _is_home(old) and _is_home(new) and (old.verb == "live" or _place(old) or _place(new)):
        return _compare_homes(old, new)
    assigned = not _ASSIGNING.isdisjoint((old.verb, new.verb))
    if old.verb != new.verb and not assigned:
        return None
    if PAST in old.marks | new.marks and (old.verb != "be" or old.marks != new.marks):
        return None
    if assigned and (found := _compare_assigned(old, new)):
        return found
    if old.verb != new.verb and {old.verb, new.verb} - _ASSIGNING != {"be"}:
        return None
    if len(old.phrases) != len(new.phrases):
        found = _compare_at(old, new, 0, likeness)
        return Finding(False, why.OTHER_VALUE) if found and (found.certain or new.changed) else None
    differing = [
        at for at, phrase in enumerate(old.phrases) if phrase.words != new.phrases[at].words
    ]
    if not differing:
        return None
    found = _compare_at(old, new, differing[0], likeness)
    if len(differing) > 1:
        # Another value under another condition is another fact, unless both are parts of a time.
        sorts = {_sort(side.phrases[at]) for side in (old, new) for at in differing}
        is_moment = sorts <= {"time", "date", "day"} and old.verb == "be"
        return Finding(False, why.OTHER_VALUE) if found and (new.changed or is_moment) else None
    if found and [p.link for p in old.phrases[1:]] != [p.link for p in new.phrases[1:]]:
        return Finding(False, found.why)
    return found


def _compare_at(old: Statement, new: Statement, at: int, likeness: float | None) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    if _same_value(one, other):
        return None
    if one.link != other.link and _ASSIGNING.isdisjoint((old.verb, new.verb)):
        is_open = new.changed and old.verb not in known.MANY_VALUED_VERBS
        return Finding(False, why.CHANGES) if is_open and _sort(one) == _sort(other) else None
    if SETTING in old.marks & new.marks:
        return Finding(at == 0 and "".join(old.subject).isascii(), why.NEW_VALUE)
    if old.noun in known.SEVERAL and old.verb == "be" and _sort(one) not in _MEASURED:
        return None
    if _sort(one) in _MEASURED and _sort(other) in _MEASURED:
        return _compare_measures(old, new, at)
    if at == 0 and (found := _compare_names(old, new)):
        return found
    if _contrast(one.words, other.words):
        is_choice = old.verb not in known.MANY_VALUED_VERBS and old.verb not in ("have", "own")
        if new.changed or (is_choice and (at == 0 or old.verb == "prefer")):
            return Finding(False, why.OTHER_VALUE)
    if old.verb in known.MANY_VALUED_VERBS:
        return None
    if new.changed and (likeness is None or old.verb not in ("be", "have") or likeness > 0.8):
        return Finding(False, why.CHANGES)
    is_job = old.verb == "be" and one.indefinite and other.indefinite
    if at == 0 and (old.verb in known.USUALLY_ONE_VALUED_VERBS or is_job):
        is_close = likeness is not None and likeness >= RIVAL_LIKENESS + 0.4 * is_job
        if is_close or (old.verb != "prefer" and not is_job):
            return Finding(False, why.OTHER_VALUE)
    return None


def _compare_measures(old: Statement, new: Statement, at: int) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    sort = _sort(one)
    single = at == 0 and _holds_one(old, sort)
    if _shape(one) != _shape(other):
        is_unit = len(one.words) == len(other.words) <= 2 and old.verb in ("be", *known.MEASURES)
        is_rival = single and (sort != "number" or is_unit or sort != _sort(other))
        if single and sort == _sort(other) == "date":
            return Finding(not set(one.words) & set(other.words), why.NEW_VALUE)
        return Finding(False, why.OTHER_VALUE) if is_rival or new.changed else None
    exact = not (one.indefinite or one.link in known.BOUNDS or "and" in one.words)
    if single and exact:
        return Finding(True, why.NEW_VALUE)
    is_label = sort in ("number", "code") and one.words[0].isalpha() and one.words[-1] != "th"
    if new.changed:
        is_amount = sort == "number" and not is_label
        is_only = old.verb == "be" or (sort == "time" and at == 0) or is_amount
        return Finding(exact and is_only and old.verb not in known.MANY_VALUED_VERBS, why.CHANGES)
    if old.verb in known.MANY_VALUED_VERBS or (one.indefinite and old.verb != "be"):
        return None
    if sort in ("day", "month", "date"):
        is_habit = at > 0 or old.subject in (("i",), ("we",)) or old.verb == "work"
        return None if is_habit else Finding(False, why.OTHER_VALUE)
    if is_label and old.verb not in ("be", "use", "run", "require", "target", "listen", "park"):
        return None
    return Finding(False, why.OTHER_VALUE)


def _holds_one(statement: Statement, sort: str) -> bool:
    """Whether the subject has just one value of this sort at a time."""
    if statement.verb != "be" and statement.verb not in _ASSIGNING:
        return statement.verb in known.MEASURES or statement.verb in known.ONE_VALUED_VERBS
    if statement.phrases[0].words[-1] == "years-old":
        return statement.noun not in known.SEVERAL
    if statement.noun in known.OCCASIONS:
        return sort != "day" or not statement.phrases[0].words[-1].endswith("s")
    return _is_attribute(statement) and statement.noun not in known.ROLES


def _is_attribute(statement: Statement) -> bool:
    if not known.SUPERLATIVES.isdisjoint(statement.subject):
        return not statement.noun.endswith("s") or statement.noun in known.ATTRIBUTES
    return statement.noun in known.ATTRIBUTES and statement.noun not in known.OFTEN_SEVERAL


def _compare_names(old: Statement, new: Statement) -> Finding | None:
    """Values that are words, where a description is easily taken for a value."""
    one, other = old.phrases[0], new.phrases[0]
    distinct = set(one.words).isdisjoint(other.words) or len(one.words) == len(other.words)
    distinct = distinct and "and" not in one.words + other.words
    named = _sort(one) == _sort(other) == "name"
    if old.verb in known.ONE_VALUED_VERBS:
        several = old.noun in known.SEVERAL or (old.verb == "call" and old.noun != "")
        return Finding(named and distinct and (new.changed or not several), why.NEW_VALUE)
    if old.verb in ("work", "bank", "led-by", "host") and named and new.changed:
        same_size = _size(one) == _size(other)
        return Finding(
            distinct and same_size and one.link != "with" * (old.verb == "work"), why.CHANGES
        )
    if old.verb != "be" and old.verb not in _ASSIGNING:
        return None
    has_one = _is_attribute(old) or (new.changed and old.noun in known.ATTRIBUTES)
    if old.noun in known.OCCASIONS and one.link and named:
        return Finding(_size(one) == _size(other) == "cities" and new.changed, why.OTHER_VALUE)
    if not has_one and old.noun not in known.OFTEN_SEVERAL:
        return None
    is_label = LABEL in old.marks & new.marks
    if (_describes(one) or _describes(other)) and not is_label:
        is_loose = old.noun in ("status", "priority", "theme") or "favourite" in old.subject
        return Finding(False, why.OTHER_VALUE) if is_loose and not one.link else None
    alike = _sort(one) == _sort(other) and one.indefinite == other.indefinite
    is_plain = "favourite" in old.subject or is_label or old.noun in ("password", "status")
    is_place = _size(one) != _size(other) or one.link not in ("", "to")
    return Finding(
        has_one and alike and distinct and (named or is_plain) and not is_place, why.NEW_VALUE
    )


def _compare_assigned(old: Statement, new: Statement) -> Finding | None:
    """ "Moved to 10:15" names no verb, so it is matched to the earlier value of that sort."""
    target = new.phrases[0]
    sort = _sort(target)
    if sort not in _MEASURED:
        return None
    rivals = [phrase for phrase in old.phrases if _sort(phrase) == sort]
    if not rivals:
        is_when = {sort, _sort(old.phrases[0])} <= {"time", "date", "day", "month"}
        return Finding(False, why.CHANGES) if is_when else None
    if any(_same_value(phrase, target) for phrase in rivals):
        return None
    rest = [phrase[:2] for phrase in old.phrases if phrase is not rivals[0]]
    others = [phrase[:2] for phrase in new.phrases[1:]]
    same_unit = _shape(rivals[0]) == _shape(target) or sort == "date"
    same_rest = rest == others or (not others and all(link == "per" for link, _ in rest))
    is_thing = old.subject not in (("i",), ("we",)) or old.verb in _ASSIGNING
    is_stated = new.changed or _holds_one(new, sort)
    fits = new.ended is None or set(new.ended.words) <= set(rivals[0].words)
    exact = target.link in ("", "to", "for", "until", "at", "on", "in")
    return Finding(
        same_unit and same_rest and is_thing and is_stated and fits and exact, why.CHANGES
    )


def _is_home(statement: Statement) -> bool:
    link = statement.phrases[0].link
    if statement.verb == "move":
        return link in ("to", "into")
    return statement.verb in ("live", "base") and link in ("in", "at", "on")


def _compare_homes(old: Statement, new: Statement) -> Finding | None:
    one, other = old.phrases[0], new.phrases[0]
    if (
        _same_value(one, other)
        or PAST in new.marks
        or (PAST in old.marks and EVENT not in old.marks)
    ):
        return None
    conditions = [[p[:2] for p in side.phrases[1:] if _limits(p)] for side in (old, new)]
    if conditions[0] != conditions[1]:
        return None if all(conditions) and not new.changed else Finding(False, why.OTHER_VALUE)
    sizes = _size(one), _size(other)
    if sizes[0] == sizes[1] and sizes[0] in ("cities", "countries"):
        several = old.noun in known.SEVERAL and old.noun in ("friend", "colleague", "cousin")
        mixed = {old.verb, new.verb} == {"live", "base"}
        return Finding(not several and not mixed, why.CHANGES if new.changed else why.NEW_VALUE)
    if _sort(one) == _sort(other) == "number" and one.words[-1] != other.words[-1]:
        return Finding(new.changed and len(one.words) > 2 < len(other.words), why.NEW_VALUE)
    if new.changed:
        is_town = one.named and other.named and set(sizes) <= {"cities", None}
        return Finding(is_town and new.verb == "live" and one.link == other.link, why.CHANGES)
    is_nested = sizes[0] != sizes[1] and (None not in sizes or one.named != other.named)
    if is_nested or one.link != other.link or one.named != other.named:
        return None
    return Finding(False, why.OTHER_VALUE)


def _limits(phrase: Phrase) -> bool:
    """Whether a phrase after a place says when it holds, and not where it lies or with whom."""
    is_company = phrase.link == "with" and known.PERIODS.isdisjoint(phrase.words)
    return not is_company and not (phrase.link in ("", "from") and _size(phrase))


def _place(statement: Statement) -> str | None:
    return _size(statement.phrases[0])


def _spelling(phrase: Phrase) -> str:
    text = fold(" ".join(phrase.words))
    return known.PLACE_NAMES.get(text, text)


def _size(phrase: Phrase) -> str | None:
    return known.PLACE_SIZES.get(_spelling(phrase))


def _same_value(one: Phrase, other: Phrase) -> bool:
    """Equal, or one a finer form of the other: "3" and "3.11", "Piet" and "Piet Smit"."""
    short, long = sorted((_spelling(one), _spelling(other)), key=len)
    if short.replace(" ", "") == long.replace(" ", "") or long.startswith(short + "."):
        return True
    if _sort(one) == _sort(other) == "time" and len(one.words) == len(other.words) == 1:
        hours, minutes = zip(*(phrase.words[0].split(":") for phrase in (one, other)), strict=True)
        return minutes[0] == minutes[1] and (int(hours[0]) - int(hours[1])) % 12 == 0
    return set(short.split()) <= set(long.split())


def _word_sort(word: str) -> str | None:
    if word in known.DAYS:
        return "day"
    if word in known.MONTHS:
        return "month"
    if not has_digit(word):
        return "code" if "@" in word or "/" in word or "." in word.strip(".") else None
    if re.fullmatch(r"\d\d?:\d\d", word):
        return "time"
    return "date" if _DATE.fullmatch(word) else "number" if _NUMBER.fullmatch(word) else "code"


def _sort(phrase: Phrase) -> str:
    sorts = set(map(_word_sort, phrase.words))
    if {"month", "number"} <= sorts:
        return "date"
    for sort in ("date", "time", "day", "month", "number", "code"):
        if sort in sorts:
            return sort
    return "name" if phrase.named and phrase.words[-1] not in known.PEOPLES else "words"


def _shape(phrase: Phrase) -> Words:
    """The phrase with its values blanked, so that units and labels can be compared."""
    return tuple(_word_sort(word) or word.removesuffix("s") for word in phrase.words)


def _describes(phrase: Phrase) -> bool:
    word = phrase.words[0]
    if phrase.named and word not in known.PEOPLES:
        return False
    listed = word in known.DESCRIBERS or word in known.PEOPLES or word in known.EXCLUSIVE
    return listed or (len(word) > 4 and word.endswith(_DESCRIBING_ENDINGS))


def _contrast(one: Words, other: Words) -> bool:
    rivals = (known.CONTRASTING.get(word, ()) for word in one if word not in other)
    return any(word in found for found in rivals for word in other)
