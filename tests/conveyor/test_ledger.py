import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from brick_conveyor.ledger import Ledger, query
from brick_core.errors import InputError
from brick_core.sorting import Reason, SortEvent

PIN = SortEvent(
    5, 1, "pins", Reason.SORTED, 1, "2780'); DROP TABLE parts;--", "Pin", "pins", "Black", 0.9, False
)


def execute(path, sql):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(sql)


def test_runs_are_appended_and_leave_one_file(tmp_path):
    path = tmp_path / "new folder" / "día 1?.db"
    for _ in range(2):
        with Ledger(path) as ledger:
            ledger.add([PIN])
    assert list(path.parent.iterdir()) == [path]
    rows = query(path, "SELECT run, part, reason FROM parts", {})
    assert rows == [(1, PIN.part, "sorted"), (2, PIN.part, "sorted")]


def test_adding_does_not_wait_for_a_locked_file(tmp_path):
    path = tmp_path / "ledger.db"
    with Ledger(path) as ledger, closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN IMMEDIATE")
        ledger.add([PIN] * 3)
        assert query(path, "SELECT count(*) FROM parts", {}) == [(0,)]
        other.rollback()
    assert query(path, "SELECT count(*) FROM parts", {}) == [(3,)]


def test_parts_that_cannot_be_written_are_not_lost_in_silence(tmp_path):
    path = tmp_path / "ledger.db"
    ledger = Ledger(path)
    execute(path, "CREATE TRIGGER full BEFORE INSERT ON parts BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    ledger.add([PIN] * 2)
    with pytest.raises(InputError, match=r"Cannot write 2 parts.*disk is full"):
        ledger.close()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("part,count\n" * 20), "not a database"),
        (lambda path: execute(path, "CREATE TABLE notes (text)"), "other program's"),
        (lambda path: (Ledger(path).close(), execute(path, "PRAGMA user_version = 2")), "format 2"),
    ],
    ids=["text", "foreign", "newer"],
)
def test_another_file_is_refused_and_left_alone(tmp_path, spoil, message):
    path = tmp_path / "ledger.db"
    spoil(path)
    before = path.read_bytes()
    for use in (Ledger, lambda path: query(path, "SELECT 1", {})):
        with pytest.raises(InputError, match=message):
            use(path)
    assert path.read_bytes() == before


def test_kills_never_corrupt_it():
    script = Path(__file__).parents[2] / "benchmarks" / "accept" / "ledger_kills.py"
    subprocess.run([sys.executable, script, "--kills", "3", "--max-loss-s", "inf"], check=True)
