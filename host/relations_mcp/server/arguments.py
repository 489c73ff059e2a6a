"""Tool arguments: their schemas, and what clients really send for each type."""

import difflib
import json
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any

from ..model.errors import RelationsError
from ..model.limits import MAX_CALL, check_text
from ..model.text import clip

# What clients add to a call for their own use: n8n the first four, then Gemini CLI and Cline.
_CLIENT_KEYS = (
    "toolCallId",
    "tool",
    "sessionId",
    "chatInput",
    "wait_for_previous",
    "task_progress",
)
_N8N_ACTION = ("action", "sendMessage")  # any other action is the model's, and is refused

_OPENING_TAG = re.compile(r"""<(?:\w+:)?parameter\s+name\s*=\s*\\?["']?(\w+)""")


@dataclass(frozen=True)
class Type:
    schema: dict[str, Any]
    expected: str
    convert: Callable[[Any], Any]  # raises ValueError or TypeError


@dataclass(frozen=True)
class Argument:
    type: Type
    description: str
    is_required: bool = False
    counts_when_blank: bool = False  # where taking a blank for "not given" would do harm


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _items(value: Any) -> list[str]:
    if isinstance(value, str):
        try:
            parsed = json.loads(value) if value.lstrip().startswith("[") else None
        except (ValueError, RecursionError):
            parsed = None
        value = [value] if parsed is None else parsed
    if not isinstance(value, list):
        raise TypeError
    return [_text(item) for item in value]


def _number(value: Any) -> float:
    if isinstance(value, bool):
        raise TypeError
    return float(value)


def _count(value: Any) -> int:
    number = _number(value)
    if not number.is_integer() or not 0 <= number < 2**53:
        raise ValueError
    return int(number)


def _flag(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("true", "false"):
        raise ValueError
    return word == "true"


TEXT = Type({"type": "string"}, "a string", _text)
DATE = Type({"type": "string"}, "a date, such as 2027-03-02", _text)
ITEMS = Type({"type": "array", "items": {"type": "string"}}, "a list of strings", _items)
NUMBER = Type({"type": "number"}, "a number from 0 to 1", _number)
COUNT = Type({"type": "integer", "minimum": 0}, "a whole number, 0 or more", _count)
FLAG = Type({"type": "boolean"}, "true or false", _flag)


def schema_of(arguments: Mapping[str, Argument]) -> dict[str, Any]:
    """Optional arguments take null too, but don't say so: some clients reject a null union."""
    schema: dict[str, Any] = {
        "type": "object",
        "properties": {
            name: {**argument.type.schema, "description": argument.description}
            for name, argument in arguments.items()
        },
    }
    if required := [name for name, argument in arguments.items() if argument.is_required]:
        schema["required"] = required
    return schema


def converted(arguments: Mapping[str, Argument], given: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, value in given.items():
        if name not in arguments:
            if name in _CLIENT_KEYS or (name, value) == _N8N_ACTION:
                continue
            raise RelationsError(_unknown(name, list(arguments)))
        kind = arguments[name].type
        if _is_left_out(arguments[name], value):
            continue
        if kind is TEXT and isinstance(value, str):
            check_text(value, name)
        elif isinstance(value, str) and len(value) > 6 * MAX_CALL:  # too long even if all escapes
            raise RelationsError(f"{name} is too long; the limit for one call is 64 KiB")
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str):
                _refuse_swallowed(name, text, arguments)
        try:
            values[name] = kind.convert(value)
        except (TypeError, ValueError, OverflowError):
            shown = clip(json.dumps(value, ensure_ascii=False), 80)
            raise RelationsError(f"{name} must be {kind.expected}, not {shown}") from None
    for name, argument in arguments.items():
        if argument.is_required and name not in values:
            raise RelationsError(f"{name} is required")
    return values


def _is_left_out(argument: Argument, value: Any) -> bool:
    if argument.type is TEXT or argument.counts_when_blank:
        return value is None
    return value is None or (isinstance(value, str) and value.strip() in ("", "null"))


def _refuse_swallowed(name: str, text: str, known: Container[str]) -> None:
    """A model that slips in its own call syntax leaves the later arguments inside this one."""
    first_opening = _OPENING_TAG.search(text)
    if not first_opening:
        return
    # A `parameter` tag that the text itself has not opened can only be this argument's.
    closing = re.search(r"</(?:\w+:)?parameter>", text[: first_opening.start()])
    if not (closing := closing or re.search(rf"</{name}>", text)):
        return
    named = dict.fromkeys(_OPENING_TAG.findall(text, closing.end()))
    if swallowed := ", ".join(other for other in named if other in known and other != name):
        raise RelationsError(
            f"{name} runs on past its closing tag and has swallowed {swallowed}. Nothing was "
            "changed. Call again, with each as an argument of its own."
        )


def _unknown(name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name[:80], known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The arguments: {', '.join(known)}."
    return f"Unknown argument {clip(name, 80)!r}. {hint} Nothing was changed."
