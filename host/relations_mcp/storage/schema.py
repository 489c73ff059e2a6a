"""The ledger's tables, and whether a file really has them."""

import sqlite3
from contextlib import closing

from ..model.store import PROFILE
from .errors import DISK_ERRORS, DamagedLedgerError, may_be_damage
from .files import Files

FORMAT = 2

_TABLES = {
    "state": "(id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL)",
    # The current store, the base, and what has been sent since.
    "contents": "(revision TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "revisions": "(revision TEXT PRIMARY KEY) WITHOUT ROWID",
    "unfinished_pull": "(revision TEXT NOT NULL, data BLOB NOT NULL)",
    # See model/person.py, model/fact.py and model/event.py.
    "people": """(
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, merged_into INTEGER,
        gone_by INTEGER
    )""",
    "facts": """(
        id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL, field TEXT NOT NULL,
        value NOT NULL, digest INTEGER NOT NULL, change INTEGER NOT NULL,
        learned_at INTEGER NOT NULL, told_at INTEGER NOT NULL, changed_at INTEGER NOT NULL,
        told_by INTEGER NOT NULL, replaces INTEGER, was_private INTEGER NOT NULL,
        removed_by INTEGER, became INTEGER, is_item INTEGER NOT NULL, is_unapplied INTEGER NOT NULL
    )""",
    "events": """(
        change INTEGER PRIMARY KEY, at INTEGER NOT NULL, source TEXT NOT NULL, undoes INTEGER,
        is_erased INTEGER NOT NULL, bytes_so_far INTEGER NOT NULL
    )""",
    "entry_changes": """(
        change INTEGER, number INTEGER, person INTEGER NOT NULL, is_from_saved INTEGER NOT NULL,
        existed INTEGER NOT NULL, "exists" INTEGER NOT NULL, old_stamp, new_stamp,
        PRIMARY KEY (change, number)
    ) WITHOUT ROWID""",
    "steps": """(
        change INTEGER, entry INTEGER, number INTEGER, action TEXT NOT NULL, field TEXT NOT NULL,
        fact INTEGER, place INTEGER, told_before INTEGER, PRIMARY KEY (change, entry, number)
    ) WITHOUT ROWID""",
    "merges": """(
        change INTEGER NOT NULL, mover INTEGER NOT NULL, holder INTEGER NOT NULL,
        is_parting INTEGER NOT NULL, is_asked INTEGER NOT NULL
    )""",
    # These outlive a forget, so they hold only hashes. See tombstones.py.
    "stamps": """(
        id_hash INTEGER, at INTEGER, is_forgotten INTEGER NOT NULL, PRIMARY KEY (id_hash, at)
    ) WITHOUT ROWID""",
    "tombstones": "(id_hash TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID",
    "erased_items": """(
        id_hash INTEGER, digest INTEGER, lines INTEGER NOT NULL, next_change INTEGER NOT NULL,
        PRIMARY KEY (id_hash, digest)
    ) WITHOUT ROWID""",
}
_INDEXES = {
    "facts_by_words": "facts (digest, removed_by, person)",
    "facts_by_removal": "facts (removed_by)",
    "facts_by_successor": "facts (became) WHERE became NOT NULL",
    "values_by_removal": f"facts (removed_by) WHERE field = '{PROFILE}'",
    "entry_changes_by_person": "entry_changes (person)",
}


def format_of(db: sqlite3.Connection) -> int:
    """0 for a new file."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def create(db: sqlite3.Connection) -> None:
    """What the file lacks. It lands with the caller's commit."""
    for table, columns in _TABLES.items():
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} {columns}")
    for index, definition in _INDEXES.items():
        db.execute(f"CREATE INDEX IF NOT EXISTS {index} ON {definition}")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def copy_rows(source: sqlite3.Connection, db: sqlite3.Connection) -> None:
    """Into a new file. Nothing else comes along: no free page, and no trigger or view."""
    source.execute("PRAGMA trusted_schema = OFF")
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
    tables = {name for (name,) in source.execute(query)}
    create(db)
    for table in ("sqlite_sequence", *_TABLES):
        query = f"SELECT name, hidden FROM pragma_table_xinfo('{table}')"
        columns = db.execute(query).fetchall()
        if table not in tables or source.execute(query).fetchall() != columns:
            raise DamagedLedgerError(f"its table of {table} is not ours")
        marks = ", ".join("?" * len(columns))
        rows = source.execute(f"SELECT * FROM {table}")
        db.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
    db.commit()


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
    tables = _TABLES if format_of(db) == FORMAT else ("state", "contents", "revisions")
    for table in tables:
        db.execute(f"CREATE TEMP TABLE model_{table} {_TABLES[table]}")
        columns = [f"[{row[1]}]" for row in db.execute(f"PRAGMA table_info(model_{table})")]
        db.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()  # broken UTF-8 fails too
