"""A commit holds only our own text, and the answer tells truly what was committed."""

import pytest
from support import git, repository
from vaults import NUMBERED, SOUP, contents, make, opened

from mini_tars.vault.writing import applying
from mini_tars.vault.writing.vault_git import VaultGit

NOTES = {"Plan.md": "# Plan\n\n- a\n", "Log.md": "See [[Plan]].\n", "Index.md": "[[Plan]]\n"}
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def root(tmp_path):
    return repository(make(tmp_path / "v", NOTES))


def history(root):
    return git(root, "log", "-p", "--all")


def subjects(root):
    return git(root, "log", "--reverse", "--format=%s").splitlines()[1:]


@pytest.mark.parametrize("is_staged", [False, True])
@pytest.mark.parametrize("path", ["Plan.md", "Untracked.md"])
def test_the_users_draft_is_never_committed(root, client, path, is_staged):
    make(root, {path: "# Plan\n\n- a\n- my draft\n"})
    if is_staged:
        git(root, "add", path)
    for answer in (
        client.call("vault_edit_note", path=path, append="- b"),
        client.call("vault_edit_note", path=path, append="- c"),
        client.call("vault_write_note", path=path, content="- my draft\n- d\n"),
        client.call("vault_move", **{"from": path, "to": "Moved.md"}),
    ):
        assert "Commit: no" in answer and "text by the user" in answer
    assert (subjects(root), contents(root)["Moved.md"]) == ([], "- my draft\n- d\n")


def test_a_move_commits_the_rest_and_names_the_note_that_has_a_draft(root, client):
    make(root, {"Log.md": "See [[Plan]].\nmy draft\n"})
    answer = client.call("vault_move", **{"from": "Plan.md", "to": "Aims.md"})
    assert "Commit: yes" in answer and "Log.md: written but not committed" in answer
    assert "my draft" not in history(root) and git(root, "status", "--short") == " M Log.md\n"
    assert contents(root)["Log.md"] == "See [[Aims]].\nmy draft\n"


@pytest.mark.parametrize("action", ["edit", "delete"])
def test_no_secret_lands_where_git_would_pick_it_up(root, client, action):
    make(root, {"Keys.md": f"The token is {TOKEN}\n"})
    if action == "edit":
        client.call("vault_edit_note", path="Keys.md", old_text=TOKEN, new_text="in the safe")
    else:
        client.call("vault_delete", path="Keys.md")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Everything")
    assert TOKEN not in history(root)
    assert [name.rpartition("/")[0] for name, text in contents(root).items() if TOKEN in text] == [".trash/secrets"]


def test_our_own_text_is_committed_once_its_secret_is_taken_out(root, client):
    assert "Commit: no" in client.call("vault_edit_note", path="Plan.md", append=f"- {TOKEN}")
    assert "Commit: yes" in client.call("vault_edit_note", path="Plan.md", old_text=TOKEN, new_text="b")
    assert git(root, "status", "--short") == "" and TOKEN not in history(root)


@pytest.mark.parametrize("moment", ["before git", "as git starts", "after git"])
def test_the_answer_is_true_when_another_program_overwrites_the_edit(root, client, monkeypatch, moment):
    def overwriting(step, *, first):
        def wrapped(*arguments, **options):
            if first:
                make(root, {"Plan.md": "# Plan\n\n- theirs\n"})
            result = step(*arguments, **options)
            make(root, {"Plan.md": "# Plan\n\n- theirs\n"})
            return result

        return wrapped

    if moment == "before git":
        monkeypatch.setattr(applying, "apply", overwriting(applying.apply, first=False))
    else:
        monkeypatch.setattr(VaultGit, "commit", overwriting(VaultGit.commit, first=moment == "as git starts"))
    answer = client.call("vault_edit_note", path="Plan.md", append="- ours")
    assert ("Commit: yes" in answer) == ("- ours" in history(root)) == (moment == "after git")
    assert "another program changed Plan.md" in answer
    assert "theirs" not in history(root) or moment == "as git starts"


@pytest.mark.parametrize(
    ("beside", "is_committed"), [("app.py", False), ("notes/package.json", False), (".gitignore", True)]
)
def test_a_vault_in_a_code_repository_makes_no_commit_there(tmp_path, beside, is_committed):
    code = repository(make(tmp_path / "shop", {beside: "#\n", "notes/Plan.md": "- a\n"}))
    with opened(code / "notes") as client:
        for item in ("- b", "- c"):
            answer = client.call("vault_edit_note", path="Plan.md", append=item)
            assert ("Commit: yes" if is_committed else "holds other work") in answer
    assert len(subjects(code)) == 2 * is_committed


def test_an_english_vault_gets_english(root, client):
    make(root, {".obsidian/app.json": "{}", "Shop/a.md": ""})
    client.call("vault_edit_note", path="Plan.md", append="- b")
    client.call("vault_move", **{"from": "Plan.md", "to": "Aims.md"})
    client.call("vault_delete", path="Index.md")
    client.call("vault_learn", titulo="Glue", insight="It dries.", contexto="Bench", dominio="Shop")
    expected = ["update Plan", "move Plan.md to Aims.md", "remove Index", "Glue"]
    assert subjects(root) == [f"docs(vault): {subject}" for subject in expected]
    assert contents(root)["2026-03-04.md"] == "## Captures\n\n- 23:30 [[glue]] (learning)\n"


def test_a_numbered_vault_keeps_its_portuguese(tmp_path):
    root = repository(make(tmp_path / "numbered", NUMBERED))
    with opened(root) as client:
        client.call("vault_edit_note", path=SOUP, append="Sal.")
        client.call("vault_learn", titulo="Cola", insight="Ela seca.", contexto="Bancada", dominio="horta")
    assert subjects(root)[0] == "docs(vault): atualizar Sopa"
    assert "(aprendizado)" in contents(root)["04-daily/2026-03-04.md"]


def test_a_note_that_git_ignores_is_not_committed_by_moving_it(root, client):
    make(root, {".gitignore": "Journal/\n", "Journal/Day.md": "my diary\n"})
    assert "Commit: no" in client.call("vault_move", **{"from": "Journal/Day.md", "to": "Day.md"})
    assert "my diary" not in history(root)


def test_a_password_in_a_dataview_field_is_not_committed(client):
    assert "Commit: no" in client.call("vault_edit_note", path="Plan.md", append="password:: Tr0ub4dor&3xk")


def test_a_password_in_a_new_row_of_a_committed_table_is_not_committed(client):
    table = "| Host | Password |\n|---|---|\n| a | in the safe |"
    assert "Commit: yes" in client.call("vault_edit_note", path="Plan.md", append=table)
    assert "Commit: no" in client.call("vault_edit_note", path="Plan.md", append="| b | Tr0ub4dor&3xk |")
