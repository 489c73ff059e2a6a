"""What a character has in front of it through a year: `uv run python -m tests.bench.quizzes FILE`.

The file is `{"owner_name": …, "calls": {name: [call, …]}, "quizzes": [quiz, …]}`. Each list of
calls is replayed through real MCP clients, each call on its `day` as the character `to`. On a
quiz's `day`, before that day's calls, the character `to` gets its brief, and the recall for the
message `says`. The quiz is known if one of its `keys`, which are patterns, is found there, and
false if only one of `stale` is. That measures what reaches the character, and not what it answers.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import anyio
from mcp import Client

from relations_mcp.server.instructions import brief_in
from relations_mcp.server.main import build
from tests.support.home import Home, text_of

BRIEF_SIZE = 4_000
KINDS = {"now": "what is true now", "day": "days", "detail": "details"}
TARGETS = {
    ("planned", "the brief"): "16, 10, 10; none false",
    ("planned", "the brief and the recall"): "12 details",
    ("released", "the brief"): "28 in all; 2 false",
    ("released", "the brief and the recall"): "34 in all",
}
# Today's line, the days and months that head facts, and the day after a fact.
_ONLY_DATES = re.compile(
    r"^Today is .*|^(?:before )?\d{4}-\d\d(?:-\d\d)?$| \[said [^\]]*\]", re.MULTILINE
)


class Asked(NamedTuple):
    quiz: dict
    brief: str
    recall: str


def replayed(folder, year, calls):
    """What stood before the character at each quiz."""
    steps = [(quiz["day"], 0, quiz) for quiz in year["quizzes"]]
    steps += [(call["day"], 1, call) for call in calls]
    steps.sort(key=lambda step: step[:2])
    settings = {"OWNER_NAME": year["owner_name"], "RELATIONS_BRIEF": str(BRIEF_SIZE)}
    envs = {step["to"]: Home(folder, step["to"]).env | settings for _, _, step in steps}

    async def run(clock):
        asked = []
        async with AsyncExitStack() as stack:
            clients = {c: await stack.enter_async_context(Client(build(envs[c]))) for c in envs}
            for number, (day, is_call, step) in enumerate(steps):
                clock.return_value = datetime.fromisoformat(f"{day}T09:00").timestamp() + number
                client = clients[step["to"]]
                if is_call:  # a refused call stores nothing, as in life
                    await client.call_tool(step["tool"], step["arguments"])
                    continue
                brief = brief_in(build(envs[step["to"]]).instructions)
                message = {"message": step["says"], "conversation": f"quiz {number}"}
                result = await client.call_tool("get_relations", message)
                asked.append(Asked(step, brief, "" if result.is_error else text_of(result)))
        return asked

    with patch("time.time", return_value=0) as clock:
        return anyio.run(run, clock)


def verdict(quiz, text):
    text = _ONLY_DATES.sub("", text)
    if any(re.search(key, text, re.IGNORECASE) for key in quiz["keys"]):
        return "known"
    return (
        "false" if any(re.search(key, text, re.IGNORECASE) for key in quiz["stale"]) else "missed"
    )


def figure(quizzes, verdicts):
    known = Counter(q["kind"] for q, v in zip(quizzes, verdicts, strict=True) if v == "known")
    asked = Counter(quiz["kind"] for quiz in quizzes)
    kinds = ", ".join(f"{KINDS.get(kind, kind)} {known[kind]} of {asked[kind]}" for kind in asked)
    return f"{known.total()} of {len(quizzes)}: {kinds}; {verdicts.count('false')} false"


def quiz_rows(path, report=lambda name, asked: None):
    year = json.loads(Path(path).read_bytes())
    for name, calls in year["calls"].items():
        with tempfile.TemporaryDirectory() as folder:
            asked = replayed(Path(folder), year, calls)
        report(name, asked)
        quizzes = [one.quiz for one in asked]
        for given, texts in {
            "the brief": [one.brief for one in asked],
            "the brief and the recall": [f"{one.brief}\n{one.recall}" for one in asked],
        }.items():
            yield (
                f"Known from {given}, with the `{name}` calls of {Path(path).name}",
                TARGETS.get((name, given), ""),
                figure(quizzes, list(map(verdict, quizzes, texts))),
            )


def print_all(name, asked):
    for quiz, brief, recall in asked:
        verdicts = f"{verdict(quiz, brief)}, then {verdict(quiz, brief + recall)}"
        print(f"===== {name} {quiz['day']} {quiz['to']} {quiz['keys']}: {verdicts}")
        print(f"{brief}\n----- {quiz['says']}\n{recall}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--show", action="store_true", help="also print each brief and recall")
    options = parser.parse_args()
    for row in quiz_rows(options.file, *[print_all] * options.show):
        print("|", " | ".join(row), "|")
