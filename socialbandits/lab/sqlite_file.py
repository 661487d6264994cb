"""Opens and closes the lab's SQLite file."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from socialbandits.errors import require
from socialbandits.lab.seat_names import seat_name
from socialbandits.migrations.lab_database import APPLICATION_ID, FORMAT_VERSION, upgrade

# With a rollback journal the one file is whole after each commit, and needs no shared memory,
# which a network drive lacks. Without fullfsync, macOS leaves a commit in the drive's cache.
_DURABLE = "PRAGMA fullfsync = ON; PRAGMA synchronous = FULL; PRAGMA journal_mode = PERSIST;"


def connect(path: Path, read_only: bool) -> sqlite3.Connection:
    """Open a lab's file, creating it or upgrading it to today's format.

    If it is `read_only`, a copy in memory is upgraded, and the file keeps its own format.
    """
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
        upgrade(db, version, seat_name)
    except BaseException:
        db.close()
        raise
    return db


def disconnect(db: sqlite3.Connection) -> None:
    """Close the database, and remove its spent journal."""
    with closing(db), suppress(sqlite3.Error):
        db.execute("PRAGMA journal_mode = DELETE")  # takes the spent journal away


def _version_of(db: sqlite3.Connection, path: Path) -> int:
    """Return the file's format, 0 if it is empty.

    Raise `InputError` if it is newer or not a lab's.
    """
    if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
        return 0
    [(application,)] = db.execute("PRAGMA application_id")
    [(version,)] = db.execute("PRAGMA user_version")
    require(application == APPLICATION_ID, f"{path} is some other database")
    require(
        version <= FORMAT_VERSION,
        f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this "
        "socialbandits reads; upgrade socialbandits",
    )
    return version
