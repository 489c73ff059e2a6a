"""What an owner sees and does, with the board's screen code on the simulator."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relations_screen.cards import Card, survey
from relations_screen.screen import Screen, pages_for
from relations_screen.text import Fonts, wrap
from relations_sim import SimulatedBoard
from relations_sim.m5 import M5, MODELS, hold_down, shapes_on, text_on
from relations_store import Store
from tests.bench.screen_reads import passes
from tests.screen.pictures import name, put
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


@pytest.mark.parametrize("button", ["BtnA", "BtnB", "BtnC", "Touch"])
def test_every_input_steps_once(board, button):
    hold_down(board.screen.m5, button)
    board.screen.wait(0.3)
    hold_down(board.screen.m5, "")
    board.screen.wait(1)
    assert lines(board) == ["petit", "self", "calm"]


def test_pins_and_likes_need_a_tap_and_leave_when_idle(home, board):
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

    for owner, method in ((Store, "newest"), (m5.Lcd, "fillScreen")):
        monkeypatch.setattr(owner, method, counted(getattr(owner, method)))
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


def test_the_closest_are_found_in_one_pass(tmp_path):
    closest, page, step = passes(tmp_path, 300_000)
    assert closest == 1 and page < 8 and step < 2


@settings(max_examples=40)
@given(
    st.dictionaries(
        st.text('a"\\: \n猫\x01', max_size=128),
        st.tuples(st.integers(0, 1200), st.none() | st.integers(0, 100)),
        max_size=6,
    )
)
def test_the_one_pass_finds_each_target_wherever_a_block_ends(tmp_path_factory, targets):
    board = SimulatedBoard(tmp_path_factory.mktemp("flash"))
    store = {
        target: {"notes": " " * size, "likes": [{"closeness": 1}]}
        | ({} if closeness is None else {"closeness": closeness / 100})
        for target, (size, closeness) in targets.items()
    }
    put(board, store)
    assert list(survey(board.store)) == [(key, value) for key, (_, value) in targets.items()]


def test_characters_and_the_owner_go_by_their_names_and_colours(board):
    name(board, {"petit": "ぷち", "mofu": "Mofu", "owner": "さくら"}, {"petit": 1, "mofu": 2})
    assert lines(board)[:4] == ["ぷち", "Mofu", "0.90", "さくら"]
    colours = {s.details[0]: s.colour for s in shapes_on(board.screen.m5) if s.kind == "text"}
    assert (colours["ぷち"], colours["Mofu"]) == (1, 2)
    board.store.update("owner", closeness=0.6)
    assert lines(board)[:2] == ["ぷち", "さくら"]


def test_an_id_serves_if_the_name_cannot_be_drawn_or_read(tmp_path):
    board = SimulatedBoard(tmp_path, model="stickc-plus")
    put(board, {"owner": {}})
    name(board, {"petit": "ぷち", "owner": "João"}, {})
    assert lines(board) == ["petit", "Joao"]
    (tmp_path / "relations.screen").write_text('{"names": {"own')
    board.reboot()
    assert lines(board) == ["petit", "owner"]


@pytest.mark.parametrize(
    ("looks", "shown"),
    [
        ('{"names": {"petit": "Puchi"}}', "Puchi"),
        ('{"names": {"petit": "Puchi"}, "colours": {"petit": "#ffd07a", "owner": -1}}', "Puchi"),
        ('{"names": {"petit": 7, "owner": "🐱"}, "colours": {"petit": 0.5}}', "petit"),
        ('{"names": ["petit"], "colours": "red"}', "petit"),
        *[(text, "petit") for text in ("{}", "[]", "null", "")],
    ],
)
def test_names_and_colours_typed_wrongly_leave_the_screen_on(tmp_path, looks, shown):
    (tmp_path / "relations.screen").write_bytes(looks.encode())
    board = SimulatedBoard(tmp_path, model="cores3")
    put(board, {"owner": {"closeness": 0.5}})
    assert lines(board) == [shown, "owner", "0.50"]


def test_an_item_in_a_file_typed_by_hand_is_not_taken_for_a_target(tmp_path):
    (tmp_path / "relations.json").write_text('{"owner": {"private": [\n  "a present"\n]}}')
    assert "present" not in SimulatedBoard(tmp_path, model="cores3").screen.text


def test_an_id_past_the_limit_hides_no_other(tmp_path):
    board = SimulatedBoard(tmp_path, model="cores3")
    put(board, {"長" * 300: {"closeness": 0.9}, 'a": b': {"closeness": 0.1}})
    assert lines(board) == ["petit", 'a": b', "0.10"]


def test_on_e_paper_the_bar_shrinks_with_a_loss(tmp_path):
    board = SimulatedBoard(tmp_path, model="coreink")
    put(board, {"owner": {"closeness": 1}})
    board.store.update("owner", closeness=0.25)
    assert "-0.75" in lines(board)
    _, track, *bars = [shape for shape in shapes_on(board.screen.m5) if shape.kind == "rect"]
    assert {bar.width for bar in bars} == {track.width // 4}


def test_private_items_are_on_no_page(board):
    board.store.update("owner", private=["secret", "d", "present"])
    pages = [lines(board), *(press(board) for _ in range(6))]
    assert ["petit", "owner", "0.50", "warm", "c", "b", "a"] in pages
    assert not {"secret", "d", "present"} & {line for page in pages for line in page}


def test_e_paper_refreshes_once_for_a_page_and_only_for_another_page(tmp_path):
    board = SimulatedBoard(tmp_path, model="coreink")
    put(board, STORE)
    board.reboot()
    lcd = board.screen.m5.Lcd
    board.screen.wait(200)
    board.feed(b'#:info\n#:claim "petit"\n')
    assert (lines(board), lcd.refreshes) == (AT_REST, 1)
    for item in "xyz":  # the page of a change doesn't show likes
        board.store.update("owner", likes=[item])
        assert "warm" in lines(board) and lcd.refreshes == 2
    board.screen.wait(200)
    assert (lines(board), lcd.refreshes) == (AT_REST, 3)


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
@pytest.mark.parametrize("model", ["cores3", "stickc-plus", "atoms3", "coreink", "dial"])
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
    track, _, bar = [s.width for s in shapes_on(board.screen.m5) if s.height == 10]
    assert bar == track // 2


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("好き❤️😊🐈‍⬛👍🏽😭", "好き<3:)*:("),
        ("café\tau\n lait…", "cafe au lait..."),
        ("ね〜　안녕 𠮷", "ね~ ... *"),
        ("ｺｰﾋｰ！", "ｺｰﾋｰ！"),
        ("João, Łukasz, Đặng Thư, Straße, Ștefan", "Joao, Lukasz, Dang Thu, Strasse, Stefan"),
        ("Ine\u0301s’s “café”", 'Ines\'s "cafe"'),
        ("25°C、30℃", "25°C、30°C"),
        ("¥500×2→○※①いすゞ", "¥500×2→○※①いすゞ"),
        ("Лёва π", "Лёва π"),
        ("鯖と飴が好き", "〓と〓が好き"),
    ],
)
def test_stand_ins(text, shown):
    assert Fonts(M5("cores3").Lcd).drawable(text) == shown


@pytest.mark.parametrize(
    ("model", "has_new_fonts", "shown", "is_japanese"),
    [
        ("atoms3", True, "25°C", False),
        ("stickc-plus", True, "25°C", False),
        ("atoms3", False, "25°C", True),
        ("stickc-plus", False, "25degC", False),
    ],
)
def test_a_degree_sign_comes_from_the_font_that_has_it(model, has_new_fonts, shown, is_japanese):
    m5 = M5(model, has_new_fonts)
    pages = pages_for(m5.Lcd, "")
    pages.write("25°C", 0, pages.body, 0)
    text, font = shapes_on(m5)[-1].details
    assert (text, font.is_japanese) == (shown, is_japanese)


@pytest.mark.parametrize("has_new_fonts", [False, True])
def test_every_letter_becomes_one_that_its_font_has(has_new_fonts):
    lcd = M5("cores3", has_new_fonts).Lcd
    fonts = Fonts(lcd)
    for code in [*range(0x3400), *range(0x4DF0, 0x5100), *range(0xF900, 0x10010)]:
        text = fonts.drawable(chr(code))
        fonts.select(text, lcd.FONTS.DejaVu12)
        lcd.fillScreen(0)
        lcd.drawString(text, 0, 0)  # it raises for a missing glyph


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a cat sat", ["a cat", "sat"]),
        ("あいうえお。か", ["あいうえ", "お。か"]),
        ("abcdefghijk", ["abcde", "fgh.."]),
    ],
)
def test_wrapping(text, lines):
    assert wrap(text, len, 5, 2) == lines


TEXTS = st.one_of(
    st.text(max_size=8),
    st.builds(str.__mul__, st.text("W i長。ｱ😀é鯖°Щ", max_size=6), st.integers(0, 20)),
)
CLOSENESS = st.none() | st.integers(0, 100)


@pytest.mark.parametrize("has_new_fonts", [False, True])
@pytest.mark.parametrize("model", sorted(set(MODELS) - {"core2", "basic"}))
@settings(max_examples=20)
@given(
    st.lists(TEXTS, min_size=1, max_size=8),
    st.lists(st.tuples(TEXTS, CLOSENESS, TEXTS), min_size=1, max_size=4),
    CLOSENESS,
    st.lists(st.tuples(st.sampled_from(["feeling", "pinned", "likes"]), TEXTS), max_size=6),
)
def test_no_text_is_misdrawn(model, has_new_fonts, household, rows, was, notes):
    m5 = M5(model, has_new_fonts)
    pages = pages_for(m5.Lcd, "")
    pages.household = household
    pages.character = household[-1]
    target, now, _ = rows[0]
    number = "" if now is None else f"{now / 100:.2f}"
    move = 0 if None in (now, was) else now - was
    pages.show(pages.waiting, [])
    assert " ".join(text_on(m5).splitlines()).endswith("Memory store Waiting for Claude")
    pages.show(pages.overview, [Card(key, n, 0, [("feeling", text)]) for key, n, text in rows])
    assert number in text_on(m5)
    assert pages.show(pages.target, [Card(target, now, move, notes)]) >= min(1, len(notes))
    assert number in text_on(m5)
    assert not move or f"{move / 100:+.2f}" in text_on(m5)
