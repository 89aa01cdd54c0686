"""Unrelated repositories never share a memory, and a repository never loses its own."""

import json
import re
import shlex
import shutil

import pytest
from support import FIXTURES, clone, exported, git, hook, needs, over_stdio, refused, repository, run


def texts_in(folder):
    return sorted(each["data"]["text"] for each in json.loads(run("list", "--json", cwd=folder).out)["results"])


def briefed_in(folder):
    return re.findall(r'(?m)^#\d+ "(.*)"', run("brief", cwd=folder).out)


def commit(folder):
    git(folder, "commit", "-q", "--allow-empty", "-m", f"Work in {folder}")


def made(kind, folder):
    if kind == "plain":
        folder.mkdir(parents=True)
        return folder
    return clone(folder, f"git@example.com:{folder.parent.name}/api") if kind == "remote" else repository(folder)


@pytest.mark.slow
def test_the_shell_and_a_plain_server_use_the_repositorys_project(tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    run("remember", "We use pnpm.", "--avoid", "npm install", cwd=shop)
    with over_stdio(cwd=blog) as client:
        client.call("remember", text="Posts are Markdown.")
        assert client.texts("list_recent") == ["Posts are Markdown."]
    assert [fact["project"] for fact in exported()["facts"]] == ["shop", "blog"]
    assert len(json.loads(run("export", "-", cwd=shop).out)["facts"]) == 2
    command = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "npm install"}}
    assert hook(command | {"session_id": "s", "cwd": str(blog)}) is None
    assert hook(command | {"session_id": "s", "cwd": str(shop)})


def test_outside_git_a_folder_gives_only_a_project_that_exists(tmp_path):
    notes = made("plain", tmp_path / "notes")
    run("remember", "Everywhere.", cwd=notes)
    run("remember", "Named.", "--project", "notes")
    run("remember", "Here.", cwd=notes)
    assert [fact["project"] for fact in exported()["facts"]] == [None, "notes", "notes"]


def test_another_programs_memories_go_to_the_repository(tmp_path):
    memory = tmp_path / "home/.claude/projects/shop/memory"
    memory.mkdir(parents=True)
    (memory / "deploys.md").write_text("Deploys are on Fridays.\n")
    shop = repository(tmp_path / "shop")
    run("import", memory, cwd=shop)
    run("import", FIXTURES / "server-memory.jsonl", cwd=shop)
    assert {fact["project"] for fact in exported()["facts"]} == {"shop"}
    assert texts_in(repository(tmp_path / "other" / "shop")) == []


@pytest.mark.parametrize("second", ["remote", "local", "plain"])
@pytest.mark.parametrize("first", ["remote", "local", "plain"])
def test_namesakes_have_one_memory_each_also_once_they_gain_remotes(tmp_path, first, second):
    folders = [made(kind, tmp_path / owner / "api") for kind, owner in ((first, "acme"), (second, "birch"))]
    for folder in folders:
        run("remember", f"Of {folder.parent.name}.", "--project", "auto", cwd=folder)
    assert list(map(briefed_in, folders)) == [["Of acme."], ["Of birch."]]
    for folder in folders:
        git(repository(folder), "config", "remote.origin.url", f"git@example.org:new-{folder.parent.name}/api")
    assert list(map(briefed_in, folders)) == [["Of acme."], ["Of birch."]]


@pytest.mark.parametrize("has_own_template", [False, True])
@pytest.mark.parametrize("kind", ["remote", "local"])
def test_the_memory_follows_a_move_and_a_new_owner_and_not_the_old_path(tmp_path, monkeypatch, kind, has_own_template):
    if has_own_template:
        monkeypatch.setenv("GIT_TEMPLATE_DIR", str(tmp_path / "home"))
    old = made(kind, tmp_path / "acme" / "api")
    run("remember", "Ours.", cwd=old)
    new = old.rename(tmp_path / "api2")
    git(new, "config", "remote.origin.url", "git@example.com:birch/other")
    assert texts_in(repository(old)) == []
    assert texts_in(new) == ["Ours."]
    assert texts_in(clone(tmp_path / "again", "git@example.com:birch/other")) == ["Ours."]


@pytest.mark.slow
def test_a_running_server_keeps_its_project_when_its_folder_moves(tmp_path):
    shop = repository(tmp_path / "shop")
    with over_stdio(cwd=shop) as client:
        client.call("remember", text="Before.")
        moved = shop.rename(tmp_path / "moved")
        assert texts_in(moved) == ["Before."]
        client.call("remember", text="After.")
    assert texts_in(moved) == ["After.", "Before."]


def test_a_copy_on_a_new_machine_is_known_by_its_name_and_history(tmp_path):
    old = repository(tmp_path / "old" / "shop")
    commit(old)
    run("remember", "Ours.", cwd=old)
    new = shutil.copytree(old, tmp_path / "new" / "shop", copy_function=shutil.copyfile)
    assert texts_in(new) == []
    old.rename(tmp_path / "out of reach")
    run("import", "-", "--db", tmp_path / "new.db", stdin=run("export", "-").stdout)
    assert "Ours." in run("list", "--db", tmp_path / "new.db", cwd=new).out


@pytest.mark.parametrize("leaving", ["removed", "changed later"])
def test_a_template_joins_nothing(tmp_path, leaving):
    template = repository(tmp_path / "template")
    one, other = tmp_path / "one" / "api", tmp_path / "other" / "api"
    git(tmp_path, "clone", "-q", template, one)
    if leaving == "removed":
        git(one, "remote", "remove", "origin")
    run("remember", "The first's.", cwd=one)
    if leaving == "changed later":
        git(one, "remote", "set-url", "origin", "git@example.com:acme/api")
        assert texts_in(one) == ["The first's."]
    one.rename(tmp_path / "away")
    git(tmp_path, "clone", "-q", template, other)
    assert texts_in(other) == []


def test_a_project_that_is_tied_to_nothing_goes_to_the_first_repository_that_uses_it(tmp_path):
    run("remember", "From before.", "--project", "api")
    first, second = (repository(tmp_path / owner / "api") for owner in ("acme", "birch"))
    assert texts_in(first) == ["From before."]
    assert texts_in(second) == []


@pytest.mark.parametrize("has_facts", [False, True])
def test_in_doubt_they_are_kept_apart_and_the_printed_command_joins_them(tmp_path, has_facts):
    first, second = (repository(tmp_path / owner / "api") for owner in ("acme", "birch"))
    run("remember", "First.", cwd=first)
    assert "projects rename birch/api api" in run("brief", cwd=second).out
    said = run("remember", "Second.", cwd=second) if has_facts else run("list", cwd=second)
    run(*shlex.split(said.err.partition(": mini-tars ")[2].splitlines()[0]), cwd=second)
    assert texts_in(first) == texts_in(second) == ["First.", "Second."][: 1 + has_facts]


@pytest.mark.slow
def test_a_repository_that_git_distrusts_is_refused_with_the_remedy(tmp_path, monkeypatch):
    needs("git")
    shop = repository(tmp_path / "shop")
    git(shop, "config", "mini-tars.project", "pinned")
    run("remember", "One.", cwd=shop)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in refused("repository_refused", "remember", "Two.", cwd=shop)
    assert "safe.directory" in run("doctor", cwd=shop, status=1).out
    run("remember", "Named.", "--project", "pinned", cwd=shop)
    with over_stdio(cwd=shop) as client:
        assert "safe.directory" in client.refusal("remember", text="Two.")
        git(tmp_path, "config", "--global", "safe.directory", shop.as_posix())
        client.call("remember", text="Two.")
    assert {fact["project"] for fact in exported()["facts"]} == {"pinned"}


@pytest.mark.slow
def test_an_id_of_another_project_is_refused_unless_that_is_named(tmp_path):
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    for text in ("One.", "Two.", "Three."):
        run("remember", text, cwd=shop)
    run("remember", "Everywhere.", "--project", "*")
    before = exported()
    refused("other_project", "forget", 1, cwd=blog)
    refused("other_project", "remember", "New.", "--supersedes", 1, cwd=blog)
    with over_stdio(cwd=blog) as client:
        for tool, arguments in (
            ("forget", {"id": 1}),
            ("forget", {"id": 1, "keep_history": True}),
            ("forget", {"id": 1, "project": "*"}),
            ("remember", {"text": "New.", "supersedes": 1}),
            ("remember", {"text": "New.", "supersedes": 1, "project": "blog"}),
            ("remember", {"text": "#1", "keywords": ["word"]}),
        ):
            assert client.refusal(tool, **arguments).startswith("[other_project]")
        assert exported() == before
        client.call("forget", id=1, project="Shop")
        client.call("remember", text="New.", supersedes=2, project="shop")
        client.call("forget", id=4)
    run("forget", 3, "--project", "shop", cwd=blog)
    assert texts_in(shop) == ["New."]


def test_review_offers_to_move_the_facts_of_no_project_that_belong_here(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / ".nvmrc").write_text("20\n")
    shop, blog = repository(tmp_path / "shop"), repository(tmp_path / "blog")
    run("remember", "Node 20 is pinned in .nvmrc.")
    run("remember", "We use pnpm.", "--avoid", "npm install")
    run("remember", "Answer briefly.")
    assert len(texts_in(blog)) == 3
    items = json.loads(run("review", "--json", cwd=shop).out)["items"]
    assert [(item["reason"], item["facts"][0]["id"]) for item in items] == [("no_project", 2), ("no_project", 1)]
    for item in items:
        run(*shlex.split(item["commands"][0])[1:], cwd=shop)
    assert texts_in(blog) == ["Answer briefly."] and len(texts_in(shop)) == 3


def test_a_clone_of_a_template_is_on_its_own_once_it_has_its_own_remote(tmp_path):
    starter, shop = (clone(tmp_path / name, "git@example.com:me/starter.git") for name in ("starter", "shop"))
    run("remember", "The starter uses pnpm.", cwd=starter)
    assert texts_in(shop) == ["The starter uses pnpm."]
    git(shop, "remote", "set-url", "origin", "git@example.com:me/shop.git")
    assert "projects rename" in run("list", cwd=shop).err
    run("remember", "The shop uses yarn.", cwd=shop)
    assert (texts_in(starter), texts_in(shop)) == (["The starter uses pnpm."], ["The shop uses yarn."])
