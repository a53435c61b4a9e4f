"""The sentences of a memory that tell something, as against greetings, praise and questions."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from memory.models import Memory
from memory.text.frequency import zipf
from memory.text.sentences import asking_share, is_addressed, split_sentences
from memory.text.terms import keywords
from memory.text.words import Form, Word, count_words, fold, read_words

_WORDS = range(3, 51)
_READ_CHARS = 4000
# A word weighs what its Zipf frequency falls short of this: "like" 0, "tea" 1.6, "kiln" 3.
_COMMON = 6.3
_MOST_WEIGHT = 3.0
_PIECE_WEIGHT = 0.4
_LEAST_WEIGHT = 1.5
# Sentences that share more than this of their terms say the same thing.
_REPEATING = 0.75
_MOST_USES = 6
_LEFT_ONCE_SAID = 0.3


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.S)
_URGING = re.compile(r"\blet['’]s\b", re.I)
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_MACHINES = word_set("assistant system developer tool function model ai bot chatgpt")
_SELF = word_set("""
    i my we our myself ich mein meine wir je j mon ma mes nous yo mi mis soy tengo io mio mia sono
    eu meu minha ik mijn я мой моя меня
""")
_OTHER = word_set("you your yours yourself ya dich dir dein deine vous votre toi ты вы")
_POINTING = word_set("it its that this these those they he she there here his her their")
_NEGATING = word_set("""
    not no never t cannot without longer stopped quit nicht kein keine nie pas jamais non nunca nao
    niet не нет
""")
_PLEASANT = word_set("""
    absolutely afternoon agree agreed ah alright amazing appreciate appreciated awesome aw aww
    beautiful bye care chat cheers congrats congratulations cool cute day definitely evening
    everybody everyone exactly excited fantastic fine fun glad good goodbye goodnight gonna
    gorgeous got great guys haha happy hear hello help helpful helps hey hi hmm hope idea
    incredible indeed inspiring kind know later let lol look looks lot lovely luck makes means mate
    morning much nice night oh ok okay perfect please problem proud really right see sense soon
    sorry sound sounds stoked super support sure sweet take talk thank thanks thx tomorrow totally
    wait weekend welcome well wonderful woohoo words worries wow yay yeah yep yes yup danke vielen
    dank hallo guten morgen merci beaucoup bonjour salut gracias muchas hola buenos dias grazie
    mille ciao obrigado obrigada bedankt спасибо привет
""")


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    terms: dict[int, float]
    """How much each tells."""
    words: frozenset[str]
    particulars: frozenset[str]
    """Its numbers, and "not" if it denies. Sentences that differ in these say different things."""
    stands_alone: bool
    """It neither speaks to somebody nor opens by pointing at what went before."""

    @property
    def is_about_speaker(self) -> bool:
        return not _SELF.isdisjoint(self.words) or "我" in self.text or "私" in self.text

    def shared_with(self, other: "Sentence") -> float:
        """The weight of their common terms, as a share of the fuller one's."""
        common = sum(weight for term, weight in self.terms.items() if term in other.terms)
        return common / max(sum(self.terms.values()), sum(other.terms.values()))

    def repeats(self, other: "Sentence") -> bool:
        return self.particulars == other.particulars and self.shared_with(other) > _REPEATING


Said = tuple[Memory, Sentence]


def is_machine(memory: Memory) -> bool:
    return any(
        fold(str(name)) in _MACHINES for name in (memory.author, memory.metadata.get("role"))
    )


def sentences_of(memories: Iterable[Memory]) -> list[Said]:
    return [
        (memory, sentence)
        for memory in memories
        for sentence in _telling(memory.text[:_READ_CHARS], tuple(memory.entities))
    ]


def particulars_of(words: Iterable[str]) -> frozenset[str]:
    numbers = {word for word in words if any(map(str.isdigit, word))}
    denies = any(word in _NEGATING or "不" in word or "没" in word for word in words)
    return frozenset(numbers | {"not"} if denies else numbers)


def most_telling(said: Sequence[Said], favour: Sequence[float], most: int) -> list[Said]:
    """Best first. What keeps coming up counts for more, until a chosen sentence has said it."""
    uses = Counter(term for _, sentence in said for term in sentence.terms)
    owed = {term: min(count, _MOST_USES) ** 0.5 for term, count in uses.items()}

    def worth(place: int) -> float:
        sentence = said[place][1]
        weight = sum(weight * owed[term] for term, weight in sentence.terms.items())
        return float(favour[place] * weight / (len(sentence.words) + 10) ** 0.5)

    chosen: list[Said] = []
    left = list(range(len(said)))
    while left and len(chosen) < most:
        chosen.append(said[max(left, key=worth)])
        best = chosen[-1][1]
        for term in best.terms:
            owed[term] *= _LEFT_ONCE_SAID
        left = [place for place in left if not best.repeats(said[place][1])]
    return chosen


def attributed(memory: Memory, text: str) -> str:
    line = " ".join(text.split())
    return f"{memory.author}: {line}" if memory.author else line


@lru_cache(maxsize=4096)
def _telling(text: str, names: tuple[str, ...]) -> list[Sentence]:
    prose = _CODE_BLOCK.sub("\n", text)
    found = (_read(_BULLET.sub("", prose[a:b]), names) for a, b in split_sentences(prose))
    return [sentence for sentence in found if sentence]


def _read(text: str, names: Sequence[str]) -> Sentence | None:
    is_prose = text[:1] not in "[#|<{" and not text.endswith((":", ":**"))
    if not is_prose or count_words(text) not in _WORDS or asking_share(text):
        return None
    words = read_words(text).words
    greeted = [name for name in names if is_addressed(name, text) or _is_hailed(name, text)]
    addressed = {word for name in greeted for word in fold(name).split()}
    content = [
        word for word in words if word.form is not Form.STOP and word.folded not in addressed
    ]
    plain = [word for word in content if word.folded not in _PLEASANT]
    terms = {
        keyword.terms[0]: _weight(word)
        for word in plain
        for keyword in keywords([word], ["english"])
    }
    if 2 * len(plain) <= len(content) or sum(terms.values()) < _LEAST_WEIGHT:
        return None
    folded = frozenset(word.folded for word in words)
    opening = next(word.folded for word in words if word.folded not in _PLEASANT)
    stands_alone = not (
        addressed or opening in _POINTING or folded & _OTHER or _URGING.search(text)
    )
    return Sentence(text, terms, folded, particulars_of(folded), stands_alone)


def _is_hailed(name: str, text: str) -> bool:
    """As in "Yep Ines, that works"."""
    before, found, _ = text.partition(f" {name},")
    return bool(found) and fold(before) in _PLEASANT


def _weight(word: Word) -> float:
    if word.form is Form.RUN:
        return _PIECE_WEIGHT
    return min(max(_COMMON - zipf(word.folded), 0.1), _MOST_WEIGHT)
