"""Facts that cite files, through a real server in a real repository."""

import json

import pytest
from support import exported, git, over_stdio, repository, run, snapshot

NODE = "Node 20 is pinned in .nvmrc."


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop" / "billing").mkdir(parents=True)
    (tmp_path / "shop" / ".nvmrc").write_text("20\n")
    (tmp_path / "shop" / "billing" / "tax.py").write_text("VAT_RATE = 23\nhidden_word = 1\n")
    return repository(tmp_path / "shop")


def stale(client, **options):
    return {fact["id"]: fact.get("stale") for fact in client.call("list_recent", **options)["results"]}


def shell(folder, *words):
    return run(*words, "--project", "auto", cwd=folder).out


def test_a_fact_goes_stale_wherever_it_is_served_and_a_repeat_confirms_it(shop, db):
    with over_stdio("--project", "auto", cwd=shop / "billing") as client:
        client.call("remember", text=NODE)
        client.call("remember", text="VAT_RATE is 23.", files=[str(shop / "billing" / "tax.py"), "docs/*.md"])
        assert [fact["data"]["files"] for fact in client.call("list_recent")["results"]] == [
            ["billing/tax.py", "docs/*.md"],
            [".nvmrc"],
        ]
        (shop / "billing" / "tax.py").write_text("other = 2\n\nVAT_RATE=23\n")
        assert stale(client) == {1: None, 2: None}

        git(shop, "checkout", "-qb", "next")
        (shop / ".nvmrc").write_text("22\n")
        (shop / "billing" / "tax.py").unlink()
        git(shop, "commit", "-qam", "Change")
        before = snapshot(db.parent)
        assert stale(client) == {1: "changed", 2: "missing"}
        reply = client.call("search", query="node version")
        assert reply["results"][0]["stale"] == "changed" and "keep_history" in reply["hint"]
        assert json.loads(run("show", 1, "--json", cwd=shop).out)["fact"]["stale"] == "changed"
        assert "stale: missing" in shell(shop, "search", "VAT_RATE") and "[stale: changed]" in shell(shop, "brief")
        assert "[stale: changed]" in run("hook", "prompt", stdin=b'{"prompt": "pinned Node nvmrc"}', cwd=shop).out
        assert snapshot(db.parent) == before and b"hidden_word" not in before["memory.db"]

        git(shop, "checkout", "-q", "-")
        assert stale(client) == {1: None, 2: None}
        git(shop, "checkout", "-q", "next")
        assert client.call("remember", text="VAT_RATE is 23.")["updated"] is True
        client.call("remember", text="Node 22 now.", supersedes=1)
        assert stale(client) == {2: None, 3: None}
        (shop / ".nvmrc").write_text("24\n")
        assert stale(client) == {2: None, 3: "changed"}
        for path in ("../secret", "/etc/passwd"):
            assert client.refusal("remember", text="x", files=[path]).startswith("[invalid_path]")


def test_each_worktree_checks_its_own_files_and_elsewhere_nothing_is_claimed(shop, tmp_path):
    shell(shop, "remember", NODE)
    git(shop, "worktree", "add", "-q", tmp_path / "side")
    (tmp_path / "side" / ".nvmrc").write_text("22\n")
    assert "stale: changed" in shell(tmp_path / "side", "list")
    other = repository(tmp_path / "other")
    for folder in (shop, other, tmp_path):
        listing = run("list", "--project", "shop", cwd=folder).out
        assert NODE in listing and "stale" not in listing


def test_a_project_set_by_name_is_checked_only_in_the_repository_where_it_was_saved(shop, tmp_path):
    run("remember", NODE, cwd=shop, MINI_TARS_PROJECT="work")
    (shop / ".nvmrc").unlink()
    assert "stale: missing" in run("list", cwd=shop, MINI_TARS_PROJECT="work").out
    assert "stale" not in run("list", cwd=repository(tmp_path / "other"), MINI_TARS_PROJECT="work").out


def test_mending_a_typo_confirms_nothing_and_what_was_seen_survives_an_export(shop, tmp_path):
    shell(shop, "remember", "Node 20 is pined in .nvmrc.")
    (shop / ".nvmrc").write_text("22\n")
    assert "stale: changed" in run("edit", 1, "--text", NODE, cwd=shop).out
    run("import", "-", "--db", tmp_path / "b.db", stdin=run("export", "-").stdout)
    assert exported("--db", tmp_path / "b.db") == exported()
    assert "stale: changed" in shell(shop, "list", "--db", tmp_path / "b.db")
    assert "stale" not in run("edit", 1, "--text", NODE.replace("20", "22"), cwd=shop).out
