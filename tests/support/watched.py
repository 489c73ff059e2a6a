"""A character's memory, watched from outside, which may change only as each step has asked.

Each step has a day of its own. So a text and the day on which it was learned name one fact, however
often that text is told.
"""

import json
import re
import time
from typing import NamedTuple

from .dates import DAY, days_learned, today
from .home import files_holding

# Each could be a profile's item, with a topic of its own.
TEXTS = [f"{topic}: tomorrow" for topic in ("dentist", "exam", "picnic", "swim", "concert")]
LISTS = ["likes", "important", "pinned", "private", "profile"]


def texts_in(value):
    return set(re.findall("|".join(TEXTS), json.dumps(value)))


def places_in(store):
    """The lists that hold each text, by target and text."""
    places = {}
    for target, entry in store.items():
        for name in LISTS:
            for text in entry.get(name, []):
                places.setdefault((target, text), set()).add(name)
    return places


class Fact(NamedTuple):
    lists: set
    day: str

    @property
    def is_public(self):
        return "private" not in self.lists

    def is_redated_since(self, earlier):
        """A read gives a text one day, though a merge or a profile may give each list its own."""
        may_be_anothers = len(earlier.lists) > 1 or "profile" in self.lists - earlier.lists
        return self.day != earlier.day and (self.lists == earlier.lists or not may_be_anothers)


class Change(NamedTuple):
    """The facts on both sides of it, by target and text."""

    before: dict
    after: dict
    people: set  # the two, if it joined or parted them
    is_an_undo: bool


class Watched:
    def __init__(self, home, clock):
        self.home = home
        self.clock = clock
        self.changes = {}  # by number
        self.wordings = {}  # by target and text: the texts that it has corrected
        self.secrets = {}  # by target and a text that has been private: all that it hides
        self.erased = set()  # targets and texts
        self.withdrawn = set()  # targets, texts and lists: the owner has taken it out of there
        self.shown = set()  # targets and texts, by the running server
        self.hidden_by = {}  # by target and text: the last change that hid it, undos apart
        self.former_ids = set()
        self.facts = {}
        self.look()

    def look(self):
        self.before = self.facts
        self.store = self.home.store
        days = {key: day.split()[0] for key, day in days_learned(self.home).items()}  # or "before"
        self.facts = {key: Fact(lists, days[key]) for key, lists in places_in(self.store).items()}
        words = ("history", "--json", "--private", "--limit", 1)
        newest = json.loads(self.home.cli(*words).stdout)["changes"]
        self.last_change = newest[0]["change_id"] if newest else 0
        self.is_last_an_undo = bool(newest and newest[0].get("undoes"))
        self.last_source = newest[0]["source"] if newest else None

    def texts_of(self, target, name=None):
        lists = {
            text: fact.lists for (holder, text), fact in self.facts.items() if holder == target
        }
        return sorted(text for text in lists if name in (None, *lists[text]))

    def step(self, action, people=()):
        """Whether it was done. Refusing changes nothing."""
        self.day = today()
        stored, last_change = self.home.copy.read_bytes(), self.last_change
        is_done = action()
        assert is_done or self.home.copy.read_bytes() == stored
        self.clock.return_value = time.time() + DAY
        self.look()
        if self.last_change > last_change:
            change = Change(self.before, self.facts, set(people), self.is_last_an_undo)
            self.changes[self.last_change] = change
            if not change.is_an_undo:
                self.hidden_by |= dict.fromkeys(self.hidden, self.last_change)
        return is_done

    @property
    def came(self):
        return self.facts.keys() - self.before.keys()

    @property
    def went(self):
        return self.before.keys() - self.facts.keys()

    @property
    def published(self):
        stayed = self.facts.keys() & self.before.keys()
        return {key for key in stayed if self.facts[key].is_public > self.before[key].is_public}

    @property
    def hidden(self):
        private = (key for key, fact in self.facts.items() if not fact.is_public)
        return {key for key in private if key not in self.before or self.before[key].is_public}

    @property
    def redated(self):
        stayed = self.facts.keys() & self.before.keys()
        return {key for key in stayed if self.facts[key].is_redated_since(self.before[key])}

    def allow(self, *, come=(), go=(), publish=(), redate=()):
        """Nothing else has happened in the last step."""
        assert not self.came - set(come), "came unasked"
        assert not self.went - set(go), "went unasked"
        assert not self.published - set(publish), "turned public unasked"
        assert not self.redated - set(redate), "changed its date"
        self._keep_up()

    def _keep_up(self):
        self.shown &= self.facts.keys()
        self.erased -= self.facts.keys()
        self.wordings = {key: self.wordings[key] for key in self.wordings.keys() & self.facts}
        for key, fact in self.facts.items():
            self.withdrawn -= {(*key, name) for name in fact.lists}
            if fact.is_public:
                self.secrets.pop(key, None)
            else:
                self.secrets.setdefault(key, {key[1]}).update(self.wordings.get(key, ()))
        for (target, _), hidden in self.secrets.items():
            hidden -= self.public_texts_of(target)
        for (target, _), earlier in self.wordings.items():
            earlier -= self.public_texts_of(target)

    def public_texts_of(self, target):
        return set(self.texts_of(target)) - set(self.texts_of(target, "private"))

    def hidden_texts_of(self, target):
        return {text for key in self.secrets if key[0] == target for text in self.secrets[key]}

    def note_withdrawals(self):
        for key, fact in self.before.items():
            still = self.facts[key].lists if key in self.facts else set()
            self.withdrawn |= {(*key, name) for name in fact.lists - still}

    def note_reply(self, reply):
        self.shown |= {key for key in self.facts if key[1] in reply}

    def note_merge(self, old, new):
        def moved(key):
            return (new, *key[1:]) if key[0] == old else key

        self.former_ids.add(old)
        self.shown = set(map(moved, self.shown))
        self.withdrawn = set(map(moved, self.withdrawn))
        for table in (self.wordings, self.secrets):
            for key in [key for key in table if key[0] == old]:
                table.setdefault(moved(key), set()).update(table.pop(key))
        self.erased = set(map(moved, self.erased))

    def lose_track_of(self, people):
        """Of their past, when it is no longer certain whose it is."""
        self.withdrawn = {key for key in self.withdrawn if key[0] not in people}
        self.erased = {key for key in self.erased if key[0] not in people}
        self.shown |= {(target, text) for target in people for text in TEXTS}
        for table in (self.wordings, self.secrets, self.hidden_by):
            for key in [key for key in table if key[0] in people]:
                del table[key]

    def check_history_is_discreet(self):
        for target in self.store.keys() - self.former_ids:  # history has each bearer of an id
            hidden = self.hidden_texts_of(target)
            for change in self.changes.values():
                if change.is_an_undo and target in change.people:  # it has had the other's facts
                    hidden -= set().union(*map(self.public_texts_of, self.store))
            if hidden:
                assert not hidden & texts_in(self.home.cli("history", target, "--json").stdout)

    def check_is_in_no_byte(self, text):
        assert not files_holding(text, self.home.copy.parent)
