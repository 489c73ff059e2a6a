"""The one place where another character's memory is read, and so where its secrets stay behind."""

from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from ..intake.parse import UnreadableError, parse
from ..model.audience import has_private, with_secrets_kept, without_secrets
from ..model.entry import STAMP, Stores, without_stamp
from ..model.errors import RelationsError
from ..model.fact import Facts
from ..model.limits import check_text
from ..model.notices import Command, Notice
from ..model.version import Entries, revision_of
from ..settings import Settings, shell_line
from ..storage.files import Files, read_if_there
from ..storage.ledger import Ledger
from ..storage.snapshot import last_state, snapshot
from ..storage.trouble import DISK_ERRORS


def siblings(settings: Settings, notices: list[Notice]) -> Stores:
    """From their host copies, which are only read."""
    stores = {}
    for character, path in settings.sibling_copies().items():
        try:
            check_text(character, "its folder's name")
            if (data := read_if_there(path)) is not None:
                theirs = replace(settings, character=character, copy_path=path)
                stores[character] = _as_others_see(_after_intake(data, theirs), path)
        except UnreadableError:  # its text may quote a secret
            status = Command(shell_line(["relations", "status", "--character", character]))
            notices.append(Notice(f"{path} can't be read, and is left out: ", status, " says why."))
        except (RelationsError, OSError) as error:
            notices.append(Notice(f"{path} can't be read, and is left out: {error}."))
    return stores


def sibling_facts(settings: Settings, character: str) -> Facts:
    try:
        with snapshot(Files(settings.sibling_copies()[character])) as seen:
            return seen.facts
    except (RelationsError, KeyError):  # it has gone since its store was read
        return Facts()


def _as_others_see(store: Entries, copy: Path) -> Entries:
    """Nor may a target's being there, or its `updated_at`, show that a secret was told."""
    confided = [target for target, entry in store.items() if has_private(entry)]
    if not confided:
        return store
    stamps = _public_stamps(Files(copy), confided)
    # A hand edit that no call has taken in yet may have a secret in a public list too.
    public = without_secrets(with_secrets_kept({}, store))
    for target in public.keys() & confided:
        if stamps.get(target) is None:
            public[target] = without_stamp(public[target])
        else:
            public[target] |= {STAMP: stamps[target]}
    return public


def _after_intake(data: bytes, theirs: Settings) -> Entries:
    """A stale editor's save may hold what has since been made private, or erased."""
    store = parse(data).version.store
    if last_state(theirs).current in ("", revision_of(data)):
        return store
    with snapshot(Files(theirs.copy_path)) as seen:
        return seen.store


def _public_stamps(files: Files, targets: list[str]) -> dict[str, object]:
    with suppress(RelationsError, *DISK_ERRORS), closing(Ledger.copy_of(files)) as ledger:
        return {target: ledger.history.public_stamp(target) for target in targets}
    return {}
