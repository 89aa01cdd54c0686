"""Repeats and contradictions, as a client sees them."""

import pytest
from support import exported, run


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


def test_one_more_call_links_a_fact_to_the_one_that_it_replaces(client):
    client.call("remember", text="Production deploys happen on Fridays.", project="kiln")
    client.call("remember", text="Production deploys happen on Mondays.", project="other")
    client.call("remember", text="Production deploys need a review.")
    call = {"text": "Production deploys happen on Tuesdays.", "project": "kiln"}
    reply = client.call("remember", **call)
    assert [fact["id"] for fact in reply["similar"]] == [1, 3]
    assert "`supersedes`" in reply["hint"] and reply["notice"]
    assert len(client.texts("list_recent", project="kiln")) == 2
    assert client.call("remember", **call, supersedes=1) == {"id": 4, "duplicate": True, "superseded": 1}
    assert client.texts("list_recent", project="kiln") == [call["text"]]


def test_the_corrected_fact_is_no_repeat_and_an_old_text_can_return(service):
    first = service.remember("uses redis")
    second = service.remember("Uses Redis", supersedes=first, tags=["cache"])
    third = service.remember("Uses Valkey", supersedes=second)
    assert [first, second, third, service.remember("Uses Redis", supersedes=third)] == [1, 2, 3, 4]


def test_joining_two_projects_leaves_one_of_each_fact_current(service):
    for text, day, project in [
        ("Use pnpm.", "2026-02-01", "a"),
        ("use PNPM.", "2026-01-01", "b"),
        ("Tabs.", "2026-01-01", "a"),
        ("Tabs.", "2026-03-01", "b"),
        ("Only here.", "2026-01-01", "a"),
    ]:
        service.remember(text, day, project)
    run("projects", "rename", "a", "b")
    assert [(fact["id"], fact["superseded_by"]) for fact in exported()["facts"]] == [
        (1, None),
        (2, 1),
        (3, 4),
        (4, None),
        (5, None),
    ]


def test_forgetting_a_correction_links_its_predecessor_to_the_same_fact_saved_again(client):
    client.call("remember", text="Port is 80.")
    client.call("remember", text="Port is 443.", supersedes=1)
    client.call("remember", text="Port is 80.")
    assert "restored" not in client.call("forget", id=2)
    assert [(fact["id"], fact["superseded_by"]) for fact in exported()["facts"]] == [(1, 3), (3, None)]
