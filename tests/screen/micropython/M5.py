"""An M5 that prints what is drawn. The real one is written in C, so this takes little heap."""

import os
import sys

is_touched = False
Lcd = Touch = BtnA = BtnB = BtnC = FONTS = EFontJA24 = sys.modules["M5"]


def __getattr__(name):
    answer = {"width": 320, "height": 240, "fontHeight": 24, "getDisplayCount": 1}.get(name, 0)
    return lambda *arguments: is_touched if name == "getCount" else answer


def textWidth(text):
    return 6 * (len(text) + len(text.encode()))  # a kanji is twice as wide


def drawString(text, x, y):
    print("drew", text)


def update():
    global is_touched
    try:
        is_touched = not os.remove("/lib/tap")
    except OSError:
        is_touched = False
