"""Where `vault_learn` puts a lesson, and under which headings."""

import pytest
from vaults import contents, make, opened

INSIGHT = "Generic templates compile slowly with nested headers."
LESSON = {"titulo": "Generic templates", "insight": INSIGHT, "contexto": "A build", "dominio": "code"}
MATCH = f"# Generic templates\n\n{INSIGHT} Mostly.\n"
OTHERS = {f"misc/{word}.md": f"About a {word}.\n" for word in ("kettle", "ladder", "piano", "garden", "harbour")}


@pytest.fixture
def root(tmp_path):
    return make(tmp_path / "vault", OTHERS | {"code/empty.md": ""})


def test_tags_become_valid(root):
    with opened(root) as client:
        client.call("vault_learn", **LESSON, tags=["machine learning", "#machine-learning", "C++", "C#", "a/ção", "?"])
    assert "tags: [machine-learning, C-plus-plus, C-sharp, a/ção]\n" in contents(root)["code/generic-templates.md"]


@pytest.mark.parametrize(
    ("name", "theirs", "ours"),
    [
        ("c", "C++", "C#"),
        ("C++", "C++", "C#"),
        ("c", "C#", "C"),
        ("api", "日本 API", "中国 API"),
        ("x", "C++ tips", "C#"),
    ],
)
def test_a_title_that_only_looks_alike_gets_a_note_of_its_own(root, name, theirs, ours):
    existing = {f"code/{name}.md": f"# {theirs}\n\n{INSIGHT} Mostly.\n"}
    with opened(root, existing) as client:
        assert "NEW note" in client.call("vault_learn", **LESSON | {"titulo": ours})
        assert "APPENDED" in client.call("vault_learn", **LESSON | {"titulo": ours, "insight": "Records are terse."})
    assert existing.items() <= contents(root).items()


@pytest.mark.parametrize(
    ("source", "appended"),
    [("https://example.com/a", False), ("\n  - www.example.com", False), ("a colleague", True)],
)
@pytest.mark.parametrize("name", ["generic-templates", "Article"])
def test_a_clipped_article_is_never_appended_to(root, name, source, appended):
    existing = {f"code/{name}.md": f"---\nsource: {source}\n---\n{MATCH}"}
    with opened(root, existing) as client:
        answer = client.call("vault_learn", **LESSON)
    assert ("APPENDED" in answer, "clipped article" in answer) == (appended, not appended)
    assert (existing.items() <= contents(root).items()) != appended


def test_force_new_takes_a_free_name_even_after_the_lesson_was_appended(root):
    with opened(root, {"code/generic-templates.md": MATCH}) as client:
        assert "APPENDED" in client.call("vault_learn", **LESSON)
        before = contents(root)
        assert "NEW note: code/generic-templates-2026-03-04.md" in client.call("vault_learn", **LESSON, force_new=True)
        assert "already recorded" in client.call("vault_learn", **LESSON, force_new=True)
        client.call("vault_learn", **LESSON | {"insight": "Another."}, force_new=True)
    assert before.items() <= contents(root).items()
    assert len(contents(root)) == len(before) + 2


@pytest.mark.parametrize(
    ("language", "today", "heading", "label"),
    [
        ("en", "", "Captures", "Context"),
        ("pt", "", "Capturas", "Contexto"),
        ("en", "## Capturas\n", "Capturas", "Context"),
        ("pt", "## captures\n", "captures", "Contexto"),
    ],
)
def test_headings_are_those_already_there_else_the_users(root, monkeypatch, language, today, heading, label):
    monkeypatch.setenv("MINI_TARS_LANG", language)
    with opened(root, {".obsidian/app.json": "{}", "2026-03-04.md": today}) as client:
        client.call("vault_learn", **LESSON)
    assert contents(root)["2026-03-04.md"].startswith(f"## {heading}\n\n- 23:30 [[generic-templates]]")
    assert f"**{label}:** A build" in contents(root)["code/generic-templates.md"]


def test_notes_written_in_the_other_language_keep_their_headings(root, monkeypatch):
    with opened(root, {".vault-mcp.json": '{"folders": {"wiki": "Know"}}', "Know/code/x.md": ""}) as client:
        monkeypatch.setenv("MINI_TARS_LANG", "pt")
        client.call("vault_learn", **LESSON)
        monkeypatch.setenv("MINI_TARS_LANG", "en")
        assert "already recorded" in client.call("vault_learn", **LESSON)
        client.call("vault_learn", **LESSON | {"titulo": "Linkers", "insight": "Order matters."})
    files = contents(root)
    assert "## Notes" not in files["Know/code/code-moc.md"]
    assert "\n- [[linkers]] — Order matters.\n\n## Relacionados" in files["Know/code/code-moc.md"]
    assert files["Know/code/linkers.md"].endswith("## Solution\n\n## Example\n")
