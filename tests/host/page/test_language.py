import re
from importlib.resources import files
from typing import get_args

import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po

from relations_mcp.model.errors import Reason
from relations_mcp.page.language import preferred
from tests.support.page import Visitor

PAGE = files("relations_mcp.page")


def first_of(message):
    return message if isinstance(message, str) else message[0]


def messages_in_templates():
    for template in (PAGE / "templates").glob("*.html"):
        with template.open("rb") as source:
            found = extract("jinja2.ext:babel_extract", source, options={"silent": "false"})
            yield from (first_of(message) for _, message, _, _ in found)


def test_every_message_is_translated_with_its_placeholders_and_none_is_left_over():
    with (PAGE / "ja.po").open("rb") as source:
        japanese = {first_of(m.id): first_of(m.string) for m in read_po(source) if m.id}
    assert set(japanese) == set(messages_in_templates())
    kept = re.compile(r"%\(\w+\)s|<code>.*?</code>")
    for english, translation in japanese.items():
        assert not translation.isascii(), english
        assert sorted(kept.findall(english)) == sorted(kept.findall(translation))


def test_every_refusal_has_a_sentence():
    sentences = (PAGE / "templates" / "_forms.html").read_text("utf-8")
    assert [reason for reason in get_args(Reason) if f'"{reason}": _(' not in sentences] == []


def test_no_english_is_left_on_a_japanese_page(petit):
    petit.update(notes="メモ", feeling="すき", pinned=["雨"], until="2020-01-02")
    for view in Visitor(petit.env, lang="ja").everything():
        prose = re.sub(r"(?s)<(style|code|pre)\b.*?</\1>|<[^>]*>", "", view.html)
        assert set(re.findall("[A-Za-z]{2,}", prose)) <= {"English", "Claude"}


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("ja-JP,ja;q=0.9,en;q=0.8", "ja"),
        ("en-US,en;q=0.9,ja;q=0.8", "en"),
        ("fr, en;q=0.2, JA;q=0.5", "ja"),
        ("ja;q=0", "en"),
        ("jam", "en"),
        ("", "en"),
    ],
)
def test_the_browser_chooses_the_language(header, code):
    assert preferred(header) == code


def test_the_switch_stays_on_the_view_and_is_remembered(visitor):
    assert "好きなもの" in visitor.person().follow("日本語").text
    assert '<html lang="ja">' in visitor.open().html
