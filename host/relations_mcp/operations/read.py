"""The household's stores, narrowed as asked."""

from ..content.aliases import resolve
from ..content.limits import check_text
from ..content.paging import Household
from ..content.parse import parse
from ..content.search import matching
from ..disk.files import read_if_there
from ..errors import RelationsError
from ..settings import Settings


def siblings(settings: Settings, notices: list[str]) -> Household:
    """From their host copies, which are only read."""
    stores = {}
    for character, path in settings.sibling_copies().items():
        try:
            check_text(character, "its folder's name")
            if (data := read_if_there(path)) is not None:
                stores[character] = parse(data).version.store
        except (RelationsError, OSError) as error:
            notices.append(f"{path} can't be read, and is left out: {error}.")
    return stores


def narrowed(
    stores: Household, me: str, owner_id: str, target_id: str, about_me: bool, query: str
) -> Household:
    if about_me:
        wanted = {name: me for name in stores if name != me and target_id in ("", name)}
    elif target_id == "self":  # another character's `self` is someone else
        wanted = {me: target_id}
    else:
        wanted = {name: resolve(store, target_id, owner_id) for name, store in stores.items()}
    if about_me or target_id:
        stores = {name: {t: stores[name][t]} for name, t in wanted.items() if t in stores[name]}
    if query.strip():
        stores = {name: found for name in stores if (found := matching(stores[name], query))}
    return stores
