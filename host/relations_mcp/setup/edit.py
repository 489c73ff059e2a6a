"""One change to another program's file, and the record beside it by which it is taken back."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from ..model.errors import RelationsError
from ..storage.files import Files, rename


class LeftAloneError(RelationsError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} was left alone: {reason}")
        self.path = path
        self.reason = reason


@dataclass(frozen=True)
class Record:
    """What setup did to a file. It lies beside that file, and so moves with it."""

    added: list[str] = field(default_factory=list)  # as JSON, or the whole text of a file of ours
    keys: list[str] = field(default_factory=list)  # where in the file
    keys_found: int = 0  # how many of those were there before
    replaced: str = ""  # the member that gave way, as it was typed
    began_as: str = ""  # what we started from, if the file was missing or blank
    is_new_file: bool = False
    is_new_folder: bool = False

    @classmethod
    def of(cls, path: Path) -> "Record | None":
        text = read_text(record_path(path))
        try:
            return None if text is None else cls(**json.loads(text))
        except (ValueError, TypeError) as error:
            reason = (
                f"its record, {record_path(path)}, is damaged. Delete that, and run this again."
            )
            raise LeftAloneError(path, reason) from error


@dataclass(frozen=True)
class Edit:
    path: Path
    before: str | None  # None is no file
    after: str | None
    record: Record | None  # None once all is taken back
    lines: list[str]  # what it does, for the owner
    keeps_old: bool = True
    removes_folder: bool = False

    def apply(self) -> Path | None:
        """Returns where the old file is kept. Cut short at any point, it can be run again."""
        try:
            return self._apply()
        except OSError as error:
            raise LeftAloneError(self.path, f"it can't be written ({error}).") from error

    def _apply(self) -> Path | None:
        if read_text(self.path) != self.before:
            raise LeftAloneError(self.path, "it changed just now. Run this again.")
        files = Files(self.path)  # follows a symlink, and gives each new file this one's mode
        self.path.parent.mkdir(parents=True, exist_ok=True)
        kept = self._keep_old(files)
        if self.record:
            _replace(files, record_path(self.path), json.dumps(asdict(self.record), indent=2))
        if self.after is None:
            self.path.unlink(missing_ok=True)
        elif self.after != self.before:
            _replace(files, files.copy, self.after)
        if not self.record:
            record_path(self.path).unlink(missing_ok=True)
        if self.removes_folder:
            with suppress(OSError):  # something else is in it by now
                self.path.parent.rmdir()
        return kept

    def _keep_old(self, files: Files) -> Path | None:
        if not self.keeps_old or self.before in (None, self.after):
            return None
        old = self.path.read_bytes()
        paths = (Path(f"{self.path}.bak{number or ''}") for number in count())
        kept = next(path for path in paths if not path.exists() or path.read_bytes() == old)
        files.write(kept, old)
        return kept


def record_path(path: Path) -> Path:
    return Path(f"{path}.relations-setup")


def read_text(path: Path) -> str | None:
    try:
        if path.is_file():
            return path.read_bytes().decode()
        if path.exists() or path.is_symlink():
            raise LeftAloneError(path, "it is a folder, a device or a link to nothing.")
    except OSError as error:
        raise LeftAloneError(path, f"it can't be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise LeftAloneError(
            path, "it is not UTF-8. Save it as that, and run this again."
        ) from error
    return None


def _replace(files: Files, path: Path, text: str) -> None:
    temp = Path(f"{path}.relations-tmp")
    try:
        files.write(temp, text.encode(errors="backslashreplace"))
        if not files.copy.exists():
            temp.chmod(0o600)  # such files come to hold keys, and a copy may have some already
        rename(temp, path)
    finally:
        temp.unlink(missing_ok=True)
