"""The owner's page as a visitor uses it: by its links and forms, with or without a real browser."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from relations_mcp.page.access import Access, RunToken
from relations_mcp.page.app import application
from relations_mcp.page.looking import Scope

from .home import SCRIPTS

ORIGIN = "http://127.0.0.1:8741"
_ICONS = re.compile(r"(?s)<symbol .*?</symbol>|<svg[^>]*><use [^>]*></svg>")  # most of the tags
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Visitor:
    """Signed in to the app itself, in this process."""

    def __init__(self, environ, *, private=False, character=None, lang="en"):
        self.access = Access("127.0.0.1", 8741, RunToken())
        self.app = application(Scope(environ, character, private), self.access)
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

    def everything(self):
        """Each view that links lead to."""
        waiting, seen = ["/"], {"/"}
        while waiting:
            view = self.visit(waiting.pop())
            yield view
            urls = {url for url, _ in view.links if url.startswith("/") and "lang=" not in url}
            waiting += urls - seen
            seen |= urls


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
            self.forms[-1]["fields"][attributes["name"]] = attributes.get("value", "")

    def handle_endtag(self, tag):
        words = self._open.pop(tag, [])
        if tag == "textarea" and "form" in self._open:
            self.forms[-1]["fields"]["text"] = "".join(words).removeprefix("\n")

    def handle_data(self, data):
        if "style" not in self._open:
            for words in (self._words, *self._open.values()):
                words.append(data)


def _is_sent(attributes):
    return attributes.get("type") != "radio" or "checked" in attributes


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
