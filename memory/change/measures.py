"""Values that are amounts, times, dates or codes."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.names import is_attribute
from memory.change.sorts import (
    MEASURED,
    may_be_respelt,
    same_value,
    shape_of,
    sort_of,
)
from memory.change.statement import (
    ASSIGNING,
    LABEL,
    SETTING,
    SPEAKERS,
    Phrase,
    Statement,
)


def compare_measures(old: Statement, new: Statement, at: int) -> Finding | None:
    one, other = old.phrases[at], new.phrases[at]
    sort = sort_of(one)
    single = at == 0 and _holds_one(old, sort)
    if sort == sort_of(other) and may_be_respelt(one, other):
        return Finding(False, why.OTHER_VALUE)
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


def compare_assigned(old: Statement, new: Statement) -> Finding | None:
    """Matches the value in "it moved to 10:15" to the earlier value of the same sort."""
    target = new.phrases[0]
    if sort_of(old.phrases[0]) == "time" and len(target.words) == 1 and target.words[0].isdecimal():
        target = target._replace(words=(target.words[0] + ":00",))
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
    is_thing = old.subject not in SPEAKERS or old.verb in ASSIGNING
    is_stated = new.changed or _holds_one(new, sort)
    fits = new.ended is None or set(new.ended.words) <= set(rivals[0].words)
    exact = target.link in ("", "to", "for", "until", "at", "on", "in")
    return Finding(
        same_unit and same_rest and is_thing and is_stated and fits and exact, why.CHANGES
    )


def _is_bare_value(statement: Statement, value: Phrase) -> bool:
    return statement.verb == "be" and (bool(value.link) or len(value.words) <= 2)


def _holds_one(statement: Statement, sort: str) -> bool:
    """Whether the subject has just one value of this sort at a time."""
    if statement.verb == "become":
        return statement.subject not in SPEAKERS and statement.noun not in known.RECURRING
    if statement.verb in known.TIMED_VERBS:
        return sort in ("time", "date") and bool(statement.phrases[0].link)
    if statement.verb != "be" and statement.verb not in ASSIGNING:
        return statement.verb in known.MEASURES or statement.verb in known.ONE_VALUED_VERBS
    if statement.phrases[0].words[-1] == "years-old":
        return statement.noun not in known.SEVERAL
    is_count = LABEL in statement.marks and statement.noun.endswith("s") and sort == "number"
    if SETTING in statement.marks or is_count:
        return statement.noun not in known.SEVERAL and "".join(statement.subject).isascii()
    if statement.noun in known.RECURRING and statement.topic[:-1] in ((), ("i",)):
        return False
    if statement.noun in known.OCCASIONS:
        return sort != "day"  # It may be held on several.
    if statement.noun in known.PREMISES and statement.phrases[0].words[-1] == "floor":
        return True
    return is_attribute(statement) and statement.noun not in known.ROLES
