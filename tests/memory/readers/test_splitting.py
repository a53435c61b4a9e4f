from hypothesis import given, settings
from hypothesis import strategies as st

from memory.readers.base import Record
from memory.readers.splitting import MOST_WORDS, Block, split_blocks, split_text
from memory.text.words import count_words

WORDS = st.lists(
    st.sampled_from(["kiln", "ferry.", "moss", "图书馆。", "a", "x" * 300]), max_size=300
)
BLOCKS = st.builds(
    Block,
    text=WORDS.map(" ".join),
    level=st.sampled_from([0, 0, 0, 1, 2]),
    page=st.sampled_from([None, 1, 2]),
    alone=st.booleans(),
)


def split(*blocks):
    return list(split_blocks(blocks, Record(text="", title="Guide")))


@settings(max_examples=40)
@given(st.lists(BLOCKS, max_size=8))
def test_no_text_is_lost_and_every_piece_fits(blocks):
    records = split(*blocks)
    kept = iter("".join("".join(record.text for record in records).split()))
    body = "".join("".join(block.text for block in blocks if not block.level).split())
    assert all(letter in kept for letter in body)
    assert all(count_words(record.text) <= MOST_WORDS and record.text for record in records)


def test_headings_go_into_the_title_and_pages_are_never_joined():
    records = split(
        Block("Boats", 1),
        Block("Oars", 2),
        Block("Ash.", page=1),
        Block("Or spruce.", page=2),
        Block("Sails", 2),
        Block("Kilns", 1),
        Block("Hot."),
    )
    assert [(each.title, each.text, each.page) for each in records] == [
        ("Guide › Boats › Oars", "Ash.", 1),
        ("Guide › Boats › Oars", "Or spruce.", 2),
        ("Guide › Boats › Sails", "Sails", None),
        ("Guide › Kilns", "Hot.", None),
    ]


def test_the_cut_falls_where_the_subject_changes():
    boats = ["The ferry crosses the harbour and moors at the pier. " * 3] * 2
    kilns = ["A kiln fires glazed clay until the pots ring clear. " * 3] * 5
    first, second = split_text("\n\n".join(boats + kilns), Record(text=""))
    assert "kiln" not in first.text
    assert "ferry" not in second.text


def test_an_edit_moves_only_the_cuts_near_it():
    paragraphs = [
        f"Plot {n} lies by wall {n * 7 % 11} and grows crop {n % 5}. " * 4 for n in range(80)
    ]

    def texts():
        return {each.text for each in split_text("\n\n".join(paragraphs), Record(text=""))}

    before = texts()
    paragraphs.insert(3, "A new paragraph about the pump, which was replaced in spring.")
    assert len(before) > 20
    assert len(before - texts()) <= 3
