"""The parts that the wide and the narrow pages are made of."""

if False:  # for type checkers
    from typing import Any

    from .cards import Card
    from .pages import Pages

_NOTE_LINES = 4


def number(hundredths: "int | None") -> str:
    if hundredths is None:
        return ""
    return "%d.%02d" % divmod(hundredths, 100)


def signed(move: int) -> str:
    return ("+" if move > 0 else "-") + number(abs(move))


def header(page: "Pages", key: str, move: int = 0, right: int = 0) -> int:
    """A face, and the name of the character or target with that id. Returns the y below."""
    radius = page.band // 3 + 1
    face(page, page.left + radius, page.top + page.band // 2, radius, is_sad=move < 0)
    colour = page.colour(key, page.tint)
    left = radius * 8 // 3
    page.write(page.name(key), page.top, page.large, colour, left=left, right=right, band=page.band)
    return page.top + page.band


def score(page: "Pages", card: "Card", label: str, y: int, font: "Any") -> int:
    """A label and the closeness, over a bar. Returns the y below."""
    page.lcd.setFont(font)
    band = page.pitch()
    right = page.lcd.textWidth("0.00") + 6
    colour = page.colour(card.target, page.ink)
    below = page.write(label, y, font, colour, right=right, band=band)
    band = max(band, below - y)  # the Japanese font is higher
    page.write(number(card.closeness), y, font, page.tint, align=page.RIGHT, band=band)
    y += band + 1
    bar(page, page.left, y, page.right - page.left, card)
    return y + page.thickness * 3 // 2


def notes(page: "Pages", card: "Card", y: int) -> int:
    """As many notes as fit, and at least one. It returns how many."""
    gap = page.height // 50
    size = page.thickness // 3 + 1  # of an icon
    for count, (field, text) in enumerate(card.notes):
        y += gap
        most = _NOTE_LINES
        colour = page.ink
        left = 0
        if field != "feeling":
            left = 6 * size  # room for its icon
        elif len(card.notes) > 1:  # the feeling makes way for the facts
            most = page.aside_lines
            colour = page.soft
        lines = page.lines(text, page.body, page.right - page.left - left, most)
        if count and y + page.pitch() * max(len(lines), 1) > page.bottom - 2 * gap:
            # A short line says that a tap shows more.
            page.lcd.fillRect((page.left + page.right) // 2 - 10, page.bottom - 3, 20, 2, page.tint)
            return count
        if left:
            icon = pin if field == "pinned" else heart
            icon(page, page.left + 2 * size, y + page.lcd.fontHeight() // 2, size)
        y = page.write(text, y, page.body, colour, most=most, left=left)
    return len(card.notes)


def face(page: "Pages", x: int, y: int, radius: int, is_sad: bool = False) -> None:
    """This and the icons are given their centres."""
    circle = page.lcd.fillCircle
    unit = radius // 5
    circle(x, y, radius, page.tint)
    # The mouth is what one disc leaves of another.
    if is_sad:
        circle(x, y + 2 * unit, unit, page.ground)
        circle(x, y + 5 * unit // 2, unit, page.tint)
    else:
        circle(x, y + unit, unit, page.ground)
        circle(x, y + unit // 2, unit, page.tint)
    for side in (-unit, unit):  # an eye and a cheek
        circle(x + 2 * side, y - unit // 2, unit * 2 // 3, page.ground)
        circle(x + 3 * side, y + unit * 3 // 2, unit * 3 // 4, page.loss)


def pin(page: "Pages", x: int, y: int, size: int) -> None:
    page.lcd.fillTriangle(x - size // 2, y, x + size // 2, y, x, y + 2 * size, page.soft)
    page.lcd.fillCircle(x, y - size + 1, size + 1, page.tint)


def heart(page: "Pages", x: int, y: int, size: int) -> None:
    colour = page.loss
    page.lcd.fillCircle(x - size, y - size // 2, size, colour)
    page.lcd.fillCircle(x + size, y - size // 2, size, colour)
    page.lcd.fillTriangle(x - 2 * size + 1, y, x + 2 * size - 1, y, x, y + 2 * size, colour)


def bar(page: "Pages", x: int, y: int, width: int, card: "Card") -> None:
    """The card's closeness, with what it has gained or lost in another colour."""
    now = card.closeness or 0
    before = now if page.is_paper else now - card.move  # in black, a loss would look like the bar
    layers = (
        (100, page.track),
        (max(now, before), page.gain if card.move > 0 else page.loss),
        (min(now, before), page.colour(card.target, page.tint)),
    )
    height = page.thickness
    for share, colour in layers:
        if share:
            length = max(height, width * share // 100)
            page.lcd.fillRoundRect(x, y, length, height, height // 2, colour)
