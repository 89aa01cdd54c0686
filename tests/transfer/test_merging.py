"""Two machines that carry exports to each other."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, exported, run, snapshot

from mini_tars.errors import DomainError
from mini_tars.facts.draft import Batch, Draft
from mini_tars.service import Service
from mini_tars.store import Store


def carry(source, target):
    export = source.transfers.export()
    return target.transfers.merge(Batch(export.facts, side_tables=export.side_tables))


def current(service):
    facts = service.reads.timeline(None)
    return sorted((fact.text, fact.date, fact.project or "", fact.kind, sorted(fact.keywords)) for fact in facts)


ACTIONS = ["remember", "remember", "same", "correct", "edit", "label", "move", "retire", "rename", "forget", "carry"]
steps = st.lists(
    st.tuples(st.sampled_from(ACTIONS), st.integers(0, 1), st.integers(0, 5), st.integers(0, 2)), max_size=25
)


@settings(max_examples=150)
@given(steps)
@pytest.mark.slow
def test_two_databases_converge_and_what_one_forgot_is_in_none_of_its_files(tmp_path_factory, script):
    folder = tmp_path_factory.mktemp("machines")
    with Store(folder / "a" / "memory.db") as one, Store(folder / "b" / "memory.db") as other:
        stores, sides = (one, other), (Service(one), Service(other))
        wordings, forgotten = {}, (set(), set())
        for number, (action, who, which, name) in enumerate(script):
            side, text, project = sides[who], f"Unique{number}x.", "pqr"[name]
            facts = stores[who].all()
            fact = facts[which % len(facts)] if facts else None
            with suppress(DomainError):
                if action == "remember":
                    side.remember(text, project=project)
                elif action == "same":  # as both machines may save on their own
                    side.remember(f"Common {which % 2}.", project=project, keywords=[text.lower()])
                elif action == "carry":
                    carry(side, sides[1 - who])
                elif action == "rename":
                    side.projects.rename("pqr"[which % 3], project)
                elif fact is None:
                    continue
                elif action == "correct":
                    side.remember(text, supersedes=fact.id)
                elif action == "edit":
                    side.writes.edit(fact.id, Draft(text))
                elif action == "label":
                    side.writes.edit(fact.id, side.writes.draft("", kind=project))
                elif action == "move":
                    side.writes.edit(fact.id, Draft("", project))
                elif action == "retire":
                    side.writes.retire([fact.id])
                else:
                    side.forget(fact.id)
                    forgotten[who].add(fact.uid)
            for each in stores[who].all():
                wordings.setdefault(each.uid, set()).add(each.text)

        def exchange():
            return [carry(sides[1 - who], sides[who]) for who in (0, 1)]

        summaries = exchange()
        for who in (0, 1):
            files = b"".join(snapshot(stores[who].path.parent).values())
            erased = {text for uid in forgotten[who] for text in wordings[uid] if text.startswith("Unique")}
            assert [text for text in erased if text.encode() in files] == []
        if not any(summary.forgotten_there or summary.contrary for summary in summaries):
            assert current(sides[0]) == current(sides[1])
        for side, summary in zip(sides, summaries, strict=True):  # as the summary says
            if summary.forgotten_there:
                side.writes.forget(fact.id for fact, _ in summary.forgotten_there)
        if not any(summary.contrary for summary in exchange()):
            assert current(sides[0]) == current(sides[1])
        assert [(summary.added, summary.changed) for summary in exchange()] == [(0, 0), (0, 0)]


def test_the_summary_lists_changes_counts_the_rest_and_names_what_was_forgotten_there(service, tmp_path):
    there = ("--db", tmp_path / "there.db")
    for text in ("Stays.", "Edited there.", "Retired there.", "Forgotten there.", "Forgotten here."):
        service.remember(text, "2026-01-01", "old")
    run("import", "-", *there, stdin=run("export", "-").stdout)
    service.forget(5)
    service.remember("Only here.", project="old")
    service.writes.edit(2, service.writes.draft("Edited here first.", keywords=["kept"]))
    for words in (["edit", 2, "--text", "Edited later."], ["retire", 3], ["forget", 4], ["remember", "New."]):
        run(*words, *there)
    run("projects", "rename", "old", "new", *there)
    summary = run("import", "-", "--merge", stdin=run("export", "-", *there).stdout).out
    assert "Stays." not in summary and "Forgotten here." not in summary
    assert all(text in summary for text in ("New.", "Edited later.", "Retired there.", "mini-tars forget 4\n"))
    assert {(fact.text, fact.project, fact.keywords) for fact in service.list_recent()} == {
        *((text, "new", ()) for text in ("Stays.", "Forgotten there.", "Only here.")),
        ("Edited later.", "new", ("kept",)),
        ("New.", None, ()),
    }
    assert "Forgotten here" not in json.dumps(exported()) and len(exported()["forgotten"]) == 1


def test_an_earlier_export_undoes_no_correction_rename_or_forget(db):
    shutil.copyfile(FIXTURES / "released" / "memory-0.1.0.db", db)
    run("remember", "The kiln is sold.", "--supersedes", 6)
    run("projects", "rename", "Olaria", "Pottery")
    run("forget", 7)
    before = exported()
    assert "Imported 0" in run("import", FIXTURES / "released" / "export-0.1.0.json", "--merge").out
    assert exported() == before


def test_two_early_facts_that_derive_one_identity_stay_two():
    for text in ("Port is 80.", "Port is 81.", "Port is 81."):
        fact = {"id": 1, "text": text, "date": "2026-01-01", "created_at": "2026-01-01T00:00:00Z"}
        run("import", "-", "--merge", stdin=json.dumps({"schema_version": 2, "facts": [fact]}).encode())
    assert [fact["text"] for fact in exported()["facts"]] == ["Port is 80.", "Port is 81."]


def test_patterns_that_differ_only_by_case_both_survive_a_merge(tmp_path):
    with Store(tmp_path / "one.db") as one, Store(tmp_path / "other.db") as other:
        here, there = Service(one), Service(other)
        here.remember("Never delete a branch.", "2026-01-01", avoid=["git branch -d"])
        there.remember("Never delete a branch.", "2026-01-01", avoid=["git branch -D"])
        here.transfers.merge(Batch(other.all(), side_tables=other.side_tables()))
        assert [set(fact.avoid) for fact in one.all()] == [{"git branch -d", "git branch -D"}]
