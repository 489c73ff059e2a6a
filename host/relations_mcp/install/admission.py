"""Who is on a board, and how a character joins them or takes it from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..board.claims import characters_on, refuse_anothers
from ..board.client import Board
from ..board.policy import ShowProgress
from ..board.splice import send_whole
from ..model.errors import RelationsError
from ..model.version import EMPTY, revision_of
from ..service.handover import keep_reclaimed
from ..settings import Settings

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
