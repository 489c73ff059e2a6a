"""Who the owner is, for those who must know before any call: it takes no lock and makes no file."""

from contextlib import closing, suppress

from ..errors import RelationsError
from ..owner import USUAL_ID, Owner
from ..settings import Settings
from .files import Files
from .ledger import Ledger
from .trouble import DISK_ERRORS


def owner_of(settings: Settings) -> Owner:
    return settings.given_owner.or_else(remembered_owner(Files(settings.copy_path)))


def remembered_owner(files: Files) -> Owner:
    with suppress(RelationsError, *DISK_ERRORS):  # the next call says what is wrong
        if files.ledger.exists():
            with closing(Ledger(files, read_only=True)) as ledger:
                return ledger.state.owner
    return Owner(USUAL_ID)
