from tests.support.claims import LAUNCH, claim_in
from tests.support.installing import Shelf, install


def test_colleagues_who_installed_one_publishers_words_are_one_root(sam, sue, eve, teammate):
    shelf = Shelf(teammate).add(LAUNCH).publish()
    for member in (sam, eve):
        installed = install(member, shelf.listing).items.get().memory
        member.call("memory_share", id=installed.uid, to="company")
        shelf.publish(title="Launch dates")
    assert claim_in(sam, "Acme")["support"] == 1

    sue.share(LAUNCH, "company")
    assert claim_in(sam, "Acme")["support"] == 2
