"""What the screen does. Each task ends by scheduling the next.

A task is a generator that yields between its looks at the store, so that the host never waits for
more than one. Any frame makes it start over, so it moves on only in its last step.
"""

from relations_store import Store, characters

from . import const
from .cards import DETAILS, FEELING, Card, Moves, survey, texts

if False:  # for type checkers
    from typing import Any, Iterator

_NEWS_MS = const(6000)
_BROWSE_MS = const(20000)
_REST_MS = const(60000)
_MAX_NEWS = const(3)  # targets of one change
_MAX_CLOSEST = const(4)
_DIM = const(24)  # of 255


class Tasks:
    def __init__(self, pages: "Any", folder: str) -> None:
        self.pages = pages
        self.folder = folder
        self.moves = Moves()
        self.hear("", [])

    def hear(self, character: str, targets: "list[str]") -> None:
        self.character = character
        self.news = targets[:_MAX_NEWS]
        # Where a tap leads: a target's place in the file, and how many of its notes to skip.
        self.place = 0
        self.skip = 0
        self.schedule(self.announce)

    def schedule(self, task: "Any", wait_ms: int = 0) -> None:
        self.due = task
        self.wait_ms = wait_ms

    def announce(self) -> "Iterator[None]":
        """Show a target that has changed."""
        if not self.news:
            self.schedule(self.rest)
            return
        store = self.open()
        for place, (target, closeness) in enumerate(survey(store)):
            yield
            if target == self.news[0]:
                notes = yield from self.notes(store, target, FEELING)
                move = self.moves.note(self.character, target, closeness)
                card = Card(target, closeness, move, notes)
                self.pages.show(self.pages.target, [card])
                self.place = place
                self.schedule(self.announce, _NEWS_MS)
                break
        self.news.pop(0)  # shown, or no longer there

    def browse(self) -> "Iterator[None]":
        """Show the next page of a target. After the last one comes the next character."""
        store = self.open()
        for place, (target, closeness) in enumerate(survey(store)):
            yield
            if place == self.place:
                notes = yield from self.notes(store, target, DETAILS)
                card = Card(target, closeness, 0, notes[self.skip :])
                self.moves.note(self.character, target, closeness)
                self.skip += self.pages.show(self.pages.target, [card])
                if self.skip >= len(notes):
                    self.place += 1
                    self.skip = 0
                self.schedule(self.rest, _BROWSE_MS)
                return
        self.schedule(self.next_character)

    def next_character(self) -> "Iterator[None]":
        yield
        self.open()
        household = self.pages.household
        following = household.index(self.character) + 1
        self.character = household[following % len(household)]
        self.schedule(self.rest)

    def rest(self) -> "Iterator[None]":
        """Show the closest targets. Then note the other characters' too, to know their moves."""
        self.place = 0
        self.skip = 0
        store = self.open()
        cards = yield from self.closest(store, self.character)
        for card in cards:
            notes = yield from self.notes(store, card.target, FEELING)
            card.notes.extend(notes)
            self.moves.note(self.character, card.target, card.closeness)
        page = self.pages.overview if cards else self.pages.waiting
        self.pages.show(page, cards)
        for character in self.pages.household:
            if character != self.character:
                yield
                yield from self.closest(Store(self.folder, character), character)
        self.schedule(self.dim, _REST_MS)

    def dim(self) -> "Iterator[None]":
        yield
        self.pages.lcd.setBrightness(_DIM)
        self.schedule(self.dim, _REST_MS)

    def open(self) -> Store:
        """The character's store. If it has left the board, the first one takes its place."""
        household = characters(self.folder) or [""]
        if self.character not in household:
            self.character = household[0]
        self.pages.household = household
        self.pages.character = self.character
        return Store(self.folder, self.character)

    def closest(self, store: Store, character: str) -> "Any":
        """Returns their cards. Of two that are as close, the first in the file comes first."""
        cards: "list[Card]" = []
        for target, closeness in survey(store):
            yield
            self.moves.offer(character, target, closeness)
            place = len(cards)
            while place and _rank(cards[place - 1].closeness) < _rank(closeness):
                place -= 1
            cards.insert(place, Card(target, closeness, 0, []))
            del cards[_MAX_CLOSEST:]
        return cards

    def notes(self, store: Store, target: str, fields: "Any") -> "Any":
        """Returns those that can be drawn."""
        notes = []
        for field, count in fields:
            yield
            for text in texts(store, target, field, count):
                if self.pages.fonts.drawable(text):
                    notes.append((field, text))
        yield
        return notes


def _rank(closeness: "int | None") -> int:
    return -1 if closeness is None else closeness
