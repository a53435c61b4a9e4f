from tests.pages.markup import words
from tests.support.memory import add_all

ASK = "/app/ask/"


def test_an_answer_shows_its_memories_and_both_sides(web, outsiders_web, owner, hashed):
    assert "Ask for a fact" in words(web.get(ASK))
    add_all(owner, ["Ana lives in Porto."], author="<b>Ben</b>")
    add_all(owner, ["Ana lives in Oslo."], author="Eva")
    page = web.get(ASK, {"q": "Where does Ana live?"})
    assert all(each in words(page) for each in ("From memory", "These disagree", "Porto", "Oslo"))
    assert b"<b>Ben" not in page.content
    assert "Memory does not know" in words(outsiders_web.get(ASK, {"q": "Where does Ana live?"}))
