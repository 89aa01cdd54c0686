"""Facts that expire, are retired, or are corrected from a day to come."""

import json
from datetime import UTC, datetime

import pytest
from support import exported, found, in_process, raises, refused, run

from mini_tars.service import Service
from mini_tars.store import Store


class Calendar:
    day = "2026-03-02"

    def __call__(self):
        return datetime.fromisoformat(f"{self.day}T23:30:00-03:00").astimezone(UTC)


@pytest.fixture
def calendar():
    return Calendar()


@pytest.fixture
def service(db, calendar):
    with Store(db) as store:
        yield Service(store, clock=calendar)


def served(service):
    """The ids that each way of reading gives for "freeze", which must all agree."""
    ways = [
        [fact for fact, _ in service.search("deploy freeze", limit=10)],
        service.list_recent(),
        service.reads.by_id(service.offers.shelf().outlines),
        service.offers.for_prompt("deploy freeze"),
    ]
    [ids] = {tuple(sorted(fact.id for fact in facts)) for facts in ways}
    assert sum(project.active for project in service.projects.counts()) == len(ids)
    return list(ids)


def test_a_fact_holds_through_its_last_day_and_then_is_history(service, calendar):
    service.remember("No deploy freeze.", "2026-01-01")
    with in_process(service) as client:
        client.call("remember", text="Deploy freeze until Friday.", supersedes=1, expires="2026-03-06")
        assert client.call("list_recent")["results"][0]["data"]["expires"] == "2026-03-06"
        calendar.day = "2026-03-06"
        assert served(service) == [2]
        calendar.day = "2026-03-07"
        assert served(service) == []
        assert "ids 2" in client.call("search", query="deploy freeze friday")["hint"]
        assert client.call("search", query="friday", include_superseded=True)["results"][0]["expired"] is True
    assert found(service, "freeze", as_of="2026-03-06") == ["Deploy freeze until Friday."]
    assert found(service, "freeze", as_of="2026-03-07") == found(service, "#2") == []
    assert service.remember("Deploy freeze until Friday.") == 3  # no repeat of what has ended


def test_a_correction_does_not_inherit_an_expiry_and_a_repeat_sets_one(service):
    service.remember("Deploy freeze.", expires="2026-03-06")
    service.remember("Deploy freeze for good.", supersedes=1)
    assert [fact.expires for fact in service.list_recent()] == [None]
    assert service.remember("Deploy freeze for good.", expires="9999-12-31") == 2
    assert [fact.expires for fact in service.list_recent()] == ["9999-12-31"]
    assert served(service) == [2]


def test_an_expiry_before_the_date_is_refused_and_a_past_one_is_pointed_out(client):
    assert "[invalid_date]" in client.refusal("remember", text="x", date="2026-02-01", expires="2026-01-31")
    assert "already past" in client.call("remember", text="x", expires="2026-01-31")["hint"]


def test_retiring_ends_a_fact_without_erasing_it_or_restoring_its_predecessor(service, client):
    service.remember("No deploy freeze.", "2026-01-01")
    service.remember("Deploy freeze.", "2026-02-01", supersedes=1)
    assert served(service) == [2]
    reply = client.call("forget", id=2, keep_history=True)
    assert reply["retired"] is True and "deleted" not in reply
    assert served(service) == []
    assert found(service, "freeze", as_of="2026-03-01") == ["Deploy freeze."]
    assert len(found(service, "freeze", include_superseded=True)) == 2
    assert exported()["facts"][1]["retired"] == "2026-03-02"


def test_a_correction_to_come_leaves_the_old_fact_until_its_day(service, calendar, client):
    service.remember("Deploy freeze on Fridays.")
    service.remember("Deploy freeze on Mondays.", "2026-04-01", supersedes=1)
    assert served(service) == [1, 2]
    assert client.call("search", query="fridays")["results"][0]["superseded_by"] == 2
    assert service.remember("Deploy freeze on Fridays.") == 1
    calendar.day = "2026-04-01"
    assert served(service) == [2]


def test_a_correction_to_come_can_be_called_off(service):
    service.remember("Deploy freeze on Fridays.")
    service.remember("Deploy freeze on Mondays.", "2026-04-01", supersedes=1)
    assert service.remember("Deploy freeze on Fridays.", supersedes=2) == 3
    assert served(service) == [3]


@pytest.mark.parametrize("command", ["forget", "retire"])
def test_the_shell_ends_several_facts_or_none(service, command):
    service.remember("Deploy freeze one.")
    service.remember("Deploy freeze two.", supersedes=1)
    service.remember("Deploy freeze three.", supersedes=2)
    service.remember("Deploy freeze four.")
    before = exported()
    refused("unknown_id", command, 3, 9)
    assert exported() == before
    reply = json.loads(run(command, 3, "#2", 3, "--json").out)
    assert [fact["id"] for fact in reply["facts"]] == [3, 2]
    assert [fact["id"] for fact in reply.get("restored", ())] == ([1] if command == "forget" else [])
    assert served(service) == ([1, 4] if command == "forget" else [4])
    with raises("unknown_id"):
        service.forget(9)
