"""Two generated organisations, changed through the services, and a model kept in step with them."""

from dataclasses import dataclass
from itertools import count

from core import registry
from core.errors import Forbidden, NotFound
from gateway.callers import key_caller
from orgs import arguments as given
from orgs.services import assigning, departments, dissolving, inviting, joining, members, projects
from orgs.services.organisations import create_organisation
from tests.support.accounts import make_person
from tests.support.agents import make_agent

DEPARTMENTS = ["sales", "sales-ops", "ops", "sales-ops-2", "sale", "legal"]


class Model:
    """The manual's rules, in names alone. A place is a reader's name, or (organisation, name)."""

    def __init__(self):
        self.parents = {}  # department -> department or None
        self.seats = {}  # (organisation, reader) -> department or None
        self.roles = {}  # (organisation, person) -> role
        self.projects = {}  # project -> people
        self.owners = {}  # agent -> person
        self.memories = {}  # id -> (place, mark)

    def lies_within(self, department, seat):
        while department not in (seat, None):
            department = self.parents[department]
        return department is not None

    def reads(self, reader):
        places = {reader} | {place for place, people in self.projects.items() if reader in people}
        for (org, name), seat in self.seats.items():
            if name == reader and (seat or reader not in self.owners):
                places.add((org, "company"))
                places |= {each for each in self.parents if self.lies_within(each, seat)}
        return places

    def refusal(self, reader, place):
        if place not in self.reads(reader):
            return NotFound
        is_viewer = self.roles[place[0], self.owners.get(reader, reader)] == "viewer"
        return Forbidden if is_viewer else None

    def seated_with_owners(self):
        agents = [key for key in self.seats if key[1] in self.owners]
        return {key for key in agents if self.seats[key] in self.reads(self.owners[key[1]])}

    def leave(self, org, person):
        del self.roles[org, person]
        for name in [person, *(bot for bot, owner in self.owners.items() if owner == person)]:
            self.seats.pop((org, name), None)
        for place, people in self.projects.items():
            people -= {person} if place[0] == org else set()

    def dissolve(self, department, people_to):
        if any(place == department for place, _ in self.memories.values()):
            people = {name for _, name in self.roles}
            self.projects[department] = {name for name in people if department in self.reads(name)}
        above = self.parents.pop(department)
        self.parents |= {each: above for each, was in self.parents.items() if was == department}
        for key in [key for key, seat in self.seats.items() if seat == department]:
            self.seats[key] = None if key[1] in self.owners else people_to


@dataclass(frozen=True)
class Reader:
    name: str
    key: str

    @property
    def caller(self):
        return key_caller(self.key)

    def call(self, tool, /, **arguments):
        return registry.call(self.caller, tool, arguments).data


def name_of(place):
    return place and place[1]


class World:
    def __init__(self, dice):
        self.dice, self.model, self.numbers = dice, Model(), count()
        self.people = {f"p{n}@example.com": make_person(f"p{n}@example.com") for n in range(5)}
        self.bots = [make_agent(self.people[f"p{n}@example.com"], f"bot{n}") for n in (2, 3, 4)]
        self.model.owners = {bot.agent.name: bot.owner.user.email for bot in self.bots}
        keys = self.people | {bot.agent.name: bot for bot in self.bots}
        self.readers = {name: Reader(name, each.key) for name, each in keys.items()}
        self.orgs, self.founders, self.spaces, self.outcomes = {}, {}, {}, []
        for org, founder in zip(("Acme", "Acme-2"), self.people, strict=False):
            self._found(org, founder)

    def share_at_random(self, times):
        """Mostly within reach, and otherwise anywhere. Some pass on another's copy."""
        model, dice = self.model, self.dice
        for _ in range(times):
            reader = dice.choice(list(self.readers.values()))
            reads = model.reads(reader.name)
            near = [place for place in self.spaces if place in reads and dice.random() < 0.8]
            to = dice.choice(near if near and dice.random() < 0.8 else list(self.spaces))
            there = {mark for place, mark in model.memories.values() if place == to}
            copies = [
                (uid, mark)
                for uid, (place, mark) in model.memories.items()
                if place in reads and place[0] == to[0] and mark not in there
            ]
            uid, mark = dice.choice(copies) if copies and dice.random() < 0.3 else self._add(reader)
            # Names must tell `sales` from `sales-ops`. A removed department's has changed.
            is_renamed = to in model.projects and to[1] in DEPARTMENTS
            where = {"to": self.spaces[to] if is_renamed else to[1], "organisation": to[0]}
            try:
                model.memories[reader.call("memory_share", id=uid, **where)["id"]] = (to, mark)
                self.outcomes.append(None)
            except (NotFound, Forbidden) as error:
                self.outcomes.append(type(error))
            assert self.outcomes[-1] == model.refusal(reader.name, to), (reader.name, to)

    def reorganise(self):
        model = self.model
        self.read_before = {name: model.reads(name) for name in self.readers}
        changes = [self._move, self._move, self._regraft, self._dissolve, self._remove]
        for org in self.orgs:
            for change in self.dice.sample(changes, len(changes)):
                together = model.seated_with_owners()
                change(org)
                parted = (together - model.seated_with_owners()) & model.seats.keys()
                model.seats |= dict.fromkeys(parted)

    def _add(self, reader):
        mark = f"zq0{next(self.numbers)}x"  # No id has a 0, so none can hold a mark by chance.
        uid = reader.call("memory_add", text=f"The Harbour ledger lists {mark}.")["id"]
        self.model.memories[uid] = (reader.name, mark)
        return uid, mark

    def _as_founder(self, org):
        return {"caller": self.readers[self.founders[org]].caller, "org": self.orgs[org]}

    def _departments(self, org):
        return [each for each in self.model.parents if each[0] == org]

    def _staff(self, org):
        return [name for at, name in self.model.roles if at == org and name != self.founders[org]]

    def _found(self, org, founder):
        model, dice = self.model, self.dice
        caller = self.readers[founder].caller
        row = create_organisation(caller=caller, wanted=given.Named(name=org)).organisation
        self.orgs[org], self.founders[org] = row.uid, founder
        self.spaces[org, "company"], boss = row.space.uid, self._as_founder(org)
        model.roles[org, founder], model.seats[org, founder] = "owner", None
        for name in DEPARTMENTS:
            parent = model.parents[org, name] = dice.choice([None, *self._departments(org)])
            wanted = given.NewDepartment(name=name, parent=name_of(parent))
            self.spaces[org, name] = departments.create_department(**boss, wanted=wanted).space.uid
        others = dice.sample([name for name in self.people if name != founder], 4)
        for name, role in zip(others, ["member", "viewer", "admin", "member"], strict=True):
            seat = dice.choice(self._departments(org))
            model.roles[org, name], model.seats[org, name] = role, seat
            wanted = given.NewInvitation(email=name, role=role, department=seat[1])
            token = inviting.invite(**boss, wanted=wanted).link.split("/")[-2]
            joining.accept_invitation(user=self.people[name].user, token=token)
        for name in ("sales-launch", "audit"):
            chosen = dice.sample([founder, *others], 2)
            model.projects[org, name] = set(chosen)
            wanted = given.NewProject(name=name, members=chosen)
            self.spaces[org, name] = projects.create_project(**boss, wanted=wanted).space.uid
        for bot, owner in model.owners.items():
            seat = dice.choice([model.seats[org, owner], dice.choice(self._departments(org))])
            model.seats[org, bot], wanted = seat, given.NewAssignment(agent=bot)
            own = self.readers[owner].caller
            put = assigning.put_forward(caller=own, org=row.uid, wanted=wanted)
            assigning.assign_agent(**boss, uid=put.uid, department=seat[1])

    def _move(self, org):
        name = self.dice.choice(self._staff(org))
        seat = self.model.seats[org, name] = self.dice.choice([None, *self._departments(org)])
        wanted = given.MemberChange(department=name_of(seat))
        members.change_member(**self._as_founder(org), member=name, wanted=wanted)

    def _regraft(self, org):
        moved = self.dice.choice(self._departments(org))
        free = [each for each in self._departments(org) if not self.model.lies_within(each, moved)]
        parent = self.model.parents[moved] = self.dice.choice([None, *free])
        wanted = given.DepartmentChange(parent=name_of(parent))
        departments.change_department(**self._as_founder(org), department=moved[1], wanted=wanted)

    def _dissolve(self, org):
        gone, people_to = self.dice.sample(self._departments(org), 2)
        self.model.dissolve(gone, people_to)
        wanted = given.DepartmentRemoval(people_to=people_to[1])
        dissolving.remove_department(**self._as_founder(org), department=gone[1], wanted=wanted)

    def _remove(self, org):
        name = self.dice.choice(self._staff(org))
        self.model.leave(org, name)
        members.remove_member(**self._as_founder(org), member=name)
