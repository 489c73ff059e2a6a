"""Draws stand-in screens as SVG, each in a case that says it is simulated."""

from collections.abc import Sequence
from html import escape
from typing import Any

from .m5 import M5, shapes_on

_LATIN = "'DejaVu Sans', Verdana, sans-serif"
_JAPANESE = "'Hiragino Sans', 'Yu Gothic', Meiryo, 'Noto Sans CJK JP', sans-serif"
_RIM, _CHIN, _GAP = 12, 26, 14
_FULL_BRIGHTNESS = 160


def picture(rows: Sequence[Sequence[M5]]) -> str:
    cases, width, y = [], 0, 0
    for row in rows:
        x, tallest = 0, max(m5.Lcd.height() for m5 in row)
        for m5 in row:
            top = y + tallest - m5.Lcd.height()
            cases += [f'<g transform="translate({x + _RIM} {top + _RIM})">', *_case(m5), "</g>"]
            x += m5.Lcd.width() + 2 * _RIM + _GAP
        width, y = max(width, x - _GAP), y + tallest + _RIM + _CHIN + _GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y - _GAP}" '
        f'viewBox="0 0 {width} {y - _GAP}" font-family="{_LATIN}" role="img">'
    )
    return "\n".join([head, "<title>The board's screen, simulated</title>", *cases, "</svg>\n"])


def _case(m5: M5) -> list[str]:
    width, height = m5.Lcd.width(), m5.Lcd.height()
    # A backlight at a sixth still looks about half as bright.
    light = min(1, m5.Lcd.getBrightness() / _FULL_BRIGHTNESS) ** 0.4
    return [
        f'<rect x="{0.5 - _RIM}" y="{0.5 - _RIM}" width="{width + 2 * _RIM - 1}" '
        f'height="{height + _RIM + _CHIN - 1}" rx="16" fill="#050507" stroke="#55555f"/>',
        f'<text x="{width // 2}" y="{height + 17}" font-size="11" text-anchor="middle" '
        'fill="#9a9aa6">simulated</text>',
        f'<g opacity="{light:.2f}">',
        *(_element(*shape) for shape in shapes_on(m5)),
        "</g>",
    ]


def _element(kind: str, colour: int, x: int, y: int, width: int, height: int, *more: Any) -> str:
    fill = f'fill="#{colour:06x}"'
    if kind == "rect":
        return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{more[0]}" {fill}/>'
    if kind == "circle":
        return f'<circle cx="{x + width / 2}" cy="{y + width / 2}" r="{width / 2}" {fill}/>'
    if kind == "triangle":
        points = " ".join(f"{across + 0.5},{down + 0.5}" for across, down in more)
        return f'<polygon points="{points}" {fill} stroke="#{colour:06x}"/>'
    text, font = more
    family = f' font-family="{_JAPANESE}"' if font.wide else ""
    baseline = y + height // 2 + font.size * (9 if font.wide else 7) // 24
    # textLength gives the text its width on the board, whichever font the viewer has.
    return (
        f'<text x="{x}" y="{baseline}" font-size="{font.size}"{family} textLength="{width}" '
        f'lengthAdjust="spacingAndGlyphs" {fill}>{escape(text)}</text>'
    )
