"""How often a question finds a right item: `uv run python -m tests.bench.recall FILE...`.

A file is a JSON list of `{"store": {...}, "questions": [[query, [right items]], ...]}`. A question
is a hit if a right item is among the first ten that `get_relations(query=...)` returns. A file
of changes or of a year, as `changes.py` and `quizzes.py` describe them, gets that measure instead.
"""

import argparse
import json
import tempfile
from pathlib import Path

from tests.support.home import Home, text_of

from .changes import cases_in, change_rows
from .quizzes import quiz_rows


def items_in(reply):
    if "closest" in reply:
        return [item["text"] for item in reply["closest"]]
    values = [value for entry in reply["my_relations"].values() for value in entry.values()]
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def hits(folder, store, questions):
    home = Home(folder)
    home.write(store)

    async def ask(client):
        count = 0
        for query, right in questions:
            reply = json.loads(text_of(await client.call_tool("get_relations", {"query": query})))
            count += any(item in right for item in items_in(reply)[:10])
        return count

    return home.session(ask)


def recall_rows(paths):
    for path in map(Path, paths):
        if "quizzes" in json.loads(path.read_bytes()):
            yield from quiz_rows(path)
            continue
        cases = cases_in(path)
        if "changes" in cases[0]:
            yield from change_rows([path])
            continue
        found = asked = 0
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                found += hits(Path(folder), case["store"], case["questions"])
            asked += len(case["questions"])
        yield (
            f"A right item among the first ten, {path.name}",
            "0.83 in English, 0.93 in Japanese",
            f"{found / asked:.3f} ({found} of {asked})",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    for row in recall_rows(parser.parse_args().files):
        print("|", " | ".join(row), "|")
