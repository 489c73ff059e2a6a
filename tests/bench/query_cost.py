"""What a query costs beside a plain read: `uv run python -m tests.bench.query_cost`.

Medians of interleaved calls to a server on stdio, with no board. Each item was learned in a change
of its own, so that the dates in `closest` come from a history of that length.
"""

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.support.home import Home, text_of
from tests.support.stores import LISTS, sample_store

CALLS = 101
READS = {
    "plain": {},
    "Query that matches in full": {"query": "コーヒー 週末"},
    "Question, with closest": {"query": "雨の日に楽しみにしていることは何？ rainy day walk"},
}


def learn_item_by_item(home, store):
    relations = {target: entry | {name: [] for name in LISTS} for target, entry in store.items()}
    home.write(relations)
    for target, entry in store.items():
        for name in LISTS:
            for item in entry[name]:
                home.update(target, **{name: [item]})


def query_rows(folder, size):
    home = Home(folder / "queries")
    learn_item_by_item(home, sample_store(size))

    async def run(client):
        times = {name: [] for name in READS}
        for _ in range(CALLS):
            for name, arguments in READS.items():
                start = perf_counter()
                result = await client.call_tool("get_relations", arguments)
                times[name].append(perf_counter() - start)
                assert ('"learned_at"' in text_of(result)) == ("closest" in name)
        return {name: median(taken) for name, taken in times.items()}

    seconds = home.session(run, over_stdio=True)
    plain = seconds.pop("plain")
    for name, taken in seconds.items():
        figure = f"{taken / plain:.2f} × {plain * 1000:.3g} ms"
        yield f"{name} / plain read", "≤ 5 × at 40 KB, linear", figure


if __name__ == "__main__":
    for size in (40_000, 400_000):
        with tempfile.TemporaryDirectory() as name:
            for row in query_rows(Path(name), size):
                print(f"| {size // 1000} KB |", " | ".join(row), "|")
