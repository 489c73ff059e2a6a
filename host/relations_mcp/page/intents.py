"""The update that each form stands for, worked out against the store as it is under the lock."""

from collections.abc import Callable
from typing import Any

from ..model.entry import FACT_LISTS, PRIVATE, Entry, entry_of
from ..model.errors import RefusalError
from ..model.text import item_key
from ..model.update import Update
from ..service.workspace import Workspace
from .facts import TEXTS, Fact, dropped_by_merge, facts_in, key_of, lists_holding
from .forms import Form
from .staleness import stale

Arguments = dict[str, Any]  # of an `Update`


def intended(form: Form, workspace: Workspace, shows_private: bool) -> Update:
    if form.action == "introduce":
        return Update(form.on.target, **_addition(form))
    if form.action == "merge":
        return _merge(form, workspace)
    target = workspace.resolve(form.on.target)
    if (entry := entry_of(workspace.store, target)) is None:
        raise RefusalError("no-such-target", f"There is no target {target!r} any more.")
    if form.action == "add":
        return Update(target, **_addition(form))
    facts = facts_in(form.on.character, target, {form.on.field: entry.get(form.on.field)})
    fact = next((fact for fact in facts if fact.is_editable and fact.key == form.on.key), None)
    actions = _ON_TEXTS if form.on.field in TEXTS else _ON_ITEMS
    if not fact or (fact.field == PRIVATE and not shows_private) or form.action not in actions:
        raise stale()
    return Update(target, **actions[form.action](form, fact, entry))


def _addition(form: Form) -> Arguments:
    return {_chosen_list(form): [_typed(form)], "until": form.until}


def _chosen_list(form: Form) -> str:
    return form.field if form.field in FACT_LISTS else "important"


def _merge(form: Form, workspace: Workspace) -> Update:
    """It may drop only the values that the owner was shown."""
    going, staying = (entry_of(workspace.store, t) for t in (form.on.target, form.on.other))
    if going is None or staying is None or key_of(dropped_by_merge(going, staying)) != form.on.key:
        raise stale()
    return Update(form.on.other, merge_from=form.on.target)


def _correct(form: Form, fact: Fact, entry: Entry) -> Arguments:
    field = form.field if form.field in FACT_LISTS else fact.field
    text = _typed(form)
    if (field, text, form.until) == (fact.field, fact.text, str(fact.until or "")):
        return {}
    lists = {field: [text]}
    if _is_pinned(fact, entry):
        # A pin and the item that it repeats are one fact, and are corrected together.
        twins = [name for name in lists_holding(fact, entry) if name != fact.field]
        lists |= {name: [text] for name in twins}
        return {"remove": [fact.value], "until": form.until, **lists}
    return {**_removal(fact), "until": form.until, **lists}


def _pin(form: Form, fact: Fact, entry: Entry) -> Arguments:
    """A like or a dislike stays in its list too, which says which of the two it is."""
    return {"pinned": [fact.value]} | (_removal(fact) if fact.field == "important" else {})


def _unpin(form: Form, fact: Fact, entry: Entry) -> Arguments:
    if not _is_pinned(fact, entry):
        raise stale()
    unpinning = {"remove": [fact.value], "remove_from": "pinned"}
    is_only_a_pin = lists_holding(fact, entry) == ["pinned"]
    return unpinning | ({"important": [fact.value]} if is_only_a_pin else {})


def _remove(form: Form, fact: Fact, entry: Entry) -> Arguments:
    """A pin goes together with the item that it repeats, if the page showed them so."""
    if not form.on.reach:
        return _removal(fact)
    if form.on.reach != key_of(lists_holding(fact, entry)):
        raise stale()
    return {"remove": [fact.value]}


def _typed(form: Form) -> str:
    if not item_key(form.text):
        raise RefusalError("blank", "The text is blank.")
    return form.text.strip()


def _removal(fact: Fact) -> Arguments:
    return {"remove": [fact.value], "remove_from": fact.field}


def _is_pinned(fact: Fact, entry: Entry) -> bool:
    return "pinned" in lists_holding(fact, entry)


_Action = Callable[[Form, Fact, Entry], Arguments]

_ON_ITEMS: dict[str, _Action] = {
    "correct": _correct,
    "pin": _pin,
    "unpin": _unpin,
    "hide": lambda form, fact, entry: {PRIVATE: [fact.value]},
    "disclose": lambda form, fact, entry: _removal(fact) | {_chosen_list(form): [fact.value]},
    "remove": _remove,
}
_ON_TEXTS: dict[str, _Action] = {
    "correct": lambda form, fact, entry: {fact.field: _typed(form)},
    "remove": lambda form, fact, entry: {fact.field: ""},
}
