from config.demo.areas.organisation import address, erase_abandoned
from config.demo.sample import read
from orgs.models import Organisation
from tests.support.accounts import make_person
from tests.support.orgs import make_org


def test_a_new_demo_erases_the_last_ones_organisation_and_no_namesake(owner):
    name, demo = read("organisation")["name"], make_person(address("demo"))
    namesake, old = make_org(owner, name, {}), make_org(demo, name, {})
    old.join(address("anouk"))
    erase_abandoned()
    assert Organisation.objects.count() == 2
    demo.user.delete()
    erase_abandoned()
    assert list(Organisation.objects.all()) == [namesake.organisation]
