"""The rules of the memory, through the Python interface."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from support import found, raises

from mini_tars.service import Service
from mini_tars.store import Store


def test_a_fact_survives_a_restart(db):
    with Store(db) as store:
        assert Service(store).remember("  Builds run nightly.\n", "2026-03-04", "kiln") == 1
    with Store(db) as store:
        [(fact, hit)] = Service(store).search("nightly build")
    assert (fact.id, fact.text, fact.date, fact.project) == (1, "Builds run nightly.", "2026-03-04", "kiln")
    assert hit.score > 0
    assert not hit.weak_match


def test_empty_and_long_text_are_refused(service):
    with raises("empty_text"):
        service.remember(" \n")
    with raises("text_too_long", "2001"):
        service.remember("é" * 2001)
    with raises("invalid_argument"):
        service.remember("half a pair \ud83c")
    assert service.remember(" " + "🌱" * 2000 + " ") == 1


def test_a_superseded_fact_is_hidden_unless_asked_for(service):
    old = service.remember("Deploys happen on Friday.", project="kiln")
    new = service.remember("Deploys happen on Tuesday.", supersedes=old)
    assert [(fact.id, fact.project) for fact, _ in service.search("deploys")] == [(new, "kiln")]
    assert [fact.id for fact in service.list_recent()] == [new]
    history = service.search("deploys", include_superseded=True)
    assert {fact.id: fact.superseded_by for fact, _ in history} == {old: new, new: None}


def test_superseding_twice_names_the_current_fact_and_stores_nothing(service):
    service.remember("one")
    service.remember("two", supersedes=1)
    service.remember("three", supersedes=2)
    with raises("already_superseded", "current one is 3"):
        service.remember("four", supersedes=1)
    with raises("unknown_id"):
        service.remember("four", supersedes=99)
    assert [fact.text for fact in service.list_recent()] == ["three"]


def test_forgetting_mends_the_chain(service):
    a = service.remember("port is 80")
    b = service.remember("port is 81", supersedes=a)
    c = service.remember("port is 82", supersedes=b)
    assert service.forget(b).restored == []
    assert {f.id: f.superseded_by for f, _ in service.search("port", include_superseded=True)} == {a: c, c: None}
    assert [fact.id for fact in service.forget(c).restored] == [a]
    assert found(service, "port") == ["port is 80"]


def test_ids_are_never_reused(service):
    first = service.remember("same text")
    service.forget(first)
    assert service.remember("same text") == first + 1
    with raises("unknown_id"):
        service.forget(first)


def test_recent_facts_come_by_date_then_creation(service):
    for text, day in [("b", "2026-02-01"), ("a", "2026-01-01"), ("c", "2026-02-01")]:
        service.remember(text, day)
    assert [fact.text for fact in service.list_recent()] == ["c", "b", "a"]
    assert [fact.text for fact in service.list_recent(limit=-4)] == ["c"]


def test_projects_match_without_case_or_accents_and_keep_the_first_spelling(service):
    service.remember("Rega às 7h.", project="Horta São João")
    service.remember("Rega aos sábados.", project=" horta sao joao ")
    service.remember("Rega automática.", project="jardim")
    assert [fact.project for fact in service.list_recent(project="HORTA SAO JOAO")] == ["Horta São João"] * 2
    assert len(found(service, "rega", project="horta são joão")) == 2
    assert found(service, "rega", project="nowhere") == service.list_recent(project="nowhere") == []


def test_other_projects_do_not_change_a_projects_scores(service):
    for text in ("The cache is Redis.", "The cache expires hourly.", "Logs go to a file."):
        service.remember(text, project="a")
    before = service.search("redis caches", project="a")
    for number in range(30):
        service.remember(f"Redis caches and rediscovery, note {number}.", project="b")
    assert service.search("redis caches", project="a") == before != []


def test_equal_scores_go_to_the_later_date_then_the_lower_id(service):
    for text, day in [("alpha red", "2026-01-01"), ("alpha tan", "2026-02-01"), ("alpha blue", "2026-02-01")]:
        service.remember(text, day, project=text)
    assert found(service, "alpha") == ["alpha tan", "alpha blue", "alpha red"]


@pytest.mark.parametrize(("zone", "day"), [(None, "2026-03-04"), (ZoneInfo("Asia/Tokyo"), "2026-03-05")])
def test_a_late_evening_fact_gets_the_zones_day(db, zone, day):
    with Store(db) as store:
        service = Service(store, zone=zone, clock=lambda: datetime(2026, 3, 5, 2, 30, tzinfo=UTC))
        service.remember("Stored at 23:30 in São Paulo.")
        [fact] = service.list_recent()
    assert (fact.date, fact.created_at) == (day, "2026-03-05T02:30:00Z")


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-12-25", " 2026/12/25 ", "25/12/2026", "12/25/2026", "25.12.2026", "20261225", date(2026, 12, 25)),
        *("2026-12-26T01:00:00Z", "2026-12-25 23:59", "25 de dezembro de 2026", "Dec 25th, 2026"),
    ],
)
def test_a_date_with_one_meaning_is_accepted(service, spelling):
    service.remember("x", spelling)
    assert service.list_recent()[0].date == "2026-12-25"


@pytest.mark.parametrize("spelling", ["03/04/2026", "2026-02-30", "soon", "2026", "2026-W10", "25/12/26", 5, True])
def test_any_other_date_is_refused(service, spelling):
    with raises("invalid_date"):
        service.remember("x", spelling)


def test_a_closed_store_refuses(db):
    with Store(db) as store:
        service = Service(store)
    with raises("storage_error", "closed"):
        service.list_recent()
