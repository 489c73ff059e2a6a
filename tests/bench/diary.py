"""Two characters keep a seeded diary for a year: `uv run python -m tests.bench.diary`.

The clock moves with it. Every second day a character wakes and writes down what has happened,
through a real MCP client. The next day its reads are held against what it was told.
Neither ever tidies.
"""

import json
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from datetime import date, datetime
from pathlib import Path
from unittest.mock import patch

import anyio
from mcp import Client

from relations_mcp.server.main import build
from tests.support.briefs import items_in
from tests.support.home import Home, text_of

from .seeded_year import MOMENTS, MOMENTS_A_DAY, Year, time_of

SMALL_BUDGET = 4_000
BRIEF_SIZE = 4_000
DENSITY_BUDGETS = (2_000, 4_000, 20_000)
WAKE_UPS_BETWEEN_DENSITIES = 7
FORMS = {"brief": f"a brief of {BRIEF_SIZE:,}", "json": f"JSON of {SMALL_BUDGET:,}"}
FACT_LISTS = ("pinned", "important", "likes", "dislikes", "private")
_A_DAY = 24 * 3600


def combined(moments):
    """One update for each target. A plan's `until` is for its own item alone."""
    updates = {}
    for target, learned in moments:
        update = updates.setdefault((target, learned.get("until")), {"target_id": target})
        for name, value in learned.items():
            update[name] = update.get(name, []) + value if isinstance(value, list) else value
    return updates.values()


def items_in_json(text):
    """Each own item with the day that the reply gives it, as `items_in` does for a brief."""
    reply = json.loads(text)
    return {
        item: reply.get("learned", {}).get(target, {}).get(item)
        for target, entry in reply["my_relations"].items()
        for name in FACT_LISTS
        for item in entry.get(name, [])
    }


def judged(form, shown, year, told_on):
    """Counts what a waking read should have held, and what it lacked."""
    today = date.fromtimestamp(time.time())
    counts = Counter()
    for item in year.day_bound & shown.keys():
        if told_on[item] < today:
            counts[form, "day-bound"] += 1
            counts[form, "undated"] += shown[item] != told_on[item].isoformat()
    for item, last_day in year.plans.items():
        if item in told_on and -3 <= (last_day - today).days <= 7:
            counts[form, "near"] += 1
            counts[form, "missed"] += f"{item} (until {last_day})" not in shown
    for versions in year.changing:
        told = [item for item in versions if item in told_on]
        for outdated in shown.keys() & told[:-1]:
            counts[form, "outdated"] += 1
            counts[form, "uncorrected"] += not shown.keys() & told[told.index(outdated) + 1 :]
    return counts


async def read(client, **arguments):
    return text_of(await client.call_tool("get_relations", arguments))


async def wake_up(client, home, year, told_on):
    small = await read(client, budget=SMALL_BUDGET)
    usual = await read(client)
    instructions = build(home.env | {"RELATIONS_BRIEF": str(BRIEF_SIZE)}).instructions
    assert len(instructions) <= BRIEF_SIZE and len(small) <= SMALL_BUDGET
    store = home.store

    def holds_the_headlines(text):
        shown = json.loads(text)["my_relations"]
        return all(
            shown.get(target, {}).get(name) == entry.get(name)
            for target, entry in store.items()
            for name in ("pinned", "closeness")
        )

    counts = Counter(
        reads=1,
        cut="notice" in json.loads(usual),
        small=holds_the_headlines(small),
        usual=holds_the_headlines(usual),
    )
    counts.update(judged("json", items_in_json(small), year, told_on))
    counts.update(judged("brief", items_in(instructions), year, told_on))
    return counts


async def densities(client):
    counts = Counter()
    for budget in DENSITY_BUDGETS:
        in_brief = len(items_in(await read(client, budget=budget, brief=True)))
        in_json = len(items_in_json(await read(client, budget=budget)))
        counts[budget, "brief"] += in_brief
        counts[budget, "json"] += in_json
    return counts


def live(folder, days_per_wake_up):
    """The counts over both characters' wake-ups, and the first one's home at the end."""
    homes = [Home(folder, "petit"), Home(folder, "mofu")]
    years = [Year(1, "mofu"), Year(2, "petit")]
    days_told = [{}, {}]
    step = days_per_wake_up * MOMENTS_A_DAY

    async def run(clock):
        counts = Counter()
        async with AsyncExitStack() as stack:
            clients = [await stack.enter_async_context(Client(build(h.env))) for h in homes]
            for number, start in enumerate(range(0, MOMENTS, step)):
                clock.return_value = time_of(min(start + step, MOMENTS) - 1)
                today = datetime.fromtimestamp(clock.return_value).date()
                for client, year, told_on in zip(clients, years, days_told, strict=True):
                    for update in combined(year.moments[start : start + step]):
                        text_of(await client.call_tool("update_relation", update))
                        items = [item for name in FACT_LISTS for item in update.get(name, [])]
                        told_on |= dict.fromkeys(items, today)
                clock.return_value += _A_DAY
                for home, client, year, told_on in zip(
                    homes, clients, years, days_told, strict=True
                ):
                    counts.update(await wake_up(client, home, year, told_on))
                    if number % WAKE_UPS_BETWEEN_DENSITIES == 0:
                        counts.update(await densities(client))
        return counts

    with patch("time.time", return_value=time_of(0)) as clock:
        return anyio.run(run, clock), homes[0]


def diary_rows(folder):
    counts, home = live(folder / "diary", days_per_wake_up=2)
    store = home.store
    reads = counts["reads"]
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
        "The same at the default budget",
        "All",
        f"{counts['usual']:,} of {reads:,}, of which {counts['cut']:,} were cut",
    )
    for what, target, lacking, of in (
        ("Day-bound facts shown without their day", "0", "undated", "day-bound"),
        ("Near plans missed", "0", "missed", "near"),
        ("Outdated facts shown without a correction", "", "uncorrected", "outdated"),
    ):
        for form, name in FORMS.items():
            yield f"{what}, in {name}", target, f"{counts[form, lacking]:,} of {counts[form, of]:,}"
    for budget in DENSITY_BUDGETS:
        ratio = counts[budget, "brief"] / counts[budget, "json"]
        yield f"Items in a brief of {budget:,}, against JSON", "", f"{ratio:.2f} ×"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for row in diary_rows(Path(name)):
            print("|", " | ".join(row), "|")
