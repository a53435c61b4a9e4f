"""Telling which distinct things a set of memories names."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from memory.answers.finding import Found, having, is_message
from memory.answers.likeness import embed
from memory.answers.shapes import Item
from memory.index.whole import unit
from memory.ranking.vectors import word_vectors
from memory.shapes import Hit
from memory.text.asking import FRAME
from memory.text.dates.words import MONTHS, WEEKDAYS
from memory.text.sentences import is_addressed
from memory.text.words import Form, fold, read_words

_MOST_EMBEDDED = 40
_INSTANCE_COSINE = 0.35
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|my|our|his|her|their|some|two|three) (?:\w+ )?$", re.I)


def distinct_items(found: Found, hits: Sequence[Hit]) -> list[Item]:
    """A memory that names nothing of the kind gives no item."""
    noun = None if found.noun is None else found.asked[found.noun].folded
    named = [_names(found, hit, noun) for hit in hits]
    spread = Counter(fold(name) for names in named for name in names)
    unnamed = [place for place, names in enumerate(named) if not names][:_MOST_EMBEDDED]
    if noun:
        instances = _instances(found, noun, [hits[place]["match"] for place in unnamed])
        for place, instance in zip(unnamed, instances, strict=False):
            named[place] = instance
    items: dict[str, Item] = {}
    for hit, names in zip(hits, named, strict=True):
        for name in _one_kind(hit["match"], names, spread):
            items.setdefault(fold(name), Item(name=name, ids=[]))["ids"].append(hit["id"])
    return list(items.values())


def _names(found: Found, hit: Hit, noun: str | None) -> list[str]:
    text = hit["match"]
    if noun:
        label = rf"\b{re.escape(noun.removesuffix('s'))} (?:no\. |number )?(#?[\w/-]*\d[\w/-]*)"
        if numbered := re.findall(label, text, re.IGNORECASE):
            return list(dict.fromkeys(numbered))
    asked = fold(found.query)
    speakers = {fold(each["author"]) for each in found.hits if each["author"]}
    names = [
        name
        for name in hit["entities"]
        if name in text
        and not re.search(rf"(?<!\w){re.escape(fold(name))}(?!\w)", asked)
        and fold(name) not in {*speakers, *MONTHS, *WEEKDAYS}
        and not is_addressed(name, text)
    ]
    # Talk drops many names, of which only titles are surely what it is about.
    if is_message(hit):
        return [name for name in names if re.search(rf"[\"“']{re.escape(name)}", text)]
    return names


def _one_kind(text: str, names: list[str], spread: Counter[str]) -> list[str]:
    """The name that best tells this memory from the others, and any listed with it."""
    if not names:
        return []
    first = min(names, key=lambda name: (name.istitle() or name.isalpha(), spread[fold(name)]))
    any_name = f"(?:{'|'.join(map(re.escape, names))})"
    for series in re.findall(rf"{any_name}(?:\"?(?:,|,? and) \"?{any_name})+", text):
        if first in series:
            return [name for name in names if name in series]
    return [first]


def _instances(found: Found, noun: str, texts: list[str]) -> list[list[str]]:
    """In each text, the noun that is most like an instance of the category, if one is."""
    embedded = embed([noun, *texts]) if texts else []
    category = word_vectors(embedded[0], read_words(noun).words) if embedded else None
    if not category:
        return []
    instances = []
    for text, embedding in zip(texts, embedded[1:], strict=True):
        words = [
            word
            for word in read_words(text).words
            if word.form is Form.WORD
            and word.folded not in FRAME
            and _AFTER_ARTICLE.search(text, 0, word.start)
        ]
        is_asked = having([word.folded for word in words], found.asked).sum(axis=1)
        pooled = word_vectors(
            embedding, [w for w, it in zip(words, is_asked, strict=True) if not it]
        )
        cosines = unit(pooled.vectors) @ unit(category.vectors.sum(axis=0)) if pooled else []
        if pooled and max(cosines, default=0) >= _INSTANCE_COSINE:
            instances.append([text[slice(*pooled.spans[int(np.argmax(cosines))])]])
        else:
            instances.append([])
    return instances
