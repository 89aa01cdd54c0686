"""Keywords: how they are stored, inherited, added to and carried. Their ranking is tested with search."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import exported, raises, refused, run, snapshot, sql
from vaults import opened

from mini_tars.service import Service
from mini_tars.store import Store

TEXT = "We use pnpm, never npm."


def held(service):
    return service.list_recent()[0].keywords


def numbered(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def test_replies_leave_keywords_out_and_show_prints_them(client):
    assert client.call("remember", text=TEXT, keywords=["gerenciador", "Gerenciador", " a\x1b[2Jb "]) == {"id": 1}
    assert "gerenciador" not in json.dumps([client.call("search", query="pnpm"), client.call("list_recent")])
    assert "  keywords: gerenciador, a\\u001b[2Jb\n" in run("show", 1).out
    assert json.loads(run("show", 1, "--json").out)["fact"]["data"]["keywords"] == ["gerenciador", "a\x1b[2Jb"]
    assert "gerenciador" not in json.dumps(client.call("forget", id=1))


def test_a_correction_inherits_keywords_unless_it_names_its_own(client, service):
    client.call("remember", text="one", keywords="a, b")
    assert client.call("remember", text="two", supersedes=1) == {"id": 2, "superseded": 1}
    assert held(service) == ("a", "b")
    client.call("remember", text="three", supersedes=2, keywords=["c"])
    assert held(service) == ("c",)
    client.call("remember", text="four", supersedes=3, keywords=[])
    assert held(service) == ()


@pytest.mark.parametrize(("own", "expected"), [(None, ("old",)), (["own"], ("own",))])
def test_a_fact_linked_afterwards_inherits_keywords_if_it_has_none(service, own, expected):
    old = service.remember("one", keywords=["old"])
    service.remember("two", keywords=own)
    service.remember("two", supersedes=old)
    assert held(service) == expected


def test_a_repeat_adds_keywords_and_sets_the_labels_that_it_names(client, service):
    client.call("remember", text=TEXT, keywords=["a"], kind="decision", tags=["js"])
    same, updated = {"id": 1, "duplicate": True}, {"id": 1, "duplicate": True, "updated": True}
    for nothing_new in ({}, {"keywords": []}, {"keywords": ["Á"]}, {"kind": "decision", "tags": ["js"]}):
        assert client.call("remember", text=TEXT, **nothing_new) == same
    assert client.call("remember", text=TEXT, keywords=["b", "a"]) == updated
    assert client.call("remember", text=TEXT, importance=3, tags=["tools"]) == updated
    [fact] = service.list_recent()
    assert (fact.keywords, fact.kind, fact.importance, fact.tags) == (("a", "b"), "decision", 3, ("tools",))


def test_a_running_index_sees_the_labels_that_a_repeat_sets(client):
    client.call("remember", text=TEXT)
    assert client.texts("search", query="pnpm", tags=["js"]) == []
    run("remember", TEXT, "--tags", "js")
    assert client.texts("search", query="pnpm", tags=["js"]) == [TEXT]


def test_a_repeat_keeps_the_rest_of_a_record(service, db):
    service.remember(TEXT)
    sql(db, """UPDATE facts SET meta = '{"source": "mail", "extra": [1]}'""")
    service.remember(TEXT, tags=["js"])
    assert {"source": "mail", "extra": [1], "tags": ["js"]}.items() <= exported()["facts"][0]["meta"].items()


def test_a_fact_from_the_first_release_gains_keywords_and_nothing_else(old_db):
    before = exported()["facts"][1]
    done = run("remember", before["text"], "--project", before["project"], "--keywords", "ci,compilação")
    assert done.out == "Already stored as #2.\nIts keywords or labels were updated.\n"
    after = exported()["facts"][1]
    assert after.pop("edits").keys() == {"keywords"}
    assert after == before | {"keywords": ["ci", "compilação"]}


@settings(max_examples=20)
@given(st.lists(st.lists(st.sampled_from(numbered("k", 40)), max_size=20, unique=True), min_size=1, max_size=5))
def test_repeats_keep_the_latest_keywords_and_as_many_others_as_fit(tmp_path_factory, calls):
    with Store(tmp_path_factory.mktemp("repeats") / "memory.db") as store:
        service, seen = Service(store), set()
        for keywords in calls:
            service.remember(TEXT, keywords=keywords)
            seen.update(keywords)
            assert set(keywords) <= set(held(service)) <= seen
            assert len(held(service)) == min(len(seen), 20)


def test_the_oldest_keywords_make_room(service):
    service.remember(TEXT, keywords=numbered("k", 20))
    service.remember(TEXT, keywords=["k0", "new"])
    assert held(service) == ("k0", *numbered("k", 20)[2:], "new")


@pytest.mark.parametrize("keywords", [numbered("k", 21), ["x" * 65], {"a": 1}, [["a"]]])
def test_bad_keywords_are_refused_everywhere(client, tmp_path, keywords):
    with opened(tmp_path / "vault") as vault:
        refusals = [
            client.refusal("remember", text=TEXT, keywords=keywords),
            client.refusal("search", query="pnpm", keywords=keywords),
            vault.refusal("vault_search", query="pnpm", keywords=keywords),
        ]
    assert all(refusal.startswith("[invalid_argument]") and "`keywords`" in refusal for refusal in refusals)
    assert client.texts("list_recent") == []


def test_the_most_keywords_are_accepted(client, service):
    most = [keyword.ljust(64, "x") for keyword in numbered("k", 20)]
    client.call("remember", text=TEXT, keywords=most)
    assert held(service) == tuple(most)
    assert client.texts("search", query="pnpm", keywords=most) == [TEXT]


def test_a_secret_is_refused_as_a_keyword(service):
    service.remember(TEXT)
    for text in (TEXT, "Another fact."):
        with raises("looks_like_secret"):
            service.remember(text, keywords=["ghp_" + "a1B2" * 9])
    assert [fact.keywords for fact in service.list_recent()] == [()]


def test_forget_erases_keywords_and_those_that_made_room(service, db):
    service.remember("kept")
    service.remember(TEXT, keywords=numbered("zanzibar", 20))
    service.remember(TEXT, keywords=numbered("quixote", 20))
    assert b"quixote" in db.read_bytes()
    service.forget(2)
    assert not any(b"zanzibar" in data or b"quixote" in data for data in snapshot(db.parent).values())


def test_a_merge_adds_the_other_sides_keywords_up_to_the_limit(service, tmp_path):
    service.remember(TEXT, "2026-01-01", keywords=numbered("k", 19))
    with Store(tmp_path / "other.db") as store:
        Service(store).remember(TEXT, "2026-01-01", keywords=["K0", "a", "b"])
        Service(store).remember("Only there.", keywords=["c"])
    run("export", tmp_path / "other.json", "--db", tmp_path / "other.db")
    for _ in range(2):
        run("import", tmp_path / "other.json", "--merge")
        assert [fact["keywords"] for fact in exported()["facts"]] == [[*numbered("k", 19), "a"], ["c"]]


def test_an_export_with_bad_keywords_is_refused():
    fact = {"id": 1, "text": TEXT, "date": "2026-01-01", "created_at": "2026-01-01T12:00:00Z", "keywords": {"a": 1}}
    export = json.dumps({"schema_version": 3, "facts": [fact]}).encode()
    assert "`keywords`" in refused("invalid_export_file", "import", "-", stdin=export)


@pytest.mark.parametrize("broken", ["[", "7", '{"a": 1}', "[1, null]"])
def test_keywords_broken_by_hand_read_as_none(service, db, broken):
    service.remember(TEXT)
    sql(db, f"UPDATE facts SET keywords = '{broken}'")
    assert [fact.keywords for fact, _ in service.search("pnpm")] == [()]


def test_the_hint_after_a_miss_asks_for_keywords_only_if_none_came(client):
    client.call("remember", text=TEXT)
    assert "`keywords`" in client.call("search", query="zebra")["hint"]
    assert "`keywords`" in client.call("search", query="zebra", keywords=[])["hint"]
    assert "`keywords`" not in client.call("search", query="zebra", keywords=["okapi"])["hint"]
