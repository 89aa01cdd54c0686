"""The write guards, other writers, and kills."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from dying import mortal
from support import git, posix_only, repository, serve
from vaults import MAP, NUMBERED, SOUP, contents, make, opened

from mini_tars.common import files
from mini_tars.vault.writing import applying

LESSON = {"titulo": "Calda", "insight": "Pare aos 170 graus.", "contexto": "c", "dominio": "cozinha"}


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "vault", NUMBERED)


def refused_everywhere(client, path):
    for tool, arguments in (
        ("vault_write_note", {"path": path, "content": "x"}),
        ("vault_edit_note", {"path": path, "old_text": "o", "new_text": "x"}),
        ("vault_move", {"from": SOUP, "to": path}),
        ("vault_move", {"from": path, "to": "moved.md"}),
        ("vault_delete", {"path": path, "confirm": True}),
    ):
        assert client.refusal(tool, **arguments).startswith("[invalid_path]"), tool


@pytest.mark.parametrize(
    "path",
    [
        *("a.txt", "a.md/", "C:/a.md", "../a.md", "a/../../b.md", "a//b.md", "a\\b.md", "n" * 260 + ".md"),
        *("a*.md", "a?.md", "[a].md", "a\nb.md", "a\x00.md", "a\u200b.md", "a\u202e.md"),
        *(".git/n.md", ".GIT/n.md", "x/.obsidian/n.md", "x/.n.md", "Node_Modules./n.md", "x/_TEMPLATES /n.md"),
    ],
    ids=ascii,
)
def test_a_guarded_path_is_refused_by_every_tool(root, path):
    with opened(root) as client:
        refused_everywhere(client, path)
    assert contents(root) == NUMBERED


def test_only_a_move_touches_the_archive(root):
    with opened(root) as client:
        for path in ("99-archive/new.md", "99-ARCHIVE./velha.md"):
            assert "archive" in client.refusal("vault_write_note", path=path, content="x")
        assert "archive" in client.refusal(
            "vault_edit_note", path="99-archive/velha.md", old_text="Velha", new_text="x"
        )


@posix_only
def test_links_and_special_files_are_refused_without_being_opened(root, tmp_path):
    outside = make(tmp_path / "outside", {"o.md": "outside"})
    (root / "out").symlink_to(outside)
    (root / ".git").mkdir()
    (root / "in").symlink_to(root / ".git")
    (root / "soft.md").symlink_to(outside / "o.md")
    (root / "dangling.md").symlink_to(outside / "none.md")
    os.link(outside / "o.md", root / "hard.md")
    os.mkfifo(root / "pipe.md")
    (root / "folder.md").mkdir()
    with opened(root) as client:
        for path in (
            "out/o.md",
            "out/new/n.md",
            "in/n.md",
            "soft.md",
            "dangling.md",
            "hard.md",
            "pipe.md",
            "folder.md",
            f"{outside}/o.md",
        ):
            refused_everywhere(client, path)

        for path in ("_templates/wiki.md", MAP):
            (root / path).unlink()
            os.mkfifo(root / path)
        shutil.rmtree(root / "04-daily")
        (root / "04-daily").symlink_to(outside)
        answer = client.call("vault_learn", **LESSON)
        assert all(f"Warning: {path}" in answer for path in ("_templates/wiki.md", MAP, "04-daily/2026-03-04.md"))
        (root / ".trash").symlink_to(outside)
        assert "symlink" in client.refusal("vault_delete", path=SOUP, confirm=True)
    assert contents(outside) == {"o.md": "outside"}


def test_a_read_only_note_is_left_alone_and_the_insight_goes_elsewhere(root):
    (root / SOUP).chmod(0o444)
    with opened(root) as client:
        assert "read-only" in client.refusal("vault_write_note", path=SOUP, content="x")
        assert "went to 02-wiki/cozinha/sopa-2026-03-04.md" in client.call("vault_learn", **LESSON | {"titulo": "Sopa"})
    (root / SOUP).chmod(0o644)
    assert contents(root)[SOUP] == NUMBERED[SOUP]


@pytest.fixture
def meanwhile(root, monkeypatch):
    """Has another program write some files once, after a change is planned and before it is put in place."""
    waiting, create = {}, files.create

    def racing(*arguments, **options):
        create(*arguments, **options)
        make(root, waiting)
        waiting.clear()

    monkeypatch.setattr(files, "create", racing)
    return waiting.update


def test_an_edit_made_in_obsidian_meanwhile_is_never_overwritten(root, meanwhile):
    with opened(root) as client:
        meanwhile({SOUP: NUMBERED[SOUP] + "typed\n"})
        client.call("vault_edit_note", path=SOUP, old_text="vinte", new_text="trinta")
        assert contents(root)[SOUP] == NUMBERED[SOUP].replace("vinte", "trinta") + "typed\n"

        for path in (SOUP, "new.md"):
            meanwhile({path: "theirs"})
            assert "nothing was written" in client.refusal("vault_write_note", path=path, content="ours")
            assert contents(root)[path] == "theirs"

        meanwhile({"taken.md": "theirs"})
        assert "already exists" in client.refusal("vault_move", **{"from": SOUP, "to": "taken.md"})
        meanwhile({"02-wiki/cozinha/calda.md": "theirs", MAP: NUMBERED[MAP] + "typed\n"})
        client.call("vault_learn", **LESSON)
    now = contents(root)
    assert now["taken.md"] == "theirs"
    assert now["02-wiki/cozinha/calda.md"].startswith("theirs\n\n## 2026-03-04 — Calda")
    assert now[MAP].endswith("typed\n")
    assert [path for path in now if path.endswith(".tmp")] == []


def test_a_stuck_write_holds_up_no_read_and_is_passed_with_a_warning(root, monkeypatch):
    monkeypatch.setattr(applying, "WAIT_SECONDS", 0.05)
    with opened(root) as client:
        with applying.turn_to_write(root) as warnings:
            assert warnings == []
            assert SOUP in client.call("vault_search", query="gengibre")
            assert "Warning: an earlier write" in client.call("vault_write_note", path="a.md", content="")
        assert "an earlier write" not in client.call("vault_write_note", path="b.md", content="")


def test_writers_with_different_temporary_folders_take_turns(root, tmp_path, monkeypatch):
    monkeypatch.setattr(applying, "WAIT_SECONDS", 0.05)
    with opened(root) as client, applying.turn_to_write(root):
        monkeypatch.setattr(tempfile, "tempdir", str(make(tmp_path / "other", {})))
        assert "Warning: an earlier write" in client.call("vault_write_note", path="a.md", content="")


@posix_only
def test_a_write_that_can_make_no_lock_goes_ahead_and_says_so(root, tmp_path):
    make(tmp_path / "home", {".cache": "not a folder", "Library": "nor this"})
    with opened(root) as client:
        assert "Warning: no lock could be made" in client.call("vault_write_note", path="a.md", content="kept")
    assert contents(root)["a.md"].endswith("kept")


def test_a_junction_is_not_read_through(root, monkeypatch):
    class Entry:
        """A folder's entry as Python 3.11 gives it on Windows: with a reparse tag, and no `is_junction`."""

        def __init__(self, entry):
            self.name, self.is_dir, self.is_file = entry.name, entry.is_dir, entry.is_file
            self.is_symlink = entry.is_symlink

        def stat(self, follow_symlinks):
            return SimpleNamespace(st_reparse_tag={"junction": 0xA0000003, "onedrive": 0x9000001A}.get(self.name, 0))

    make(root, {"junction/a.md": "outside", "onedrive/b.md": "inside"})
    scandir = os.scandir
    with opened(root) as client, monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda place: nullcontext([Entry(entry) for entry in scandir(place)]))
        listing = client.call("vault_list")
    assert "onedrive/b.md" in listing
    assert "junction/a.md" not in listing


@pytest.mark.slow
def test_four_processes_that_learn_at_once_lose_no_line(root):
    repository(root)

    def work(worker):
        with serve("--vault", root) as server:
            server.handshake()
            for number in range(5):
                name = f"w{worker}n{number}"
                assert "Commit: yes" in server.call(
                    "vault_learn", **LESSON | {"titulo": name, "insight": f"Only {name}."}
                )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    now = contents(root)
    captures = "".join(text for path, text in now.items() if path.startswith("04-daily/"))
    for name in (f"w{worker}n{number}" for worker in range(4) for number in range(5)):
        assert f"Only {name}." in now[f"02-wiki/cozinha/{name}.md"]
        assert now[MAP].count(f"[[{name}]]") == captures.count(f"[[{name}]]") == 1
    assert (git(root, "rev-list", "--count", "HEAD"), git(root, "status", "--short")) == ("21\n", "")


@pytest.mark.parametrize(
    "call", [("learn", LESSON), ("move", {"from_": SOUP, "to": "02-wiki/horta/creme.md"})], ids=["learn", "move"]
)
@pytest.mark.slow
def test_a_kill_during_a_write_leaves_every_note_whole(root, call):
    method, arguments = call
    code = (
        "from datetime import datetime; from pathlib import Path; from mini_tars.vault.vault import Vault\n"
        f"Vault(Path({str(root)!r}), clock=lambda: datetime(2026, 3, 4)).{method}(**{arguments!a})"
    )
    with mortal(code, root.parent) as run_until:

        def attempt(last_step):
            shutil.rmtree(root)
            make(root, NUMBERED)
            outcome = run_until(last_step)
            return outcome, {path: text for path, text in contents(root).items() if path.endswith(".md")}

        (_, steps), finished = attempt(0)
        states = set()
        for (status, _), notes in map(attempt, range(1, steps + 1)):
            assert status == 9
            assert all(text in (NUMBERED.get(path), finished.get(path)) for path, text in notes.items())
            assert len(notes) >= len(NUMBERED)
            states.add(frozenset(notes.items()))
    assert len(states) >= 2  # some kills came before the first rename, and some after
