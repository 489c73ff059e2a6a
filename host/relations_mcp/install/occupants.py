"""How a character joins those on a board, takes it from them, or is erased from it.

No memory is deleted there before this computer has all that is in it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..board.claims import characters_on, find_place, refuse_anothers
from ..board.client import Board
from ..board.policy import ShowProgress
from ..board.splice import send_whole
from ..model.errors import RelationsError
from ..model.store import BLANK, EMPTY, revision_of
from ..service.board_access import has_everything, keep_reclaimed
from ..settings import Settings
from .firmware import Firmware

# What becomes of other characters who are on the board.
Others = Literal["leave alone", "share", "reclaim"]


@dataclass(frozen=True)
class Admission:
    board: Board
    settings: Settings
    tell: Callable[[str], object]
    show_progress: ShowProgress

    def admit(self, others: Others) -> None:
        """Makes a place for the character. A blank board is left for the sync to claim."""
        present = characters_on(self.board)
        is_present = any(map(self.settings.answers_to, present))
        has_others = not all(map(self.settings.answers_to, present))
        if others == "reclaim" and has_others:
            self._reclaim(present)
        elif others == "share" and present and not is_present:
            self._join(present)
        else:
            refuse_anothers(present, self.settings, self.board.name)

    def _join(self, present: list[str]) -> None:
        character = self.settings.character
        self.board.for_character(character).claim(character)
        self.tell(f"{character!r} now shares the board with {', '.join(map(repr, present))}.")

    def _reclaim(self, present: list[str]) -> None:
        """The first store is emptied before it is claimed, so no memory is ever in a wrong name."""
        board = self.board
        first = board.info().character
        stores = {name: board if name == first else board.for_character(name) for name in present}
        if self.settings.answers_to(first):
            del stores[first]
        saved = {name: self._save(name, store) for name, store in stores.items()}
        for name, store in stores.items():
            info = store.info()
            if info.revision != revision_of(saved[name]):
                raise _changed()
            if store is board:
                send_whole(board, info, EMPTY)
            else:
                store.claim("")
        if not self.settings.answers_to(first):
            board.claim(self.settings.character)

    def _save(self, character: str, store: Board) -> bytes:
        info = store.info()
        with self.show_progress("Saving what it holds", info.size) as progress:
            data = store.read(progress)
        if revision_of(data) != info.revision:
            raise _changed()
        path = keep_reclaimed(self.settings, character, data)
        self.tell(f"What the board held for {character!r} is saved at {path}.")
        return data


def _changed() -> RelationsError:
    return RelationsError("A store on the board changed while it was being saved. Run this again.")


def erase_files(firmware: Firmware, members: list[Settings]) -> list[str]:
    """At the REPL, where no program can write meanwhile. Returns who had a memory there."""
    theirs = [
        (member, store)
        for member in members
        for store in firmware.stores()
        if member.answers_to(store.character)
    ]
    if not theirs and firmware.has_unclaimed_memory():
        raise _lacking(members[0])
    for member, store in theirs:
        _require_everything(member, store.board_id, firmware.revision_of(store))
    for _, store in theirs:
        firmware.remove_store(store)
        if left := firmware.files_of(store):
            raise _still_there(", ".join(left))
    return [store.character for _, store in theirs]


def erase_stores(board: Board, members: list[Settings]) -> list[str]:
    """The same by the protocol, for a board that has no REPL."""
    places = [find_place(board, member, may_restart=False) for member in members]
    theirs = [
        (member, place)
        for member, place in zip(members, places, strict=True)
        if member.answers_to(place.info.character)
    ]
    first = board.info()
    if not theirs and not first.character and first.revision not in BLANK:
        raise _lacking(members[0])
    for member, place in theirs:
        _require_everything(member, place.info.board_id, place.info.revision)
    for _, place in theirs:
        send_whole(place.store, place.info, EMPTY)  # refused if a program has written since
        place.store.claim("")
        after = place.store.info()
        if after.character or after.revision not in BLANK:
            raise _still_there(f"the store of {place.info.character!r}")
    return [place.info.character for _, place in theirs]


def _require_everything(member: Settings, board_id: str, revision: str) -> None:
    if not has_everything(member, board_id, revision):
        raise _lacking(member)


def _lacking(member: Settings) -> RelationsError:
    return RelationsError(
        f"The board holds memories that this computer lacks for {member.character!r}, so nothing "
        f"was erased. `{member.board_command('install')}` brings them in. Then run this again."
    )


def _still_there(what: str) -> RelationsError:
    return RelationsError(f"The board still holds {what} after erasing. Run this again.")
