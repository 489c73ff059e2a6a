"""Deletes characters' memories from a board, once this computer has all that is in them."""

from ..board.claims import find_place
from ..board.client import Board
from ..board.splice import send_whole
from ..model.errors import RelationsError
from ..model.version import BLANK, EMPTY
from ..service.handover import has_everything
from ..settings import Settings
from .firmware import Firmware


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
        f"was erased. `{member.command('install')}` brings them in. Then run this again."
    )


def _still_there(what: str) -> RelationsError:
    return RelationsError(f"The board still holds {what} after erasing. Run this again.")
