"""A small store with plain topics, for the map's tests."""

FERRY = "The ferry to the island leaves at 07:10 from the north quay."
RULES = ["Run the tests before every commit.", "Water the seedlings on Fridays."]
_SUBJECTS = {
    "Bake the sourdough bread with {} flour in a hot oven.": (
        "rye spelt wheat barley oat maize rice millet buckwheat chestnut emmer einkorn teff sorghum"
    ),
    "The telescope showed {} in the night sky.": (
        "Mars Venus Saturn Jupiter Neptune Uranus Mercury Sirius Vega Rigel Deneb Altair Orion Lyra"
    ),
    "The orchestra rehearses the {} part of the symphony.": (
        "violin viola cello flute oboe clarinet bassoon horn trumpet trombone tuba harp piano drum"
    ),
}
FACTS = [FERRY, *(text.format(word) for text, words in _SUBJECTS.items() for word in words.split())]
ITEMS = [
    *({"text": text} for text in FACTS),
    *({"text": text, "type": "procedural"} for text in RULES),
]
