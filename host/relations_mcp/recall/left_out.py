"""What a cut read says of the rest: how much there is, how to ask for it, and when to tidy."""

from collections import Counter

from ..model.entry import as_list
from ..model.text import clip, counted
from .memories import Holder, Memories, as_text
from .paging import FRAME, Page, Pages
from .plans import days_left, is_over

WAKING_BUDGET = 4_000  # what Claude is told to wake up with
_LARGE_STORE = 20_000  # characters: no read holds it whole

CHANGED = (
    "The memory has changed since the last page, so items may be skipped or repeated. To see all, "
    "start again without offset."
)


def cut_notice(pages: Pages, page: Page, usual_budget: int) -> str:
    onward = f"For more, repeat the call with offset={page.next_offset}"
    if not page.is_first:
        if page.next_offset:
            return f"{onward}."
        return "This is the last page." if page.values else "There is nothing past this offset."
    if not page.next_offset:
        return "Cut to fit: some long names are shortened."
    missing = left_out(pages.memories, page)
    what = "texts that end in … go on"
    if missing:
        ((character, target), _), *_ = missing.most_common(1)
        where = f"{_label(character)} on {_label(target)}"
        what = f"{counted(missing.total(), 'value')} left out, most from {where}"
    tidying = advice(pages, page, missing, usual_budget)
    return f"Cut to fit: {what}. {onward}, or narrow it.{tidying}"


def left_out(memories: Memories, page: Page) -> Counter[Holder]:
    shown = Counter((path[0], path[1]) for path, _ in {v[:2] for v in page.values} if path[2:])
    return Counter({holder: _count(memories, holder) for holder in memories.holders()}) - shown


def advice(pages: Pages, page: Page, missing: Counter[Holder], usual_budget: int) -> str:
    """For a first page that is cut, with what it has `left_out`."""
    memories = pages.memories
    if pins := _missing_pins(memories, page):
        return f" Pinned facts outgrow this budget ({pins} cut): unpin or shorten some."
    sizes = memories.own_sizes
    is_large = sum(sizes.values()) >= _LARGE_STORE
    if not is_large and not _wakes_with_under_half(pages, missing, usual_budget):
        return ""
    largest = max(sizes, key=sizes.__getitem__)
    return f" Your store is large: tidy {_label(largest)} when you have time."


def _wakes_with_under_half(pages: Pages, missing: Counter[Holder], usual_budget: int) -> bool:
    """A read that is smaller than the usual one is judged by what that one would hold."""
    memories = pages.memories
    if memories.is_narrowed:
        return False
    own = [holder for holder in memories.holders() if holder[0] == memories.character]
    total = sum(_count(memories, holder) for holder in own)
    shown = total - sum(missing[holder] for holder in own)
    scale = max(1, (min(usual_budget, WAKING_BUDGET) - FRAME) / (pages.budget - FRAME))
    return shown * scale < total / 2


def _missing_pins(memories: Memories, page: Page) -> int:
    missing = {
        (target, as_text(pin))
        for target in memories.own
        for pin in as_list(memories.entry((memories.character, target)).get("pinned"))
        if not is_over(days_left(pin, memories.today))
    }
    for path, _, content in page.values:
        if path[0] == memories.character and path[2:] == ("pinned",):
            missing.discard((path[1], as_text(content)))
    return len(missing)


def _count(memories: Memories, holder: Holder) -> int:
    values = memories.entry(holder).values()
    return sum(len(value) if isinstance(value, list) and value else 1 for value in values)


def _label(name: str) -> str:
    return "".join(c for c in clip(name, 20) if c.isprintable())
