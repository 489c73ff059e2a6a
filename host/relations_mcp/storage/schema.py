"""The ledger's tables, and whether a file really has them."""

import sqlite3
from contextlib import closing

from .files import Files
from .trouble import DISK_ERRORS, DamagedLedgerError, may_be_damage

FORMAT = 1

_ONE_JSON_ROW = "(id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL)"
_FIRST_TABLES = {
    "state": _ONE_JSON_ROW,
    "contents": "(revision TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "revisions": "(revision TEXT PRIMARY KEY) WITHOUT ROWID",
    "tombstones": "(id_hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID",
    "history": """(
        change INTEGER NOT NULL, at INTEGER NOT NULL, source TEXT NOT NULL, undoes INTEGER,
        target TEXT NOT NULL, delta TEXT NOT NULL, bytes_so_far INTEGER NOT NULL
    )""",
}
# A ledger may lack these, and a release that doesn't know them still opens one that has them.
_LATER_TABLES = {
    "more_state": _ONE_JSON_ROW,
    "stamps": """(
        id_hash INTEGER, at INTEGER, is_forgotten INTEGER NOT NULL, PRIMARY KEY (id_hash, at)
    ) WITHOUT ROWID""",
    "unfinished_pull": "(revision TEXT NOT NULL, data BLOB NOT NULL)",
    "erased_items": """(
        id_hash INTEGER, digest INTEGER, lines INTEGER NOT NULL, next_change INTEGER NOT NULL,
        PRIMARY KEY (id_hash, digest)
    ) WITHOUT ROWID""",
    "learned": """(
        id_hash INTEGER, value_hash INTEGER, field_hash INTEGER, change INTEGER NOT NULL,
        learned_at INTEGER NOT NULL, changed_at INTEGER NOT NULL, copies INTEGER NOT NULL,
        PRIMARY KEY (id_hash, value_hash, field_hash)
    ) WITHOUT ROWID""",
    "learned_through": """(
        id INTEGER PRIMARY KEY CHECK (id = 1), through INTEGER NOT NULL, forget INTEGER NOT NULL,
        first_at INTEGER NOT NULL
    )""",
}


def complete(db: sqlite3.Connection, *, is_new: bool, only_in_memory: bool) -> None:
    """Add the tables that the file lacks."""
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    wanted = _FIRST_TABLES | _LATER_TABLES if is_new else _LATER_TABLES
    kind = "TEMP TABLE" if only_in_memory else "TABLE"
    script = "".join(f"CREATE {kind} {t} {wanted[t]};" for t in wanted if t not in present)
    if script and not only_in_memory:
        index = "CREATE INDEX IF NOT EXISTS history_by_target ON history (target)"
        script = f"BEGIN; {script} {index}; PRAGMA user_version = {FORMAT}; COMMIT;"
    db.executescript(script)


def check_pages(db: sqlite3.Connection) -> None:
    (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise DamagedLedgerError(" ".join(verdict.split()))


def is_damage(error: Exception, files: Files) -> bool:
    """Whether a failure came from a ledger that is beyond use. SQLite reports a missing table
    just as it does a mistake in our SQL, so only a look at the ledger itself can tell."""
    if isinstance(error, DamagedLedgerError):
        return True
    if may_be_damage(error):
        try:
            with closing(sqlite3.connect(files.ledger)) as db:
                check_pages(db)
                _read_every_column(db)
        except DISK_ERRORS as second_error:
            return may_be_damage(second_error)
    return False


def _read_every_column(db: sqlite3.Connection) -> None:
    complete(db, is_new=False, only_in_memory=True)
    for table, definition in (_FIRST_TABLES | _LATER_TABLES).items():
        db.execute(f"CREATE TEMP TABLE model_{table} {definition}")
        columns = ", ".join(row[1] for row in db.execute(f"PRAGMA table_info(model_{table})"))
        db.execute(f"SELECT {columns} FROM {table}").fetchall()  # fails on broken UTF-8 too
