"""What to point out about the ids and text that an import brings. It changes none of them."""

from collections.abc import Callable

from ..model.notices import Notice, Run
from ..model.spellings import KnownTargets, Namesake
from ..model.unseen import on_unseen, unseen_in
from ..model.version import Entries

WhoseName = Callable[[str], Namesake | None]

_MOST_PAIRS = 10


def notices_on(before: Entries, after: Entries, whose_name: WhoseName) -> list[Notice]:
    known = set(unseen_in(before))
    unseen = [text for text in unseen_in(after) if text not in known]
    notices = _on_spellings(before, after) + _on_namesakes(before, after, whose_name)
    one_for_each_merge = {each.parts[1:]: each for each in notices}
    return [*one_for_each_merge.values(), *on_unseen(unseen)]


def _on_namesakes(before: Entries, after: Entries, whose_name: WhoseName) -> list[Notice]:
    notices = []
    for new_id in after:
        namesake = None if new_id in before else whose_name(new_id)
        if namesake and namesake.target in after:
            text = f"{new_id!r} is {namesake.whose} name. If they are one, join them with "
            notices.append(Notice(text, Run(("merge", new_id, namesake.target)), "."))
    return notices


def _on_spellings(before: Entries, after: Entries) -> list[Notice]:
    """Each new id is held against those that were there, and those ahead of it in the file."""
    new_ids = [target for target in after if target not in before]
    if not new_ids:
        return []
    targets = KnownTargets(after)
    earlier = set(before)
    notices: list[Notice] = []
    for new_id in new_ids:
        for target in targets.spelt_like(new_id):
            if target not in earlier:
                continue
            if len(notices) == _MOST_PAIRS:
                return [*notices, Notice("More of the new ids may be other spellings.")]
            text = f"{new_id!r} may be another spelling of {target!r}. If so, join them with "
            notices.append(Notice(text, Run(("merge", new_id, target)), "."))
        earlier.add(new_id)
    return notices
