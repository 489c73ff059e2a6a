"""Tells which kind of file `import` was given, and reads the memory in it."""

import re
from collections.abc import Iterable
from typing import Any

from ..model.store import LISTS, STAMP, Entries
from . import graph
from .parse import Parsed, UnreadableError, checked, decode, load, not_an_object

_FILES_WE_TAKE = (
    "`relations import` takes a relations.json, a saved reply of get_relations, or the "
    "memory.jsonl of MCP's reference memory server"
)
_TEXT_FIELDS = (*LISTS, "feeling", "notes", graph.ENTITY_TYPE)
_BESIDE_THE_STORES = {"notice", "closest", "today", "learned", "no_longer_so", "died"}
_REPLY_KEYS = {"my_relations", "others_relations", *_BESIDE_THE_STORES}
_ONE_PAGE = "only a part of a longer reply; `relations export PATH` saves all of a store"
_FENCED = re.compile(r"```\w*(\s[^`].*)```", re.DOTALL)
_MOST_SKIPPED_NAMED = 20


def parse_any(data: bytes, encoding: str | None, takes_any_keys: bool = False) -> Parsed:
    """A relations.json, a saved `get_relations` reply, or a memory server's graph. Other JSON
    would make people of its keys, so it is refused, unless `takes_any_keys`."""
    text = decode(data, encoding)
    if fenced := _FENCED.fullmatch(text.strip()):  # copied out of a chat
        return parse_any(_encoded(fenced[1]), None, takes_any_keys)
    try:
        document = load(text)
    except UnreadableError:
        if not graph.is_in_lines(text):
            raise
        return _from_graph(graph.rows_in_lines(text), None)
    if (rows := graph.rows_in(document.value)) is not None:
        return _from_graph(rows, document.repair)
    if not isinstance(document.value, dict):
        raise UnreadableError(f"{not_an_object(text, document.value)}. {_FILES_WE_TAKE}")
    store = document.value
    if store.keys() == {"result"} and isinstance(store["result"], str):  # as a client received it
        return parse_any(_encoded(store["result"]), None, takes_any_keys)
    if isinstance(store.get("my_relations"), dict) and store.keys() <= _REPLY_KEYS:
        is_part = "offset=" in str(store.get("notice"))
        return Parsed(checked(store["my_relations"]), _ONE_PAGE if is_part else document.repair)
    version = checked(store)
    if not takes_any_keys and not _holds_entries(store):
        raise UnreadableError(
            "nothing in it looks like an entry, which has likes, notes, closeness or the like. "
            f"{_FILES_WE_TAKE}"
        )
    return Parsed(version, document.repair)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # reading it back names the fault


def _holds_entries(store: Entries) -> bool:
    """A store in which nothing is known of anybody yet counts too. Many files have an `updated_at`
    somewhere, so that counts only if everything in the file could be an entry."""
    entries = [value for value in store.values() if isinstance(value, dict)]
    if any(map(_has_a_field, entries)):
        return True
    return len(entries) == len(store) and all(STAMP in entry or not entry for entry in entries)


def _has_a_field(entry: dict[str, Any]) -> bool:
    """Not a post's `"likes": 12`, or a repository's `"private": true`."""
    return "closeness" in entry or any(_is_text(entry.get(field)) for field in _TEXT_FIELDS)


def _is_text(value: Any) -> bool:
    if isinstance(value, list):
        return not value or any(isinstance(item, str) for item in value)
    return isinstance(value, str)


def _from_graph(rows: Iterable[graph.Row], repair: str | None) -> Parsed:
    store, skipped = graph.graph_of(rows)
    if not skipped:
        return Parsed(checked(store), repair)
    named = ", ".join(skipped[:_MOST_SKIPPED_NAMED])
    if len(skipped) > _MOST_SKIPPED_NAMED:
        named += f" and {len(skipped) - _MOST_SKIPPED_NAMED} more"
    if not store:
        raise UnreadableError(f"it holds no entity or relation, only {named}. {_FILES_WE_TAKE}")
    return Parsed(checked(store), f"parts that were skipped: {named}")
