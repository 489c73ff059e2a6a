"""The owner's page as a visitor uses it: by its links and forms, with or without a real browser."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from relations_mcp.cli.page_command import scope_of
from relations_mcp.model.audience import Audience
from relations_mcp.page.access import Access, RunToken
from relations_mcp.page.app import application

from .home import SCRIPTS

ORIGIN = "http://127.0.0.1:8741"
_ICONS = re.compile(r"(?s)<symbol .*?</symbol>|<svg[^>]*><use [^>]*></svg>")  # most of the tags
_REPEATED = ("seen", "going_too", "made", "who")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def name_it(home, name):
    _configure(home, "config.json", {"name": name, "color": "#ffd07a"})


def give_a_brief(home, size, **variables):
    entry = {"command": "relations-mcp", "env": {"RELATIONS_BRIEF": str(size), **variables}}
    _configure(home, "autonomous-mcp.json", {"mcpServers": {"relations": entry}})


def _configure(home, name, content):
    path = home.copy.parents[1] / "config" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


class Visitor:
    """Signed in to the app itself, in this process."""

    def __init__(self, environ, *, private=False, character=None, lang="en"):
        self.access = Access("127.0.0.1", 8741, RunToken())
        scope = scope_of(environ, Audience.owner(asks_for_private=private), character)
        self.app = application(scope, self.access)
        self.client = TestClient(self.app, ORIGIN, headers={"Accept-Language": lang})
        self.client.get(self.access.link, follow_redirects=False)

    def open(self, view="", **parameters):
        return View(self, self.client.get(f"/{view}", params=parameters))

    def visit(self, url):
        return View(self, self.client.get(url))

    def post(self, url, fields):
        return View(self, self.client.post(url, data=fields, headers={"Origin": ORIGIN}))

    def person(self, target="owner", character="petit"):
        return self.open("person", character=character, target=target)

    def fact(self, text, target="owner", character="petit"):
        return self.person(target, character).follow(text)

    def undoing(self, number=0, **parameters):
        """The question before that change of a history is undone, counted from the newest."""
        return self.open("history", **parameters).follow("Undo…", number)

    def everything(self, most=3):
        """The views that links lead to, up to so many of each kind."""
        waiting, seen, kinds = ["/"], {"/"}, Counter()
        while waiting:
            view = self.visit(waiting.pop(0))
            yield view
            for url, _ in view.links:
                kind = url.partition("?")[0]
                if url[0] == "/" and "lang=" not in url and url not in seen and kinds[kind] < most:
                    kinds[kind] += 1
                    seen.add(url)
                    waiting.append(url)


class View(HTMLParser):
    def __init__(self, visitor, response):
        super().__init__()
        self.visitor, self.response = visitor, response
        self.status, self.html = response.status_code, response.text
        self.links, self.forms, self.tags = [], [], set()
        self._words, self._open = [], {}
        self.feed(_ICONS.sub("", self.html))
        self.text = _joined(self._words)

    def follow(self, text, number=0):
        urls = [url for url, words in self.links if text in _joined(words)]
        return self.visitor.visit(urls[number])

    def form(self, action, number=0):
        return [form for form in self.forms if form["fields"].get("action") == action][number]

    def submit(self, action, number=0, **typed):
        form = self.form(action, number)
        return self.visitor.post(form["url"], form["fields"] | typed)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.add(tag)
        self._open[tag] = words = []
        if tag == "a":
            self.links.append((attributes["href"], words))
        elif tag == "form":
            self.forms.append({"url": attributes["action"], "fields": {}, "words": words})
        elif tag == "input" and "form" in self._open and _is_sent(attributes):
            name, value = attributes["name"], attributes.get("value", "")
            fields = self.forms[-1]["fields"]
            fields[name] = [*fields.get(name, []), value] if name in _REPEATED else value

    def handle_endtag(self, tag):
        words = self._open.pop(tag, [])
        if tag == "textarea" and "form" in self._open:
            self.forms[-1]["fields"]["text"] = "".join(words).removeprefix("\n")

    def handle_data(self, data):
        if "style" not in self._open:
            for words in (self._words, *self._open.values()):
                words.append(data)


def _is_sent(attributes):
    return attributes.get("type") not in ("radio", "checkbox") or "checked" in attributes


def _joined(words):
    return " ".join("".join(words).split())


@contextmanager
def served(*words, env):
    """The link that a real `relations` process prints."""
    command = [SCRIPTS / "relations", *words]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def chromium():
    names = os.environ.get("CHROMIUM", ""), "chromium-headless-shell", "chromium"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        stop = pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip
        stop("needs Chromium: install it with a Japanese font, or set CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_OFFLINE)
        yield browser
        browser.close()
