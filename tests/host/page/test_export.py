"""`--out`, and the dashboard's extension, which shows it."""

import importlib.util
import json
import re
import sys
from types import SimpleNamespace

import pytest
from fastapi import FastAPI, HTTPException, Request
from starlette.testclient import TestClient

from relations_mcp.setup.extension import EXTENSION, extension_text
from tests.support.home import SCRIPTS, Home
from tests.support.page import give_a_brief, name_it

GRANTS = {"parent": ["petit", "mofu"], "child": ["petit"], "guest": []}


@pytest.fixture(autouse=True)
def housemate(mofu):
    mofu.update("petit", feeling="もふだけの気持ち", likes=["もふだけの記憶"], closeness=0.5)


def test_the_file_has_every_view_no_form_and_no_link_that_leaves_it(petit, tmp_path):
    long_fact = "長い話" * 100 + "おしまい"
    petit.update(likes=[f"好き{number}番" for number in range(150)], notes=long_fact)
    petit.cli("page", "--out", tmp_path / "page.html", "--lang", "ja")
    html = (tmp_path / "page.html").read_text("utf-8")
    for part in (
        "もふだけの記憶",
        "好き0番",
        "好き149番",
        long_fact,
        "目覚め",
        "親しさの移り変わり",
    ):
        assert part in html
    assert "<form" not in html and "default-src &#39;none&#39;" in html
    anchors = {f"#{name}" for name in re.findall(r' id="([^"]*)"', html)}
    urls = set(re.findall(r' (?:href|src)="(?!data:)([^"]*)"', html))
    assert len(urls) > 20 and urls <= anchors


def test_with_character_it_holds_nothing_of_the_others(petit):
    assert "もふだけ" in petit.cli("page", "--out", "-").stdout
    html = petit.cli("page", "--out", "-", "--character", "petit").stdout
    assert "コーヒー" in html and "もふだけ" not in html and "mofu" not in html


def test_a_mistyped_character_and_a_memory_as_the_file_are_refused(petit, mofu):
    assert "Did you mean 'petit'" in petit.cli("page", "--character", "petti", status=1).stderr
    for path in (petit.copy, petit.files.ledger, mofu.copy):
        refused = petit.cli("page", "--out", path, "--character", "petit", status=1)
        assert "character's memory" in refused.stderr
    assert petit.likes == ["コーヒー"]


@pytest.mark.skipif(sys.platform == "win32", reason="it has no modes")
def test_a_file_with_secrets_is_for_the_owner_alone(petit, tmp_path):
    (tmp_path / "old.html").touch(0o644)
    for path in (tmp_path / "old.html", tmp_path / "new.html"):
        petit.cli("page", "--private", "--out", path)
        assert path.stat().st_mode & 0o777 == 0o600


def test_a_terminal_is_given_no_escape(petit):
    petit.update("猫\x1b[2J", likes=["\x1b]0;題\x07\x9b\r雨"])
    html = petit.cli("page", "--out", "-").stdout_bytes.decode()
    assert "&#27;]0;題" in html and not set(html) & set("\x1b\x07\x9b\r")


def test_the_file_is_the_same_whether_or_not_there_are_secrets(tmp_path, later):
    homes = plain, discreet = Home(tmp_path / "plain"), Home(tmp_path / "discreet")
    for home in homes:
        home.write({"owner": {"likes": ["昔から"]}, "母": {"important": ["海辺の生まれ"]}})
        home.env["RELATIONS_PORT"] = "sim"
        give_a_brief(home, 4000)
    discreet.update(private=["はじめのひみつ"])  # with which its history begins
    later(24 * 3600)
    for home in homes:
        home.update(likes=["雨"])
    discreet.update("ゆい", private=["ひみつ"])
    discreet.update("だれか", private=["ひみつの人 (on 2091-01-01)"])
    later(24 * 3600)
    for home in homes:
        home.update("けん", likes=["星"])
        home.update("ゆい", likes=["海"])
    for target in ("owner", "指輪の人"):
        discreet.update(target, important=["指輪"])
        discreet.update(target, private=["指輪"])
    for number in range(31):
        discreet.update(private=[f"ひみつ{number}"])
    discreet.relations.forget("owner", ["ひみつ1"])
    later(24 * 3600)
    one, other = (
        home.cli("page", "--out", "-", "--lang", "en").stdout for home in (plain, discreet)
    )
    assert "as if there were no private facts" in one and "learned what" in one
    assert one.splitlines() == other.splitlines()


def test_one_characters_file_has_names_in_place_of_ids(petit, mofu):
    name_it(mofu, "もふもふ")
    petit.update("mofu", closeness=0.5)
    html = petit.cli("page", "--out", "-", "--character", "petit").stdout
    assert "<title>もふもふ</title>" in html and not re.search(">(mofu|owner)<", html)


def dashboard(petit, tmp_path, command=(str(SCRIPTS / "relations"),)):
    """A FastAPI app that loads the extension, with the context that the dashboard gives one."""

    def require_user(request: Request):
        if "user" not in request.headers:
            raise HTTPException(401)
        return {"id": request.headers["user"]}

    def require_character(character, user):
        if character not in GRANTS[user["id"]]:
            raise HTTPException(404)

    name, text = EXTENSION, extension_text(command, {})
    (tmp_path / name).write_text(text, "utf-8")
    spec = importlib.util.spec_from_file_location("extension", tmp_path / name)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    app, menu = FastAPI(), []
    context = SimpleNamespace(
        data_dir=petit.folder,
        require_user=require_user,
        require_character=require_character,
        add_nav=lambda label, path, order: menu.append(path),
    )
    module.register(app, context)
    (path,) = menu

    def get(user, **parameters):
        headers = {"Accept-Language": "ja"} | ({"user": user} if user else {})
        return TestClient(app).get(path, params=parameters, headers=headers)

    return get


def test_the_extension_shows_each_user_only_their_characters(petit, mofu, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("RELATIONS_PATH", str(mofu.copy))
    get = dashboard(petit, tmp_path)
    assert get(None).status_code == 401 and get("guest").status_code == 404
    for character in ("mofu", "../characters/mofu", "nobody"):
        assert get("child", character=character).status_code == 404
    own = get("child").text
    assert "好きなもの" in own and "コーヒー" in own and "もふだけ" not in own
    assert 'href="/"' in own and 'href="?lang=ja"' not in own
    chooser = get("parent").text
    assert "ぷち" in chooser and "character=mofu" in chooser
    assert "もふだけの記憶" in get("parent", character="mofu").text


def test_the_extension_goes_by_the_id_in_a_characters_config(petit, tmp_path):
    (petit.copy.parents[1] / "config/config.json").write_text(json.dumps({"id": "another"}))
    assert dashboard(petit, tmp_path)("child", character="petit").status_code == 404


def test_the_extension_says_when_the_command_fails(petit, tmp_path):
    response = dashboard(petit, tmp_path, [sys.executable, "-c", "exit('it\\'s $gone')"])("child")
    assert response.status_code == 502 and "表示できません" in response.text


def test_the_extension_imports_nothing_of_ours():
    modules = re.findall(r"(?m)^(?:from|import) (\w+)", extension_text(["relations"], {}))
    assert set(modules) - sys.stdlib_module_names == {"fastapi"}


def test_a_file_that_cannot_be_written_is_named(petit, tmp_path):
    refused = petit.cli("page", "--out", tmp_path / "nowhere/page.html", status=1)
    assert "Could not open file" in refused.stderr and "page.html" in refused.stderr
