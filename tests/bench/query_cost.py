"""What a query costs beside a plain read: `uv run python -m tests.bench.query_cost`.

Medians of interleaved calls to a server on stdio, with no board. The dates in `closest` come from
history, so it is measured twice: with the 700 or so changes that taught the items, and with 10,000.
"""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from relations_mcp.storage.history import MAX_CHANGES
from relations_mcp.storage.snapshot import snapshot
from tests.support.home import Home, text_of
from tests.support.stores import LISTS, sample_store

from .long_history import write_history
from .timings import shown

CALLS = 41
GLANCES = 7
LEARNING_CHANGES = 800
READS = {
    "plain": {},
    "A search": {"query": "コーヒー 週末"},
    "A question": {"query": "雨の日に楽しみにしていることは何？ rainy day walk"},
}


def learn(home, store):
    home.write({target: entry | {name: [] for name in LISTS} for target, entry in store.items()})
    lists = [(target, name, entry[name]) for target, entry in store.items() for name in LISTS]
    step = 1 + sum(len(items) for _, _, items in lists) // LEARNING_CHANGES
    for target, name, items in lists:
        for start in range(0, len(items), step):
            home.update(target, **{name: items[start : start + step]})


def fill_history(home):
    """With changes of feeling."""
    store = home.store
    feelings = [store | {"owner": store["owner"] | {"feeling": "眠い"}}, store]
    missing = MAX_CHANGES - home.history()[0]["change_id"]
    write_history(home, (feelings[count % 2] for count in range(missing)))


def query_rows(folder, size):
    home = Home(folder / "queries")
    learn(home, sample_store(size))
    yield from compared(home, "")
    fill_history(home)
    yield from compared(home, " in a full history")
    yield "The day of every item in a full history", "", dating_everything(home)


def dating_everything(home):
    """As the owner's page does."""
    times = []
    for _ in range(GLANCES):
        start = perf_counter()
        with snapshot(home.files) as seen:
            days = [
                seen.facts.of(target, name, item)
                for target, entry in seen.store.items()
                for name in LISTS
                for item in entry[name]
            ]
        times.append(perf_counter() - start)
        assert all(days)
    return f"{median(times) * 1000:.0f} ms"


def compared(home, condition):
    async def run(client):
        times = {name: [] for name in READS}
        for _ in range(CALLS):
            for name, arguments in READS.items():
                start = perf_counter()
                result = await client.call_tool("get_relations", arguments)
                times[name].append(perf_counter() - start)
                assert ('"learned_at"' in text_of(result)) == (name == "A question")
        return {name: median(taken) for name, taken in times.items()}

    seconds = home.session(run, over_stdio=True)
    plain = seconds.pop("plain")
    for name, taken in seconds.items():
        yield f"{name}{condition}, against a plain read", "5 × at 40 KB", shown(taken, plain)


if __name__ == "__main__":
    for size in (40_000, 400_000):
        with tempfile.TemporaryDirectory() as name:
            for row in query_rows(Path(name), size):
                print(f"| {size // 1000} KB |", " | ".join(row), "|")
