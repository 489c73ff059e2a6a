"""What one character is told in a seeded year: small things, moves, changed tastes and plans."""

import random
from datetime import date, datetime, timedelta

from tests.support.stores import item

MOMENTS_A_DAY = 3
MOMENTS = MOMENTS_A_DAY * 365
FIRST_FACTS = [
    "名前はさくら",
    "そばアレルギーがある",
    "誕生日は2月3日",
    "看護師として働いている",
    "妹の名前はひなた",
    "雷がとても苦手",
    "実家は松本にある",
    "左利き",
    "夜勤は火曜と金曜",
    "コーヒーは砂糖なし",
]
PEOPLE = [
    "おばあちゃん",
    "ひなた",
    "たろう",
    "先生",
    "となりの人",
    "配達の人",
    "kuro",
    "ゆき",
    "店長",
]
FEELINGS = [
    "一緒にいると安心する",
    "もっと知りたい",
    "少し心配している",
    "話すと楽しくて時間を忘れる",
]
# Each is one fact about the owner as it changes, with the list that it is stored in.
CHANGES = [
    [("important", "横浜に住んでいる"), ("important", "横浜から鎌倉に引っ越した")],
    [
        ("important", "勤務先は市民病院"),
        ("important", "勤務先が海辺クリニックに変わった"),
        ("important", "勤務先は訪問看護ステーションになった"),
    ],
    [("important", "通勤は自転車"), ("important", "通勤を電車に変えた")],
    [("important", "ピアノを習っている"), ("important", "ピアノはやめた")],
    [("important", "車は白い軽自動車"), ("important", "青いワゴンに乗り換えた")],
    [("important", "Lives with a flatmate"), ("important", "Lives alone since the move")],
    [("likes", "紅茶"), ("dislikes", "紅茶はもう飲まない")],
    [("dislikes", "トマト"), ("likes", "トマトが食べられるようになった")],
    [("likes", "ホラー映画"), ("dislikes", "ホラー映画は怖くなった")],
    [("likes", "jogging"), ("dislikes", "jogging, since the knee injury")],
]
ERRANDS = ["歯医者", "資格試験", "友だちの結婚式", "健康診断", "温泉旅行", "面接", "a concert"]
DAY_BOUND = [
    "明日は{}",
    "来週{}がある",
    "今月中に{}",
    "あさって{}",
    "{} next Tuesday",
    "{} tomorrow",
]

_START = datetime(2027, 1, 4, 7)


def time_of(moment):
    day, part = divmod(moment, MOMENTS_A_DAY)
    return (_START + timedelta(days=day, hours=6 * part)).timestamp()


class Year:
    def __init__(self, seed, sibling):
        self.day_bound = set()
        self.plans = {}  # the last day of each
        self.changing = [[text for _, text in versions] for versions in CHANGES]
        self._chance = random.Random(seed)
        self._seed = seed
        self._sibling = sibling
        # At each moment: a target, and the arguments of an update.
        self.moments = [self._moment(moment) for moment in range(MOMENTS)]
        for moment, (field, text) in self._changes():
            self.moments[moment] = "owner", {field: [text]}

    def _changes(self):
        """The first versions come early, where a cut read likes to look."""
        early = len(FIRST_FACTS)
        later = self._chance.sample(range(100, MOMENTS), 2 * len(CHANGES))
        for number, versions in enumerate(CHANGES):
            moments = [early + number, *sorted(later[2 * number : 2 * number + 2])]
            yield from zip(moments, versions, strict=False)

    def _moment(self, moment):
        if moment < len(FIRST_FACTS):
            field = "pinned" if moment < 3 else "important"
            return "owner", {field: [FIRST_FACTS[moment]], "closeness": 0.5}
        chance = self._chance
        known = ["self", self._sibling, *PEOPLE[: 1 + moment * len(PEOPLE) // MOMENTS]]
        target = "owner" if chance.random() < 0.6 else chance.choice(known)
        tell = chance.choices([self._small_thing, self._plan, self._day_bound], [90, 5, 5])[0]
        return target, tell(moment)

    def _small_thing(self, moment):
        chance = self._chance
        field = chance.choices(["important", "likes", "dislikes", "pinned"], [60, 28, 10, 2])[0]
        text = item(self._seed * 10_000 + moment)
        learned = {field: [text], "closeness": round(chance.random(), 2)}
        if chance.random() < 0.3:
            learned["feeling"] = chance.choice(FEELINGS)
        if chance.random() < 0.05:
            learned["notes"] = "。".join(item(moment + line) for line in range(8))
        return learned

    def _plan(self, moment):
        text = f"{self._chance.choice(ERRANDS)} {moment}"
        last_day = date.fromtimestamp(time_of(moment)) + timedelta(self._chance.randint(1, 45))
        self.plans[text] = last_day
        return {"important": [text], "until": last_day.isoformat()}

    def _day_bound(self, moment):
        text = f"{self._chance.choice(DAY_BOUND).format(self._chance.choice(ERRANDS))} {moment}"
        self.day_bound.add(text)
        return {"important": [text]}
