"""Everyone, one person, and one whole list of that person's facts."""

from typing import Any

from ..address import Address, NotFoundError
from ..paging import page_at
from ..pictures import Chart, Reading
from ..shelves import shelves_of
from ..snapshot import Home, Stance

_PEOPLE = 48
_FACTS_AT_FIRST = 12  # of each list
_FACTS = 100


def people(home: Home, address: Address) -> dict[str, Any]:
    return {"page": page_at(address, home.people, _PEOPLE)}


def person(home: Home, address: Address) -> dict[str, Any]:
    stance = home.stance(address.character, address.target)
    person = home.person(address.character, address.target)
    courses = {each: course for each in home.stances_on(person) if (course := _course(home, each))}
    times = [at for course in courses.values() for at, _ in course]
    return {
        "person": person,
        "stance": stance,
        "courses": courses,
        "chart": Chart.spanning(times, home.moment.timestamp()) if times else None,
        "shelves": shelves_of(stance, home.today),
        "at_first": _FACTS_AT_FIRST,
    }


def facts(home: Home, address: Address) -> dict[str, Any]:
    stance = home.stance(address.character, address.target)
    shelves = shelves_of(stance, home.today)
    if address.field not in shelves:
        raise NotFoundError
    shelf = shelves[address.field]
    return {"stance": stance, "count": len(shelf), "page": page_at(address, shelf, _FACTS)}


def _course(home: Home, stance: Stance) -> list[Reading]:
    if stance.closeness is None:
        return []
    earlier = stance.memory.past.closeness(stance.target)
    return [*earlier, (home.moment.timestamp(), stance.closeness)]
