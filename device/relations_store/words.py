"""Reads a request's words. A JSON string is one word, and stays JSON text."""

import re

from . import heap
from .flash import StoreError

if False:  # for type checkers
    from typing import Iterator

_ESCAPE = re.compile(rb'\\(["\\/bfnrt]|u[0-9a-fA-F][0-9a-fA-F][0-9a-fA-F][0-9a-fA-F])')


def tokens(parts: "list[bytes]") -> "Iterator[bytes]":
    """The words and JSON strings of a message.

    Its parts are used up one by one, and never joined: a small heap rarely has 4 KiB in one piece.
    """
    text = b""
    while text or parts:
        text = text.lstrip(b" ")
        is_string = text.startswith(b'"')
        end = string_end(text) if is_string else text.find(b" ")
        if end >= 0:
            yield text[:end]
            text = text[end:]
        elif parts:  # the word goes on in the next part
            text += parts.pop(0)
            if parts:
                heap.tidy()
        elif is_string:
            raise StoreError("syntax", "an open string or a bad escape")
        elif text:
            yield text
            return


def string_end(text: bytes) -> int:
    """The length of the JSON string that `text` starts with, or -1 if that is not whole."""
    at = 1
    while True:
        quote = text.find(b'"', at)
        if quote < 0:
            return -1
        backslash = text.find(b"\\", at, quote)
        if backslash < 0:
            return quote + 1
        if not _ESCAPE.match(text[backslash : backslash + len(r"\u0000")]):
            return -1
        at = backslash + 2


def string(word: bytes) -> bytes:
    """The word, if it is a JSON string."""
    if not word.startswith(b'"') or min(word) < ord(" "):
        raise StoreError("syntax", "expected a JSON string")
    return word


def next_string(words: "Iterator[bytes]") -> bytes:
    return string(next(words, b""))


def hexadecimal(word: bytes) -> str:
    """A key or a revision, fit for a file name."""
    if len(word) != 16 or word.strip(b"0123456789abcdef"):
        raise ValueError
    return word.decode()
