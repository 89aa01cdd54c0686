"""What the commands do with a damaged database, and with an export that they could destroy."""

import json

import pytest
from support import exported, raises, refused, run

from mini_tars.service import Service
from mini_tars.storage import integrity
from mini_tars.store import Store


@pytest.fixture
def sound(db, monkeypatch):
    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")
    with Store(db) as store:
        for text in ("The port is 80", "Deploys are on Friday"):
            Service(store).remember(text)
    return db.read_bytes()


def test_writes_stop_once_damage_is_seen_and_go_on_once_it_is_mended(db, sound, tmp_path):
    db.write_bytes(sound.replace(b"Friday", b"Fr\xffday"))
    first = run("remember", "Deploys need a review")
    assert "#3" in first.out
    assert "is damaged" in first.err
    before = db.read_bytes()
    assert "--salvage" in refused("storage_error", "remember", "Tabs are banned")
    assert db.read_bytes() == before

    assert "Check the text of #2" in run("export", tmp_path / "saved.json", "--salvage").err
    run("import", tmp_path / "saved.json", "--db", tmp_path / "new.db")
    assert len(exported("--db", tmp_path / "new.db")["facts"]) == 3

    db.write_bytes(sound)
    run("remember", "Tabs are banned")
    assert not db.with_name("memory.db.damaged").exists()


def test_the_integrity_check_reads_every_text(db, sound):
    integrity.refuse_if_damaged(db)
    db.write_bytes(sound.replace(b"Friday", b"Fr\xffday"))
    with raises("storage_error", "is damaged"):
        integrity.refuse_if_damaged(db)


def test_a_file_without_its_first_page_is_damaged_and_not_foreign(db, sound):
    run("backup")
    db.write_bytes(bytes(4096) + sound[4096:])
    assert "is damaged" in refused("storage_error", "list")
    assert "mini-tars restore" in refused("storage_error", "export", "-", "--salvage")
    run("restore")
    assert len(exported()["facts"]) == 2


def test_an_export_is_not_replaced_by_one_that_lost_its_facts(db, sound, tmp_path):
    target = tmp_path / "backup.json"
    run("export", target)
    with Store(db) as store:
        Service(store).writes.forget([1])
    run("export", target)
    good = target.read_bytes()

    db.unlink()
    Store(db).close()
    assert "has none" in refused("invalid_argument", "export", target)
    run("remember", "A fresh start")
    assert "neither kept nor forgotten" in refused("invalid_argument", "export", target)
    assert target.read_bytes() == good
    run("export", target, "--force")
    assert [fact["text"] for fact in json.loads(target.read_bytes())["facts"]] == ["A fresh start"]
