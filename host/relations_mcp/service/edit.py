"""`relations edit`: gives out a draft, and takes it in against exactly what was given out."""

import secrets
from pathlib import Path

from ..intake.hand_edit import take_in_given_out
from ..model.delta import Event
from ..model.unseen import escaped
from ..model.version import Entries, dump
from ..storage.files import Files
from ..storage.sifting import sift
from .workspace import Workspace


def write_draft(files: Files, given_out: Entries) -> Path:
    """Among the set-aside files, where it outlives a crash and a forget can reach it."""
    files.aside.mkdir(exist_ok=True)
    draft = files.aside / f"draft-{secrets.token_hex(4)}.json"
    files.write(draft, f"{escaped(dump(given_out))}\n".encode(), keep_writable=True)
    return draft


def edit(workspace: Workspace, given_out: Entries, edited: Entries) -> list[Event]:
    """Returns what changed."""
    current = workspace.store
    sifted = sift(workspace.ledger, edited)
    intake = take_in_given_out(current, given_out, sifted.store, sifted.forgotten)
    change = workspace.commit(intake.store, stamps=intake.stamps, lost=intake.lost)
    workspace.advise([*intake.advice, *sifted.advice("The edit")])
    rows = reversed(list(workspace.history.rows(change=change)))
    return [event for row in rows for event in row.events()]
