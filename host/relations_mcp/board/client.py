"""The board's commands, as methods."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import relations_timing as timing
from relations_store.framing import PROTOCOL

from ..memory.text import listing
from ..memory.version import Version, quote, revision_of
from .link import Link, Progress
from .trouble import BoardError, unless_unknown


@dataclass(frozen=True)
class Info:
    board_id: str
    revision: str
    size: int
    free_flash: int
    character: str  # empty until the board is claimed


@dataclass(frozen=True)
class About:
    free_heap: int
    firmware: str

    @property
    def has_repl(self) -> bool:
        return self.firmware.startswith(("micropython", "uiflow2"))


class Board:
    """One character's store on a board: the first character's, unless `for_character` says."""

    def __init__(self, link: Link, prefix: bytes = b"") -> None:
        self.link = link
        self.name = link.port.name
        self.prefix = prefix

    def for_character(self, character: str) -> "Board":
        return Board(self.link, f"for {revision_of(character.encode())} ".encode())

    def info(self) -> Info:
        protocol, _, rest = self._text("info").partition(" ")
        if protocol.isdecimal() and int(protocol) != PROTOCOL:
            cure = "the board: `relations install`" if int(protocol) < PROTOCOL else "this host"
            raise BoardError(
                "protocol",
                f"The board on {self.name} speaks protocol {protocol}, and this host speaks "
                f"{PROTOCOL}. Upgrade {cure}.",
            )
        try:
            board_id, revision, size, free, character = rest.split(" ", 4)
            return Info(board_id, revision, int(size), int(free), character)
        except ValueError:
            raise self.garbled("info") from None

    def about(self) -> About:
        heap, _, firmware = self._text("about").partition(" ")
        if not heap.isdecimal():
            raise self.garbled("about")
        return About(int(heap), firmware)

    def characters(self) -> list[str] | None:
        """None if the board's library is too old to say, and so holds only one."""
        with unless_unknown():
            lines = self.link.request(b"characters").splitlines()
            try:
                return [str(json.loads(line)) for line in lines]
            except ValueError:
                raise self.garbled("characters") from None
        return None

    def claim(self, character: str) -> None:
        self._text(f"claim {quote(character)}", timing.rewrite_seconds(0))

    def set_owner(self, owner_id: str) -> None:
        self._text(f"owner {quote(owner_id)}", timing.rewrite_seconds(0))

    def discard(self) -> None:
        self._text("discard", timing.rewrite_seconds(0))

    def read(self, progress: Progress = lambda size: None) -> bytes:
        return self.link.request(self.prefix + b"read", progress=progress)

    def slice(self, revision: str, start: int, size: int) -> Iterator[bytes]:
        return self.link.stream(self.prefix + f"slice {revision} {start} {size}".encode())

    def sums(self, revision: str, start: int, size: int, step: int) -> list[int]:
        text = self._text(f"sums {revision} {start} {size} {step}", timing.scan_seconds(size))
        try:
            return [int(text[8 * n : 8 * n + 8], 16) for n in range(len(range(0, size, step)))]
        except ValueError:
            raise self.garbled("sums") from None

    def patch(self, patch: bytes, size_after: int) -> None:
        self.link.request(self.prefix + patch, write_seconds=timing.rewrite_seconds(size_after))

    def load(self, before: str, version: Version, progress: Progress = lambda size: None) -> None:
        size = len(version.data)
        self.link.request(
            version.data,
            header=self.prefix + f"load {before} {version.revision} {size}".encode(),
            write_seconds=timing.rewrite_seconds(size),
            progress=progress,
        )

    def garbled(self, command: str) -> BoardError:
        return BoardError(
            "protocol",
            f"The board on {self.name} gave a malformed answer to {command}. Upgrade it with "
            "`relations install`.",
        )

    def _text(self, command: str, seconds: float = 0) -> str:
        reply = self.link.request(self.prefix + command.encode(), write_seconds=seconds)
        return reply.decode(errors="replace")


def find_character(board: Board, character: str) -> tuple[Board, Info]:
    """That character's store if the board has one, and else the first."""
    info = board.info()
    if info.character != character:
        further = board.for_character(character)
        with unless_unknown():
            if (its_info := further.info()).character == character:
                return further, its_info
    return board, info


def characters_on(board: Board) -> list[str]:
    """The first one first. A board that can't list them holds one at most."""
    first = board.info().character  # this also refuses another protocol
    return board.characters() or ([first] if first else [])


def not_ours(board: Board, info: Info, character: str) -> BoardError:
    """Why the store that `find_character` gave is not this character's to use."""
    if info.character:
        return belongs_to_others(board.characters() or [info.character], character, board.name)
    cure = "`relations sync` claims it."
    return BoardError("unclaimed", f"The board on {board.name} has no character yet. {cure}")


def belongs_to_others(names: list[str], character: str, port: str) -> BoardError:
    return BoardError(
        "other-character",
        f"The board on {port} belongs to {listing(names)}, not to {character!r}, so it was left "
        "alone. To use a memory that is on it, set CHARACTER_ID or --character to that name. To "
        f"add {character!r}, run `relations install --share`. To empty the board and take it "
        "over, run `relations install --reclaim`.",
    )
