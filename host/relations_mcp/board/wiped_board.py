"""Which of this computer's other characters had their memory on a board that is now blank."""

import unicodedata
from dataclasses import replace

from ..settings import Settings
from ..storage.snapshot import last_state
from ..storage.state import State
from . import usb
from .claims import Housemate
from .port import SIM


def housemates_at(port: str, settings: Settings) -> list[Housemate]:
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
