"""What an update says when a secret may be read in some other place. Nothing is moved for it."""

from ..model.entry import PRIVATE, Entry, texts_in
from ..model.marks import unmarked
from ..model.text import search_key
from .pointers import Listed


def on_alike_secrets(new: list[Listed], similar: list[Listed]) -> list[str]:
    """A secret in other words is no duplicate, and so is not kept out of the public lists."""
    sides_of_new = {item.field == PRIVATE for item in new}
    if all((item.field == PRIVATE) in sides_of_new for item in similar):
        return []
    return [
        "A private item resembles one that the other characters can read. If that gives it away, "
        "give that one in private too."
    ]


def on_secrets_in_texts(before: Entry, after: Entry) -> list[str]:
    """Only when the text or the secret is new."""
    secrets = set(texts_in(after, PRIVATE))
    new_secrets = secrets.difference(texts_in(before, PRIVATE))
    remarks = []
    for name in ("feeling", "notes"):
        text = after.get(name)
        unchecked = new_secrets if text == before.get(name) else secrets
        if isinstance(text, str) and _tells(text, unchecked):
            remarks.append(
                f"The other characters can read {name}, and it holds the text of a private item. "
                "Rewrite it if that gives the secret away."
            )
    return remarks


def _tells(text: str, secrets: set[str]) -> bool:
    key = search_key(text)
    return any(secret in key for secret in filter(None, map(search_key, map(unmarked, secrets))))
