from relations_mcp.model.household import Character, Household, Owner

MUGI = Character("mugi", "むぎ", owner=Owner("aki", "あき"))
SORA = Character("sora", "そら")
STORES = {
    "mugi": {"aki": {}, "self": {}, "Mika": {"aliases": ["みか"]}, "田中さん": {}},
    "sora": {"owner": {}, "self": {}, "mugi": {}, "みか": {}, "田中": {}},
}
HOME = Household([MUGI, SORA], STORES)


def test_equal_ids_and_aliases_make_one_person_and_spellings_do_not():
    assert [(person.name, person.targets) for person in HOME.people] == [
        ("あき", {"mugi": "aki", "sora": "owner"}),
        ("むぎ", {"mugi": "self", "sora": "mugi"}),
        ("Mika", {"mugi": "Mika", "sora": "みか"}),
        ("田中さん", {"mugi": "田中さん"}),
        ("そら", {"sora": "self"}),
        ("田中", {"sora": "田中"}),
    ]
    assert HOME.spelt_otherwise("mugi", "田中さん") == [("sora", "田中")]


def test_a_name_means_one_who_lives_here_unless_a_target_has_it():
    assert HOME.entries_about("sora", "あき") == {"mugi": ["aki"], "sora": ["owner"]}
    assert HOME.entries_about("mugi", "そら") == {"mugi": [], "sora": ["self"]}
    assert HOME.named("mugi", "むぎ").target == "self" and HOME.name_of("sora", "mugi") == "むぎ"
    assert Household([MUGI], {"mugi": {"あき": {}}}).named("mugi", "あき") is None
    assert Household([MUGI, SORA._replace(name="あき")], {}).named("mugi", "あき") is None


def test_characters_with_different_owners_keep_them_apart():
    home = Household([MUGI, SORA._replace(owner=Owner("ken"))], STORES)
    assert home.person("mugi", "aki") is not home.person("sora", "owner")
    assert home.named("sora", "あき") is None
