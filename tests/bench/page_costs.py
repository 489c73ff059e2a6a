"""What the owner's page costs for three characters, each with a full history."""

import random
import time
from contextlib import closing
from dataclasses import replace
from statistics import median
from unittest.mock import patch

from relations_mcp.model.delta import Delta
from relations_mcp.page.address import Address
from relations_mcp.storage.history import MAX_CHANGES
from relations_mcp.storage.ledger import Ledger
from tests.support.home import Home
from tests.support.page import Visitor
from tests.support.stores import LISTS, sample_store

PAGE_SIZES = (40_000, 400_000)
CHARACTERS = ("petit", "mofu", "kuro")
RUNS = 3
SECONDS_BETWEEN_CHANGES = 3000  # so that history covers about a year


def deltas_leading_to(store):
    """Each item was learned in a change of its own. The rest move a closeness, or a feeling."""
    pick = random.Random(0).choice
    steps = [(t, name) for t, entry in store.items() for name in LISTS for _ in entry[name]]
    targets = ["owner"] * 9 + list(store)  # 70% on the owner, as in the store
    steps += [
        (pick(targets), pick(["closeness", "feeling"])) for _ in range(len(steps), MAX_CHANGES)
    ]
    random.Random(0).shuffle(steps)
    learned = dict.fromkeys(steps, 0)
    for target, name in steps:
        place = learned[target, name]
        learned[target, name] += 1
        if name in LISTS:
            change = {"removed": [], "added": [(place, store[target][name][place])]}
        elif name == "closeness":
            change = {"old": place % 100 / 100, "new": (place + 1) % 100 / 100}
        else:
            change = {"old": f"今日の気持ち {place}", "new": f"今日の気持ち {place + 1}"}
        stamp = {"old": store[target]["updated_at"], "new": store[target]["updated_at"]}
        yield {target: Delta(existed=True, exists=True, fields={name: change, "updated_at": stamp})}


def lived_in(home, size):
    """History is written straight to the ledger: 10,000 real calls would take minutes."""
    store = sample_store(size)
    home.write(store)
    home.read()
    at = time.time() - MAX_CHANGES * SECONDS_BETWEEN_CHANGES
    with closing(Ledger(home.files)) as ledger, patch("time.time", lambda: at):
        for change, deltas in enumerate(deltas_leading_to(store), 1):
            at += SECONDS_BETWEEN_CHANGES
            ledger.history.record(change, deltas, "Claude", None)
        ledger.commit(replace(ledger.state, last_change=MAX_CHANGES))
    home.update(private=["ないしょの話"])


def urls(visitor):
    owner = "character=petit&target=owner"
    fact = next(url for url, _ in visitor.person().links if "field=likes&key=" in url)
    last_page = Address("history").after(dict.fromkeys(CHARACTERS, 12))
    return {
        "home": "/",
        "people": "/people",
        "the owner": f"/person?{owner}",
        "a list": f"/facts?{owner}&field=likes",
        "a fact": fact,
        "erasing": fact.replace("/fact", "/erase"),
        "merging": "/merge?character=petit&target=mofu&other=owner",
        "history": "/history",
        "the oldest history": last_page.url,
        "the owner's history": f"/history?{owner}",
        "a search": "/search?query=コーヒー",
        "a search for the closest": "/search?query=雨の日には何をするのが好きだっけ",
        "tidy": "/tidy",
        "the brief": "/waking?character=petit",
    }


def costs(folder, size):
    """Seconds and bytes, by view. Nothing is cached between requests."""
    for character in CHARACTERS:
        lived_in(Home(folder, character), size)
    visitor = Visitor(Home(folder).env, lang="ja")
    found = {}
    for name, url in urls(visitor).items():
        seconds = []
        for _ in range(RUNS):
            start = time.perf_counter()
            response = visitor.client.get(url)
            seconds.append(time.perf_counter() - start)
        assert response.status_code == 200
        found[name] = median(seconds), len(response.content)
    return found


def page_rows(folder, size):
    found = costs(folder, size)
    slowest = max(found, key=lambda name: found[name][0])
    largest = max(found, key=lambda name: found[name][1])
    yield "The home", "", f"{found['home'][0]:.2f} s"
    yield (
        "The slowest view",
        "0.2 s at 40 KB, 1 s at 400 KB",
        f"{found[slowest][0]:.2f} s, {slowest}",
    )
    yield "The largest view", "300 KB", f"{found[largest][1] // 1000} KB, {largest}"
    start = time.perf_counter()
    html = Home(folder).cli("page", "--out", "-").stdout_bytes
    yield "The exported file", "", f"{time.perf_counter() - start:.1f} s, {len(html) / 1e6:.1f} MB"
