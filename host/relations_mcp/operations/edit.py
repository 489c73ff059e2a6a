"""`relations edit`: gives out a draft, and takes it in against exactly what was given out."""

import secrets
from pathlib import Path

from ..disk.files import Files
from ..disk.workspace import Workspace
from ..memory.aliases import aliases_of, check_new_aliases
from ..memory.delta import Event
from ..memory.hand_edit import take_in_given_out
from ..memory.version import Entries, Version


def write_draft(files: Files, given_out: Entries) -> Path:
    """Among the set-aside files, where it outlives a crash and a forget can reach it."""
    files.aside.mkdir(exist_ok=True)
    draft = files.aside / f"draft-{secrets.token_hex(4)}.json"
    files.write(draft, Version.of(given_out).data + b"\n", keep_writable=True)
    return draft


def edit(workspace: Workspace, given_out: Entries, edited: Entries) -> list[Event]:
    """Returns what changed."""
    current = workspace.store
    after = {target: entry for target, entry in current.items() if target not in given_out} | edited
    for target in edited:
        held = set(aliases_of(given_out, target))
        added = [alias for alias in aliases_of(edited, target) if alias not in held]
        check_new_aliases(after, target, added, workspace.owner_id)
    forgotten = workspace.ledger.stamps.forgotten_in(edited)
    intake = take_in_given_out(current, given_out, edited, forgotten)
    change = workspace.commit(intake.store, stamps=intake.stamps, lost=intake.lost)
    workspace.advise(intake.advice)
    rows = reversed(list(workspace.history.rows(change=change)))
    return [event for row in rows for event in row.events()]
