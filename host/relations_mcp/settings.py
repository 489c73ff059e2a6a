"""Who the character is and where its files are, from the environment."""

import os
import re
import shlex
import sys
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .model.errors import RelationsError
from .model.household import USUAL_ID, Owner
from .model.limits import check_id
from .model.text import clip, sendable

MIN_READ_BUDGET = 1_000
MAX_READ_BUDGET = 20_000
MIN_BRIEF = 1_500

# No shell reads a client's settings, so variables arrive as typed. Without braces one must begin
# a path's part, because `share$`, `ke$ha` and `%E3%81%82` are names.
_VARIABLE = re.compile(
    r"""
      \$\{ (?:env:)? (?P<braced>\w+) (?: :- (?P<default>[^{}]*) )? \}
    | (?<![^/\\]) \$ (?:env:)? (?P<bare>[A-Za-z_]\w*)
    | (?<![^/\\]) % (?P<percent>[A-Za-z_]\w*) % (?![^/\\])
    """,
    re.VERBOSE | re.ASCII,
)


@dataclass(frozen=True)
class Settings:
    character: str
    data_dir: Path
    characters_dir: Path
    copy_path: Path
    given_owner: Owner  # the memory fills its gaps: see `Relations.owner`
    port: str | None
    read_budget: int = MAX_READ_BUDGET  # the most characters in a read that names no budget
    brief_size: int | None = None  # the most in instructions that end in a brief; None for no brief
    brief_trouble: str = ""  # a wrong size costs only the brief, and stops no call
    time_zone: str = ""  # its process's TZ

    @classmethod
    def from_environment(cls, environ: Mapping[str, str] = os.environ) -> "Settings":
        characters = characters_dir(environ)
        character = _character(environ, characters)
        owner_id = _value(environ, "OWNER_ID")
        check_id(owner_id or USUAL_ID, "OWNER_ID")
        brief_size, brief_trouble = _brief_size(environ)
        return cls(
            character=character,
            data_dir=data_dir(environ),
            characters_dir=characters,
            copy_path=_path(environ, "RELATIONS_PATH", _copy_in(characters / character)),
            given_owner=Owner(
                sendable(owner_id), sendable(_value_or_as_typed(environ, "OWNER_NAME"))
            ),
            port=port_in(environ),
            read_budget=_size(environ, "RELATIONS_READ_BUDGET", MIN_READ_BUDGET) or MAX_READ_BUDGET,
            brief_size=brief_size,
            brief_trouble=brief_trouble,
            time_zone=environ.get("TZ", ""),
        )

    def answers_to(self, name: str) -> bool:
        """Whether `name` is this character's, as `Petit` is `petit`'s where case is ignored."""
        return name == self.character or _is_same_folder(self.characters_dir, name, self.character)

    def sibling_copies(self) -> dict[str, Path]:
        return {
            name: _copy_in(self.characters_dir / name)
            for name in characters_in(self.characters_dir)
            if not self.answers_to(name)
        }

    def reclaimed_dir(self, character: str) -> Path:
        """Where a board's file goes when it is taken from `character`, a name the board gave."""
        return self.data_dir / "reclaimed" / f"from-{quote(character, safe='')[:200]}"

    def command(self, name: str, *arguments: str | Path, options: Sequence[str] = ()) -> str:
        """A `relations` command for this character, ready to paste into a shell."""
        spelt = [str(word.absolute()) if isinstance(word, Path) else word for word in arguments]
        whose = ["--character", self.character]
        if any(word.startswith("-") for word in spelt):  # an id that would pass for an option
            return shell_line(["relations", name, *options, *whose, "--", *spelt])
        return shell_line(["relations", name, *options, *spelt, *whose])

    def board_command(self, name: str) -> str:
        """With the port, which a shell doesn't know if a flag or the server's entry gave it."""
        return self.command(name, options=["--port", self.port] if self.port else [])


def port_in(environ: Mapping[str, str]) -> str | None:
    """A wrong port stops no call: the host copy serves, and a notice shows the name."""
    return os.path.expanduser(_value_or_as_typed(environ, "RELATIONS_PORT")) or None  # noqa: PTH111


def shell_line(words: list[str]) -> str:
    return " ".join(map(_windows_word if sys.platform == "win32" else shlex.quote, words))


def data_dir(environ: Mapping[str, str]) -> Path:
    return _path(environ, "PETIT_DATA_DIR", Path("~/petit_data"))


def characters_dir(environ: Mapping[str, str]) -> Path:
    return _path(environ, "CHARACTERS_DIR", data_dir(environ) / "characters")


def characters_in(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as children:
            return sorted(c.name for c in children if c.is_dir() and not c.name.startswith("."))
    except OSError:
        return []


def _windows_word(word: str) -> str:
    """Double quotes suit PowerShell and cmd alike, unless PowerShell would expand the word."""
    if re.fullmatch(r"[\w=./-]+", word) and word != "--":  # PowerShell may swallow that
        return word
    if not re.search(r'[$`"“”„]|\\$', word):
        return f'"{word}"'
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _character(environ: Mapping[str, str], folder: Path) -> str:
    name = _value(environ, "CHARACTER_ID", lambda name: name in characters_in(folder))
    if not name and environ.get("CHARACTER_ID"):
        raise RelationsError("CHARACTER_ID is blank. Give a folder name, such as 'petit'.")
    name = name or "default"
    check_id(name, "CHARACTER_ID")
    if name in (".", "..") or any(c in "/\\" or c < " " for c in name):
        raise RelationsError(f"CHARACTER_ID {name!r} must be a plain folder name, such as 'petit'.")
    # The folder's spelling is the one that siblings see, and that the board is given.
    for listed in characters_in(folder):
        if _is_same_folder(folder, listed, name) and not (folder / listed).is_symlink():
            return name if _composed(listed) == _composed(name) else _composed(listed)
    return name


def _is_same_folder(parent: Path, one: str, other: str) -> bool:
    if _composed(one).casefold() != _composed(other).casefold():
        return False
    try:
        return (parent / one).samefile(parent / other)
    except OSError:
        return False


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # macOS may list ぷ as two characters


def _size(environ: Mapping[str, str], name: str, least: int) -> int | None:
    """A number of characters. None if it is not set."""
    if not (text := _value(environ, name)):
        return None
    with suppress(ValueError):
        if least <= (size := int(text)) <= MAX_READ_BUDGET:
            return size
    raise RelationsError(
        f"{name} must be a whole number from {least} to {MAX_READ_BUDGET}, not {clip(text, 40)!r}."
    )


def _brief_size(environ: Mapping[str, str]) -> tuple[int | None, str]:
    """And what is wrong with it, if anything. 0 is how people write "off"."""
    if environ.get("RELATIONS_BRIEF", "").strip() == "0":
        return None, ""
    try:
        return _size(environ, "RELATIONS_BRIEF", MIN_BRIEF), ""
    except RelationsError as error:
        return None, f"There is no brief on waking: {error}"


def _copy_in(character_dir: Path) -> Path:
    return character_dir / "data" / "relations.json"


def _path(environ: Mapping[str, str], name: str, default: Path) -> Path:
    value = _value(environ, name, lambda path: os.path.exists(os.path.expanduser(path)))  # noqa: PTH110, PTH111
    try:
        return Path(value or default).expanduser().absolute()
    except RuntimeError as error:
        raise RelationsError(f"{name}: can't expand '~'. Give an absolute path.") from error


def _value(
    environ: Mapping[str, str], name: str, exists: Callable[[str], bool] = lambda value: False
) -> str:
    """A setting, trimmed and expanded. It stays as typed if memories are kept under that name."""
    typed = environ.get(name, "")
    trimmed = typed.strip()
    if trimmed != typed and exists(typed):
        return typed
    try:
        value = _VARIABLE.sub(lambda match: _variable(environ, match), trimmed).strip()
    except KeyError as unset:
        if exists(typed):
            return typed
        raise RelationsError(
            f"{name} is {clip(typed, 200)!r}, but the variable {unset.args[0]} is not set for this "
            f"program. Set it, or write the value itself in {name}."
        ) from None
    return typed if value != typed and exists(typed) and not exists(value) else value


def _value_or_as_typed(environ: Mapping[str, str], name: str) -> str:
    try:
        return _value(environ, name)
    except RelationsError:
        return environ[name]


def _variable(environ: Mapping[str, str], match: re.Match[str]) -> str:
    name = match["braced"] or match["bare"] or match["percent"]
    if value := environ.get(name):
        return value
    if match["default"] is not None:
        return match["default"]
    if name in ("HOME", "userHome"):  # Windows has no HOME, and the second is VS Code's word
        return os.path.expanduser("~")  # noqa: PTH111
    raise KeyError(name)
