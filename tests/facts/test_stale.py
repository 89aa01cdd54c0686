"""Facts that cite files, through a real server in a real repository."""

import json
import shlex

import pytest
from support import exported, git, hook, over_stdio, repository, run, snapshot, told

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


@pytest.mark.slow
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
        assert "stale: billing/tax.py is gone" in shell(
            shop, "search", "VAT_RATE"
        ) and "[stale: billing/tax.py is gone]" in shell(shop, "brief")
        assert 'stale: .nvmrc no longer has "20"' in told("UserPromptSubmit", prompt="pinned Node nvmrc", cwd=str(shop))
        assert snapshot(db.parent) == before and b"hidden_word" not in before["memory.db"]

        git(shop, "checkout", "-q", "-")
        assert stale(client) == {1: None, 2: None}
        git(shop, "checkout", "-q", "next")
        assert "`files`" in client.call("remember", text="VAT_RATE is 23.")["hint"] and stale(client)[2] == "missing"
        client.call("remember", text="VAT_RATE is 23.", files=["billing"])
        assert client.call("search", query="#2")["results"][0]["data"]["files"] == ["docs/*.md", "billing"]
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
    assert "stale: .nvmrc no longer" in shell(tmp_path / "side", "list")
    other = repository(tmp_path / "other")
    for folder in (shop, other, tmp_path):
        listing = run("list", "--project", "shop", cwd=folder).out
        assert NODE in listing and "stale" not in listing


def test_a_project_set_by_name_is_checked_only_in_the_repository_where_it_was_saved(shop, tmp_path):
    run("remember", NODE, cwd=shop, MINI_TARS_PROJECT="work")
    (shop / ".nvmrc").unlink()
    assert " is gone" in run("list", cwd=shop, MINI_TARS_PROJECT="work").out
    assert "stale" not in run("list", cwd=repository(tmp_path / "other"), MINI_TARS_PROJECT="work").out


def test_mending_a_typo_confirms_nothing_and_what_was_seen_survives_an_export(shop, tmp_path):
    shell(shop, "remember", "Node 20 is pined in .nvmrc.")
    (shop / ".nvmrc").write_text("22\n")
    assert "stale: .nvmrc no longer" in run("edit", 1, "--text", NODE, cwd=shop).out
    run("import", "-", "--db", tmp_path / "b.db", stdin=run("export", "-").stdout)
    assert exported("--db", tmp_path / "b.db") == exported()
    assert "stale: .nvmrc no longer" in shell(shop, "list", "--db", tmp_path / "b.db")
    assert "stale" not in run("edit", 1, "--text", NODE.replace("20", "22"), cwd=shop).out


def data_of(fact_id, folder):
    shown = json.loads(run("show", fact_id, "--json", cwd=folder).out)["fact"]
    return shown["data"] | {key: value for key, value in shown.items() if key != "data"}


def reviewed(folder):
    return json.loads(shell(folder, "review", "--json"))["items"]


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "--short", "HEAD").strip()


def test_a_flag_says_which_words_a_file_lost_and_a_review_in_which_commit(shop):
    shell(shop, "remember", NODE)
    (shop / ".nvmrc").write_text("22\n")
    assert (
        data_of(1, shop)["evidence"]
        == reviewed(shop)[0]["facts"][0]["data"]["evidence"]
        == [{"path": ".nvmrc", "lost": ["20"]}]
    )
    removal = commit(shop)
    (shop / ".nvmrc").write_text("22\n# not 2020\n")
    commit(shop)
    assert f'stale: .nvmrc no longer has "20", since commit {removal}' in shell(shop, "review")


@pytest.mark.parametrize(
    ("text", "before", "after", "encoding", "lost"),
    [
        ("It raises McpError.", "raise McpError", "raise MCPError", "utf-8", ["McpError"]),
        ("It sets MAX_SIZE.", "max_size = 1", "Max_Size = 1", "utf-8", None),
        ("The PORT is 80.", "PORT = 80", "PORT = 81", "utf-16", ["80"]),
    ],
)
def test_an_identifiers_case_counts_in_any_encoding(shop, text, before, after, encoding, lost):
    (shop / "a.py").write_text(before, encoding)
    shell(shop, "remember", text, "--files", "a.py")
    assert "evidence" not in data_of(1, shop)
    (shop / "a.py").write_text(after, encoding)
    assert data_of(1, shop).get("evidence") == (lost and [{"path": "a.py", "lost": lost}])


def test_a_moved_file_is_followed_commit_by_commit_and_while_staged(shop, db, tmp_path):
    (shop / "billing/tax.py").write_text("VAT_RATE = 23\n" + "the first version\n" * 30)
    commit(shop)
    shell(shop, "remember", "VAT_RATE is 23 in billing/tax.py.")
    shell(shop, "remember", "Invoices are Ana's.", "--files", "billing")
    before, start = snapshot(db.parent), git(shop, "rev-parse", "HEAD").strip()
    git(shop, "mv", "billing", "money")
    commit(shop)
    (shop / "money/tax.py").write_text("VAT_RATE = 23\n" + "all else is new\n" * 30)
    commit(shop)
    assert data_of(2, shop)["evidence"] == [{"path": "billing", "moved_to": "money"}]
    git(shop, "mv", "money/tax.py", "money/são vat.py")
    assert data_of(1, shop)["evidence"] == [{"path": "billing/tax.py", "moved_to": "money/são vat.py"}]
    assert "stale" not in data_of(1, shop)
    read = {"hook_event_name": "PostToolUse", "cwd": str(shop), "tool_name": "Read"}
    answer = hook(read | {"tool_input": {"file_path": "money/são vat.py"}})["hookSpecificOutput"]["additionalContext"]
    assert '[moved to "money/são vat.py"]' in answer and snapshot(db.parent) == before
    commit(shop)

    git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), "shallow/shop")
    assert "stale" not in data_of(1, tmp_path / "shallow/shop")  # which cannot tell a move from a deletion
    git(shop, "checkout", "-q", "--detach", start)
    (shop / "billing/tax.py").unlink()  # where no commit has moved it
    assert data_of(1, shop)["evidence"] == [{"path": "billing/tax.py", "missing": True}]
    git(shop, "checkout", "-qf", "-")

    (shop / "money/são vat.py").write_text("VAT_RATE = 6")
    assert data_of(1, shop)["evidence"] == [{"path": "billing/tax.py", "lost": ["23"], "moved_to": "money/são vat.py"}]
    git(shop, "checkout", "-q", ".")
    [command] = next(item["commands"] for item in reviewed(shop) if item["facts"][0]["id"] == 1)
    run(*shlex.split(command)[1:], cwd=shop)
    assert data_of(1, shop)["files"] == ["money/são vat.py"] and "evidence" not in data_of(1, shop)
    assert [item["facts"][0]["id"] for item in reviewed(shop)] == [2]


@pytest.mark.parametrize("order", ["together", "move first", "move last"])
def test_a_deleted_folder_has_not_moved_to_where_one_of_its_files_went(shop, order):
    for name in ("a", "b"):
        (shop / "billing" / name).write_text(name)
    commit(shop)
    shell(shop, "remember", "This folder is frozen.", "--files", "billing")
    (shop / "src").mkdir()
    steps = [("mv", "billing/tax.py", "src"), ("rm", "billing/a", "billing/b")]
    for step in reversed(steps) if order == "move last" else steps:
        git(shop, *step)
        if order != "together":
            commit(shop)
    git(shop, "clean", "-qfd")  # `git mv` leaves an empty folder
    assert data_of(1, shop)["evidence"] == [{"path": "billing", "missing": True}]


@pytest.mark.slow
def test_a_correction_that_is_ahead_of_its_file_says_how_to_have_it_watched(shop):
    with over_stdio("--project", "auto", cwd=shop) as client:
        client.call("remember", text=NODE)
        assert "repeat the fact" in client.call("remember", text=NODE.replace("20", "22"), supersedes=1)["hint"]
        (shop / ".nvmrc").write_text("22\n")
        client.call("remember", text=NODE.replace("20", "22"))
        (shop / ".nvmrc").write_text("24\n")
        assert stale(client) == {2: "changed"}
        assert "hint" not in client.call("remember", text=NODE.replace("20", "24"), supersedes=2)


def test_an_old_rename_does_not_explain_a_later_deletion(shop):
    git(shop, "mv", ".nvmrc", "old-nvmrc")
    commit(shop)
    (shop / ".nvmrc").write_text("v20.11\n")
    commit(shop)
    shell(shop, "remember", NODE)
    for _ in range(2):
        (shop / ".nvmrc").unlink(missing_ok=True)
        assert data_of(1, shop)["stale"] == "missing"
        git(shop, "commit", "-qam", "Change", "--allow-empty")


@pytest.mark.slow
def test_a_fact_from_an_unmerged_branch_is_labelled_and_never_hidden(shop, tmp_path):
    shell(shop, "remember", NODE)
    git(shop, "worktree", "add", "-q", "-b", "node-22", side := tmp_path / "side")
    (side / ".nvmrc").write_text("22\n")
    commit(side)
    shell(side, "remember", NODE.replace("20", "22"), "--supersedes", 1)
    assert "unmerged" not in data_of(2, side)
    with over_stdio("--project", "auto", cwd=shop) as client:
        reply = client.call("search", query="node")
        [old, result] = reply["results"]
        assert old["id"] == 1 and "superseded_by" not in old
        assert (result["data"]["unmerged"], result["corrects"]) == ("node-22", [1])
        assert "#1" in reply["hint"] and "keep_history" not in reply["hint"]
        assert "[unmerged: node-22, where it corrects #1]" in shell(shop, "brief")
        assert reviewed(shop) == []
        git(shop, "pack-refs", "--all")
        assert len(client.call("search", query="node")["results"]) == 2
        git(shop, "merge", "-q", "node-22")
        [result] = client.call("search", query="node")["results"]
        assert "unmerged" not in result["data"]
    assert [fact.get("branch") for fact in exported()["facts"]] == [None, "node-22"]


@pytest.mark.parametrize("merge", [("merge", "--squash", "vat"), ("cherry-pick", "-n", "HEAD..vat")])
def test_a_branch_whose_changes_were_copied_is_merged(shop, merge):
    tax = shop / "billing" / "tax.py"
    tax.write_text("VAT_RATE = 23\n" + "\n" * 9 + "ROUNDING = 2\n")
    commit(shop)
    git(shop, "checkout", "-qb", "vat")
    for rate in ("24", "25"):
        tax.write_text(f"VAT_RATE = {rate}\n" + "\n" * 9 + "ROUNDING = 2\n")
        commit(shop)
    (shop / "nota fiscal é.txt").write_text("Obrigatória.\n")
    commit(shop)
    shell(shop, "remember", "VAT_RATE is 25 in billing/tax.py.")
    git(shop, "checkout", "-q", "-")
    tax.write_text(tax.read_text().replace("ROUNDING = 2", "ROUNDING = 4"))
    commit(shop)
    assert data_of(1, shop)["unmerged"] == "vat"

    git(shop, *merge)
    commit(shop)
    assert not data_of(1, shop).keys() & {"unmerged", "stale"}
    tax.write_text("VAT_RATE = 26\n")
    commit(shop)
    assert data_of(1, shop)["stale"] == "changed" and "unmerged" not in data_of(1, shop)

    git(shop, "checkout", "-q", "vat")
    (shop / ".nvmrc").write_text("22\n")
    commit(shop)
    git(shop, "checkout", "-q", "-")
    assert "unmerged" not in data_of(1, shop)


@pytest.mark.slow
def test_a_fact_is_relabelled_by_its_id_and_stays_stale(shop):
    with over_stdio("--project", "auto", cwd=shop) as client:
        client.call("remember", text=NODE, keywords=["runtime"], avoid=["nvm use"])
        (shop / ".nvmrc").write_text("22\n")
        assert client.call("remember", text="#1", keywords=["engine"], importance=3, avoid=["n 18"])["updated"]
        [fact] = exported()["facts"]
        assert (fact["text"], fact["keywords"], fact["avoid"]) == (NODE, ["runtime", "engine"], ["n 18"])
        assert stale(client) == {1: "changed"} and fact["meta"]["importance"] == 3
        assert client.refusal("remember", text="#9", keywords=["x"]).startswith("[unknown_id]")
        assert client.refusal("remember", text="#1", supersedes=1).startswith("[invalid_argument]")
        assert "#1" in client.call("remember", text="#1", files=["absent.txt"])["hint"]
        assert data_of(1, shop)["files"] == ["absent.txt"]


def test_at_the_shell_a_path_starts_from_the_working_directory_where_it_exists(shop):
    (shop / "tax.py").touch()
    shell(shop / "billing", "remember", "Three files.", "--files", "tax.py,../tax.py,.nvmrc")
    assert data_of(1, shop)["files"] == ["billing/tax.py", "tax.py", ".nvmrc"]
    assert "not in the repository" in run("remember", "None.", "--files", "no.py", "--project", "auto", cwd=shop).err
