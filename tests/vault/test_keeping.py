"""No text is lost: copies in the trash, commits that are held back, and what a file has besides its text."""

import os
import random
import re
import subprocess
import sys

import pytest
from support import IS_WINE, git, posix_only, repository
from vaults import NUMBERED, SOUP, contents, make, opened

from mini_tars.vault.writing import diffing

COPY = ".trash/n 2026-03-04 233000.md"
TOKEN = "ghp_" + "a1B2c3" * 6
LESSON = {"titulo": "Calda", "insight": "Pare aos 170 graus.", "contexto": "c", "dominio": "cozinha"}
REMOVALS = {
    "vault_write_note": {"content": "other\n"},
    "vault_edit_note": {"old_text": "typed", "new_text": "other"},
    "vault_delete": {"confirm": True},
}


def trash(root):
    return {path: text for path, text in contents(root).items() if path.startswith(".trash/")}


def commits(root):
    return int(git(root, "rev-list", "--count", "HEAD"))


@pytest.mark.parametrize("tool", REMOVALS)
@pytest.mark.parametrize("state", ["edited", "untracked", "ignored", "no git"])
def test_text_that_git_does_not_hold_goes_to_the_trash_and_is_never_committed(tmp_path, tool, state):
    root = make(tmp_path / "v", {"edited": {"n.md": "old\n"}, "ignored": {".gitignore": "n.md"}}.get(state, {}))
    if state != "no git":
        repository(root)
    with opened(root, {"n.md": b"old\r\ntyped caf\xe9\r\n"}) as client:
        client.call(tool, path="n.md", preview=True, **REMOVALS[tool])
        assert trash(root) == {}
        answer = client.call(tool, path="n.md", **REMOVALS[tool])
    [(path, text)] = trash(root).items()
    assert text == "old\r\ntyped caf\udce9\r\n"
    assert path in answer
    assert state == "no git" or ".trash" not in git(root, "log", "--name-only") + git(root, "ls-files")


def test_a_copy_never_replaces_an_earlier_one(tmp_path):
    with opened(tmp_path / "v", {"n.md": "one", COPY: "earlier"}) as client:
        client.call("vault_edit_note", path="n.md", old_text="one", new_text="two")
        client.call("vault_edit_note", path="n.md", old_text="two", new_text="three")
    assert trash(tmp_path / "v") == {COPY: "earlier", f"{COPY[:-3]} (2).md": "one", f"{COPY[:-3]} (3).md": "two"}


def test_adding_text_or_removing_committed_text_needs_no_copy(tmp_path):
    root = repository(make(tmp_path / "v", {"n.md": "old\n"}))
    with opened(root, {"n.md": "old\ntyped\n", "new.md": "typed"}) as client:
        client.call("vault_edit_note", path="n.md", old_text="old", new_text="other")
        client.call("vault_edit_note", path="new.md", old_text="typed", new_text="typed\nmore")
    assert trash(root) == {}


def test_a_write_that_can_make_no_copy_changes_nothing(tmp_path):
    files = {"n.md": "typed", ".trash": "not a folder"}
    with opened(tmp_path / "v", files) as client:
        assert ".trash" in client.refusal("vault_write_note", path="n.md", content="other")
    assert contents(tmp_path / "v") == files


@posix_only
def test_the_copy_of_a_private_note_with_a_long_name_is_private(tmp_path):
    name = "字" * 84 + ".md"
    root = make(tmp_path / "v", {name: "typed"})
    (root / name).chmod(0o600)
    with opened(root) as client:
        client.call("vault_write_note", path=name, content="other")
    assert [(root / path).stat().st_mode & 0o777 for path in trash(root)] == [0o600]


@pytest.mark.parametrize("command", ["rebase", "merge", "cherry-pick", "checkout"])
def test_nothing_is_committed_in_the_middle_of_something_else(tmp_path, command):
    top = repository(make(tmp_path / "top", {"v/a.md": "start"}))
    git(top, "checkout", "-qb", "theirs")
    git(make(top, {"v/a.md": "theirs"}), "commit", "-qam", "Theirs")
    git(top, "checkout", "-qb", "ours", "HEAD^")
    git(make(top, {"v/a.md": "ours"}), "commit", "-qam", "Ours")
    subprocess.run(["git", command, "theirs^0"], cwd=top, capture_output=True)
    before = commits(top)
    with opened(top / "v") as client:
        answer = client.call("vault_write_note", path="n.md", content="kept")
    assert "Commit: no" in answer
    assert ("detached HEAD" if command == "checkout" else f"git {command} is in progress") in answer
    assert commits(top) == before
    if command != "checkout":
        git(top, command, "--abort")
    assert contents(top)["v/n.md"].endswith("kept")


def test_a_linking_note_in_a_submodule_is_mended_and_the_rest_is_committed(tmp_path):
    inner = repository(make(tmp_path / "inner", {"s.md": "[[n]]"}))
    root = repository(make(tmp_path / "v", {"n.md": "text", "a.md": "[[n]]"}))
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", inner, "team")
    git(root, "commit", "-qm", "Add the team's notes")
    with opened(root) as client:
        answer = client.call("vault_move", **{"from": "n.md", "to": "m.md"})
    assert "Commit: yes" in answer
    assert "another repository: team/s.md" in answer
    assert contents(root)["team/s.md"] == git(root, "show", "HEAD:a.md") == "[[m]]"
    assert git(root, "status", "--porcelain") == " M team\n"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("vault_write_note", {"path": "n.md", "content": TOKEN}),
        ("vault_write_note", {"path": "n.md", "content": "x", "frontmatter": {"key": TOKEN}}),
        ("vault_edit_note", {"path": SOUP, "old_text": "vinte", "new_text": TOKEN}),
        ("vault_learn", LESSON | {"insight": f"Use {TOKEN}."}),
        ("vault_move", {"from": "typed.md", "to": "n.md"}),
        ("vault_edit_note", {"path": "typed.md", "old_text": "one", "new_text": "two"}),
    ],
)
def test_a_token_is_written_but_not_committed(tmp_path, tool, arguments):
    root = repository(make(tmp_path / "v", NUMBERED))
    is_the_users = "typed.md" in arguments.values()
    with opened(root, {"typed.md": f"one\n{TOKEN}\n"} if is_the_users else {}) as client:
        answer = client.call(tool, **arguments)
    assert "Commit: no" in answer
    assert ("text by the user" if is_the_users else "Warning: there seems to be a token") in answer
    assert any(TOKEN in text for text in contents(root).values())
    assert (commits(root), git(root, "diff", "--cached")) == (1, "")


def test_a_token_that_the_user_committed_stops_nothing(tmp_path):
    with opened(repository(make(tmp_path / "v", {"n.md": f"one\n{TOKEN}\n"}))) as client:
        assert "Commit: yes" in client.call("vault_edit_note", path="n.md", old_text="one", new_text="two")
        assert "Commit: yes" in client.call("vault_move", **{"from": "n.md", "to": "m.md"})


def test_an_edit_and_a_relink_keep_extended_attributes(tmp_path):
    root = make(tmp_path / "v", {"n.md": "one", "a.md": "[[n]]"})
    try:
        for name in ("n.md", "a.md"):
            os.setxattr(root / name, "user.xdg.tags", b"red")
    except (AttributeError, OSError):
        pytest.skip("Python sets no extended attributes here")
    with opened(root) as client:
        client.call("vault_edit_note", path="n.md", old_text="one", new_text="two")
        client.call("vault_move", **{"from": "n.md", "to": "m.md"})
    assert [os.getxattr(root / name, "user.xdg.tags") for name in ("m.md", "a.md")] == [b"red", b"red"]


@pytest.mark.skipif(sys.platform not in ("darwin", "win32"), reason="no creation time can be set here")
@pytest.mark.skipif(IS_WINE, reason="needs SetFileTime to set a creation time, which Wine accepts and ignores")
def test_an_edit_keeps_the_creation_time(tmp_path):
    def created():
        status = (tmp_path / "v/n.md").stat()
        return getattr(status, "st_birthtime", status.st_ctime)

    with opened(tmp_path / "v", {"n.md": "one"}) as client:
        before = created()
        client.call("vault_edit_note", path="n.md", old_text="one", new_text="two")
    assert created() == pytest.approx(before, abs=1e-4, rel=0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("most_compared", [20, 3000])
def test_git_can_apply_the_diff_of_a_long_text(tmp_path, monkeypatch, most_compared, seed):
    monkeypatch.setattr(diffing, "_MOST_LINES_COMPARED", most_compared)
    chance = random.Random(seed)
    old = [f"{chance.randrange(30)}\n" for _ in range(400)]
    new = list(old)
    for _ in range(12):
        at = chance.randrange(len(new))
        new[at : at + chance.choice([0, 1, 25])] = [f"new {at}\n"] * chance.choice([0, 1, 25])
    with opened(tmp_path / "v", {"n.md": "".join(old)}) as client:
        answer = client.call("vault_edit_note", path="n.md", old_text="".join(old), new_text="".join(new), preview=True)
    make(tmp_path, {"patch": answer[answer.index("--- a/") :] + "\n"})
    git(tmp_path / "v", "apply", "--unidiff-zero", tmp_path / "patch")
    assert contents(tmp_path / "v") == {"n.md": "".join(new)}


def lines_of(texts):
    """A link counts as the same whatever it is spelled like, since a move only mends it."""
    return {line for text in texts for line in re.sub(r"\[\[.*?\]\]", "[[]]", text).splitlines() if line.strip()}


def possible_calls(chance, notes, fresh):
    path = chance.choice(sorted(notes))
    line = chance.choice([line for line in notes[path].splitlines() if line.strip()] or ["none"])
    elsewhere = f"{chance.choice(['', '02-wiki/cozinha/', '02-wiki/horta/'])}{fresh}.md"
    return [
        ("vault_write_note", {"path": chance.choice([path, elsewhere]), "content": f"{fresh} [[sopa]]\n"}),
        ("vault_edit_note", {"path": path, "old_text": line, "new_text": fresh}),
        ("vault_edit_note", {"path": path, "append": fresh}),
        ("vault_edit_note", {"path": path, "properties": {"status": chance.choice([fresh, None])}}),
        ("vault_learn", LESSON | {"titulo": chance.choice(["Calda", fresh]), "insight": f"About {fresh}."}),
        ("vault_move", {"from": path, "to": elsewhere}),
        ("vault_delete", {"path": path, "confirm": True}),
    ]


@pytest.mark.parametrize("with_git", [True, False])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_every_line_that_a_call_removes_is_in_git_or_in_the_trash(tmp_path, seed, with_git):
    chance, root = random.Random(seed), make(tmp_path / "v", NUMBERED | {".gitignore": "private.md"})
    if with_git:
        repository(root)

    def notes():
        return {path: text for path, text in contents(root).items() if path.endswith(".md") and path[0] not in "._"}

    removals, worked, kinds = 0, set(), chance.sample([*range(7)] * 6, 42)
    with opened(root) as client:
        for number in range(42):
            now = notes()
            for path in chance.sample([*sorted(now), "private.md", f"typed{number}.md"], 3):
                edited = now.get(path, "").replace(
                    "\n---\n", f"\nstatus: s{number}\n---\n", "status:" not in now.get(path, "")
                )
                make(root, {path: f"{edited}\nTyped {chance.random()}\n"})
            before, earlier = notes(), trash(root)
            tool, arguments = possible_calls(chance, before, f"word{number}")[kinds.pop()]
            if client.result(tool, **arguments).is_error:
                assert (notes(), trash(root)) == (before, earlier)
            else:
                worked.add((tool, *arguments))
            assert earlier.items() <= trash(root).items()
            if removed := lines_of(before.values()) - lines_of(notes().values()):
                history = git(root, "log", "-p", "--format=", "--output-indicator-new= ") if with_git else ""
                assert removed <= lines_of([*trash(root).values(), re.sub(r"(?m)^ ", "", history)]), (tool, arguments)
                removals += 1
    assert removals >= 5
    assert len(worked) == 7  # every kind of call
    assert not with_git or ".trash" not in git(root, "log", "--name-only", "--format=")
