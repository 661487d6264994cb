"""A lab while it is served: changes in one queue, the rounds' clocks, and who is there.

All of it runs on one event loop. A click and a time-out join the same queue, so one of them is
first, and the game refuses the other.
"""

import asyncio
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from math import inf
from typing import Any, NamedTuple

from socialbandits.errors import InputError
from socialbandits.lab.baselines import regret_if_one_played
from socialbandits.lab.database import Lab
from socialbandits.lab.game import OutOfTurn

_AWAY_AFTER_SECONDS = 25  # longer than a program's request may wait
_LONGEST_WAIT_SECONDS = 20
_SUSPENSE_SECONDS = 0.5  # for which a page takes no clicks between rounds


class _Change(NamedTuple):
    """A queued change to a game, and the future that says when it is stored."""

    game: int
    make: Callable[[], None]
    done: asyncio.Future[None]


class _Clock(NamedTuple):
    """The running time limit of a game's open round."""

    round: int
    deadline: float
    task: asyncio.Task[None]


def cannot_save(error: Exception) -> str:
    """Return the message for players and the host when the database cannot be written."""
    return f"the lab cannot write to its database ({error}), and play waits until it can"


class Room:
    """A lab while it is served: its queue of changes, its clocks, and who is connected."""

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.trouble = ""  # why the last commit failed, if it did
        self.simulator = ThreadPoolExecutor(1)  # keeps simulations off the event loop
        self._queue: list[_Change] = []
        self._clocks: dict[int, _Clock] = {}
        self._heard: dict[tuple[int, int], float] = {}
        self._news: dict[int, asyncio.Event] = defaultdict(asyncio.Event)
        self._one_seat_regrets: dict[int, Future[list[float]]] = {}

    def close(self) -> None:
        """Stop every clock and simulation."""
        for clock in self._clocks.values():
            clock.task.cancel()
        self.simulator.shutdown(wait=False, cancel_futures=True)

    # Changes

    async def change(self, method: Callable[..., None], number: int, *arguments: Any) -> None:
        """Queue a call of a method of the lab on game `number`, and wait until it is on disk."""
        loop = asyncio.get_running_loop()
        if not self._queue:
            loop.call_soon(self._commit)
        done = loop.create_future()
        self._queue.append(_Change(number, lambda: method(number, *arguments), done))
        await done

    def _commit(self) -> None:
        """Make and store all queued changes, and wake those who wait for them.

        Changes that came in together share a commit, so a slow disk does not pile them up.
        """
        changes, self._queue = self._queue, []
        before = {change.game: self._progress(change.game) for change in changes}
        try:
            with self.lab.transaction():
                errors = [_try_change(change) for change in changes]
            if not all(errors):
                self.trouble = ""
        except Exception as error:
            errors = [error] * len(changes)
            self.trouble = cannot_save(error) if isinstance(error, sqlite3.Error) else ""
        for change, failure in zip(changes, errors, strict=True):
            if change.done.cancelled():
                continue
            if failure:
                change.done.set_exception(failure)
            else:
                change.done.set_result(None)
        for number, progress in before.items():
            self._stop_stale_clock(number)
            if self._progress(number) != progress and number in self._news:
                self._news.pop(number).set()

    def _progress(self, number: int) -> tuple[int, int]:
        """Return how many of a game's rounds are finished, and how many seats handed over."""
        game = self.lab.games[number]
        return game.finished_rounds, len(game.handed_over)

    async def wait_for_news(self, number: int) -> None:
        """Wait a while for a game to finish a round or hand over a seat."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                await self._news[number].wait()

    # Clocks

    def _start_clock(self, number: int) -> None:
        """Start the time limit of a game's open round, if it has one that is not yet running."""
        game = self.lab.games[number]
        if number not in self._clocks and game.is_on_the_clock:
            round_, limit = game.finished_rounds + 1, game.setup["time_limit"] + _SUSPENSE_SECONDS
            task = asyncio.create_task(self._run_out(number, round_, limit))
            self._clocks[number] = _Clock(round_, time.monotonic() + limit, task)

    def deadline(self, number: int) -> float | None:
        """Return the `time.monotonic` at which a game's round times out, or None."""
        return self._clocks[number].deadline if number in self._clocks else None

    async def _run_out(self, number: int, round_: int, limit: float) -> None:
        """Wait `limit` seconds, and then time the round out."""
        await asyncio.sleep(limit)
        # If the server has stalled, clicks that were made in time may still be waiting to be read.
        overdue = time.monotonic() - self._clocks[number].deadline
        await asyncio.sleep(min(overdue, limit))
        try:
            await self.change(self.lab.time_out, number, round_)
        except sqlite3.Error:
            self._clocks.pop(number, None)  # the next page to ask starts it again

    def _stop_stale_clock(self, number: int) -> None:
        """Cancel a game's clock if its round has finished or the host has paused it."""
        game, clock = self.lab.games[number], self._clocks.get(number)
        if clock and not (game.is_on_the_clock and clock.round == game.finished_rounds + 1):
            self._clocks.pop(number).task.cancel()

    # Players

    def note_presence(self, number: int, seat: int) -> None:
        """Note that a seat's player was just heard from, and start the round's clock.

        A clock starts only when a player is shown its round, so an empty room plays no game out.
        """
        self._heard[number, seat] = time.monotonic()
        game = self.lab.games[number]
        if not game.policy_in(seat):
            self._start_clock(number)

    def is_connected(self, number: int, seat: int) -> bool:
        """Return whether a seat's player was heard from lately."""
        return time.monotonic() - self._heard.get((number, seat), -inf) < _AWAY_AFTER_SECONDS

    def target_ucb_regret(self, number: int, seat: int) -> float | None:
        """Return Target-UCB's regret in a seat of a finished game; None while it is simulated."""
        if number not in self._one_seat_regrets:
            game = self.lab.games[number]
            watches = [each["watches"] for each in game.seats]
            played = [[move.arm for move in own] for own in game.moves]
            work = self.simulator.submit(regret_if_one_played, watches, game.setup["means"], played)
            self._one_seat_regrets[number] = work
        work = self._one_seat_regrets[number]
        return work.result()[seat] if work.done() else None


def _try_change(change: _Change) -> Exception | None:
    """Make a change, and return the error with which the game refused it, if any."""
    try:
        change.make()
    except (OutOfTurn, InputError) as refusal:
        return refusal
    return None
