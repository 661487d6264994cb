"""Keeps a lab's games in memory and on disk. A change is on disk before anyone is told of it."""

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
    """All the games in one SQLite file, and the changes to them.

    Use it from one thread at a time.
    """

    def __init__(self, path: Path, read_only: bool = False) -> None:
        """Open the database and load its games, or raise `InputError` if it is no lab's."""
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
        """Close the database file."""
        sqlite_file.disconnect(self._db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the changes made inside together. If that fails, undo them in memory too."""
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
        """Store a game from `Design.draw`, name its seats, and return its number."""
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
        """Give a seat of game `number` to the browser window with this key, and store that."""
        with self._changing(number) as game:
            game.join(seat, key, take_over, text_read)
            row = number, seat, *game.windows[seat]
            self._db.execute("INSERT OR REPLACE INTO windows VALUES (?, ?, ?, ?)", row)

    def choose(self, number: int, seat: int, *choice: Any) -> None:
        """Play and store a person's choice, whose arguments are those of `LabGame.choose`."""
        with self._changing(number) as game:
            self._insert(number, game.choose(seat, *choice))

    def time_out(self, number: int, round_: int) -> None:
        """Play and store a policy's move for each person who has not chosen in this round."""
        with self._changing(number) as game:
            self._insert(number, game.time_out(round_))

    def hand_over(self, number: int, seat: int, kind: str) -> None:
        """Give a person's seat to a policy of this kind for good, and store that."""
        with self._changing(number) as game:
            self._insert(number, game.hand_over(seat, kind))
            self._db.execute("INSERT INTO handovers VALUES (?, ?, ?)", (number, seat, kind))

    def set_archived(self, number: int, archived: bool) -> None:
        """Close a game to further play, or open it again, and store that."""
        with self._changing(number) as game:
            game.archived = archived
            self._update(number, "archived", archived)

    def set_clock(self, number: int, runs: bool) -> None:
        """Start or pause a game's clock, and store that."""
        with self._changing(number) as game:
            if not game.setup["time_limit"]:
                raise OutOfTurn("this game has no time limit")
            game.clock_runs = runs
            self._update(number, "clock_runs", runs)

    def set_instructions(self, number: int, text: str) -> None:
        """Replace the host's text for a game's players, unless someone has joined."""
        check_instructions(text)
        with self._changing(number) as game:
            if game.begun:
                raise OutOfTurn("someone has joined, and all in a game must read the same text")
            first = {FIRST_TEXT: game.setup["instructions"]}
            game.setup = first | game.setup | {"instructions": text}
            self._update(number, "setup", json.dumps(game.setup))

    @contextmanager
    def _changing(self, number: int) -> Iterator[LabGame]:
        """Yield a game within a transaction, keeping a copy to go back to if the commit fails."""
        with self.transaction():
            assert self._before is not None
            if number not in self._before:
                self._before[number] = self.games[number].snapshot()
            yield self.games[number]

    def _insert(self, number: int, moves: list[Move]) -> None:
        """Write a game's new moves to the database."""
        self._db.executemany(
            f"INSERT INTO moves (game, {_MOVE}) VALUES (?{', ?' * len(Move._fields)})",
            [(number, *move) for move in moves],
        )

    def _update(self, number: int, column: str, value: Any) -> None:
        """Write one column of a game's row in the database."""
        self._db.execute(f"UPDATE games SET {column} = ? WHERE game = ?", (value, number))

    def _load(self, number: int) -> LabGame:
        """Return a game as the database holds it."""

        def rows(columns: str, table: str, order: str = "game") -> list[Any]:
            """Return the game's rows in a table of the database."""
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
        """Keep a game in memory, and let its people's links find their seats."""
        self.games[number] = game
        for seat, details in enumerate(game.seats):
            if not details["policy"]:
                self.seats[details["token"]] = number, seat
