"""`mini-tars restore`."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from dying import mortal
from support import FIXTURES, found, posix_only, raises, refused, run, snapshot, sql

from evals.pipe import COMMAND
from mini_tars.service import Service
from mini_tars.storage.restore import restore_database
from mini_tars.store import Store

PAGE = 4096
RESTORE = """
import sqlite3
from datetime import date
from pathlib import Path
from mini_tars.storage.restore import restore_database

def connect(*arguments, watched=sqlite3.connect, **options):
    try:
        return watched(*arguments, **options)
    except sqlite3.DatabaseError:  # a file with no header cannot be watched
        return sqlite3.Connection(*arguments, **options)

sqlite3.connect = connect
restore_database(Path({db!r}), {file!r} and Path({file!r}), date.today())
"""


@pytest.fixture(autouse=True)
def only_backups_asked_for(own_environment, monkeypatch):
    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")


@pytest.fixture
def backup(db):
    """Of 30 facts. Since then #1 was corrected by #31, #2 was forgotten, and #32 to #45 were saved."""
    with Store(db) as store:
        service = Service(store)
        for number in range(1, 31):
            service.remember(f"Old marker{number}x " + "padding " * 40)
        path = store.backups.take(date.today()).path
        shutil.copyfile(path, db.parent.parent / "carried.db")
        service.remember("The correction", supersedes=1)
        service.forget(2)
        for number in range(32, 46):
            service.remember(f"New marker{number}x " + "padding " * 40)
    return path


def healthy(path):
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    assert sql(path, "PRAGMA foreign_key_check") == []
    with Store(path, access="read") as store:
        return {fact.id: fact for fact in store.all()}


def remember(db, text):
    with Store(db) as store:
        return Service(store).remember(text)


def overwrite(db, offset, data=bytes(PAGE)):
    with db.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def page_of(db, text):
    return db.read_bytes().index(text) // PAGE * PAGE


def put_back(folder, saved):
    shutil.rmtree(folder)
    folder.mkdir()
    for name, data in saved.items():
        (folder / name).write_bytes(data)


def test_a_healthy_file_is_rolled_back_and_set_aside(db, backup):
    before, files = db.read_bytes(), snapshot(db.parent)
    rehearsed = json.loads(run("restore", backup, "--dry-run", "--json").out)
    assert snapshot(db.parent) == files
    done = json.loads(run("restore", backup, "--json").out)
    assert done == rehearsed | {"dry_run": False, "aside": done["aside"]}
    assert (done["source"], done["facts"], done["rolled_back"]) == (str(backup), 29, [1, *range(31, 46)])
    assert Path(done["aside"]).read_bytes() == before
    assert healthy(db) == healthy(backup)
    assert remember(db, "Next") == 46


def test_it_says_what_it_kept_what_it_lost_and_where_the_old_file_is(db, backup):
    overwrite(db, page_of(db, b"marker45x"))
    Path(f"{db}.damaged").touch()
    said = run("restore").out
    (aside,) = db.parent.glob("*.aside-*")
    assert str(aside) in said
    assert "#31" in said.partition("and kept: ")[2].splitlines()[0]
    assert "#45" in said.partition("Unreadable")[2]
    assert not Path(f"{db}.damaged").exists()
    assert healthy(db)[1].superseded_by == 31


@pytest.mark.parametrize("filling", [b"\0", b"\xff"])
@pytest.mark.slow
def test_whichever_page_is_damaged_the_backups_facts_and_the_readable_ones_are_kept(db, backup, filling):
    saved, before, backed_up = snapshot(db.parent), healthy(db), healthy(backup)
    data = saved[db.name]
    root_of_facts = (sql(db, "SELECT rootpage FROM sqlite_master WHERE name = 'facts'")[0][0] - 1) * PAGE
    for offset in range(PAGE, len(data), PAGE):
        if b"CREATE " in data[offset : offset + PAGE]:  # without its schema, SQLite reads no row
            continue
        put_back(db.parent, saved)
        overwrite(db, offset, filling * PAGE)
        outcome = restore_database(db, db.parent.parent / "carried.db", date.today())
        after, rest = healthy(db), data[:offset] + data[offset + PAGE :]
        assert {fact.text for fact in after.values()} >= {fact.text for fact in backed_up.values()}, offset
        assert b"marker2x" not in db.read_bytes(), offset
        if outcome.was_damaged:
            readable = {fact.id for fact in before.values() if fact.text.encode() in rest}
            assert set(after) >= readable or offset == root_of_facts, offset
            assert set(outcome.unread) >= set(before) - set(after), offset
        assert remember(db, "Next") > 45, offset


@pytest.mark.slow
def test_with_backups_on_no_damaged_page_loses_a_fact(db, backup, monkeypatch):
    monkeypatch.delenv("MINI_TARS_BACKUPS")
    run("remember", "The last one")
    saved, before = snapshot(db.parent), healthy(db)
    for offset in range(0, len(saved[db.name]), PAGE):
        put_back(db.parent, saved)
        overwrite(db, offset, bytes(PAGE))
        restore_database(db, None, date.today())
        assert healthy(db) == before, offset


def test_a_text_with_a_broken_byte_is_taken_from_the_backup(db, backup):
    before = healthy(db)
    overwrite(db, db.read_bytes().index(b"marker15x"), b"\xff")
    assert restore_database(db, None, date.today()).was_damaged
    assert healthy(db) == before


@pytest.mark.parametrize("has_lock_file", [False, True])
@pytest.mark.parametrize("size", [None, 0, 50, 3 * PAGE])
def test_a_missing_emptied_or_cut_file_is_restored_and_no_old_journal_is_applied(db, backup, size, has_lock_file):
    if has_lock_file:  # as an earlier restore leaves
        Path(f"{db}.restore-lock").touch()
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        connection.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE facts SET text = text || text")
        journal = Path(f"{db}-journal").read_bytes()
    db.unlink() if size is None else db.write_bytes(db.read_bytes()[:size])
    if not size:
        Path(f"{db}-journal").write_bytes(journal)
    outcome = restore_database(db, None, date.today())
    assert not Path(f"{db}-journal").exists()
    assert set(healthy(db)) >= set(healthy(backup))
    if not size:
        assert healthy(db) == healthy(backup)
        assert Path(f"{outcome.aside}-journal").read_bytes() == journal


def test_a_forgotten_fact_stays_forgotten_and_hands_on_its_predecessor(service, db, tmp_path):
    service.remember("Port is 80")
    service.remember("Port is hunter2", supersedes=1)
    service.remember("Port is 443", supersedes=2)
    carried = shutil.copyfile(db, tmp_path / "carried.db")
    before = carried.read_bytes()
    service.forget(2)
    assert restore_database(db, carried, date.today()).left_forgotten == 1
    assert {fact.id: fact.superseded_by for fact in healthy(db).values()} == {1: 3, 3: None}
    assert not any(b"hunter2" in data for data in snapshot(db.parent).values())
    assert carried.read_bytes() == before


def test_a_damaged_file_that_was_started_afresh_loses_no_fact_to_a_shared_id(db, backup, tmp_path):
    remember(tmp_path / "other.db", "Afresh")
    shutil.copyfile(tmp_path / "other.db", db)
    overwrite(db, (sql(db, "SELECT rootpage FROM sqlite_master WHERE name = 'facts_by_date'")[0][0] - 1) * PAGE)
    restore_database(db, backup, date.today())
    assert {fact.text for fact in healthy(db).values()} == {"Afresh", *(fact.text for fact in healthy(backup).values())}


def test_a_running_server_follows(backup, service, db):
    assert found(service, "correction") == ["The correction"]
    run("restore", backup)
    assert found(service, "correction") == []
    service.remember("Saved afterwards")
    assert healthy(db)[46].text == "Saved afterwards"


@pytest.mark.slow
def test_two_restores_at_once_of_a_file_with_no_header(db, backup):
    run("backup")
    overwrite(db, 0)
    both = [subprocess.Popen([COMMAND, "restore"]) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert len(healthy(db)) == 44
    assert b"marker2x" not in db.read_bytes()
    assert len(list(db.parent.glob("*.aside-*"))) == 1  # the second found it mended


def test_a_restore_that_has_put_a_new_file_in_place_still_keeps_another_out(db, backup, monkeypatch):
    replace, turned_away = os.replace, []

    def replace_and_restore_again(finished, path):
        replace(finished, path)
        if path == db:
            with raises("storage_error", "locked"):
                restore_database(db, backup, date.today())
            turned_away.append(path)

    run("backup")
    monkeypatch.setattr("mini_tars.storage.exclusive_lock.WAIT_SECONDS", 0.1)
    monkeypatch.setattr(os, "replace", replace_and_restore_again)
    overwrite(db, 0)
    restore_database(db, None, date.today())
    assert turned_away == [db]
    assert len(healthy(db)) == 44


@pytest.mark.parametrize("page_size", [PAGE, 8192])
def test_a_file_switched_to_wal_is_restored(db, backup, page_size):
    sql(db, f"PRAGMA page_size = {page_size}", "VACUUM", "PRAGMA journal_mode = WAL")
    assert sql(db, "PRAGMA page_size") == [(page_size,)]
    outcome = restore_database(db, backup, date.today())
    assert healthy(db) == healthy(backup)
    assert len(healthy(outcome.aside)) == 44


def test_a_backup_of_the_first_version_is_upgraded(db, tmp_path):
    old = shutil.copyfile(FIXTURES / "database-v1.db", tmp_path / "old.db")
    assert restore_database(db, old, date.today()).aside is None
    assert [(fact.text,) for fact in healthy(db).values()] == sql(old, "SELECT text FROM facts ORDER BY id")
    assert old.read_bytes() == (FIXTURES / "database-v1.db").read_bytes()


def test_a_bad_file_is_refused_and_nothing_changes(db, backup, tmp_path):
    (tmp_path / "export.json").write_text("{}" * 100)
    (tmp_path / "empty").touch()
    sql(tmp_path / "foreign", "CREATE TABLE other (a)")
    sql(shutil.copyfile(backup, tmp_path / "newer"), "PRAGMA user_version = 99")
    overwrite(shutil.copyfile(backup, tmp_path / "damaged"), page_of(backup, b"marker9x"))
    before = snapshot(tmp_path)
    for name in ("export.json", "empty", "foreign", "damaged", "missing", "data", "data/memory.db"):
        with raises("invalid_argument"):
            restore_database(db, tmp_path / name, date.today())
    with raises("schema_too_new"):
        restore_database(db, tmp_path / "newer", date.today())
    with raises("schema_too_new"):
        restore_database(tmp_path / "newer", backup, date.today())
    with raises("storage_error", "not a mini-tars database"):
        restore_database(tmp_path / "foreign", backup, date.today())
    assert "no good backup" in refused("storage_error", "restore", "--db", tmp_path / "nowhere" / "memory.db")
    assert snapshot(tmp_path) == before


@posix_only
def test_every_file_is_private(db, backup):
    overwrite(db, 0)
    restore_database(db, None, date.today())
    assert {path.stat().st_mode & 0o777 for path in db.parent.iterdir()} == {0o600}


@pytest.mark.parametrize("damage", ["none", "header", "facts"])
@pytest.mark.slow
def test_killed_at_any_step_it_leaves_the_old_or_the_new_and_can_be_repeated(db, backup, damage):
    if damage != "none":
        overwrite(db, 0 if damage == "header" else page_of(db, b"marker15x"))
    saved = snapshot(db.parent)
    file = backup if damage == "none" else None  # a healthy database goes back only to a backup that is named
    with mortal(RESTORE.format(db=str(db), file=file and str(file)), db.parent.parent) as attempt:
        status, steps = attempt(0)
        assert status == 0
        wanted = healthy(db)
        # Most of the early steps only read, or work in memory.
        for step in sorted({*range(1, steps, steps // 12), *range(steps - 12, steps + 1)}):
            put_back(db.parent, saved)
            assert attempt(step)[0] == 9
            if db.read_bytes() != saved[db.name]:
                assert healthy(db) == wanted, step
            restore_database(db, file, date.today())
            assert healthy(db) == wanted, step
            assert saved[db.name] in [path.read_bytes() for path in db.parent.glob("*.aside-*")], step
            assert not list(db.parent.glob("*partial*")), step
