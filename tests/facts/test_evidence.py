"""A stale flag needs evidence: what git ignores, has not checked out or did not answer about is not gone."""

import json
import os
import shutil

import pytest
from support import git, posix_only, repository, run, snapshot

TAX = "VAT_RATE = 23\n" + "".join(f"line {number}\n" for number in range(30))


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "shop"
    for path, text in {"src/Acme.Api/tax.py": TAX, "docs/a.md": "Docs\n", ".gitignore": ".env.local\nbuild/\n"}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    repository(folder)
    git(folder, "remote", "add", "origin", "git@example.com:acme/shop")
    return folder


def cite(folder, path):
    run("remember", f"It matters ({len(path)}).", "--files", path, cwd=folder)


def evidence_in(folder):
    results = json.loads(run("list", "--json", cwd=folder).out)["results"]
    assert results
    return [each for fact in results for each in fact["data"].get("evidence", ())]


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")


def cloned(shop, *options):
    git(shop, "config", "uploadpack.allowFilter", "true")
    git(shop.parent, "clone", "-q", *options, shop.as_uri(), "copy/shop")
    git(shop.parent / "copy/shop", "config", "mini-tars.project", "shop")
    return shop.parent / "copy/shop"


@pytest.mark.parametrize("path", [".env.local", "build", "build/out.js", "build/*.js"])
def test_an_ignored_path_is_not_gone_from_a_new_worktree(shop, path):
    (shop / "build").mkdir()
    for name in (".env.local", "build/out.js"):
        (shop / name).write_text("x\n")
    cite(shop, path)
    git(shop, "worktree", "add", "-q", shop.parent / "new")
    assert evidence_in(shop.parent / "new") == []
    assert json.loads(run("review", "--json", cwd=shop.parent / "new").out)["items"] == []


@pytest.mark.parametrize("path", ["src/Acme.Api/tax.py", "src", "src/**/*.py", "*.py"])
def test_a_path_outside_a_sparse_checkout_is_not_gone(shop, path):
    cite(shop, path)
    git(shop, "sparse-checkout", "set", "docs")
    assert evidence_in(shop) == []


def test_a_file_of_a_submodule_is_gone_only_where_that_is_checked_out(shop, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/core.py").write_text("x\n")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", repository(tmp_path / "lib"), "lib")
    commit(shop)
    cite(shop, "lib/core.py")
    assert evidence_in(cloned(shop)) == []
    (shop / "lib/core.py").unlink()
    assert evidence_in(shop) == [{"path": "lib/core.py", "missing": True}]


@pytest.mark.parametrize(
    ("new", "edit", "expected"),
    [
        ("src/vat.py", "", [{"moved_to": "src/vat.py"}]),
        ("src/tax.py", "more\n", [{"moved_to": "src/tax.py"}]),
        ("src/vat.py", "more\n", []),
        (None, "", [{"missing": True}]),
    ],
)
def test_a_partial_clone_follows_a_rename_as_far_as_it_can_and_fetches_nothing(shop, new, edit, expected):
    cite(shop, "src/Acme.Api/tax.py")
    (shop / "src/Acme.Api/tax.py").unlink()
    if new:
        (shop / new).write_text(TAX + edit)
    commit(shop)
    copy = cloned(shop, "--filter=blob:none")
    objects = snapshot(copy / ".git/objects")
    assert evidence_in(copy) == [{"path": "src/Acme.Api/tax.py"} | each for each in expected]
    assert snapshot(copy / ".git/objects") == objects


@posix_only
def test_git_is_asked_again_after_it_ran_out_of_time(shop, tmp_path, monkeypatch):
    cite(shop, "docs/a.md")
    git(shop, "mv", "docs/a.md", "docs/b.md")
    commit(shop)
    slow = tmp_path / "bin" / "git"
    slow.parent.mkdir()
    slow.write_text(f'#!/bin/sh\ncase "$*" in *" log "*) exec sleep 30;; esac\nexec {shutil.which("git")} "$@"\n')
    slow.chmod(0o755)
    with monkeypatch.context() as patched:
        patched.setenv("PATH", f"{slow.parent}{os.pathsep}{os.environ['PATH']}")
        patched.setattr("mini_tars.common.working_tree.SECONDS", 0.5)
        assert evidence_in(shop) == []
    assert evidence_in(shop) == [{"path": "docs/a.md", "moved_to": "docs/b.md"}]


@pytest.mark.parametrize("how", ["committed", "staged", "plain"])
@pytest.mark.parametrize("inside", ["", "/tax.py", "/**/*.py"])
def test_a_folder_has_moved_however_it_was_moved(shop, how, inside):
    cite(shop, f"src/Acme.Api{inside}")
    (shop / "src/Acme.Api").rename(shop / "src/Api")
    if how == "staged":
        git(shop, "add", "-A")
    if how == "committed":
        commit(shop)
    assert evidence_in(shop) == [{"path": f"src/Acme.Api{inside}", "moved_to": f"src/Api{inside}"}]


def test_a_plain_move_is_known_by_one_new_file_with_its_content_or_its_name(shop):
    cite(shop, "docs/a.md")
    (shop / "docs/a.md").rename(shop / "intro.md")
    assert evidence_in(shop) == [{"path": "docs/a.md", "moved_to": "intro.md"}]
    (shop / "intro.md").unlink()
    (shop / "a.md").write_text("Rewritten\n")
    assert evidence_in(shop) == [{"path": "docs/a.md", "moved_to": "a.md"}]
    (shop / "src/a.md").write_text("Another\n")
    assert evidence_in(shop) == [{"path": "docs/a.md", "missing": True}]
