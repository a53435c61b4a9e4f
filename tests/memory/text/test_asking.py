import pytest

from memory.text.asking import read_asking

QUESTIONS = {
    "fact": ["Where does Ana live?", "What causes the outage?", "What is Ana's address?"],
    "who": ["Who leads the team?", "Wer leitet das Team?", "谁负责这个团队？"],
    "when": ["When did Ana move?", "How many days did it take?", "Wann ist die Feier?"],
    "list": ["What books has Ana read?", "List all invoices", "What are Ben's hobbies?"],
    "count": ["How many cats has Ana?", "Combien de chats a Ana ?", "¿Cuántos gatos tiene?"],
}


@pytest.mark.parametrize(("kind", "questions"), QUESTIONS.items())
def test_the_kind_of_a_question_is_told(kind, questions):
    assert [read_asking(each).kind for each in questions] == [kind] * len(questions)
