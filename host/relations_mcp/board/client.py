"""The board's commands, as methods."""

from dataclasses import dataclass

import relations_timing as timing
from relations_store.framing import PROTOCOL

from ..content.version import Version, quote
from .link import Link, Progress
from .trouble import BoardError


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
    def __init__(self, link: Link) -> None:
        self.link = link
        self.name = link.port.name

    def info(self) -> Info:
        protocol, _, rest = self._text(b"info").partition(" ")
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
            raise self._garbled("info") from None

    def about(self) -> About:
        heap, _, firmware = self._text(b"about").partition(" ")
        if not heap.isdecimal():
            raise self._garbled("about")
        return About(int(heap), firmware)

    def claim(self, character: str) -> None:
        self.link.request(
            f"claim {quote(character)}".encode(), write_seconds=timing.rewrite_seconds(0)
        )

    def read(self, progress: Progress = lambda size: None) -> bytes:
        return self.link.request(b"read", progress=progress)

    def patch(self, patch: bytes, size_after: int) -> None:
        self.link.request(patch, write_seconds=timing.rewrite_seconds(size_after))

    def load(self, before: str, version: Version, progress: Progress = lambda size: None) -> None:
        size = len(version.data)
        self.link.request(
            version.data,
            header=f"load {before} {version.revision} {size}".encode(),
            write_seconds=timing.rewrite_seconds(size),
            progress=progress,
        )

    def _text(self, command: bytes) -> str:
        return self.link.request(command).decode(errors="replace")

    def _garbled(self, command: str) -> BoardError:
        return BoardError(
            "protocol",
            f"The board on {self.name} gave a malformed answer to {command}. Upgrade it with "
            "`relations install`.",
        )


def check_character(on_board: str, character: str, port: str) -> None:
    if not on_board:
        raise BoardError(
            "unclaimed", f"The board on {port} has no character yet. `relations sync` claims it."
        )
    if on_board != character:
        raise BoardError(
            "other-character",
            f"The board on {port} belongs to {on_board!r}, not to {character!r}, so it was "
            "left alone. Use another board, or take this one with `relations install --reclaim`.",
        )
