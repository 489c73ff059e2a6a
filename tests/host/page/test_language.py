import re
from importlib.resources import files
from typing import get_args

from relations_mcp.model.errors import Reason
from tests.support.page import Visitor

PAGE = files("relations_mcp.page")


def test_every_refusal_has_a_sentence():
    sentences = (PAGE / "templates" / "_forms.html").read_text("utf-8")
    reasons = set(get_args(Reason)) - {"not-yours"}  # which only Claude is told
    assert [reason for reason in reasons if f'"{reason}": _(' not in sentences] == []


def test_no_english_is_left_on_a_japanese_page(petit):
    petit.update(profile=["仕事: 司書"], important=["旅 (on 2091-03)", "誕生日 (every 03-14)"])
    petit.update(notes="メモ", feeling="すき", pinned=["雨"], until="2020-01-02")
    for view in Visitor(petit.env, lang="ja").everything():
        prose = re.sub(r"(?s)<(style|code|pre)\b.*?</\1>|<[^>]*>", "", view.html)
        assert set(re.findall("[A-Za-z]{2,}", prose)) <= {"English", "Claude"}


def test_the_switch_stays_on_the_view_and_is_remembered(visitor):
    assert "好きなもの" in visitor.person().follow("日本語").text
    assert '<html lang="ja">' in visitor.open().html
