"""The lab's SQLite file: how it is opened, and the steps from an empty file to today's format."""

import json
import secrets
import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from socialbandits.errors import InputError, require
from socialbandits.lab.design import UNNAMED_GRAPH, USUAL_POLICY, watches_in
from socialbandits.lab.names import seat_name
from socialbandits.lab.settings import SHAPES
from socialbandits.networks import as_network

_APPLICATION_ID = int.from_bytes(b"SoBa")
# With a rollback journal the one file is whole after each commit, and needs no shared memory,
# which a network drive lacks. Without fullfsync, macOS leaves a commit in the drive's cache.
_DURABLE = "PRAGMA fullfsync = ON; PRAGMA synchronous = FULL; PRAGMA journal_mode = PERSIST;"


def connect(path: Path, read_only: bool) -> sqlite3.Connection:
    """To be only read, the file is copied into memory, and keeps its own format."""
    db = sqlite3.connect(":memory:" if read_only else path, check_same_thread=False)
    try:
        if read_only:
            with closing(sqlite3.connect(path)) as file:
                _version_of(file, path)  # fails if it stays locked, where a backup would wait on
                file.backup(db)
        version = _version_of(db, path)
        if not (version or read_only):
            path.chmod(0o600)  # it holds every link
        db.executescript(_DURABLE)
        _upgrade(db, version)
    except BaseException:
        db.close()
        raise
    return db


def disconnect(db: sqlite3.Connection) -> None:
    with closing(db), suppress(sqlite3.Error):
        db.execute("PRAGMA journal_mode = DELETE")  # takes the spent journal away


def _version_of(db: sqlite3.Connection, path: Path) -> int:
    if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
        return 0
    [(application,)] = db.execute("PRAGMA application_id")
    [(version,)] = db.execute("PRAGMA user_version")
    require(application == _APPLICATION_ID, f"{path} is some other database")
    require(
        version <= FORMAT_VERSION,
        f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this "
        "socialbandits reads; upgrade socialbandits",
    )
    return version


def _upgrade(db: sqlite3.Connection, version: int) -> None:
    if version < FORMAT_VERSION:
        with db:
            db.execute("BEGIN")
            for step in _STEPS[version:]:
                step(db)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _to_format_1(db: sqlite3.Connection) -> None:
    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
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


def _to_format_2(db: sqlite3.Connection) -> None:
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
        setup |= {"time_limit": None, "stand_in": USUAL_POLICY, "instructions": ""}
        setup["policies_see_buttons"] = False  # so that the game goes on as it would have
        db.execute("UPDATE games SET setup = ? WHERE game = ?", (json.dumps(setup), number))


def _shape_of(seats: list[dict[str, Any]]) -> str:
    """Format 1 holds who watches whom, but not what the network was called."""
    if all(seat["label"] == str(place) for place, seat in enumerate(seats)):
        watches = tuple(tuple(seat["watches"]) for seat in seats)
        for kind in SHAPES:
            with suppress(InputError):  # too few seats for that kind
                if watches_in(as_network({"kind": kind, "agents": len(seats)}).sample) == watches:
                    return kind
    return UNNAMED_GRAPH


_STEPS = (_to_format_1, _to_format_2)
FORMAT_VERSION = len(_STEPS)
