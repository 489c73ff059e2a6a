"""The owner's changes to the whole household. Each character commits its own part.

A change names the copies that the owner has seen. Under each character's lock they are looked up
by their ids, so nothing that has been written since is overwritten or removed.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from ..board.policy import BoardPolicy
from ..intake.parse import UnreadableError
from ..model.audience import is_private
from ..model.change import Change, Meaning, Spot
from ..model.errors import RefusalError, RelationsError
from ..model.fact import Fact
from ..model.household import Holder, Person
from ..model.limits import check_text
from ..model.lists import Listed
from ..model.marks import fact_key, marks_of
from ..model.profile import Profile, topic_key
from ..model.restating import Restating, Swap, other_day, restated
from ..model.store import FACT_LISTS, PRIVATE, PROFILE, Entries, Entry, entry_of, now, texts_in
from ..model.update import Update
from ..storage.snapshot import last_state
from .calls import Outcome, T
from .forget import checked_items, forget_items
from .merge import fold
from .overview import NotFoundError, Overview, Scope
from .past import Made
from .relations import Relations
from .same_words import holding, left_by, public_with, reached_by, words_of
from .shared_facts import Copy, Seen, digest_of, digest_of_fact
from .undo import undo
from .update import update
from .workspace import Workspace

_Part = Callable[[Workspace], str]  # one character's. It returns the target that it was about.


class Trouble(NamedTuple):
    """An error without its notices, which may quote what is private."""

    reason: str  # of a refusal
    message: str

    @classmethod
    def of(cls, error: RelationsError) -> "Trouble":
        if isinstance(error, UnreadableError):  # its text quotes the file
            return cls("unreadable", "")
        if isinstance(error, RefusalError):  # and this may quote a fact
            return cls(error.reason, "")
        return cls("", str(error.args[0]))


@dataclass
class Report:
    """It holds no fact's text, so nothing that is erased lives on in it."""

    done: list[Holder] = field(default_factory=list)
    made: list[Made] = field(default_factory=list)  # what an undo would take back
    failed: dict[str, Trouble] = field(default_factory=dict)
    board_troubles: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    leftovers: list[Seen] = field(default_factory=list)  # texts in which the words still stand


class Corrections:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._audience = scope.audience
        self._made_here: set[Made] = set()

    def tell(self, characters: Collection[str], about: Holder, item: Listed) -> Report:
        """Adds an item about someone whom at least one character knows."""
        with self._scope.look() as overview:
            person = overview.known_person(*about)
            targets = {name: overview.target_for(name, person) for name in characters}
        return self._tell(person, targets, item)

    def introduce(self, characters: Collection[str], name: str, item: Listed) -> Report:
        """A name that the household has for someone means that person, and not a new one."""
        with self._scope.look() as overview:
            people = (overview.person(each, name) for each in (*characters, *overview.memories))
            person = next((person for person in people if person.targets), Person(name))
            targets = {each: overview.target_for(each, person) for each in characters}
        return self._tell(person, targets, item)

    def restate(self, copies: Sequence[Seen], restating: Restating) -> Report:
        swaps: list[Swap] = []

        def part(seen: list[Seen], workspace: Workspace) -> str:
            facts = self._found(workspace, seen)
            target, *others = {workspace.history.target_of(fact.person) for fact in facts}
            if others or not all(fact.is_held for fact in facts):
                raise NotFoundError
            own = restating(facts)
            self._swap(workspace, target, own)
            swaps.extend(own)
            return target

        report = self._each({c: partial(part, seen) for c, seen in _by_character(copies).items()})
        if report.made:
            with self._scope.look() as overview:
                left = left_by(overview, overview.person(*report.done[0]), swaps)
            kept = {seen for seen in copies if seen.character not in report.failed}
            report.leftovers = [copy.seen for copy in left if copy.seen not in kept]
        return report

    def erase(self, copies: Sequence[Seen], going_too: Collection[Seen]) -> Report:
        """`going_too` are the others that the owner was told it would reach."""
        erased: set[str] = set()

        def part(seen: list[Seen], workspace: Workspace) -> str:
            facts = self._found(workspace, seen)
            target = workspace.history.target_of(facts[0].person)
            held = (fact for holder, fact in workspace.facts() if holder == target)
            reached = reached_by(facts, (fact for fact in held if fact.field != "aliases"))
            if any(not self._audience.may_see(is_private(fact.field)) for fact in reached):
                raise RefusalError("is-private", "That would erase something private too.")
            character = workspace.settings.character
            if not {Copy(character, target, f).seen for f in reached} <= {*seen, *going_too}:
                raise NotFoundError
            forget_items(workspace, target, checked_items([fact.value for fact in facts]))
            erased.update(map(words_of, facts))
            return target if target in workspace.store else ""

        report = self._each({c: partial(part, seen) for c, seen in _by_character(copies).items()})
        with self._scope.look() as overview:
            report.leftovers = [copy.seen for copy in holding(overview, erased)]
        return replace(report, made=[])

    def join(self, going: Holder, staying: Holder, dropped: Collection[Seen]) -> Report:
        """Whoever knows both merges them. Whoever knows only the first learns the other name.
        `dropped` has a digest of the values that the owner was told would give way."""
        with self._scope.look() as overview:
            one, other = overview.known_person(*going), overview.known_person(*staying)
            names = {name: overview.target_for(name, other) for name in one.targets}
        if one is other:
            raise NotFoundError

        def part(name: str, workspace: Workspace) -> str:
            target, store = one.targets[name], self._audience.store(workspace.store)
            lost = seen_as_lost(name, _lost(store, target, names[name]))
            if target not in store or lost not in dropped:
                raise NotFoundError
            given = Update(names[name], merge_from=target)
            if not (name in other.targets or other.is_owner or other.character):
                given = Update(target, aliases=[names[name]])
            return update(workspace, given, None).target

        return self._each({name: partial(part, name) for name in one.targets})

    def undo(self, changes: Iterable[Made]) -> Report:
        def part(made: Made, workspace: Workspace) -> str:
            event = workspace.history.event(made.change)
            if event and event.at != made.at:
                raise NotFoundError
            lines = event.lines(self._audience) if event else []
            # Whoever has just made a fact private here has seen it, and may take that back.
            if any("private_items" in line for line in lines) and made not in self._made_here:
                raise RefusalError("is-private", "That change touches something private.")
            targets = (entry.target for entry in undo(workspace, made.change).entries)
            return next((target for target in targets if target in workspace.store), "")

        report = self._each({made.character: partial(part, made) for made in changes})
        return replace(report, made=[])

    def send(self, characters: Iterable[str]) -> Report:
        """Brings their boards in step."""
        report = Report()
        for character in characters:
            if self._call(character, Relations.sync, report):
                report.done.append(Holder(character, ""))
        return report

    def _each(self, parts: Mapping[str, _Part]) -> Report:
        """One that fails doesn't stop the others."""
        report = Report()

        def act(part: _Part, workspace: Workspace) -> tuple[str, list[Made]]:
            try:
                target = part(workspace)
            except NotFoundError:
                raise RefusalError("stale", "That has changed since it was shown.") from None
            events = (event for event in workspace.own_events if event.changed_a_value)
            return target, [Made(workspace.settings.character, e.change, e.at) for e in events]

        for character, part in parts.items():
            call = partial(Relations.act, operation=partial(act, part))
            if outcome := self._call(character, call, report):
                target, made = outcome.value
                report.done.append(Holder(character, target))
                report.made += made
        self._made_here.update(report.made)
        return report

    def _call(
        self, character: str, call: Callable[[Relations], Outcome[T]], report: Report
    ) -> Outcome[T] | None:
        if not (settings := self._scope.settings().get(character)):
            report.failed[character] = Trouble("stale", "")
            return None
        state = last_state(settings)
        if not settings.port and not state.pairing:  # only its server's settings name the board
            settings = replace(settings, port=state.last_port or None)
        try:
            outcome = call(Relations(settings, "page", BoardPolicy()))
        except RelationsError as error:
            report.failed[character] = Trouble.of(error)
            return None
        if outcome.trouble:
            report.board_troubles[character] = str(outcome.trouble)
        # The other notices are advice for Claude, and may quote what is private.
        for_the_owner = (n for n in outcome.notices if n.needs_the_owner and n.kind != "board")
        report.notices += map(str, for_the_owner)
        return outcome

    def _found(self, workspace: Workspace, copies: list[Seen]) -> list[Fact]:
        """Held or not."""
        table = workspace.ledger.facts
        facts = []
        for seen in copies:
            fact = table.get(seen.fact)
            if not fact or digest_of_fact(fact) != seen.digest:
                raise NotFoundError
            is_editable = Copy(seen.character, "", fact).is_editable
            if not is_editable or not self._audience.may_see(table.is_secret(fact)):
                raise NotFoundError
            facts.append(fact)
        return facts

    def _tell(self, person: Person, targets: Mapping[str, str], item: Listed) -> Report:
        def part(character: str, workspace: Workspace) -> str:
            target = workspace.resolve(targets[character])
            if character in person.targets and target not in workspace.store:
                raise NotFoundError  # they have been forgotten this moment
            entry = entry_of(workspace.store, target) or {}
            if self._is_a_secret(item.text, entry):
                return target
            if item.field != PROFILE:
                _check_moves_no_day(item.text, entry)
            given: dict[str, Any] = {item.field: [item.text]}
            return update(workspace, Update(targets[character], **given), None).target

        report = self._each({character: partial(part, character) for character in targets})
        if item.field == PRIVATE:
            with self._scope.look() as overview:
                left = public_with(overview, [marks_of(item.text).words])
            report.leftovers = [copy.seen for copy in left]
        return report

    def _swap(self, workspace: Workspace, target: str, swaps: list[Swap]) -> None:
        entry = entry_of(workspace.store, target) or {}
        corrected = {}
        for old, new in swaps:
            if not new or (old and new.text == old.value):
                continue
            check_text(new.text, "the text")
            if self._is_a_secret(new.text, entry):
                raise RefusalError("is-private", "Something private has those words.")
            if old:
                corrected[Spot.of(target, *new)] = Spot.of(target, old.field, old.value)
        after = restated(entry, swaps)
        if after != entry:
            confirmed = dict.fromkeys(_standing_beside(workspace, target, swaps))
            meaning = Meaning(corrected=corrected, confirmed=confirmed)
            workspace.commit(Change(workspace.store | {target: after}, meaning, [target]))

    def _is_a_secret(self, item: str, entry: Entry) -> bool:
        """Of which this audience may change nothing, not even its day."""
        secrets = map(fact_key, texts_in(entry, PRIVATE))
        return not self._audience.may_see(fact_key(item) in secrets)


def lost_by_joining(overview: Overview, going: Person, staying: Person) -> dict[str, Entry]:
    """By character, the values of the one that would give way to the other's."""
    return {
        name: _lost(overview.memories[name].store, target, overview.target_for(name, staying))
        for name, target in going.targets.items()
    }


def seen_as_lost(character: str, lost: Entry) -> Seen:
    return Seen(character, 0, digest_of(lost))


def _lost(store: Entries, going: str, staying: str) -> Entry:
    return fold(going, entry_of(store, going) or {}, staying, entry_of(store, staying) or {}).lost


def _by_character(copies: Iterable[Seen]) -> dict[str, list[Seen]]:
    grouped: dict[str, list[Seen]] = {}
    for seen in dict.fromkeys(copies):
        grouped.setdefault(seen.character, []).append(seen)
    return grouped


def _check_moves_no_day(item: str, entry: Entry) -> None:
    """An update gives its last day to a fact with the same words, which the owner has not seen."""
    today, day = date.fromtimestamp(now()), marks_of(item).until
    for other in (text for name in FACT_LISTS for text in texts_in(entry, name)) if day else ():
        until = marks_of(other).until
        if fact_key(other) == fact_key(item) and until != day and (until or today) >= today:
            raise other_day()


def _standing_beside(workspace: Workspace, target: str, swaps: list[Swap]) -> list[Spot]:
    """A value that is put right or succeeded would else end the others of its topic too."""
    mended = {old.value for old, new in swaps if old and new and new.field == old.field == PROFILE}
    if not mended:
        return []
    entry = entry_of(workspace.store, target) or {}
    current = Profile.of(entry, target, workspace.facts(), date.fromtimestamp(now())).current
    topics = {topic_key(value.item) for value in current if value.item in mended} - {""}
    beside = (value for value in current if value.topic in topics and value.item not in mended)
    return [Spot.of(target, PROFILE, value.item) for value in beside]
