"""Files near the host copy that probably hold memories which it lacks."""

import re
from contextlib import suppress
from pathlib import Path

from ..content.parse import UnreadableError, parse
from ..content.text import id_key, listing
from ..content.version import Entries
from ..settings import Settings
from .files import Files, read_if_there

# Dropbox and Nextcloud add "(… conflicted copy …)" in the user's language, older ownCloud
# "_conflict-…", and Syncthing ".sync-conflict-…".
_CONFLICT_MARK = r"(?: \(.*(?:\d{4}-\d\d-\d\d|conflict).*\)|[._](?:sync-)?conflict-.*)"


def likely_stores(settings: Settings, store: Entries) -> list[str]:
    """What to say if this character's memory seems to be somewhere else."""
    notices = []
    older = settings.characters_dir / settings.character / "relations.json"
    if not store and older.resolve() != settings.copy_path.resolve() and _targets_in(older):
        notices.append(
            f"This memory is empty, but {older} has one, where older homes kept it. To bring it "
            f"in, run `{settings.command('import', older)}`."
        )
    copies = {} if store else settings.sibling_copies()
    names = [name for name in copies if id_key(name) == id_key(settings.character)]
    names = [
        n
        for n in names or (copies if settings.character == "default" else ())
        if _has_memory(settings, n)
    ]
    if names:
        notices.append(
            f"The memory of {settings.character!r} is empty, but {settings.characters_dir} has one "
            f"for {listing(names)}. If that is this character, set CHARACTER_ID to its name."
        )
    return notices


def conflict_copies(settings: Settings, files: Files) -> list[str]:
    pattern = re.compile(re.escape(files.copy.stem) + _CONFLICT_MARK + re.escape(files.copy.suffix))
    paths = []
    with suppress(OSError):
        paths = sorted(path for path in files.copy.parent.iterdir() if pattern.fullmatch(path.name))
    return [
        f"{path} is a file sync's conflict copy, and may hold changes that the store lacks. Run "
        f"`{settings.command('import', path)}`, and then delete it."
        for path in paths
    ]


def _has_memory(settings: Settings, character: str) -> bool:
    folder = settings.characters_dir / character
    return _targets_in(folder / "data" / "relations.json") or _targets_in(folder / "relations.json")


def _targets_in(path: Path) -> bool:
    try:
        return bool(parse(read_if_there(path) or b"{}").version.store)
    except (UnreadableError, OSError):
        return True  # importing it will say what is wrong
