"""Who the character is and where its files are, from the environment."""

import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .content.limits import check_id
from .content.text import clip, sendable
from .errors import RelationsError

MIN_READ_BUDGET = 1_000
MAX_READ_BUDGET = 20_000


@dataclass(frozen=True)
class Settings:
    character: str
    data_dir: Path
    characters_dir: Path
    copy_path: Path
    owner_id: str
    port: str | None
    read_budget: int = MAX_READ_BUDGET  # the most characters in a read that names no budget

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        character = environ.get("CHARACTER_ID") or "default"
        check_id(character, "CHARACTER_ID")
        if character in (".", "..") or any(c in "/\\" or c < " " for c in character):
            raise RelationsError(
                f"CHARACTER_ID {character!r} must be a plain folder name, such as 'petit'."
            )
        check_id(environ.get("OWNER_ID") or "owner", "OWNER_ID")
        characters = characters_dir(environ)
        return cls(
            character=character,
            data_dir=_data_dir(environ),
            characters_dir=characters,
            copy_path=_path(environ, "RELATIONS_PATH", _copy_in(characters / character)),
            owner_id=owner_in(environ)[0],
            port=os.path.expanduser(environ.get("RELATIONS_PORT", "")) or None,  # noqa: PTH111
            read_budget=_read_budget(environ),
        )

    def sibling_copies(self) -> dict[str, Path]:
        return {
            name: _copy_in(self.characters_dir / name)
            for name in characters_in(self.characters_dir)
            if name != self.character
        }

    def reclaimed_dir(self, character: str) -> Path:
        """Where a board's file goes when it is taken from `character`, a name the board gave."""
        return self.data_dir / "reclaimed" / f"from-{quote(character, safe='')[:200]}"

    def command(self, *words: str | Path) -> str:
        """A `relations` command for this character, ready to paste into a shell."""
        return shell_line(["relations", *map(str, words), "--character", self.character])


def owner_in(environ: Mapping[str, str]) -> tuple[str, str]:
    """The owner's id and name, for the tools' descriptions."""
    owner_id, name = (
        environ.get("OWNER_ID") or "owner",
        environ.get("OWNER_NAME") or "the human owner",
    )
    return sendable(owner_id), sendable(name)


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def characters_dir(environ: Mapping[str, str]) -> Path:
    return _path(environ, "CHARACTERS_DIR", _data_dir(environ) / "characters")


def characters_in(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return sorted(c.name for c in children if c.is_dir() and not c.name.startswith("."))
    except OSError:
        return []


def _read_budget(environ: Mapping[str, str]) -> int:
    text = environ.get("RELATIONS_READ_BUDGET", "").strip() or str(MAX_READ_BUDGET)
    with suppress(ValueError):
        if MIN_READ_BUDGET <= (budget := int(text)) <= MAX_READ_BUDGET:
            return budget
    raise RelationsError(
        f"RELATIONS_READ_BUDGET must be a whole number from {MIN_READ_BUDGET} to "
        f"{MAX_READ_BUDGET}, not {clip(text, 40)!r}."
    )


def _copy_in(character_dir: Path) -> Path:
    return character_dir / "data" / "relations.json"


def _data_dir(environ: Mapping[str, str]) -> Path:
    return _path(environ, "PETIT_DATA_DIR", Path("~/petit_data"))


def _path(environ: Mapping[str, str], name: str, default: Path) -> Path:
    try:
        return Path(environ.get(name) or default).expanduser().absolute()
    except RuntimeError as error:
        raise RelationsError(f"{name}: can't expand '~'. Give an absolute path.") from error
