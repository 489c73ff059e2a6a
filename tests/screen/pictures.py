"""The docs' pictures, drawn by the screen's own code. To make them anew:

uv run python -m tests.screen.pictures
"""

import json
import tempfile
from copy import deepcopy
from hashlib import sha256
from pathlib import Path

from relations_sim import SimulatedBoard
from relations_sim.picture import picture

IMAGES = Path(__file__).parents[2] / "docs" / "images"

# In English, since the README's reader may have no Japanese font.
ENGLISH = {
    "owner": {
        "closeness": 0.7,
        "feeling": "I feel safe when she is near",
        "pinned": ["Allergic to buckwheat"],
        "likes": ["morning walks", "coffee"],
    },
    "mofu": {"closeness": 0.6, "feeling": "My rival, and my friend"},
    "grandma": {"closeness": 0.35, "feeling": "Tells the best stories"},
}
JAPANESE = {
    "owner": {
        "closeness": 0.7,
        "feeling": "一緒にいると安心する",
        "pinned": ["そばアレルギー"],
        "likes": ["コーヒー", "朝の散歩"],
    },
    "mofu": {"closeness": 0.6, "feeling": "ライバルで、友だち😊"},
    "おばあちゃん": {"closeness": 0.35, "feeling": "昔話がおもしろい"},
}


def put(board, store, character="petit"):
    """Claim a place on the board for that character, and lay the store there. Returns its key."""
    is_first = board.store.character() in ("", character)
    key = "" if is_first else sha256(character.encode()).hexdigest()[:16]
    name = f"relations.{key}.json" if key else "relations.json"
    (board.flash / name).write_bytes(json.dumps(store, indent=2, ensure_ascii=False).encode())
    prefix = f"for {key} " if key else ""
    board.feed(f"#:{prefix}claim {json.dumps(character, ensure_ascii=False)}\n".encode())
    return key


def name(board, names, colours):
    """As `relations install` does."""
    (board.flash / "relations.screen").write_text(json.dumps({"names": names, "colours": colours}))
    board.reboot()


def tour(model, store, names, feeling):
    """The screen at rest, after a change, after a tap, and empty."""
    with tempfile.TemporaryDirectory() as flash:
        board = SimulatedBoard(Path(flash), model=model)

        def look():
            assert board.screen.text
            return deepcopy(board.screen.m5)

        empty = look()
        put(board, store)
        put(board, {}, "mofu")
        name(board, names, {"petit": 0xFFD07A, "mofu": 0x8EC9FF})
        rest = look()
        board.store.update(next(iter(store)), closeness=0.85, feeling=feeling)
        news = look()
        board.screen.press()
        return rest, news, look(), empty


def pictures():
    names = {"petit": "Petit", "mofu": "Mofu", "owner": "Sakura"}
    english, stick, ink = (
        tour(model, ENGLISH, names, "She sang for me today! I want to hear it again tomorrow.")
        for model in ("cores3", "stickc-plus", "coreink")
    )
    names = {"petit": "ぷち", "mofu": "もふ", "owner": "さくら"}
    cores3, atom, dial = (
        tour(model, JAPANESE, names, "歌をうたってくれた。また聞きたいな。")
        for model in ("cores3", "atoms3", "dial")
    )
    return {
        "screen.svg": picture([english[:2]]),
        "screen-pages.svg": picture([cores3[:2], cores3[2:]]),
        "screen-small.svg": picture([atom, stick]),
        "screen-special.svg": picture([ink[:3], dial[:3]]),
    }


if __name__ == "__main__":
    for file, svg in pictures().items():
        (IMAGES / file).write_bytes(svg.encode())
