"""Files near the host copy that probably hold memories which it lacks."""

import re
from contextlib import suppress
from pathlib import Path

from ..intake.parse import UnreadableError, parse
from ..model.notices import Command, Notice
from ..model.store import Entries
from ..model.text import id_key, listing
from ..settings import Settings
from .files import Files, read_if_there

# Dropbox and Nextcloud add "(… conflicted copy …)" in the user's language, older ownCloud
# "_conflict-…", and Syncthing ".sync-conflict-…".
_CONFLICT_MARK = r"(?: \(.*(?:\d{4}-\d\d-\d\d|conflict).*\)|[._](?:sync-)?conflict-.*)"


def likely_stores(
    settings: Settings, store: Entries, *, until_imported: bool = False
) -> list[Notice]:
    """What to say if this character's memory seems to be somewhere else."""
    notices = []
    me, folder = settings.character, settings.characters_dir
    older = folder / me / "relations.json"
    if (not store or until_imported) and older.resolve() != settings.copy_path.resolve():
        targets = _targets_in(older)
        if (targets is None and not store) or (targets and not targets <= store.keys()):
            text = (
                f"{older} holds a memory, where older homes kept it, and this one lacks it. To "
                "bring it in, run "
            )
            command = Command(settings.command("import", older))
            notices.append(Notice(text, command, ", and then move it away."))
    names = [
        name
        for name, copy in ({} if store else settings.sibling_copies()).items()
        if (me == "default" or id_key(name) == id_key(me))
        and any(_targets_in(path) != set() for path in (copy, folder / name / "relations.json"))
    ]
    if names:
        text = (
            f"The memory of {me!r} is empty, but {folder} has one for {listing(names)}. If that is "
            "this character, set CHARACTER_ID to its name."
        )
        notices.append(Notice(text))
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


def _targets_in(path: Path) -> set[str] | None:
    """None if it can't be read: importing it will say why."""
    try:
        return set(parse(read_if_there(path) or b"{}").version.store)
    except (UnreadableError, OSError):
        return None
