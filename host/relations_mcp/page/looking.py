"""Takes the snapshot. It waits for no lock and no board, and writes nothing."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

from ..model.audience import private_counts, without_private
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.unseen import visible
from ..service.household import character_in, settings_for
from ..service.standing import Standing, standing_in
from ..service.waking import waking_brief
from ..settings import Settings, characters_dir, characters_in
from ..setup.places import Places
from ..setup.served import served_to, with_claudes_owner
from ..storage.files import Files
from ..storage.snapshot import Snapshot, snapshot
from .colours import DEFAULTS
from .past import Past
from .snapshot import Home, Memory

_USUAL_BRIEF = 2_000  # characters, as `relations setup` gives
_COMMIT_SECONDS = 2.0  # an SD card may take that long, and a person would rather wait


@dataclass(frozen=True)
class Scope:
    """What a page may show."""

    environ: Mapping[str, str]
    character: str | None = None  # if it is this one alone
    shows_private: bool = False

    def household(self) -> dict[str, Settings]:
        """Asked anew each time, so that a page left open sees a newcomer."""
        names = [self.character] if self.character else self._names()
        return {settings.character: settings for settings in settings_for(names, self.environ)}

    @contextmanager
    def look(self, briefs_of: Collection[str] = ()) -> Iterator[Home]:
        """A brief is a whole read, so only those that are named are made."""
        colours = dict(zip(self._names(), cycle(DEFAULTS)))
        with ExitStack() as stack:
            memories = []
            briefs = {}
            for name, settings in self.household().items():
                memories.append(self._memory(settings, colours.get(name, DEFAULTS[0]), stack))
                if name in briefs_of:
                    briefs[name] = self._brief(settings)
            # The eldest first. A phone shows one at a time, so an empty one goes last.
            memories.sort(key=lambda memory: (not memory.store, memory.facts.first_day))
            by_id = {memory.id: memory for memory in memories}
            yield Home(by_id, briefs, self.shows_private, str(characters_dir(self.environ)))

    def _names(self) -> list[str]:
        folder = characters_dir(self.environ)
        names = [name for name in characters_in(folder) if _may_be_character(name, folder)]
        if self.environ.get("RELATIONS_PATH") and (self.environ.get("CHARACTER_ID") or not names):
            names.append(Settings.from_environment(self.environ).character)  # it may have no folder
        return list(dict.fromkeys(names))

    def _memory(self, settings: Settings, usual_colour: str, stack: ExitStack) -> Memory:
        character = character_in(settings.characters_dir, settings.character)
        files = Files(settings.copy_path)
        try:
            seen = stack.enter_context(snapshot(files, _COMMIT_SECONDS))
            broken_file = files.copy if seen.history else files.ledger
            is_broken = bool(seen.notices) and not seen.is_busy
        except RelationsError:
            seen = Snapshot({}, Facts())
            broken_file = files.copy
            is_broken = True
        return Memory(
            id=character.id,
            name=visible(character.name),
            colour=character.colour or usual_colour,
            owner=settings.given_owner.or_else(seen.state.owner),
            store=seen.store if self.shows_private else without_private(seen.store),
            withheld={} if self.shows_private else private_counts(seen.store),
            facts=seen.facts,
            past=Past(character.id, seen.history, seen.facts, shows_private=self.shows_private),
            board=_standing(seen),
            broken_file=str(broken_file) if is_broken else None,
            is_last_good=is_broken and seen.history is not None,
            is_busy=seen.is_busy,
            command=settings.command,
        )

    def _brief(self, settings: Settings) -> str:
        places = Places(self.environ)
        served = served_to(settings.character, places) or settings
        size = served.brief_size or settings.brief_size or _USUAL_BRIEF
        settings = replace(with_claudes_owner(settings, places), brief_size=size)
        try:
            return waking_brief(settings, alone=bool(self.character))
        except RelationsError:
            return ""


def _standing(seen: Snapshot) -> Standing | None:
    standing = standing_in(seen.state)
    return standing._replace(is_in_step=False) if standing and seen.is_edited else standing


def _may_be_character(name: str, folder: Path) -> bool:
    """A stray folder with a name that no server would take must not hide the others."""
    try:
        Settings.from_environment({"CHARACTER_ID": name, "CHARACTERS_DIR": str(folder)})
    except RelationsError:
        return False
    return True
