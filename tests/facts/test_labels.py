"""Kinds, tags and importance, and the filters on them."""

import pytest
from mcp.types import Implementation
from support import exported, found, over_stdio, run, serve, sql

from mini_tars.common.text import to_json
from mini_tars.service import Service
from mini_tars.store import Store


@pytest.mark.parametrize(("tags", "expected"), [("[a, b]", ["a", "b"]), ("['a', 'b']", ["a", "b"]), ("null", None)])
def test_a_list_that_a_client_turned_into_text_is_read(client, tags, expected):
    client.call("remember", text="x", tags=tags)
    assert client.call("list_recent")["results"][0]["data"].get("tags") == expected


@pytest.mark.slow
def test_half_an_emoji_in_an_imported_tag_does_not_stop_the_server():
    fact = '{"id": 1, "text": "hello", "date": "2026-01-01", "created_at": "2026-01-01", "meta": {"tags": ["\\ud83d"]}}'
    run("import", "-", stdin=f'{{"schema_version": 2, "facts": [{fact}]}}'.encode())
    with serve() as server:
        server.handshake()
        assert server.call("list_recent")["results"][0]["data"]["tags"] == ["\ufffd"]
    assert exported()["facts"][0]["meta"] == {"tags": ["\ud83d"]}


def test_labels_have_defaults_by_kind_and_are_inherited(client):
    client.call("remember", text="plain", kind="note", tags=[])
    client.call("remember", text="chosen", kind="Decisão", tags="a, b, A")
    client.call("remember", text="vital", kind="runbook", tags='["x"]', importance="3")
    client.call("remember", text="vital still", supersedes=3)
    client.call("remember", text="vital, untagged", supersedes=4, tags=[])
    facts = client.call("search", query="plain chosen vital", include_superseded=True, limit=10)["results"]
    assert {fact["id"]: list(fact["data"].items())[3:] for fact in facts} == {
        1: [],
        2: [("kind", "Decisão"), ("importance", 2), ("tags", ["a", "b"])],
        3: [("kind", "runbook"), ("importance", 3), ("tags", ["x"])],
        4: [("kind", "runbook"), ("importance", 3), ("tags", ["x"])],
        5: [("kind", "runbook"), ("importance", 3)],
    }


@pytest.mark.slow
def test_the_record_names_its_channel_and_survives_export_and_import(tmp_path):
    for mode in ("auto", "legacy"):
        with over_stdio(mode=mode, client_info=Implementation(name=f"{mode} client", version="1")) as client:
            client.call("remember", text=f"through {mode}", kind="idea", tags=["ação"])
    run("remember", "typed")
    before = exported()
    assert [fact["meta"]["source"] for fact in before["facts"]] == ["auto client", "legacy client", "cli"]
    fixed = {"version": "1", "type": "capture", "routine_id": None, "source": "auto client"}
    assert before["facts"][0]["meta"] == fixed | {"kind": "idea", "importance": 2, "tags": ["ação"]}
    run("import", "-", "--db", tmp_path / "b.db", stdin=to_json(before).encode())
    assert exported("--db", tmp_path / "b.db") == before


def test_old_and_odd_records_read_as_defaults_and_are_not_rewritten(old_db):
    with Store(old_db) as store:
        sql(old_db, 'UPDATE facts SET meta = \'{"kind": 7, "importance": "3", "tags": "a, b"}\' WHERE id = 2')
        sql(old_db, "UPDATE facts SET meta = 'broken' WHERE id = 5")
        service = Service(store)
        read = {fact.id: (fact.kind, fact.importance, fact.tags) for fact in service.list_recent(kind="nota")}
        assert read == {2: ("note", 3, ("a", "b")), 5: ("note", 1, ()), 6: ("note", 1, ())}
        service.remember("A horta fechou.", supersedes=6)
    assert sql(old_db, "SELECT meta FROM facts WHERE id = 6") == [(None,)]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"kind": "DECISAO"}, [1, 2]),
        ({"kind": "note"}, [3]),
        ({"tags": ["COBRANCA"]}, [1, 2]),
        ({"tags": "db, cobrança"}, [1]),
        ({"tags": "unused"}, []),
        ({"min_importance": 3}, [2]),
        ({"since": "2026-02-01"}, [2, 3]),
        ({"until": "2026/02/01", "kind": "decision", "since": "2026-02-01"}, [2]),
    ],
)
def test_filters_are_anded_in_search_and_list(client, filters, expected):
    client.call("remember", text="cache one", date="2026-01-01", kind="decision", tags=["db", "Cobrança"])
    client.call("remember", text="cache two", date="2026-02-01", kind="decisão", tags=["cobrança"], importance=3)
    client.call("remember", text="cache three", date="2026-03-01")
    for reply in (client.call("search", query="cache", **filters), client.call("list_recent", **filters)):
        assert sorted(fact["id"] for fact in reply["results"]) == expected


def test_a_filter_applies_before_the_limit(db):
    with Store(db) as store:
        service = Service(store)
        poor = "A long aside that mentions, among many other matters, the cache."
        service.remember(poor, "2020-01-01", tags=["rare"])
        with store.writing():
            for number in range(150):
                service.remember(f"cache expiry {number}")
        assert found(service, "cache expiry", limit=1, tags=["rare"]) == [poor]
        assert [fact.text for fact in service.list_recent(1, tags=["rare"])] == [poor]


@pytest.mark.parametrize(
    "labels",
    [
        *({"kind": "k" * 41}, {"kind": ["a"]}, {"importance": 4}, {"importance": True}),
        *({"tags": ["t" * 65]}, {"tags": list(range(21))}, {"tags": [["a"]]}, {"tags": {"a": 1}}),
    ],
)
def test_bad_labels_are_refused_by_name(client, labels):
    assert client.refusal("remember", text="x", **labels).startswith(f"[invalid_argument] `{next(iter(labels))}`")


@pytest.mark.parametrize("language", ["en", "pt"])
@pytest.mark.slow
def test_the_tool_list_and_instructions_stay_small(monkeypatch, language):
    monkeypatch.setenv("MINI_TARS_LANG", language)
    with serve() as server:
        assert len(server.handshake()["instructions"].encode()) < 2000
        assert len(to_json(server.request("tools/list", {})["result"]).encode()) < 6000
