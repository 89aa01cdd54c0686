"""Merging another machine's export, and bringing in other programs' memories."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, exported, refused, run, snapshot

from mini_tars.facts.draft import Batch
from mini_tars.service import Service
from mini_tars.store import Store
from mini_tars.transfer.collector import split

TOKEN = "ghp_" + "aB3" * 12


def chains():
    facts = {fact["id"]: fact for fact in exported()["facts"]}
    return {fact["text"]: facts.get(fact["superseded_by"], {}).get("text") for fact in facts.values()}


def test_a_merge_gives_new_ids_keeps_links_and_adds_nothing_the_second_time(db):
    run("remember", "mine", "--project", "HORTA")
    file = FIXTURES / "export-v2.json"
    before = snapshot(db.parent)
    assert "Would import 6 fact(s)" in run("import", file, "--merge", "--dry-run").out
    assert snapshot(db.parent) == before
    assert run("import", file, "--merge").out.splitlines()[-1].startswith("Imported 6 fact(s).")
    first = exported()
    assert [(fact["id"], fact["superseded_by"]) for fact in first["facts"] if fact["project"] == "HORTA"] == [
        *((1, None), (2, 4), (4, 6), (6, None))
    ]
    assert first["facts"][-1]["meta"] == json.loads(file.read_bytes())["facts"][-1]["meta"]
    again = run("import", file, "--merge").out
    assert again.startswith("Imported 0 fact(s), 6 unchanged.") and again.count("\n") == 1
    assert exported() == first


def test_a_correction_on_either_side_applies_and_two_are_both_kept(tmp_path):
    there = ("--db", tmp_path / "there.db")
    for side in ((), there):
        for text in ("a1", "b1", "c1"):
            run("remember", text, "--date", "2026-01-01", *side)
    for text, old, side in (("a2", 1, there), ("b2", 2, ()), ("c here", 3, ()), ("c there", 3, there)):
        run("remember", text, "--supersedes", old, *side)
    summary = run("import", "-", "--merge", stdin=run("export", "-", *there).stdout).out
    assert "both corrections stay: #5 and #7" in summary
    assert ", 1 superseded" in summary
    assert chains() == {"a1": "a2", "b1": "b2", "c1": "c here"} | dict.fromkeys(["a2", "b2", "c here", "c there"])


steps = st.lists(st.tuples(st.sampled_from(["x", "X", "y", "z"]), st.booleans()), max_size=6)


@settings(max_examples=60)
@given(steps, steps)
@pytest.mark.slow
def test_any_merge_loses_no_text_makes_no_loop_and_is_idempotent(tmp_path_factory, ours, theirs):
    nowhere = tmp_path_factory.getbasetemp() / "none.db"
    with Store(nowhere, access="copy") as here, Store(nowhere, access="copy") as there:
        for store, script in ((here, ours), (there, theirs)):
            last = None
            for text, corrects in script:
                last = Service(store).remember(text, "2026-01-01", supersedes=last if corrects else None)
        before = here.all()
        Service(here).transfers.merge(Batch(there.all(), side_tables=there.side_tables()))
        merged = here.all()
        assert {fact.text.lower() for fact in merged} == {fact.text.lower() for fact in before + there.all()}
        assert all(here.chain(fact.id)[-1].superseded_by is None for fact in merged)
        assert Service(here).transfers.merge(Batch(there.all(), side_tables=there.side_tables())).added == 0
        assert here.all() == merged
        if not ours:
            assert merged == there.all()


@given(st.text(alphabet="ab .\n!é", max_size=200), st.integers(1, 40))
def test_splitting_keeps_every_character_but_spaces(text, limit):
    parts = split(text, limit)
    assert all(0 < len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_splitting_prefers_paragraphs_then_sentences():
    assert split("One two. Three.\n\nFour five. Six seven eight nine.", 24) == [
        *("One two. Three.", "Four five.", "Six seven eight nine.")
    ]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_mindflow_database_is_read_whole_and_left_untouched(tmp_path, journal):
    new = {"version": "1", "type": "capture", "routine_id": None, "source": "phone", "importance": 3, "tags": ["x"]}
    events = [
        ("cli", "gratidao", json.dumps({"text": "Café quente."}), "2026-03-05 01:30:00"),
        ("cli", "setup", json.dumps({"text": "Perfil.", "profile": {"name": "Exemplo"}}), "2026-03-05T12:00:00-03:00"),
        ("cron", "briefing", json.dumps({"text": "Dia cheio. " * 250, "actions": ["a"]}), "2026-03-06"),
        ("cli", "ideia", json.dumps({"text": "Horta vertical.", **new}), 1772884800),
        ("cli", "nota", "{broken", "2026-03-06"),
        ("cli", "nota", "{}", "2026-03-06"),
        ("cli", "nota", json.dumps({"text": "Chave.", "key": TOKEN}), "2026-03-06"),
        ("cli", "nota", json.dumps({"text": "Café quente."}), "2026-03-05 01:31:00"),
        ("cli", "setup", json.dumps({"text": "", "profile": {"tone": "seco"}}), "2026-03-06"),
    ]
    (tmp_path / "flow").mkdir()
    source = tmp_path / "flow" / "context #1.bin"
    with closing(sqlite3.connect(source)) as connection, connection:
        connection.execute(f"PRAGMA journal_mode = {journal}")
        connection.execute("CREATE TABLE events (id INTEGER PRIMARY KEY, source, kind, payload, created_at)")
        connection.executemany("INSERT INTO events VALUES (NULL, ?, ?, ?, ?)", events)
    before = snapshot(source.parent)
    report = run("import", source, "--project", "diário").out
    assert snapshot(source.parent) == before
    assert [line.split("]")[0] for line in report.splitlines()[:3]] == [
        *(
            "Skipped event 5: [invalid_argument",
            "Skipped event 6: [empty_text",
            "Skipped event 7: [looks_like_secret",
        )
    ]
    thanks, setup, first_half, second_half, idea, same_words, profile = exported()["facts"]
    assert (same_words["text"], profile["text"]) == (thanks["text"], '{"profile":{"tone":"seco"}}')
    assert (thanks["date"], thanks["created_at"], thanks["project"]) == ("2026-03-04", "2026-03-05T01:30:00Z", "diário")
    assert thanks["meta"] == new | {"source": "cli", "kind": "gratidao", "tags": ["gratidão"]}
    assert [setup["meta"][key] for key in ("type", "routine_id", "profile")] == ["system", "setup", {"name": "Exemplo"}]
    assert f"{first_half['text']} {second_half['text']} " == "Dia cheio. " * 250
    assert (first_half["meta"]["type"], first_half["meta"]["actions"]) == ("routine_result", ["a"])
    assert (idea["date"], idea["meta"]) == ("2026-03-07", new | {"kind": "ideia"})
    assert "Imported 0" in run("import", source, "--project", "diário").out


GRAPH = [
    "Kiln (project): Deploys run on Tuesdays",
    "Kiln (project): Kiln uses PostgreSQL 16",
    "Inês_Exemplo (person): Prefere revisões curtas",
    "Glaze (service)",
    "Inês_Exemplo works on Kiln",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_server_memory_file_becomes_statements(encoding):
    """The fixture was written by that server."""
    text = (FIXTURES / "server-memory.jsonl").read_text("utf-8").replace("\n", "\r\n")
    report = run("import", "-", stdin=f'{text}\r\n\r\n{{"type": "enti'.encode(encoding)).out
    assert report.startswith("Skipped line 6: [invalid_export_file] It is not an entity")
    assert list(chains()) == GRAPH


def test_the_same_lines_gathered_into_an_array_import_alike():
    records = list(map(json.loads, (FIXTURES / "server-memory.jsonl").read_bytes().splitlines()))
    run("import", "-", stdin=json.dumps(records, indent=2).encode())
    assert list(chains()) == GRAPH


def test_an_undated_memory_is_a_repeat_on_any_later_day():
    run("remember", GRAPH[0], "--date", "2020-01-01")
    assert "Imported 4 fact(s), 1 unchanged." in run("import", FIXTURES / "server-memory.jsonl").out


def test_a_folder_of_claude_code_memories(db, tmp_path):
    files = {
        "MEMORY.md": "# Memory\n\n- [Tests](a.md) — how to run\n",
        "a.md": "\ufeff---\r\nname: Tests\r\ntype: feedback\r\n"
        "modified: 2026-03-04T12:00:00Z\r\n---\r\nUse pnpm.\r\n\r\nWhy: speed.\r\n",
        "b.md": "---\nmetadata:\n  type: project\n---\n" + "First part. " * 100 + "\n\n" + "Second part. " * 100,
        "c.md": "---\ndescription: note: not YAML\ntype: user\n---\n",
        "d.md": "---\ndescription: The rule\nmodified: last week\n---\nIts reason.",
        "e.md": f"The token is {TOKEN}",
        "f.txt": "other",
    }
    folder = tmp_path / "memory"
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    assert "Would import 5 fact(s), 3 skipped" in run("import", folder, "--dry-run").out
    assert not db.exists()
    report = run("import", folder, "--project", "kiln").out
    assert TOKEN not in report
    assert sorted(line.split(":")[0] for line in report.splitlines()[:3]) == [
        f"Skipped {name}" for name in ("MEMORY.md", "e.md", "f.txt")
    ]
    facts = exported()["facts"]
    assert [(fact["text"][:23], fact["meta"]["kind"]) for fact in facts] == [
        ("Use pnpm.\n\nWhy: speed.", "feedback"),
        ("First part. First part.", "project"),
        ("Second part. Second par", "project"),
        ("note: not YAML", "user"),
        ("The rule\n\nIts reason.", "note"),
    ]
    assert (facts[0]["date"], facts[0]["meta"]["name"], facts[0]["project"]) == ("2026-03-04", "Tests", "kiln")
    (folder / "MEMORY.md").write_text("- [Tests](a.md)\n## Staging\n- Frozen: see [a](a.md).\n")
    run("import", folder, "--project", "kiln")
    assert [fact["text"] for fact in exported()["facts"][5:]] == ["Staging\nFrozen: see [a](a.md)."]


def test_what_is_no_memory_is_refused(db, tmp_path):
    assert "no Markdown" in refused("invalid_export_file", "import", tmp_path / "home")
    assert "mindflow" in refused("invalid_export_file", "import", FIXTURES / "database-v2.db")
    assert "--project" in refused("invalid_argument", "import", FIXTURES / "export-v2.json", "--project", "x")
    assert not db.exists()
