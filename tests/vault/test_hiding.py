"""What the user hides: notes with `private: true`, and Obsidian's excluded files."""

import pytest
from support import posix_only, snapshot
from vaults import contents, make, opened

from mini_tars.vault.vault import Vault

BODY = "# Zebrafish\n\nThe glue recipe, zebrafish. #stripes\n\n- [ ] Feed the zebrafish\n\nSee [[Glue]].\n"
EXCLUDED = {".obsidian/app.json": '{"userIgnoreFilters": ["Vault/"]}'}
SHOWN = {"Glue.md": "# Glue\n\nThe glue recipe. [[Diary]]\n\n- [ ] Buy glue\n", "Other.md": "Nothing.\n"}
WAYS = {
    "private": {"Vault/Diary.md": f"---\nprivate: true\naliases: [Stripes]\n---\n{BODY}"},
    "as text": {"Vault/Diary.md": f'\ufeff---\r\nPrivate: "True" # mine\r\n---\r\n{BODY}'},
    "broken": {"Vault/Diary.md": f"---\ntitle: a: b\nprivate: yes\n---\n{BODY}"},
    "listed": {"Vault/Diary.md": f"\n---\nprivate:\n  - true\n---\n{BODY}"},
    "json": {"Vault/Diary.md": f'---\n{{"private": true}}\n---\n{BODY}'},
    "excluded": {"Vault/Diary.md": BODY, **EXCLUDED},
    "regex": {
        "Vault/Diary.md": BODY,
        ".obsidian/app.json": '{"userIgnoreFilters": ["/(?<a>di)ary/", "/a{99999999999}/"]}',
    },
    "numbered": {"Vault/Diary.md": BODY, "02-wiki/a/a-moc.md": "# A\n", **EXCLUDED},
}


@pytest.fixture(params=WAYS)
def root(request, tmp_path):
    return make(tmp_path / "v", SHOWN | WAYS[request.param])


def shows_it(answer):
    return any(word in answer.lower() for word in ("zebrafish", "stripes", "vault/diary"))


def test_it_is_in_no_answer(client):
    answers = [
        client.call("vault_search", query="glue recipe", limit=50),
        client.call("vault_search", query="zebrafis").partition("\n")[2],
        client.call("vault_list"),
        client.call("vault_list", overview=True),
        client.call("vault_list", tasks="all"),
        client.call("vault_list", contains="recipe"),
        client.call("vault_backlinks", path="Glue"),
        client.call("vault_get_note", path="Glue"),
        client.refusal("vault_get_note", path="Diarx"),
    ]
    assert "Buy glue" in answers[4]
    assert [answer for answer in answers if shows_it(answer)] == []


def test_asked_for_by_name_it_is_refused_with_the_reason_and_nothing_changes(root, client):
    before = snapshot(root)
    path = "Vault/Diary.md"
    for tool, arguments in [
        ("vault_get_note", {"path": "Diary"}),
        ("vault_get_note", {"path": path}),
        ("vault_backlinks", {"path": "[[diary]]"}),
        ("vault_edit_note", {"path": "Diary", "append": "x"}),
        ("vault_edit_note", {"path": path, "properties": {"private": False}}),
        ("vault_edit_note", {"path": path, "append": "x", "preview": True}),
        ("vault_write_note", {"path": path, "content": "x"}),
        ("vault_write_note", {"path": "Copy.md", "template": "Diary"}),
        ("vault_move", {"from": path, "to": "Out.md"}),
        ("vault_delete", {"path": path, "confirm": True}),
    ]:
        refusal = client.refusal(tool, **arguments)
        assert refusal.startswith("[hidden_note]") and "zebrafish" not in refusal.lower(), (tool, arguments)
        assert "`private: true`" in refusal or "excluded files" in refusal
    assert snapshot(root) == before


def test_a_move_or_a_delete_says_that_it_breaks_a_link_there_without_showing_where(root, client):
    before = contents(root)["Vault/Diary.md"]
    refusal = client.refusal("vault_delete", path="Glue.md")
    assert "1 private or excluded note(s)" in refusal and not shows_it(refusal)
    assert "private or excluded" not in client.call("vault_move", **{"from": "Glue.md", "to": "Shop/Glue.md"})
    answer = client.call("vault_move", **{"from": "Shop/Glue.md", "to": "Paste.md"})
    assert "breaks a link in 1 private or excluded" in answer and not shows_it(answer)
    assert contents(root)["Vault/Diary.md"] == before


def test_a_lesson_goes_beside_a_private_note_of_its_title(tmp_path):
    with opened(tmp_path / "v", {"Shop/zebrafish.md": WAYS["private"]["Vault/Diary.md"]}) as client:
        answer = client.call("vault_learn", titulo="Zebrafish", insight="They shoal.", contexto="Tank", dominio="Shop")
    assert "NEW note" in answer and "glue" not in answer
    assert contents(tmp_path / "v")["Shop/zebrafish.md"] == WAYS["private"]["Vault/Diary.md"]


@pytest.mark.parametrize("way", ["private", "excluded"])
def test_hiding_takes_effect_at_the_next_call_and_leaves_the_cache_at_the_next_start(tmp_path, way):
    root = make(tmp_path / "v", SHOWN | {"Vault/Diary.md": BODY})
    vault = Vault(root)
    vault.load()
    assert shows_it(vault.search("recipe"))
    make(root, WAYS[way])
    assert not shows_it(vault.search("recipe"))

    restarted = Vault(root)
    restarted.load()
    assert "Glue.md" in restarted.search("recipe") and not shows_it(restarted.search("recipe"))
    assert not any(b"zebrafish" in data.lower() for data in snapshot(tmp_path / "home").values())
    make(root, {"Vault/Diary.md": BODY, ".obsidian/app.json": "{}"})
    assert shows_it(restarted.search("recipe"))


def test_a_note_that_only_speaks_of_privacy_is_shown(tmp_path):
    notes = {"a.md": "---\nprivate: false\nsub:\n  private: true\n---\nglue\n", "b.md": "private: true\nglue\n"}
    with opened(tmp_path / "v", notes) as client:
        assert client.call("vault_search", query="glue").startswith("2 result(s)")


def test_an_excluded_folder_of_templates_still_serves_and_a_note_can_be_archived_in_one(tmp_path):
    settings = {".obsidian/app.json": '{"userIgnoreFilters": ["Templates/", "Old/"]}'}
    with opened(tmp_path / "v", settings | {"Templates/Call.md": "# {{title}}\n", "a.md": "x\n"}) as client:
        client.call("vault_write_note", path="Bo.md", template="Call")
        client.call("vault_move", **{"from": "Bo.md", "to": "Old/Bo.md"})
    assert contents(tmp_path / "v")["Old/Bo.md"] == "# Bo\n"


def test_broken_settings_lift_no_exclusion(tmp_path):
    root = make(tmp_path / "v", SHOWN | WAYS["excluded"])
    with opened(root) as client:
        assert not shows_it(client.call("vault_list"))
        make(root, {".obsidian/app.json": ""})  # as it is being saved
        assert not shows_it(client.call("vault_list"))
        make(root, {".obsidian/app.json": '{"userIgnoreFilters": ["Vault/"],}'})
        assert ".obsidian/app.json is not valid JSON" in client.refusal("vault_list")


@posix_only
def test_settings_that_are_shared_through_a_link_exclude_too(tmp_path):
    root = make(tmp_path / "v", SHOWN | {"Vault/Diary.md": BODY})
    (root / ".obsidian").symlink_to(make(tmp_path / "shared", EXCLUDED) / ".obsidian")
    with opened(root) as client:
        assert not shows_it(client.call("vault_list"))


def test_a_move_never_spells_out_a_hidden_notes_path(root, client):
    before = snapshot(root)
    refusal = client.refusal("vault_move", **{"from": "Other.md", "to": "Diary.md"})
    assert refusal.startswith("[hidden_note] A link in Glue.md") and not shows_it(refusal)
    assert snapshot(root) == before


def test_a_folder_of_hidden_notes_is_not_offered_as_a_domain(client):
    refusal = client.refusal("vault_learn", titulo="Tea", insight="Steep it.", contexto="Home", dominio="Drinks")
    assert refusal.startswith("[needs_confirmation]") and "Vault" not in refusal


def test_an_older_conflict_copy_of_a_private_note_is_hidden_too(tmp_path):
    copy = "Vault/Diary.sync-conflict-20260101-101010-ABC.md"
    with opened(tmp_path / "v", SHOWN | WAYS["private"] | {copy: BODY}) as client:
        assert not shows_it(client.call("vault_search", query="recipe"))
        for tool, arguments in (("vault_get_note", {}), ("vault_edit_note", {"append": "x"})):
            assert client.refusal(tool, path=copy, **arguments).startswith("[hidden_note]")


def test_a_folder_of_a_larger_vault_keeps_its_exclusions(tmp_path):
    files = {f"Work/{name}": text for name, text in (SHOWN | {"Vault/Diary.md": BODY}).items()}
    make(tmp_path / "all", files | {".obsidian/app.json": '{"userIgnoreFilters": ["Work/Vault/"]}'})
    with opened(tmp_path / "all" / "Work") as client:
        assert client.call("vault_list").startswith("2 note(s)")
