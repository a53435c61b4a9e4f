import pytest

from memory.derived import erase_rejections, erase_rejections_for, guarded
from memory.models import Memory, Rejection
from tests.support.memory import add_all, at_once, tables_holding

pytestmark = pytest.mark.usefixtures("hashed")


@pytest.fixture
def facts(owner):
    add_all(owner, ["Priya runs the bakery.", "The oven is new."])
    return list(Memory.objects.order_by("pk"))


def check(text, *facts, subject="subject"):
    return guarded(
        text=text,
        inputs=[fact.text for fact in facts],
        collection_id=facts[0].collection_id,
        purpose="rewrite",
        subject=subject,
        memory_ids=[fact.pk for fact in facts],
    )


def test_a_faithful_text_passes_and_leaves_nothing(facts):
    assert check("The bakery is Priya's.", *facts)
    assert not Rejection.objects.exists()


def test_a_rejected_text_is_kept_once_for_each_subject(transactional_db, facts):
    assert at_once(*[lambda: check("Ask Tomasz for 3 loaves.", *facts)] * 3) == [False] * 3
    rejection = Rejection.objects.get()
    assert (rejection.purpose, rejection.invented) == ("rewrite", ["Tomasz", "3"])
    assert set(rejection.inputs.all()) == set(facts)
    check("Ask Tomasz for 3 loaves.", *facts, subject="other")
    assert Rejection.objects.count() == 2


def test_rejections_go_with_any_of_their_inputs_or_their_subject(facts):
    check("Ask Tomasz.", *facts, subject="both")
    check("Ask Ingrid.", facts[1], subject="second")
    erase_rejections([facts[0].pk])
    assert [each.subject for each in Rejection.objects.all()] == ["second"]
    erase_rejections_for(["second"])
    assert tables_holding("Tomasz") == tables_holding("Ingrid") == []


def test_nothing_is_kept_of_a_memory_erased_while_the_model_wrote(owner, facts):
    owner.call("memory_delete", id=facts[0].uid)
    assert not check("Priya met Tomasz.", *facts)
    assert not Rejection.objects.exists()
