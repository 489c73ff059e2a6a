import json

from .diary import DENSITY_BUDGETS, FORMS, live
from .recall import recall_rows
from .seeded_year import FIRST_FACTS


def test_after_a_year_every_wake_up_still_holds_what_matters(tmp_path):
    counts, home = live(tmp_path, days_per_wake_up=92)
    assert counts["reads"] == counts["small"] == counts["usual"] == 8
    assert counts["cut"] > 3 and home.store["owner"]["important"][:7] == FIRST_FACTS[3:]
    for form in FORMS:
        assert counts[form, "near"] > 5 and counts[form, "missed"] == counts[form, "undated"] == 0
    assert counts["json", "day-bound"] > 2
    for budget in DENSITY_BUDGETS:
        assert counts[budget, "brief"] > 0.75 * counts[budget, "json"] > 0


def test_the_recall_measure_counts_hits_and_misses(tmp_path):
    store = {"owner": {"important": ["She was born in March", "She keeps bees"]}}
    questions = [
        ["bees", ["She keeps bees"]],
        ["When was she born?", ["She was born in March"]],
        ["When is her birthday?", ["She was born in March"]],
    ]
    path = tmp_path / "questions.json"
    path.write_text(json.dumps([{"store": store, "questions": questions}]))
    assert [figure for _, _, figure in recall_rows([path])] == ["0.667 (2 of 3)"]


def test_the_measure_of_changes_counts_found_and_needless(tmp_path):
    case = {
        "items": ["Jazz records", "Grilled steak"],
        "changes": [["Live jazz", ["Jazz records"]], ["Vegetarian meals", ["Grilled steak"]]],
        "unrelated": ["Grilled peppers", "Rain", "Heavy rain"],
    }
    path = tmp_path / "changes.json"
    path.write_text(json.dumps(case))
    assert [figure for _, _, figure in recall_rows([path])] == ["0.500 (1 of 2)", "0.333 (1 of 3)"]


def test_the_measure_of_a_year_counts_known_and_false(tmp_path):
    def call(day, **arguments):
        arguments["target_id"] = "owner"
        return {"day": day, "to": "mugi", "tool": "update_relation", "arguments": arguments}

    def quiz(day):
        return {"day": day, "to": "sora", "kind": "now", "says": "Hi"} | answers

    answers = {"keys": ["library", "2027-02"], "stale": ["bank"]}
    calls = [
        call("2027-01-01", profile=["work: bank"]),
        call("2027-02-01", profile=["work: library"]),
    ]
    quizzes = [quiz("2027-02-01"), quiz("2027-02-02")]
    path = tmp_path / "year.json"
    path.write_text(json.dumps({"owner_name": "Aki", "calls": {"x": calls}, "quizzes": quizzes}))
    figures = [figure for _, _, figure in recall_rows([path])]
    assert figures == ["1 of 2: what is true now 1 of 2; 1 false"] * 2
