"""What a character's conversations have heard: a file of ids, which may be deleted at any time.

SQLite locks it, so a message never waits for a call that holds the character's own lock.
"""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from ..recall.reminder import Conversation, Heard, Key

T = TypeVar("T")

_WAIT_SECONDS = 2
_MOST_CONVERSATIONS = 1_000  # those that have been silent for longest are forgotten
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    PRAGMA foreign_keys = ON;
    CREATE TABLE IF NOT EXISTS conversations (
        turn INTEGER NOT NULL, name TEXT PRIMARY KEY, day TEXT NOT NULL,
        last_number INTEGER NOT NULL
    );
    CREATE TABLE IF NOT EXISTS heard (
        conversation TEXT REFERENCES conversations (name) ON DELETE CASCADE,
        character TEXT, about TEXT, what TEXT,
        fact_id INTEGER, number INTEGER, day TEXT, was_told INTEGER, is_over INTEGER,
        PRIMARY KEY (conversation, character, about, what)
    ) WITHOUT ROWID;
"""


def with_conversation(path: Path, conversation_id: str, use: Callable[[Conversation], T]) -> T:
    """Keeps what `use` makes of it. Where the file can't be had, each message is like the first."""
    try:
        path.parent.mkdir(exist_ok=True)  # a new character's folder has no `data` yet
        path.touch(0o600)
        with closing(sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)) as db:
            db.executescript(_SCHEMA)
            db.execute("BEGIN IMMEDIATE")
            name = hashlib.sha256(conversation_id.encode(errors="replace")).hexdigest()[:16]
            conversation = _load(db, name, conversation_id)
            before = dict(conversation.heard)
            result = use(conversation)
            _save(db, name, conversation, before)
            db.execute("COMMIT")
            return result
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            with suppress(OSError):
                path.unlink()
    except OSError:
        pass
    return use(Conversation(conversation_id))


def _load(db: sqlite3.Connection, name: str, conversation_id: str) -> Conversation:
    found = db.execute("SELECT day, last_number FROM conversations WHERE name = ?", (name,))
    day, last_number = found.fetchone() or ("", 0)
    rows = db.execute("SELECT * FROM heard WHERE conversation = ?", (name,))
    heard = {Key(*row[1:4]): Heard(*row[4:]) for row in rows}
    return Conversation(conversation_id, day, last_number, heard)


def _save(
    db: sqlite3.Connection, name: str, conversation: Conversation, before: dict[Key, Heard]
) -> None:
    (turn,) = db.execute("SELECT coalesce(max(turn), 0) + 1 FROM conversations").fetchone()
    db.execute(
        "INSERT INTO conversations VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE"
        " SET turn = excluded.turn, day = excluded.day, last_number = excluded.last_number",
        (turn, name, conversation.day, conversation.last_number),
    )
    db.executemany(
        "DELETE FROM heard WHERE (conversation, character, about, what) = (?, ?, ?, ?)",
        ((name, *key) for key in before.keys() - conversation.heard.keys()),
    )
    db.executemany(
        "REPLACE INTO heard VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((name, *key, *heard) for key, heard in conversation.heard.items() - before.items()),
    )
    db.execute(
        "DELETE FROM conversations WHERE name IN"
        " (SELECT name FROM conversations ORDER BY turn DESC LIMIT -1 OFFSET ?)",
        (_MOST_CONVERSATIONS,),
    )
