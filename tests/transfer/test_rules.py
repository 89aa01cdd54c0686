"""Rule files: where their facts go, and importing them again."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import exported, git, refused, repository, run
from vaults import make

from mini_tars.cli import main
from mini_tars.facts.draft import Draft
from mini_tars.service import Service
from mini_tars.store import Store

RULES = "# Git\n\nNever:\n- Force-push to main\n- Commit build output\n\n## Merging\n\n- Squash commits\n"
PUSH, OUTPUT = "Git\nNever:\nForce-push to main", "Git\nNever:\nCommit build output"
SQUASH = "Git > Merging\nSquash commits"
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


def current(service):
    return {fact.text: fact for fact in service.timeline(None)}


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
    assert sum(fact.text.startswith("Root rule") for fact in service.timeline(None)) == 1
    assert "@../outside.md" in report and "looks_like_secret" in report and TOKEN not in report


def test_files_in_a_clients_home_folder_hold_everywhere_unless_a_project_is_named(tmp_path, service, bring):
    make(tmp_path / "home", {".claude/CLAUDE.md": "Be brief.", ".codex/AGENTS.md": "Be exact."})
    bring("~/.claude/CLAUDE.md")
    bring("~/.codex/AGENTS.md", "--project", "lab")
    assert {text: fact.project for text, fact in current(service).items()} == {"Be brief.": None, "Be exact.": "lab"}


def test_importing_again_keeps_supersedes_retires_and_respects_a_forget(shop, service, bring):
    file = shop / "CLAUDE.md"
    file.write_text(RULES + "- Sign every tag\n- Rebase first\n")
    bring(file)
    service.edit(1, service.draft("Never force-push.", keywords=["git"]))
    service.remember(SQUASH, project="shop", keywords=["history"])
    service.forget(4)
    assert "changed_file" not in run("review", "--json").out
    file.write_text(
        RULES.replace("Squash", "Never squash").replace("- Commit build output\n", "")
        + "- Sign every tag\n- Rebase first\n"
    )
    [command] = [
        item["commands"][0]
        for item in json.loads(run("review", "--json").out)["items"]
        if item["reason"] == "changed_file"
    ]
    assert command == f"mini-tars import {file} --project=shop"
    bring(file)
    reworded = SQUASH.replace("Squash", "Never squash")
    assert current(service).keys() == {"Never force-push.", reworded, "Git > Merging\nRebase first"}
    assert current(service)[reworded].keywords == ("history",)
    assert [(fact["superseded_by"], "retired" in fact) for fact in exported()["facts"][1:3]] == [
        (None, True),
        (6, False),
    ]

    file.write_text(file.read_text().replace("## Merging", "## Landing"))
    bring(file)
    assert len(current(service)) == 3 and "Sign" not in json.dumps(exported())
    for text in ("Nothing else.", "Nothing else.\n\n# Git\n## Landing\n- Sign every tag"):  # its mark leaves with it
        file.write_text(text)
        bring(file)
    assert current(service).keys() == {"Nothing else.", "Git > Landing\nSign every tag"}


def test_a_rule_lives_while_any_file_has_it_and_follows_its_scope(shop, service, bring):
    service.remember("Mine too.", project="shop")
    make(shop, {"AGENTS.md": RULES, ".cursor/rules/a.mdc": "---\nglobs: a/**\n---\nScoped.\n\nMine too."})
    bring("--rules", shop)
    (shop / "CLAUDE.md").write_text("")
    (shop / ".cursor/rules/a.mdc").write_text("---\nglobs: b/**\n---\nScoped.")
    service.rename_project("shop", "store")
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
    (tmp_path / "CLAUDE.md").write_text("Mine.")
    refused("invalid_argument", "export", tmp_path / "CLAUDE.md", "--project", "a", "--format", "markdown")


def test_markdown_gives_a_colleague_the_same_facts_and_takes_hand_edits(service, tmp_path, bring):
    details = {
        "kind": "idea",
        "tags": ["t"],
        "importance": 3,
        "keywords": ["k"],
        "files": ["a/*"],
        "expires": "2999-01-01",
    }
    service.remember("Port is 80.", "2026-01-01", "a", **details)
    service.remember("Two\n- lines", "2026-01-02", "a")
    service.remember("Goes.", "2026-01-03", "a")
    file, there = tmp_path / "facts.md", ("--db", tmp_path / "b.db")
    run("export", file, "--project", "a", "--format", "markdown")
    bring(file, *there)
    assert run("export", "-", "--project", "a", "--format", "markdown", *there).stdout == file.read_bytes()
    edited = re.sub(r"- Goes.*\n.*\n", "", file.read_text().replace("Port is 80", "It listens on 443"))
    file.write_text(edited.replace('"date":"2026-01-02"', '"date":"2026-01-02","keywords":["new"]') + "- By hand.\n")
    bring(file, *there)
    facts = {fact["text"]: fact for fact in exported(*there)["facts"]}
    assert facts["Port is 80."]["superseded_by"] == facts["It listens on 443."]["id"] and facts["Goes."]["retired"]
    assert facts["Two\n- lines"]["keywords"] == ["new"] and "By hand." in facts
    bring(file)  # into the memory that it came from, which has never imported it
    assert "Port is 80." not in current(service) and current(service)["It listens on 443."].keywords == ("k",)


tricky = st.sampled_from(
    ["\n", "\n\n", "- ", "# ", "<!--", "-->", '<!-- {"date":"x"} -->', "&#10;", "\r", "\t", "  ", "```"]
)


@settings(max_examples=60)
@given(st.lists(st.lists(tricky | st.text(max_size=3)).map("".join).filter(str.strip), min_size=1, max_size=3))
def test_any_text_survives_markdown(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("markdown")
    with Store(folder / "a.db") as store:
        for text in texts:
            Service(store).remember(text, project="a")
        expected = sorted(fact.text for fact in store.all())
    assert main(["export", f"{folder}/a.md", "--project", "a", "--format", "markdown", "--db", f"{folder}/a.db"]) == 0
    assert main(["import", f"{folder}/a.md", "--db", f"{folder}/b.db"]) == 0
    with Store(folder / "b.db") as store:
        assert sorted(fact.text for fact in store.all()) == expected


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
    assert len(current(service)) == count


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
    assert [fact.files for fact in current(service).values()] == [()]
    run("import", "-", "--db", shop / "b.db", stdin=run("export", "-").stdout)
    assert exported("--db", shop / "b.db")["imports"] == exported()["imports"]


@pytest.mark.parametrize("change", ["added", "edited", "by a colleague"])
def test_markdown_export_does_not_replace_items_that_were_not_imported(service, tmp_path, bring, change):
    service.remember("Port is 80.", project="a")
    file, there = tmp_path / "facts.md", ("--db", tmp_path / "b.db")
    export = ("export", file, "--project", "a", "--format", "markdown")
    run(*export)
    if change == "by a colleague":
        bring(file, *there)
        run("remember", "Port is 443.", "--project", "a", *there)
        run(*export, *there)
    else:
        text = file.read_text()
        file.write_text(text + "- Port is 443.\n" if change == "added" else text.replace("is 80", "is 443"))
    written = file.read_text()
    assert "Import the file first" in refused("invalid_argument", *export) and file.read_text() == written
    run(*export, "--force")
    assert "is 443" not in file.read_text()
    file.write_text(written)
    bring(file)
    run(*export)
    assert "is 443" in file.read_text()


def test_markdown_export_replaces_items_that_have_ended_or_changed_here(service, tmp_path, bring):
    for text in ("Superseded.", "Retired.", "Forgotten.", "Edited."):
        service.remember(text, project="a")
    file = tmp_path / "facts.md"
    export = ("export", file, "--project", "a", "--format", "markdown")
    run(*export)
    service.remember("Successor.", project="a", supersedes=1)
    run("retire", 2)
    service.forget(3)
    service.edit(4, Draft("Reworded."))
    run(*export)
    file.write_text(file.read_text() + "- By hand.\n")
    bring(file)
    service.forget(current(service)["By hand."].id)
    run(*export)
    assert sorted(re.findall(r"(?m)^- (.*)", file.read_text())) == ["Reworded.", "Successor."]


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
    bring("--rules", shop)
    assert current(service)[LINT[2:-1]].files == ("**/*.ts", "gen/**")
