"""Backs the household up into one file, and restores it from there.

Each character is read, and replaced, by itself and under its own lock. The whole backup is tried
out in memory before the first is touched.
"""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..intake.parse import UnreadableError
from ..model.change import Spot
from ..model.errors import RelationsError
from ..model.notices import Command, Notice
from ..model.store import Version, now
from ..settings import Settings, characters_dir, characters_in
from ..storage import archive
from ..storage.archive import Archive, Memory, UnusableError
from ..storage.errors import DISK_ERRORS, cure_for, may_be_damage
from ..storage.files import Files
from ..storage.ledger import Ledger, state_in
from ..storage.snapshot import snapshot
from . import importing
from .household import settings_for
from .relations import Relations
from .restored_ledger import Kept, fit, under_the_same_ids
from .workspace import Workspace


class Size(NamedTuple):
    people: int
    facts: int


@dataclass(frozen=True)
class Preview:
    """What a restore would do to one character. It has only numbers, so it shows no secret."""

    settings: Settings
    memory: Memory
    before: Size
    after: Size
    facts_coming: int
    facts_going: int
    kept: Kept
    has_board: bool
    is_unreadable: bool  # the ledger here, which alone knows what has been erased


class Plan(NamedTuple):
    made_at: int
    previews: list[Preview]
    others: list[str]  # the characters here that it leaves alone


def back_up(path: Path, environ: Mapping[str, str], only: str = "") -> dict[str, Size]:
    """Everyone who has a memory, or only one character. The board is not asked."""
    memories, sizes = {}, {}
    for settings in settings_for([only] if only else _names_here(environ), environ):
        files = Files(settings.copy_path)
        if _has_memory(files):
            with _whole_ledger(files, settings) as ledger:
                memories[settings.character] = Memory.of(ledger)
                sizes[settings.character] = Size(len(ledger.current.store), len(_facts_in(ledger)))
    if not memories:
        whom = repr(only) if only else "any character"
        raise RelationsError(
            f"{path} was not written: {characters_dir(environ)} has no memory of {whom}."
        )
    with _refusing(f"{path} was not written"):
        archive.write(path, Archive(now(), memories))
    return sizes


def plan_restore(path: Path, environ: Mapping[str, str], only: str = "") -> Plan:
    """Changes nothing, and raises whatever the backup would make `restore` raise."""
    with _refusing(f"{path} can't be restored"):
        made_at, memories = archive.read(path)
        if only and only not in memories:
            raise UnusableError(f"it has no character {only!r}")
    names = [only] if only else list(memories)
    previews = []
    for name, settings in zip(names, settings_for(names, environ), strict=True):
        with _refusing(f"{path} can't be restored"):
            if not settings.answers_to(name):
                raise UnusableError(f"{name!r} can't be a character's name here")
            previews.append(_preview(settings, memories[name]))
    restored = {preview.settings.character for preview in previews}
    others = [name for name in characters_in(characters_dir(environ)) if name not in restored]
    return Plan(made_at, previews, others)


def restore(preview: Preview, relations: Relations) -> list[Notice]:
    """The board is left to the next sync."""
    files = relations.files

    def replace_memory(workspace: Workspace) -> None:
        _replace_memory(workspace, preview.memory)

    try:
        return relations.act_without_board(replace_memory).notices
    except UnreadableError as error:
        notices = importing.make_way(files, files.copy, replaces=True)
        return [*error.notices, *notices, *relations.act_without_board(replace_memory).notices]


def _replace_memory(workspace: Workspace, memory: Memory) -> None:
    workspace.save_state()
    workspace.ledger.verify()
    with (
        closing(Ledger.copy_of(workspace.files)) as here,
        closing(Ledger.from_bytes(memory.ledger)) as restored,
    ):
        fit(restored, here)
        if here.current.store or here.state.last_change:
            _set_aside(workspace, here, restored)
        workspace.replace_ledger(restored)


def _set_aside(workspace: Workspace, here: Ledger, restored: Ledger) -> None:
    """A later forget deletes the zip file, and only cuts the other one down."""
    workspace.aside.keep("before", Version.of(under_the_same_ids(here, restored)).data)
    settings = workspace.settings
    packed = archive.pack(Archive(now(), {settings.character: Memory.of(here)}))
    command = Command(settings.command("restore", workspace.aside.keep("replaced", packed)))
    text = "What was here is set aside, until the next forget. To bring it back, run "
    workspace.say(Notice(text, command, "."))


def _preview(settings: Settings, memory: Memory) -> Preview:
    files = Files(settings.copy_path)
    with ExitStack() as stack:
        found = _readable_ledger(files, stack)
        here = found or stack.enter_context(closing(Ledger.copy_of(None)))
        restored = stack.enter_context(memory.opened())
        kept = fit(restored, here)
        before, after = _facts_in(here), _facts_in(restored)
        return Preview(
            settings,
            memory,
            Size(len(here.current.store), len(before)),
            Size(len(restored.current.store), len(after)),
            facts_coming=len(after - before),
            facts_going=len(before - after),
            kept=kept,
            has_board=bool(restored.state.known_port or settings.port),
            is_unreadable=found is None,
        )


def _readable_ledger(files: Files, stack: ExitStack) -> Ledger | None:
    """None if it is damaged. One of a later release, or one that is locked, is refused."""
    try:
        if files.ledger.exists():
            stack.enter_context(files.locked())
            state_in(files)
        seen = stack.enter_context(snapshot(files))
        if not seen.ledger or (seen.notices and not seen.has_ledger):
            return None
        seen.ledger.verify()
    except UnreadableError:  # of a copy without a ledger
        return stack.enter_context(closing(Ledger.copy_of(None)))
    except DISK_ERRORS as error:
        if may_be_damage(error):
            return None
        raise RelationsError(f"{files.ledger} can't be read: {error}. {cure_for(error)}") from error
    return seen.ledger


@contextmanager
def _whole_ledger(files: Files, settings: Settings) -> Iterator[Ledger]:
    """A copy, with any hand edit. A backup without history must not replace a good one."""
    with ExitStack() as stack:
        ledger = _readable_ledger(files, stack)
        if not ledger or not ledger.state.current:
            raise RelationsError(
                f"No backup was made: the memory in {files.copy.parent} can't be read whole. "
                f"`{settings.command('status')}` says what to do."
            )
        yield ledger


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    try:
        yield
    except (UnusableError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise RelationsError(f"{what}: {cause}. Nothing was changed.") from error


def _names_here(environ: Mapping[str, str]) -> list[str]:
    """RELATIONS_PATH may hold the memory of one who has no folder."""
    names = characters_in(characters_dir(environ))
    if environ.get("RELATIONS_PATH") and (environ.get("CHARACTER_ID") or not names):
        named = Settings.from_environment(environ)
        return [named.character, *(name for name in names if not named.answers_to(name))]
    return names


def _has_memory(files: Files) -> bool:
    return files.copy.exists() or files.ledger.exists()


def _facts_in(ledger: Ledger) -> set[Spot]:
    held = ledger.held_facts(ledger.state)
    return {Spot.of(target, fact.field, fact.value) for target, fact in held}
