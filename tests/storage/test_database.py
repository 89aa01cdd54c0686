"""Opening, upgrading and refusing database files."""

import json
import shutil
import stat

import pytest
from support import FIXTURES, as_in, exported, found, posix_only, raises, refused, run, snapshot, sql

from mini_tars.service import Service
from mini_tars.storage import schema
from mini_tars.store import Store


@pytest.mark.parametrize("version", range(1, schema.VERSION + 1))
def test_every_database_version_opens_whole(db, version):
    shutil.copyfile(FIXTURES / f"database-v{version}.db", db)
    with Store(db) as store:
        assert found(Service(store), "horta") == ["A horta comunitária agora abre às 8h no inverno."]
    expected = [
        {"meta": None} | fact for fact in json.loads((FIXTURES / f"export-v{version}.json").read_bytes())["facts"]
    ]
    assert as_in(expected, exported()) == expected


def test_a_migration_is_preceded_by_a_backup_that_is_never_overwritten(old_db):
    rows = sql(old_db, "SELECT * FROM facts")
    earlier = old_db.with_name("memory.db.bak-v1")
    earlier.write_bytes(b"an earlier backup")
    with Store(old_db) as store:
        assert Service(store).remember("next") == 7
    backup = old_db.with_name("memory.db.bak-v1.2")
    assert earlier.read_bytes() == b"an earlier backup"
    assert (sql(backup, "SELECT * FROM facts"), sql(backup, "PRAGMA user_version")) == (rows, [(1,)])
    assert sql(old_db, "PRAGMA user_version") == [(schema.VERSION,)]


def test_a_failed_migration_leaves_the_original_whole_and_the_backup_in_place(old_db):
    sql(old_db, "CREATE TABLE pending_erasures (in_the_way)")  # stops the migration at its last table
    before = old_db.read_bytes()
    with raises("storage_error"):
        Store(old_db)
    assert old_db.read_bytes() == before
    assert sql(old_db.with_name("memory.db.bak-v1"), "SELECT count(*) FROM facts") == [(5,)]


def newer(db):
    Store(db).close()
    sql(db, "PRAGMA user_version = 99")


def truncated(db):
    Store(db).close()
    db.write_bytes(db.read_bytes()[:6000])


@pytest.mark.parametrize(
    ("make", "code", "words"),
    [
        (newer, "schema_too_new", "version 99"),
        (truncated, "storage_error", "damaged"),
        (lambda db: db.write_text("my notes\n" * 99), "storage_error", "not a mini-tars database"),
        (lambda db: sql(db, "CREATE TABLE recipes (name)"), "storage_error", "not a mini-tars database"),
        (lambda db: sql(db, "CREATE TABLE facts (x)", "PRAGMA user_version = 1"), "storage_error", "not a mini-tars"),
        (lambda db: sql(db, "PRAGMA application_id = 7", "PRAGMA user_version = 9"), "storage_error", "not a mini"),
        (lambda db: db.mkdir(), "storage_error", "is a file"),
    ],
)
def test_an_unusable_file_is_refused_untouched(db, make, code, words):
    make(db)
    before = snapshot(db.parent)
    assert words in refused(code, "import", FIXTURES / "export-v1.json")
    assert words in refused(code, "export", "-")
    assert snapshot(db.parent) == before


@pytest.mark.slow
def test_the_server_does_not_start_on_a_foreign_file(db):
    db.write_text("my notes\n" * 99)
    assert "not a mini-tars database" in refused("storage_error", "serve")


def test_a_read_only_database_is_searched_and_not_written(db):
    with Store(db) as store:
        Service(store).remember("still readable")
    data = bytearray(db.read_bytes())
    data[18] = 3  # SQLite's own read-only mark, which binds root too, as permissions do not
    db.write_bytes(data)
    with Store(db) as store:
        assert found(Service(store), "readable") == ["still readable"]
        with raises("storage_error", "read-only"):
            Service(store).remember("more")
    assert db.read_bytes() == data


@posix_only
def test_databases_backups_and_exports_are_private(old_db):
    old_db.chmod(0o644)
    Store(old_db).close()
    Store(old_db.with_name("new.db")).close()
    run("export", old_db.with_name("out.json"))
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in old_db.parent.iterdir()}
    assert modes == dict.fromkeys(["memory.db", "memory.db.bak-v1", "new.db", "out.json"], 0o600)


def test_a_forgotten_fact_is_in_no_search_export_or_file(old_db):
    with Store(old_db) as store:
        service = Service(store)
        assert service.forget(3).uncleaned == []
        assert found(service, "6h30", include_superseded=True) == []
    assert "6h30" not in run("export", "-").out
    assert [name for name, data in snapshot(old_db.parent).items() if b"6h30" in data] == []
    assert sql(old_db.with_name("memory.db.bak-v1"), "SELECT superseded_by FROM facts WHERE id = 1") == [(6,)]


def test_a_backup_keeps_another_fact_with_the_same_id_and_a_broken_one_is_named(db, client):
    client.call("remember", text="unrelated to the backup's first fact")
    shutil.copyfile(FIXTURES / "database-v1.db", db.with_name("memory.db.bak-v1"))
    db.with_name("memory.db.bak-v1.2").write_text("broken " * 99)
    assert "remain in: memory.db.bak-v1.2." in client.call("forget", id=1)["hint"]
    assert sql(db.with_name("memory.db.bak-v1"), "SELECT count(*) FROM facts") == [(5,)]


def test_a_commit_asks_for_every_sync_that_a_power_cut_needs(db):
    with Store(db) as store, store.reading() as connection:
        assert [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("fullfsync", "synchronous")] == [1, 3]
