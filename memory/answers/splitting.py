"""Splitting text into statements that stand alone. In doubt, a sentence stays whole."""

import re
from collections.abc import Iterator

from memory.change import vocabulary as known
from memory.change.tokens import split, tell_language
from memory.change.verbs import find_verb, guess_verb
from memory.text.sentences import split_sentences

_LONGEST_SPLIT = 600
_LONGEST_SUBJECT = 5
_FENCE = re.compile(r"(^```.*?(?:^```|\Z))", re.M | re.S)
_ITEM = re.compile(r"(\s*)(?:[-*+•–]|\d{1,3}[.)])\s+(\S.*)")
_HEADING = re.compile(r"#{1,6} +(\S.*)")
_JOINT = re.compile(r"(?:[;,] (?:and |but )?| and | but )")
_TOKEN = re.compile(r"[\w'’-]+")
# Any of these may govern the clauses on both sides of a joint.
_GOVERNS = re.compile(
    r"""\b(?:if|unless|when|whenever|while|until|once|provided|assuming|suppose|otherwise|except
    |because|since|although|though|whether|either|neither|nor|or|only|both|between|that|which|who
    |where|after|before|then|so|maybe|perhaps|probably|possibly|apparently|reportedly|allegedly
    |supposedly|hopefully|likely|might|may|could|would|according|case|long\ as|nobody|none|no\ one
    |(?:think|believe|say|claim|guess|hope|doubt|seem|suspect|expect|assume|wish|fear|report
    |suggest|hear)(?:s|e?d)?|thought|said|told|tells?|den(?:y|ies|ied)|sure)\b|[?"“”()`:]""",
    re.I | re.X,
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot|rarely|seldom|hardly|few)\b|n['’]t\b", re.I)
_LEANS_BACK = re.compile(r"(?:otherwise|unless|if so|if not|but only|only if|except|or)\b", re.I)
_SUBJECT_PRONOUNS = frozenset({"i", "we", "you", "he", "she", "it", "they"})
_BEFORE_NOUN = known.ARTICLES | known.OWNERS
_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]+(?: [A-ZÀ-Þ][a-zß-ÿ]+)*"
# Places, and what the subject itself is, cannot be taken for another person.
_NOBODY_ELSE = re.compile(rf"\b(?:in|at|moved to) (?:the )?{_NAME}|(?:^ (?:is|was)|\bas) an? ")
_SOMEBODY = re.compile(r"[A-ZÀ-Þ]|\b(?:an?|the|his|her|my|our|your|their|one|some\w+)\b|['’]s")


def split_statements(text: str) -> list[str]:
    statements = []
    for place, part in enumerate(_FENCE.split(text.lstrip("\ufeff").replace("\r\n", "\n"))):
        if place % 2:
            statements.append(part.strip())
            continue
        for lead, block in _blocks(part):
            clauses = [each for sentence in _sentences(block) for each in _clauses(sentence)]
            statements += [lead + each for each in _with_names(clauses)]
    return list(dict.fromkeys(each for each in statements if any(map(str.isalnum, each))))


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Paragraphs and list items, each with what leads up to it: "Never: " over "- push"."""
    lines = _unwrapped(text)
    leads: list[tuple[int, str]] = []
    for (depth, line), (next_depth, _) in zip(lines, [*lines[1:], (-2, "")], strict=False):
        leads = [lead for lead in leads if lead[0] < depth]
        lead = "".join(f"{words}: " for _, words in leads)
        if next_depth > depth and (depth != -1 or line.endswith(":")):
            *before, line = _sentences(line)
            yield lead, " ".join(before)
            leads.append((depth, line.rstrip(":.")))
        else:
            yield lead, line


def _unwrapped(text: str) -> list[tuple[int, str]]:
    """Lines with their depth: -2 for a heading, -1 for prose, and an item's indentation."""
    lines: list[tuple[int, str]] = []
    runs_on = False
    for line in text.expandtabs().splitlines():
        words = " ".join(line.split())
        if heading := _HEADING.match(words):
            lines.append((-2, heading[1]))
        elif item := _ITEM.match(line):
            lines.append((len(item[1]), " ".join(item[2].split())))
        elif words and runs_on and (words[0].islower() or _is_unfinished(*lines[-1])):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]} {words}")
        elif words:
            lines.append((0 if runs_on and _is_under_colon(lines) else -1, words))
        runs_on = bool(words) and not heading
    return lines


def _is_unfinished(depth: int, line: str) -> bool:
    """A wrapped line is long, or ends in a word that cannot end a statement."""
    last = line.rpartition(" ")[2]
    needs_more = last in _BEFORE_NOUN or last in known.PREPOSITIONS or last in ("and", "not")
    return needs_more or last.endswith(",") or (depth < 0 and len(line) > 60 and last[-1] != ":")


def _is_under_colon(lines: list[tuple[int, str]]) -> bool:
    return lines[-1][0] == 0 or lines[-1][1].endswith(":")


def _sentences(block: str) -> list[str]:
    sentences: list[str] = []
    for start, stop in split_sentences(block):
        last = sentences[-1] if sentences else ""
        is_quoting = last.count('"') % 2 or last.count("“") > last.count("”")
        if last and len(last) < _LONGEST_SPLIT and (is_quoting or _LEANS_BACK.match(block, start)):
            sentences[-1] += " " + block[start:stop]
        else:
            sentences.append(block[start:stop])
    return sentences


def _clauses(sentence: str) -> list[str]:
    if len(sentence) > _LONGEST_SPLIT or _GOVERNS.search(sentence):
        return [sentence]
    if tell_language(*split(sentence)) != "english":
        return [sentence]
    for joint in _JOINT.finditer(sentence):
        left, right = sentence[: joint.start()], sentence[joint.end() :]
        if rest := _standing_alone(left, joint[0], right):
            return [left + ".", *_clauses(rest)]
    return [sentence]


def _standing_alone(left: str, joint: str, right: str) -> str | None:
    """What follows a joint as a sentence of its own, if it is one."""
    subject, verb, rest = _parts(left)
    if not (subject and rest):  # "Ana buys and sells cars" shares its object.
        return None
    head = _JOINT.split(right)[0]
    words = split(head)[0]
    if len(words) > 1 and head[0].islower() and _is_finite(words, subject, verb):
        own_helper = words[0] in known.AUXILIARIES
        # In "never drinks and drives", or "was hired and paid well", the first verb reaches on.
        if _NEGATION.search(left) and not own_helper and "but" not in joint:
            return None
        if verb in known.AUXILIARIES and not own_helper and not words[0].endswith("s"):
            return None
        return f"{subject} {right}"
    own_subject, _, own_rest = _parts(head)
    opens_with_setting = "," in subject or subject.split()[0].lower() in known.PREPOSITIONS
    is_in_a_list = "," in left[len(subject) :] and own_subject.islower() and ";" not in joint
    if own_subject and own_rest and not (opens_with_setting or is_in_a_list or joint == ", "):
        return right[0].upper() + right[1:] if own_subject.split()[0].islower() else right
    return None


def _parts(clause: str) -> tuple[str, str, str]:
    """What stands before the verb, the verb in lower case, and what follows; or nothing."""
    tokens = list(_TOKEN.finditer(clause))
    words = [re.sub(r"n['’]t$", "", token[0].lower()) for token in tokens]
    names = frozenset(token[0].lower() for token in tokens if token[0][0].isupper())
    at = find_verb(words, names) if words else None
    if at is None and words and (words[0] in _SUBJECT_PRONOUNS or clause[0].isupper()):
        at = guess_verb(words, names)
    if not at or at > _LONGEST_SUBJECT or "to" in words[:at]:
        return "", "", ""
    subject = re.sub(r" (?:never|rarely|seldom|also)$", "", clause[: tokens[at].start()].strip())
    return subject, words[at], clause[tokens[at].end() :].strip()


def _is_finite(words: list[str], subject: str, verb: str) -> bool:
    """Whether words open with a verb of that subject, and not with a noun such as "plants"."""
    first, second = words[:2]
    if first in known.AUXILIARIES:
        return first not in ("be", "been", "being")
    takes_more = second in _BEFORE_NOUN or second in known.PREPOSITIONS - {"of"}
    if first not in known.VERB_FORMS:
        return first.endswith("ed") and takes_more
    ending = known.VERB_FORMS[first][1]
    if not second[0].isalnum() or second in known.AUXILIARIES or second == "of":
        return False
    if ending == "":
        return subject.lower() in ("i", "we", "they") and verb not in known.AUXILIARIES
    is_past = verb.endswith("ed") or known.VERB_FORMS.get(verb, ("", ""))[1] == "ed"
    return (
        verb.endswith("s") or takes_more
        if ending == "s"
        else ending == "ed" and (is_past or takes_more)
    )


def _with_names(statements: list[str]) -> Iterator[str]:
    """Put a name for an opening "he" or "she", while only one person can be meant."""
    person = pronoun = None
    is_crowded = False
    for statement in statements:
        opening = re.match(r"(He|She)(?= )|(His|Her)(?= )", statement)
        subject, _, _ = _parts(statement)
        if opening and person:
            said = "she" if opening[0] in ("She", "Her") else "he"
            rest = statement[opening.end() :]
            if pronoun in (None, said):
                statement = person + "'s" * bool(opening[2]) + rest
            pronoun, is_crowded = said, bool(opening[2]) or pronoun not in (None, said)
        elif re.fullmatch(_NAME, subject) and subject.lower() not in _SUBJECT_PRONOUNS:
            is_crowded = is_crowded or person not in (None, subject)
            person, rest = subject, statement[len(subject) :]
        else:
            is_crowded, rest = True, ""
        if is_crowded or _SOMEBODY.search(_NOBODY_ELSE.sub("", rest)):
            person, is_crowded = None, True
        yield statement
