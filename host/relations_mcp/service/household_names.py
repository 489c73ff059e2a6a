"""The names that the home gives its people, which Claude or a file may use in place of ids."""

from ..model.aliases import meanings
from ..model.owner import USUAL_ID, Owner
from ..model.spellings import Namesake, bare_name
from ..model.text import id_key
from ..model.version import Entries
from ..settings import Settings
from .character import character_in


class HouseholdNames:
    def __init__(self, settings: Settings, owner: Owner, store: Entries) -> None:
        def names_of(character: str) -> list[str]:
            return [character, character_in(settings.characters_dir, character).name]

        named = [
            (names_of(sibling), Namesake(target, "another character's"))
            for sibling in settings.sibling_copies()
            for target in meanings(store, sibling, owner.id)
        ]
        named.append((names_of(settings.character), Namesake("self", "the character's own")))
        owners_target = next(iter(meanings(store, USUAL_ID, owner.id)), owner.id)
        named.append(([owner.name, USUAL_ID], Namesake(owners_target, "the owner's")))
        self._by_name = {bare_name(name): who for names, who in named for name in names if name}
        self._store = store

    def of(self, new_id: str) -> Namesake | None:
        """Whose name it is, unless it is their id, or only another spelling of a stored one."""
        namesake = self._by_name.get(bare_name(new_id))
        if not namesake or new_id.strip() in (namesake.target, "self"):
            return None
        if namesake.target in self._store and id_key(new_id) == id_key(namesake.target):
            return None
        return namesake
