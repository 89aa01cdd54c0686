"""Writing beside other programs and other people, and after reading only a part: no text is lost in silence."""

import re
import shlex
import threading
from pathlib import Path

import pytest
from support import git, repository
from vaults import contents, make, opened

from evals import saves
from mini_tars.vault.writing import writer

LONG = "".join(f"Line {number} of the plan.\n" for number in range(200))
PLAN = "# Plan\n\n## Work\n\nPaint.\n\n## Home\n\nSweep.\n"


def committed(root):
    git(root, "add", "-A")
    git(root, "commit", "-qm", "By hand")


@pytest.mark.parametrize("written", [0, 1000])
@pytest.mark.parametrize("edit", [{"append": "Ours."}, {"old_text": "Line 199 of the plan.", "new_text": "Ours."}])
def test_an_edit_waits_for_a_note_that_is_being_saved(tmp_path, written, edit):
    with opened(tmp_path / "v", {"a.md": LONG}) as client, open(tmp_path / "v/a.md", "r+", newline="") as theirs:
        client.call("vault_list")
        theirs.truncate(written)
        theirs.seek(written)
        finishing = threading.Timer(0.2, lambda: (theirs.write(LONG[written:] + "Theirs.\n"), theirs.close()))
        finishing.start()
        client.call("vault_edit_note", path="a.md", **edit)
        finishing.join()
    assert {*LONG.splitlines()[:199], "Theirs.", "Ours."} <= set(contents(tmp_path / "v")["a.md"].splitlines())


def test_an_edit_is_refused_while_the_save_stays_unfinished(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PATIENCE", 0.1)
    with opened(tmp_path / "v", {"a.md": LONG}) as client, open(tmp_path / "v/a.md", "w", newline="") as theirs:
        assert "Another program" in client.refusal("vault_edit_note", path="a.md", append="Ours.")
        theirs.write(LONG)
    assert contents(tmp_path / "v") == {"a.md": LONG}


@pytest.mark.slow
@pytest.mark.parametrize("with_git", [False, True])
def test_edits_beside_a_program_that_keeps_saving_in_place(tmp_path, with_git):
    outcome = saves.measure(tmp_path, 60, with_git=with_git)
    assert (outcome.edits, outcome.original_lost) == (60, 0) and outcome.saves > 10


@pytest.mark.parametrize("with_git", [False, True])
@pytest.mark.parametrize(
    ("tool", "change"),
    [
        ("vault_write_note", {"content": PLAN.replace("Sweep", "Mop")}),
        ("vault_edit_note", {"heading": "Home", "new_text": "Mop."}),
    ],
)
def test_a_rewrite_says_what_it_removed_unread_and_where_that_is(tmp_path, with_git, tool, change):
    root = make(tmp_path / "v", {"Plan B.md": PLAN})
    with opened(repository(root) if with_git else root) as client:
        client.call("vault_get_note", path="Plan B")
        make(root, {"Plan B.md": PLAN + "Call the plumber.\n"})
        if with_git:
            committed(root)
        [place] = re.findall(r"removed 1 line.*see: (.*)", client.call(tool, path="Plan B.md", **change))
        assert "plumber" in (git(root, *shlex.split(place)[1:]) if with_git else contents(root)[place])
        assert "never read" not in client.call("vault_write_note", path="Plan B.md", content="Nothing left.")


def test_one_section_is_not_written_back_as_the_whole_note(tmp_path):
    with opened(tmp_path / "v", {"a.md": PLAN}) as client:
        answer = client.call("vault_get_note", path="a", heading="Work")
        section = answer.partition("\n\n")[2]
        for content in (answer, section, section.replace("Paint", "Sand"), "Sand.", f"# Plan\n\n{section}"):
            assert "would be lost" in client.refusal("vault_write_note", path="a.md", content=content)
        assert contents(tmp_path / "v") == {"a.md": PLAN}
        client.call("vault_get_note", path="a")
        client.call("vault_write_note", path="a.md", content=section)


def test_undoing_a_move_takes_no_uncommitted_text(tmp_path):
    root = repository(make(tmp_path / "v", {"a.md": "A.\n", "b.md": "[[a]]\n", "c.md": "[[a]]\n"}))
    make(root, {"b.md": "[[a]]\nNew in b.\n"})
    with opened(root) as client:
        assert "Commit: yes" in client.call("vault_move", **{"from": "a.md", "to": "z.md"})
    git(root, "revert", "--no-edit", "HEAD")
    assert contents(root) == {"a.md": "A.\n", "b.md": "[[z]]\nNew in b.\n", "c.md": "[[a]]\n"}


def test_a_note_that_a_sparse_checkout_hides_is_not_written_over(tmp_path):
    daily = {".obsidian/daily-notes.json": '{"folder": "Far"}', "Far/2026-03-04.md": "Kept.\n"}
    root = repository(make(tmp_path / "v", {"Near/a.md": "A.\n", "Far/b.md": "Kept.\n", **daily}))
    git(root, "sparse-checkout", "set", "Near", ".obsidian")
    with opened(root) as client:
        assert "sparse" in client.refusal("vault_write_note", path="Far/b.md", content="x")
        assert "sparse" in client.refusal("vault_edit_note", path="today", append="x")
        assert "sparse" in client.refusal("vault_move", **{"from": "Near/a.md", "to": "Far/b.md"})
        assert "sparse" in client.call("vault_learn", title="Glue", insight="Dries.", context="Shed", domain="Near")
    assert git(root, "diff", "--name-only", "HEAD^", "HEAD").split() == ["Near/glue.md"]
    assert not Path(root, "Far").exists()


def test_a_move_lists_what_it_cannot_rewrite(tmp_path):
    files = {
        "Plan.md": 'Text.\n<img src="img/a%20b.png"> <img src="https://example.com/c.png">\n',
        "img/a b.png": "",
        "Query.md": '```dataview\nLIST FROM [[Plan]]\n```\n`= [[Plan]].due`\n<a href="Plan.md">it</a>\n',
        "Code.md": '```md\n[[Plan]] <a href="Plan.md">\n```\n```dataview\nFROM [[Query]]\n```\n',
        ".obsidian/bookmarks.json": '{"items": [{"type": "file", "path": "Plan.md"}]}',
        ".obsidian/daily-notes.json": '{"template": "Plan"}',
    }
    with opened(tmp_path / "v", files) as client:
        answer = client.call("vault_move", **{"from": "Plan.md", "to": "Old/Aim.md"})
        assert re.findall("by hand: (.*)", answer) == [
            "Old/Aim.md:2, Query.md:2, Query.md:4, Query.md:5, .obsidian/bookmarks.json, .obsidian/daily-notes.json"
        ]
        assert "by hand" not in client.call("vault_move", **{"from": "Query.md", "to": "QUERY.md"})


def test_what_a_vault_always_lacks_is_said_once(tmp_path):
    lesson = {"insight": "Dries.", "context": "Shed", "domain": "Shed"}
    with opened(tmp_path / "v", {"Shed/a.md": "A.\n"}) as client:
        client.call("vault_learn", title="Tape", preview=True, **lesson)
        first, second = (client.call("vault_learn", title=title, force_new=True, **lesson) for title in ("Glue", "Wax"))
    assert "not under git" in first and "MOC" in first
    assert "Warning" not in second and "Commit: no" in second
