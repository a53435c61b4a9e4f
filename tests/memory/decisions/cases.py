"""One decision, its premise, and ways to ask after it."""

from dataclasses import replace

FACT = "Atlas takes 200 orders a day"
NEW_FACT = "Atlas takes 90,000 orders a day"
SCENARIO = "Choosing a database for Atlas"
CHOICE = "Use SQLite"
SITUATION = "Which database should the Atlas reports use?"


def decide(person, scenario=SCENARIO, choice=CHOICE, **more):
    return person.call("decision_record", scenario=scenario, choice=choice, **more)["id"]


def precedents(person, situation=SITUATION, **more):
    return person.call("decision_recall", situation=situation, **more)["precedents"]


def offered(person, situation=SITUATION, **more):
    return [precedent["id"] for precedent in precedents(person, situation, **more)]


def judged(person, **more):
    """The only decision's verdict, and what was and is now."""
    [precedent] = precedents(person, include_all=True, **more)
    return precedent["verdict"], [(each["was"], each["now"]) for each in precedent["changed"]]


def restate(person, text):
    return person.call("memory_add", text=text, key="atlas/load")


def with_caller(person, **changes):
    return replace(person, caller=replace(person.caller, **changes))
