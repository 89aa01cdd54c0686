"""Restoring a file in which some rows are garbled or cut off."""

import json
import random
from datetime import date

import pytest
from support import exported, run, snapshot

from mini_tars.service import Service
from mini_tars.storage.restore import restore_database
from mini_tars.store import Store

PAGE, SECTOR = 4096, 512


@pytest.fixture(autouse=True)
def only_backups_asked_for(own_environment, monkeypatch):
    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")


def fill(db, numbers, *, back_up=False):
    """Save facts of many lengths, a few of them longer than a page. Every tenth is a correction."""
    with Store(db) as store:
        service = Service(store)
        with store.writing():
            for number in numbers:
                text = f"Fact {number} " + ("語" * 1900 if number % 70 == 0 else "word " * (number % 9 * 8))
                corrected = number // 2 + 1 if number % 10 == 0 else None
                keywords = ["gauge", "valve"] if number % 3 else None
                service.remember(text, project="shop", supersedes=corrected, keywords=keywords)
        if back_up:
            service.backups.take(service.today())


def facts_in(db):
    with Store(db, access="read") as store:
        return {fact.id: fact for fact in store.all()}


def zeroed(data, start):
    return data[:start] + bytes(SECTOR) + data[start + SECTOR :]


def restored_after_zeroing(db, share):
    """Yield the outcome of a restore for each sector of a seeded sample."""
    saved = snapshot(db.parent)
    starts = range(0, len(saved[db.name]), SECTOR)
    for start in random.Random(1).sample(starts, int(len(starts) * share)):
        for path in db.parent.iterdir():
            path.unlink()
        for name, data in (saved | {db.name: zeroed(saved[db.name], start)}).items():
            db.with_name(name).write_bytes(data)
        yield start, restore_database(db, None, date.today())
    print(f"{int(len(starts) * share)} of {len(starts)} sectors")


SHARES = [0.08, pytest.param(1, marks=pytest.mark.slow)]


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.slow
def test_whichever_sector_is_zeroed_every_backed_up_fact_is_as_it_was(db, share):
    fill(db, range(1, 201), back_up=True)
    before = facts_in(db)
    for start, outcome in restored_after_zeroing(db, share):
        assert facts_in(db) == before, start
        assert not outcome or outcome.unread == [], start


@pytest.mark.parametrize("share", SHARES)
@pytest.mark.slow
def test_whichever_sector_is_zeroed_a_newer_fact_keeps_its_text_or_is_named(db, share):
    fill(db, range(1, 151), back_up=True)
    fill(db, range(151, 201))
    before, data = facts_in(db), db.read_bytes()
    for start, outcome in restored_after_zeroing(db, share):
        after = facts_in(db)
        assert all(fact.text == before[number].text for number, fact in after.items()), start
        if not outcome:  # the sector held nothing
            assert after == before, start
            continue
        page = data[start // PAGE * PAGE :][:PAGE]
        if start < PAGE or b"CREATE " in page:  # without its schema, SQLite can read and name no row
            assert after.keys() >= set(range(1, 151)), start
            continue
        assert before.keys() - after.keys() <= {*outcome.unread, *outcome.rolled_back} - {*range(151)}, start
        if outcome.was_damaged:
            assert all(fact.superseded_by or fact.retired for fact in after.values() if before[fact.id].superseded_by)


def test_a_row_with_a_zeroed_end_loses_to_the_backups_copy_under_its_own_id(db):
    fill(db, range(1, 41), back_up=True)
    before, data = exported()["facts"], db.read_bytes()
    db.write_bytes(zeroed(data, (data.index(b"Fact 25 ") // PAGE + 1) * PAGE - SECTOR))
    done = json.loads(run("restore", "--json").out)
    assert done["was_damaged"] and done["brought_back"] and not done["carried_over"]
    assert exported()["facts"] == before
    run("forget", number := done["brought_back"][-1])
    assert f"Fact {number} ".encode() not in db.read_bytes()


def test_zero_bytes_in_a_text_are_damage_unless_they_were_saved(db, service):
    service.remember("A zero \0 was saved here")
    service.remember("The gate code is heron")
    run("backup")
    db.write_bytes(db.read_bytes().replace(b"heron", bytes(5)))
    assert "is damaged" in run("doctor", status=1).out
    assert json.loads(run("restore", "--json").out)["brought_back"] == [2]


def test_every_fact_that_a_truncation_took_is_counted(db):
    fill(db, range(1, 11), back_up=True)
    fill(db, range(11, 401))
    db.write_bytes(db.read_bytes()[: 22 * PAGE])
    said = run("export", "-", "--salvage")
    assert f"{400 - len(json.loads(said.out)['facts'])} fact(s) could not be read" in said.err
    unread = json.loads(run("restore", "--json").out)["unread"]
    assert len(unread) > 100 and sorted([*unread, *facts_in(db)]) == list(range(1, 401))
