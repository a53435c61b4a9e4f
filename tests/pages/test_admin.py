from pathlib import Path
from uuid import uuid4

import pytest
from allauth.account.models import EmailAddress
from django.apps import apps
from django.contrib import admin
from django.db import connection
from django.urls import reverse

import config
from accounts import services
from accounts.models import ApiKey, SignInLink, TokenUsage, User
from accounts.privacy.erasing import erase_closed_accounts
from accounts.services import invitations
from billing.plans import set_plan
from core import admin as core_admin
from gateway.models import StoredReply
from memory.models import (
    Blob,
    Chore,
    ClaimKey,
    Collection,
    Conflict,
    Derivation,
    Edge,
    Encoding,
    FrequentTerm,
    ImageVector,
    Job,
    Memory,
    Node,
    NoteName,
    Passage,
    Piece,
    Posting,
    Product,
    Rejection,
    Revision,
    Sketch,
    Space,
    Speaker,
    Staged,
)
from memory.tree.placing import place_pending
from operations.models import DailySize, DailyUse
from tests.pages import discretion
from tests.pages.markup import words
from tests.support import (
    agents,
    chat,
    claims,
    companion,
    drafts,
    installing,
    listings,
    orgs,
    sharing,
    skills,
    webhooks,
    wire,
)
from tests.support.ingest import send

ROOT = Path(config.__file__).parents[1]
OUR_MODELS = [
    model
    for app in apps.get_app_configs()
    if Path(app.path).parent == ROOT
    for model in app.get_models()
]
DERIVED = [Revision, Passage, Posting, Sketch, Encoding, ClaimKey, Speaker]


def address(model, view, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{view}", args=arguments)


@pytest.fixture
def staff(client, db):
    client.force_login(User.objects.create_superuser("root@example.com"))
    return client


@pytest.fixture
def _rows(owner):
    """Rows of the engine and of accounts, all in one space."""
    uid = owner.call("memory_add", text="The ferry is blue.", author="Mira")["id"]
    owner.call("memory_update", id=uid, text="The ferry is green.")
    uid = owner.call("memory_correct", id=uid, text="The ferry is red.")["id"]
    earlier, later = Memory.objects.order_by("pk")
    Conflict.objects.create(space=later.space, earlier=earlier, later=later, raised_at=later.at)
    Rejection.objects.create(collection=Collection.objects.get(), text="Zed", invented=["Zed"])
    first = owner.call("decision_record", scenario="Paint", choice="Green", premises=[uid])["id"]
    owner.call("decision_record", scenario="Trim", choice="White", caused_by=[first])
    owner.call("decision_outcome", id=first, held=True)
    TokenUsage.objects.create(user=owner.user, day=later.at.date(), purpose="judge")
    services.login_link(email=owner.user.email)
    invitations.invite(email="invited@example.com")
    job = Job.objects.get(uid=send(owner, "The shed is red.", "shed.txt")["job_id"])
    Staged.objects.create(job=job, first=0, vectors=b"[]")
    Piece.objects.create(source=job.source, memory=later, identity=uuid4(), digest=uuid4())
    Product.objects.create(collection=later.collection, subject=uuid4(), basis=uuid4(), inputs=[])
    list(place_pending(later.collection_id))
    Derivation.objects.create(memory=later, origin=earlier)
    Edge.objects.get_or_create(source=later, target=earlier, kind=Edge.Kind.NEST)
    Node.objects.get_or_create(memory=later, collection=later.collection, defaults={"digest": 0})
    NoteName.objects.create(memory=later, key=1, is_link=True)
    owner.call("memory_update", id=uid, attachments=[{"filename": "a.txt", "data": "eA=="}])
    ImageVector.objects.create(blob=Blob.objects.get(), bits=b"", vector=b"")
    Chore.objects.get_or_create(space=owner.user.space, kind=Chore.Kind.TUNE)
    FrequentTerm.objects.create(space=owner.user.space, term=1, share=0.5)
    StoredReply.objects.create(key=owner.user.keys.get(), name="n", sealed=b"x", mentions=[])


@pytest.fixture
def _every_row(_rows, owner):
    """One row, at least, of every model."""
    agents.admin_rows(owner)
    sharing.admin_rows(owner)
    chat.admin_rows(owner)
    wire.admin_rows(owner)
    claims.admin_rows(owner)
    orgs.admin_rows(owner)
    listings.admin_rows(owner)
    installing.admin_rows(owner)
    skills.admin_rows(owner)
    drafts.admin_rows(owner)
    webhooks.admin_rows(owner)
    companion.admin_rows(owner)
    for model in (DailyUse, DailySize):
        model.objects.create(user=owner.user, day="2026-01-01")
    set_plan(owner.user, "complimentary")


def test_every_model_is_in_the_admin():
    assert {User, Memory, StoredReply} <= set(OUR_MODELS)
    assert [model for model in OUR_MODELS if not admin.site.is_registered(model)] == []


@pytest.mark.usefixtures("_every_row")
def test_every_list_search_and_detail_page_opens(staff, django_assert_max_num_queries):
    for model in OUR_MODELS:
        row = model._default_manager.first()
        assert row, f"add a {model.__name__} to the fixture"
        assert admin.site.get_model_admin(model).search_fields, model
        with django_assert_max_num_queries(8):
            assert staff.get(address(model, "changelist")).status_code == 200, model
        assert staff.get(address(model, "changelist"), {"q": "a 1"}).status_code == 200, model
        detail = staff.get(address(model, "change", row.pk))
        assert detail.status_code == 200, model
        assert model is User or "<select" not in detail.text, model


@pytest.mark.usefixtures("_every_row")
def test_no_admin_gives_away_text_until_it_is_opened_and_its_owner_is_told(staff):
    discretion.check_every_admin(staff)


@pytest.mark.usefixtures("_rows")
def test_digests_are_never_shown(staff):
    for row in [ApiKey.objects.get(), SignInLink.objects.get()]:
        pages = [address(type(row), "changelist"), address(type(row), "change", row.pk)]
        assert not any(row.digest in staff.get(each).text for each in pages)


@pytest.mark.usefixtures("_rows")
def test_memories_and_what_derives_from_them_cannot_be_edited(staff):
    for model in [Memory, Conflict, Rejection, *DERIVED]:
        pk = model.objects.first().pk
        assert staff.post(address(model, "change", pk), {"text": "x"}).status_code == 403
        assert staff.get(address(model, "add")).status_code == 403
        assert model is Memory or staff.get(address(model, "delete", pk)).status_code == 403


@pytest.mark.usefixtures("_rows")
@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("model", [Memory, Collection, User])
def test_deleting_leaves_nothing_in_the_index_and_spares_others(staff, outsider, model, in_bulk):
    pk = model.objects.filter(**{"email": "owner@example.com"} if model is User else {}).first().pk
    outsider.call("memory_add", text="The kiln is hot.")
    if in_bulk:
        chosen = {"action": "delete_selected", "_selected_action": [pk], "post": "yes"}
        staff.post(address(model, "changelist"), chosen)
    else:
        assert ", with " in words(staff.get(address(model, "delete", pk)))
        staff.post(address(model, "delete", pk), {"post": "yes"})
    erase_closed_accounts()
    kept = Memory.objects.get()
    assert kept.text == "The kiln is hot."
    assert not Speaker.objects.exists()
    assert not any(each.objects.exclude(memory=kept).exists() for each in DERIVED[:-1])
    assert sum(Collection.objects.values_list("memory_count", flat=True)) == 1


@pytest.mark.usefixtures("_rows")
def test_a_space_goes_only_if_it_is_nobodys(staff, owner):
    refused = staff.post(address(Space, "delete", owner.user.space_id), {"post": "yes"})
    assert "protected" in words(refused)
    assert Memory.objects.exists()
    unowned = Space.objects.create()
    staff.post(address(Space, "delete", unowned.pk), {"post": "yes"})
    assert not Space.objects.filter(pk=unowned.pk).exists()


def test_keys_can_be_revoked(staff, owner):
    chosen = {"action": "revoke", "_selected_action": [owner.user.keys.get().pk]}
    staff.post(address(ApiKey, "changelist"), chosen)
    assert owner.user.keys.get().status == "revoked"


def test_a_user_can_be_added_and_a_former_address_is_forgotten(staff):
    staff.post(address(User, "add"), {"email": "Ines@example.com", "usable_password": "false"})
    user = User.objects.get(email="ines@example.com")
    EmailAddress.objects.create(user=user, email=user.email)
    staff.post(address(User, "change", user.pk), {"email": "ines@example.org", "is_active": "on"})
    assert User.objects.get(pk=user.pk).email == "ines@example.org"
    assert not EmailAddress.objects.exists()


def test_a_big_table_is_estimated_and_not_counted(db, monkeypatch):
    monkeypatch.setattr(core_admin, "COUNTED_EXACTLY", 3)
    Space.objects.bulk_create(Space() for _ in range(5))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE memory_space")
    Space.objects.create()
    spaces = Space.objects.order_by("pk")
    assert core_admin.EstimatingPaginator(spaces, 2).count == 5
    assert core_admin.EstimatingPaginator(spaces.filter(name=""), 2).count == 3
