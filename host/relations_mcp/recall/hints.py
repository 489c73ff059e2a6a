"""What to say of an id that is no target. It may be a known person under another name."""

import re

from ..memory.aliases import every_id, meanings
from ..memory.text import id_key, listing, lookalike_notice
from ..memory.version import Entries
from .search import matching

_HONORIFIC = re.compile(r"(?<=\w)(?:さん|ちゃん|くん|君|さま|様|[- ](?:san|chan|kun))$")


def on_unknown_id(target_id: str, store: Entries) -> list[str]:
    if alike := lookalikes(target_id, store):
        return alike
    mentions = list(matching(store, target_id)) if target_id.strip() else []
    text = f"You hold no entry for that id, but it is mentioned under {listing(mentions)}."
    return [text] if mentions else []


def probable_target(
    new_id: str, store: Entries, character: str, owner_id: str, owner_name: str
) -> str | None:
    """The usual id of the owner or of the character itself, if the new id is their name."""
    owner = next(iter(meanings(store, "owner", owner_id)), owner_id)
    usual = {_bare(character): "self", _bare(owner_name): owner}
    return None if new_id in (owner, "self") else usual.get(_bare(new_id))


def lookalikes(target_id: str, store: Entries) -> list[str]:
    return lookalike_notice(target_id, every_id(store))


def _bare(name: str) -> str:
    return _HONORIFIC.sub("", id_key(name))
