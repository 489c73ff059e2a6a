"""The main jobs in a real Chromium, against a real `relations page`, with JavaScript off."""

import os
import re

import pytest
from playwright.sync_api import expect

from relations_mcp.language import language
from tests.support.page import chromium, served

SECRET = "暗証番号は4649"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    """Opens one. In the end the console, where a browser reports a broken policy, must be empty."""
    contexts, complaints = [], []

    def open_tab(url, width=390, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 844}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.goto(url)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert [text for text in complaints if "status of 422" not in text] == []


def check_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_the_main_jobs_on_a_phone_in_japanese(petit, mofu, tab):
    petit.update(important=[SECRET, "x" * 300])
    for name in ("田中さん", "田中"):
        petit.update(name, likes=[f"{name}の将棋"], closeness=0.3)
    mofu.update(closeness=0.5)
    mofu.update("W" * 128, closeness=1, feeling="とても長い気持ち" * 30)
    _ = language("ja").translations.gettext

    def go_by(control):
        with page.expect_navigation():
            control.first.click()
        check_fits(page)

    def press(role, name):
        go_by(page.get_by_role(role, name=name))

    def check_done(sentence):
        expect(page.get_by_role("status")).to_contain_text(_(sentence))

    with served("page", "--listen", "127.0.0.1:0", env=petit.process_env) as link:
        page = tab(link, locale="ja", java_script_enabled=False)
        check_fits(page)
        go_by(page.locator(".orbit a", has_text="さくら").locator(".letter"))
        expect(page.get_by_role("img", name=re.compile("ぷち: 0.80"))).to_be_visible()

        page.locator("summary").first.click()
        page.get_by_label(_("What to remember")).fill("　")
        press("button", _("Remember it"))
        expect(page.locator("form").get_by_role("alert")).to_be_in_viewport()
        page.get_by_label(_("What to remember")).fill("雨の音")
        expect(page.locator("[name=topic]")).to_be_hidden()
        page.get_by_label(_("Profile"), exact=True).check()
        expect(page.locator("[name=topic]")).to_be_visible()
        page.get_by_label(_("Likes"), exact=True).check()
        press("button", _("Remember it"))
        check_done("Remembered.")

        press("link", "雨の音")
        page.get_by_label(_("Correct it")).fill("雪の朝")
        page.locator(".days summary").click()
        page.get_by_label(_("Its day"), exact=True).fill("2091-03-02")
        with page.expect_navigation():
            page.get_by_role("button", name=_("Save the correction")).dblclick()
        check_done("Corrected.")
        assert petit.likes[-1] == mofu.likes[-1] == "雪の朝 (on 2091-03-02)"
        press("button", _("Undo"))
        assert petit.likes == ["コーヒー", "雨の音"] and mofu.likes == ["雨の音"]

        press("link", SECRET)
        press("link", _("Erase for good…"))
        press("button", _("Erase for good"))
        check_done("Erased for good, from history too.")

        press("link", _("Tidy"))
        press("link", _("Merge…"))
        go_by(page.locator("form .main"))
        check_done("Merged into one person.")

        press("link", _("History"))
        expect(page.locator("main")).to_contain_text(_("from this page"))
        expect(page.locator("main")).not_to_contain_text(SECRET)

        go_by(page.locator(".switch"))  # the other language has to fit this width too
        for url in ("/people", "target=owner", "/agenda", "/"):
            go_by(page.locator(f'a[href$="{url}"]:visible >> nth=-1'))


def test_the_demo_on_a_desktop_by_keyboard_alone_and_in_the_dark(tab, tmp_path):
    with served(
        "demo", "--page", "--lang", "en", env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as link:
        page = tab(link, 1280, locale="ja", java_script_enabled=False, color_scheme="dark")
        expect(page.locator("body")).to_have_css("background-color", "rgb(20, 18, 31)")
        expect(page.locator("main")).to_contain_text("Last seen")

        def enter_on(text):
            for _ in range(40):
                page.keyboard.press("Tab")
                if text in page.evaluate("document.activeElement.textContent"):
                    break
            with page.expect_navigation():
                page.keyboard.press("Enter")

        enter_on("Search")
        expect(page.get_by_role("searchbox")).to_be_focused()
        with page.expect_navigation():
            page.keyboard.type("walks\n")
        enter_on("Walks after dark")
        enter_on("Pin")
        expect(page.get_by_role("status")).to_contain_text("Pinned.")
        expect(page.locator(".topics")).to_contain_text("Library by the station")
        assert len(page.locator(".course").first.get_attribute("points").split()) > 8


@pytest.mark.parametrize("has_script", [True, False])
def test_the_exported_file_is_browsed_and_searched_with_no_server(petit, tab, tmp_path, has_script):
    petit.update(dislikes=["<b>雷</b>"], notes="長" * 300 + "おしまい", profile=["仕事: 司書"])
    petit.update("けん", likes=[f"星{number}番" for number in range(201)])
    petit.write(petit.store | {"みか": {"aliases": ["Mika"]}})
    petit.cli("page", "--out", tmp_path / "page.html", "--lang", "en")
    page = tab((tmp_path / "page.html").as_uri(), java_script_enabled=has_script)
    expect(page.get_by_role("heading", level=1)).to_have_text("What the household remembers")
    page.get_by_role("link", name="People").click()
    page.get_by_role("link", name="さくら").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("さくら")
    check_fits(page)
    page.get_by_role("link", name="Search").click()
    if has_script:
        for words, found in (("こーひー", "コーヒー"), ("おしまい", "長長"), ("mika", "みか")):
            page.get_by_role("searchbox").fill(words)
            expect(page.locator("#found li")).to_have_text([re.compile(found)])
            expect(page.locator("#found .stopped")).to_be_hidden()
        page.get_by_role("searchbox").fill("司書")
        expect(page.locator("#found li")).to_contain_text(["仕事: 司書"])
        page.get_by_role("searchbox").fill("星")
        expect(page.locator("#found .stopped")).to_be_visible()
        page.get_by_role("searchbox").fill("雷")
    expect(page.get_by_text("<b>雷</b>").filter(visible=True)).to_have_count(1)
