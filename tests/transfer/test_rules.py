"""Rule files: where their facts go, and importing them again."""

import json
import re

import pytest
from support import exported, git, refused, repository, run
from vaults import make

from mini_tars.cli import main
from mini_tars.config import Settings
from mini_tars.opening import opened

RULES = "# Git\n\nNever:\n- Force-push to main\n- Commit build output\n\n## Merging\n\n- Squash commits\n"
PUSH, OUTPUT = "Never:\nForce-push to main", "Never:\nCommit build output"
SQUASH = "Merging\nSquash commits"
TOKEN = "ghp_" + "aB3d" * 9


@pytest.fixture
def shop(tmp_path):
    return repository(make(tmp_path / "shop", {"CLAUDE.md": RULES}))


@pytest.fixture
def bring(capsys):
    """The command, in this process."""

    def command(*words):
        assert main(["import", *map(str, words)]) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return command


@pytest.fixture
def service(db):
    """A memory that follows files, as the commands' does."""
    with opened(Settings.read(), "write", create=True) as service:
        yield service


def current(service):
    return {fact.text: fact for fact in service.reads.timeline(None)}


def test_a_rule_is_a_fact_of_the_repository_that_holds_the_file(shop, tmp_path, db):
    assert "import --rules" in run("brief", cwd=shop).out
    assert run("import", shop / "CLAUDE.md", "--dry-run").out.count("\tshop\t") == 3 and not db.exists()
    run("import", "--rules", cwd=shop)
    first = exported()
    assert [(fact["text"], fact["project"]) for fact in first["facts"]] == [
        (text, "shop") for text in (PUSH, OUTPUT, SQUASH)
    ]
    assert "Imported 0" in run("import", shop / "CLAUDE.md").out and exported() == first
    run("remember", "Saved by hand.", "--date", "2020-01-01", "--project", "shop")
    assert re.findall(r"(?m)^#(\d)", run("brief", cwd=shop).out) == ["4", "1", "2", "3"]


@pytest.mark.parametrize(
    "saved",
    [
        RULES.replace("\n", "\r\n").encode("utf-8-sig"),
        RULES.encode("utf-16"),
        RULES.replace("\n", "\r").replace("- ", "-\t").encode(),
    ],
)
def test_it_reads_the_same_however_it_was_saved(shop, service, bring, saved):
    (shop / "CLAUDE.md").write_bytes(saved)
    bring(shop / "CLAUDE.md")
    assert current(service).keys() == {PUSH, OUTPUT, SQUASH}


def test_every_clients_files_are_found_with_their_scope(tmp_path, service, bring):
    files = {
        "AGENTS.md": "Root rule. See @docs/style.md and @package.json, or ask @ana.\n\n`@docs/no.md`\n",
        "CLAUDE.md": "@AGENTS.md\n@../outside.md\n",
        "docs/style.md": "Included rule.\n\n@../CLAUDE.md\n",
        "docs/no.md": "Not included.",
        "package.json": "{}",
        "web/GEMINI.md": "Nested rule.",
        ".cursorrules": "Old rule one.\nOld rule two.\nOld rule three.\n",
        ".cursor/rules/ts.mdc": "---\ndescription: Types: strict\nglobs: *.{ts,tsx}, lib/**\n---\nNo any.",
        ".cursor/rules/all.mdc": "---\nglobs: *.py\nalwaysApply: true\n---\nAlways.",
        "web/.cursor/rules/css.mdc": '---\nglobs: "*.css"\n---\nNo ids.',
        ".claude/rules/api.md": '---\npaths:\n  - "api/**/*.go"\n---\nWrap errors.',
        ".github/copilot-instructions.md": "Root rule. See @docs/style.md and @package.json, or ask @ana.",
        ".github/instructions/sql.instructions.md": "---\napplyTo: '**/*.sql,db/**'\n---\nUpper case.",
        "memory-bank/progress.md": f"- Bank rule.\n- The key is {TOKEN}",
        "vendor/CLAUDE.md": "Ignored.",
        ".gitignore": "vendor/",
    }
    (tmp_path / "outside.md").write_text("Outside.")
    report = bring("--rules", repository(make(tmp_path / "shop", files)))
    assert {text: fact.files for text, fact in current(service).items() if "@" not in text} == {
        **dict.fromkeys(
            ["Included rule.", "Old rule one.", "Old rule two.", "Old rule three.", "Always.", "Bank rule."], ()
        ),
        "Nested rule.": ("web",),
        "Types: strict\nNo any.": ("*.{ts,tsx}", "lib/**"),
        "No ids.": ("web/**/*.css",),
        "Wrap errors.": ("api/**/*.go",),
        "Upper case.": ("**/*.sql", "db/**"),
    }
    assert sum(fact.text.startswith("Root rule") for fact in service.reads.timeline(None)) == 1
    assert "@../outside.md" in report and "looks_like_secret" in report and TOKEN not in report


def test_files_in_a_clients_home_folder_hold_everywhere_unless_a_project_is_named(tmp_path, service, bring):
    make(tmp_path / "home", {".claude/CLAUDE.md": "Be brief.", ".codex/AGENTS.md": "Be exact."})
    bring("~/.claude/CLAUDE.md")
    bring("~/.codex/AGENTS.md", "--project", "lab")
    assert {text: fact.project for text, fact in current(service).items()} == {"Be brief.": None, "Be exact.": "lab"}


@pytest.mark.slow
def test_a_changed_file_keeps_what_was_added_to_its_rules_and_respects_a_forget(shop, service, bring):
    file = shop / "CLAUDE.md"
    file.write_text(RULES + "- Sign every tag\n- Rebase first\n")
    bring(file)
    service.writes.edit(1, service.writes.draft("Never force-push.", keywords=["git"]))
    service.remember(SQUASH, project="shop", keywords=["history"])
    service.forget(4)
    file.write_text(
        RULES.replace("Squash", "Never squash").replace("- Commit build output\n", "")
        + "- Sign every tag\n- Rebase first\n"
    )
    bring(file)
    reworded = SQUASH.replace("Squash", "Never squash")
    assert current(service).keys() == {"Never force-push.", reworded, "Merging\nRebase first"}
    assert current(service)[reworded].keywords == ("history",)

    file.write_text(file.read_text().replace("## Merging", "## Landing"))
    bring(file)
    assert len(current(service)) == 3 and "Sign" not in json.dumps(exported())
    for text in ("Nothing else.", "Nothing else.\n\n# Git\n## Landing\n- Sign every tag"):
        file.write_text(text)
        bring(file)
    assert current(service).keys() == {"Never force-push.", "Nothing else."}


def test_a_rule_lives_while_any_file_has_it_and_follows_its_scope(shop, service, bring):
    service.remember("Mine too.", project="shop")
    make(shop, {"AGENTS.md": RULES, ".cursor/rules/a.mdc": "---\nglobs: a/**\n---\nScoped.\n\nMine too."})
    git(shop, "add", "-A")
    bring("--rules", shop)
    (shop / "CLAUDE.md").write_text("")
    (shop / ".cursor/rules/a.mdc").write_text("---\nglobs: b/**\n---\nScoped.")
    service.projects.rename("shop", "store")
    git(shop, "config", "mini-tars.project", "store")
    bring("--rules", shop)
    assert current(service).keys() == {PUSH, OUTPUT, SQUASH, "Scoped.", "Mine too."}
    assert current(service)["Scoped."].files == ("b/**",)
    (shop / "AGENTS.md").unlink()
    bring("--rules", shop)
    assert current(service).keys() == {"Scoped.", "Mine too."}


def test_memory_files_are_updated_read_in_subfolders_and_lose_only_a_secret_line(tmp_path, service, bring):
    feedback = "---\ntype: feedback\n---\nSquash commits"
    folder = make(tmp_path / "memory", {"team/git.md": feedback, "keys.md": f"Use staging.\n\nKey: {TOKEN}"})
    bring(folder)
    make(folder, {"team/git.md": feedback.replace("Squash", "Never squash")})
    bring(folder)
    assert current(service).keys() == {"Never squash commits", "Use staging."}
    assert [fact.text for fact in service.list_recent(kind="preference")] == ["Never squash commits"]


def test_other_shapes_of_a_knowledge_graph_and_a_line_cut_inside_a_character(tmp_path, service, bring):
    entity = {"name": "Kiln", "observations": [{"text": "is hot", "timestamp": "2026-01-02T15:00:00Z"}]}
    whole = {"entities": [entity], "relations": [{"from": "Ana", "to": "Kiln", "relationType": "owns"}]}
    lines = json.dumps(entity | {"name": "Oven"}) + '\n{"name": "Forno", "observations": ["é'
    make(tmp_path, {"a.json": json.dumps(whole, indent=2), "b.jsonl": lines.encode()[:-1], "c.txt": "Notes."})
    bring(tmp_path / "a.json")
    assert "Skipped line 2" in bring(tmp_path / "b.jsonl")
    assert {text: fact.date for text, fact in current(service).items() if "hot" in text} == dict.fromkeys(
        ["Kiln: is hot", "Oven: is hot"], "2026-01-02"
    )
    assert "Ana owns Kiln" in current(service)
    assert "CLAUDE.md" in refused("invalid_export_file", "import", tmp_path / "c.txt")


def test_one_project_is_exported_alone(service, tmp_path):
    service.remember("Moved away.", project="a")
    service.remember("Elsewhere.", project="b", supersedes=1)
    service.remember("Here.", project="a")
    run("import", "-", "--db", tmp_path / "b.db", stdin=run("export", "-", "--project", "A").stdout)
    assert [line.split("\t")[3] for line in run("list", "--db", tmp_path / "b.db").out.splitlines()] == ["Here."]
    assert len(json.loads(run("export", "-", MINI_TARS_PROJECT="a").out)["facts"]) == 3
    refused("invalid_project", "export", "-", "--project", "c")


LINT = "- Always run the linter before committing.\n"


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("# Agents\n", "# Shop\n## Rules\n", 1),
        ("", "# Loja\n## Instruções gerais\n", 1),
        ("# Agents\n## Backend\n", "# Shop\n## Guidelines\n### Backend\n", 1),
        ("# Agents\n## Backend\n", "# Shop\n## Frontend\n", 2),
        ("# Agents\n", "# Shop\n## Backend rules\n", 2),
        ("# Agents\n", "# Shop\nNever:\n", 2),
        ("# Agents\n", "# Never do these\n", 2),
        ("# Agents\n", "# O que não fazer\n", 2),
        ("# Agents\n", "# Backend\n# Frontend\n", 2),
        ("# Agents\n", "---\npaths: web/**\n---\n# Shop\n", 2),
    ],
)
def test_only_what_changes_the_meaning_tells_two_files_rules_apart(shop, service, bring, one, other, count):
    make(shop, {"AGENTS.md": one + LINT, "CLAUDE.md": other + LINT})
    bring("--rules", shop)
    assert len(service.reads.timeline(None)) == count


@pytest.mark.parametrize("names", [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
@pytest.mark.parametrize("instead", ["", LINT.replace("committing", "pushing")])
def test_a_rule_under_two_titles_lives_while_either_file_has_it(shop, service, bring, names, instead):
    make(shop, {"AGENTS.md": "# Agents\n" + LINT, "CLAUDE.md": "# Shop\n## Rules\n" + LINT})
    for name in names:
        bring(shop / name)
    for name, left in zip(names, (1, 0), strict=True):
        (shop / name).write_text((shop / name).read_text().replace(LINT, instead))
        bring(shop / name)
        assert sum("committing" in text for text in current(service)) == left
        assert len(current(service)) == left + bool(instead)


def test_narrowing_a_rule_in_one_file_does_not_narrow_it_for_the_other(shop, service, bring):
    make(shop, {"AGENTS.md": "# Agents\n" + LINT, "CLAUDE.md": "# Shop\n" + LINT})
    bring("--rules", shop)
    make(shop, {"CLAUDE.md": "---\npaths: web/**\n---\n# Shop\n" + LINT})
    bring("--rules", shop)
    assert {fact.files for fact in service.reads.timeline(None)} == {(), ("web/**",)}
    run("import", "-", "--db", shop / "b.db", stdin=run("export", "-").stdout)
    assert exported("--db", shop / "b.db")["imports"] == exported()["imports"]


def test_a_rule_that_returns_with_its_branch_brings_its_old_fact_back(shop, service, bring):
    bring("--rules", shop)
    run("edit", 3, "--keywords", "rebase")
    before = {text: (fact.id, fact.keywords) for text, fact in current(service).items()}
    (shop / "CLAUDE.md").unlink()
    bring("--rules", shop)
    assert not current(service)
    make(shop, {"CLAUDE.md": RULES})
    bring("--rules", shop)
    assert {text: (fact.id, fact.keywords) for text, fact in current(service).items()} == before


@pytest.mark.parametrize(("command", "why"), [("forget", "forgotten here"), ("retire", "retired here")])
def test_rules_that_were_ended_here_stay_out_until_forced(shop, service, bring, command, why):
    bring("--rules", shop)
    run(command, 1, 2, 3)
    assert re.search(f"3 fact.* {why}.*--force", bring(shop / "CLAUDE.md")) and not current(service)
    bring(shop / "CLAUDE.md", "--force")
    assert "--force" not in bring(shop / "CLAUDE.md") and set(current(service)) == {PUSH, OUTPUT, SQUASH}


def test_a_forced_merge_brings_back_what_was_forgotten(service):
    service.remember("Port is 80.")
    export = run("export", "-").stdout
    service.forget(1)
    assert "--force" in run("import", "-", "--merge", stdin=export).out
    run("import", "-", "--merge", "--force", stdin=export)
    assert list(current(service)) == ["Port is 80."] and "forgotten" not in exported()


def test_one_files_negation_does_not_narrow_the_same_rule_in_another(shop, service, bring):
    scopes = {"a": '["**/*.ts", "!gen/**"]', "b": '["gen/**"]'}
    make(shop, {f".claude/rules/{name}.md": f"---\npaths: {paths}\n---\n{LINT}" for name, paths in scopes.items()})
    bring("--rules", shop / ".claude")
    assert {fact.files for fact in service.reads.timeline(None)} == {("**/*.ts", "!gen/**"), ("gen/**",)}
