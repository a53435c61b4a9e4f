import pytest

from memory.graph.repeats import gist_of, repeats


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Mira likes green tea.", "Mira really likes green tea!", True),
        ("The ferry leaves at 9", "Ferry leaves at 9.", True),
        ("我喜欢喝绿茶", "我很喜欢喝绿茶", True),
        ("Room 12 has a projector", "Room 14 has a projector", False),
        ("It was -5 outside at noon", "It was 5 outside at noon", False),
        ("The fee is $40 a night", "The fee is €40 a night", False),
        ("Mira likes green tea", "Mira doesn't like green tea", False),
        ("The back door is locked", "The back door is unlocked", False),
        ("We pay before the crossing", "We pay after the crossing", False),
        ("Mira owes Bruno money", "Bruno owes Mira money", False),
        ("We met at the harbour office", "We met Bruno at the harbour office", False),
        ("我喜欢喝绿茶", "我不喜欢喝绿茶", False),
    ],
)
def test_a_repeat_changes_no_particular(one, other, expected):
    assert repeats(gist_of(one), gist_of(other)) is expected
    assert repeats(gist_of(other), gist_of(one)) is expected
