from hypothesis import given
from hypothesis import strategies as st

from relations_mcp.intake.merge import merge

ITEMS = st.lists(st.sampled_from("abcde"), max_size=5)
ENTRIES = st.fixed_dictionaries(
    {}, optional={"likes": ITEMS, "notes": st.sampled_from(["x", "y", None, ["z"]])}
)
EARLY, LATE = "2026-01-01T12:00:00+09:00", "2026-01-01T04:00:00+00:00"


@given(ENTRIES, ENTRIES, ENTRIES)
def test_both_sides_additions_and_removals_hold(ancestor, ours, theirs):
    merged = merge({"t": ours}, {"t": theirs}, {"t": ancestor}).store["t"]
    old, our, their = (set(entry.get("likes", [])) for entry in (ancestor, ours, theirs))
    assert set(merged.get("likes", [])) == (our & their) | ((our | their) - old)


def test_the_later_side_wins_a_conflict_and_else_the_host():
    def outcome(our_stamp, their_stamp):
        ours = {"t": {"notes": "ours", "updated_at": our_stamp}}
        merged = merge(ours, {"t": {"notes": "theirs", "updated_at": their_stamp}}, {})
        return merged.store["t"]["notes"], merged.lost

    assert outcome(EARLY, LATE) == ("theirs", {})
    for stamps in ((LATE, EARLY), (LATE, LATE), (EARLY, "soon")):
        assert outcome(*stamps) == ("ours", {"t": {"notes": "theirs"}})
