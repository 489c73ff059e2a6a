"""Whom a memory takes for its owner. It takes no lock and makes no file."""

from typing import NamedTuple

from ..model.aliases import meanings
from ..model.errors import RelationsError
from ..model.owner import USUAL_ID, Owner
from ..settings import Settings
from ..storage.files import Files
from ..storage.snapshot import last_state, snapshot


class OtherOwner(NamedTuple):
    id: str
    is_former: bool  # a call has been made with the new id already


def remembered_owner(settings: Settings) -> Owner:
    return last_state(settings).owner


def other_owner(settings: Settings) -> OtherOwner | None:
    """The id that the memory has for its owner, if the one in OWNER_ID makes a second person."""
    given = settings.given_owner.id
    if not given:
        return None
    try:
        with snapshot(Files(settings.copy_path)) as seen:
            state, store = seen.state, seen.store
    except RelationsError:
        return None  # the next call says what is wrong
    is_former = state.owner_id == given
    other = state.former_owner_id if is_former else state.owner_id
    held = meanings(store, other, USUAL_ID)
    if held:
        is_apart = held != meanings(store, given, USUAL_ID)
    else:
        is_apart = not is_former and other != USUAL_ID
    return OtherOwner(other, is_former) if is_apart else None
