"""A character's colour, and shades of it that can be read in light and in dark."""

import colorsys
from dataclasses import dataclass

# As on the board's screen, for characters that have no colour of their own.
DEFAULTS = ("#ffd07a", "#8ec9ff", "#c9b0ff", "#86e3b8", "#ff8fa8")

# The least favourable backgrounds in page.css.
LIGHT = "#f6ecdf"
DARK = "#322e4a"

_NIGHT = "#14121f"
_CREAM = "#fff6ea"
_FOR_TEXT = 4.5  # WCAG's least contrast
_FOR_BARS = 1.5  # a bar always has its number beside it
_STEPS = 50


@dataclass(frozen=True)
class Shades:
    face: str
    features: str  # the eyes and the mouth
    text_on_light: str
    text_on_dark: str
    bar_on_light: str
    bar_on_dark: str


def shades_of(colour: str) -> Shades:
    return Shades(
        face=colour,
        features=max(_NIGHT, _CREAM, key=lambda ink: contrast(ink, colour)),
        text_on_light=_standing_out(colour, LIGHT, _FOR_TEXT),
        text_on_dark=_standing_out(colour, DARK, _FOR_TEXT),
        bar_on_light=_standing_out(colour, LIGHT, _FOR_BARS),
        bar_on_dark=_standing_out(colour, DARK, 2 * _FOR_BARS),
    )


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _standing_out(colour: str, background: str, least: float) -> str:
    """The same hue, made darker or lighter only as far as it takes."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_channels(colour))
    end = 0.0 if background == LIGHT else 1.0
    for step in range(_STEPS + 1):
        share = step / _STEPS
        muted = saturation * (1 - share)  # or a pastel would turn garish on its way down
        channels = colorsys.hls_to_rgb(hue, lightness + (end - lightness) * share, muted)
        shade = "#" + bytes(round(channel * 255) for channel in channels).hex()
        if contrast(shade, background) >= least:
            break
    return shade


def _channels(colour: str) -> list[float]:
    return [byte / 255 for byte in bytes.fromhex(colour.removeprefix("#"))]


def _luminance(colour: str) -> float:
    red, green, blue = (
        channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
        for channel in _channels(colour)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
