import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.change import Finding, compare, finding, read_claim

REASONS = {value for name, value in vars(finding).items() if name.isupper()}
CHANGES = [
    ("I like sailing", "I don't like sailing", finding.NEGATES),
    ("Noor is no longer a vegan", "Noor is a vegan", finding.NEGATES),
    ("Always use pnpm", "Never use pnpm", finding.NEGATES),
    ("The alarm is enabled", "The alarm is disabled", finding.OPPOSES),
    ("Prefers tabs over spaces", "Prefers spaces over tabs", finding.OPPOSES),
    ("Bea owns a blue van", "Bea sold her van", finding.ENDS),
    ("We use Jest", "We switched from Jest to Vitest", finding.ENDS),
    ("Hugo gave up the cello", "Hugo plays the cello", finding.RESUMES),
    ("User lives in Porto", "I moved to Ghent last month for work", finding.CHANGES),
    ("The retro is at 9:00", "We moved the retro to 11:30", finding.CHANGES),
    ("Lives in Porto", "lives in ghent", finding.NEW_VALUE),
    ("Kim is my manager", "My manager is Ola", finding.NEW_VALUE),
    ("timeout = 30", "timeout = 60", finding.NEW_VALUE),
    ("Ich wohne in Bonn", "Ich wohne jetzt in Kiel", finding.CHANGES),
]
WORDS = """
    I we my the a user Ana Ana's is are was not no longer now never live lives in at on to from with
    for of and but moved sold quit stopped switched replaced gave up uses like hate manager code new
    favourite Rome Oslo 3 9:30 10am May Monday = : , . ( ) ' 's n't instead because ago also open
    closed running does can non ist nach je ne pas ya не 不 在 现 ² ٣ +change called prefers over
"""
texts = st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join)


def judge(old, new, likeness=None):
    earlier, later = read_claim(old), read_claim(new)
    return compare(earlier, later, likeness=likeness) if earlier and later else None


def is_certain(found):
    return bool(found and found.certain)


@pytest.mark.parametrize(("old", "new", "why"), CHANGES)
def test_a_narrow_rule_supersedes_and_says_why(old, new, why):
    assert judge(old, new) == Finding(True, why)


@pytest.mark.parametrize("frame", ["Maybe {}", "Tom says {}", "If {}", "{} too", '"{}"'])
def test_a_hedged_or_reported_change_never_supersedes(frame):
    english = CHANGES[:-1]
    assert [new for old, new, _ in english if is_certain(judge(old, frame.format(new)))] == []


def test_a_fact_of_two_clauses_is_raised_so_that_its_other_clause_stays():
    assert judge("I live in Porto and work at Corvid", "I moved to Ghent").certain is False


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Я живу в Казани", "Я живу в Самаре"),
        ("我喜欢咖啡", "我不喜欢咖啡"),
        ("Mieszkam w Krakowie", "Nie mieszkam w Krakowie"),
        ("De code is 1234", "De code is 9876"),
    ],
)
def test_an_unknown_language_gets_a_conflict(old, new):
    assert judge(old, new).certain is False


def test_likeness_raises_a_change_that_no_rule_can_read():
    pair = "I use Chrome", "I switched to Firefox"
    assert judge(*pair, likeness=0.2) is None
    assert judge(*pair, likeness=1.0) == Finding(False, finding.RELATED_CHANGE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A night bus takes an hour", "A storm closed the bridge"),
        ("The cafe serves soup", "The cafe ran out of milk because a delivery was cancelled"),
        ("The cafe serves soup", "The cafe closed for two days"),
        ("The lift holds six people", "The lift stopped for an hour"),
        ("Keep the notebook dry", "Start a new notebook every term"),
        ("Pack on time", "Pack early, with time left to check the list"),
    ],
)
def test_a_word_of_change_about_something_else_raises_nothing(old, new):
    assert judge(old, new, likeness=1.0) is None


def test_a_lasting_change_is_still_raised():
    assert judge("The cafe serves soup", "The cafe closed for good", likeness=1.0)


@pytest.mark.parametrize(
    "text", ["", "Hello", "Where do I live?", "I ran. I ate. I slept.", "I like tea " * 40]
)
def test_questions_and_long_texts_are_left_alone(text):
    assert read_claim(text) is None


@pytest.mark.parametrize(
    "template", ["Invoice {} is paid", "I paid invoice {}", "Faktura {} jest opłacona"]
)
def test_facts_of_one_template_about_different_things_share_no_key(template):
    keys = [key for number in range(100, 150) for key in read_claim(template.format(number)).keys]
    assert len(keys) == len(set(keys)) >= 50


@settings(max_examples=300)
@given(st.text(st.characters(), max_size=60) | texts)
def test_any_text_gives_few_keys_that_can_be_stored(text):
    if claim := read_claim(text):
        assert len(claim.keys) <= 8
        assert all(key and b"\0" not in key.encode() for key in claim.keys)
        assert compare(claim, claim, likeness=2.1) is None


@settings(max_examples=300)
@given(texts, texts, texts)
def test_likeness_never_decides_a_supersession_and_a_rule_needs_a_shared_key(start, one, other):
    old, new = f"{start} {one}", f"{start} {other}"
    plain, alike = judge(old, new), judge(old, new, likeness=2.1)
    assert is_certain(plain) == is_certain(alike)
    if plain:
        assert plain.why in REASONS
        assert set(read_claim(old).keys) & set(read_claim(new).keys)
