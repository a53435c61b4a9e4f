"""Some use, and then a run that organises and consolidates everything."""

from config.demo.sample import finish
from fernery import Client

_QUESTIONS = ["When does the ferry leave?", "How much honey do the bees make?"]
_TIMES = 3


def fill(client: Client) -> None:
    for question in _QUESTIONS * _TIMES:
        client.call("memory_recall", query=question, k=4)
    finish(client, client.call("memory_maintain", wait=0))
