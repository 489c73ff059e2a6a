from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from ..errors import RelationsError

Kind = Literal[
    "no-port",
    "no-permission",
    "busy",
    "silent",
    "repl",
    "raw-repl",
    "protocol",
    "other-character",
    "stranger",
    "unclaimed",
    "too-slow",
    "refused",
]


class BoardError(RelationsError):
    """The board can't be used just now. `kind` is stable: `relations status --json` shows it."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind = kind

    @property
    def is_at_repl(self) -> bool:
        return self.kind in ("repl", "raw-repl")


class RefusedError(BoardError):
    """The board answered with an error code, and its store is unchanged."""

    def __init__(self, port: str, code: str, detail: str) -> None:
        cures = {
            "full": "is out of flash ({}). Shrink the store, or delete other files on the board.",
            "memory": "is out of memory ({}). Restart it, or run less beside the store.",
        }
        text = cures[code].format(detail) if code in cures else f"answered {code}: {detail}."
        super().__init__("refused", f"The board on {port} {text}")
        self.code = code


@contextmanager
def unless_unknown() -> Iterator[None]:
    """Skips the rest of its block on a board that doesn't know a command in it."""
    try:
        yield
    except RefusedError as error:
        if error.code != "command":
            raise


def stranger(port: str, character: str) -> str:
    return (
        f"The board on {port} is not the one that this computer knows for {character!r}, and holds "
        "a memory that was never here. It may be someone else's."
    )


def stranger_error(port: str, character: str, sync_command: str) -> BoardError:
    cure = f"It was left alone. If it is yours, `{sync_command}` merges the two memories."
    return BoardError("stranger", f"{stranger(port, character)} {cure}")


def has_room_to_rewrite(size: int, free_flash: int) -> bool:
    return size + size // 256 <= free_flash  # littlefs keeps pointers in each block


def flash_warning(size: int, free_flash: int) -> list[str]:
    """Each change needs room for a second copy. It warns while the store can still grow a tenth."""
    if has_room_to_rewrite(size * 11 // 10, free_flash - size // 10):
        return []
    state = "nearly" if has_room_to_rewrite(size, free_flash) else "too"
    return [
        f"The board's flash is {state} full: a change needs room for a second copy of the store, "
        f"{size:,} bytes, and {free_flash:,} are free. Shrink the store, delete other files on "
        "the board, or move to a board with more flash."
    ]
