"""A database that lacks facts which a backup holds."""

import json
import shutil
from datetime import date, timedelta

import pytest
import support
from support import exported, posix_only, refused, run, snapshot, undo_command

from mini_tars.service import Service
from mini_tars.store import Store

FIVE = ["The gate code is heron", "Deploys are on Tuesdays", "The queue is Redis", "Tabs are banned", "Port is 80"]


@pytest.fixture
def backup(db):
    for text in FIVE:
        run("remember", text)
    return json.loads(run("backup", "--json").out)["path"]


@pytest.fixture
def lost(db, backup):
    db.unlink()
    return run("remember", "Saved afterwards")


def held():
    return {fact["id"]: fact["text"] for fact in exported()["facts"]}


def back_up_for_weeks(db):
    with Store(db) as store:
        for day in range(1, 50):
            store.backups.take(date.today() + timedelta(day))


def is_in_a_copy(db, text):
    return any(text.encode() in data for name, data in snapshot(db.parent).items() if name != db.name)


def hook(event, session="one"):
    return support.told(event, session_id=session, prompt="hello there")


@pytest.mark.slow
def test_ids_go_on_and_the_shell_and_doctor_tell(lost):
    assert "#6" in lost.out
    for said in (lost.err, run("list").err, run("search", "gate").err, run("doctor", status=1).out, run("brief").out):
        assert said.count("lost 5 fact(s)") == 1 and "mini-tars restore --skip" in said


def test_a_session_is_told_at_its_start_or_at_its_first_prompt(lost):
    assert "lost 5" in (brief := hook("SessionStart")) and "Saved afterwards" in brief
    assert hook("UserPromptSubmit") == ""
    assert "lost 5" in hook("UserPromptSubmit", "two")
    assert hook("UserPromptSubmit", "two") == ""


@posix_only  # Windows lets nobody delete an open file
def test_a_running_server_goes_on_saving_and_tells(db, backup, client):
    assert "hint" not in client.call("remember", text="Not yet backed up")
    db.unlink()
    reply = client.call("remember", text="Saved afterwards")
    assert reply["id"] > 5 and "lost 5" in reply["hint"]
    assert "lost 5" in client.call("search", query="gate code")["hint"]
    run("restore")
    assert "hint" not in client.call("remember", text="All is well")
    assert client.texts("search", query="gate code") == [FIVE[0]]


@pytest.mark.parametrize("weeks_later", [False, True])
@pytest.mark.slow
def test_restore_brings_back_the_lost_and_keeps_the_new(db, lost, weeks_later):
    if weeks_later:
        back_up_for_weeks(db)
    done = json.loads((said := run("restore", "--json")).out)
    assert (done["brought_back"], done["carried_over"], done["rolled_back"]) == ([1, 2, 3, 4, 5], [6], [])
    assert held() == dict(enumerate([*FIVE, "Saved afterwards"], 1))
    assert said.err == ""
    run("restore")
    assert len(held()) == 6


def test_two_losses_are_made_good_by_one_restore(db, lost):
    run("backup")
    db.unlink()
    assert "lost 6" in run("remember", "Saved last").err
    run("restore")
    assert list(held().values()) == [*FIVE, "Saved afterwards", "Saved last"]


def test_a_lost_fact_that_was_saved_again_comes_back_once(lost):
    run("remember", FIVE[0], "--keywords", "door")
    run("restore")
    assert sorted(held().values()) == sorted([*FIVE, "Saved afterwards"])
    assert run("list").err == ""


def test_an_old_file_copied_in_gets_back_what_came_later(db, backup):
    old = shutil.copyfile(backup, db.parent.parent / "old.db")
    run("remember", "Port is 443", "--supersedes", 5)
    run("edit", 2, "--text", "Deploys are on Mondays")
    run("retire", 3)
    run("backup")
    shutil.copyfile(old, db)
    assert "lost 1" in run("remember", "Saved afterwards").err
    run("restore")
    current = {fact["data"]["text"] for fact in json.loads(run("list", "--json").out)["results"]}
    assert current == {FIVE[0], "Deploys are on Mondays", FIVE[3], "Port is 443", "Saved afterwards"}


@pytest.mark.slow
def test_skip_accepts_the_loss_and_lets_the_backups_go(db, lost, backup):
    before = snapshot(db.parent)
    assert "would accept the loss of 5" in run("restore", "--skip", "--dry-run").out
    refused("invalid_argument", "restore", "--skip", backup)
    assert snapshot(db.parent) == before
    assert json.loads(run("restore", "--skip", "--json").out)["skipped"] == 5
    assert run("list").err == "" and "has lost" not in run("doctor").out
    assert "lost no fact" in run("restore", "--skip").out
    run("restore")
    assert list(held().values()) == ["Saved afterwards"]
    back_up_for_weeks(db)
    assert not any(b"heron" in data for data in snapshot(db.parent).values())


def test_skip_works_with_no_database_and_makes_none_for_nothing(db, backup, tmp_path):
    run("restore", "--skip", "--db", tmp_path / "none.db")
    assert not (tmp_path / "none.db").exists()
    db.unlink()
    run("restore", "--skip")
    assert "lost" not in run("remember", "A fresh start").err


def test_forgetting_and_importing_an_export_are_no_loss(db, backup, tmp_path):
    assert run("forget", 1, 5).err == ""
    run("export", tmp_path / "all.json")
    db.unlink()
    assert run("import", tmp_path / "all.json").err == ""


@pytest.mark.parametrize("backups", ["0", "1"])
def test_a_roll_back_is_no_loss_and_can_be_undone(db, backup, backups):
    first = shutil.copyfile(backup, db.parent.parent / "first.db")
    run("remember", "A mistake")
    run("backup")
    done = run("restore", first, MINI_TARS_BACKUPS=backups)
    assert list(held().values()) == FIVE
    assert done.err == run("list").err == ""
    run(*undo_command(done.out))
    assert list(held().values()) == [*FIVE, "A mistake"]


@pytest.mark.parametrize("way_out", ["restore", "import"])
def test_what_a_roll_back_undid_stays_undone_after_a_loss(db, backup, tmp_path, way_out):
    run("remember", "A mistake")
    with Store(db) as store:
        store.backups.take(date.today() - timedelta(30), rotate=False)
    run("restore", backup)
    run("export", tmp_path / "all.json")
    db.unlink()
    run(way_out, *[tmp_path / "all.json"] * (way_out == "import"))
    for _ in range(2):
        run("backup")
    assert list(held().values()) == FIVE
    assert run("list").err == ""


def test_a_revival_outlasts_the_correction_that_a_restore_brings_back(db, tmp_path):
    run("remember", "Port is 80.")
    early = shutil.copyfile(db, tmp_path / "early.db")
    run("remember", "Port is 81.", "--supersedes", 1)
    run("backup")
    shutil.copyfile(early, db)
    run("retire", 1)
    run("revive", 1)
    run("restore")
    assert [(fact["id"], fact["superseded_by"]) for fact in exported()["facts"]] == [(1, None), (2, None)]


@pytest.mark.slow
def test_doctor_finds_a_loss_that_the_quick_check_misses(db, backup):
    with Store(db) as store, store.writing(), store.reading() as connection:
        connection.execute("DELETE FROM facts WHERE id = 3")
    assert "lost 1 fact(s)" in run("doctor", status=1).out
    back_up_for_weeks(db)
    assert is_in_a_copy(db, FIVE[2])


def test_a_damaged_backup_reports_no_loss(db, monkeypatch):
    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")
    with Store(db) as store:
        Service(store).remember(FIVE[0])
        path = store.backups.take(date.today()).path
    path.write_bytes(path.read_bytes().replace(b"heron", b"he\xffon"))
    db.unlink()
    assert "lost" not in run("remember", "Saved afterwards").err


def test_forget_erases_a_fact_that_a_restore_undid(db, backup):
    run("remember", "The password is zebrafish")
    run("restore", backup)
    assert is_in_a_copy(db, "zebrafish")
    assert "zebrafish" in run("forget", 6).out
    assert not is_in_a_copy(db, "zebrafish")
    refused("unknown_id", "forget", 6)
    assert list(held().values()) == FIVE
