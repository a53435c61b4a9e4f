import pytest

from tests.support.installing import Shelf


@pytest.fixture
def shelf(teammate, hashed):
    """Published by the teammate, for the owner to install."""
    made = Shelf(teammate)
    made.add("Apple trees are pruned in February.", "Russets keep until March.")
    made.add("Cider ferments for six weeks.", title="Cider", tags=["drink"])
    made.add("Always sterilise the secateurs.", "Never spray during blossom.", type="procedural")
    return made.publish()
