"""What held before, and facts by their ids."""

from support import run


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


def test_an_id_is_understood_as_the_brief_prints_it(client):
    client.call("remember", text="Port is 80.", project="a")
    client.call("remember", text="Ticket #3 is closed.", project="a")
    assert client.call("remember", text="Port is 443.", supersedes="#1")["id"] == 3
    first, second = client.call("search", query=" #3 ")["results"]
    assert (first["id"], first["weak_match"], second["id"]) == (3, False, 2)
    assert client.texts("search", query="#3", limit=1) == ["Port is 443."]
    assert client.texts("search", query="#3", project="b") == client.texts("search", query="#3", kind="idea") == []
    assert "(ids 1)" in client.call("search", query="#1")["hint"]
    assert client.texts("search", query="#1", include_superseded=True)[0] == "Port is 80."
    assert client.call("forget", id="#2")["fact"]["id"] == 2
    assert "Port is 443." in run("show", "#3").out
