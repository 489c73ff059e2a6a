"""A JSON file of Claude's, opened at the one object or list that setup adds to."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from .edit import Edit, LeftAloneError, Record, read_text
from .json_text import JsonText, Keys

_BLANK = "{}\n"


class JsonFile:
    def __init__(self, path: Path, keys: Keys, kind: type, model: Path | None = None) -> None:
        """`kind` is dict or list. In `text`, that container is there even if the file lacks it.
        A missing file begins as a copy of `model`."""
        self.path = path
        self.keys = keys
        self.before = read_text(path)
        is_blank = not (self.before or "").strip("\ufeff \t\r\n")
        start = self.before if self.before and not is_blank else _BLANK
        self._first_lines = []
        if self.before is None and model:
            start = JsonFile(model, keys, kind).start
            self._first_lines = [f"begin as a copy of {model}, which it takes the place of"]
        self.start: str = start
        self.text = JsonText(start)
        keys_found = self._count_keys(kind)
        for depth in range(keys_found, len(keys)):
            empty = kind() if depth == len(keys) - 1 else {}
            self.text = self.text.with_member(keys[:depth], keys[depth], empty)
        self.held: Any = self.text.at(keys)
        self._first_record = Record(
            keys=list(keys),
            keys_found=keys_found,
            began_as=start if is_blank else "",
            is_new_file=self.before is None,
            is_new_folder=not path.parent.exists(),
        )

    def adding(self, text: JsonText, lines: list[str], **recorded: Any) -> Edit:
        earlier = Record.of(self.path) if self.before is not None else None
        record = earlier if earlier and earlier.keys == list(self.keys) else self._first_record
        record = replace(record, **recorded)
        return Edit(self.path, self.before, text.text, record, self._first_lines + lines)

    def taking_back(self, text: JsonText, record: Record, lines: list[str]) -> Edit:
        """`text` is without what was added. What was made only to hold that goes too."""
        keys = self.keys
        for depth in reversed(range(record.keys_found, len(keys))):
            if not text.at(keys[: depth + 1]):
                text = text.without(keys[:depth], keys[depth])
        after: str | None = text.text
        if not lines:
            after = self.before
        elif record.began_as and text.at([]) == JsonText(record.began_as).at([]):
            after = None if record.is_new_file else ""
        if after is None and lines:
            lines = [*lines, "delete the file, which setup made"]
        return Edit(
            self.path,
            self.before,
            after,
            None,
            lines or ["nothing of ours is left in it; delete the record beside it"],
            keeps_old=False,
            removes_folder=record.is_new_folder,
        )

    def _count_keys(self, kind: type) -> int:
        value = self._parsed()
        for depth, key in enumerate(self.keys):
            self._expect(dict, value, depth)
            if key not in value:
                return depth
            value = value[key]
        self._expect(kind, value, len(self.keys))
        return len(self.keys)

    def _parsed(self) -> Any:
        try:
            return self.text.at([])
        except json.JSONDecodeError as error:
            cause = _cause_of(error)
            reason = (
                f"it is not JSON, at line {error.lineno}: {cause}. Mend it, and run this again."
            )
            raise LeftAloneError(self.path, reason) from error
        except (ValueError, RecursionError) as error:
            raise LeftAloneError(self.path, f"it can't be read ({error}).") from error

    def _expect(self, kind: type, value: object, depth: int) -> None:
        if not isinstance(value, kind):
            name = f'"{self.keys[depth - 1]}"' if depth else "the whole"
            shape = "an object, { … }" if kind is dict else "a list, [ … ]"
            raise LeftAloneError(self.path, f"{name} must be {shape}. Mend it, and run this again.")


def _cause_of(error: json.JSONDecodeError) -> str:
    if error.doc.startswith(("//", "/*", "#"), error.pos):
        return "JSON allows no comments"
    if error.doc.startswith(("]", "}"), error.pos):
        is_after_comma = error.doc[: error.pos].rstrip().endswith(",")
        return "JSON allows no comma before a closing bracket" if is_after_comma else error.msg
    return error.msg
