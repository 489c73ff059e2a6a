"""Tool arguments: their schemas, and what clients really send for each type."""

import difflib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..content.limits import MAX_CALL, check_text
from ..content.text import clip
from ..errors import RelationsError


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
    return ["false", "true"].index(str(value).lower()) == 1


TEXT = Type({"type": "string"}, "a string", _text)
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
            raise RelationsError(_unknown(name, list(arguments)))
        kind = arguments[name].type
        if value is None or (value == "null" and kind is not TEXT):
            continue
        if kind is TEXT and isinstance(value, str):
            check_text(value, name)
        elif isinstance(value, str) and len(value) > 6 * MAX_CALL:  # too long even if all escapes
            raise RelationsError(f"{name} is too long; the limit for one call is 64 KiB")
        try:
            values[name] = kind.convert(value)
        except (TypeError, ValueError, OverflowError):
            shown = clip(json.dumps(value, ensure_ascii=False), 80)
            raise RelationsError(f"{name} must be {kind.expected}, not {shown}") from None
    for name, argument in arguments.items():
        if argument.is_required and name not in values:
            raise RelationsError(f"{name} is required")
    return values


def _unknown(name: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(name[:80], known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"The arguments: {', '.join(known)}."
    return f"Unknown argument {clip(name, 80)!r}. {hint} Nothing was changed."
