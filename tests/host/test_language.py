import re
from collections import Counter
from importlib.resources import files

import pytest
from babel.messages.extract import extract
from babel.messages.pofile import read_po

from relations_mcp.language import _, preferred, terminal_language

PACKAGE = files("relations_mcp")
PAGE = PACKAGE / "page"


def first_of(message):
    return message if isinstance(message, str) else message[0]


def messages_in_templates():
    for template in (PAGE / "templates").glob("*.html"):
        with template.open("rb") as source:
            found = extract("jinja2.ext:babel_extract", source, options={"silent": "false"})
            yield from (first_of(message) for _, message, _, _ in found)


def messages_in_code():
    for module in PACKAGE.rglob("*.py"):
        if b"_(" in module.read_bytes():
            with module.open("rb") as source:
                yield from (first_of(found[1]) for found in extract("python", source))


def test_no_message_stands_twice():
    text = (PACKAGE / "ja.po").read_text("utf-8")
    messages = re.findall(r'^msgid ((?:".*"\n)+)', text, re.MULTILINE)
    assert [message for message, count in Counter(messages).items() if count > 1] == []


def test_every_message_is_translated_with_its_placeholders_and_none_is_left_over():
    with (PACKAGE / "ja.po").open("rb") as source:
        entries = read_po(source, abort_invalid=True)
    japanese = {first_of(m.id): first_of(m.string) for m in entries if m.id}
    assert set(japanese) == {*messages_in_templates(), *messages_in_code()}
    kept = re.compile(r"%\(\w+\)s|<code>.*?</code>")
    for english, translation in japanese.items():
        assert not translation.isascii(), english
        assert sorted(kept.findall(english)) == sorted(kept.findall(translation))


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


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"LANG": "ja_JP.UTF-8"}, "ja"),
        ({"LANG": "ja_JP.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "ja:en"}, "ja"),
        ({"LANG": "", "LC_MESSAGES": "ja_JP"}, "ja"),
        ({}, "en"),
    ],
)
def test_the_locale_chooses_the_terminals_language(monkeypatch, variables, code):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert terminal_language() == code
    assert _("until %(day)s", day="%s").isascii() == (code == "en")
