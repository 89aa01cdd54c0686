"""Kills, a full disk, and what forgetting leaves behind."""

import json
import random
import shutil
import sqlite3
import sys
import threading
from contextlib import closing, suppress

import pytest
from dying import mortal
from support import FIXTURES, exported, serve, snapshot, sql, undated

from mini_tars.service import Service
from mini_tars.store import Store
from mini_tars.transfer import export_format


def grow_old_database(path, count):
    """Version 1, with thousands of rows that were updated and moved with no `secure_delete`."""
    chance = random.Random(1)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA secure_delete = OFF")
        rows = [
            (number, f"marker{number}x " + "padding " * chance.randint(1, 240 if number % 50 == 0 else 20))
            for number in range(10, count)
        ]
        connection.executemany(
            "INSERT INTO facts VALUES (?, ?, '2026-01-01', NULL, '2026-01-01T00:00:00Z', NULL)", rows
        )
        connection.execute(
            "UPDATE facts SET superseded_by = id + 1 WHERE id % 3 = 0 AND id BETWEEN 10 AND ?", (count - 2,)
        )


def contents(path):
    with Store(path) as store:
        facts = store.all()
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]
    return facts


def deaths(folder, code):
    """Runs `code` in `folder`, restored each time, killing it at moments spread over its whole run."""
    saved = snapshot(folder)

    def attempt(last_step):
        shutil.rmtree(folder)
        folder.mkdir()
        for name, data in saved.items():
            (folder / name).write_bytes(data)
        return run(last_step)

    with mortal(code, folder) as run:
        status, steps = attempt(0)
        assert status == 0
        for last_step in sorted({*range(1, steps, steps // 12 + 1), *range(steps - 7, steps + 1)}):
            assert attempt(last_step)[0] == 9
            yield


@pytest.fixture
def big_old_db(old_db):
    grow_old_database(old_db, 600)
    return old_db


@pytest.mark.slow
def test_a_kill_during_a_migration_loses_nothing(big_old_db, tmp_path):
    expected = contents(shutil.copyfile(big_old_db, tmp_path / "copy.db"))
    for _ in deaths(big_old_db.parent, "Store('memory.db')"):
        assert contents(big_old_db) == expected
        backups = list(big_old_db.parent.glob("*.bak*"))
        assert {sql(backup, "SELECT count(*) FROM facts")[0][0] for backup in backups} == {len(expected)}


@pytest.mark.slow
def test_a_kill_during_a_correction_leaves_both_halves_or_neither(old_db):
    contents(old_db)
    outcomes = set()
    for _ in deaths(old_db.parent, "s = Service(Store('memory.db')); s.remember('new', supersedes=2); s.list_recent()"):
        facts = contents(old_db)
        outcomes.add((len(facts), facts[1].superseded_by))
    assert outcomes == {(5, None), (6, 7)}


@pytest.mark.slow
def test_a_kill_during_an_import_leaves_all_of_it_or_none(big_old_db):
    with Store(big_old_db) as store:
        taken = Service(store).transfers.export()
    big_old_db.with_name("in.json").write_bytes(export_format.dump(taken))
    for _ in deaths(big_old_db.parent, "main(['import', 'in.json', '--db', 'new.db'])"):
        assert contents(big_old_db.with_name("new.db")) in ([], taken.facts)


@pytest.mark.slow
def test_a_kill_during_an_export_leaves_the_old_file_or_the_new(big_old_db):
    total, target = len(contents(big_old_db)), big_old_db.with_name("out.json")
    shutil.copyfile(FIXTURES / "export-v1.json", target)
    sizes = {
        len(json.loads(target.read_bytes())["facts"]) for _ in deaths(target.parent, "main(['export', 'out.json'])")
    }
    assert sizes == {5, total}


@pytest.mark.slow
def test_a_forget_that_is_killed_is_finished_by_a_restart_or_can_be_repeated(big_old_db):
    total = len(contents(big_old_db))
    outcomes = set()
    for _ in deaths(big_old_db.parent, "Service(Store('memory.db')).forget(301)"):
        outcomes.add(still_there := len(contents(big_old_db)) == total)
        if still_there:
            with Store(big_old_db) as store:
                Service(store).forget(301)
        assert len(contents(big_old_db)) == total - 1
        assert sql(big_old_db, "SELECT * FROM pending_erasures") == []
        assert [name for name, data in snapshot(big_old_db.parent).items() if b"marker301x" in data] == []
    assert outcomes == {True, False}


@pytest.mark.parametrize("seconds", [0, 0.013, 0.11])
@pytest.mark.slow
def test_a_killed_server_keeps_every_fact_that_it_acknowledged(db, seconds):
    with serve() as server:
        server.handshake()
        acknowledged = {server.call("remember", text="first")["id"]}
        threading.Timer(seconds, server.process.kill).start()
        with suppress(EOFError, OSError, ValueError):
            for number in range(100_000):
                acknowledged.add(server.call("remember", text=f"fact {number}")["id"])
    assert acknowledged <= {fact.id for fact in contents(db)}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file size limit that can be changed from outside")
@pytest.mark.slow
def test_a_full_disk_is_reported_and_the_server_works_again_once_there_is_room(db):
    import resource

    if not hasattr(resource, "prlimit"):
        pytest.skip("needs a Python that was built with prlimit")
    with serve() as server:
        server.handshake()
        server.call("remember", text="first")
        server.call("search", query="first")
        usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (db.stat().st_size + 20_000, usual[1]))
        with pytest.raises(RuntimeError, match=r"^\[storage_error\].*full"):
            for count in range(1, 100):
                server.call("remember", text=f"{count} " + "x" * 1900)
        assert server.call("search", query="first")["results"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
        server.call("remember", text="room again")
    assert len(contents(db)) == count + 1 == len(exported()["facts"])


@pytest.mark.slow
def test_forgotten_text_is_in_no_byte_of_any_file_while_another_server_is_open(old_db):
    grow_old_database(old_db, 4000)
    chance = random.Random(2)
    with serve() as bystander, Store(old_db) as store:
        bystander.handshake()
        service = Service(store)
        with store.writing():
            for old in range(10, 3000, 6):
                service.remember(f"marker{4000 + old}x correction", supersedes=old)
        assert bystander.call("search", query="marker50x")["results"]
        victims = [store.get(fact_id) for fact_id in [50, *chance.sample(range(51, 4400), 40)]]
        for fact in victims:
            marker = fact.text.split()[0].encode()
            assert marker in old_db.read_bytes()
            assert service.forget(fact.id).uncleaned == []
            assert [name for name, data in snapshot(old_db.parent).items() if marker in data] == []
        results = bystander.call("search", query="marker50x", include_superseded=True)["results"]
        assert 50 not in [result["id"] for result in results]
    assert undated(old_db.parent) == ["memory.db", "memory.db.bak-DAY", "memory.db.bak-DAY-latest", "memory.db.bak-v1"]
