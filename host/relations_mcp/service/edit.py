"""`relations edit`: gives out a draft, and takes it in against exactly what was given out."""

import secrets

from ..intake.hand_edit import take_in_given_out
from ..intake.parse import Parsed, parse
from ..model.errors import RelationsError
from ..model.event import Event
from ..model.store import Entries, dump
from ..model.unseen import escaped
from ..recall.search import on_unknown_id
from ..storage.files import Files, read_bounded, read_if_there
from ..storage.screening import screen, with_former_secrets_kept
from .workspace import Workspace


class Draft:
    """It lies among the set-aside files, where it outlives a crash and a forget can reach it."""

    def __init__(self, files: Files, given_out: Entries) -> None:
        self.given_out = given_out
        self.path = files.aside / f"draft-{secrets.token_hex(4)}.json"
        self._untouched = f"{escaped(dump(given_out))}\n".encode()
        files.aside.mkdir(exist_ok=True)
        files.write(self.path, self._untouched, keep_writable=True)

    def is_touched(self) -> bool:
        return read_if_there(self.path) not in (self._untouched, None)

    def parsed(self) -> Parsed:
        return parse(read_bounded(self.path))


def part_to_edit(store: Entries, target: str) -> Entries:
    """All of it, without a target."""
    if not store:
        raise RelationsError("Nothing is remembered yet. `relations update` adds a target.")
    if target and target not in store:
        hints = map(str, on_unknown_id(target, store))
        raise RelationsError(" ".join([f"{target!r} not found.", *hints]))
    return {target: store[target]} if target else store


def edit(workspace: Workspace, given_out: Entries, edited: Entries) -> Event | None:
    screened = screen(workspace.ledger, edited)
    intake = take_in_given_out(workspace.store, given_out, screened.store, screened.forgotten)
    intake = with_former_secrets_kept(workspace.ledger, "The edit", intake)
    event = workspace.commit(intake.as_change())
    workspace.say(*intake.notices, *screened.notices("The edit"))
    return event
