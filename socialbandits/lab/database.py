"""All of a lab's games, in memory and on disk. A change is on disk before anyone is told of it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from socialbandits.errors import InputError
from socialbandits.lab import sqlite_file
from socialbandits.lab.design import check_instructions
from socialbandits.lab.game import LabGame, Move, OutOfTurn, Window
from socialbandits.lab.resuming import FIRST_TEXT
from socialbandits.lab.seat_names import seat_name

_MOVE = ", ".join(Move._fields)


class Lab:
    """Use it from one thread at a time."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.games: dict[int, LabGame] = {}
        self.seats: dict[str, tuple[int, int]] = {}  # a token's game and seat
        self._before: dict[int, LabGame] | None = None  # the games that a transaction has changed
        try:
            self._db = sqlite_file.connect(path, read_only)
            self.host_token: str = self._db.execute("SELECT host_token FROM lab").fetchone()[0]
            for (number,) in self._db.execute("SELECT game FROM games ORDER BY game").fetchall():
                self._register(number, self._load(number))
        except sqlite3.Error as error:
            raise InputError(f"cannot use {path} as a lab database ({error})") from None

    def close(self) -> None:
        sqlite_file.disconnect(self._db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The changes made inside share one commit. If it fails, they are undone in memory too."""
        if self._before is not None:
            yield
            return
        self._before = {}
        try:
            with self._db:
                yield
        except BaseException:
            self.games.update(self._before)
            raise
        finally:
            self._before = None

    def add_game(self, setup: dict[str, Any]) -> int:
        number = max(self.games, default=0) + 1
        first = sum(len(game.seats) for game in self.games.values())
        seats = [seat | {"name": seat_name(n)} for n, seat in enumerate(setup["seats"], first)]
        game = LabGame(setup | {"seats": seats}, [[] for _ in seats])
        with self._db:
            row = number, json.dumps(game.setup)
            self._db.execute("INSERT INTO games (game, setup) VALUES (?, ?)", row)
            self._insert(number, game.let_policies_play())
        self._register(number, game)
        return number

    def join(
        self, number: int, seat: int, key: str, take_over: bool, text_read: str | None = None
    ) -> None:
        with self._changing(number) as game:
            game.join(seat, key, take_over, text_read)
            row = number, seat, *game.windows[seat]
            self._db.execute("INSERT OR REPLACE INTO windows VALUES (?, ?, ?, ?)", row)

    def choose(self, number: int, seat: int, *choice: Any) -> None:
        with self._changing(number) as game:
            self._insert(number, game.choose(seat, *choice))

    def time_out(self, number: int, round_: int) -> None:
        with self._changing(number) as game:
            self._insert(number, game.time_out(round_))

    def hand_over(self, number: int, seat: int, kind: str) -> None:
        with self._changing(number) as game:
            self._insert(number, game.hand_over(seat, kind))
            self._db.execute("INSERT INTO handovers VALUES (?, ?, ?)", (number, seat, kind))

    def set_archived(self, number: int, archived: bool) -> None:
        with self._changing(number) as game:
            game.archived = archived
            self._update(number, "archived", archived)

    def set_clock(self, number: int, runs: bool) -> None:
        with self._changing(number) as game:
            if not game.setup["time_limit"]:
                raise OutOfTurn("this game has no time limit")
            game.clock_runs = runs
            self._update(number, "clock_runs", runs)

    def set_instructions(self, number: int, text: str) -> None:
        check_instructions(text)
        with self._changing(number) as game:
            if game.begun:
                raise OutOfTurn("someone has joined, and all in a game must read the same text")
            first = {FIRST_TEXT: game.setup["instructions"]}
            game.setup = first | game.setup | {"instructions": text}
            self._update(number, "setup", json.dumps(game.setup))

    @contextmanager
    def _changing(self, number: int) -> Iterator[LabGame]:
        with self.transaction():
            assert self._before is not None
            if number not in self._before:
                self._before[number] = self.games[number].snapshot()
            yield self.games[number]

    def _insert(self, number: int, moves: list[Move]) -> None:
        self._db.executemany(
            f"INSERT INTO moves (game, {_MOVE}) VALUES (?{', ?' * len(Move._fields)})",
            [(number, *move) for move in moves],
        )

    def _update(self, number: int, column: str, value: Any) -> None:
        self._db.execute(f"UPDATE games SET {column} = ? WHERE game = ?", (value, number))

    def _load(self, number: int) -> LabGame:
        def rows(columns: str, table: str, order: str = "game") -> list[Any]:
            query = f"SELECT {columns} FROM {table} WHERE game = ? ORDER BY {order}"
            return self._db.execute(query, [number]).fetchall()

        [(text, archived, clock_runs)] = rows("setup, archived, clock_runs", "games")
        setup = json.loads(text)
        moves: list[list[Move]] = [[] for _ in setup["seats"]]
        for move in map(Move._make, rows(_MOVE, "moves", order="round")):
            moves[move.seat].append(move)
        return LabGame(
            setup,
            moves,
            handed_over=dict(rows("seat, policy", "handovers")),
            windows={seat: Window(*rest) for seat, *rest in rows("seat, number, key", "windows")},
            archived=bool(archived),
            clock_runs=None if clock_runs is None else bool(clock_runs),
        )

    def _register(self, number: int, game: LabGame) -> None:
        self.games[number] = game
        for seat, details in enumerate(game.seats):
            if not details["policy"]:
                self.seats[details["token"]] = number, seat
