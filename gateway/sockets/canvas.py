"""`/ws/canvas`: an account's agents, grants and traffic, as they change."""

from datetime import datetime

from django.utils import timezone
from starlette.types import Message

from agents_app.wire import publishing, reading
from agents_app.wire.board import Board, board_of
from core.caller import Caller
from gateway.sockets.base import Socket
from gateway.sockets.frames import Frame

GATHER_SECONDS = 0.05
"""Events that come together are answered by one look."""
EXPIRY_MARGIN_SECONDS = 0.1


class CanvasSocket(Socket):
    # These send nothing. They bring forward a check, which builds the caller before it reads.
    streamed = frozenset({publishing.TRAFFIC, publishing.CHANGE})

    _board: Board | None = None
    _sent: frozenset[int] = frozenset()

    def admit(self, caller: Caller) -> Caller:
        reading.require_watcher(caller)
        return caller

    async def opened(self) -> None:
        await self.join(publishing.group(reading.require_watcher(self.caller)))
        await self.catch_up()

    async def received(self, frame: Frame) -> None:
        """Any frame is a ping: a page cannot otherwise tell a quiet socket from a dead one."""
        await self.catch_up()
        await self.tell({"type": "pong"})

    async def wire_traffic(self, _: Message) -> None:
        self.check_within(GATHER_SECONDS)

    wire_change = wire_traffic

    async def catch_up(self) -> None:
        for frame in await self.work(self._news):
            await self.tell(frame)
        ends = [each["expires_at"] or "" for each in self._board["grants"]] if self._board else []
        if first := min(map(datetime.fromisoformat, filter(None, ends)), default=None):
            left = (first - timezone.now()).total_seconds()
            self.check_within(max(left, 0) + EXPIRY_MARGIN_SECONDS)

    def _news(self) -> list[Frame]:
        board = board_of(self.caller)
        news: list[Frame] = [] if board == self._board else [{"type": "board", **board}]
        # A renamed or deleted agent changes events that were already sent.
        whole = self._board is None or _names(board) != _names(self._board)
        self._board = board
        self._sent, events = reading.latest(self.caller, known=frozenset() if whole else self._sent)
        if events or whole:
            news.append({"type": "traffic", "whole": whole, "events": events})
        return news


def _names(board: Board) -> dict[str, str]:
    return {agent["id"]: agent["name"] for agent in board["agents"]}
