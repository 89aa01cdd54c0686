"""Where forgetting, backups, restoring and exports meet."""

import json
import shutil

import pytest
from support import exported, listed_backups, refused, run, sql

from mini_tars.service import Service
from mini_tars.store import Store


@pytest.fixture(autouse=True)
def only_backups_asked_for(own_environment, monkeypatch):
    monkeypatch.setenv("MINI_TARS_BACKUPS", "0")


@pytest.fixture
def backup(db):
    with Store(db) as store:
        service = Service(store)
        for text in ("The gate code is heron", "Deploys are on Tuesdays", "The queue is Redis"):
            service.remember(text, project="shop")
        return service.backups.take(service.today()).path


def texts(export):
    return [fact["text"] for fact in export["facts"]]


def with_unreadable_schema(copy):
    copy.write_bytes(copy.read_bytes().replace(b"CREATE TABLE renames", b"CREATE \xff\xfeBLE renames"))


def test_a_backup_with_an_unreadable_schema_is_listed_as_damaged_and_passed_over(backup):
    run("backup")
    with_unreadable_schema(backup.with_name(backup.name + ".2"))
    assert [each["facts"] for each in listed_backups()] == [None, 3]
    backup.with_name("memory.db").unlink()
    assert json.loads(run("restore", "--json").out)["source"] == str(backup)


def test_a_copy_with_an_unreadable_schema_does_not_stop_a_forget(backup):
    with_unreadable_schema(backup)
    assert backup.name in run("forget", 1).err
    assert len(exported()["facts"]) == 2


@pytest.mark.parametrize("entries", ["[[", "[[1]]", "7"])
def test_an_unreadable_import_record_stops_no_export_review_or_restore(db, backup, entries):
    for path in (db, backup):
        sql(path, f"INSERT INTO imports VALUES ('shop', 'CLAUDE.md', '/shop/CLAUDE.md', '{{}}', '{entries}')")
    assert len(exported()["facts"]) == 3
    run("review")
    run("restore")


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_restore_keeps_a_fact_that_was_forgotten_and_then_imported_on_purpose(db, backup, tmp_path, is_lost):
    run("export", tmp_path / "all.json")
    run("forget", 1)
    db.unlink()
    run("import", tmp_path / "all.json")
    run("backup")
    if is_lost:
        db.unlink()
    run("restore")
    assert texts(exported()) == texts(json.loads((tmp_path / "all.json").read_bytes()))


def test_forget_finds_a_fact_in_an_old_backup_under_any_of_its_identities(old_db, tmp_path):
    copy = shutil.copyfile(old_db, old_db.with_name(old_db.name + ".bak-v1"))
    export = exported()
    fact = export["facts"][0]
    (tmp_path / "old.json").write_text(json.dumps(export | {"facts": [fact | {"superseded_by": None}]}))
    old_db.unlink()
    project = ["--project", fact["project"]] if fact["project"] else []
    run("remember", fact["text"], "--date", fact["date"], *project)
    run("import", "--merge", tmp_path / "old.json")
    [merged] = exported()["facts"]
    assert merged["aliases"] == [fact["uid"]]
    run("forget", merged["id"])
    assert fact["text"].encode() not in copy.read_bytes()


@pytest.mark.parametrize("change", [("forget", 1), ("edit", 1, "--project", "home")])
def test_a_projects_export_can_be_renewed_after_a_fact_has_left_it(backup, tmp_path, change):
    file = tmp_path / "shop.json"
    run("export", file, "--project", "shop")
    run(*change)
    run("export", file, "--project", "shop")
    assert b"heron" not in file.read_bytes()


def test_a_projects_export_does_not_replace_a_wider_one(backup, tmp_path):
    run("remember", "The boiler is gas", "--project", "home")
    run("export", tmp_path / "all.json")
    refused("invalid_argument", "export", tmp_path / "all.json", "--project", "shop")


def test_an_export_whose_import_records_are_no_list_is_refused(db, tmp_path):
    (tmp_path / "all.json").write_text(json.dumps({"schema_version": 3, "imports": "CLAUDE.md", "facts": []}))
    assert "imports" in run("import", tmp_path / "all.json", status=1).err


@pytest.mark.parametrize("change", [('"date"', '"dat"'), ('"schema_version": 5', '"schema_version": 9')])
def test_an_export_that_cannot_be_read_is_replaced_only_by_force(backup, tmp_path, change):
    file = tmp_path / "all.json"
    run("export", file)
    file.write_text(edited := file.read_text().replace(*change))
    assert "--force" in refused("invalid_argument", "export", file)
    assert file.read_text() == edited
    run("export", file, "--force")


def test_a_forgotten_rule_stays_out_after_a_restore_to_before_its_import(backup, tmp_path):
    rules = tmp_path / "CLAUDE.md"
    rules.write_text("- Always pay through the walrus gateway\n- Never deploy on a Friday\n")
    run("import", rules, "--project", "shop")
    assert "walrus" in run("forget", 4).out
    run("restore")
    run("import", rules, "--project", "shop")
    assert texts(exported())[3:] == ["Never deploy on a Friday"]


def test_forgetting_erases_the_same_text_from_a_backup_of_a_database_that_was_lost(db, backup):
    db.unlink()
    run("remember", "The gate code is heron", "--project", "Shop")
    run("remember", "The queue is Redis", "--project", "lab")
    run("forget", 4, 5)
    assert b"heron" not in backup.read_bytes()
    assert texts(exported("--db", backup)) == ["Deploys are on Tuesdays", "The queue is Redis"]


def test_forgetting_leaves_in_a_backup_the_same_text_of_a_fact_that_is_still_held(backup):
    run("remember", "The gate code is heron", "--project", "shop", "--date", "2020-01-01")
    run("forget", 4)
    assert "The gate code is heron" in texts(exported("--db", backup))


def test_a_renamed_projects_names_outlive_its_facts_for_the_sake_of_merges(service):
    service.remember("Only fact.", project="old")
    service.projects.rename("old", "new")
    run("forget", 1)
    assert [names for _, *names in exported()["renames"]] == [["old", "new"]]
