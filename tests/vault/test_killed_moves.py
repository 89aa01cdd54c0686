"""A move that is killed, and the write that comes next."""

import pytest
from dying import mortal
from support import copy_of, git, repository
from vaults import MAP, NUMBERED, SOUP, contents, make, opened

MOVE = {"from": "n.md", "to": "far/m.md"}
BACKLINKS = {f"f{number % 3}/{number}.md": f"{number} [[n]]\n" for number in range(150)}
MOVED = {"far/m.md": "text"} | {path: text.replace("[[n]]", "[[m]]") for path, text in BACKLINKS.items()}


def moving(root, ends):
    code = (
        "from datetime import datetime; from pathlib import Path; from mini_tars.vault.vault import Vault\n"
        f"Vault(Path({str(root)!r}), clock=lambda: datetime(2026, 3, 4, 23, 30)).move(*{list(ends.values())!a})"
    )
    return mortal(code, root.parent)


@pytest.mark.parametrize("with_git", [True, False])
@pytest.mark.slow
def test_a_move_that_is_killed_at_any_step_is_finished_by_the_same_call(tmp_path, with_git):
    # The new name is another note's too, so a link that is mended twice would end up at the wrong one.
    files = NUMBERED | {SOUP: NUMBERED[SOUP] + "[[./pao]]\n", "01-raw/x/y/creme.md": "", "a.md": "[[creme]] [[sopa]]"}
    ends = {"from": SOUP, "to": "02-wiki/horta/creme.md"}
    root, start = tmp_path / "v", make(tmp_path / "start", files)
    if with_git:
        repository(start)

    def notes():
        return {path: text for path, text in contents(root).items() if not path.endswith("233000 (2).md")}

    with moving(root, ends) as run_until, opened(copy_of(start, root)) as client:
        _, steps = run_until(0)
        finished, half_done = notes(), 0
        assert finished["a.md"] == "[[creme]] [[02-wiki/horta/creme]]"
        for step in range(1, steps + 1):
            root.rename(tmp_path / f"run{step}")
            copy_of(start, root)
            assert run_until(step)[0] == 9
            half_done += not (root / SOUP).exists()
            answer = client.call("vault_move", **ends)
            assert answer.startswith("Note moved")
            assert notes() == finished, step
            if with_git:
                assert "Commit: yes" in answer
                assert (git(root, "rev-list", "--count", "HEAD"), git(root, "status", "--short")) == ("2\n", "")
    assert 5 < half_done < steps
    assert "sopa" not in finished[MAP]


@pytest.fixture
def half_moved(tmp_path):
    root = repository(make(tmp_path / "v", BACKLINKS | {"n.md": "text"}))
    with moving(root, MOVE) as run_until:
        assert run_until(320)[0] == 9
    now = contents(root)
    assert "far/m.md" in now
    assert sum(path.endswith(".tmp") for path in now) > 100
    return root


def test_the_same_call_mends_all_of_150_backlinks(half_moved):
    with opened(half_moved) as client:
        assert "Commit: yes" in client.call("vault_move", **MOVE)
        assert client.refusal("vault_move", **MOVE).startswith("[unknown_note]")
    assert (contents(half_moved), git(half_moved, "status", "--short")) == (MOVED, "")


@pytest.mark.slow
def test_any_write_finishes_the_move_and_leaves_alone_what_was_edited_since(half_moved):
    edited = {"f2/98.md": "typed [[n]]"}
    with opened(half_moved, edited) as client:
        answer = client.call("vault_write_note", path="other.md", content="x")
    assert "far/m.md had been interrupted" in answer
    assert "Warning: f2/98.md" in answer
    now = contents(half_moved)
    assert now == MOVED | edited | {"other.md": now["other.md"]}


def test_a_move_that_the_user_took_back_is_not_made_again(half_moved):
    git(half_moved, "checkout", ".")
    (half_moved / "far/m.md").unlink()
    with opened(half_moved) as client:
        assert "interrupted" not in client.call("vault_write_note", path="other.md", content="x")
    assert git(half_moved, "status", "--short") == ""
