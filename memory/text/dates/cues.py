"""Whether a text speaks of time at all, and whether a question asks for one."""

import re
from datetime import date

from memory.text.dates import words
from memory.text.dates.expression import CJK, DIGIT, Text
from memory.text.dates.phrases import find_expressions
from memory.text.dates.relative import COUNT
from memory.text.dates.words import END, START, any_of, phrases

# Any day will do to learn that a date is there.
_SOME_DAY = date(2024, 6, 15)

_TIME_WORDS = frozenset(words.WEEKDAYS) | phrases(
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays weekend weekends yesterday "
    "today tonight tomorrow recently lately ago noon midnight overnight fortnight christmas easter "
    "thanksgiving halloween kürzlich neulich vorhin mitternacht wochenende récemment dernièrement "
    "minuit recientemente últimamente medianoche mediodía recentemente ultimamente mezzanotte "
    "mezzogiorno onlangs middernacht"
)
_UNITS = {*words.UNITS, *words.CLOCK_UNITS} - {"an", "second", "quarter", "quarters", "ore", "tag"}
# Each pattern waits for one of its cues.
_TIME_PATTERNS = [
    (
        frozenset(_UNITS),
        re.compile(
            rf"{START}(?<!what )(?:{COUNT}|[0-9]{{4}}|for|many|half an?|all|every|seit|depuis)"
            rf"[ -](?:(?:more|whole|full|long) )?{any_of(_UNITS)}{END}(?![ -]old)"
        ),
    ),
    (
        frozenset([DIGIT]),
        re.compile(
            rf"(?=[0-9]){START}(?<![:.])(?:(?:[01]?[0-9]|2[0-3])[:h][0-5][0-9](?![0-9])"
            rf"|[0-9]{{1,2}}(?:\.[0-9]{{2}})? ?(?:[ap]\.?m|uhr){END}"
            rf"|(?<=at )(?:1[0-2]|[1-9])(?:[.,!?](?![0-9])|$)"
            rf"|(?<=on the )[0-9]{{1,2}}(?:st|nd|rd|th)(?! [a-z])"
            r"|[0-9]{1,2}/[0-9]{1,2}/(?:[0-9]{2}){1,2}(?![0-9/]))"
        ),
    ),
    (
        phrases("clock while since age when now"),
        re.compile(
            rf"{START}(?:o'clock|a while back|for a while|just now|at (?:the )?age (?:of )?{COUNT}"
            rf"|(?:since|when) (?:i|we|he|she|they) (?:was|were) (?:[0-9]+|little|young|a (?:kid"
            rf"|child|teen|teenager))|since (?:childhood|school|high school|college)){END}"
        ),
    ),
    (
        frozenset([CJK]),
        re.compile(
            r"(?:周|週|星期|礼拜)[一二三四五六日天末]|曜日|最近|刚才|先日|上午|下午|午前|午後"
            r"|[\d二两三四五六七八九十几](?:点|時|年|天|周|週間|个月|ヶ月|小时|个小时|分钟)"
        ),
    ),
]

_AUXILIARY = (
    "(?:did|do|does|is|are|was|were|will|would|has|have|had|can|could|should|shall|must|might|am)"
)
_CLAUSE = r"(?:^|[.?!,;:\n¿\"(])[ \"'*]{0,4}(?:(?:and|so|but|und|et|y|e|en) )?"
_ASKS_WHEN = re.compile(
    # "When" asks only before a verb, alone, or after a verb of knowing.
    rf"{START}(?:when(?:'s|'d| (?:exactly |again |else |and \w{{1,5}} )?{_AUXILIARY}| ?\?)"
    r"|(?:know|remember|recall|tell me|tell us|remind me|find out|wonder|since|until) when"
    r"|how (?:long|soon|recently|much time)"
    r"|how many (?:more )?(?:second|minute|hour|day|night|week|weekend|month|year|decade)s"
    r"|(?:what|which) (?:exact )?(?:year|date|month|time|day|week|weekday|weekend|season|hour"
    r"|decade|century)(?![ -](?:zone|trip|job|complexity|format))"
    r"|what(?:'s| is| was) the (?:date|time|year|day)(?![ -](?:zone|complexity|format))"
    r"|wann|wie lange|wie ?viel uhr|wie ?viele[n]? (?:tage|wochen|monate|jahre|stunden)n?"
    r"|welche[mnrs]? (?:jahr|monat|tag|datum|uhrzeit|jahrhundert)"
    r"|(?:depuis|jusqu'à) quand|quand (?:est-ce|\w{1,20}(?:-t)?-(?:je|tu|ils?|elles?|on|[nv]ous))"
    r"|combien (?:de temps|de jours|de semaines|de mois|d'années|d'heures)"
    r"|quel(?:le)? (?:année|date|heure|jour|mois|siècle)"
    r"|cuándo|cuánto tiempo|cuánt[oa]s (?:días|semanas|meses|años|horas)"
    r"|qué (?:año|fecha|mes|día|hora|siglo)"
    r"|quanto tempo|quant[ieoa]s? (?:giorni|settimane|mesi|anni|ore|dias|semanas|meses|anos|horas)"
    r"|(?:che|quale) (?:anno|data|mese|giorno|ora)|(?:em|a) que (?:ano|data|mês|dia|horas)"
    r"|hoe ?lang|hoe laat|hoeveel (?:dagen|weken|maanden|jaar|uur)|welke? (?:jaar|datum|maand|dag)"
    rf"){END}"
    r"|什么时候|什麼時候|什么时间|何时|何時|哪一?[年天]|哪个月|几[月号点天年]|多久|多长时间|多少[天年]"
    r"|いつ(?![もか])|何[年月日曜]|どのくらいの(?:間|期間)"
)
# A question that opens with the word asks when, unless a comma shows a subordinate clause.
_OPENS_WITH_WHEN = re.compile(
    rf"{_CLAUSE}(?:(?:da|desde|até|sinds) )?(?:when|quand|cuando|quando|wanneer){END}"
    r"(?! (?:i|you|he|she|it|we|they) )(?![^?,]{0,150}(?:,| (?:what|who|where|why|how) ))"
)


def has_time_expression(text: str) -> bool:
    """Whether a text holds a date, duration, weekday, clock time or a word such as "lately"."""
    read = Text(text)
    return (
        not _TIME_WORDS.isdisjoint(read.cues)
        or any(
            not cues.isdisjoint(read.cues) and pattern.search(read.folded)
            for cues, pattern in _TIME_PATTERNS
        )
        or bool(find_expressions(read, _SOME_DAY))
    )


def asks_when(question: str) -> bool:
    """Whether the answer wanted is a time or a length of time."""
    folded = question.lower().replace("’", "'")
    return bool(_ASKS_WHEN.search(folded) or _OPENS_WITH_WHEN.search(folded))
