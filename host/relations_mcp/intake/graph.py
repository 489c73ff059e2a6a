"""The graph of MCP's reference memory server, and of its forks, which each spell it their way.

A row is an entity or a relation. Whatever else stands among the rows is skipped and reported. A
row that can't be understood refuses the file, because it may hold a memory.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from ..model.store import Entries
from ..model.text import clip
from .parse import UnreadableError, load

Kind = Literal["entity", "relation"]

ENTITY_TYPE = "entityType"

_LINE = re.compile(r"^.*$", re.MULTILINE)
_COMMENT = re.compile(r"#|//|/\*.*\*/$")
_LINES_TO_TELL_BY = 10
_MOST_SKIPPED = 10_000
_SECTIONS: dict[str, Kind] = {"entities": "entity", "relations": "relation"}
# The reference server's name for each part of a row, and then the forks'.
_TYPE = ("type", "_type")
_ENTITY_TYPE = (ENTITY_TYPE, "entity_type")
_FROM = ("from", "from_entity")
_TO = ("to", "to_entity")
_RELATION_TYPE = ("relationType", "relation_type")


class Row(NamedTuple):
    place: str  # such as "line 3"
    kind: Kind | None
    value: Any


class Graph(NamedTuple):
    store: Entries
    skipped: list[str]  # where, and what stood there


def is_in_lines(text: str) -> bool:
    """Whether a text that is no one JSON value is meant as an object on each line."""
    all_lines = (line for _, line in _lines(text) if not _COMMENT.match(line))
    lines = list(islice(all_lines, _LINES_TO_TELL_BY))
    if not lines or lines[0] == "{" or lines[0].startswith("["):
        return False
    objects = [value for line in lines if isinstance(value := _value_if_any(line), dict)]
    return len(objects) > 1 or any(map(_kind_of, objects))


def rows_in_lines(text: str) -> Iterator[Row]:
    for number, line in _lines(text):
        if _COMMENT.match(line):
            yield Row(f"line {number}", None, _Comment())
        else:
            value = load(line.removesuffix(","), only_line=number).value
            yield Row(f"line {number}", _kind_of(value), value)


def rows_in(document: Any) -> list[Row] | None:
    """Of a single row, an array of rows, or what `read_graph` returns. None for other JSON."""
    if isinstance(document, list):
        rows = [Row(f"row {n}", _kind_of(value), value) for n, value in enumerate(document, 1)]
        return rows if any(row.kind for row in rows) else None
    if not isinstance(document, dict):
        return None
    if _kind_of(document) or _first(document, _TYPE) == "_aim":
        return [Row("line 1", _kind_of(document), document)]
    sections = [key for key in _SECTIONS if isinstance(document.get(key), list)]
    if not sections:
        return None
    rows = [
        Row(f"{key}[{number}]", _SECTIONS[key], value)
        for key in sections
        for number, value in enumerate(document[key])
    ]
    if "entities" not in document and not any(_kind_of(row.value) for row in rows):
        return None  # other exports have a key `relations` too
    others = [key for key in document if key not in sections]
    return rows + [Row(f"the key {clip(key, 40)!r}", None, {}) for key in others]


def graph_of(rows: Iterable[Row]) -> Graph:
    facts: dict[str, dict[str, None]] = {}
    entity_types: dict[str, Any] = {}
    skipped = []
    for row in rows:
        if isinstance(row.value, _Comment):
            skipped.append(f"{row.place} (a comment)")
        elif not isinstance(row.value, dict):
            raise UnreadableError(f"{row.place}: this is neither an entity nor a relation")
        elif row.kind == "entity":
            name = _text(row, ("name",))
            facts.setdefault(name, {}).update(dict.fromkeys(_observations(row)))
            if entity_type := _first(row.value, _ENTITY_TYPE):
                entity_types[name] = entity_type
        elif row.kind == "relation":
            name = _text(row, _FROM)
            fact = f"{name} {_text(row, _RELATION_TYPE)} {_text(row, _TO)}"
            facts.setdefault(name, {})[fact] = None
        else:
            skipped.append(f"{row.place} ({_describe(row.value)})")
        if len(skipped) > _MOST_SKIPPED:
            raise UnreadableError(f"more than {_MOST_SKIPPED:,} rows are no entity or relation")
    store: Entries = {
        name: {"important": [*items]} if items else {} for name, items in facts.items()
    }
    for name, entity_type in entity_types.items():
        store[name][ENTITY_TYPE] = entity_type
    return Graph(store, skipped)


class _Comment:
    """Stands for a line that is a comment."""


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Not `splitlines`: a string may hold U+2028."""
    for number, match in enumerate(_LINE.finditer(text), 1):
        if line := match[0].lstrip("\ufeff").strip():  # files that were joined each had a BOM
            yield number, line


def _value_if_any(line: str) -> Any:
    try:
        return load(line.removesuffix(",")).value
    except UnreadableError:
        return None


def _kind_of(value: Any) -> Kind | None:
    """By its type, or else by its keys. In a relations.json, each of those would hold an entry."""
    if not isinstance(value, dict):
        return None
    declared = str(_first(value, _TYPE)).strip().lower()
    keys = {key for key, member in value.items() if not isinstance(member, dict)}
    if declared == "entity":
        return "entity"
    if declared == "relation":
        return "relation"
    if "observations" in keys or ("name" in keys and keys.intersection(_ENTITY_TYPE)):
        return "entity"
    if keys.intersection(_RELATION_TYPE) or (keys.intersection(_FROM) and keys.intersection(_TO)):
        return "relation"
    return None


def _first(value: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((value[key] for key in keys if key in value), None)


def _text(row: Row, keys: tuple[str, ...]) -> str:
    text = _first(row.value, keys)
    if text is None:
        raise UnreadableError(f"{row.place}: this {row.kind} has no {keys[0]!r}")
    if not isinstance(text, str):
        raise UnreadableError(f"{row.place}: this {row.kind}'s {keys[0]!r} is not text")
    if not text.strip():
        raise UnreadableError(f"{row.place}: this {row.kind}'s {keys[0]!r} is blank")
    return text


def _observations(row: Row) -> list[str]:
    given = row.value.get("observations")
    if given is None:
        _refuse_misnamed_list(row)
        return []
    observations = given if isinstance(given, list) else [given]
    if not all(isinstance(observation, str) for observation in observations):
        raise UnreadableError(f"{row.place}: one of this entity's 'observations' is not text")
    return observations


def _refuse_misnamed_list(row: Row) -> None:
    for key, member in row.value.items():
        if isinstance(member, list) and member:
            raise UnreadableError(
                f"{row.place}: this entity has a list {clip(key, 40)!r}, but no 'observations'"
            )


def _describe(value: dict[str, Any]) -> str:
    declared = _first(value, _TYPE)
    return f"of type {clip(declared, 40)!r}" if isinstance(declared, str) else "of no known type"
