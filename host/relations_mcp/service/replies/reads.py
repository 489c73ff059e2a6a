"""The reply to a read, as JSON or as a brief."""

from ...model.owner import Owner
from ...recall.brief import Brief
from ...recall.brief_lines import Names
from ...recall.reading import closest_reply, read_reply
from ...settings import Settings, characters_in
from ..household import character_in
from ..read import Found
from ..session import Outcome


def read(outcome: Outcome[Found], settings: Settings, budget: int, offset: int) -> str:
    found = outcome.value
    if found.closest is not None:
        return closest_reply(found.memories, found.closest, outcome.notices, budget)
    return read_reply(found.memories, outcome.notices, budget, offset, settings.read_budget)


def brief(
    outcome: Outcome[Found], settings: Settings, owner: Owner, budget: int, offset: int = 0
) -> str:
    found = outcome.value
    told = Brief(found.memories, names_in(settings, owner), outcome.notices, budget)
    if found.closest is not None:
        return told.closest(found.closest)
    return told.page(offset, settings.read_budget)


def names_in(settings: Settings, owner: Owner) -> Names:
    folder = settings.characters_dir
    return Names(owner.name, {c: character_in(folder, c).name for c in characters_in(folder)})
