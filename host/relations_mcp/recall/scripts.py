"""Which characters make words, and which scripts put no spaces between them.

These are patterns in a search key. They are not compiled here, since ranges this wide would cost
every start of the server 12 ms.
"""

IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
HANGUL = "\uac00-\ud7af"  # it has spaces, but a noun's particle is joined to it
_KANA = "\u3005\u3041-\u30fa\u30fc"
_THAI_TO_KHMER = "\u0e00-\u109f\u1780-\u17ff"
UNSPACED = f"{_THAI_TO_KHMER}{_KANA}{HANGUL}{IDEOGRAPHS}{EMOJI}"

SPACED_WORD = f"[^\\W_{UNSPACED}]+"
WORD = f"[{UNSPACED}]+|{SPACED_WORD}"  # or a whole stretch without spaces
ONE_UNSPACED = f"[{UNSPACED}]"
WORD_BY_ITSELF = f"[{IDEOGRAPHS}{EMOJI}]"
