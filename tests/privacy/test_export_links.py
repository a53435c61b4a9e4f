"""An export's signed address ends with the access of whoever asked for it."""

from dataclasses import replace
from urllib.parse import urlsplit

import pytest

from accounts.privacy.closing import close_account
from accounts.privacy.erasing import erase_closed_accounts
from accounts.services.suspending import suspend_account
from core.registry import call
from memory.models import Job
from orgs.models import Organisation
from tests.support.memory import work
from tests.support.orgs import make_org


def export_link(caller):
    started = call(caller, "memory_export", {"media": True}).data
    work()
    return urlsplit(Job.objects.get(uid=started["job_id"]).report["url"]).path


def delete_account(*, user):
    close_account(user=user)
    erase_closed_accounts()


@pytest.mark.parametrize("shut_out", [suspend_account, delete_account])
def test_links_end_with_the_account_in_every_space(client, owner, teammate, disk, shut_out):
    make_org(owner).join(teammate, role="owner")
    visiting = replace(teammate.caller, space=Organisation.objects.get().space.ref, shared=())
    links = [export_link(caller) for caller in (teammate.caller, visiting, owner.caller)]
    assert [client.get(link).status_code for link in links] == [200, 200, 200]
    shut_out(user=teammate.user)
    assert [client.get(link).status_code for link in links] == [404, 404, 200]
