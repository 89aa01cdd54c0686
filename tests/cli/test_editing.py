"""Editing in place, and auditing."""

import json
import shutil

import pytest
from support import FIXTURES, exported, found, refused, run, snapshot, sql


def test_an_edit_keeps_the_id_and_history_and_a_running_server_sees_it(service):
    service.remember("Port is 80.", "2026-01-01", "a")
    service.remember("Prot is 443.", "2026-02-01", supersedes=1, keywords=["tls"], tags=["net"])
    before = exported()["facts"][1]
    assert found(service, "443") == ["Prot is 443."]
    run("edit", 2, "--text", "Port is 443.")
    after = exported()["facts"][1]
    assert after == before | {"text": "Port is 443.", "edits": {"text": after["edits"]["text"]}}
    assert found(service, "443") == ["Port is 443."]
    assert service.remember("port is 443.", project="a") == 2


def test_every_field_is_set_and_cleared(service):
    service.remember("x")
    values = {"project": "b", "kind": "idea", "tags": "t", "importance": 3, "keywords": "k", "files": "*.{a,b},c"}
    values["expires"] = "2999-01-01"
    flags = [word for name, value in values.items() for word in (f"--{name}", value)]
    data = json.loads(run("edit", 1, *flags, "--date", "2026-01-02", "--json").out)["fact"]["data"]
    lists = {"tags": ["t"], "files": ["*.{a,b}", "c"], "keywords": ["k"]}
    assert data | {"keywords": ["k"]} == values | lists | {"text": "x", "date": "2026-01-02"}
    assert found(service, "k") == ["x"]
    cleared = json.loads(run("edit", 1, *(word for name in values for word in (f"--{name}", "none")), "--json").out)
    assert cleared["fact"]["data"] == {"text": "x", "date": "2026-01-02", "project": None}
    assert found(service, "k") == []


@pytest.mark.parametrize(
    ("code", "flags"),
    [
        ("invalid_argument", []),
        ("empty_text", ["--text", " "]),
        ("invalid_date", ["--text", "new", "--date", "none"]),
        ("invalid_argument", ["--text", "TWO"]),
        ("invalid_path", ["--files", "../x"]),
        ("looks_like_secret", ["--keywords", "ghp_" + "aB3d" * 9]),
    ],
)
def test_a_refused_edit_changes_nothing(service, code, flags):
    service.remember("one")
    service.remember("two")
    before = exported()
    refused(code, "edit", 1, *flags)
    assert exported() == before


def test_forget_erases_every_wording_from_the_backups_too(db):
    shutil.copyfile(FIXTURES / "released" / "memory-0.1.0.db", db)
    run("edit", 7, "--text", "Second wording.")
    sql(db, f"VACUUM INTO '{db}.bak-v3'")
    run("edit", 7, "--text", "Third wording.")
    run("forget", 7)
    everything = b"".join(snapshot(db.parent).values())
    assert b"per year" not in everything and b"wording." not in everything and b"kiln fires" in everything


def test_a_list_shows_and_filters_by_who_saved_and_when(service, db):
    service.remember("From a script.", "2020-01-01")
    run("remember", "From the shell.")
    service.remember("Long ago.")
    sql(db, "UPDATE facts SET created_at = '2020-01-02T02:00:00Z' WHERE id = 3")

    def listed(*flags):
        return [line.split("\t")[3:] for line in run("list", *flags).out.splitlines()]

    assert listed("--saved-since", "7d") == [["From the shell.", "saved by cli"], ["From a script.", "saved by python"]]
    assert listed("--saved-since", "2020-01-01", "--source", "Python")[0][0] == "Long ago."
    assert len(listed("--saved-since", "2020-01-02")) == 2  # it was still the 1st in São Paulo
    assert json.loads(run("list", "--source", "cli", "--json").out)["results"][0]["data"]["source"] == "cli"
    refused("invalid_date", "list", "--saved-since", "soon")
