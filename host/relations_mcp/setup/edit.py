"""One change to another program's file, and the record beside it by which it is taken back."""

import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from itertools import count, takewhile
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

from .. import __version__
from ..language import _
from ..model.errors import RelationsError

Json = dict[str, Any]
Keys = Sequence[str]  # the way to a value, from the top of a file
Shape = TypeVar("Shape")

_MEND = "Mend it, and run this again."


class LeftAloneError(RelationsError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} was left alone: {reason}")
        self.path = path
        self.reason = reason


@dataclass(frozen=True)
class Record:
    """What setup did to a file. It lies beside that file, and so moves with it."""

    added: list[str] = field(default_factory=list)  # rules, an entry as JSON, or a whole file
    keys: list[str] = field(default_factory=list)  # where in the file an entry went
    replaced: str = ""  # the entry that gave way, as `"name": {…}`
    began_as: str = ""  # what a new file held before our part
    is_new_file: bool = False
    is_new_folder: bool = False
    version: str = ""  # of the setup that wrote it. Those up to 0.3 didn't say.
    hook_folders: list[str] = field(default_factory=list)  # so that any folder can remove them

    @classmethod
    def of(cls, path: Path) -> "Record | None":
        text = read_text(record_path(path))
        try:
            return None if text is None else validated(cls, text, path)
        except LeftAloneError as error:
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
        self.path.parent.mkdir(parents=True, exist_ok=True)
        kept = self._keep_old()
        if self.record:
            self._write(record_path(self.path), json.dumps(asdict(self.record), indent=2))
        if self.after is None:
            self.path.unlink(missing_ok=True)
        elif self.after != self.before:
            self._write(self.path.resolve(), self.after)  # a link stays a link
        if not self.record:
            record_path(self.path).unlink(missing_ok=True)
        if self.removes_folder:
            with suppress(OSError):  # something else is in it by now
                self.path.parent.rmdir()
        return kept

    def _keep_old(self) -> Path | None:
        if not self.keeps_old or self.before is None or self.before == self.after:
            return None
        old = self.before.encode()
        kept = next(
            path for path in _backups(self.path) if not path.exists() or path.read_bytes() == old
        )
        self._write(kept, self.before)
        return kept

    def _write(self, path: Path, text: str) -> None:
        """With the edited file's mode and owner. A new one may get keys, so it is private."""
        with NamedTemporaryFile(dir=path.parent, prefix=".relations-", delete=False) as file:
            temp = Path(file.name)
            try:
                file.write(text.encode(errors="backslashreplace"))
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if self.before is not None:
                    _copy_mode_and_owner(self.path, temp)
                temp.replace(path)
            finally:
                temp.unlink(missing_ok=True)


class JsonFile:
    """A JSON file of Claude's. One that is missing or blank holds an empty object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.before = read_text(path)
        self.content = _parsed(self.before or "", path)

    def at(self, keys: Keys, kind: type) -> Any:
        """The dict or list there, or an empty one. `check` is what names a wrong type."""
        value: Any = self.content
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, kind) else kind()

    def check(self, shape: type[Shape]) -> Shape:
        text = json.dumps(self.content, ensure_ascii=False)
        return validated(shape, text, self.path)

    @property
    def record(self) -> Record | None:
        return Record.of(self.path) if self.before is not None else None

    def adding(self, content: Json, lines: list[str], **recorded: Any) -> Edit:
        is_new = self.before is None
        first = Record(
            began_as=self._dumped(self.content) if is_new else "",
            is_new_file=is_new,
            is_new_folder=not self.path.parent.exists(),
        )
        record = replace(self.record or first, version=__version__, **recorded)
        is_same = not is_new and json.dumps(content) == json.dumps(self.content)
        after = self.before if is_same else self._dumped(content)
        return Edit(self.path, self.before, after, record, lines)

    def taking_back(
        self, content: Json, record: Record, lines: list[str], holders: Sequence[Keys]
    ) -> Edit:
        """`content` is without what was added, and `holders` may have been made only to hold that.
        A file that is otherwise as it once was gets its old text back, indents and all."""

        def is_as(text: str) -> bool:
            with suppress(LeftAloneError):
                return pruned(_parsed(text, self.path), holders) == pruned(content, holders)
            return False

        after: str | None
        if not lines:
            after = self.before
            lines = [_("nothing of ours is left in it; delete the record beside it")]
        elif record.is_new_file and is_as(record.began_as):
            after = None
            lines = [_("delete the file, which setup made")]
        else:
            backups = takewhile(Path.is_file, _backups(self.path))
            texts = (path.read_bytes().decode(errors="replace") for path in backups)
            after = next(filter(is_as, texts), self._dumped(content))
        return Edit(
            self.path,
            self.before,
            after,
            None,
            lines,
            keeps_old=False,
            removes_folder=record.is_new_folder,
        )

    def _dumped(self, content: Json) -> str:
        try:
            return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        except ValueError as error:
            raise LeftAloneError(self.path, f"a number in it is not finite. {_MEND}") from error


def with_value(content: Json, keys: Keys, value: object) -> Json:
    key, *rest = keys
    return content | {key: with_value(content.get(key, {}), rest, value) if rest else value}


def pruned(content: Json, holders: Sequence[Keys]) -> Json:
    """Without those of the holders that are empty, or what held nothing but them."""

    def prune(value: Any, keys: Keys) -> None:
        if keys and isinstance(value, dict) and keys[0] in value:
            prune(value[keys[0]], keys[1:])
            if not value[keys[0]]:
                del value[keys[0]]

    content = deepcopy(content)
    for keys in holders:
        prune(content, keys)
    return content


def validated(shape: type[Shape], text: str, path: Path) -> Shape:
    """`shape` is a dataclass. Keys that it doesn't name may hold anything."""
    from pydantic import TypeAdapter, ValidationError  # slow, and most commands only read

    try:
        return TypeAdapter(shape).validate_json(text.encode(errors="replace"), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        raise LeftAloneError(path, f'"{name}" is wrong: {first["msg"]}. {_MEND}') from error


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


def _parsed(text: str, path: Path) -> Json:
    text = text.removeprefix("\ufeff")
    try:
        content = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise LeftAloneError(
            path,
            f"it is not JSON, at line {error.lineno} ({error.msg}). JSON allows no comments, and "
            f"no comma before a closing bracket. {_MEND}",
        ) from error
    except (ValueError, RecursionError) as error:
        raise LeftAloneError(path, f"it can't be read ({error}).") from error
    if not isinstance(content, dict):
        raise LeftAloneError(path, f"the whole must be an object, {{ … }}. {_MEND}")
    return content


def _backups(path: Path) -> Iterator[Path]:
    return (Path(f"{path}.bak{number or ''}") for number in count())


def _copy_mode_and_owner(model: Path, path: Path) -> None:
    shutil.copymode(model, path)
    if sys.platform != "win32":
        with suppress(PermissionError):  # only root can give a file away, and only root needs to
            os.chown(path, model.stat().st_uid, model.stat().st_gid)
