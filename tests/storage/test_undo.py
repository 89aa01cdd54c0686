"""The backup before a command that changes many facts, and the way back that it prints."""

import pytest
from support import exported, refused, run, undo_command

from mini_tars.service import Service
from mini_tars.store import Store


@pytest.fixture
def before(db):
    with Store(db) as store:
        for number in range(16):
            Service(store).remember(f"Fact number {number}.", project="shop")
    return exported()["facts"]


@pytest.fixture
def rules(tmp_path):
    file = tmp_path / "CLAUDE.md"
    file.write_text("".join(f"- Always check the gauge numbered {number}\n" for number in range(400)))
    return file


def undos(db):
    return sorted(db.parent.glob("*-undo*"))


def test_an_import_by_mistake_is_undone_by_the_command_that_it_prints(db, before, rules, tmp_path):
    flags = ["--project", "shop", "--db", db]
    done = run("import", rules, *flags)
    assert done.out.splitlines()[-1].startswith("Imported 400")
    assert run(*undo_command(done.out), MINI_TARS_DB=str(tmp_path / "other.db")).err == ""
    assert exported()["facts"] == before
    assert run("import", rules, *flags).out.splitlines()[-1].startswith("Imported 400")


@pytest.mark.parametrize("command", [("projects", "rename", "shop", "store"), ("retire", 1, 2, "--json")])
def test_a_rename_and_a_retirement_of_several_can_be_undone(before, command):
    done = run(*command)
    assert exported()["facts"] != before and "restore" not in done.out
    run(*undo_command(done.err))
    assert exported()["facts"] == before


def test_none_is_left_when_there_is_nothing_to_undo(db, before, rules, tmp_path):
    run("export", tmp_path / "all.json")
    refused("unknown_id", "retire", 1, 99)
    for done in (
        run("import", tmp_path / "all.json", "--merge"),
        run("import", tmp_path / "all.json", "--db", db.with_name("new.db")),
        run("import", rules, "--dry-run"),
        run("retire", 1),
        run("retire", 2, 3, MINI_TARS_BACKUPS="0"),
    ):
        assert "restore" not in done.out + done.err
    assert undos(db) == []


def test_the_last_ten_are_kept_and_push_out_no_daily_backup(db, before):
    for number in range(1, 14):
        run("retire", number, number + 1)
    assert sorted(int(path.suffix[1:]) for path in undos(db)) == list(range(4, 14))
    assert len(list(db.parent.glob("*.bak-*"))) == 12  # with the first of the day, and the latest


def test_forget_cleans_them_too(db, before):
    run("retire", 1, 2)
    run("forget", 8)
    assert b"Fact number 7." not in undos(db)[0].read_bytes()


def test_a_revival_of_several_can_be_undone(before):
    run("retire", 1, 2)
    retired = exported()["facts"]
    run(*undo_command(run("revive", 1, 2).err))
    assert exported()["facts"] == retired
