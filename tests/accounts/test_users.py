import pytest
from django.contrib.auth import authenticate
from django.db import IntegrityError

from accounts.models import ApiKey, User
from memory.models import Memory, Space

pytestmark = pytest.mark.django_db


def test_a_user_owns_a_space_however_made():
    saved = User(email="c@example.com")
    saved.save()
    made = [User.objects.create_user("a@example.com"), User.objects.create(email="b@example.com")]
    assert len({user.space_id for user in (saved, *made)} - {None}) == 3


def test_an_address_is_one_account_in_any_case_and_a_refusal_leaves_no_space(owner):
    spaces = Space.objects.count()
    with pytest.raises(IntegrityError):
        User.objects.create_user(owner.user.email.upper())
    assert Space.objects.count() == spaces


def test_signing_in_ignores_the_case_of_the_address():
    user = User.objects.create_user("Ines@Example.com", "a long pass phrase")
    assert authenticate(email="INES@example.COM", password="a long pass phrase") == user


@pytest.mark.parametrize(
    "delete", [User.delete, lambda user: User.objects.filter(pk=user.pk).delete()]
)
def test_deleting_a_user_erases_their_space_and_nobody_elses(owner, outsider, delete):
    owner.call("memory_add", text="The shed key hangs by the boiler")
    outsider.call("memory_add", text="The ferry leaves at 07:10")
    delete(owner.user)
    assert not Space.objects.filter(pk=owner.caller.space.pk).exists()
    assert not ApiKey.objects.filter(space=owner.caller.space.pk).exists()
    assert not Memory.objects.filter(text__contains="boiler").exists()
    assert len(outsider.call("memory_list")["items"]) == 1
