"""Whose board it is: which of its stores is a character's, and whether a call may use it."""

import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from ..model.store import BLANK
from ..model.text import listing
from ..settings import Settings
from ..storage.snapshot import last_state
from ..storage.state import State
from . import usb
from .client import Board, Info
from .errors import BoardError
from .link import Link
from .port import SIM, Port

_ASK_SECONDS = 1.5  # enough to recognise either REPL


class Asker(Protocol):
    @property
    def character(self) -> str: ...

    def answers_to(self, name: str) -> bool: ...


class Housemate(NamedTuple):
    character: str
    was_first: bool  # whose store a program on the board gets if it names none


@dataclass(frozen=True)
class Place:
    """The character's store if the board has one, and else the board's first."""

    store: Board
    info: Info
    asker: Asker

    def require_ours(self, may_claim: bool) -> None:
        """Returns only if the store is the character's, or nobody's and ours to claim."""
        name = self.info.character
        port = self.store.name
        if name and not self.asker.answers_to(name):
            names = self.store.characters()
            raise _belongs_to_others(names, self.asker.character, port)
        if not name and not may_claim:
            cure = "`relations sync` claims it."
            raise BoardError("unclaimed", f"The board on {port} has no character yet. {cure}")


def find_place(first: Board, asker: Asker, may_restart: bool) -> Place:
    """With `may_restart`, a board that is at a REPL is restarted, and asked again."""
    try:
        info = first.info()
    except BoardError as error:
        if not error.is_at_repl or not may_restart:
            raise
        first.link.restart_from_repl()
        info = first.info()
    if info.character != asker.character:
        further = first.for_character(asker.character)
        its_info = further.info()
        if its_info.character == asker.character:
            return Place(further, its_info, asker)
    return Place(first, info, asker)


def claim_blank_board(
    board: Board, info: Info, claimant: Housemate, housemates: list[Housemate]
) -> None:
    """Give each of a household its place back. Only a board that is nobody's is ever joined so.

    The first store is claimed last: after an interruption, whoever lacks a place starts again.
    """
    present = board.characters() if housemates else []
    household = [claimant, *(mate for mate in housemates if mate.character not in present)]
    if info.revision in BLANK:  # or else the claimant is about to take that file in
        household.sort(key=lambda mate: not mate.was_first)
    first, *further = household
    for mate in further:
        board.for_character(mate.character).claim(mate.character)
    board.claim(first.character)


def who_is_on(port: Port, may_restart: bool) -> list[str]:
    """For a command that has no character's name to go by. A silent board costs it little."""
    try:
        return characters_on(Board(Link(port, _ASK_SECONDS)))
    except BoardError as error:
        if not error.is_at_repl or not may_restart:
            raise
    link = Link(port)
    link.restart_from_repl()
    return characters_on(Board(link))


def characters_on(board: Board) -> list[str]:
    """The first one first."""
    board.info()  # which refuses another protocol
    return board.characters()


def refuse_anothers(characters: list[str], asker: Asker, port: str) -> None:
    """Returns only if the asker is among a board's characters, or it has none."""
    if characters and not any(map(asker.answers_to, characters)):
        raise _belongs_to_others(characters, asker.character, port)


def _belongs_to_others(names: list[str], character: str, port: str) -> BoardError:
    return BoardError(
        "other-character",
        f"The board on {port} belongs to {listing(names)}, not to {character!r}, so it was left "
        "alone. To use a memory that is on it, set CHARACTER_ID or --character to that name. To "
        f"add {character!r}, run `relations install --share`. To empty the board and take it "
        "over, run `relations install --reclaim`.",
    )


def housemates_at(port: str, settings: Settings) -> list[Housemate]:
    """This computer's other characters who had their memory on that board, which is now blank."""
    if port == SIM:
        return []  # each character has one of its own
    housemates = []
    for folder, copy_path in settings.sibling_copies().items():
        name = unicodedata.normalize("NFC", folder)  # macOS may list ぷ as two characters
        state = last_state(replace(settings, character=name, copy_path=copy_path))
        if _had_a_store_at(port, state):
            housemates.append(Housemate(name, was_first=state.place_on_board == "first"))
    return housemates


def _had_a_store_at(port: str, state: State) -> bool:
    if not state.board.board_id or state.place_on_board == "none":
        return False
    if state.pairing and state.pairing.usb_id:
        return usb.is_at(state.pairing, port)  # its port's old name may be another board's now
    return bool(state.known_port) and usb.is_same_port(state.known_port, port)
