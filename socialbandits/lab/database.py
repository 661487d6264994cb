"""The lab's SQLite file. A move is on disk before it is acknowledged."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from socialbandits.errors import InputError, require
from socialbandits.lab.game import Game, Move

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"SoBa")
_SCHEMA = """
CREATE TABLE lab (host_token TEXT NOT NULL);
CREATE TABLE games (game INTEGER PRIMARY KEY, setup TEXT NOT NULL);
CREATE TABLE handovers (
    game INTEGER NOT NULL, seat INTEGER NOT NULL, policy TEXT NOT NULL, PRIMARY KEY (game, seat)
);
CREATE TABLE moves (
    game INTEGER NOT NULL, round INTEGER NOT NULL, seat INTEGER NOT NULL, arm INTEGER NOT NULL,
    reward REAL NOT NULL, played_by TEXT NOT NULL, response_ms INTEGER,
    PRIMARY KEY (game, round, seat)
) WITHOUT ROWID;
"""


class Lab:
    """All games, in memory and on disk. Use it from one thread at a time."""

    def __init__(self, path: Path) -> None:
        try:
            self._db = sqlite3.connect(path, check_same_thread=False)
            self._prepare(path)
        except sqlite3.Error as error:
            raise InputError(f"cannot use {path} as a lab database ({error})") from None
        self.host_token: str = self._db.execute("SELECT host_token FROM lab").fetchone()[0]
        self.games: dict[int, Game] = {}
        self.seats: dict[str, tuple[int, int]] = {}  # a token's game and seat
        for (number,) in self._db.execute("SELECT game FROM games ORDER BY game").fetchall():
            self._load(number)

    def close(self) -> None:
        self._db.close()

    def add_game(self, setup: dict[str, Any]) -> int:
        number = max(self.games, default=0) + 1
        with self._db:
            self._db.execute("INSERT INTO games VALUES (?, ?)", (number, json.dumps(setup)))
            self._insert(number, Game(setup, [], {}).let_policies_play())
        self._load(number)
        return number

    def choose(self, number: int, seat: int, *choice: Any) -> None:
        self._change(number, lambda game: game.choose(seat, *choice))

    def hand_over(self, number: int, seat: int, kind: str) -> None:
        def change(game: Game) -> list[Move]:
            moves = game.hand_over(seat, kind)
            self._db.execute("INSERT INTO handovers VALUES (?, ?, ?)", (number, seat, kind))
            return moves

        self._change(number, change)

    def _change(self, number: int, change: Callable[[Game], list[Move]]) -> None:
        try:
            with self._db:
                self._insert(number, change(self.games[number]))
        except sqlite3.Error:
            self._load(number)  # memory must not run ahead of the disk
            raise

    def _insert(self, number: int, moves: list[Move]) -> None:
        rows = [(number, *move) for move in moves]
        self._db.executemany("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def _load(self, number: int) -> None:
        def rows(columns: str, table: str) -> list[Any]:
            return self._db.execute(
                f"SELECT {columns} FROM {table} WHERE game = ?", [number]
            ).fetchall()

        setup = json.loads(rows("setup", "games")[0][0])
        moves = [Move(*row) for row in rows(", ".join(Move._fields), "moves")]
        self.games[number] = Game(setup, moves, dict(rows("seat, policy", "handovers")))
        for seat, details in enumerate(setup["seats"]):
            if not details["policy"]:
                self.seats[details["token"]] = number, seat

    def _prepare(self, path: Path) -> None:
        def pragma(name: str) -> Any:
            return self._db.execute(f"PRAGMA {name}").fetchone()[0]

        if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
            self._db.executescript(
                f"BEGIN; {_SCHEMA} INSERT INTO lab VALUES ('{secrets.token_urlsafe(24)}');"
                f"PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )
            path.chmod(0o600)  # it holds every link
        require(pragma("application_id") == _APPLICATION_ID, f"{path} is some other database")
        require(
            pragma("user_version") <= FORMAT_VERSION,
            f"{path} has format version {pragma('user_version')}, newer than the "
            f"{FORMAT_VERSION} that this socialbandits reads; upgrade socialbandits",
        )
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
