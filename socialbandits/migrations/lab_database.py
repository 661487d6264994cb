"""The steps that take a lab's SQLite file, empty or from an earlier release, to today's format."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from socialbandits.errors import InputError
from socialbandits.networks import as_network

APPLICATION_ID = int.from_bytes(b"SoBa")
FORMAT_VERSION = 2


def upgrade(db: sqlite3.Connection, version: int, seat_name: Callable[[int], str]) -> None:
    """Bring a database from `version`, 0 if it is empty, to today's format in one transaction.

    `seat_name` gives the name of a seat from its place in the lab.
    """
    if version == FORMAT_VERSION:
        return
    with db:
        db.execute("BEGIN")
        if version < 1:
            _to_format_1(db)
        if version < 2:
            _to_format_2(db, seat_name)
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _to_format_1(db: sqlite3.Connection) -> None:
    """Create the tables of an empty lab, and the token of its host."""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("CREATE TABLE lab (host_token TEXT NOT NULL)")
    db.execute("INSERT INTO lab VALUES (?)", [secrets.token_urlsafe(24)])
    db.execute("CREATE TABLE games (game INTEGER PRIMARY KEY, setup TEXT NOT NULL)")
    db.execute(
        "CREATE TABLE handovers (game INTEGER NOT NULL, seat INTEGER NOT NULL, "
        "policy TEXT NOT NULL, PRIMARY KEY (game, seat))"
    )
    db.execute(
        "CREATE TABLE moves (game INTEGER NOT NULL, round INTEGER NOT NULL, seat INTEGER NOT NULL, "
        "arm INTEGER NOT NULL, reward REAL NOT NULL, played_by TEXT NOT NULL, response_ms INTEGER, "
        "PRIMARY KEY (game, round, seat)) WITHOUT ROWID"
    )


def _to_format_2(db: sqlite3.Connection, seat_name: Callable[[int], str]) -> None:
    """Add archiving, clocks, browser windows and the names of seats and networks."""
    db.execute("ALTER TABLE games ADD archived INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE games ADD clock_runs INTEGER")
    db.execute("ALTER TABLE moves ADD timed_out INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE moves ADD window INTEGER")
    db.execute(
        "CREATE TABLE windows (game INTEGER NOT NULL, seat INTEGER NOT NULL, "
        "number INTEGER NOT NULL, key TEXT NOT NULL, PRIMARY KEY (game, seat))"
    )
    places = count()
    for number, text in db.execute("SELECT game, setup FROM games ORDER BY game").fetchall():
        setup = json.loads(text)
        for seat in setup["seats"]:
            seat["name"] = seat_name(next(places))
        setup["network"] = _shape_of(setup["seats"])
        setup |= {"time_limit": None, "stand_in": "target-ucb", "instructions": ""}
        setup["policies_see_buttons"] = False  # so that the game goes on as it would have
        db.execute("UPDATE games SET setup = ? WHERE game = ?", (json.dumps(setup), number))


def _shape_of(seats: list[dict[str, Any]]) -> str:
    """Return the name of the seats' network. Format 1 holds only who watches whom."""
    if all(seat["label"] == str(place) for place, seat in enumerate(seats)):
        arcs = {(place, other) for place, seat in enumerate(seats) for other in seat["watches"]}
        for kind in ("clique", "loop", "chain", "star", "wheel", "alone"):
            with suppress(InputError):  # too few seats for that kind
                graph = as_network({"kind": kind, "agents": len(seats)}).sample
                if set(zip(*graph.arcs(), strict=True)) == arcs:
                    return kind
    return "unnamed network"
