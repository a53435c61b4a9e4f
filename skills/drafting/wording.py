"""How a sentence shows that it is a step."""

import re

_VERBS = """
    accept activate add adjust allow announce apply approve archive arrange ask assign attach avoid
    back bake begin boil book bring build bump call cancel change check choose clean clear click
    clone close collect combine commit compare compile complete configure confirm connect contact
    convert cook copy count cover create cut decide define delete deploy describe disable disconnect
    do download drain draw drop dry edit email empty enable ensure enter escalate explain export
    fetch file fill find finish fix flush fold follow generate get give go heat hold identify import
    include inform insert inspect install invite keep label launch leave let lift list load lock log
    look loosen make mark measure merge mix monitor mount move note notify open pack paste pay pick
    place plug pour prefer preheat prepare press print publish pull push put read reboot rebuild
    record reload remember remove rename repeat replace reply report reproduce request reset restart
    restore return review rinse roll rotate run save scan schedule search select send serve set
    share shut sign sort start stir stop store submit switch tag take tap tell test tighten try turn
    type unlock unplug unscrew update upgrade upload use validate verify visit wait wash watch water
    wipe write
"""
_IMPERATIVES = frozenset(_VERBS.split())
_ORDER = re.compile(
    r"(?:(?:and|so|okay|ok|und|et|y|e),? )?(?:"
    r"first(?: of all|ly)?|(?:second|third|fourth|fifth)(?:ly|(?=,))|next|then|after that"
    r"|afterwards?|finally|lastly|last(?=,)|to (?:begin|start|finish)(?: with)?(?=,)"
    r"|step (?:\d{1,2}|one|two|three|four|five|six|seven|eight|nine|ten)"
    r"|zuerst|zunächst|dann|danach|anschließend|zuletzt|zum schluss|schließlich"
    r"|(?:tout )?d['’]abord|ensuite|puis|enfin|primero|luego|después|finalmente|por último"
    r"|per prima cosa|innanzitutto|poi|infine|primeiro|depois|em seguida|por fim"
    r"|eerst|daarna|tot slot|сначала|затем|потом|наконец"
    r")(?![\w'’-])(?! (?:aid|time|week|month|year|day|of|to)\b)[,:.]? *"
    r"|(?:首先|然后|接着|最后|まず|次に|最後に)[,，、]?",
    re.IGNORECASE,
)
_THEN = re.compile(
    r"(?:[,;]| and|, and) (?=(?:then|after that|finally|dann|danach|puis|ensuite|luego|poi)\b)",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:if|when|once|before|after|while|to|in|on|for) [^,]{1,120}, ", re.I)
_URGED = re.compile(
    r"(?:always|never|do not|don['’]t|be sure|you (?:must|should|need to|have to)) \w", re.I
)
_OPENING = re.compile(r"(?:please |now,? |just )?([a-z]+) (\S+)(?: (\S+))?", re.IGNORECASE)
# After these, the first word was a noun: "Test results are kept", "Use of the van".
_AFTER_A_NOUN = {"is", "are", "was", "were", "has", "have", "can", "will", "may", "must"}


def is_instruction(sentence: str) -> bool:
    """English alone is known."""
    if condition := _CONDITION.match(sentence):
        sentence = sentence[condition.end() :]
    if _URGED.match(sentence):
        return True
    opening = _OPENING.match(sentence)
    if not opening or sentence.endswith("?") or opening[1].lower() not in _IMPERATIVES:
        return False
    is_object = opening[2].lower() in ("a", "all", "each", "it", "one", "that", "the", "you")
    return is_object or (opening[2] != "of" and _AFTER_A_NOUN.isdisjoint(opening.groups()[1:]))


def is_ordered(sentence: str) -> bool:
    return _ORDER.match(sentence) is not None


def says_more_than_order(sentence: str) -> bool:
    return _ORDER.fullmatch(sentence) is None


def without_order(sentence: str) -> str:
    """The list's numbers now say what "first" and "then" did."""
    rest = sentence[found.end() :] if (found := _ORDER.match(sentence)) else ""
    # "Dann öffnest du" cannot lose its first word.
    if found and rest and (is_instruction(rest) or re.search("[,:.，、] *$", found[0])):
        sentence = rest
    return sentence[:1].upper() + sentence[1:]


def clauses(sentence: str) -> list[str]:
    """Speech runs steps together: "first do this, then that". "If so, then that" is one step."""
    if re.search(r"\b(?:if|when|wenn|si|se)\b", sentence, re.IGNORECASE):
        return [sentence]
    *earlier, last = _THEN.split(sentence)
    return [*(f"{each}." for each in earlier), last]
