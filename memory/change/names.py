"""Values that are words, where a description is easily taken for a value."""

from memory.change import finding as why
from memory.change import vocabulary as known
from memory.change.finding import Finding
from memory.change.sorts import (
    describes,
    size_of,
    sort_of,
)
from memory.change.statement import (
    ASSIGNING,
    LABEL,
    Statement,
)
from memory.change.tokens import has_digit


def compare_names(old: Statement, new: Statement) -> Finding | None:
    one, other = old.phrases[0], new.phrases[0]
    distinct = set(one.words).isdisjoint(other.words) or len(one.words) == len(other.words)
    distinct = distinct and "and" not in one.words + other.words
    named = sort_of(one) == sort_of(other) == "name"
    if old.verb in known.ONE_VALUED_VERBS:
        # A ticket is assigned to one person, but a person to many things.
        is_numbered = any(map(has_digit, old.subject))
        several = old.verb in ("call", "assign") and not is_numbered and bool(old.noun)
        return Finding(named and distinct and (new.changed or not several), why.NEW_VALUE)
    if old.verb == "work" and not known.PERIODS.isdisjoint(one.words + other.words):
        return None
    if old.verb == new.verb == "work" and new.changed and one.article and other.article:
        return Finding(distinct and one.link in ("at", "as"), why.CHANGES)
    if old.verb in ("work", "bank", "led-by", "host") and named and new.changed:
        same_size = size_of(one) == size_of(other)
        is_employer = old.verb != "work" or one.link == "at"
        return Finding(distinct and same_size and is_employer, why.CHANGES)
    if old.verb != "be" and old.verb not in ASSIGNING:
        return None
    has_one = is_attribute(old) or (
        new.changed and old.noun in known.ATTRIBUTES | known.OFTEN_SEVERAL
    )
    if old.noun in known.OCCASIONS and one.link and named:
        return Finding(size_of(one) == size_of(other) == "cities" and new.changed, why.OTHER_VALUE)
    if not has_one and old.noun not in known.OFTEN_SEVERAL:
        is_identity = named and not (one.link or one.article or other.article)
        return Finding(False, why.OTHER_VALUE) if is_identity else None
    is_label = LABEL in old.marks & new.marks
    if (describes(one) or describes(other)) and not is_label:
        is_loose = old.noun in ("status", "priority", "theme") or sort_of(one) == sort_of(other)
        return Finding(False, why.OTHER_VALUE) if is_loose and not one.link else None
    alike = sort_of(one) == sort_of(other) and one.indefinite == other.indefinite
    if old.noun in known.ROLES and len(one.words) != len(other.words):
        alike = alike and new.changed  # "Bob" may be "Robert Hale".
    is_plain = is_label or not {"favourite", "default"}.isdisjoint(old.subject)
    is_plain = is_plain or old.noun in ("password", "status")
    is_place = size_of(one) != size_of(other) or one.link not in ("", "to")
    return Finding(
        has_one and alike and distinct and (named or is_plain) and not is_place, why.NEW_VALUE
    )


def is_attribute(statement: Statement) -> bool:
    if not known.SUPERLATIVES.isdisjoint(statement.subject):
        return not statement.noun.endswith("s") or statement.noun in known.ATTRIBUTES
    if statement.noun in known.NAMED_VALUES and statement.topic[:-1] not in ((), ("i",)):
        return True
    return statement.noun in known.ATTRIBUTES and statement.noun not in known.OFTEN_SEVERAL
