"""What the owner's page costs for three characters, each with a full history."""

import random
import time
from collections import Counter
from statistics import median
from unittest.mock import patch

from relations_mcp.page.address import Address
from relations_mcp.storage.history import MAX_CHANGES
from tests.bench.long_history import write_history
from tests.support.home import Home
from tests.support.page import Visitor, give_a_brief
from tests.support.stores import LISTS, sample_store

PAGE_SIZES = (40_000, 400_000)
CHARACTERS = ("petit", "mofu", "kuro")
RUNS = 3
SECONDS_BETWEEN_CHANGES = 3000  # so that history covers about a year


def stores_leading_to(store):
    """Each item is learned in a change of its own. The rest move a closeness, or a feeling."""
    pick = random.Random(0).choice
    steps = [(t, name) for t, entry in store.items() for name in LISTS for _ in entry[name]]
    targets = ["owner"] * 9 + list(store)  # 70% on the owner, as in the store
    steps += [
        (pick(targets), pick(["closeness", "feeling"])) for _ in range(len(steps), MAX_CHANGES)
    ]
    random.Random(0).shuffle(steps)
    so_far = {t: entry | {name: [] for name in LISTS} for t, entry in store.items()}
    counts = Counter()
    for target, name in steps:
        counts[target, name] += 1
        count = counts[target, name]
        if name in LISTS:
            value = store[target][name][:count]
        else:
            value = count % 100 / 100 if name == "closeness" else f"今日の気持ち {count}"
        so_far = so_far | {target: so_far[target] | {name: value}}
        yield so_far


def lived_in(home, size):
    at = time.time() - MAX_CHANGES * SECONDS_BETWEEN_CHANGES

    def through_the_year():
        nonlocal at
        for store in stores_leading_to(sample_store(size)):
            at += SECONDS_BETWEEN_CHANGES
            yield store

    with patch("time.time", lambda: at):
        home.write({})
        write_history(home, through_the_year())
    home.update(private=["ないしょの話"], profile=["仕事: 司書"], pinned=["誕生日は2月3日"])
    give_a_brief(home, 4000)


def urls(visitor):
    owner = "character=petit&target=owner"
    fact = next(url for url, _ in visitor.person().links if "field=likes&key=" in url)
    last_page = Address("history").earlier(dict.fromkeys(CHARACTERS, 12))
    return {
        "home": "/",
        "people": "/people",
        "the agenda": "/agenda",
        "the news": "/news",
        "the owner": f"/person?{owner}",
        "a list": f"/facts?{owner}&field=likes",
        "a fact": fact,
        "erasing": next(url for url, _ in visitor.visit(fact).links if url.startswith("/erase")),
        "merging": "/merge?character=petit&target=owner",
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
