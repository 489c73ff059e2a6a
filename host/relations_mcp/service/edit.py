"""`relations edit`: gives out a draft, and takes it in against exactly what was given out."""

import secrets
from pathlib import Path

from ..intake.hand_edit import take_in_given_out
from ..model.event import Event
from ..model.unseen import escaped
from ..model.version import Entries, dump
from ..storage.files import Files
from ..storage.screening import screen, with_former_secrets_kept
from .workspace import Workspace


def write_draft(files: Files, given_out: Entries) -> Path:
    """Among the set-aside files, where it outlives a crash and a forget can reach it."""
    files.aside.mkdir(exist_ok=True)
    draft = files.aside / f"draft-{secrets.token_hex(4)}.json"
    files.write(draft, f"{escaped(dump(given_out))}\n".encode(), keep_writable=True)
    return draft


def edit(workspace: Workspace, given_out: Entries, edited: Entries) -> Event | None:
    screened = screen(workspace.ledger, edited)
    intake = take_in_given_out(workspace.store, given_out, screened.store, screened.forgotten)
    intake = with_former_secrets_kept(workspace.ledger, "The edit", intake)
    event = workspace.commit(intake.as_change())
    workspace.say(*intake.notices, *screened.notices("The edit"))
    return event
