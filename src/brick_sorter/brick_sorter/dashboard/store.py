"""Crops and their corrections, in one SQLite file. A label is a value there, and never part of a path."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from brick_core.errors import InputError
from brick_sorter.dashboard.samples import Sample

FILE_NAME = "crops.sqlite"
VERSION = 1
SKIPPED = ""
"""The label of a crop that a person has passed over. One that still waits has None."""

_SCHEMA = f"""
BEGIN;
CREATE TABLE crops (
    place INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE NOT NULL, label TEXT,
    bytes INTEGER NOT NULL, sample TEXT NOT NULL, png BLOB NOT NULL
);
CREATE INDEX by_label ON crops (label, bytes);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_EVICTABLE = "(label IS NULL OR label = '')"

_COUNT = f"SELECT count(*) - count(label), count(nullif(label, '')), total(bytes * {_EVICTABLE}) FROM crops"


class Correction(NamedTuple):
    label: str
    sample: Sample


class Store:
    """Any thread may use it. The quota counts only crops that are not corrections, and evicts only those."""

    def __init__(self, folder: Path, quota_bytes: float = float("inf")) -> None:
        self.waiting_count = self.corrected_count = 0
        """Kept in memory, so that the page's status never waits for the disk."""
        self._used_bytes = 0.0
        self._evicted = 0
        """No crop up to this place can be evicted."""
        self._path, self._quota_bytes = folder / FILE_NAME, quota_bytes
        self._lock = threading.Lock()
        folder.mkdir(parents=True, exist_ok=True)
        with self._refusing():
            self._db = sqlite3.connect(self._path, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(_SCHEMA)
            elif version != VERSION:
                raise InputError(f"{self._path} has format version {version}, and only {VERSION} is read.")
            self._count()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def add(self, sample: Sample, png: bytes) -> None:
        """Its cost does not grow with the store: the counts are carried forward, not taken again."""
        later = f"SELECT place, bytes, label FROM crops NOT INDEXED WHERE place > ? AND {_EVICTABLE}"
        with self._refusing():
            with self._db:
                added = self._insert(sample, png)
                used, waiting, place = (
                    self._used_bytes + added,
                    self.waiting_count + bool(added),
                    self._evicted,
                )
                while used > self._quota_bytes:
                    place, size, label = self._db.execute(
                        f"{later} ORDER BY place LIMIT 1", (place,)
                    ).fetchone()
                    self._db.execute("DELETE FROM crops WHERE place = ?", (place,))
                    used, waiting = used - size, waiting - (label is None)
            self._used_bytes, self.waiting_count, self._evicted = used, waiting, place

    def relabel(
        self, labels: Mapping[str, str | None], unstored: Mapping[str, tuple[Sample, bytes]]
    ) -> dict[str, str | None]:
        """Change all or none, and give the labels that undo it. Any of `unstored` is stored first."""
        before = {}
        with self._writing():
            for sample_id, label in labels.items():
                if sample_id in unstored:
                    sample, png = unstored[sample_id]
                    self._insert(sample, png, None if sample.wants_review else SKIPPED)
                row = self._db.execute("SELECT label FROM crops WHERE id = ?", (sample_id,)).fetchone()
                if row is None:
                    raise InputError("That picture is no longer kept.")
                before[sample_id] = row[0]
                self._db.execute("UPDATE crops SET label = ? WHERE id = ?", (label, sample_id))
        return before

    def waiting(self, limit: int) -> list[Sample]:
        """Newest first."""
        query = "SELECT sample FROM crops WHERE label IS NULL ORDER BY place DESC LIMIT ?"
        with self._refusing():
            rows = self._db.execute(query, (limit,)).fetchall()
        return [Sample.model_validate_json(text) for (text,) in rows]

    def corrections(self) -> list[Correction]:
        """Oldest first."""
        with self._refusing():
            rows = self._db.execute(
                "SELECT label, sample FROM crops WHERE label > '' ORDER BY place"
            ).fetchall()
        return [Correction(label, Sample.model_validate_json(text)) for label, text in rows]

    def corrected_ids(self) -> list[tuple[str, str]]:
        """The label and id of each correction, newest first."""
        with self._refusing():
            return self._db.execute(
                "SELECT label, id FROM crops WHERE label > '' ORDER BY place DESC"
            ).fetchall()

    def labels(self) -> list[str]:
        with self._refusing():
            return [
                label for (label,) in self._db.execute("SELECT DISTINCT label FROM crops WHERE label > ''")
            ]

    def png(self, sample_id: str) -> bytes:
        """Empty if it is not kept."""
        with self._refusing():
            row = self._db.execute("SELECT png FROM crops WHERE id = ?", (sample_id,)).fetchone()
        return row[0] if row else b""

    def _insert(self, sample: Sample, png: bytes, label: str | None = None) -> int:
        """The bytes added, which are none if it was there already."""
        text = sample.model_dump_json()
        size = len(text) + len(png)
        query = "INSERT OR IGNORE INTO crops (id, label, bytes, sample, png) VALUES (?, ?, ?, ?, ?)"
        return size * self._db.execute(query, (sample.id, label, size, text, png)).rowcount

    def _count(self) -> None:
        self.waiting_count, self.corrected_count, self._used_bytes = self._db.execute(_COUNT).fetchone()
        self._evicted = 0

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._refusing():
            with self._db:
                yield
            self._count()

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise InputError(f"{self._path} cannot be used: {error}.") from None
