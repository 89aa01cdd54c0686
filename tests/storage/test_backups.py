"""Automatic backups, and `mini-tars backup`."""

import json
import os
import shutil
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from support import exported, listed_backups, posix_only, refused, run, serve, snapshot, sql

from mini_tars.common import files
from mini_tars.service import Service
from mini_tars.storage import backup_keeper
from mini_tars.store import Store

MONDAY = datetime(2026, 3, 2, 15, tzinfo=UTC)


def write_on(db, day, text="A fact."):
    with Store(db) as store:
        return Service(store, clock=lambda: MONDAY + timedelta(day)).remember(f"{text} {day}")


def names(db):
    return sorted(path.name.removeprefix("memory.db.bak-") for path in db.parent.glob("*.bak-*"))


@pytest.mark.slow
def test_the_first_and_latest_of_seven_days_and_the_latest_of_four_weeks_are_kept(db):
    for day in range(49):
        write_on(db, day)
        write_on(db, day, "Another.")
    weeks = [f"2026-{day}-latest" for day in ("03-22", "03-29", "04-05", "04-12")]
    assert names(db) == weeks + [f"2026-04-{day}{kind}" for day in range(13, 20) for kind in ("", "-latest")]
    assert sql(f"{db}.bak-2026-04-19", "SELECT count(*) FROM facts") == [(97,)]
    assert sql(f"{db}.bak-2026-04-19-latest", "SELECT count(*) FROM facts") == [(98,)]


def test_every_fact_of_the_day_comes_back_after_the_database_is_deleted(db):
    for number in range(12):
        run("remember", f"Fact {number}.")
    run("edit", 3, "--text", "Reworded.")
    before = exported()
    db.unlink()
    run("restore")
    assert exported() == before
    assert "#13" in run("remember", "Next.").out


def test_a_backup_that_was_asked_for_outlives_the_writes_after_it(db):
    for text in ("One.", "Two."):
        run("remember", text)
    asked_for = json.loads(run("backup", "--json").out)["path"]
    for text in ("Three.", "Four."):
        run("remember", text)
    assert [each["facts"] for each in listed_backups()] == [4, 2, 1]
    assert listed_backups()[1]["path"] == asked_for


@pytest.mark.parametrize("ending", ["end of input", pytest.param("SIGTERM", marks=posix_only)])
def test_a_server_that_stops_has_backed_up_every_write(db, ending):
    with serve() as server:
        server.handshake()
        for number in range(3):
            server.call("remember", text=f"Fact {number}.")
        if ending == "SIGTERM":
            server.process.terminate()
        else:
            server.process.stdin.close()
        assert server.process.wait(60) == 0
    assert listed_backups()[0]["facts"] == 3


def test_a_running_server_catches_up_by_itself_and_for_one_that_was_killed(db, monkeypatch):
    def wait_for(count):
        deadline = time.monotonic() + 60
        while listed_backups()[0]["facts"] != count:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    monkeypatch.setattr(backup_keeper, "DELAY_SECONDS", 0.05)
    with Store(db) as store:
        service = Service(store)
        for text in ("One.", "Two."):
            service.remember(text)
        wait_for(2)
        run("remember", "Three.", MINI_TARS_BACKUPS="0")
        service.backups.catch_up_soon()
        wait_for(3)


def test_doctor_tells_of_a_backup_that_is_long_behind(db):
    run("remember", "One.")
    run("remember", "Two.", MINI_TARS_BACKUPS="0")
    os.utime(db, (0, 0))
    assert "lacks the latest writes" in run("doctor").out


def test_a_plain_restore_of_a_healthy_database_changes_nothing_and_lists_the_backups(db):
    run("remember", "One.")
    run("remember", "Two.", MINI_TARS_BACKUPS="0")
    before = db.read_bytes()
    said = run("restore").out
    assert "restore FILE" in said and listed_backups()[0]["path"] in said
    assert json.loads(run("restore", "--json").out) == {"backups": listed_backups()}
    assert db.read_bytes() == before and not list(db.parent.glob("*.aside-*"))


@posix_only
def test_many_processes_leave_private_copies_that_have_all_their_writes(db):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: run("remember", f"Fact {number}.", process=True), range(4)))
    assert listed_backups()[0]["facts"] == 4 and len(names(db)) <= 2
    assert {stat.S_IMODE(backup.stat().st_mode) for backup in db.parent.glob("*.bak-*")} == {0o600}


def test_reading_takes_none_and_a_setting_turns_them_off(db):
    run("remember", "One.", MINI_TARS_BACKUPS="0")
    run("search", "one")
    run("config", "backups", "off")
    run("remember", "Two.")
    assert names(db) == []
    assert "2 fact(s)" in run("backup").out


def test_taking_many_by_hand_pushes_out_no_other_day(db):
    write_on(db, 0)
    with Store(db) as store:
        for _ in range(9):
            store.backups.take(MONDAY.date() + timedelta(1))
    assert names(db) == ["2026-03-02", "2026-03-03", "2026-03-03.9"]
    db.with_name("memory.db.bak-2026-03-02").write_text("broken " * 99)
    assert [each["facts"] for each in listed_backups()] == [1, 1, None]
    assert "\tdamaged\t" in run("backup", "--list").out


@pytest.mark.slow
def test_a_backup_taken_with_the_clock_a_year_ahead_is_not_the_newest_for_long(db):
    for day in (0, 365, 1):
        write_on(db, day)
    assert listed_backups()[0]["path"] == f"{db}.bak-2026-03-03"
    assert [each["facts"] for each in listed_backups()] == [3, 2, 1]
    for day in range(2, 49):
        write_on(db, day)
    assert len(names(db)) == 11 and names(db)[-1] == "2026-04-19"


def test_with_the_clock_a_year_back_new_backups_are_kept_and_old_ones_go(db):
    for day in [*range(49), *range(-365, -362)]:
        write_on(db, day)
    assert names(db)[:3] == ["2025-03-02", "2025-03-03", "2025-03-04"] and len(names(db)) == 11
    assert listed_backups()[0]["path"] == f"{db}.bak-2025-03-04"


def test_neither_an_edit_nor_a_forget_nor_an_old_file_copied_in_upsets_the_order(db, monkeypatch):
    def back_up_on(day):
        with Store(db) as store:
            return str(store.backups.take(MONDAY.date() + timedelta(day)).path)

    def newest():
        return listed_backups()[0]["path"]

    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")
    for text in ("One.", "Two.", "Three."):
        run("remember", text)
    first = back_up_on(365)
    run("edit", 1, "--text", "Edited.")
    second = back_up_on(1)
    run("forget", 2, 3)
    assert newest() == second
    shutil.copyfile(first, db)
    assert back_up_on(0) == newest()


def test_a_damaged_backup_is_never_rotated_out(db):
    for day in range(2):
        write_on(db, day)
    first = db.with_name("memory.db.bak-2026-03-02")
    first.write_bytes(first.read_bytes().replace(b"A fact. 0", b"A fact\0\0\0"))
    for day in range(2, 12):
        write_on(db, day)
    assert first.exists() and "2026-03-03" not in names(db)


def test_an_empty_or_damaged_database_is_not_backed_up(db):
    write_on(db, 0)
    db.write_bytes(db.read_bytes().replace(b"A fact. 0", b"A fact\xff 0"))
    refused("storage_error", "backup")
    db.unlink()
    assert "no facts" in refused("storage_error", "backup")
    assert names(db) == ["2026-03-02"]
    assert "mini-tars restore" in run("brief").out and "mini-tars restore" in run("doctor", status=1).out


def test_a_backup_that_finds_no_room_does_not_fail_the_write(db, monkeypatch):
    write_on(db, 0)

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files, "publish", full)
    assert write_on(db, 1) == 2
    assert names(db) == ["2026-03-02"]


def test_forget_cleans_every_copy_and_keeps_their_dates(db):
    for day in range(3):
        write_on(db, day, "Zebrafish" if day == 0 else "Other")
    for suffix in ("aside-20260305T120000", "bak-partial"):
        shutil.copyfile(db, f"{db}.{suffix}")
    before = run("backup", "--list", "--json").out
    assert "hint" not in run("forget", 1, "--json").out
    assert [name for name, data in snapshot(db.parent).items() if b"Zebrafish" in data] == []
    taken = {each["path"]: each["taken"] for each in listed_backups()}
    assert all(taken[each["path"]] == each["taken"] for each in json.loads(before)["backups"])


def test_no_hint_names_the_database_itself(db, service, client, monkeypatch):
    service.remember("A fact.")
    monkeypatch.setattr(Store, "erase_remnants", lambda _: False)
    hint = client.call("forget", id=1)["hint"]
    assert "next start" in hint and db.name not in hint and "elete" not in hint
