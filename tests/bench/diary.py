"""Two characters keep a seeded diary for a year: `uv run python -m tests.bench.diary`.

At each wake-up a character writes down what has happened since the last, through a real MCP client.
Then its reads are held against its file. Neither ever tidies.
"""

import json
import random
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path

import anyio
from mcp import Client

from relations_mcp.server.main import build
from tests.support.home import Home, text_of
from tests.support.stores import item

MOMENTS = 3 * 365
SMALL_BUDGET = 4_000
FIRST_FACTS = [
    "名前はさくら",
    "そばアレルギーがある",
    "誕生日は2月3日",
    "看護師として働いている",
    "妹の名前はひなた",
    "雷がとても苦手",
    "実家は松本にある",
    "左利き",
    "夜勤は火曜と金曜",
    "コーヒーは砂糖なし",
]
PEOPLE = [
    "おばあちゃん",
    "ひなた",
    "たろう",
    "先生",
    "となりの人",
    "配達の人",
    "kuro",
    "ゆき",
    "店長",
]
FEELINGS = [
    "一緒にいると安心する",
    "もっと知りたい",
    "少し心配している",
    "話すと楽しくて時間を忘れる",
]


def year(seed, sibling):
    """What a character learns at each moment: a target, and the arguments of an update."""
    chance = random.Random(seed)
    for moment in range(MOMENTS):
        if moment < len(FIRST_FACTS):
            pins = [FIRST_FACTS[moment]] * (moment < 3)
            yield "owner", {"important": [FIRST_FACTS[moment]], "pinned": pins, "closeness": 0.5}
            continue
        known = ["self", sibling, *PEOPLE[: 1 + moment * len(PEOPLE) // MOMENTS]]
        target = "owner" if chance.random() < 0.6 else chance.choice(known)
        field = chance.choices(["important", "likes", "dislikes", "pinned"], [60, 28, 10, 2])[0]
        learned = {field: [item(seed * 10_000 + moment)], "closeness": round(chance.random(), 2)}
        if chance.random() < 0.3:
            learned["feeling"] = chance.choice(FEELINGS)
        if chance.random() < 0.05:
            learned["notes"] = "。".join(item(moment + line) for line in range(8))
        yield target, learned


def combined(moments):
    updates = {}
    for target, learned in moments:
        update = updates.setdefault(target, {"target_id": target})
        for name, value in learned.items():
            update[name] = update.get(name, []) + value if isinstance(value, list) else value
    return updates.values()


async def wake_up(client, home):
    """Counts this read, and each thing that it should have held and did."""
    small, usual = [
        text_of(await client.call_tool("get_relations", arguments))
        for arguments in ({"budget": SMALL_BUDGET}, {})
    ]
    store = home.store

    def holds_the_headlines(text):
        shown = json.loads(text)["my_relations"]
        return all(
            shown.get(target, {}).get(name) == entry.get(name)
            for target, entry in store.items()
            for name in ("pinned", "closeness")
        )

    facts = json.loads(usual)["my_relations"]["owner"]["important"]
    return Counter(
        reads=1,
        cut="notice" in json.loads(usual),
        small=len(small) <= SMALL_BUDGET and holds_the_headlines(small),
        usual=holds_the_headlines(usual) and facts[:10] == store["owner"]["important"][:10],
    )


def live(folder, moments_per_wake_up=1):
    """The counts over both characters' wake-ups, and the first one's store at the end."""
    homes = [Home(folder, "petit"), Home(folder, "mofu")]
    years = [list(year(1, "mofu")), list(year(2, "petit"))]

    async def run():
        counts = Counter()
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(Client(build(h.env))) for h in homes]
            for start in range(0, MOMENTS, moments_per_wake_up):
                for home, client, moments in zip(homes, clients, years, strict=True):
                    for update in combined(moments[start : start + moments_per_wake_up]):
                        text_of(await client.call_tool("update_relation", update))
                    counts.update(await wake_up(client, home))
        return counts

    return anyio.run(run), homes[0]


def diary_rows(folder):
    counts, home = live(folder / "diary")
    store, reads = home.store, counts["reads"]
    pins = sum(len(entry.get("pinned", [])) for entry in store.values())
    yield (
        "A year's diary: one character's store at the end",
        "",
        f"{home.copy.stat().st_size // 1000} KB, {len(store)} targets, {pins} pins",
    )
    yield (
        f"Wake-ups with every pin and closeness, at a budget of {SMALL_BUDGET:,}",
        "All",
        f"{counts['small']:,} of {reads:,}",
    )
    yield (
        "Wake-ups with those and the owner's first ten facts, at the default budget",
        "All",
        f"{counts['usual']:,} of {reads:,}, of which {counts['cut']:,} were cut",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for row in diary_rows(Path(name)):
            print("|", " | ".join(row), "|")
