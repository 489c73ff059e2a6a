"""Whether a text leans on the day on which it was written, as "dentist tomorrow" does.

In a read, a false alarm only costs a date beside the item, so `leaning` is generous. A warning
that is often wrong is not heeded, so `relative_day_in` is sure or silent.
"""

import re
from unicodedata import normalize

from ..model.marks import marks_of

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


_SURE_ENGLISH = (
    r"(?i)\b(?:today|tonight|tomorrow|yesterday|last night"
    rf"|(?<!the )(?<!his )(?<!her )(?<!my )(?<!their )(?:(?:next|last|this) (?:week|weekend|month"
    rf"|year|{_DAYS}|spring|summer|autumn|fall|winter)|this (?:{_PARTS_OF_A_DAY}))(?! of\b)"
    rf"|(?:{_SOME}) (?:day|week|month|year)s? (?:ago|from now)"
    rf"|in (?:{_SOME}) (?:day|week|month)s?)\b(?!-)"
)
_SURE_JAPANESE = (
    # Not the names 明日香 and 今日子, or the ends of 説明 and 将来.
    "(?<![説証判発])明日(?![香菜美葉奈花佳夏華子翔実那海加果架]|.?(?:さん|ちゃん|くん))"
    "|今日(?![子香花]|.?(?:さん|ちゃん|くん))|明後日|一?昨[日夜晩年]|今[朝夜晩週月年]"
    "|(?<![以将本従出])再?来[週月年]|先々?[週月]|(?<!過)去年"
    "|あした(?!ば)|あさって|おととい|らいしゅう|せんしゅう|らいげつ"
    # Not 試験の3日前.
    f"|(?<!の)(?<!{_NUMBER}){_NUMBER}+(?:日|週間|[かヶヵカケ]月)[前後]"
)
_OWN_DATE = (
    r"(?i)(?<![\d$¥,])(?:19|20)\d\d(?![\d円])|\d月\d+日|(?<![\d/])\d\d?/\d\d?(?![\d/])"
    rf"|\b(?:{_MONTHS}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.? \d"
    rf"|\d(?:st|nd|rd|th)? (?:of )?(?:{_MONTHS})\b"
)
_TITLE = '「[^「」]*」|『[^『』]*』|"[^"]*"|“[^“”]*”'
# After one of these, "in two days" tells how long something takes.
_DEED = r"(?i)\b(?:\w{2,}ed|can|once|twice|times|read|ran|swam|wrote|made|built|did|lost)\b"


def relative_day_in(text: str) -> str | None:
    """A word that will surely mislead on another day, unless the text has a date of its own."""
    text = re.sub(_TITLE, " ", normalize("NFKC", text))
    if re.search(_OWN_DATE, text) or marks_of(text).has_marks:
        return None
    if found := re.search(_SURE_JAPANESE, text):
        return found[0]
    return next((found[0] for found in re.finditer(_SURE_ENGLISH, text) if _is_meant(found)), None)


def _is_meant(found: re.Match[str]) -> bool:
    """A capital inside a sentence makes a name, as in USA Today."""
    before = found.string[max(0, found.start() - 80) : found.start()].rstrip(" (")
    if found[0].lower().startswith("in ") and re.search(_DEED, before):
        return False
    begins_sentence = not before or not before[-1].isascii() or before[-1] in ".!?:;\n"
    return begins_sentence or found[0][0].islower()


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
