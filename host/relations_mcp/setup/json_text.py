"""Changes one place in a JSON text, and leaves every other character as its author typed it.

What is added follows the file's own indent and line ends, and taking it out again gives the text
that was there before.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

Keys = Sequence[str]  # the way from the top to an object or a list

_BOM = "\ufeff"
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:\ufeff]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    """A member of an object, or an item of a list."""

    name: object  # the member's key, or the item itself
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    start: int  # of what lies between the brackets
    children: list[_Child]
    end: int

    def child(self, name: str) -> _Child:
        """Of a repeated key, readers take the last."""
        return next(child for child in reversed(self.children) if child.name == name)


@dataclass(frozen=True)
class JsonText:
    text: str

    def at(self, keys: Keys) -> Any:
        """None if it is missing. Raises ValueError if the text is not JSON."""
        value = json.loads(self.text.removeprefix(_BOM))
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def spelling(self, keys: Keys, name: str) -> str:
        """A member as it is typed, with its key."""
        child = self._container(keys).child(name)
        return self.text[child.start : child.end]

    def respelt(self, keys: Keys, name: str, spelling: str) -> "JsonText":
        child = self._container(keys).child(name)
        return self._spliced(child.start, child.end, spelling)

    def replacing(self, keys: Keys, old_name: str, name: str, value: object) -> "JsonText":
        gap = self._gap_before(self._container(keys).child(old_name).start)
        return self.respelt(keys, old_name, self._member(name, value, gap))

    def with_member(self, keys: Keys, name: str, value: object) -> "JsonText":
        container = self._container(keys)
        gap = self._gap_for_new(container, len(keys))
        return self._appended(container, gap, self._member(name, value, gap))

    def with_item(self, keys: Keys, item: str) -> "JsonText":
        container = self._container(keys)
        return self._appended(container, self._gap_for_new(container, len(keys)), json.dumps(item))

    def without(self, keys: Keys, name: str) -> "JsonText":
        container = self._container(keys)
        children = container.children
        child = container.child(name)
        if len(children) == 1:
            return self._spliced(container.start, container.end, "")
        if child == children[0]:
            return self._spliced(child.start, children[1].start, "")
        return self._spliced(children[children.index(child) - 1].end, child.end, "")

    @property
    def _indent(self) -> str:
        found = _FIRST_INDENT.search(self.text)
        return found[1] if found else "  "

    def _container(self, keys: Keys) -> _Container:
        container = self._container_at(self._next_value(0))
        for key in keys:
            container = self._container_at(container.child(key).value_start)
        return container

    def _container_at(self, bracket: int) -> _Container:
        children = []
        start = self._next_value(bracket + 1)
        while self.text[start] not in "]}":
            name, end = _DECODER.raw_decode(self.text, start)
            value_start = start
            if self.text[bracket] == "{":
                value_start = self._next_value(end)
                _, end = _DECODER.raw_decode(self.text, value_start)
            children.append(_Child(name, start, value_start, end))
            start = self._next_value(end)
        return _Container(bracket + 1, children, start)

    def _next_value(self, position: int) -> int:
        skipped = _BETWEEN_VALUES.match(self.text, position)
        return skipped.end() if skipped else position

    def _gap_before(self, position: int) -> str:
        """A line end and an indent, or a space if something else is on that line."""
        space = self.text[len(self.text[:position].rstrip()) : position]
        return self._line_end + space.rpartition("\n")[2] if "\n" in space else " "

    def _gap_for_new(self, container: _Container, depth: int) -> str:
        if container.children:
            return self._gap_before(container.children[-1].start)
        return self._line_end + self._indent * (depth + 1)

    @property
    def _line_end(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _member(self, name: str, value: object, gap: str) -> str:
        indent = self._indent if "\n" in gap else None
        spelt = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", gap)
        return f"{json.dumps(name)}: {spelt}"

    def _appended(self, container: _Container, gap: str, spelling: str) -> "JsonText":
        if container.children:
            end = container.children[-1].end
            return self._spliced(end, end, f",{gap}{spelling}")
        inside = gap + spelling + gap.removesuffix(self._indent)
        return self._spliced(container.start, container.end, inside)

    def _spliced(self, start: int, end: int, new: str) -> "JsonText":
        return JsonText(self.text[:start] + new + self.text[end:])
