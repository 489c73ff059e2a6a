"""Carries out what a form asks, with the operations that Claude's calls use.

A form names what it acts on by a digest of what the page showed. That is looked up under the
lock, so a stale page is refused, and never overwrites or removes anything newer.
"""

from collections.abc import Callable
from dataclasses import replace

from ..board.policy import BoardPolicy
from ..model.audience import is_private
from ..model.entry import entry_of, without_stamp
from ..model.errors import RefusalError
from ..model.version import Entries
from ..service.forget import checked_items, forget_items, pasts_with
from ..service.relations import Relations
from ..service.session import Outcome, T
from ..service.undo import undo
from ..service.update import update
from ..service.workspace import Workspace
from ..setup.places import Places
from ..setup.served import with_claudes_owner
from ..storage.snapshot import last_state
from . import intents
from .address import Address, NotFoundError
from .erasing import digest_of, fact_at, person_of, reached_by
from .facts import text_of
from .forms import Form, Receipt
from .household import household_ids, names_of
from .looking import Scope
from .staleness import check_moves_no_plan, stale
from .stories import change_address


class Changes:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._made_here: set[Address] = set()

    def make(self, form: Form) -> Receipt:
        special = {
            "introduce": self._introduce,
            "undo": self._undo,
            "hide": self._hide,
            "erase": self._erase,
        }
        try:
            return special.get(form.action, self._update)(form)
        except NotFoundError:
            raise stale() from None

    def _update(self, form: Form) -> Receipt:
        def act(workspace: Workspace) -> str:
            intended = intents.intended(form, workspace, self._scope.shows_private)
            check_moves_no_plan(intended, workspace)
            return update(workspace, intended, None).target

        return self._commit(form, act)

    def _introduce(self, form: Form) -> Receipt:
        """The name under which the page shows someone means that person, not a new one."""
        name = form.name.strip()
        owners_name = self._relations(form.character).owner.name
        with self._scope.look() as home:
            known = (p.targets.get(form.character) for p in home.people if name in names_of(p))
            household = household_ids(home, form.character, owners_name)
            target = next(filter(None, known), household.get(name, name))
        return self._update(replace(form, on=Address("person", form.character, target)))

    def _undo(self, form: Form) -> Receipt:
        on = replace(form.on, view="history")
        with self._scope.look() as home:
            story = home.memory(on.character).past.story(on.change)
        # Whoever has just made a fact private here has seen it, and may take that back.
        if story.has_withheld and on not in self._made_here:
            raise RefusalError("is-private", "That change touches something private.")

        def act(workspace: Workspace) -> str:
            if _address_of(workspace, on.change) != on:
                raise stale()
            targets = (entry.target for entry in undo(workspace, on.change).entries)
            return next((target for target in targets if target in workspace.store), "")

        return replace(self._commit(form, act), undo=None)

    def _hide(self, form: Form) -> Receipt:
        with self._scope.look() as home:
            fact = fact_at(home, form.on)
        receipt = self._update(form)
        with replace(self._scope, shows_private=False).look() as home:
            also_held = [stance.address for stance in home.stances_holding(fact.text)]
        return replace(receipt, also_held=also_held)

    def _erase(self, form: Form) -> Receipt:
        with self._scope.look() as home:
            fact = fact_at(home, form.on)
            person = person_of(home, fact, form.on.change)

        def act(workspace: Workspace) -> list[str]:
            entry = entry_of(workspace.store, workspace.resolve(person)) or {}
            reached = reached_by(fact, person, entry)
            if not self._scope.shows_private and any(is_private(each.field) for each in reached):
                raise RefusalError("is-private", "That would erase something private too.")
            if digest_of(reached) != form.on.reach:
                raise stale()
            forget_items(workspace, person, checked_items([text_of(fact.value)]))
            return pasts_with(workspace, [fact.text])

        outcome = self._relations(fact.character).act(act)
        with self._scope.look() as home:
            also_held = [stance.address for stance in home.stances_holding(fact.text)]
            is_known = home.person(fact.character, person).targets
        also_held += [Address("history", fact.character, target) for target in outcome.value]
        then = Address("person", fact.character, person) if is_known else Address("history")
        return replace(_receipt(form, then, outcome), also_held=also_held)

    def _commit(self, form: Form, act: Callable[[Workspace], str]) -> Receipt:
        """`act` returns the target to show next."""
        character = form.on.character

        def act_and_note(workspace: Workspace) -> tuple[str, Address | None]:
            before = workspace.store
            change = workspace.state.last_change + 1
            target = act(workspace)
            is_changed = _contents(workspace.store) != _contents(before)
            return target, _address_of(workspace, change) if is_changed else None

        outcome = self._relations(character).act(act_and_note)
        target, change = outcome.value
        then = Address("person", character, target) if target else Address("people")
        if change:
            self._made_here.add(change)
        return replace(_receipt(form, then, outcome), is_changed=bool(change), undo=change)

    def _relations(self, character: str) -> Relations:
        if not (settings := self._scope.household().get(character)):
            raise NotFoundError
        state = last_state(settings)
        if not settings.port and not state.pairing:  # only its server's settings name the board
            settings = replace(settings, port=state.last_port or None)
        settings = with_claudes_owner(settings, Places(self._scope.environ))
        return Relations(settings, "page", BoardPolicy())


def _address_of(workspace: Workspace, change: int) -> Address | None:
    row = workspace.history.event(change)
    return change_address(workspace.settings.character, change, row.at) if row else None


def _contents(store: Entries) -> Entries:
    return {t: without_stamp(e) if isinstance(e, dict) else e for t, e in store.items()}


def _receipt(form: Form, then: Address, outcome: Outcome[T]) -> Receipt:
    """The other notices are advice for Claude, and may quote what is private."""
    notices = [str(n) for n in outcome.notices if n.needs_the_owner and n.kind != "board"]
    return Receipt(form.action, then, board_trouble=str(outcome.trouble or ""), notices=notices)
