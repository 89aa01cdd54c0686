"""What earlier releases wrote opens whole, and what they offered is still there."""

import inspect
import json
import shutil

import pytest
from support import FIXTURES, as_in, clone, exported, run, sql

from mini_tars.models import DomainError
from mini_tars.service import Service
from mini_tars.store import Store

RELEASED = FIXTURES / "released"


@pytest.mark.parametrize(("release", "next_id"), [("0.0.1", 7), ("0.1.0", 9)])
def test_a_releases_database_and_export_open_whole_and_agree_on_identities(db, tmp_path, release, next_id):
    export = RELEASED / f"export-{release}.json"
    facts = json.loads(export.read_bytes())["facts"]
    shutil.copyfile(RELEASED / f"memory-{release}.db", db)
    unmigrated = exported()
    Store(db).close()
    run("import", export, "--db", tmp_path / "other.db")
    assert unmigrated == exported() == exported("--db", tmp_path / "other.db")
    assert (as_in(facts, unmigrated), unmigrated["next_id"]) == (facts, next_id)
    assert len({fact["uid"] for fact in unmigrated["facts"]}) == len(facts)
    assert len(list(db.parent.glob("*.bak-v*"))) == 1


@pytest.mark.parametrize(("release", "version"), [("0.2.0", 3), ("0.3.0", 4)])
def test_a_later_releases_database_and_export_open_whole(db, tmp_path, release, version):
    released = json.loads((RELEASED / f"export-{release}.json").read_bytes())
    shutil.copyfile(RELEASED / f"memory-{release}.db", db)
    Store(db).close()
    run("import", RELEASED / f"export-{release}.json", "--db", tmp_path / "other.db")
    released["imports"] = [record for record in released["imports"] if record[1] != "facts.md"]  # no longer followed
    for export in (exported(), exported("--db", tmp_path / "other.db")):
        assert export | {"schema_version": version} == released
    assert sql(db.with_name(f"memory.db.bak-v{version}"), "PRAGMA user_version") == [(version,)]
    assert "has lost" not in run("list").err


@pytest.mark.parametrize("release", ["0.2.0", "0.3.0"])
def test_a_markdown_export_gives_its_facts(release):
    markdown = RELEASED / f"facts-{release}.md"
    run("import", markdown, "--project", "kiln")
    released = {fact["uid"]: fact for fact in json.loads((RELEASED / f"export-{release}.json").read_bytes())["facts"]}
    facts = exported()["facts"]
    assert len(facts) == markdown.read_text("utf-8").count("\n- ")
    for fact in facts:
        assert all(fact.get(key) == released[fact["uid"]].get(key) for key in ("text", "date", "keywords", "files"))


def test_importing_the_rule_file_of_0_2_0_again_changes_nothing(db, tmp_path):
    shutil.copyfile(RELEASED / "memory-0.2.0.db", db)
    kiln = clone(tmp_path / "kiln", "git@git.example.org:studio/kiln")
    shutil.copyfile(RELEASED / "rules-0.2.0.md", kiln / "CLAUDE.md")
    before = exported()
    assert "Changed" not in run("import", "CLAUDE.md", cwd=kiln).out
    after = exported()
    assert after["facts"] == before["facts"]
    assert after["imports"][0][3:] == before["imports"][0][3:]  # the hashes; the file's place is new


def test_an_identity_survives_a_merge_and_a_rename(service, tmp_path):
    service.remember("Port is 80.", project="a")
    [before] = exported()["facts"]
    data = run("export", "-").stdout
    run("remember", "Another.", "--db", tmp_path / "other.db")
    run("import", "-", "--merge", "--db", tmp_path / "other.db", stdin=data)
    assert exported("--db", tmp_path / "other.db")["facts"][1] == before | {"id": 2}
    service.projects.rename("a", "b")
    run("import", "-", "--merge", stdin=data)
    assert as_in([before], exported()) == [before | {"project": "b"}]


def test_a_fact_edited_since_the_upgrade_is_still_erased_from_the_backup(db):
    shutil.copyfile(RELEASED / "memory-0.1.0.db", db)
    with Store(db) as store:
        sql(db, "UPDATE facts SET text = 'Reworded.' WHERE id = 7")
        assert Service(store).forget(7).uncleaned == []
    assert b"numbered per year" not in db.with_name("memory.db.bak-v2").read_bytes()


def test_every_released_python_name_still_works(db):
    with Store(path=db) as store:
        memory = Service(store=store, default_project="kiln")
        old = memory.remember("Fires on Friday.", "2026-01-01", "kiln", None, kind="idea", tags=["a"], importance=3)
        new = memory.remember(text="Fires on Monday.", date="2026-02-01", project=None, supersedes=old)
        filters = {"kind": "idea", "tags": ["a"], "min_importance": 3, "since": "2026-01-01", "until": "2026-03-01"}
        [(fact, hit)] = memory.search("fires", 3, "kiln", False, as_of="2026-01-15", **filters)
        assert (fact.id, fact.text, fact.date, fact.project) == (old, "Fires on Friday.", "2026-01-01", "kiln")
        assert (fact.superseded_by, fact.kind, fact.importance, fact.tags) == (new, "idea", 3, ("a",))
        assert fact.created_at.endswith("Z") and hit.score > 0 and hit.weak_match is False and fact in {fact}
        assert [fact.id for fact in memory.list_recent(limit=10, project="kiln", **filters)] == [new]
        memory.forget(id=new)
        with pytest.raises(DomainError) as refusal:
            memory.forget(new)
        assert refusal.value.code == "unknown_id"
    store.close()
    assert list(inspect.signature(Service.search).parameters)[1:5] == [
        "query",
        "limit",
        "project",
        "include_superseded",
    ]
