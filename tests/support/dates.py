"""When a character learned what, as a read tells it.

A read dates the texts that lean on their day. So tests of dates put "tomorrow" in theirs.
"""

import json
import re
import time
from datetime import date

DAY = 24 * 60 * 60


def today():
    return date.fromtimestamp(time.time()).isoformat()


def days_learned(home):
    """By target and text, for what was learned before today."""
    read = json.loads(home.cli("show", "--json", "--private").stdout)
    own_day = re.compile(rf"([^,]+) \({home.env['CHARACTER_ID']}\)")
    days = {}
    for target, learned in read.get("learned", {}).items():
        entry = json.dumps(read["my_relations"].get(target), ensure_ascii=False)
        for text, day in learned.items():
            if f'"{text}"' in entry:
                among_several = own_day.search(day)
                days[target, text] = among_several[1].strip() if among_several else day
    return days
