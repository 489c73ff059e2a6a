"""The board's commands, as methods."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

import relations_timing as timing
from relations_store.framing import PROTOCOL

from ..model.version import Version, quote, revision_of
from .link import Link, Progress
from .trouble import BoardError, RefusedError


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
        return self._info_in(self._text("info"))

    def info_if_known(self) -> Info | None:
        """None for a further character, if the board's library is too old to hold one."""
        text = self._text_if_known("info")
        return None if text is None else self._info_in(text)

    def _info_in(self, text: str) -> Info:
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

    def characters(self) -> list[str] | None:
        """None if the board's library is too old to say, and so holds only one."""
        text = self.for_first()._text_if_known("characters")
        if text is None:
            return None
        return [self._string_in(line, "characters") for line in text.split("\n") if line]

    def owner(self) -> str | None:
        """The id that `owner` means here. None if the board's library is too old to say."""
        text = self._text_if_known("whose")
        return None if text is None else self._string_in(text, "whose")

    def claim(self, character: str) -> None:
        self._text(f"claim {quote(character)}", timing.rewrite_seconds(0))

    def set_owner(self, owner_id: str) -> None:
        """A library too old to be told leaves it to the host to find a misplaced `owner`."""
        self._text_if_known(f"owner {quote(owner_id)}", timing.rewrite_seconds(0))

    def discard(self) -> None:
        """A library too old to know this keeps no parts either."""
        self._text_if_known("discard", timing.rewrite_seconds(0))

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

    def _text_if_known(self, command: str, seconds: float = 0) -> str | None:
        try:
            return self._text(command, seconds)
        except RefusedError as error:
            if error.code == "command":
                return None
            raise

    def _string_in(self, text: str, command: str) -> str:
        try:
            return str(json.loads(text))
        except ValueError:
            raise self.garbled(command) from None
