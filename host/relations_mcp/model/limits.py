"""How large things may be. Each check names its limit."""

from typing import Any

from relations_store.store import MAX_ID, MAX_STRING

from .errors import RefusalError, RelationsError

MAX_CALL = 64 * 1024
MAX_DEPTH = 16
MAX_STORE = 8 * 1024 * 1024

TOO_DEEP = f"values are nested past the limit of {MAX_DEPTH} levels"
TOO_LARGE = "the store is larger than the limit of 8 MiB"


def check_text(text: str, name: str) -> int:
    """Returns the size in bytes."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        code = ord(text[error.start])
        raise RelationsError(
            f"{name} holds a lone surrogate (U+{code:04X}), which is not valid Unicode"
        ) from None
    if size > MAX_STRING:
        raise RefusalError(
            "too-long", f"{name} is {size:,} bytes; the limit for one string is 16 KiB"
        )
    return size


def check_id(text: str, name: str) -> None:
    if not text.strip():
        raise RefusalError("blank", f"{name} is blank")
    _check_key(text, name)


def check_store(store: dict[str, Any]) -> None:
    for target, entry in store.items():
        _check_key(target, "a target's id")
        _check_value(entry, f"a string under {target!r}", 2)


def _check_key(text: str, name: str) -> None:
    if len(text) > MAX_ID:
        raise RefusalError(
            "too-long", f"{name} has {len(text):,} characters; the limit is {MAX_ID}"
        )
    check_text(text, name)


def _check_value(value: Any, name: str, depth: int) -> None:
    if isinstance(value, str):
        check_text(value, name)
    elif isinstance(value, dict | list):
        if depth > MAX_DEPTH:
            raise RelationsError(TOO_DEEP)
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_value(member, name, depth + 1)
