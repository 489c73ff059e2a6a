"""The board's commands, as methods."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from json.encoder import encode_basestring as quote

import relations_timing as timing
from relations_store.framing import PROTOCOL

from ..model.store import revision_of
from .errors import UPGRADE, BoardError
from .link import Link, Progress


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

    @property
    def is_first(self) -> bool:
        return not self.prefix

    def for_first(self) -> "Board":
        return Board(self.link)

    def for_character(self, character: str) -> "Board":
        return Board(self.link, f"for {revision_of(character.encode())} ".encode())

    def info(self) -> Info:
        text = self._text("info")
        protocol, _, rest = text.partition(" ")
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

    def characters(self) -> list[str]:
        """The first one first."""
        lines = self.for_first()._text("characters").split("\n")
        return [self._string_in(line, "characters") for line in lines if line]

    def owner(self) -> str:
        """The id that `owner` means here."""
        return self._string_in(self._text("whose"), "whose")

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

    def garbled(self, command: str) -> BoardError:
        return BoardError(
            "protocol",
            f"The board on {self.name} doesn't answer {command} as this host expects. {UPGRADE}",
        )

    def _text(self, command: str, seconds: float = 0) -> str:
        reply = self.link.request(self.prefix + command.encode(), write_seconds=seconds)
        return reply.decode(errors="replace")

    def _string_in(self, text: str, command: str) -> str:
        try:
            return str(json.loads(text))
        except ValueError:
            raise self.garbled(command) from None
