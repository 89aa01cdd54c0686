"""What is in a rule file or a memory file but is no rule: conflicts, links, logs and runs of markup."""

import subprocess

import pytest
from support import exported, git, refused, repository, run
from vaults import make

CONFLICT = "<<<<<<< HEAD\n- Port is 80\n=======\n- Port is 81\n>>>>>>> other\n"
LOG = "<claude-mem-context>\n# Recent Activity\n\n| ID | Title |\n|-|-|\n| 1 | See @a.md |\n</claude-mem-context>\n"


@pytest.fixture
def shop(tmp_path):
    return repository(make(tmp_path / "shop", {"CLAUDE.md": "One.\n\n@a.md\n", "a.md": "Two.\n"}))


def texts():
    return [fact["text"] for fact in exported()["facts"]]


@pytest.mark.parametrize(("name", "imported"), [("CLAUDE.md", "CLAUDE.md"), ("a.md", "CLAUDE.md"), ("a.md", "a.md")])
@pytest.mark.parametrize("text", [f"Ports:\n{CONFLICT}", f"```\n{CONFLICT}```\n".replace("\n", "\r\n")])
def test_conflict_markers_are_refused_by_line_and_change_nothing(shop, name, imported, text):
    run("import", shop / imported)
    before = exported()
    (shop / name).write_bytes(text.encode())
    assert f"{name} has git's conflict markers at line 2" in refused("invalid_export_file", "import", shop / imported)
    if imported == "CLAUDE.md":
        assert "at line 2" in run("import", "--rules", shop).out
    assert exported() == before


def test_markers_in_code_are_an_example_unless_git_left_them(shop):
    def commit(port):
        make(shop, {"CLAUDE.md": f"Before a merge, run:\n```\nserve {port}\n```\n"})
        git(shop, "commit", "-qam", f"Use {port}")

    make(shop, {"AGENTS.md": f"A conflict looks like this:\n```\n{CONFLICT}```\n"})
    assert "Imported 1" in run("import", shop / "AGENTS.md").out
    commit(80)
    git(shop, "branch", "other")
    commit(81)
    git(shop, "checkout", "-q", "other")
    commit(82)
    assert subprocess.run(["git", "merge", "-"], cwd=shop, capture_output=True).returncode == 1
    assert "at line 3" in refused("invalid_export_file", "import", shop / "CLAUDE.md")


def test_an_include_that_cannot_be_read_retires_nothing(shop):
    run("import", shop / "CLAUDE.md")
    before = exported()
    (shop / "a.md").write_bytes(b"Caf\xe9 is open.")
    assert "@a.md" in refused("invalid_export_file", "import", shop / "CLAUDE.md")
    assert exported() == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AGENTS.md", []),
        ("../docs/AGENTS.md\n", []),
        ("our rules.md", []),
        ("Read AGENTS.md", ["Read AGENTS.md"]),
        (f"One.\n\n{LOG}\nTwo.", ["One.", "Two."]),
        ("One.\n---\ndescription: Types\nglobs:\n  - *.ts\nalwaysApply: false\n---\nTwo.", ["One.", "Two."]),
        ("---\nname: a\n---\n---\nname: b\n---\nOne.", ["One."]),
        ("One.\n\n---\nNote: push daily.\n---\n", ["One.", "Note: push daily."]),
        (f"Like:\n```\n---\nname: a\n---\n{LOG}```", [f"Like:\n```\n---\nname: a\n---\n{LOG}```"]),
    ],
)
def test_a_link_a_log_and_a_second_frontmatter_give_no_facts(shop, text, expected):
    make(shop, {"GEMINI.md": text, "our rules.md": "Three."})
    run("import", shop / "GEMINI.md")
    assert texts() == expected


@pytest.mark.parametrize(
    ("start", "piece", "count"),
    [("@x", "`", 8_000), ("<", "a", 40_000), ("<!-- -->", "`a` ", 50_000), ("<a", ' a="b"', 100)],
)
def test_a_long_run_of_markup_is_read(shop, start, piece, count):
    make(shop, {"GEMINI.md": f"{start}{piece * count}\n\nThe end."})
    run("import", shop / "GEMINI.md")
    assert texts()[-1] == "The end."
