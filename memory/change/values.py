"""Whether two statements give different values for one attribute."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.homes import are_homes, compare_homes
from memory.change.sorts import (
    MEASURED,
    contrast,
    describes,
    same_value,
    shape_of,
    size_of,
    sort_of,
)
from memory.change.statement import (
    ALSO,
    INSTEAD,
    LABEL,
    PAST,
    PLURAL,
    SETTING,
    SPEAKERS,
    Phrase,
    Statement,
)

RIVAL_LIKENESS = 1.1
"""From here, two values of an attribute that is usually one-valued are taken for rivals."""

_ASSIGNING = frozenset({"move", "become", "switch"})


def compare_values(old: Statement, new: Statement, likeness: float | None) -> Finding | None:
    if old.negated or new.negated or not old.phrases or not new.phrases or ALSO in new.marks:
        return None
    if are_homes(old, new):
        return compare_homes(old, new)
    assigned = not _ASSIGNING.isdisjoint((old.verb, new.verb))
    if old.verb != new.verb and not assigned:
        return None
    if PAST in old.marks | new.marks and (old.verb != "be" or old.marks != new.marks):
        return None
    if _is_put_elsewhere(old, new):
        return Finding(True, why.CHANGES)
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
    if INSTEAD in new.marks and len(differing) == 1 and old.verb == new.verb:
        is_swap = old.phrases[differing[0]].link == new.phrases[differing[0]].link
        return Finding(is_swap and old.verb not in known.MANY_VALUED_VERBS, why.CHANGES)
    found = _compare_at(old, new, differing[0], likeness)
    if len(differing) > 1:
        # Another value under another condition is another fact, unless both are parts of a time.
        sorts = {sort_of(side.phrases[at]) for side in (old, new) for at in differing}
        is_moment = sorts <= {"time", "date", "day"} and old.verb == "be"
        return Finding(False, why.OTHER_VALUE) if found and (new.changed or is_moment) else None
    if found and [p.link for p in old.phrases[1:]] != [p.link for p in new.phrases[1:]]:
        return Finding(False, found.why)
    return found


def _is_put_elsewhere(old: Statement, new: Statement) -> bool:
    """Whether one thing, which was in one spot, is now said to be in another."""
    if not new.changed or old.subject in SPEAKERS or PLURAL in old.marks:
        return False
    if old.verb not in known.PLACING_VERBS or new.verb not in (old.verb, "move"):
        return False
    spots = old.phrases + new.phrases
    if len(spots) != 2 or same_value(*spots):
        return False
    if old.noun in known.PREMISES and all(sort_of(spot) == "name" for spot in spots):
        is_town = {size_of(spot) for spot in spots} <= {"cities", None}
        return is_town and spots[0].link == "in" and spots[1].link in ("in", "to")
    return all(spot.link and spot.words[-1] in known.SPOTS for spot in spots)


def _compare_at(old: Statement, new: Statement, at: int, likeness: float | None) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    if same_value(one, other):
        return None
    if one.link != other.link and _ASSIGNING.isdisjoint((old.verb, new.verb)):
        is_place = old.verb in known.PLACING_VERBS and one.link and other.link
        return Finding(False, why.CHANGES) if new.changed and is_place else None
    if sort_of(one) in MEASURED and sort_of(other) in MEASURED:
        return _compare_measures(old, new, at)
    if old.noun in known.SEVERAL and old.verb == "be":
        return None
    if SETTING in old.marks & new.marks:
        is_setting = old.noun in known.ATTRIBUTES or not old.noun.isalpha()
        return Finding(at == 0 and is_setting and "".join(old.subject).isascii(), why.NEW_VALUE)
    if at == 0 and (found := _compare_names(old, new)):
        return found
    if old.verb in known.MANY_VALUED_VERBS:
        return None
    if contrast(one.words, other.words):
        is_pair = len(set(one.words) ^ set(other.words)) == 2
        is_single = (old.verb == "be" and at == 0) or one.words[-1].endswith("ly")
        if is_pair and ((old.verb == "prefer" and at == 0) or (new.changed and is_single)):
            return Finding(True, why.OPPOSES)
        if new.changed or (at == 0 and old.verb not in ("have", "own")):
            return Finding(False, why.OTHER_VALUE)
    if old.verb in ("be", "have", "own", "prefer"):
        is_job = old.verb == "be" and {one.words[-1], other.words[-1]} <= known.TRADES
        is_close = (likeness or 0) >= RIVAL_LIKENESS and (new.changed or old.verb == "prefer")
        is_rival = is_job or is_close or (one.words[-1] == other.words[-1] and new.changed)
    else:
        usual = known.USUALLY_ONE_PLACE_VERBS if one.link else known.USUALLY_ONE_VALUED_VERBS
        is_rival = new.changed or old.verb in usual
    return Finding(False, why.CHANGES if new.changed else why.OTHER_VALUE) if is_rival else None


def _compare_measures(old: Statement, new: Statement, at: int) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    sort = sort_of(one)
    single = at == 0 and _holds_one(old, sort)
    if shape_of(one) != shape_of(other):
        is_unit = len(one.words) == len(other.words) <= 2 and old.verb in ("be", *known.MEASURES)
        is_rival = single and (sort != "number" or is_unit or sort != sort_of(other))
        if single and old.noun == "address" and one.named and other.named:
            return Finding(True, why.NEW_VALUE)
        if single and sort == sort_of(other) == "date":
            return Finding(not set(one.words) & set(other.words), why.NEW_VALUE)
        return Finding(False, why.OTHER_VALUE) if is_rival or new.changed else None
    exact = not (one.indefinite or one.link in known.BOUNDS or "and" in one.words)
    if single and exact:
        return Finding(True, why.NEW_VALUE)
    is_label = sort in ("number", "code") and one.words[0].isalpha() and one.words[-1] != "th"
    if new.changed:
        is_amount = sort == "number" and not is_label
        is_set = sort == "time" or (
            old.verb in known.SCHEDULED_VERBS and old.subject not in SPEAKERS
        )
        # "Is now open on Sundays" adds a day, where "is now on Sundays" moves one.
        is_only = is_amount or (at == 0 and (is_set or _is_bare_value(old, one)))
        return Finding(exact and is_only and old.verb not in known.MANY_VALUED_VERBS, why.CHANGES)
    if old.verb in known.MANY_VALUED_VERBS or (one.indefinite and old.verb != "be"):
        return None
    if sort in ("day", "month", "date"):
        is_habit = at > 0 or old.subject in SPEAKERS or old.verb == "work"
        return None if is_habit else Finding(False, why.OTHER_VALUE)
    if is_label and old.verb not in ("be", "use", "run", "require", "target", "listen", "park"):
        return None
    return Finding(False, why.OTHER_VALUE)


def _is_bare_value(statement: Statement, value: Phrase) -> bool:
    return statement.verb == "be" and (bool(value.link) or len(value.words) <= 2)


def _holds_one(statement: Statement, sort: str) -> bool:
    """Whether the subject has just one value of this sort at a time."""
    if statement.verb == "become":
        return statement.subject not in SPEAKERS and statement.noun not in known.RECURRING
    if statement.verb in known.TIMED_VERBS:
        return sort in ("time", "date") and bool(statement.phrases[0].link)
    if statement.verb != "be" and statement.verb not in _ASSIGNING:
        return statement.verb in known.MEASURES or statement.verb in known.ONE_VALUED_VERBS
    if statement.phrases[0].words[-1] == "years-old":
        return statement.noun not in known.SEVERAL
    is_count = LABEL in statement.marks and statement.noun.endswith("s") and sort == "number"
    if SETTING in statement.marks or is_count:
        return statement.noun not in known.SEVERAL and "".join(statement.subject).isascii()
    if statement.noun in known.RECURRING and statement.topic[:-1] in ((), ("i",)):
        return False
    if statement.noun in known.OCCASIONS:
        return sort != "day" or not statement.phrases[0].words[-1].endswith("s")
    return _is_attribute(statement) and statement.noun not in known.ROLES


def _is_attribute(statement: Statement) -> bool:
    if not known.SUPERLATIVES.isdisjoint(statement.subject):
        return not statement.noun.endswith("s") or statement.noun in known.ATTRIBUTES
    if statement.noun in known.NAMED_VALUES and statement.topic[:-1] not in ((), ("i",)):
        return True
    return statement.noun in known.ATTRIBUTES and statement.noun not in known.OFTEN_SEVERAL


def _compare_names(old: Statement, new: Statement) -> Finding | None:
    """Values that are words, where a description is easily taken for a value."""
    one, other = old.phrases[0], new.phrases[0]
    distinct = set(one.words).isdisjoint(other.words) or len(one.words) == len(other.words)
    distinct = distinct and "and" not in one.words + other.words
    named = sort_of(one) == sort_of(other) == "name"
    if old.verb in known.ONE_VALUED_VERBS:
        several = old.noun in known.SEVERAL or (old.verb == "call" and old.noun != "")
        return Finding(named and distinct and (new.changed or not several), why.NEW_VALUE)
    if old.verb == new.verb == "work" and new.changed and one.article and other.article:
        return Finding(distinct and one.link in ("at", "as"), why.CHANGES)
    if old.verb in ("work", "bank", "led-by", "host") and named and new.changed:
        same_size = size_of(one) == size_of(other)
        is_employer = old.verb != "work" or one.link == "at"
        return Finding(distinct and same_size and is_employer, why.CHANGES)
    if old.verb != "be" and old.verb not in _ASSIGNING:
        return None
    has_one = _is_attribute(old) or (
        new.changed and old.noun in known.ATTRIBUTES | known.OFTEN_SEVERAL
    )
    if old.noun in known.OCCASIONS and one.link and named:
        return Finding(size_of(one) == size_of(other) == "cities" and new.changed, why.OTHER_VALUE)
    if not has_one and old.noun not in known.OFTEN_SEVERAL:
        return None
    is_label = LABEL in old.marks & new.marks
    if (describes(one) or describes(other)) and not is_label:
        is_loose = old.noun in ("status", "priority", "theme") or sort_of(one) == sort_of(other)
        return Finding(False, why.OTHER_VALUE) if is_loose and not one.link else None
    alike = sort_of(one) == sort_of(other) and one.indefinite == other.indefinite
    is_plain = is_label or not {"favourite", "default"}.isdisjoint(old.subject)
    is_plain = is_plain or old.noun in ("password", "status")
    is_place = size_of(one) != size_of(other) or one.link not in ("", "to")
    return Finding(
        has_one and alike and distinct and (named or is_plain) and not is_place, why.NEW_VALUE
    )


def _compare_assigned(old: Statement, new: Statement) -> Finding | None:
    """Matches the value in "it moved to 10:15" to the earlier value of the same sort."""
    target = new.phrases[0]
    sort = sort_of(target)
    if sort not in MEASURED:
        held = old.phrases[0]
        is_rival = new.changed and held.link and held.named and target.named
        return Finding(False, why.CHANGES) if is_rival and not same_value(held, target) else None
    rivals = [phrase for phrase in old.phrases if sort_of(phrase) == sort]
    if not rivals:
        is_when = {sort, sort_of(old.phrases[0])} <= {"time", "date", "day", "month"}
        return Finding(False, why.CHANGES) if is_when else None
    if any(same_value(phrase, target) for phrase in rivals):
        return None
    rest = [phrase[:2] for phrase in old.phrases if phrase is not rivals[0]]
    others = [phrase[:2] for phrase in new.phrases[1:]]
    same_unit = shape_of(rivals[0]) == shape_of(target) or sort == "date"
    same_rest = rest == others or (not others and all(link == "per" for link, _ in rest))
    is_thing = old.subject not in SPEAKERS or old.verb in _ASSIGNING
    is_stated = new.changed or _holds_one(new, sort)
    fits = new.ended is None or set(new.ended.words) <= set(rivals[0].words)
    exact = target.link in ("", "to", "for", "until", "at", "on", "in")
    return Finding(
        same_unit and same_rest and is_thing and is_stated and fits and exact, why.CHANGES
    )
