"""Repeats, contradictions, history, labels and secrets, as a client sees them."""

import pytest
from mcp.types import Implementation
from support import exported, found, over_stdio, raises, run, serve, sql

from mini_tars.common.text import to_json
from mini_tars.service import Service
from mini_tars.store import Store


def test_a_repeat_stores_nothing(client):
    client.call("remember", text="A ação é  mensal.", project="Horta", date="2026-01-01")
    for date in (None, "2026-01-01"):
        assert client.call("remember", text="a AÇÃO é\nmensal.", project="horta", date=date) == {
            "id": 1,
            "duplicate": True,
        }
    assert client.call("remember", text="A ação é mensal.", project="Horta", date="2026-02-01")["id"] == 2
    assert client.call("remember", text="A ação é mensal.")["id"] == 3
    assert client.call("remember", text="A ação e mensal.")["id"] == 4


def test_near_repeats_are_separate_facts_and_are_offered(client):
    replies = [
        client.call("remember", text=text) for text in ("TTL is 30", "TTL is 90", "cache ativo", "cache não ativo")
    ]
    assert [reply["id"] for reply in replies] == [1, 2, 3, 4]
    assert [[fact["id"] for fact in reply.get("similar", [])] for reply in replies] == [[], [1], [], [3]]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The database is MySQL.", "The database is PostgreSQL."),
        ("We use Jest for tests.", "We use Vitest for tests."),
        ("Our database is MySQL.", "We switched the database to PostgreSQL."),
        ("O banco é MySQL.", "O banco agora é Postgres."),
    ],
)
def test_a_short_contradiction_is_offered_from_the_first_fact(client, old, new):
    client.call("remember", text=old)
    assert [fact["id"] for fact in client.call("remember", text=new)["similar"]] == [1]


@pytest.mark.parametrize(("tags", "expected"), [("[a, b]", ["a", "b"]), ("['a', 'b']", ["a", "b"]), ("null", None)])
def test_a_list_that_a_client_turned_into_text_is_read(client, tags, expected):
    client.call("remember", text="x", tags=tags)
    assert client.call("list_recent")["results"][0]["data"].get("tags") == expected


def test_half_an_emoji_in_an_imported_tag_does_not_stop_the_server():
    fact = '{"id": 1, "text": "hello", "date": "2026-01-01", "created_at": "2026-01-01", "meta": {"tags": ["\\ud83d"]}}'
    run("import", "-", stdin=f'{{"schema_version": 2, "facts": [{fact}]}}'.encode())
    with serve() as server:
        server.handshake()
        assert server.call("list_recent")["results"][0]["data"]["tags"] == ["\ufffd"]
    assert exported()["facts"][0]["meta"] == {"tags": ["\ud83d"]}


def test_one_more_call_links_a_fact_to_the_one_that_it_replaces(client):
    client.call("remember", text="Production deploys happen on Fridays.", project="kiln")
    client.call("remember", text="Production deploys happen on Mondays.", project="other")
    client.call("remember", text="Production deploys need a review.")
    call = {"text": "Production deploys happen on Tuesdays.", "project": "kiln"}
    reply = client.call("remember", **call)
    assert [fact["id"] for fact in reply["similar"]] == [1, 3]
    assert "`supersedes`" in reply["hint"] and reply["notice"]
    assert len(client.texts("list_recent", project="kiln")) == 2
    assert client.call("remember", **call, supersedes=1) == {"id": 4, "duplicate": True}
    assert client.texts("list_recent", project="kiln") == [call["text"]]


def test_the_corrected_fact_is_no_repeat_and_an_old_text_can_return(service):
    first = service.remember("uses redis")
    second = service.remember("Uses Redis", supersedes=first, tags=["cache"])
    third = service.remember("Uses Valkey", supersedes=second)
    assert [first, second, third, service.remember("Uses Redis", supersedes=third)] == [1, 2, 3, 4]


def test_forgetting_a_fact_that_replaced_two_restores_both(service):
    a, b = service.remember("a1"), service.remember("b1")
    both = service.remember("c1", supersedes=a)
    assert service.remember("c1", supersedes=b) == both
    assert [fact.id for fact in service.forget(both).restored] == [a, b]


def test_as_of_answers_what_held_on_a_day(client):
    client.call("remember", text="Port is 80.", date="2026-01-10")
    client.call("remember", text="Port is 81.", date="2026-02-10", supersedes=1)
    client.call("remember", text="Port is 82.", date="2026-03-10", supersedes=2)

    def held(day, **options):
        return sorted(result["id"] for result in client.call("search", query="port", as_of=day, **options)["results"])

    days = ("2026-01-09", "2026-01-10", "2026-02-09", "2026-02-10", "2030-01-01")
    assert [held(day) for day in days] == [[], [1], [1], [2], [3]]
    assert held("2026-02-20", include_superseded=True) == [1, 2]
    client.call("forget", id=2)
    assert held("2026-02-20") == [1]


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
def test_the_tool_list_and_instructions_stay_small(monkeypatch, language):
    monkeypatch.setenv("MINI_TARS_LANG", language)
    with serve() as server:
        assert len(server.handshake()["instructions"].encode()) < 2000
        assert len(to_json(server.request("tools/list", {})["result"]).encode()) < 6000


# Assembled here, so that no scanner takes this file for a leak.
SECRETS = [
    "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nb3BlbnNzaA",
    "AKIA" + "Q7" * 8,
    "ghp_" + "aB3" * 12,
    "token=xoxb-" + "1234567890-abcdefABCDEF",
    "sk-ant-" + "api03-" + "xY9_" * 10,
    "sk_live_" + "aB3" * 8,
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0xx." + "aB3" * 9,
    "postgres://app:" + "hunter2@db.example/app",
    "smtp://bob@example.com:" + "Hunter2xy@mail.example",
    "postgres://app:" + "$ecr3t#P/w9@db.example/x",
    "redis://:" + "s3cret@localhost:6379",
]


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_a_credential_is_refused_without_being_echoed(client, secret):
    refusal = client.refusal("remember", text=f"Use {secret} in staging.")
    assert refusal.startswith("[looks_like_secret]")
    assert secret[-12:] not in refusal
    assert client.texts("list_recent") == []


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in " + "9f86d081884c7d65" * 4,
        "Tenant 123e4567-e89b-12d3-a456-426614174000",
        "Read GITHUB_TOKEN and AWS_SECRET_ACCESS_KEY; tokens start with ghp_ or sk-ant-",
        "postgres://app:${DB_PASSWORD}@db/app, amqp://u:<password>@mq, https://u:****@host, x://u:PASSWORD@h",
        "ssh://git@example.com:22/repo and http://localhost:8080/@me and https://example.com:443?to=a@example.com",
        "docker://node:20@sha256:abcdef0123, http://[::1]:80/@me, ssh://git@example.com:team/app@v1 x://u:$PG_PW@h",
        "-----BEGIN PUBLIC KEY----- is fine, as is task-runner-configuration-for-the-nightly-builds",
    ],
)
def test_hashes_names_and_placeholders_pass(service, text):
    assert service.remember(text) == 1


def test_secrets_can_be_allowed_and_restoring_them_is_never_blocked(service, tmp_path):
    with raises("looks_like_secret"):
        service.remember("in a tag", tags=[SECRETS[2]])
    run("remember", SECRETS[2], MINI_TARS_ALLOW_SECRETS="1")
    for name, flags in (("b.db", []), ("c.db", ["--merge"])):
        run("import", "-", "--db", tmp_path / name, *flags, stdin=run("export", "-").stdout)
        assert exported("--db", tmp_path / name)["facts"][0]["text"] == SECRETS[2]
