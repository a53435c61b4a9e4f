"""The chat benchmark must notice what it claims to count."""

import asyncio
import json

import pytest
from websockets.asyncio.server import serve

from benchmarks.chat.model import reply_to
from benchmarks.chat.people import Person, Tally


def honest_frames():
    deltas = [{"type": "delta", "text": f"{word} "} for word in reply_to("Hello.")]
    whole = {"type": "part", "part": {"kind": "text", "text": " ".join(reply_to("Hello."))}}
    end = {"type": "turn", "turn": {"client_id": "0", "status": "done"}}
    return [frame | {"seq": seq} for seq, frame in enumerate([*deltas[:-2], whole, end], 1)]


async def tally_of(frames):
    async def play(socket):
        await socket.send(json.dumps({"type": "conversation", "id": "c", "seq": 0, "turns": []}))
        for frame in frames:
            await socket.send(json.dumps(frame))
        await socket.wait_closed()

    async with serve(play, "127.0.0.1", 0) as server:
        person = Person([f"ws://127.0.0.1:{server.sockets[0].getsockname()[1]}"], "key", Tally())
        await person.arrive()
        await person.say("Hello.", reconnects=False)
        await person.leave()
    return person.tally


@pytest.mark.parametrize("copies", [0, 1, 2])
def test_a_delta_that_comes_other_than_once_is_counted(copies):
    frames = honest_frames()
    frames[5:6] *= copies
    tally = asyncio.run(tally_of(frames))
    assert (tally.lost > 0, tally.repeated > 0) == (copies != 1, copies == 2)
