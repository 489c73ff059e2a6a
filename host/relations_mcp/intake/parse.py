"""Reads a store from bytes as people save them. What it can't read for certain, it refuses."""

import json
import math
import re
from array import array
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from ..model.errors import RelationsError
from ..model.limits import MAX_DEPTH, MAX_STORE, TOO_DEEP, TOO_LARGE, check_store
from ..model.store import PRIVATE, Entries, Version, same

# One pass in linear time. A JSON5 parser takes seconds on a store of usual size.
_STRING = r'"(?:[^"\\\n]++|\\.?)*+"?'
_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_STRING_OR_EXTRA = re.compile(rf"({_STRING})|{_COMMENT}|,(?=(?:\s++|{_COMMENT})*+[\]}}])")

_STRING_OR_COMMENT = re.compile(f"{_STRING}|{_COMMENT}")
# A substitution holds all its pieces at once, so it is given a stretch at a time.
_STRETCH = re.compile(f'(?:[^"/]{{1,30}}+|{_STRING}|{_COMMENT}|/){{1,10000}}+')
_DEPTH_STEPS = bytes.maketrans(b"[{,]}", b"\1\1\0\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b"[{,]}"))


class UnreadableError(RelationsError):
    """The text gives the line, where there is one, and the cause. The caller adds the file."""


@dataclass(frozen=True)
class Parsed:
    version: Version
    repair: str | None = None  # set if writing the version out would lose something of the bytes


class Document(NamedTuple):
    value: Any
    repair: str | None


def parse(data: bytes, encoding: str | None = None) -> Parsed:
    text = decode(data, encoding)
    document = load(text)
    if not isinstance(document.value, dict):
        raise UnreadableError(not_an_object(text, document.value))
    return Parsed(checked(document.value), document.repair)


def load(text: str, only_line: int | None = None) -> Document:
    """Any JSON value. With `only_line`, the text is that line of a longer file."""
    repeated: list[str] = []
    repair = None
    try:
        value = _load(text, repeated, only_line)
    except UnreadableError:
        value = _load(_STRING_OR_EXTRA.sub(_blank_extra, text), repeated, only_line)
        repair = "comments or trailing commas, which were left out"
    if repeated:
        repair = f"the key {repeated[0][:80]!r} twice; both values were kept"
    return Document(value, repair)


def not_an_object(text: str, value: Any) -> str:
    line = _line_at(text, len(text) - len(text.lstrip()))
    found = "a list" if isinstance(value, list) else "a single value"
    return f"line {line}: the top level is {found}, not an object of targets"


def checked(store: Entries) -> Version:
    try:
        check_store(store)
        return Version.of(store)
    except RelationsError as error:
        raise UnreadableError(str(error)) from None


def decode(data: bytes, encoding: str | None) -> str:
    """The text, if it is within the limits that can be told without parsing."""
    if len(data) > MAX_STORE:
        raise UnreadableError(TOO_LARGE)
    text = _decode(data, encoding)
    if "\r" in text:  # no JSON string holds one, and a lone one must end a comment too
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    _check_layout(text)
    return text


def _check_layout(text: str) -> None:
    """Refuse what would outgrow a limit once it is indented. Parsing it first would build
    millions of objects. In our layout each bracket and comma comes with a line of its own."""
    if sum(map(text.count, "[{,")) * 4 * (MAX_DEPTH + 1) < MAX_STORE:
        return
    size = 0
    depth = 0
    for stretch in _STRETCH.finditer(text):
        bare = _STRING_OR_COMMENT.sub("0", stretch[0]).encode().translate(None, b" \t\r\n")
        for mark, plain in ((b",]", b"]"), (b",}", b"}"), (b"[]", b"0"), (b"{}", b"0")):
            bare = bare.replace(mark, plain)
        steps = array("b", bare.translate(_DEPTH_STEPS, _NOT_STRUCTURE))
        size += len(bare) + len(steps) + 2 * (sum(accumulate(steps, initial=depth)) - depth)
        if size > MAX_STORE:
            is_too_deep = max(accumulate(steps, initial=depth)) > MAX_DEPTH
            raise UnreadableError(TOO_DEEP if is_too_deep else TOO_LARGE)
        depth += sum(steps)


def _decode(data: bytes, encoding: str | None) -> str:
    if not encoding and b"\x1b$" in data[:MAX_STORE] and data.isascii():
        raise _wrong_encoding(data.count(b"\n", 0, data.index(b"\x1b$")) + 1, "UTF-8", "iso2022_jp")
    name = encoding or json.detect_encoding(data)
    try:
        return data.decode(name).lstrip("\ufeff")
    except LookupError:
        raise RelationsError(f"--encoding: {name!r} is not a text encoding.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if error.end == len(data) and error.reason in ("unexpected end of data", "truncated data"):
            raise UnreadableError(f"line {line}: the file is cut short in mid-character") from None
        raise _wrong_encoding(line, name.upper(), "cp932") from None


def _wrong_encoding(line: int, expected: str, example: str) -> UnreadableError:
    # Legacy encodings overlap, so a guess could garble the text without anyone noticing.
    return UnreadableError(
        f"line {line}: the encoding is not {expected}. If it is Shift_JIS or another legacy "
        f"encoding, name that: `relations import --encoding {example} FILE`"
    )


def _load(text: str, repeated: list[str], only_line: int | None) -> Any:
    try:
        return json.loads(
            text,
            object_pairs_hook=lambda pairs: _keep_all(pairs, repeated),
            parse_constant=str,  # NaN and Infinity aren't JSON; keep them as text
            parse_float=lambda number: float(number) if math.isfinite(float(number)) else number,
        )
    except json.JSONDecodeError as error:
        place = f"line {only_line or error.lineno}, column {error.colno}"
        cause = _cause(error, "line" if only_line else "file")
        raise UnreadableError(f"{place}: {cause}") from None
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    except ValueError:
        raise UnreadableError("a number has too many digits") from None


def _cause(error: json.JSONDecodeError, whole: str) -> str:
    text = error.doc
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    if not text.strip():
        return f"the {whole} is empty"
    if error.pos >= len(text.rstrip()) or cause == "Unterminated string":
        return f"the {whole} is cut short ({cause})"
    may_be_secret = f'"{PRIVATE}"' in text.casefold()
    found = cause if may_be_secret else f"{cause} at {text[error.pos : error.pos + 12]!r}"
    if cause != "Extra data":
        return found
    if text[error.pos] == "{":
        return f"{found}: a second object begins there, and a {whole} can hold only one"
    return f"{found}, after the JSON has ended"


def _keep_all(pairs: list[tuple[str, Any]], repeated: list[str]) -> dict[str, Any]:
    """Of a repeated key, containers are joined, and an earlier scalar moves to `key (2)`."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            repeated.append(key)
            if len(repeated) > 100:
                raise UnreadableError(f"more than 100 keys are repeated, {key[:80]!r} among them")
            earlier = members[key]
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = _keep_all([*earlier.items(), *value.items()], repeated)
            elif isinstance(earlier, list) and isinstance(value, list):
                held = set(map(repr, earlier))
                value = earlier + [item for item in value if repr(item) not in held]
            elif not same(earlier, value):
                spares = (f"{key} ({number})" for number in range(2, len(pairs) + 2))
                members[next(name for name in spares if name not in members)] = earlier
        members[key] = value
    return members


def _blank_extra(match: re.Match[str]) -> str:
    """Strings stay. The rest becomes spaces, so that errors keep their line and column."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
