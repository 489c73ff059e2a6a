"""Makes any text one that the fonts can draw, and breaks it into lines. Letters are always taken
as slices: MicroPython keeps for ever each one that it gives by an index or in a loop."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

# Each range as its first code point and the one after its last.
_KANA = (0x3001, 0x3004, 0x3005, 0x3016, 0x3041, 0x3095, 0x30A1, 0x30FF)
_JAPANESE = _KANA + (0x4E00, 0xA000, 0xFF01, 0xFF5F, 0xFF61, 0xFFA0)
_UNSEEN = (0x300, 0x370, 0x200B, 0x2010, 0xFE00, 0xFE10, 0x1F3FB, 0x1F400)
_LETTERS = (0xC0, 0x2000, 0x3001, 0xD800, 0xFF00, 0x10000)
_FANCY, _PLAIN = "\u3000…〜‘’“”–—―àáâäçèéêëíïñóôöúü", " .~''\"\"---aaaaceeeeiinooouu"
_EMOJI = "♥♡❤💕💖💗🥰😍 <3 ☺😀😃😄😁😊🙂😌 :) 😢😭😞😔🙁 :("


def _within(letter: str, edges: "tuple[int, ...]") -> int:
    return len([edge for edge in edges if edge <= ord(letter)]) % 2


def drawable(text: str, japanese_font: object) -> str:
    shown = ""
    for at in range(len(text)):
        letter = text[at : at + 1]
        if letter <= "~" or (japanese_font and _within(letter, _JAPANESE)):
            shown += max(letter, " ")
        elif letter in _FANCY:
            shown += _PLAIN[_FANCY.find(letter)] * (3 if letter == "…" else 1)
        elif not _within(letter, _UNSEEN):
            mark = _EMOJI.partition(letter)[2].partition(" ")[2][:2]
            mark = mark or ("..." if _within(letter, _LETTERS) else "*")
            shown += "" if shown.endswith(mark) else mark
    return "" if "..." in shown and not shown.strip(" .*:()<") else " ".join(shown.split())


def wrap(text: str, fits: "Callable[[str], bool]", most: int) -> "list[str]":
    lines: "list[str]" = []
    while text and len(lines) < most:
        end = 1
        while end < len(text) and fits(text[: end + 1]):
            end += 1
        following = text[end : end + 1]
        if following and len(lines) == most - 1:
            while end and not fits(text[:end] + ".."):
                end -= 1
            return lines + [text[:end].rstrip() + ".."]
        if "" < following <= "~" and " " in text[: end + 1]:
            end = text[: end + 1].rfind(" ")
        elif following and end > 1 and following in "、。ー」）！？ゃゅょっ":  # these start no line
            end -= 1
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
