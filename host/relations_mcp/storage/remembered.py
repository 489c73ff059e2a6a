"""Who the owner is, for those who must know before any call: it takes no lock and makes no file."""

from contextlib import closing, suppress

from ..model.errors import RelationsError
from ..model.owner import Owner
from ..settings import Settings
from .files import Files
from .snapshot import open_ledger
from .state import State
from .trouble import DISK_ERRORS


def owner_of(settings: Settings) -> Owner:
    return settings.given_owner.or_else(last_state(settings).owner)


def last_state(settings: Settings) -> State:
    files = Files(settings.copy_path)
    with suppress(RelationsError, *DISK_ERRORS):  # the next call says what is wrong
        if files.ledger.exists():
            with closing(open_ledger(files)) as ledger:
                return ledger.state
    return State()
