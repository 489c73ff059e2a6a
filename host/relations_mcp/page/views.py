"""Each view picks from the overview what the template of its name shows."""

from collections.abc import Callable, Iterator
from datetime import date
from itertools import groupby, islice
from typing import Any, NamedTuple

from ..model.household import SELF
from ..model.store import FACT_LISTS, as_list
from ..service import browsing
from ..service.corrections import lost_by_joining, seen_as_lost
from ..service.overview import Memory, NotFoundError, Overview, Stance
from ..service.past import Happening, Story
from ..service.same_words import going_with
from ..service.shared_facts import TEXTS, Copy, SharedFact, digest_of
from .address import Address, Page, page_at
from .forms import Form, words_for_owner
from .pictures import SEATS, Chart

Shown = dict[str, Any]

LONGEST_QUERY = 200
_ON_THE_HOME = 6  # days, and pieces of news
_PEOPLE = 48
_FACTS = 100
_MATCHES = 50
_CHANGES = 30
_QUOTES = 15  # under one sentence of a change
_TIDYINGS = 15  # of each sort


def home(overview: Overview, address: Address) -> Shown:
    boards: dict[str, list[Memory]] = {}
    for memory in overview.memories.values():
        if memory.store and not memory.is_busy:
            boards.setdefault(_board_word(memory), []).append(memory)
    today, agenda = overview.today, browsing.agenda(overview)
    # What has just been comes after what is near, and before what is far off.
    days = sorted(
        agenda, key=lambda day: (day.occasion.is_coming(today), day.occasion.last < today)
    )
    shown = {day.fact for day in days[:_ON_THE_HOME]}
    other_news = (fact for fact in browsing.news(overview) if fact not in shown)
    news = list(islice(other_news, _ON_THE_HOME + 1))
    return {
        "circles": {name: _closest(overview, name) for name in overview.memories},
        "boards": boards,
        "days": days[:_ON_THE_HOME],
        "day_count": len(days),
        "news": news[:_ON_THE_HOME],
        "has_more_news": len(news) > _ON_THE_HOME,
    }


def _board_word(memory: Memory) -> str:
    """What the template has a sentence for."""
    if not memory.board:
        return "none"
    if memory.board.trouble in ("no-port", "silent"):
        return "away"
    if memory.board.trouble not in ("", "too-slow", "busy"):
        return "unusable"
    return "in-step" if memory.board.has_everything else "behind"


def _closest(overview: Overview, character: str) -> list[Stance]:
    """The owner has a seat, with or without a closeness."""

    def rank(stance: Stance) -> tuple[bool, float]:
        return not overview.person(character, stance.target).is_owner, -(stance.closeness or 0)

    targets = sorted(overview.memories[character].store.keys() - {SELF})
    return sorted((overview.stance(character, target) for target in targets), key=rank)[:SEATS]


def waking(overview: Overview, address: Address) -> Shown:
    memory = overview.memory(address.character)
    return {"memory": memory, "brief": overview.brief(memory.id)}


def agenda(overview: Overview, address: Address) -> Shown:
    def month_of(day: browsing.Appointment) -> date:
        return max(day.occasion.first, overview.today).replace(day=1)

    page = page_at(address, browsing.agenda(overview), _FACTS)
    months = [(month, list(days)) for month, days in groupby(page.items, month_of)]
    return {"page": page, "months": months}


def news(overview: Overview, address: Address) -> Shown:
    return {"page": page_at(address, browsing.news(overview), _MATCHES)}


def search(overview: Overview, address: Address) -> Shown:
    query = address.query.strip()[:LONGEST_QUERY]
    found = browsing.search(overview, query, words_for_owner())
    people = page_at(address, found.people, _PEOPLE)
    facts = page_at(address, found.facts, _MATCHES)
    page = Page(facts.items, facts.previous, facts.next or people.next)
    return {"query": query, "found": found, "people": people.items, "page": page}


def people(overview: Overview, address: Address) -> Shown:
    return {"page": page_at(address, overview.people, _PEOPLE)}


def person(overview: Overview, address: Address) -> Shown:
    person = overview.known_person(*address.holder)
    stances = overview.stances_on(person)
    readings = {stance.character: overview.closeness_over_time(stance) for stance in stances}
    courses = {character: course for character, course in readings.items() if course}
    return {
        "person": person,
        "stances": stances,
        "topics": overview.about(person).topics,
        "sections": overview.about(person).sections,
        "courses": courses,
        "chart": Chart.spanning(courses.values()) if courses else None,
    }


def facts(overview: Overview, address: Address) -> Shown:
    person = overview.known_person(*address.holder)
    if not (section := overview.about(person).sections.get(address.field)):
        raise NotFoundError
    return {"person": person, "count": len(section), "page": page_at(address, section, _FACTS)}


def fact(overview: Overview, address: Address) -> Shown:
    whole = _held_fact(overview, address)
    fact = whole.of(address.only)
    return {"whole": whole, "fact": fact, "as_it_is": Form.showing(fact)}


def _held_fact(overview: Overview, address: Address) -> SharedFact:
    """A note is shown as it reads now."""
    character, field = address.character, address.field
    person = overview.known_person(*address.holder)
    content = overview.stance(character, person.targets[character]).entry.get(field)
    for value in as_list(content):
        is_a_note = field in TEXTS and isinstance(content, str)
        is_wanted = is_a_note or digest_of([field, value]) == address.key
        if is_wanted and (fact := overview.about(person).of(character, field, value)):
            return fact
    raise NotFoundError


def erase(overview: Overview, address: Address) -> Shown:
    """The question names all that will go. A fact that only history has is one character's."""
    asked = overview.copy(address.character, address.fact, address.key)
    person = overview.person(asked.character, asked.target)
    held = None
    if asked.fact.is_held:
        held = overview.about(person).of(asked.character, asked.field, asked.fact.value)
    copies = held.of(address.only).copies if held else [asked]
    return {
        "asked": asked,
        "person": person,
        "copies": copies,
        "going_too": going_with(overview, copies),
        "earlier": overview.earlier_wordings(copies),
    }


def tidy(overview: Overview, address: Address) -> Shown:
    lists = browsing.namesakes(overview), browsing.alike(overview), browsing.passed(overview)
    pages: list[Page[Any]] = [page_at(address, each, _TIDYINGS) for each in lists]
    namesakes, pairs, passed = (page.items for page in pages)
    page = next((page for page in pages if page.next), pages[0])
    return {"namesakes": namesakes, "pairs": pairs, "passed": passed, "page": page}


def merge(overview: Overview, address: Address) -> Shown:
    """First whom to join them to, and then what that will do."""
    going = overview.known_person(*address.holder)
    staying = None
    if address.other:
        staying = overview.known_person(address.other_character, address.other)
    if not staying or not browsing.may_join(going, staying):
        others = (other for other in overview.people if browsing.may_join(going, other))
        return {"going": going, "staying": None, "page": page_at(address, others, _FACTS)}
    if going.character or (going.is_owner and not staying.is_owner):
        going, staying = staying, going  # who lives here keeps their id
    lost = lost_by_joining(overview, going, staying)
    seen = [seen_as_lost(character, values) for character, values in lost.items()]
    return {"going": going, "staying": staying, "lost": lost, "seen": seen}


def history(overview: Overview, address: Address) -> Shown:
    """In the whole home, of one character, or about one person."""
    person = overview.person(*address.holder) if address.target else None
    targets: dict[str, str | None] = dict.fromkeys(overview.memories)
    if person and person.targets:
        targets = dict(person.targets)
    elif address.character:
        targets = {address.character: address.target or None}
    stories = list(islice(overview.stories(targets, address.oldest_told), _CHANGES + 1))
    shown = stories[:_CHANGES]
    latest = address.but(page=0, told="") if address.page else None
    earlier = address.earlier({story.character: story.made.change for story in shown})
    by_day = groupby(shown, lambda story: story.moment.date())
    return {
        "person": person,
        "targets": targets,
        "page": Page(shown, latest, earlier if stories[_CHANGES:] else None),
        "days": [(day, list(of_day)) for day, of_day in by_day],
    }


def change(overview: Overview, address: Address) -> Shown:
    """All that one change touched, to be seen before it is undone."""
    past = overview.memory(address.character).past
    if not past or not (story := past.story(address.change)):
        raise NotFoundError
    targets = {happening.target for happening in story.happenings}
    copies: list[Copy] = [copy for each in story.happenings for copy in (*each.came, *each.went)]
    return {
        "story": story,
        "people_count": len(targets),
        "fact_count": sum(copy.field in (*FACT_LISTS, *TEXTS) for copy in copies),
        "page": page_at(address, _in_pieces(story), _CHANGES),
    }


def _in_pieces(story: Story) -> Iterator[Happening]:
    """So that a page of an import is no longer than any other."""
    for happening in story.happenings:
        for start in range(0, max(len(happening.came), len(happening.went), 1), _QUOTES):
            piece = slice(start, start + _QUOTES)
            yield happening._replace(came=happening.came[piece], went=happening.went[piece])


class View(NamedTuple):
    show: Callable[[Overview, Address], Shown]
    tab: str  # the view whose tab it belongs under


BY_NAME = {
    "": View(home, ""),
    "waking": View(waking, ""),
    "news": View(news, ""),
    "agenda": View(agenda, "agenda"),
    "people": View(people, "people"),
    "person": View(person, "people"),
    "facts": View(facts, "people"),
    "fact": View(fact, "people"),
    "erase": View(erase, "people"),
    "merge": View(merge, "tidy"),
    "history": View(history, "history"),
    "change": View(change, "history"),
    "tidy": View(tidy, "tidy"),
    "search": View(search, "search"),
}
