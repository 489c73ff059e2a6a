"""Why a board can't be used, and what to do about it."""

from typing import Literal

from ..model.errors import RelationsError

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

UPGRADE = "Run `relations install`, which upgrades its library and keeps its memory."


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
            "command": f"lacks a command that this host needs. {UPGRADE}",
        }
        text = cures[code].format(detail) if code in cures else f"answered {code}: {detail}."
        kind: Kind = "protocol" if code == "command" else "refused"
        super().__init__(kind, f"The board on {port} {text}")
        self.code = code


class UnfinishedError(BoardError):
    """A transfer that the next call takes up."""

    _GOES_ON = "The next call goes on with it."

    def __init__(self, state: str, percent: int, unit: str) -> None:
        percent = min(percent, 99)  # every byte may be there, and the commit still to come
        super().__init__("too-slow", f"{state}: {percent}% {unit}. {self._GOES_ON}")
        self.percent = percent
        self._state = state

    @classmethod
    def reading(cls, port: str, done: int, size: int) -> "UnfinishedError":
        state = f"The board on {port} holds memories that are not here yet"
        return cls(state, 100 * done // size, "is read")

    @classmethod
    def writing(cls, port: str, done: int, size: int) -> "UnfinishedError":
        return cls(f"The board on {port} is being brought up to date", 100 * done // size, "so far")

    def without_figure(self) -> BoardError:
        return BoardError("too-slow", f"{self._state}: newer changes remain. {self._GOES_ON}")


def out_of_time(port: str) -> BoardError:
    return BoardError(
        "too-slow",
        f"This call has no time left for the board on {port}. The next one goes on with it.",
    )


def keeps_changing(port: str) -> RefusedError:
    return RefusedError(port, "stale", "its store keeps changing")


def menu_cure(install_command: str) -> str:
    """The menu reads nothing, so after our frames not even Ctrl-C may fit until a reset."""
    return (
        "If it shows UIFlow2's menu, a touch or a button at boot has switched that back on. Reset "
        f"it, and at once run `{install_command}`, which switches it off and keeps the memory."
    )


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
