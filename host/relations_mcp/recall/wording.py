"""Which English and Japanese words say little, and which say the same, for `terms.py`.

Everything here is matched against a search key, which has neither capitals nor katakana. In a
pattern, each branch starts with a plain character, which lets `re` skip through a long text.
"""

# They say nothing of what an item is about. 猫が好き and 犬が好き have nothing in common.
EMPTY_ENGLISH = """
    a about after all also always am an and any anymore are as at be because been before being but
    by can could did dislike dislikes do does doesn don during enjoy enjoys especially every
    favorite favourite for from had has hate hates have he her here him his i if in instead into is
    it its just like liked likes longer love loved loves me more most much my never no not now of
    often on only or other our out over own prefer prefers really s she so some such t than that
    the their them there they this to too up usually very was we were when which while who will
    with without would you your
"""
EMPTY_JAPANESE = (
    "が大?好き|は大?好き|も好き|大好き|好き|が大?嫌い|は大?嫌い|大嫌い|嫌い|が苦手|は苦手|苦手"
    "|が得意|が怖い"
    "|はやめた|をやめた|に変えた|に変わった"
    "|になった|してい[るま]す?|てい[るま]す?|でい[るま]す?|ていない"
    "|が(?:あります|ある|います|いる)\\b|あります\\b|です\\b|ます\\b|最近は?|を"
)

# They say little, since unrelated tastes share them all the time.
LIGHT_ENGLISH = """
    based best big black bright build casual classic cold collect dark day drink early eat evening
    fast free fresh friend get go good green heavy high home hot large late learn light listen
    little live local long loud low make mild modern morning natural new night occasional old
    outdoor overly people play quiet read red short simple slow small soft spicy start strong style
    sweet take talk thing time traditional try use visit warm watch wear week weekend white year
"""
# Nor do these make two items alike by themselves, though they count beside others.
UNTELLING_ENGLISH = """
    january february march april may june july august september october november december monday
    tuesday wednesday thursday friday saturday sunday today tomorrow yesterday month hour ago since
    until next last first again still already yet ever once soon one two three four five six
    might must should got gave give went came come keep kept know knew said say told tell think
    want need name called ready secret confidence down back off what how who why where y
"""
# These say little where several items have them: folk music is then one kind among others.
KINDS_IN_ENGLISH = "activity book cook dish film food game movie music novel show sport work"
# Nouns that begin all kinds of facts, and so are the subject of none.
LIGHT_JAPANESE = """
    今 今日 今朝 今週 今月 今年 昨日 去年 明日 来週 来月 再来 来年 先週 先月 最近 昔 前 後 将来
    毎日 毎朝 毎晩 毎週 毎月 毎年 週末 休日 平日 曜日 朝 昼 夜 日 月 年 時 時間 中 人 方 所 気
    私 僕 自分 一緒 一番 本当 大好 大嫌 苦手 得意 趣味 名前 予定 好物
"""

# Everyday things that are written in two ways, and the way that stands for both.
SPELLINGS = {
    "珈琲": "こーひー",
    "麦酒": "びーる",
    "煙草": "たばこ",
    "拉麺": "らーめん",
    "蕎麦": "そば",
    "林檎": "りんご",
    "蜜柑": "みかん",
    "葡萄": "ぶどう",
    "檸檬": "れもん",
    "苺": "いちご",
    "人参": "にんじん",
    "南瓜": "かぼちゃ",
    "胡瓜": "きゅうり",
    "玉葱": "たまねぎ",
    "玉ねぎ": "たまねぎ",
    "兎": "うさぎ",
    "おすし": "寿司",
    "鮨": "寿司",
    "たまご": "卵",
    "玉子": "卵",
    "ねこ": "猫",
    "いぬ": "犬",
    "めがね": "眼鏡",
    "子ども": "子供",
    "こども": "子供",
}

# A person has one of each at a time, and the news of a change seldom shares a word with the old
# fact: 東京に住んでいる, and then 大阪へ引っ越した.
# It counts only at the start of an item, where it is about that person, and not about a sister or a
# fern. Each pattern begins with the end of the line before.
_OWN = (
    r"\0(?:(?:now|just|has|had|got|a|new|currently|recently|still|is|she|he|started|quit|lost"
    r"|her|his|no|longer) ){0,4}"
)
_OWN_JAPANESE = r"\0(?:(?:今|現在|最近)は)?[^\0。はが]{0,24}?"
_HOME = (
    f"{_OWN_JAPANESE}(?:住んで|住み始|住所|住まい|在住|暮らして|引っ?越|転居|移住)"
    rf"|{_OWN}(?:lives (?:in|at|on|near)|living in|move[ds] (?:to|from|back|house|into|out)"
    r"|moving (?:to|house)|relocated|address|home(?=:))\b"
)
_JOB = (
    f"{_OWN_JAPANESE}(?:働いて|働き始|勤め|勤務|転職|退職|就職|入社|職業|職場は|会社員|仕事[は:]"
    "|仕事を[し辞や変始]|会社を[辞や])"
    rf"|{_OWN}(?:work(?:s|ed|ing) (?:at|for|as|in)|job|employe[dr]|hired|retired|work(?=:))\b"
)
CIRCUMSTANCES = (_HOME, _JOB)
