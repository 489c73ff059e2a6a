"""After any calls, with any text, the board and the host copy are the bytes of a plain dict."""

import tempfile
import time
import unicodedata
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_mcp.board.client import Board
from relations_mcp.board.link import Link
from relations_mcp.board.port import InProcessPort
from relations_mcp.model.store import Version
from relations_sim import SimulatedBoard
from tests.support.home import Home, canonical
from tests.support.micropython import FlashBoard, blank_image

LISTS = ("likes", "dislikes", "important", "pinned")
TRICKY = [
    "",
    " ",
    "猫",
    "猫 ",
    "ｺｰﾋｰ",
    "コーヒー",
    '"',
    "\\",
    "\n  }",
    '", "',
    "#>$%|~",
    "\x00\x7f",
    "😀",
]
TEXTS = st.sampled_from(TRICKY) | st.text(max_size=30)
TARGETS = st.sampled_from(["owner", "self", "likes"]) | TEXTS.filter(str.strip)
UPDATES = st.fixed_dictionaries(
    {},
    optional={name: st.lists(TEXTS, max_size=3) for name in LISTS}
    | {"feeling": TEXTS, "closeness": st.floats(-1, 2), "notes": TEXTS, "replace": st.just(True)},
)
FIELDS = st.sampled_from([*LISTS, "feeling", "closeness", "notes"])


class PoweredPort(InProcessPort):
    def close(self):
        """The same board serves the next call, so it is not switched off."""


def key(text):
    return unicodedata.normalize("NFKC", text).strip()


def model_update(entry, given, remove):
    for name in LISTS:
        if name in entry:
            entry[name] = [item for item in entry[name] if item not in remove]
    for name in LISTS:
        if "replace" in given and any(map(key, given.get(name, []))):
            entry[name] = []
        for item in given.get(name, []):
            if key(item) and key(item) not in map(key, entry.get(name, [])):
                entry.setdefault(name, []).append(item)
    for name in ("feeling", "closeness", "notes"):
        if name in given:
            entry[name] = max(0.0, min(1.0, given[name])) if name == "closeness" else given[name]
    return remove or any(value != [] for name, value in given.items() if name != "replace")


def run_calls(home, port, data, later):
    model, stamps = {}, {}
    home.plug(port)
    for _ in range(data.draw(st.integers(1, 10))):
        later(data.draw(st.integers(0, 1)))
        target = data.draw(TARGETS)
        if data.draw(st.integers(0, 4)):
            entry, given = model.setdefault(target, {}), data.draw(UPDATES)
            held = [item for name in LISTS for item in entry.get(name, [])]
            remove = data.draw(st.lists(st.sampled_from(held), max_size=2)) if held else []
            home.update(target, remove=remove, **given)
            is_stamped = model_update(entry, given, remove)
        else:
            field = data.draw(FIELDS)
            home.relations.clear(target, field)
            is_stamped = model.get(target, {}).pop(field, None) is not None
        if is_stamped:
            stamps[target] = max(int(time.time()), stamps.get(target, 0) + 1)  # it never repeats
            now = datetime.fromtimestamp(stamps[target]).astimezone()
            model[target]["updated_at"] = now.isoformat(timespec="seconds")
        assert Board(Link(port)).read() == home.copy.read_bytes() == canonical(model)
    # A wrong patch or splice would be refused, and hidden by sending the whole store.
    assert home.relations.status().mismatches == 0 and "load" not in home.traffic.commands


@pytest.mark.parametrize("interpreter", ["cpython", "micropython"])
@settings(max_examples=30)
@given(data=st.data())
def test_any_calls(interpreter, later, data):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if interpreter == "cpython":
            run_calls(Home(folder), PoweredPort(SimulatedBoard(folder / "flash")), data, later)
        else:
            with FlashBoard(blank_image(folder / "flash", 128 * 1024)) as port:
                run_calls(Home(folder), port, data, later)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


@given(st.dictionaries(st.text(), JSON, max_size=3))
def test_any_store_has_the_bytes_that_json_gives_it(store):
    assert Version.of(store).data == canonical(store)
