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
    "unclaimed",
    "too-slow",
    "refused",
]


class BoardError(RelationsError):
    """The board can't be used just now. `kind` is stable: `relations status --json` shows it."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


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
