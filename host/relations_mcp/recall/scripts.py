"""Which characters make words, and which scripts put no spaces between them.

These are patterns in a search key. They are not compiled here, since ranges this wide would cost
every start of the server 12 ms.
"""

IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
HANGUL = "\uac00-\ud7af"  # it has spaces, but a noun's particle is joined to it
UNSPACED = f"\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc{HANGUL}{IDEOGRAPHS}{EMOJI}"

SPACED_LETTER = f"[^\\W_{UNSPACED}]"
SPACED_WORD = f"{SPACED_LETTER}+"
