"""Draws stand-in screens as SVG, each in a case that says it is simulated."""

from collections.abc import Sequence
from html import escape

from .m5 import M5, Shape, shapes_on

_LATIN = "Montserrat, 'DejaVu Sans', Verdana, sans-serif"
_JAPANESE = "'Hiragino Sans', 'Yu Gothic', Meiryo, 'Noto Sans CJK JP', sans-serif"
_RIM = 12
_CHIN = 26
_GAP = 14
_FULL_BRIGHTNESS = 160


def picture(rows: Sequence[Sequence[M5]]) -> str:
    cases = []
    width = 0
    y = 0
    for row in rows:
        x = 0
        tallest = max(m5.Lcd.height() for m5 in row)
        for m5 in row:
            top = y + tallest - m5.Lcd.height()
            cases += [f'<g transform="translate({x + _RIM} {top + _RIM})">', *_case(m5), "</g>"]
            x += m5.Lcd.width() + 2 * _RIM + _GAP
        width = max(width, x - _GAP)
        y += tallest + _RIM + _CHIN + _GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y - _GAP}" '
        f'viewBox="0 0 {width} {y - _GAP}" font-family="{_LATIN}" role="img">'
    )
    return "\n".join([head, "<title>The board's screen, simulated</title>", *cases, "</svg>\n"])


def _case(m5: M5) -> list[str]:
    width = m5.Lcd.width()
    height = m5.Lcd.height()
    shapes = shapes_on(m5)
    if shapes and m5.Lcd.model.is_round:  # only the background reaches beyond the circle
        shapes = [shapes[0]._replace(details=width // 2), *shapes[1:]]
    return [
        f'<rect x="{0.5 - _RIM}" y="{0.5 - _RIM}" width="{width + 2 * _RIM - 1}" '
        f'height="{height + _RIM + _CHIN - 1}" rx="16" fill="#050507" stroke="#55555f"/>',
        f'<text x="{width // 2}" y="{height + 17}" font-size="11" text-anchor="middle" '
        'fill="#9a9aa6">simulated</text>',
        f'<g opacity="{_light(m5):.2f}">',
        *map(_element, shapes),
        "</g>",
    ]


def _light(m5: M5) -> float:
    if m5.Lcd.isEPD():
        return 1
    # A backlight at a sixth still looks about half as bright.
    return float(min(1, m5.Lcd.getBrightness() / _FULL_BRIGHTNESS) ** 0.4)


def _element(shape: Shape) -> str:
    kind, colour, x, y, width, height, details = shape
    fill = f'fill="#{colour:06x}"'
    if kind == "rect":
        return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{details}" {fill}/>'
    if kind == "circle":
        return f'<circle cx="{x + width / 2}" cy="{y + width / 2}" r="{width / 2}" {fill}/>'
    if kind == "triangle":
        points = " ".join(f"{across + 0.5},{down + 0.5}" for across, down in details)
        return f'<polygon points="{points}" {fill} stroke="#{colour:06x}"/>'
    text, font = details
    family = f' font-family="{_JAPANESE}"' if font.is_japanese else ""
    below_middle = 0.375 if font.is_japanese else 0.3  # of the font's size
    baseline = y + height // 2 + int(font.size * below_middle)
    # textLength gives the text its width on the board, whichever font the viewer has.
    return (
        f'<text x="{x}" y="{baseline}" font-size="{font.size}"{family} textLength="{width}" '
        f'lengthAdjust="spacingAndGlyphs" {fill}>{escape(text)}</text>'
    )
