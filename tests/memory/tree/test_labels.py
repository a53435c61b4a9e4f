import pytest

from memory.tree.labels import label_children
from memory.tree.nodes import Node
from memory.tree.wording import pooled, wording_of


def labels(*topics, title=None, is_said=False):
    def node(texts):
        wordings = [wording_of(text, title, [], {"ines"}, is_said=is_said) for text in texts]
        return Node(size=len(texts), wording=pooled(wordings))

    parent = Node(children=[node(texts) for texts in topics], size=sum(map(len, topics)))
    label_children(parent)
    return [child.label for child in parent.children]


def test_a_conversation_is_named_by_its_subjects_not_its_manners():
    studio = [
        "Wow, thanks Ines! The dance studio is awesome.",
        "Hey Tom, I love my dance studio!",
        "Ines really likes our dance studios.",
    ]
    manners = ["Thanks, Tom!", "Wow, that's awesome.", "Bye, Ines! Talk soon."]
    assert labels(studio, manners, is_said=True) == ["Dance studio", "Small talk"]


def test_what_siblings_share_gives_way_to_what_sets_them_apart():
    first, second = (
        [f"The museum has a {thing}.", f"A {thing} is in the museum.", f"About the {thing}."]
        for thing in ("telescope", "fossil")
    )
    assert [label.split(",")[0] for label in labels(first, second)] == ["Telescope", "Fossil"]


def test_a_shared_heading_is_used_as_written():
    texts = ["Run it twice.", "Then wait.", "It is done."]
    assert labels(texts, title="2.1 Backup and restore")[0].startswith("Backup and restore")


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (
            ["Die Bienenstöcke stehen dort, wo es blüht.", "Wir haben die Bienenstöcke geöffnet."],
            "Bienenstöcke",
        ),
        (["我们今天去了博物馆。", "这个博物馆很大。"], "博物馆"),
        (["コーヒーがすきです。", "あのコーヒーはおいしい。"], "コーヒー"),
    ],
)
def test_other_languages_give_whole_words(texts, label):
    assert labels(texts)[0].split(",")[0] == label


@pytest.mark.parametrize("text", ["The pump ran.", "12 34", "👍"])
def test_siblings_differ_even_when_their_texts_do_not(text):
    assert len(set(labels(*[[text] * 3] * 5))) == 5
