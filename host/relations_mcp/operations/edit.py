"""`relations edit`: gives out a draft, and takes it in against exactly what was given out."""

import secrets
from pathlib import Path

from ..content.aliases import aliases_of, check_new_aliases
from ..content.delta import Event
from ..content.version import Entries, Version
from ..disk.files import Files
from ..session import Session


def write_draft(files: Files, given_out: Entries) -> Path:
    """Among the set-aside files, where it outlives a crash and a forget can reach it."""
    files.aside.mkdir(exist_ok=True)
    draft = files.aside / f"draft-{secrets.token_hex(4)}.json"
    files.write(draft, Version.of(given_out).data + b"\n", keep_writable=True)
    return draft


def edit(session: Session, given_out: Entries, edited: Entries) -> list[Event]:
    """Returns what changed."""
    current = session.current.store
    after = {target: entry for target, entry in current.items() if target not in given_out} | edited
    for target in edited:
        held = set(aliases_of(given_out, target))
        added = [alias for alias in aliases_of(edited, target) if alias not in held]
        check_new_aliases(after, target, added, session.owner_id)
    change = session.take_in_edit(given_out, edited)
    rows = reversed(list(session.history.rows(change=change)))
    return [event for row in rows for event in row.events()]
