"""The record of every part, in SQLite. A thread does the writing, so a slow disk never delays a gate."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from brick_core.errors import InputError
from brick_core.sorting import SortEvent

VERSION = 1
APPLICATION_ID = 0x4252_4B4C
WRITE_EVERY_S = 0.2
MAX_UNWRITTEN = 100_000

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, started_s REAL NOT NULL);
CREATE TABLE IF NOT EXISTS parts (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, time_s REAL NOT NULL,
    stamp_ns INTEGER NOT NULL, track_id INTEGER NOT NULL, bin TEXT NOT NULL, reason TEXT NOT NULL,
    detection_id INTEGER NOT NULL, part TEXT NOT NULL, name TEXT NOT NULL, category TEXT NOT NULL,
    colour TEXT NOT NULL, score REAL, unknown INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS kinds ON parts (part, colour, bin, reason, unknown, name, category, run, time_s);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""
_COLUMNS = [field.name for field in fields(SortEvent)]
_INSERT = f"INSERT INTO parts (run, time_s, {', '.join(_COLUMNS)}) VALUES (?, ?{', ?' * len(_COLUMNS)})"
_values = attrgetter(*("reason.value" if column == "reason" else column for column in _COLUMNS))


class Ledger:
    """Appends one run to the file at `path`, which is made if need be."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with _explaining(path):
            self._database = sqlite3.connect(path, check_same_thread=False)
            try:
                _is_filled(self._database, path)
                self._database.execute("PRAGMA journal_mode = WAL")
                self._database.execute("PRAGMA synchronous = FULL")
                self._database.executescript(_SCHEMA)
                with self._database:
                    self._run = self._database.execute(
                        "INSERT INTO runs VALUES (NULL, ?)", [time.time()]
                    ).lastrowid
            except BaseException:
                self._database.close()
                raise
        self._unwritten: deque[tuple[Any, ...]] = deque()
        self._failure: sqlite3.Error | None = None
        self._closing = threading.Event()
        self._writer = threading.Thread(target=self._write_until_closed, name="ledger", daemon=True)
        self._writer.start()

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add(self, events: Iterable[SortEvent]) -> None:
        """Returns at once. While the disk takes no writes it raises `InputError`, and keeps the events."""
        if len(self._unwritten) >= MAX_UNWRITTEN:
            raise InputError(f"The ledger {self._path} is {MAX_UNWRITTEN} parts behind, and takes no more.")
        self._unwritten.extend([(self._run, time.time(), *_values(event)) for event in events])
        self._raise_failure()

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        self._writer.join()
        self._write()
        # Leaves one plain file that can be copied or read anywhere, unless a reader has it open.
        with closing(self._database), suppress(sqlite3.OperationalError):
            self._database.execute("PRAGMA busy_timeout = 0")
            self._database.execute("PRAGMA journal_mode = DELETE")
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure:
            raise InputError(f"Cannot write {len(self._unwritten)} parts to {self._path}: {self._failure}.")

    def _write_until_closed(self) -> None:
        while not self._closing.wait(WRITE_EVERY_S):
            self._write()

    def _write(self) -> None:
        rows = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
        if not rows:
            return
        try:
            with self._database:
                self._database.executemany(_INSERT, rows)
            self._failure = None
        except sqlite3.Error as error:
            self._unwritten.extendleft(reversed(rows))
            self._failure = error


def query(path: Path, sql: str, parameters: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Read a ledger, even one that is being written or whose writer was killed."""
    if not path.is_file():
        raise InputError(f"There is no ledger at {path}.")
    with _explaining(path), closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA query_only = ON")
        return database.execute(sql, parameters).fetchall() if _is_filled(database, path) else []


def _is_filled(database: sqlite3.Connection, path: Path) -> bool:
    """False for a file whose first writer has not got as far as its tables."""
    identity, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and identity != APPLICATION_ID:
        raise InputError(f"{path} is some other program's database, not a ledger.")
    if tables and version != VERSION:
        raise InputError(f"{path} is a ledger of format {version}; this release reads format {VERSION}.")
    return bool(tables)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(f"Cannot use {path} as a ledger: {error}.") from None
