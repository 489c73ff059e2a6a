"""A backup: one zip file, with a manifest and each character's `relations.json` and ledger.

    backup.json     {"relations_backup": 1, "made_at": SECONDS, "characters": [NAME]}
    characters/NAME/relations.json
    characters/NAME/relations.json.ledger

It is only ever unpacked in memory, and nothing in it is trusted.
"""

import io
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from ..intake.parse import UnreadableError, parse
from ..model.errors import RelationsError
from ..model.limits import MAX_STORE
from ..model.store import Entries
from ..model.text import listing
from .errors import DamagedLedgerError
from .facts import LAST_SECOND
from .files import replace_for_the_owner
from .ledger import Ledger

FORMAT = 1
MAX_BYTES = 256 * 1024 * 1024  # packed or unpacked

_MANIFEST = "backup.json"
_MAX_MANIFEST = 64 * 1024
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile unpacks the others without a bound
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
# SQLite lets any column hold any value, and then Python is the first to stumble.
_ROW_ERRORS = (TypeError, ValueError, LookupError, AttributeError, OverflowError, RecursionError)
_FOREIGN = "it was not made by `relations backup`"
_TAKEN = "that name is taken by something other than a whole backup"


class UnusableError(RelationsError):
    """Its text is the reason alone."""


class Memory(NamedTuple):
    """One character's files."""

    copy: bytes
    ledger: bytes

    @classmethod
    def of(cls, ledger: Ledger) -> "Memory":
        """`ledger` is a copy in memory."""
        ledger.set_unfinished_pull()  # it may hold erased text, and the board has it anyway
        ledger.commit(ledger.state)
        return cls(ledger.current.data, ledger.to_bytes())

    @contextmanager
    def opened(self) -> Iterator[Ledger]:
        """In memory. Damage that shows only in use is an UnusableError too."""
        with _blaming_the_ledger(), closing(Ledger.from_bytes(self.ledger)) as ledger:
            if ledger.current.data != self.copy or not ledger.state.current:
                raise UnusableError("a relations.json in it doesn't fit its ledger")
            for revision in {ledger.state.current, *ledger.state.board.contents}:
                if ledger.holds(revision):
                    parse(ledger.content(revision).data)
            yield ledger


class Archive(NamedTuple):
    made_at: int
    memories: dict[str, Memory]  # by character


class _Manifest(BaseModel, defer_build=True):
    relations_backup: int
    made_at: int = Field(ge=0, lt=LAST_SECOND)
    characters: list[str] = Field(min_length=1)


def pack(archive: Archive) -> bytes:
    manifest = {"relations_backup": FORMAT, "made_at": archive.made_at}
    members = {_MANIFEST: json.dumps(manifest | {"characters": [*archive.memories]}).encode()}
    for character, memory in archive.memories.items():
        members.update(zip(_members_of(character), memory, strict=True))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in members.items():  # `writestr` marks each as only its owner's
            zipped.writestr(name, data)
    return packed.getvalue()


def unpack(data: bytes) -> Archive:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as zipped:
            return _unpack(zipped)
    except _ZIP_ERRORS as error:
        reason = "it is cut short or damaged" if data.startswith(b"PK") else _FOREIGN
        raise UnusableError(reason) from error


def read(path: Path) -> Archive:
    size = path.stat().st_size
    _check_size(size, MAX_BYTES)
    with path.open("rb") as file:
        return unpack(file.read(size or MAX_BYTES))  # a pipe has no size


def write(path: Path, archive: Archive) -> None:
    """Never one that a restore would refuse."""
    if path.exists():
        _check_replaceable(path, archive)
    data = pack(archive)
    for memory in unpack(data).memories.values():
        with memory.opened():
            pass
    replace_for_the_owner(path.resolve(), data)


def pasts_in(path: Path) -> Iterator[Entries]:
    """All that each ledger has ever been told, by id, in the shape of a store."""
    with suppress(UnusableError, FileNotFoundError):
        for memory in read(path).memories.values():
            with memory.opened() as ledger:
                people = ledger.facts.people
                past: Entries = {person.name: {"values": []} for person in people}
                for fact in ledger.facts.of_people([person.id for person in people]):
                    for name in {people[fact.person].name, people.today(fact.person).name}:
                        past[name]["values"].append(fact.value)
            yield past


def _unpack(zipped: zipfile.ZipFile) -> Archive:
    names = zipped.namelist()
    if any(name.startswith(("/", "\\")) or ".." in name.split("/") for name in names):
        raise UnusableError("it has paths that lead outside")
    _check_size(sum(member.file_size for member in zipped.infolist()), MAX_BYTES)
    manifest = _manifest_in(zipped)
    if not all(map(_is_a_folder_name, manifest.characters)):
        raise UnusableError("it has paths that lead outside")
    members = {character: _members_of(character) for character in manifest.characters}
    if sorted(names) != sorted([_MANIFEST, *(name for two in members.values() for name in two)]):
        raise UnusableError("its files are not those that it lists")
    memories = {
        character: Memory(_member(zipped, copy, MAX_STORE), _member(zipped, ledger, MAX_BYTES))
        for character, (copy, ledger) in members.items()
    }
    return Archive(manifest.made_at, memories)


def _manifest_in(zipped: zipfile.ZipFile) -> _Manifest:
    try:
        manifest = json.loads(_member(zipped, _MANIFEST, _MAX_MANIFEST))
        if manifest["relations_backup"] > FORMAT:
            raise UnusableError("a later release made it, so upgrade this one")
        return _Manifest.model_validate(manifest)
    except _ROW_ERRORS as error:
        raise UnusableError(_FOREIGN) from error


def _member(zipped: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    member = zipped.getinfo(name)
    _check_size(member.file_size, most_bytes)
    if member.compress_type not in _METHODS:
        raise UnusableError(_FOREIGN)
    with zipped.open(member) as file:
        # No more is unpacked than it declares. If that was a lie, its checksum fails.
        return file.read(member.file_size + 1)


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise UnusableError(f"it holds {size:,} bytes where the limit is {most:,}")


def _members_of(character: str) -> tuple[str, str]:
    return f"characters/{character}/relations.json", f"characters/{character}/relations.json.ledger"


def _is_a_folder_name(name: str) -> bool:
    has_a_drive = name[1:2] == ":"
    is_odd = any(letter in "/\\" or letter < " " for letter in name)
    return name.strip(". ") != "" and not has_a_drive and not is_odd


def _check_replaceable(path: Path, archive: Archive) -> None:
    """Only an empty file is, or an older backup of the same characters."""
    if not path.is_file():
        raise UnusableError(_TAKEN)
    try:
        older = read(path).memories if path.stat().st_size else {}
    except UnusableError as error:
        raise UnusableError(_TAKEN) from error
    if lost := [name for name in older if name not in archive.memories]:
        raise UnusableError(
            f"it holds a backup of {listing(lost)}, which would be lost, so choose another name"
        )


@contextmanager
def _blaming_the_ledger() -> Iterator[None]:
    try:
        yield
    except (DamagedLedgerError, UnreadableError, sqlite3.Error, *_ROW_ERRORS) as error:
        raise UnusableError("a ledger in it is damaged") from error
