"""Getting the facts out of a damaged file."""

import random
import shutil
import sqlite3
from datetime import UTC
from functools import partial

import pytest
from support import FIXTURES, copy_of, exported, run, snapshot, sql

from mini_tars.service import Service
from mini_tars.storage import salvage
from mini_tars.store import Store
from mini_tars.transfer import export_format, input_files

PAGE = 4096


def reserve(db, count):
    """Make a blank database that keeps the last bytes of each page free, as Apple's SQLite does."""
    sql(db, "VACUUM")
    page = bytearray(db.read_bytes())
    page[20], page[105:107] = count, (PAGE - count).to_bytes(2)
    db.write_bytes(page)


@pytest.fixture(params=[0, 12], ids=["plain", "reserved"])
def whole(db, request):
    """The export of a database with corrections, rows longer than a page, and forgotten facts."""
    reserve(db, request.param)
    with Store(db) as store:
        service = Service(store)
        with store.writing():
            for number in range(1, 121):
                text = f"Fact {number} " + ("語" * 1900 if number % 40 == 1 else "word " * 30)
                service.remember(text, project="shop", supersedes=number - 50 if number > 100 else None)
        service.writes.forget([7, 120])
        assert db.read_bytes()[20] == request.param
        return service.transfers.export()


def zeroed(data, page):
    return data[: page * PAGE] + bytes(PAGE) + data[(page + 1) * PAGE :]


def read_as_a_file(data, db):
    db.write_bytes(data)
    return salvage.read(db)


def imported(saved):
    data = export_format.dump(saved.snapshot)
    return export_format.load(input_files.parse_export(data), UTC)


def current(facts):
    return {fact.id for fact in facts if not fact.superseded_by and not fact.retired}


def test_a_sound_file_gives_its_export(db, whole):
    assert salvage.read(db) == (whole, [], False)


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("database-v*.db")), ids=lambda path: path.name)
def test_an_older_file_gives_what_its_upgrade_would(db, fixture):
    shutil.copyfile(fixture, db)
    with Store(db, access="read") as store:
        facts = store.all()
    assert salvage.read(db).snapshot.facts == facts


def test_a_zeroed_page_invents_nothing_and_every_lost_row_is_named(db, whole):
    data = db.read_bytes()
    lossless_pages = 0
    for page in range(len(data) // PAGE):
        saved = read_as_a_file(zeroed(data, page), db)
        texts = {fact.id: fact.text for fact in saved.snapshot.facts}
        lost = [fact.id for fact in whole.facts if fact.id not in texts]
        assert saved.is_damaged
        if not texts and not saved.unread:  # the page held the schema, so SQLite reads nothing
            assert b"CREATE " in data[page * PAGE : (page + 1) * PAGE] or page == 0
            continue
        lossless_pages += not lost
        assert all(
            texts[fact.id] == fact.text or "\ufffd" in texts[fact.id] for fact in whole.facts if fact.id in texts
        )
        assert saved.unread == lost
        assert current(saved.snapshot.facts) == current(whole.facts) & texts.keys()
        assert saved.snapshot.next_id >= whole.next_id
        assert len(imported(saved).facts) == len(texts)
    assert lossless_pages > 10


def test_a_truncated_file_gives_the_rows_before_the_cut(db, whole):
    data = db.read_bytes()
    kept = data[: len(data) - 5 * PAGE - 100]
    saved = read_as_a_file(kept, db)
    short = {fact.id for fact in whole.facts if "word" in fact.text and fact.text.encode() in kept[: -PAGE + 100]}
    assert short
    assert short <= {fact.id for fact in imported(saved).facts}
    assert saved.is_damaged


def test_bad_bytes_in_the_rows_give_an_export_that_imports(db, whole):
    chance = random.Random(1)
    sound = db.read_bytes()
    pages = [start for start in range(0, len(sound), PAGE) if b"word " in sound[start : start + PAGE]]
    for _ in range(40):
        data = bytearray(sound)
        for _ in range(30):
            data[chance.choice(pages) + chance.randrange(PAGE)] = chance.choice([0, 0xFF, chance.randrange(256)])
        assert imported(read_as_a_file(bytes(data), db)).facts


def test_a_bad_byte_keeps_its_fact(db, whole):
    saved = read_as_a_file(db.read_bytes().replace(b"Fact 33 ", b"F\xffct 33 "), db)
    assert [fact.text[:7] for fact in saved.snapshot.facts if fact.id == 33] == ["F\ufffdct 33"]
    assert saved.is_damaged


def test_freed_pages_stay_dead(db, whole):
    sql(db, "PRAGMA secure_delete = OFF", "DELETE FROM facts WHERE id > 10")
    data = db.read_bytes()
    assert b"Fact 60 " in data
    for page in range(len(data) // PAGE):
        assert all(fact.id <= 10 for fact in read_as_a_file(zeroed(data, page), db).snapshot.facts)


def test_an_unfinished_write_is_undone_on_a_copy(db, whole, tmp_path):
    writer = sqlite3.connect(db)
    writer.execute("PRAGMA cache_size = 1")
    writer.execute("UPDATE facts SET text = 'unfinished ' || text")
    crashed = copy_of(db.parent, tmp_path / "crashed")
    writer.close()
    before = snapshot(crashed)
    assert b"unfinished" in before[db.name]
    assert salvage.read(crashed / db.name).snapshot.facts == whole.facts
    assert snapshot(crashed) == before


def test_restore_and_salvage_work_on_a_sqlite_that_cannot_deserialize(db, whole, monkeypatch):
    class Before336(sqlite3.Connection):
        serialize = deserialize = None

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Before336))
    before = exported()
    assert exported("--salvage")["facts"] == before["facts"]
    db.write_bytes(zeroed(db.read_bytes(), 0))
    run("restore")
    assert exported() == before
