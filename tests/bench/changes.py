"""How often an update points at the item that it outdates: `uv run python -m tests.bench.changes`.

A case is `{"items": [...], "changes": [[new, [old]], ...], "unrelated": [...]}`, and a file holds
one case or a list of them. Each new text is added alone to a store of the items. A change is found
if its old item is among the first three under `similar`. A pointer is needless if an unrelated text
gets one.

The files beside this one were written and labelled by a model, and `recall/terms.py` was made
with them in view. Give the paths of others as arguments.
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.support.home import Home, text_of

OWN_FILES = sorted(Path(__file__).parent.glob("tastes-*.json"))


def similar_in(reply):
    lines = [line for line in reply.split("\n") if line.startswith("similar: ")]
    return [item for line in lines for item in json.loads(line.removeprefix("similar: "))]


def pointed_at(folder, items, new_texts):
    home = Home(folder)
    home.write({"owner": {"important": items}})

    async def add_each(client):
        pointed = {}
        for text in new_texts:
            arguments = {"target_id": "owner", "likes": [text]}
            reply = text_of(await client.call_tool("update_relation", arguments))
            pointed[text] = [item["text"] for item in similar_in(reply)[:3]]
            clear = {"target_id": "owner", "field": "likes"}
            text_of(await client.call_tool("clear_relation_field", clear))
        return pointed

    return home.session(add_each)


def cases_in(path):
    content = json.loads(path.read_bytes())
    return content if isinstance(content, list) else [content]


def change_rows(paths=OWN_FILES):
    for path in map(Path, paths):
        found = []
        needless = []
        for case in cases_in(path):
            new_texts = [new for new, _ in case["changes"]] + case["unrelated"]
            with tempfile.TemporaryDirectory() as folder:
                pointed = pointed_at(Path(folder), case["items"], new_texts)
            found += [bool(set(old) & set(pointed[new])) for new, old in case["changes"]]
            needless += [bool(pointed[text]) for text in case["unrelated"]]
        yield f"An outdated item is pointed at, {path.name}", "at least 0.85", share(found)
        yield f"A pointer is needless, {path.name}", "at most 0.12", share(needless)


def share(outcomes):
    return f"{sum(outcomes) / len(outcomes):.3f} ({sum(outcomes)} of {len(outcomes)})"


if __name__ == "__main__":
    for row in change_rows(sys.argv[1:] or OWN_FILES):
        print("|", " | ".join(row), "|")
