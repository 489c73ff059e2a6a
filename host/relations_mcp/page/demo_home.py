"""A made-up household with half a year behind it, for `relations demo --page`."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..model.update import Update
from ..service.board_access import USUAL_POLICY
from ..service.relations import Relations
from ..settings import Settings

Diary = dict[str, Any]  # as in demo_en.toml

_SERVERS = {
    "mcpServers": {"relations": {"command": "relations-mcp", "env": {"RELATIONS_BRIEF": "4000"}}}
}


def make_demo_home(folder: Path, lang: str) -> dict[str, str]:
    """Returns the variables that lead to it."""
    diary = tomllib.loads(files(__package__).joinpath(f"demo_{lang}.toml").read_text("utf-8"))
    environ = {"PETIT_DATA_DIR": str(folder), "OWNER_NAME": diary["owner"]}
    for character, life in diary["characters"].items():
        config = folder / "characters" / character / "config" / "config.json"
        config.parent.mkdir(parents=True)
        config.write_text(json.dumps({"name": life["name"], "color": life["color"]}))
        config.with_name("autonomous-mcp.json").write_text(json.dumps(_SERVERS))
        settings = Settings.from_environment(environ | {"CHARACTER_ID": character})
        relations = Relations(settings, "Claude", USUAL_POLICY)
        for moment, update in sorted(_updates(life), key=lambda dated: dated[0]):
            # These are real calls, so only the clock can put them in the past.
            with patch("time.time", return_value=moment.timestamp()):
                relations.update(update)
        Relations(replace(settings, port="sim"), "CLI", USUAL_POLICY).sync()
    return environ


def _updates(life: Diary) -> Iterator[tuple[datetime, Update]]:
    for target, courses in life["closeness"].items():
        for days_ago, closeness in courses:
            yield _moment(days_ago, target), Update(target, closeness=closeness)
    for days_ago, target, field, text in life["told"]:
        text = re.sub(r"{(-?\d+)}", lambda days: str(date.today() + timedelta(int(days[1]))), text)
        value: Any = text if field in ("feeling", "notes") else [text]
        yield _moment(days_ago, text), Update(target, **{field: value})


def _moment(days_ago: int, text: str) -> datetime:
    """Some time in the waking hours, which the text picks."""
    morning = datetime.combine(date.today() - timedelta(days_ago), time(8))
    return min(morning + timedelta(minutes=sum(text.encode()) % 780), datetime.now())
