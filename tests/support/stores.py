"""Stores of Japanese text, of a given size, with 70% of it on the owner."""

import random

from relations_mcp.board.splice import send_whole
from relations_mcp.model.store import Version, revision_of

from .home import canonical

_WHEN = ["朝の", "雨の日の", "週末の", "夜ふかしした日の", "冬の", "帰り道の", "ひさしぶりの"]
_WHAT = ["散歩", "コーヒー", "ネコの動画", "読書", "ラジオ体操", "カレーづくり", "星の話", "昼寝"]
_HOW = ["が好き", "は少し苦手", "を楽しみにしている", "について話した", "を思い出す"]
STAMP = "2026-01-10T09:00:00+09:00"
LISTS = ("likes", "dislikes", "important")


def item(number):
    pick = random.Random(number).choice
    return f"{pick(_WHEN)}{pick(_WHAT)}{pick(_HOW)} {number}"


def fill(board, content):
    """Make a version, or any bytes, the board's file."""
    if isinstance(content, bytes):
        content = Version({}, content, revision_of(content))
    send_whole(board, board.info(), content)


def sample_store(size):
    """The owner stands between the others, so that an edit has text on both sides."""
    targets = ["self", "mofu", "owner", "kuro", "おばあちゃん"]
    scalars = {"feeling": "一緒にいると安心する", "closeness": 0.8, "updated_at": STAMP}
    store = {target: {name: [] for name in LISTS} | scalars for target in targets}
    others = [target for target in targets if target != "owner"]
    owner_left = 0.7 * size - len(canonical(store)) / len(targets)
    left, number = size - len(canonical(store)) - 5 * len(targets) * len(LISTS), 0
    while left >= (cost := len(item(number).encode()) + 10):
        target = "owner" if owner_left > 0 else others[number % len(others)]
        store[target][LISTS[number % len(LISTS)]].append(item(number))
        owner_left, left, number = owner_left - cost, left - cost, number + 1
    return store
