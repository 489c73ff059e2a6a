"""The pages for a small display. A tall one has room for a little more."""

from .pages import Pages
from .parts import header, notes, score, signed

if False:  # for type checkers
    from .cards import Card

_ROW_HEIGHT = 34  # at most, without the feeling
_TALL = 240


class NarrowPages(Pages):
    margin = 4
    band = 28
    thickness = 4
    aside_lines = 4
    body_font = "DejaVu12"
    large_font = "DejaVu18"

    def overview(self, cards: "list[Card]") -> None:
        is_tall = self.height >= _TALL
        gap = 8 if is_tall else 0
        most = 2 if is_tall else 1
        y = header(self, self.character)
        for card in cards:
            if y + gap + _ROW_HEIGHT > self.bottom:
                break
            y = score(self, card, self.name(card.target), y + gap, self.body) + 2
            for _, feeling in card.notes:
                y = self.write(feeling, y, self.body, self.soft, most=most)
            y += 4

    def target(self, cards: "list[Card]") -> int:
        card = cards[0]
        if self.height >= _TALL:
            y = header(self, self.character, card.move)
            colour = self.colour(card.target, self.ink)
            y = self.write(self.name(card.target), y + 10, self.large, colour) + 4
        else:
            y = header(self, card.target, card.move)
        label = signed(card.move) if card.move else ""
        y = score(self, card, label, y, self.large)
        return notes(self, card, y)
