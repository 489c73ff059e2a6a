"""What the page shows."""

import json
import re
import sqlite3
import threading
import time
from contextlib import closing
from datetime import date, datetime, timedelta
from html import unescape
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from relations_mcp.page.colours import DARK, LIGHT, contrast, shades_of
from relations_mcp.recall.brief import HEADINGS, Section
from relations_mcp.service.waking import BEFORE_A_BRIEF
from relations_sim import SimulatedBoard
from tests.support.home import Home
from tests.support.page import Visitor, give_a_brief, name_it

DAY = 24 * 3600


def in_days(days):
    return date.today() + timedelta(days)


def test_the_home_has_each_character_with_its_colour_and_closest_people(petit, mofu, visitor):
    petit.update("けんた", closeness=0.1)
    mofu.update("petit", closeness=0.5, feeling="自慢の先輩")
    view = visitor.open()
    assert "--face: #ffd07a" in view.html and "About ぷち自慢の先輩" in view.text
    seats = re.findall(r'translate\((-?\d+),(-?\d+)\)"><title>(.*?)<', view.html)
    distances = {name: abs(complex(int(x), int(y))) for x, y, name in seats}
    assert distances["さくら"] < distances["ぷち"] < distances["けんた"]


def test_a_person_has_facts_with_their_days_and_passed_plans_apart(home, later):
    home.write({"owner": {"likes": ["昔から"]}})
    later(-40 * DAY)
    home.update(likes=["お茶"], closeness=0.2)
    home.update(important=["健康診断"], until=str(in_days(-30)))
    later(40 * DAY)
    home.update(closeness=0.9, feeling="だいすき", important=["歯医者"], until=str(in_days(2)))
    view = Visitor(home.env).person()
    assert re.search(rf'お茶</span>.*?<time datetime="{in_days(-40)}"', view.html, re.DOTALL)
    held, passed = view.text.split("Past")
    assert "昔からlearned before" in held and "歯医者" in held and "だいすき" in held
    assert "健康診断" in passed and "健康診断" not in held
    assert "petit: 0.20 → 0.90" in view.html


def test_the_chart_follows_a_renaming_but_not_a_merged_in_closeness(petit, visitor, later):
    for name, closeness in (("けん", 0.1), ("けん", 0.4), ("ケン", 0.9)):
        later(DAY)
        petit.update(name, closeness=closeness)
    petit.update("健太", merge_from="けん")
    petit.update("健太", merge_from="ケン")
    html = visitor.person("健太").html
    points = re.search('class="course" points="(.*?)"', html)[1].split()
    assert "0.10 → 0.40" in html and len({point.split(",")[1] for point in points}) == 2


def test_history_comes_in_pages_that_miss_and_repeat_no_change(petit, mofu, visitor, later):
    for number in range(20):
        petit.update(likes=[f"ぷち{number}番"])
        mofu.update(likes=[f"もふ{number}番"])
    first = visitor.open("history")
    petit.update(likes=["あとから"])
    second = first.follow("Next")
    assert "あとから" in second.follow("Latest").text
    told = re.findall(r"\d+番", first.text + second.text)
    assert sorted(told) == sorted(f"{number}番" for number in range(20) for _ in (petit, mofu))
    assert "もふ0番" not in visitor.open("history", character="petit").text


def test_a_persons_history_comes_in_pages_too(petit, visitor):
    for number in range(31):
        petit.update("けんた", likes=[f"{number}番"])
    first = visitor.open("history", character="petit", target="けんた")
    told = re.findall(r"\d+番", first.text + first.follow("Next").text)
    assert told == [f"{number}番" for number in reversed(range(31))]


def test_a_memory_outside_any_petits_home_is_shown(home, tmp_path):
    home.env["RELATIONS_PATH"] = str(tmp_path / "elsewhere.json")
    home.update(likes=["雨"])
    assert "雨" in Visitor(home.env).person().text


def test_one_person_is_joined_across_characters_by_id_and_alias_alone(petit, mofu, visitor):
    petit.update("健太", aliases=["ken"], feeling="たのしい")
    mofu.update("ken", feeling="まだ緊張する")
    mofu.update("Ken", feeling="別の人")
    mofu.update("petit", feeling="先輩")
    petit.update("self", likes=["雨"])
    text = visitor.person("健太").text
    assert "たのしい" in text and "まだ緊張する" in text and "別の人" not in text
    assert "先輩" in visitor.person("self").text


def test_history_is_told_by_day_in_sentences(petit, later, visitor):
    later(DAY)
    petit.update(remove=["コーヒー"], likes=["紅茶"], closeness=0.9)
    petit.update(remove=["図書館で働いている"], pinned=["図書館で働いている"])
    petit.update("田中", dislikes=["雷"])
    petit.update("田中さん", merge_from="田中")
    petit.relations.undo(None)
    view = visitor.open("history")
    assert view.html.count('class="day"') == 2
    for sentence in (
        "ぷち got to know さくら.",
        "ぷち learned what さくら likes. コーヒー",
        "ぷち corrected something about さくら. コーヒー 紅茶",
        "ぷち grew closer to さくら. 0.80 → 0.90",
        "ぷち pinned something about さくら. 図書館で働いている",
        "ぷち now calls “田中” “田中さん”.",
        "An earlier change was undone",
    ):
        assert sentence in view.text
    assert "let go" not in view.text and "same person" not in view.text
    japanese = Visitor(petit.env, lang="ja").open("history").text
    assert "ぷちが、さくらの好きなものを覚えました。" in japanese


def test_search_covers_the_home_and_falls_back_on_the_closest(petit, mofu, visitor):
    mofu.update("けんた", dislikes=["こーひー"])
    found = visitor.open("search", query="ｺｰﾋｰ").text
    assert "2 matches" in found and "けんた" in found
    assert "These come closest" in visitor.open("search", query="図書館の仕事").text
    assert "コーヒー" in visitor.open("search", query="さくら").follow("さくら").text
    assert "Nothing was found" in visitor.open("search", query="zzz").text


def test_tidy_lists_duplicates_spellings_and_passed_plans(petit, visitor):
    assert "All tidy" in visitor.open("tidy").text
    petit.update(likes=["コーヒーが好き"], pinned=["図書館で働いている"])
    petit.update(important=["健康診断"], until=str(in_days(-4)))
    for name in ("田中", "田中さん", "中田"):
        petit.update(name, closeness=0.1)
    text = visitor.open("tidy").text
    assert all(part in text for part in ("コーヒーが好き", "健康診断", "田中さん"))
    assert text.count("Merge…") == 1 and "図書館" not in text


def test_tidy_offers_a_passed_plan_and_no_memory_of_a_day(petit, visitor, later):
    petit.update(important=[f"歯医者 (on {in_days(2)})", f"初デート (on {in_days(0)})"])
    later(9 * DAY)
    text = visitor.open("tidy").text
    assert "歯医者" in text and "初デート" not in text


def test_a_character_without_a_colour_is_not_given_anothers(petit, mofu, visitor):
    mofu.update(closeness=0.5)
    faces = re.findall("--face: (#[0-9a-f]+)", visitor.open().html)[-2:]
    assert len(set(faces)) == 2


def test_the_owner_has_a_seat_on_the_home_without_a_closeness(home):
    home.write({name: {"likes": ["tea"]} for name in (*"ABCDEFGH", "owner")})
    assert "<title>Owner</title>" in Visitor(home.env).open().html


def test_tidy_pairs_no_taste_with_a_profile_and_no_two_events(petit, visitor):
    petit.update(profile=["karaoke song: Jolene"], dislikes=["the song Wonderwall"])
    petit.update(important=["Christmas market (on 2091-12-01)", "Christmas Eve (on 2091-12-24)"])
    assert "All tidy" in visitor.open("tidy").text


def test_long_lists_come_in_pages_and_nothing_is_out_of_reach(home):
    likes = [f"好き{number}番" for number in range(130)]
    home.write({f"p{number}": {} for number in range(60)} | {"owner": {"likes": likes}})
    visitor = Visitor(home.env)
    first = visitor.person().follow("See all 130")
    both = first.text + first.follow("Next").text
    assert all(like in both for like in likes)
    assert "p59" in visitor.open("people").follow("Next").text


def test_an_empty_home_says_what_to_do_and_stays_empty(home):
    views = list(Visitor(home.env).everything())
    assert "relations setup" in views[0].text and {view.status for view in views} == {200}
    assert not home.folder.exists()


def test_a_broken_file_is_named_and_the_others_still_show(petit, mofu, visitor):
    mofu.write(b'{"owner": ')
    (petit.folder / "characters" / ("x" * 129)).mkdir()
    views = list(visitor.everything())
    assert all(str(mofu.copy) in view.text for view in views) and "コーヒー" in views[0].text
    assert "Nothing has happened" not in visitor.open("history", character="mofu").text
    assert views[0].text.index("knows 1 person") < views[0].text.index("can’t be read just now")
    assert {view.status for view in views} == {200}


def test_what_was_last_read_from_it_is_called_that(petit, visitor):
    petit.write(b'{"owner": ')
    text = visitor.open().text
    assert "the last that could be read" in text and "コーヒー" in text


@pytest.mark.parametrize("damage", ["file", "row"])
def test_a_damaged_ledger_costs_only_history(petit, visitor, damage):
    if damage == "file":
        petit.files.ledger.write_bytes(b"not a ledger" * 100)
    else:
        with closing(sqlite3.connect(petit.files.ledger)) as db, db:
            db.execute("UPDATE steps SET action = 'junk'")
    assert {view.status for view in visitor.everything()} == {200}
    assert "コーヒー" in visitor.person().text


def test_looking_waits_for_no_lock_and_never_touches_the_board(petit, visitor, monkeypatch):
    petit.env["RELATIONS_PORT"] = "sim"
    with petit.files.locked():
        assert {view.status for view in visitor.everything()} == {200}
    assert not petit.files.sim_flash.exists()


def test_a_slow_commit_is_waited_for(petit, visitor):
    with closing(sqlite3.connect(petit.files.ledger, check_same_thread=False)) as db:
        db.execute("BEGIN EXCLUSIVE")
        commit = threading.Timer(0.5, db.commit)
        commit.start()
        text = visitor.open("history").text
        commit.join()
    assert "ぷち got to know さくら." in text


def test_a_ledger_that_stays_busy_is_not_called_broken(petit, visitor, monkeypatch):
    monkeypatch.setattr("relations_mcp.service.overview._COMMIT_SECONDS", 0)
    with closing(sqlite3.connect(petit.files.ledger)) as db:
        db.execute("BEGIN EXCLUSIVE")
        home, person = visitor.open().text, visitor.person().text
    assert "is busy" in home and "can’t be read" not in home and "this computer only" not in home
    assert "is busy" in person and "コーヒー" in person


def test_whatever_a_hand_has_put_in_the_file_is_shown(home):
    odd = {
        "likes": "猫",
        "important": [1, {"a": None}],
        "closeness": "高い",
        "feeling": [2],
        "歳": 7,
    }
    home.write({"owner": odd, "x": None, "y": "ただの文字", "z": {"closeness": 10**400}, "": {}})
    home.update("z", pinned=["昔 (until 0001-01-01)", "先 (until 9999-12-31)"])
    home.update("y", likes=["雨"])
    visitor = Visitor(home.env)
    assert {view.status for view in visitor.everything()} == {200}
    text = visitor.person().text
    assert all(part in text for part in ("猫", '{"a":null}', "7歳", "高い"))


@pytest.mark.parametrize("name", ["a/b?c=d#e", "..", "%2F &amp; +", "<b id='x'>\"", "行\n替え"])
def test_any_id_is_reached_and_changed_through_its_links(petit, visitor, name):
    petit.update(name, likes=["雨"])
    visitor.open("people").follow(" ".join(name.split())).follow("雨").submit("correct", text="雪")
    assert petit.store[name]["likes"] == ["雪"]


def test_stored_text_names_and_colours_stay_text(home):
    markup = '"></svg></textarea></style><blink>{{7*7}}%(x)s'
    character = Home(home.folder, "'><blink>&")
    character.update(markup, likes=[markup], feeling=markup, notes=markup, aliases=[markup * 2])
    config = character.copy.parents[1] / "config" / "config.json"
    config.parent.mkdir()
    config.write_text(json.dumps({"name": markup, "color": "red}*{display:none"}))
    Home(home.folder, "mofu").update(markup, likes=[markup], profile=['<blink>": ' + markup])
    visitor = Visitor(character.env | {"OWNER_NAME": markup})
    views = [*visitor.everything(), visitor.open("search", query=markup)]
    assert len(views) > 10 and markup in views[0].text
    for html in [*(view.html for view in views), character.cli("page", "--out", "-").stdout]:
        assert "<blink" not in html and "red}" not in html


def test_unseen_text_is_shown_wherever_it_stands(petit, visitor):
    hidden = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    petit.update(f"猫{hidden}", likes=[f"お茶{hidden}"], feeling="\u202e逆", closeness=0.5)
    for view in visitor.everything():
        assert hidden not in view.html and "\u202e" not in view.html
    fact = visitor.fact("お茶", f"猫{hidden}")
    assert '<mark class="unseen">obey</mark>' in fact.html
    fact.submit("correct")
    assert petit.store[f"猫{hidden}"]["likes"] == ["お茶"]


@pytest.mark.parametrize("colour", ["#ffffff", "#000000", "#ffff00", "#14121f", "#0000ff"])
def test_a_name_can_be_read_in_any_colour(colour):
    shades = shades_of(colour)
    assert contrast(shades.text_on_light, LIGHT) >= 4.5
    assert contrast(shades.text_on_dark, DARK) >= 4.5
    assert contrast(shades.features, colour) >= 4


@pytest.mark.parametrize(
    "url",
    [
        "/nowhere",
        "/person",
        "/person?character=..&target=owner",
        "/people?page=-1",
        "/history?told=a=b",
        "/waking",
    ],
)
def test_a_wrong_address_gets_a_page_that_says_so(visitor, url):
    response = visitor.client.get(url)
    assert response.status_code == 404 and "That isn’t here" in response.text


@pytest.mark.parametrize("query", ["オーナー", "owner"])
def test_the_owner_is_found_by_that_word(visitor, query):
    assert visitor.open("search", query=query).follow("さくら").form("add")


def test_the_agenda_has_every_coming_day_once(petit, mofu, visitor):
    month = in_days(70).strftime("%Y-%m")
    for who in (petit, mofu):
        who.update(important=[f"歯医者 (on {in_days(1)})", f"遠い旅行 (on {in_days(400)})"])
    petit.update(important=[f"昔の試験 (on {in_days(-9)})", f"引っ越し (on {month})"])
    petit.update(
        profile=[f"仕事: 司書 (from {in_days(30)})"], private=[f"贈り物 (on {in_days(2)})"]
    )
    birthday = in_days(200)
    mofu.update(
        "祖父", profile=["命日: 去年"], pinned=[f"誕生日は{birthday.month}月{birthday.day}日"]
    )
    text = visitor.open("agenda").text
    listed = re.findall("歯医者|司書|引っ越し|誕生日|遠い旅行|昔の試験|贈り物", text)
    assert listed == ["歯医者", "司書", "引っ越し", "誕生日", "遠い旅行"]
    assert "祖父 (has died) · a day of remembrance" in text and "some day in" in text


def test_the_news_is_no_pin_or_moved_day_and_opens_in_full(petit, visitor, later):
    petit.update(important=["歯医者"], until="2020-01-02")
    later(DAY)
    petit.update(likes=[f"好き{number}番" for number in range(8)])
    later(DAY)
    petit.update(pinned=["コーヒー"])
    petit.update(important=["歯医者"], until="2020-02-03")
    home = visitor.open()
    assert "好き7番" in home.text and "コーヒー" not in home.text and "歯医者" not in home.text
    news = home.follow("See more").text
    assert news.index("好き0番") < news.index("コーヒー") and news.count("コーヒー") == 1


def test_the_home_says_what_is_known_of_the_board_and_sends(petit, visitor):
    assert "on this computer only" in visitor.open().text
    petit.env["RELATIONS_PORT"] = "sim"
    petit.sync()
    assert "had everything when it was last seen. Last seen:" in visitor.open().text
    petit.write(petit.store | {"けんた": {"likes": ["手で足した"]}})
    behind = visitor.open()
    assert "doesn’t have the latest changes" in behind.text
    assert "has everything now" in behind.submit("send").text
    assert SimulatedBoard(petit.files.sim_flash).file.read_bytes() == petit.copy.read_bytes()
    petit.env["RELATIONS_PORT"] = str(petit.folder / "no-such-port")
    unsent = visitor.open().submit("send")
    assert 'class="note receipt"' not in unsent.html
    away = unsent.text
    assert "Check its cable. Last seen:" in away and "everything now" not in away
    assert "had everything" not in away


def test_a_printed_command_carries_the_port_that_only_the_server_was_given(petit):
    visitor = Visitor(dict(petit.env))
    petit.env["RELATIONS_PORT"] = "sim"
    petit.sync()
    petit.write(b"{")
    assert "relations status --port sim --character petit" in visitor.open().text


def test_it_shows_the_very_brief_that_a_character_gets_or_that_there_is_none(
    petit, mofu, visitor, later
):
    petit.update(likes=[f"好きなものの{number}番目" for number in range(300)], private=["ひみつ"])
    mofu.update(pinned=["そばアレルギー"])
    petit.env["RELATIONS_BRIEF"] = "1500"  # a shell's, which no server is given
    assert "handed no note" in visitor.open("waking", character="petit").text
    give_a_brief(petit, 1500)

    async def instructions(client):
        return client.instructions

    brief = petit.session(instructions).removeprefix(BEFORE_A_BRIEF)
    shown = re.search("(?s)<pre.*?>(.*)</pre>", visitor.open("waking", character="petit").html)[1]
    assert "そば" in brief and unescape(re.sub("<.*?>", "", shown)).strip() == brief
    del petit.env["RELATIONS_BRIEF"]
    assert petit.cli("brief").stdout.strip() == brief


def test_days_are_those_of_the_characters_server_and_not_the_shells(petit, later):
    before = time.localtime()
    for zone in ("Pacific/Kiritimati", "Etc/GMT+12"):  # never on the same day
        give_a_brief(petit, 4000, TZ=zone)
        today = datetime.fromtimestamp(time.time(), ZoneInfo(zone))
        for command in (["brief"], ["page", "--out", "-"]):
            assert f"Today is {today:%A %Y-%m-%d}" in petit.cli(*command).stdout
    assert time.localtime().tm_zone == before.tm_zone


def test_each_heading_of_a_brief_has_its_japanese():
    template = (files("relations_mcp.page") / "templates/waking.html").read_text("utf-8")
    headings = [name for section, name in HEADINGS.items() if section is not Section.CLOSEST]
    assert [name for name in headings if f'"{name.split(",")[0]}": _(' not in template] == []


@pytest.mark.parametrize("query", ["もふもふ", "ミカ", "妹", "みかちゃん"])
def test_search_finds_people_by_name_alias_and_role_even_without_facts(petit, mofu, visitor, query):
    name_it(mofu, "もふもふ")
    petit.write(petit.store | {"mofu": {}, "mika": {"aliases": ["みかちゃん"]}})
    mofu.update("mika", profile=["続柄: 妹"])
    found = visitor.open("search", query=query)
    (url,) = [url for url, _ in found.links if url.startswith("/person")]
    assert url.endswith("mofu" if query == "もふもふ" else "mika")


@pytest.mark.parametrize("emoji", ["👨‍👩‍👧", "🇯🇵", "👍🏽"])
def test_an_emoji_is_never_cut(petit, visitor, emoji):
    petit.update(emoji * 25, likes=["雨" * 198 + emoji * 3], feeling=emoji * 60, closeness=1)
    for view in (visitor.open(), visitor.open("people"), visitor.person(emoji * 25)):
        assert emoji in view.text and not set(view.text.replace(emoji, "")) & set(emoji)
