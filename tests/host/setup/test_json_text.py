import json

from hypothesis import given
from hypothesis import strategies as st

from relations_mcp.setup.json_text import JsonText

TEXTS = st.text('ab{}[]",:\\ \n\ufeffあ', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)
OBJECTS = st.dictionaries(TEXTS, VALUES, max_size=3)


@given(OBJECTS, OBJECTS, VALUES, st.sampled_from([None, 0, 3, "\t"]), st.booleans())
def test_adding_changes_one_value_and_taking_it_out_gives_the_text(outer, inner, new, indent, crlf):
    text = json.dumps(outer | {"in": inner}, indent=indent, ensure_ascii=False)
    before = JsonText(text.replace("\n", "\r\n") if crlf else text)
    after = before.with_member(["in"], "new", new)
    assert after.at([]) == outer | {"in": inner | {"new": new}}
    assert after.without(["in"], "new") == before
    for name in inner:
        rest = {key: value for key, value in inner.items() if key != name}
        assert before.without(["in"], name).at(["in"]) == rest
