"""What an owner sees and does, with the board's screen code on the simulator."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_screen.pages import Pages
from relations_screen.screen import Screen
from relations_screen.text import drawable, wrap
from relations_sim import SimulatedBoard
from relations_sim.m5 import M5, MODELS, hold_down, shapes_on, text_on
from relations_store import Store
from tests.screen.pictures import put
from tests.support.wire import Wire

OWNER = {"closeness": 0.5, "feeling": "warm", "pinned": ["secret"], "likes": list("abcd")}
STORE = {"self": {"feeling": "calm"}, "owner": OWNER, "mofu": {"closeness": 0.9}}
AT_REST = ["petit", "mofu", "0.90", "owner", "0.50", "warm", "self", "calm"]


@pytest.fixture
def board(home, clock, tmp_path):
    board = SimulatedBoard(tmp_path / "flash", model="cores3")
    home.plug(Wire(board, clock))
    home.write(STORE)
    home.read()
    board.screen.wait(20)
    return board


def lines(board):
    return board.screen.text.splitlines()


def press(board, hold=False):
    board.screen.press(hold=hold)
    return lines(board)


@pytest.mark.parametrize("model", MODELS)
def test_an_empty_board_says_what_it_is(tmp_path, model):
    board = SimulatedBoard(tmp_path, model=model)
    words = "M5 Petit Memory store Waiting for Claude"
    assert " ".join(lines(board)) == words == " ".join(press(board))


def test_at_rest_it_shows_the_closest_first(board):
    assert lines(board) == AT_REST


def test_a_change_comes_up_for_some_seconds_with_its_move(home, board):
    home.update(closeness=0.96, feeling="glad", pinned=["more"], likes=["e"])
    board.screen.wait(5)
    assert lines(board) == ["petit", "owner", "0.96", "+0.46 from 0.50", "glad"]
    home.update(closeness=0.9)
    assert "-0.06 from 0.96" in lines(board)
    board.screen.wait(7)
    assert lines(board)[:5] == ["petit", "owner", "0.90", "glad", "mofu"]


def test_taps_step_through_targets_and_characters(board):
    put(board, {"petit": {"closeness": 0.3}}, "sora")
    assert press(board, hold=True) == AT_REST
    assert press(board) == ["petit", "self", "calm"]
    assert press(board) == ["petit", "owner", "0.50", "warm", "secret", "d", "c", "b"]
    assert press(board) == ["petit", "mofu", "0.90"]
    assert press(board) == press(board) == ["sora", "petit", "0.30"]  # at rest, then opened
    assert press(board) == AT_REST


@pytest.mark.parametrize("name", ["BtnA", "BtnB", "BtnC", "Touch"])
def test_every_input_steps_once(board, name):
    hold_down(board.screen.m5, name)
    board.screen.wait(0.3)
    hold_down(board.screen.m5, "")
    board.screen.wait(1)
    assert lines(board) == ["petit", "self", "calm"]


def test_private_facts_need_a_tap_and_leave_when_idle(home, board):
    lcd = board.screen.m5.Lcd
    home.update(pinned=["newer"])
    bright = lcd.getBrightness()
    assert not {"secret", "newer", "d"} & set(lines(board))
    assert {"secret", "newer", "d"} <= set(press(board))
    board.screen.wait(21)
    assert (lines(board), lcd.getBrightness()) == (AT_REST, bright)
    board.screen.wait(60)
    assert 0 < lcd.getBrightness() < bright / 4
    assert press(board)[1] == "self" and lcd.getBrightness() == bright


@pytest.mark.parametrize("taps", [0, 2])
def test_a_forgotten_target_leaves_at_once(home, board, taps):
    for _ in range(taps):
        press(board)
    assert "owner" in lines(board)
    home.relations.forget("owner")
    assert lines(board) == ["petit", "mofu", "0.90", "self", "calm"]


def test_a_further_characters_change_comes_up_and_its_removal_clears_it(board):
    key = put(board, {"a": {"closeness": 0.3}}, "sora")
    board.reboot()
    board.feed(f'#:for {key} patch - - at "a" set "closeness" 0.4\n'.encode())
    assert lines(board) == ["sora", "a", "0.40", "+0.10 from 0.30"]
    board.feed(f'#:for {key} claim ""\n'.encode())
    assert lines(board) == AT_REST


def test_it_draws_only_when_something_changed_and_after_the_reply(home, board, monkeypatch):
    events, lcd = [], board.screen.m5.Lcd
    clear = lcd.fillScreen
    monkeypatch.setattr(lcd, "fillScreen", lambda colour: (events.append(b"drew"), clear(colour)))
    home.read()
    board.screen.wait(200)
    assert events == []
    board.on_frame = events.append
    home.update(likes=["e"])
    assert events.index(b"drew") == len(events) - 1 and events[-2].startswith(b"#<")


def test_a_step_is_one_look_at_the_store_and_a_frame_may_come_between_any_two(
    tmp_path, monkeypatch
):
    put(SimulatedBoard(tmp_path), STORE)
    m5, looks = M5("cores3"), []

    def counted(call):
        return lambda *arguments: (looks.append(call), call(*arguments))[1]

    for owner, name in ((Store, "get"), (Store, "newest"), (m5.Lcd, "fillScreen")):
        monkeypatch.setattr(owner, name, counted(getattr(owner, name)))
    screen = Screen(m5, str(tmp_path))
    for changed, shown in (
        (("petit", ["owner"]), ["petit", "owner", "0.50", "warm"]),
        (("petit", []), AT_REST),
    ):
        for steps in range(12):
            screen.hear(changed)
            for step in range(40):
                if step == steps:
                    screen.hear(None)
                looks.clear()
                screen.turn(0)
                assert len(looks) <= 1
            assert text_on(m5).splitlines() == shown


def test_the_closest_of_many_is_found_and_its_move_is_known(tmp_path):
    board = SimulatedBoard(tmp_path, model="cores3")
    put(board, {f"t{n}": {"closeness": n // 3 / 100} for n in range(151)})
    assert lines(board)[1:3] == ["t150", "0.50"]
    board.store.update("t150", closeness=0.6)
    assert "+0.10 from 0.50" in lines(board)


@pytest.mark.parametrize(
    ("entry", "shown"),
    [
        ({"closeness": "0.5", "likes": "rain", "pinned": None}, ["0.50", "rain"]),
        ({"closeness": None, "feeling": None, "likes": [1, {"a": ["b"]}, None, "x"]}, ["x"]),
        ({"closeness": True, "feeling": 5, "pinned": {"a": "b"}}, []),
        ({"closeness": 7, "feeling": {"a": 1}}, ["1.00"]),
        ({"closeness": -1, "feeling": ""}, ["0.00"]),
        ({"closeness": "NaN", "likes": []}, []),
        ({"closeness": 10**400}, []),
        ({"closeness": [0.5]}, []),
        *[(entry, []) for entry in (None, "text", 3, ["a"], {})],
    ],
)
def test_odd_values(tmp_path, entry, shown):
    board = SimulatedBoard(tmp_path, model="cores3")
    put(board, {"odd": entry, "next": {"closeness": 0.1}})
    assert {"odd", "next", "0.10"} <= set(lines(board))
    assert press(board) == ["petit", "odd", *shown]


def test_a_file_in_another_layout_waits_for_the_sync(tmp_path):
    (tmp_path / "relations.json").write_text('{"owner": {"closeness": 1}}')
    assert "Memory store" in SimulatedBoard(tmp_path, model="cores3").screen.text


@pytest.mark.parametrize("has_new_fonts", [False, True])
@pytest.mark.parametrize("model", ["cores3", "stickc-plus", "atoms3"])
def test_taps_reach_every_fact_on_every_size(tmp_path, monkeypatch, model, has_new_fonts):
    monkeypatch.setattr("relations_sim.screen.M5", partial(M5, has_new_fonts=has_new_fonts))
    board = SimulatedBoard(tmp_path, model=model)
    facts = [f"f{n} 長い長い話" for n in range(11)]
    entry = {"closeness": 1, "feeling": "うれしい", "pinned": facts[:8], "likes": facts[8:]}
    put(board, {"さくら": entry, "end": {}})
    seen = []
    while "end" not in (page := press(board)):
        seen += [line.split()[0].strip(".") for line in page if line[0] == "f"]
    assert sorted(seen) == sorted(f"f{n}" for n in range(11))


def test_without_the_japanese_font_there_are_bars_numbers_and_ascii(tmp_path):
    board = SimulatedBoard(tmp_path, model="basic-4mb")
    put(board, {"さくら": {"closeness": 0.5, "feeling": "Minecraftが好き"}}, "ぷち")
    assert lines(board) == ["??", "???", "0.50", "Minecraft..."]
    track, _, bar = [s[4] for s in shapes_on(board.screen.m5) if s[0] == "rect" and s[5] == 10]
    assert bar == track // 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("好き❤️😊🐈‍⬛👍🏽😭", "好き<3:)*:("),
        ("café\tau\n lait…", "cafe au lait..."),
        ("ね〜　안녕 𠮷", "ね~ ... *"),
        ("ｺｰﾋｰ！", "ｺｰﾋｰ！"),
    ],
)
def test_stand_ins(text, shown):
    assert drawable(text, True) == shown


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a cat sat", ["a cat", "sat"]),
        ("あいうえお。か", ["あいうえ", "お。か"]),
        ("abcdefghijk", ["abcde", "fgh.."]),
    ],
)
def test_wrapping(text, lines):
    assert wrap(text, lambda line: len(line) <= 5, 2) == lines


TEXTS = st.one_of(
    st.text(max_size=8),
    st.builds(str.__mul__, st.text("W i長。ｱ😀é", max_size=6), st.integers(0, 20)),
)
CLOSENESS = st.none() | st.integers(0, 100)


@pytest.mark.parametrize("has_new_fonts", [False, True])
@pytest.mark.parametrize("model", ["cores3", "basic-4mb", "stickc-plus", "atoms3"])
@settings(max_examples=25)
@given(
    st.lists(TEXTS, min_size=1, max_size=8),
    st.lists(st.tuples(TEXTS, CLOSENESS, TEXTS), min_size=1, max_size=4),
    CLOSENESS,
    st.lists(st.tuples(st.sampled_from(["feeling", "pinned", "likes"]), TEXTS), max_size=6),
)
def test_no_text_is_misdrawn(model, has_new_fonts, names, rows, was, notes):
    m5 = M5(model, has_new_fonts)
    pages, seat, (name, now, _) = Pages(m5.Lcd), (names, len(names) - 1), rows[0]
    number = "" if now is None else f"{now / 100:.2f}"
    pages.waiting(seat)
    pages.overview(seat, rows)
    assert number in text_on(m5)
    assert pages.target(seat, name, now, was, notes) < max(1, len(notes))
    assert number in text_on(m5)
    if None not in (now, was) and now != was:
        assert f"{(now - was) / 100:+.2f}" in text_on(m5)
