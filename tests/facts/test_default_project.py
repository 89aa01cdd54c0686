"""The default project, and how `auto` finds it."""

import json
import os
from unittest import mock

import pytest
from support import clone, exported, found, git, over_stdio, refused, repository, run, told

from mini_tars.cli.context import resolved_project
from mini_tars.config import Settings
from mini_tars.service import Service
from mini_tars.store import Store


@pytest.fixture
def in_kiln(db):
    with Store(db) as store:
        service = Service(store, default_project="Kiln")
        for text, project in (("cache here", None), ("cache anywhere", "*"), ("cache there", "glaze")):
            service.remember(text, project=project)
        yield service


@pytest.mark.parametrize(
    ("project", "expected"),
    [
        (None, ["cache anywhere", "cache here"]),
        ("KILN", ["cache anywhere", "cache here"]),
        ("glaze", ["cache there"]),
        ("*", ["cache anywhere", "cache here", "cache there"]),
    ],
)
def test_a_default_project_changes_only_calls_that_name_none_or_itself(in_kiln, project, expected):
    assert sorted(found(in_kiln, "cache", project=project)) == expected
    assert sorted(fact.text for fact in in_kiln.list_recent(project=project)) == expected


def test_a_correction_keeps_its_project_unless_one_is_named(in_kiln):
    in_kiln.remember("still anywhere", supersedes=2)
    in_kiln.remember("still there", supersedes=3, project="glaze")
    in_kiln.remember("now anywhere", supersedes=1, project="*")
    stored = {fact.text: fact.project for fact in in_kiln.list_recent(project="*")}
    assert stored == {"still anywhere": None, "still there": "glaze", "now anywhere": None}


def test_a_correction_is_a_repeat_only_in_the_project_where_it_lands(in_kiln):
    new = in_kiln.remember("cache nowhere")
    assert in_kiln.remember("cache nowhere", supersedes=3, project="glaze") != new
    assert [fact.text for fact in in_kiln.list_recent(project="glaze")] == ["cache nowhere"]
    assert in_kiln.remember("cache nowhere", supersedes=2, project="kiln") == new


def test_an_index_of_one_project_follows_changes_made_in_others(in_kiln):
    assert len(found(in_kiln, "cache")) == 2
    in_kiln.remember("cache moved", supersedes=1, project="glaze")
    assert found(in_kiln, "cache") == ["cache anywhere"]
    in_kiln.forget(4, "glaze")
    assert len(found(in_kiln, "cache")) == 2


@pytest.mark.slow
def test_the_shell_and_the_server_take_it_from_a_flag_or_the_variable(in_kiln):
    def listed(*flags, **variables):
        return [fact["id"] for fact in json.loads(run("list", "--json", *flags, **variables).out)["results"]]

    assert listed("--project", "kiln") == listed(MINI_TARS_PROJECT="kiln") == [2, 1]
    assert listed("--project", "*", MINI_TARS_PROJECT="kiln") == listed() == [3, 2, 1]
    with over_stdio("--project", 'my "app"') as client:
        assert 'The current project is "my \\"app\\""' in client.client.instructions
    assert "MINI_TARS_PROJECT" in refused("invalid_project", "serve", MINI_TARS_PROJECT="p" * 101)


def test_auto_names_the_repository_else_the_folder(tmp_path, monkeypatch):
    def auto(folder):
        folder.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(folder)
        return resolved_project(Settings.read(), "auto")

    main = repository(tmp_path / "Ação app")
    git(main, "worktree", "add", "-q", tmp_path / "feature-x")
    assert auto(main / "src" / "deep") == auto(tmp_path / "feature-x") == "Ação app"
    git(main, "config", "mini-tars.project", "client-app")
    assert auto(main) == auto(tmp_path / "feature-x") == "client-app"
    assert auto(tmp_path / "plain") == "plain"
    assert auto(repository(tmp_path / "home")) is None
    assert auto(tmp_path / "home" / "notes") == "notes"
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(main))
    assert auto(tmp_path / "plain") == "client-app"
    monkeypatch.setenv("PATH", "")
    assert auto(tmp_path / "plain") == "Ação app"


def project_in(folder):
    """Where a fact saved there lands."""
    run("remember", f"Saved in {folder.name}.", "--project", "auto", cwd=folder)
    return exported()["facts"][-1]["project"]


@pytest.mark.slow
def test_a_repository_keeps_its_memory_under_another_name_and_through_a_rename(tmp_path, db):
    shop = clone(tmp_path / "shop", "https://ana:" + "Tr0ub4dor@example.com:8443/Acme/shop.git?token=abc")
    assert project_in(shop) == "shop"
    assert exported()["remotes"] == [["example.com/acme/shop", "shop"]] and b"Tr0ub4dor" not in db.read_bytes()
    assert project_in(shop.rename(tmp_path / "moved")) == "shop"
    other = clone(tmp_path / "copy", "git@example.com:acme/shop")
    with over_stdio("--project", "auto", cwd=other) as client:
        assert len(client.texts("list_recent")) == 2
        run("projects", "rename", "shop", "store")
        assert len(client.texts("list_recent")) == 2
    assert project_in(other) == "store"
    run("import", "-", "--db", tmp_path / "laptop.db", stdin=run("export", "-").stdout)
    assert '"store"' in run("brief", "--db", tmp_path / "laptop.db", cwd=other).out
    git(other, "config", "mini-tars.project", "pinned")
    assert "no facts here" in run("brief", cwd=other).out and "`mini-tars projects`" in run("brief", cwd=other).out


def test_a_name_that_has_facts_keeps_them_unless_it_is_another_remotes(tmp_path, service):
    service.remember("From before.", project="shop-fix")
    assert project_in(clone(tmp_path / "shop", "git@example.com:acme/shop")) == "shop"
    assert project_in(clone(tmp_path / "shop-fix", "git@example.com:acme/shop")) == "shop-fix"
    assert project_in(clone(tmp_path / "api", "git@example.com:acme/api")) == "api"
    assert project_in(clone(tmp_path / "deep" / "shop", "git@example.com:acme/api")) == "api"


def test_a_second_repository_with_one_name_gets_its_own_project(tmp_path, service):
    acme = clone(tmp_path / "acme" / "api", "git@example.com:acme/api")
    birch = clone(tmp_path / "birch" / "api", "https://example.com/birch/api.git")
    assert project_in(acme) == "api"
    assert "Saved in" not in run("brief", cwd=birch).out
    assert project_in(birch) == "birch/api"
    assert '"birch/api"' in run("brief", cwd=birch).out and '"api"' in run("brief", cwd=acme).out
    assert service.projects.shared_names() == {}
    with mock.patch.dict(os.environ, CLAUDE_PROJECT_DIR=str(acme)):
        assert '"api"' in told("SessionStart", cwd=str(birch))


@pytest.mark.parametrize("way", ["another host", "fork", "insteadOf", "local clone"])
def test_a_copy_of_a_repository_shares_its_project(tmp_path, way):
    first = clone(tmp_path / "api", "git@example.com:acme/api")
    assert project_in(first) == "api"
    address = {"fork": "git@example.com:ana/api", "local clone": first}.get(way, "https://example.org/acme/api")
    copy = clone(tmp_path / "copy" / "api", address)
    if way == "fork":
        git(copy, "remote", "add", "upstream", "git@example.com:acme/api")
    if way == "insteadOf":
        git(copy, "config", "url.https://example.net/mirror/.insteadOf", "https://example.org/acme/")
    assert '"api"' in run("brief", cwd=copy).out


def test_repositories_that_already_share_a_project_go_on_doing_so(tmp_path, service):
    acme, birch = (clone(tmp_path / owner / "api", f"git@example.com:{owner}/api") for owner in ("acme", "birch"))
    assert project_in(acme) == "api"
    run("remember", "Shared.", "--project", "auto", "--db", tmp_path / "other.db", cwd=birch)
    run("import", "-", "--merge", stdin=run("export", "-", "--db", tmp_path / "other.db").stdout)
    assert "Shared." in run("brief", cwd=acme).out and "Saved in" in run("brief", cwd=birch).out
    assert service.projects.shared_names() == {"api": ["example.com/acme/api", "example.com/birch/api"]}


@pytest.mark.slow
def test_a_merge_that_splits_a_remotes_facts_gives_the_command_that_joins_them(tmp_path):
    clones = [clone(tmp_path / name, "git@example.com:acme/bookmarks") for name in ("bookmarks", "my bm")]
    project_in(clones[0])
    run("remember", "From the laptop.", "--project", "auto", "--db", tmp_path / "laptop.db", cwd=clones[1])
    theirs = run("export", "-", "--db", tmp_path / "laptop.db").stdout
    assert "mini-tars projects rename 'my bm' bookmarks\n" in run("import", "-", "--merge", stdin=theirs).out
    assert "mini-tars projects rename 'my bm' bookmarks" in run("doctor").out
    run("projects", "rename", "my bm", "bookmarks")
    assert "projects rename" not in run("import", "-", "--merge", stdin=theirs).out
    for folder in clones:
        assert "From the laptop." in (brief := run("brief", cwd=folder).out) and "Saved in" in brief


def test_a_submodule_uses_its_parents_project_until_it_has_facts(tmp_path, service):
    shop = repository(tmp_path / "shop")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", repository(tmp_path / "lib"), "lib")
    assert project_in(shop / "lib") == "shop"
    service.remember("Its own.", project="lib")
    assert '"lib"' in run("brief", cwd=shop / "lib").out


def test_the_shell_says_where_a_fact_went(tmp_path):
    shop = repository(tmp_path / "shop")
    assert '"shop"' in run("remember", "One.", cwd=shop).err
    assert "holds in all" in run("remember", "Two.", cwd=tmp_path).err
    assert "holds in all" in run("remember", "Three.", "--project", "*", cwd=shop).err


@pytest.mark.parametrize("way", ["include", "includeIf", "worktree"])
def test_a_pinned_name_is_whatever_git_says(tmp_path, way):
    shop = repository(tmp_path / "shop")
    (tmp_path / "pin").write_text("[mini-tars]\nproject = pinned\n")
    if way == "worktree":
        git(shop, "config", "extensions.worktreeConfig", "true")
        git(shop, "config", "--worktree", "mini-tars.project", "pinned")
    elif way == "include":
        git(shop, "config", "include.path", tmp_path / "pin")
    else:
        git(shop, "config", "--global", "includeIf.gitdir:shop/.path", tmp_path / "pin")
    assert resolved_project(Settings.read(), "auto", shop) == "pinned"


@pytest.mark.parametrize("address", ["hub:acme/shop", "https://example.com/acme/shop.git ; moved here"])
def test_a_remotes_address_is_whatever_git_says(tmp_path, address):
    shop = repository(tmp_path / "shop")
    with (shop / ".git" / "config").open("a") as config:
        config.write(f'[url "https://example.com/"]\ninsteadOf = hub:\n[remote "origin"]\nurl = {address}\n')
    run("remember", "Port is 80.", "--project", "auto", cwd=shop)
    assert exported()["remotes"] == [["example.com/acme/shop", "shop"]]
