"""The people and the model, in a process of their own so that they do not delay the stopwatch."""

import asyncio
import random
import socket
import time
from multiprocessing.connection import Connection

from benchmarks.chat import model
from benchmarks.chat.people import Person, Tally
from benchmarks.workload import SEED

RECONNECTING = 0.2
"""The share of replies during which the socket is dropped."""


class Crowd:
    def __init__(self) -> None:
        self.tally = Tally()
        self._chance = random.Random(SEED)

    async def gather(self, seats: list[tuple[list[str], str]], questions: list[str]) -> None:
        self._people = [Person(urls, key, self.tally) for urls, key in seats]
        self._questions = questions

    async def arrive(self) -> None:
        await asyncio.gather(*(person.arrive() for person in self._people))

    async def leave(self) -> None:
        await asyncio.gather(*(person.audit() for person in self._people))
        await asyncio.gather(*(person.leave() for person in self._people))

    async def chat(self, seconds: float, pace: float) -> None:
        ends = time.monotonic() + seconds
        await asyncio.gather(*(self._chat(person, ends, pace) for person in self._people))

    async def _chat(self, person: Person, ends: float, pace: float) -> None:
        due = time.monotonic() + self._chance.uniform(0, pace)
        while due < ends:
            await asyncio.sleep(due - time.monotonic())
            reconnects = self._chance.random() < RECONNECTING
            await person.say(self._chance.choice(self._questions), reconnects=reconnects)
            due += pace


def obey(orders: Connection, listener: socket.socket) -> None:
    """An order is a method of `Crowd` and its arguments. Its answer is the tally, or an error."""

    async def run() -> None:
        crowd = Crowd()
        async with await asyncio.start_server(model.serve, sock=listener):
            while order := await asyncio.to_thread(orders.recv):
                try:
                    await getattr(crowd, order[0])(*order[1:])
                    orders.send(crowd.tally)
                except Exception as error:
                    orders.send(repr(error))

    asyncio.run(run())
