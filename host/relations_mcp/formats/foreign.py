"""Reads what is no relations.json but holds the same kind of memory, for `import`."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..memory.version import Entries
from .parse import Parsed, UnreadableError, checked, decode, parse

_REPLY_KEYS = {"my_relations", "others_relations", "notice", "closest"}
_ONE_PAGE = "only a part of a longer reply; `relations export` saves all of a store"
_KINDS = {"entities": "entity", "relations": "relation"}
_FENCED = re.compile(r"```\w*(\s[^`].*)```", re.DOTALL)
_FIRST_RECORD = re.compile(r'\s*\{.*"type"\s*:\s*"(entity|relation)"')

_Record = tuple[str, Any, Any]  # where it stands, its type, and the record


def parse_any(data: bytes, encoding: str | None) -> Parsed:
    """A relations.json, a saved `get_relations` reply, or the graph of MCP's reference memory
    server: its `memory.jsonl`, or what its `read_graph` returns."""
    text = decode(data, encoding)
    if fenced := _FENCED.fullmatch(text.strip()):  # copied out of a chat
        return parse_any(fenced[1].encode(), None)
    if records := _graph_lines(text):
        return _from_graph(records)
    parsed = parse(data, encoding)
    store = parsed.version.store
    if store.keys() == {"result"} and isinstance(store["result"], str):  # as a client received it
        return parse_any(store["result"].encode(), None)
    if isinstance(store.get("my_relations"), dict) and store.keys() <= _REPLY_KEYS:
        is_part = "offset=" in str(store.get("notice"))
        return Parsed(checked(store["my_relations"]), _ONE_PAGE if is_part else parsed.repair)
    if store and store.keys() <= _KINDS.keys() and all(type(v) is list for v in store.values()):
        return _from_graph(
            (f"{key}[{number}]", _KINDS[key], record)
            for key in store
            for number, record in enumerate(store[key])
        )
    return parsed


def _graph_lines(text: str) -> list[_Record]:
    """Empty unless the first line is a record of the graph."""
    records: list[_Record] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line) if records or _FIRST_RECORD.match(line) else None
        except (ValueError, RecursionError):
            record = None
        kind = record.get("type") if isinstance(record, dict) else None
        if not records and kind not in _KINDS.values():
            break
        records.append((f"line {number}", kind, record))
    return records


def _from_graph(records: Iterable[_Record]) -> Parsed:
    facts: dict[str, dict[str, None]] = {}
    kinds: dict[str, str] = {}
    for place, kind, record in records:
        match kind, record:
            case "entity", {"name": str(name), "observations": list(observations)} if all(
                isinstance(observation, str) for observation in observations
            ):
                facts.setdefault(name, {}).update(dict.fromkeys(observations))
                if record.get("entityType"):
                    kinds[name] = record["entityType"]
            case "relation", {"from": str(name), "to": str(other), "relationType": str(verb)}:
                facts.setdefault(name, {})[f"{name} {verb} {other}"] = None
            case _:
                raise UnreadableError(f"{place}: this is neither an entity nor a relation")
    if any(not name.strip() for name in facts):
        raise UnreadableError("an entity's name is blank")
    store: Entries = {
        name: {"important": [*items]} if items else {} for name, items in facts.items()
    }
    for name, kind in kinds.items():
        store[name]["entityType"] = kind
    return Parsed(checked(store))
