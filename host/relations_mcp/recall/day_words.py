"""Whether a text leans on the day on which it was written, as "dentist tomorrow" does.

A false alarm only costs a date beside the item, so the lists are generous.
"""

import re
from unicodedata import normalize

_DAYS = "monday|tuesday|wednesday|thursday|friday|saturday|sunday"
_SHORT_DAYS = "mon|tues?|wed|thur?s?|fri|sat|sun"
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_SEASONS = "spring|summer|autumn|fall|winter|christmas|easter|term|semester|quarter|season"
_OCCASIONS = "birthday|holiday|vacation|visit|time"
_SPANS = "minute|hour|day|night|week|weekend|fortnight|month|year"
_PARTS_OF_A_DAY = "morning|afternoon|evening"
_SOME = (
    r"\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|twenty|thirty|(?:a )?few|(?:a )?couple(?: of)?|several|half an?"
)
_ENGLISH_WORDS = (
    "today|tonight|tonite|tomorrow|tmrw?|yesterday|soon|shortly|upcoming|recently|lately|ago",
    "currently|nowadays|these days|right now|just now|for now|at the moment|the other day",
    f"(?:next|last|this|coming|past) (?:(?:{_SOME}) )?"
    f"(?:{_SPANS}|{_PARTS_OF_A_DAY}|{_DAYS}|{_SHORT_DAYS}|{_MONTHS}|{_SEASONS})s?",
    f"next (?:{_OCCASIONS})|(?:on|by|until|till) (?:{_SHORT_DAYS})",
    "just (?:[a-z]+ed|got|had|bought|left|began|came|lost|met)",
    f"(?:in|within) (?:about )?(?:{_SOME}) (?:{_SPANS})s?",
    f"(?:{_SPANS})s? (?:from now|away|left|to go|after next|before last)",
    f"(?:end|start|rest|middle) of the (?:{_SPANS})",
    f"(?<!every )(?<!each )(?:{_DAYS}|the weekend)",  # "on Fridays" is a habit
    r"(?:on|by|due|until|till|from) the \d\d?(?:st|nd|rd|th)(?! of| floor)",
)

# Each choice begins with a plain character, which lets `re` skip through a long text. So what
# stands before that character is checked by looking back.
_NUMBER = r"[\d一二三四五六七八九十数半]"
_JAPANESE_WORDS = (
    "今[日朝夜晩夕週月年春夏秋冬期季度回はも、のァ-ヺ]|今から|本[日年]|昨[日夜晩夕年春夏秋冬]|去年",
    "今学期|来学期|来シーズン|昨シーズン|次回|前回|午[前後](?:から|に|は)|たばかり",
    "明[日朝晩]|明々?後日|来[週月年春夏秋冬期季]|先々?[週月]|先[日程]|先ほど|後日|再来[週月年]",
    "近[日々頃]|最近|現在|只今|当分|間もなく|年[末内]|年明け|次の(?:休|連休|誕生日|[春夏秋冬])",
    "この(?:[間前頃春夏秋冬]|あいだ|まえ|ごろ|ところ)",
    # 毎週金曜 and 週末の散歩 are habits.
    "曜(?<!毎週.曜)(?<!毎週の.曜)(?<!毎.曜)|週(?<!毎週)(?:末(?!の)|明け)|月(?<!毎月)末",
    "週(?<!毎週)末の(?:予定|約束|試合|試験|テスト|大会|発表|旅行|ライブ|イベント|デート)",
    # A day without its month, as in 15日に, but not 1日に3回.
    r"日(?<=\d日)(?<!月\d日)(?<!月\d\d日)(?:に(?!\d+[回杯本])|は|から|まで)",
    f"前(?<={_NUMBER}[分日年]前)|後(?<={_NUMBER}[分日年]後)|時間[前後]|週間[前後]",
    f"月(?<=[かヶヵカケ箇]月)[前後]|あと{_NUMBER}+(?:時間|日|週|[かヶヵカケ箇]月|年)",
    "あした|あさって|しあさって|おととい|おとつい|おととし|きのう|ゆうべ|いま[は、]",
    "こん(?:や|ばん(?![はわ])|ど|しゅう|げつ)|らい(?:しゅう|げつ|ねん)|せん(?:しゅう|げつ)|きょねん",
    "ようび|しゅうまつ|さいきん|さっき|もうすぐ|まもなく|そろそろ",
    # These also stand in other words: きょうだい, べんきょう, あすか, ことしか.
    "きょう(?<!んきょう)(?<!とうきょう)(?!だい|み|と|し[つゅ]|か[いし]|りゅう|りょく|そう|いく)",
    "あす(?![かなみぱ])|けさ(?![なれせ])|ことし(?![たてなまか])|あすから|ことしから|きょうから",
    "アシタ|アサッテ|キノウ|キョウ[はのも、 ]|コン(?:シュウ|ゲツ)|ライ(?:シュウ|ゲツ)",
)
# Left for `re` to compile on first use, since most starts of the server never need them.
_ENGLISH = f"\\b(?:{'|'.join(_ENGLISH_WORDS)})\\b"
_JAPANESE = "|".join(_JAPANESE_WORDS)
_LATIN_STRETCH = "[A-Za-z][A-Za-z0-9 ]+"


def leans_on_its_day(text: str) -> bool:
    return leaning([text])[0]


def leaning(texts: list[str]) -> list[bool]:
    """Whether each does. One pass over them all is much quicker than one for each."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join([text.replace("\0", " ") for text in texts])
    joined = normalize("NFKC", joined)
    starts = [found.start() for found in re.finditer(_JAPANESE, joined)]
    for stretch in re.finditer(_LATIN_STRETCH, joined):
        if re.search(_ENGLISH, stretch[0].lower()):
            starts.append(stretch.start())
    leans = [False] * len(texts)
    place = counted_to = 0
    for start in sorted(starts):
        place += joined.count("\0", counted_to, start)
        counted_to = start
        leans[place] = True
    return leans
