"""Writing, editing and learning, byte for byte, with real git."""

import re
import stat
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from mcp import MCPError
from support import git, over_stdio, posix_only, repository
from vaults import INDEX, MAP, NUMBERED, ORDINARY, SOUP, contents, make, opened

from mini_tars.common.coerce import LEAKED_MARKUP

DAILY = "04-daily/2026-03-04.md"
SOUP_PROPERTIES = "---\ntipo: wiki\ntags: [receita, inverno]\nstatus: pronta\ncriado: 2026-01-01\n---\n"
LESSON = {
    "titulo": "Ponto do Caramelo",
    "insight": "Pare aos [170] graus. Depois amarga.",
    "contexto": "No\npudim",
    "dominio": "cozinha",
}


@pytest.fixture
def root(tmp_path):
    return repository(make(tmp_path / "vault", NUMBERED))


def changed(root, before=NUMBERED):
    now = contents(root)
    return {path: now.get(path) for path in now.keys() | before.keys() if now.get(path) != before.get(path)}


def commit_all(root):
    git(root, "add", ".")
    git(root, "commit", "-qm", "By hand")


def last_commit(root):
    return git(root, "log", "-1", "--format=%s", "--name-only", "--no-renames").replace("\n\n", "\n").splitlines()


def test_write_creates_a_note_with_frontmatter_and_commits_it_alone(root, client):
    make(root, {SOUP: "staged", MAP: "modified"})
    git(root, "add", SOUP)
    answer = client.call(
        "vault_write_note",
        path="novo/rate-limit_x.md",
        content="Olá\n",
        frontmatter={"status": "ok", "tags": ["a", "3.10", "007", "1:30", "x, y"]},
    )
    text = '---\ntipo: nota\ntags: [a, "3.10", "007", "1:30", "x, y"]\ncriado: 2026-03-04\nstatus: ok\n---\n\nOlá\n'
    assert contents(root)["novo/rate-limit_x.md"] == text
    diff = "--- /dev/null\n+++ b/novo/rate-limit_x.md\n@@ -0,0 +1,8 @@\n" + "\n".join(
        f"+{line}" for line in text.splitlines()
    )
    assert answer == f"Note created: novo/rate-limit_x.md\nCommit: yes\n\nDiff:\n{diff}"
    assert last_commit(root) == ["docs(vault): Rate Limit X", "novo/rate-limit_x.md"]
    assert git(root, "status", "--short") == f" M {MAP}\nM  {SOUP}\n"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", SOUP_PROPERTIES),
        ("---\ntags: # mine\ntipo: wiki\n---\nx", "---\ntags: # mine\ntipo: wiki\ncriado: 2026-01-01\n---\nx"),
        (
            "---\r\ntipo:\r\ncriado: 2020-02-02\r\n---\r\n",
            "---\r\ntipo: nota\r\ncriado: 2020-02-02\r\ntags: []\r\n---\r\n",
        ),
        ("---\nJust a rule\n---\n", SOUP_PROPERTIES + "---\nJust a rule\n---\n"),
        ('---\n{"a": 1}\n---\n', '---\n{"a": 1}\n---\n'),
    ],
)
def test_replacing_keeps_the_creation_date_and_fills_only_gaps(root, client, content, expected):
    assert client.call("vault_write_note", path=SOUP, content=content).startswith(f"Note replaced: {SOUP}\n")
    assert changed(root) == {SOUP: expected}


CRLF = "\ufeff---\r\ncriado: 2026-01-01 # keep\r\nn:   007\r\n---\r\nfirst\r\nsecond aaa\r\nlast"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("last", r"R$ 5 \1 $&", CRLF.replace("last", r"R$ 5 \1 $&")),
        ("first\nsecond", "one\ntwo\nthree", CRLF.replace("first\r\nsecond", "one\r\ntwo\r\nthree")),
        ("\nlast", "\nend\n", CRLF.replace("last", "end\r\n")),
        ("\nfirst\n", "\n", CRLF.replace("first\r\n", "")),
        ("n:   007", "", CRLF.replace("n:   007", "")),
    ],
)
def test_an_edit_changes_no_other_byte(root, client, old, new, expected):
    commit_all(make(root, {"a-b.md": CRLF}))
    client.call("vault_edit_note", path="a-b.md", old_text=old, new_text=new)
    assert changed(root) == {"a-b.md": expected}
    assert last_commit(root) == ["docs(vault): atualizar A B", "a-b.md"]


@pytest.mark.parametrize("mark", ["\ufeff", ""], ids=["marked", "bare"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_an_edit_keeps_the_encoding_and_its_mark(tmp_path, codec, mark):
    text = mark + "# Ação 🌱\r\nold \ufeff end"
    with opened(tmp_path / "v", {"a.md": text.encode(codec)}) as client:
        assert "\n # Ação 🌱\n" in client.call("vault_edit_note", path="a.md", old_text="old", new_text="né")
    assert (tmp_path / "v" / "a.md").read_bytes() == text.replace("old", "né").encode(codec)


def test_a_note_is_replaced_in_utf8_with_a_mark_only_if_the_content_has_one(tmp_path):
    with opened(tmp_path / "v", {"a.md": "same".encode("utf-16")}) as client:
        assert "indexing problem" in client.call("vault_list")
        for content in ("same", "\ufeffsame", "same"):
            client.call("vault_write_note", path="a.md", content=content)
            assert contents(tmp_path / "v") == {"a.md": content}
            assert "indexing problem" not in client.call("vault_list")


def test_broken_utf16_is_reported_and_left_alone(tmp_path):
    data = "old".encode("utf-16") + b"\xe9"
    with opened(tmp_path / "v", {"a.md": data}) as client:
        assert "indexing problem: a.md" in client.call("vault_list")
        assert "UTF-8" in client.refusal("vault_edit_note", path="a.md", old_text="o", new_text="x")
    assert (tmp_path / "v" / "a.md").read_bytes() == data


@pytest.mark.parametrize(
    ("tool", "name", "others"),
    [
        ("vault_write_note", "content", {"path": "a.md"}),
        ("vault_edit_note", "new_text", {"path": SOUP, "old_text": "vinte"}),
        ("vault_learn", "insight", LESSON),
    ],
)
def test_leaked_call_markup_is_refused_and_talk_of_it_is_written(root, client, tool, name, others):
    leaked = f'Port is 7002</{name}>\n<parameter name="preview">true'
    assert LEAKED_MARKUP(name=name).message in client.refusal(tool, **others | {name: leaked})
    assert changed(root) == {}
    talk = f"A call ends in `</{name}>`, then `<parameter name=...>`."
    client.call(tool, **others | {name: talk})
    assert any(talk in text for text in changed(root).values())


@posix_only
def test_an_edit_keeps_foreign_bytes_permissions_and_the_disks_spelling(root, client):
    name = "ac\u0327a\u0303o.md"
    (make(root, {name: b"caf\xe9 old"}) / name).chmod(0o640)
    client.call("vault_edit_note", path="ação.md", old_text="old", new_text="new")
    assert changed(root) == {name: "caf\udce9 new", ".trash/ação 2026-03-04 233000.md": "caf\udce9 old"}
    assert stat.S_IMODE((root / name).stat().st_mode) == 0o640


@pytest.mark.parametrize(("old", "words"), [("aa", "more than once"), ("absent", "is not in"), ("", "required")])
def test_an_edit_needs_exactly_one_occurrence(root, client, old, words):
    make(root, {"a.md": CRLF})
    assert words in client.refusal("vault_edit_note", path="a.md", old_text=old, new_text="x")
    assert changed(root) == {"a.md": CRLF}


@pytest.mark.parametrize("template", [True, False])
def test_learn_creates_a_note_and_points_to_it_in_one_commit_that_revert_undoes(root, client, template):
    if not template:
        git(root, "rm", "-q", "_templates/wiki.md")
        git(root, "commit", "-qm", "No template")
    before = contents(root)
    extras = {"tags": ["Gotcha", "doce"], "links": ["[[sopa.md#Servir|ver]]", "pudim"], "projeto": "[[Festa]]"}
    answer = client.call("vault_learn", **LESSON, **extras)
    note = "02-wiki/cozinha/ponto-do-caramelo.md"
    assert changed(root, before) == {
        note: "---\ntipo: wiki\ntags: [Gotcha, doce]\ncriado: 2026-03-04\n---\n\n# Ponto do Caramelo\n\n"
        "Pare aos [170] graus. Depois amarga.\n\n**Contexto:** No pudim\n\n"
        "## Links\n\n- [[sopa#Servir]]\n- [[pudim]]\n\n"
        "## Solução\n\n## Exemplo\n",
        MAP: NUMBERED[MAP]
        .replace("01-02", "03-04")
        .replace("forma.\n", "forma.\n- [[ponto-do-caramelo]] — Pare aos 170 graus.\n"),
        DAILY: "---\ntipo: daily\ncriado: 2026-03-04\n---\n\n# 2026-03-04\n\n## Capturas\n\n"
        "- 23:30 [[ponto-do-caramelo]] (gotcha, Festa)\n",
    }
    assert answer.startswith(
        f"Learning recorded in a NEW note: {note}\nReason: no note matches.\nPropagated to: {MAP}, {DAILY}\n"
        "Commit: yes\n\nDiff (show this to the user):\n--- /dev/null\n"
    )
    learned = contents(root)
    assert client.call("vault_learn", **LESSON, **extras).startswith(f"Learning already recorded: {note}\n")
    assert contents(root) == learned
    assert last_commit(root)[0] == "docs(vault): Ponto do Caramelo"
    git(root, "revert", "--no-edit", "HEAD")
    assert contents(root) == before


def test_learn_starts_a_domain_only_when_confirmed(tmp_path):
    lesson = {"title": "Cache <% x %>", "insight": "x" * 130, "context": "c", "domain": "redis"}
    with opened(tmp_path / "empty") as client:
        assert client.refusal("vault_learn", **lesson).startswith("[needs_confirmation] redis")
        assert contents(tmp_path / "empty") == {}
        assert "Commit: no\nWarning: the vault is not under git.\n" in client.call(
            "vault_learn", **lesson, confirm_new_domain=True
        )
    files, summary = contents(tmp_path / "empty"), "x" * 120 + "…"
    assert "\n# Cache <% x %>\n" in files["02-wiki/redis/cache-x.md"]
    assert files["02-wiki/redis/redis-moc.md"] == (
        "---\ntipo: moc\ntags: [redis]\ncriado: 2026-03-04\natualizado: 2026-03-04\n---\n\n"
        "# Redis — Mapa de Conteúdo\n\n"
        f"## Notas\n\n- [[cache-x]] — {summary}\n\n## Relacionados\n\n"
        "- [[../../00-index/index-knowledge|índice de conhecimento]]\n"
    )
    assert files[INDEX] == (
        "---\ntipo: moc\ncriado: 2026-03-04\natualizado: 2026-03-04\n---\n\n# Índice de Conhecimento\n\n## Domínios\n\n"
        f"- [[../02-wiki/redis/redis-moc|redis]] — {summary}\n"
    )


def test_learn_appends_to_a_clear_match_in_its_own_line_endings(root, client):
    make(root, {SOUP: NUMBERED[SOUP].replace("\n", "\r\n") + "  \r\n"})
    lesson = LESSON | {"titulo": "Gengibre no caldo", "insight": "Cozinhe o gengibre antes da abóbora."}
    assert client.call("vault_learn", **lesson).startswith(f"Learning APPENDED to the existing note: {SOUP}\n")
    added = "\n## 2026-03-04 — Gengibre no caldo\n\nCozinhe o gengibre antes da abóbora.\n\n**Contexto:** No pudim\n"
    files = changed(root)
    assert files[SOUP] == (NUMBERED[SOUP] + added).replace("\n", "\r\n")
    assert files[MAP] == NUMBERED[MAP].replace("01-02", "03-04")
    assert files[DAILY].endswith("- 23:30 [[sopa]] (aprendizado)\n")
    assert "already recorded" in client.call("vault_learn", **lesson)


@pytest.mark.parametrize(
    ("changes", "reason", "path"),
    [
        ({"titulo": "Chá", "insight": "Fermento natural acalma a garganta."}, "is weak", "cozinha/cha"),
        (
            {"titulo": "Caldo", "insight": "Cozinhe abóbora com gengibre.", "dominio": "horta", "tags": ["receita"]},
            "not a knowledge note",
            "horta/caldo",
        ),
        (
            {"titulo": "Cozinha MOC", "insight": "Notas relacionadas."},
            "not a knowledge note",
            "cozinha/cozinha-moc-2026-03-04",
        ),
        ({"titulo": "Развертывание"}, "no note", "cozinha/развертывание"),
    ],
)
def test_in_any_doubt_learn_creates(client, changes, reason, path):
    headline, why = client.call("vault_learn", **LESSON | changes).split("\n")[:2]
    assert headline == f"Learning recorded in a NEW note: 02-wiki/{path}.md"
    assert reason in why


def test_an_insight_is_never_lost_and_no_note_is_overwritten(root, client):
    assert f"Warning: only the title matched; the text went to {SOUP}." in client.call(
        "vault_learn", **LESSON | {"titulo": "Sopa!"}
    )
    make(root, {"02-wiki/cozinha/a.md": " \n", "02-wiki/cozinha/b.md/x": "", "02-wiki/cozinha/b-2026-03-04.md": "mine"})
    assert "Warning" not in client.call("vault_learn", **LESSON | {"titulo": "A", "insight": "Primeiro."})
    assert "went to 02-wiki/cozinha/b-2026-03-04-2.md" in client.call(
        "vault_learn", **LESSON | {"titulo": "B", "insight": "Segundo."}
    )
    (root / DAILY).unlink()
    make(root, {f"{DAILY}/x": "", "_templates/wiki.md": "<% tp.system.prompt() %>"})
    answer = client.call("vault_learn", **LESSON | {"titulo": "C", "insight": "Terceiro."})
    assert all(words in answer for words in ("Commit: yes", f"Warning: {DAILY} was not updated", "built-in template"))
    assert "Terceiro." in contents(root)["02-wiki/cozinha/c.md"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Capturas\n\n_Nada._\n\n## Fim\n", "## Capturas\n\n@\n\n## Fim\n"),
        (
            "## Capturas\n- a\n  more\n\n  ```\n  # x\n  ```\n\nProse.\n### Sub\n- b",
            "## Capturas\n- a\n  more\n\n  ```\n  # x\n  ```\n@\n\nProse.\n### Sub\n- b",
        ),
        ("## Capturas\r\n- a", "## Capturas\r\n- a\r\n@\r\n"),
        ("## Capturas\nProse.\n# Fim", "## Capturas\nProse.\n\n@\n\n# Fim"),
        ("```\n## Capturas\n```\n", "```\n## Capturas\n```\n\n## Capturas\n\n@\n"),
    ],
)
def test_an_item_goes_after_the_last_one_under_its_heading(root, client, before, after):
    make(root, {DAILY: before})
    client.call("vault_learn", **LESSON)
    assert contents(root)[DAILY] == after.replace("@", "- 23:30 [[ponto-do-caramelo]] (aprendizado)")


@pytest.mark.parametrize(
    "changes",
    [
        *({"titulo": "!?"}, {"insight": "\n ---\na: b"}, {"contexto": " "}, {"tags": [["a"]]}),
        *({"dominio": name} for name in ("a b", "a/b", "..", ".git", "a:b", "d" * 65, "_templates")),
    ],
)
def test_learn_refuses_bad_arguments_before_any_write(root, client, changes):
    assert client.refusal("vault_learn", **LESSON | changes, confirm_novo_dominio=True).startswith("[invalid_")
    assert changed(root) == {}


CALLS = [
    ("vault_write_note", {"path": "new/a.md", "content": "x"}),
    ("vault_edit_note", {"path": SOUP, "old_text": "vinte", "new_text": "trinta"}),
    ("vault_learn", LESSON),
    ("vault_move", {"from": SOUP, "to": "02-wiki/horta/creme.md"}),
    ("vault_delete", {"path": SOUP, "confirm": True}),
]


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
def test_a_preview_shows_the_same_diff_and_writes_nothing(root, client, tool, arguments):
    preview = client.call(tool, **arguments, preview=True)
    assert preview.startswith("[Preview: nothing was written] ")
    assert changed(root) == {} and not (root / "new").exists()
    assert preview.partition("\n\nDiff")[2] == client.call(tool, **arguments).partition("\n\nDiff")[2] != ""
    assert git(root, "status", "--short") == ""
    git(root, "revert", "--no-edit", "HEAD")
    assert changed(root) == {}


def test_read_only_hides_the_five(root, monkeypatch):
    monkeypatch.setenv("VAULT_READ_ONLY", "1")
    with over_stdio("--vault", root) as client:
        assert [tool.name for tool in client.tools()][4:] == [
            "vault_search",
            "vault_get_note",
            "vault_list",
            "vault_backlinks",
        ]
        with pytest.raises(MCPError, match="no tool"):
            client.result("vault_delete", path=SOUP)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.slow
def test_a_real_client_runs_all_nine_tools(tmp_path, monkeypatch, numbered):
    monkeypatch.setenv("MINI_TARS_TZ", "Pacific/Kiritimati")
    monkeypatch.setenv("MINI_TARS_LANG", "pt")
    root = repository(make(tmp_path / "vault", NUMBERED)) if numbered else make(tmp_path / "vault", ORDINARY)
    folders = {path.name for path in root.iterdir()}
    folder, domain = ("02-wiki/cozinha", "cozinha") if numbered else ("Home Lab", "Home Lab")
    with over_stdio("--vault", root, "--project", "p" * 100) as client:
        assert len(client.tools()) == 13
        assert len(client.client.instructions.encode()) < 2048
        days = {datetime.now(ZoneInfo("Pacific/Kiritimati")).date()}
        assert "Aprendizado registrado em nota NOVA" in client.call("vault_learn", **LESSON | {"dominio": domain})
        days.add(datetime.now(ZoneInfo("Pacific/Kiritimati")).date())
        assert "Nota criada" in client.call(
            "vault_write_note", path=f"{folder}/a.md", content="[[ponto-do-caramelo]] um"
        )
        assert "Nota editada" in client.call("vault_edit_note", path=f"{folder}/a.md", old_text=" um", new_text=" dois")
        moved = client.call("vault_move", **{"from": f"{folder}/ponto-do-caramelo.md", "to": f"{folder}/calda.md"})
        assert "Links corrigidos em" in moved
        assert client.call("vault_get_note", path=f"{folder}/a.md").endswith("[[calda]] dois")
        assert f"{folder}/calda.md:" in client.call("vault_search", query="amargo caramelo")
        assert f"- {folder}/a.md" in client.call("vault_backlinks", path=f"{folder}/calda.md")
        assert "Para desfazer" in client.call("vault_delete", path=f"{folder}/a.md", confirm=True)
        assert "/a.md" not in client.call("vault_list")
    assert {path.name for path in root.iterdir()} == folders
    assert {path.stem for path in root.rglob("20*.md")} & set(map(str, days))


def test_an_ordinary_vault_gets_no_foreign_keys_and_its_own_daily_note(tmp_path):
    root = make(tmp_path / "vault", ORDINARY)
    with opened(root) as client:
        assert "Home Lab, Journal" in client.refusal("vault_learn", **LESSON)
        answer = client.call("vault_learn", **LESSON | {"dominio": "Home Lab"}, tags=["doce"])
        client.call("vault_write_note", path="Plain.md", content="text")
    assert "Warning: skipped, as this vault has none configured: MOC, index.\n" in answer
    assert changed(root, ORDINARY) == {
        "Plain.md": "text",
        "Home Lab/ponto-do-caramelo.md": "---\ntags: [doce]\n---\n\n# Ponto do Caramelo\n\n"
        "Pare aos [170] graus. Depois amarga.\n\n**Context:** No pudim\n",
        "Journal/2026/Mar/2026-03-04.md": "---\ncreated: 2026-03-04\n---\n# 2026-03-04 router\n\n## Captures\n\n"
        "- 23:30 [[ponto-do-caramelo]] (learning)\n",
    }


def test_the_layout_file_names_folders_and_sections(tmp_path):
    layout = '{"folders": {"wiki": "Know", "daily": "Days"}, "sections": {"notes": "Notes", "captures": "Log"}}'
    with opened(tmp_path / "vault", {".vault-mcp.json": layout, "Know/cozinha/x.md": ""}) as client:
        client.call("vault_learn", **LESSON)
    files = contents(tmp_path / "vault")
    assert {path.split("/")[0] for path in files} == {".vault-mcp.json", "Know", "Days"}
    assert re.search(r"## Notes\n\n- \[\[ponto.*\n\n## Related\n\Z", files["Know/cozinha/cozinha-moc.md"])
    assert "## Log\n\n- 23:30" in files["Days/2026-03-04.md"]


@pytest.mark.slow
def test_pushing_happens_only_on_request_and_a_failure_is_a_warning(root, client, tmp_path, monkeypatch):
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(root, "remote", "add", "origin", tmp_path / "remote.git")
    git(root, "push", "-qu", "origin", "HEAD")

    def pushed():
        return git(tmp_path / "remote.git", "rev-list", "--count", "--all").strip()

    assert "Push" not in client.call("vault_write_note", path="a.md", content="")
    assert pushed() == "1"
    monkeypatch.setenv("VAULT_AUTO_PUSH", " TRUE ")
    with over_stdio("--vault", root) as pushing:
        assert "Commit: yes\nPush: yes\n" in pushing.call("vault_write_note", path="b.md", content="")
        assert pushed() == "3"
        git(root, "remote", "set-url", "origin", root / "gone.git")
        answer = pushing.call("vault_write_note", path="c.md", content="")
    assert "Commit: yes\nPush: no\nWarning: the push failed" in answer
    assert "<vault>/gone.git" in answer


@posix_only
@pytest.mark.slow
def test_a_hook_that_reads_its_input_and_rejects_leaves_the_note_written(root):
    hook = root / ".git" / "hooks" / "pre-commit"
    hook.write_text("#!/bin/sh\ncat\necho not today\nexit 1\n")
    hook.chmod(0o755)
    with over_stdio("--vault", root) as client:
        assert "Commit: no\nWarning: the files are written, but git did not commit them: not today" in client.call(
            "vault_write_note", path="-a $(b).md", content="x"
        )
        assert git(root, "status", "--short") == '?? "-a $(b).md"\n'
        hook.unlink()
        assert "Commit: yes" in client.call("vault_write_note", path="-a $(b).md", content="x")
        assert "Commit: no\nWarning: there was nothing" in client.call(
            "vault_write_note", path="-a $(b).md", content="x"
        )


def test_a_vault_inside_a_repository_commits_and_deletes(tmp_path):
    outer = repository(make(tmp_path / "outer", {"notes/a.md": "a", ".gitignore": "private/\n"}))
    with opened(outer / "notes") as client:
        assert "Commit: no\nWarning: git ignores private/b.md" in client.call(
            "vault_write_note", path="private/b.md", content=""
        )
        assert "Commit: yes" in client.call("vault_delete", path="a.md")
    assert last_commit(outer) == ["docs(vault): remove a", "notes/a.md"]
    with opened(outer / "private", {"c.md": "c"}) as client:
        assert ".trash" in client.refusal("vault_delete", path="c.md")


@pytest.mark.parametrize("rules", [".obsidian/\r\n\r\n.trash/\r\n", "*\n!*/\n!*.md\n", "/*\n!/a\n"])
def test_ignore_rules_do_not_turn_git_off(tmp_path, rules):
    with opened(repository(make(tmp_path / "vault", {"a/n.md": "old", ".gitignore": rules}))) as client:
        assert "Commit: yes" in client.call("vault_edit_note", path="a/n.md", old_text="old", new_text="new")


def test_a_broken_repository_is_not_called_missing(root, client):
    make(root, {".git/config": "[broken"})
    assert "did not commit them: fatal:" in client.call("vault_write_note", path="a.md", content="")


def test_a_lesson_is_committed_without_the_notes_that_have_drafts(root, client):
    make(root, {DAILY: "Typed today.\n", MAP: NUMBERED[MAP] + "Typed.\n", SOUP: "Not touched.\n"})
    answer = client.call("vault_learn", **LESSON)
    assert f"Commit: yes\nWarning: {MAP}, {DAILY}: written but not committed" in answer
    assert last_commit(root)[1:] == ["02-wiki/cozinha/ponto-do-caramelo.md"]


def test_the_end_of_an_earlier_insight_is_no_repeat(root, client):
    for insight in ("Do not retry on 429.", "retry on 429."):
        assert "Commit: yes" in client.call("vault_learn", **LESSON | {"insight": insight})


def test_learn_makes_no_twin_of_a_note_named_as_its_title(tmp_path):
    with opened(tmp_path / "vault", {"Doces/Ponto do caramelo.md": "x", "Ponto do Caramelo.md": "y"}) as client:
        for headline in ("APPENDED to the existing note", "already recorded"):
            answer = client.call("vault_learn", **LESSON | {"dominio": "Doces"})
            assert answer.startswith(f"Learning {headline}: Doces/Ponto do caramelo.md\n")


def test_a_new_note_that_takes_over_links_says_so(root, client):
    assert f"Warning: links in {MAP}, {SOUP} led to another" in client.call(
        "vault_write_note", path="pao.md", content=""
    )
    make(root, {"02-wiki/horta/n.md": "[[sopa]]"})
    answer = client.call("vault_learn", **LESSON | {"titulo": "Sopa", "dominio": "horta"})
    assert "Warning: links in 02-wiki/horta/n.md, 04-daily/2026-01-01.md led to another" in answer


def test_text_that_looks_like_a_yaml_tag_is_quoted(root, client):
    client.call("vault_write_note", path="a.md", content="", frontmatter={"x": "!!int", "tags": ["!!bool a"]})
    assert 'tags: ["!!bool a"]\ncriado: 2026-03-04\nx: "!!int"\n' in contents(root)["a.md"]


def test_a_daily_note_follows_its_format_and_is_not_made_without_its_template(tmp_path):
    settings = '{"folder": "J", "format": "gggg/[W]ww/YYYY-MM-DD dd DDDD", "template": "t"}'
    root = make(tmp_path / "vault", {".obsidian/daily-notes.json": settings, "t.md": "<% x %>", "cozinha/a.md": ""})
    with opened(root) as client:
        assert "its template needs Templater" in client.call("vault_learn", **LESSON)
        assert not (root / "J").exists()
        make(root, {"t.md": "{{time:hh:mm A}}\n"})
        client.call("vault_learn", **LESSON | {"insight": "Outro."})
    assert contents(root)["J/2026/W10/2026-03-04 We 063.md"].startswith("11:30 PM\n")
