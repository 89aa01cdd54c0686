"""A rule of an imported file holds where that file has it."""

import json
import shutil

import pytest
from people import Person, alone
from support import FIXTURES, clone, exported

from mini_tars.store import Store

HEROKU, FLY = "Deploy with Heroku.", "Deploy with Fly.io."


@pytest.fixture
def ana(tmp_path):
    return alone(tmp_path)


def imported(person, name, text, *flags):
    person.write(name, text)
    person("import", name, *flags)
    return person.facts()


def test_a_rewording_needs_no_second_import(ana):
    ana.commit("AGENTS.md", f"- {HEROKU}\n")
    ana("import", "AGENTS.md")
    ana.write("AGENTS.md", f"- {FLY}\n")
    results = json.loads(ana("search", "how do we deploy?", "--json").out)["results"]
    assert [result["data"]["text"] for result in results] == [FLY]


def test_each_checkout_has_its_own_rules_and_one_that_returns_has_what_it_had(ana, tmp_path):
    ana.commit("AGENTS.md", f"- {HEROKU}\n")
    ana("import", "AGENTS.md")
    ana("edit", ana.id(HEROKU), "--keywords", "hosting", "--avoid", "fly deploy")
    before = ana.facts()
    ana.git("worktree", "add", "-qb", "fly", tmp_path / "fly")
    side = ana.at(tmp_path / "fly")
    side.commit("AGENTS.md", f"- {FLY}\n")
    for _ in range(2):
        assert (side.texts(), side.is_stopped("fly deploy")) == ({FLY}, False)
        assert (ana.facts(), ana.is_stopped("fly deploy")) == (before, True)
    side.git("rm", "-q", "AGENTS.md")
    assert side.texts() == set()


def test_a_file_is_never_followed_unasked(ana):
    ana.commit("AGENTS.md", f"- {HEROKU}\n")
    assert ana.texts() == set()


@pytest.mark.parametrize("name", ["notes.md", "../elsewhere/notes.md"])
def test_a_file_that_git_does_not_track_is_followed_where_it_was_and_its_facts_outlive_it(ana, tmp_path, name):
    ana.git("worktree", "add", "-q", tmp_path / "second")
    imported(ana, name, f"- {HEROKU}\n", "--project", "auto")
    ana.write(name, f"- {FLY}\n")
    assert ana.at(tmp_path / "second").texts() == {FLY}
    (ana.folder / name).unlink()
    assert ana.texts() == {FLY}


def test_stopping_keeps_the_facts_as_they_are(ana):
    ana.commit("AGENTS.md", f"- {HEROKU}\n")
    ana("import", "AGENTS.md")
    ana.write("AGENTS.md", f"- {FLY}\n")
    ana("import", "--stop", "AGENTS.md")
    ana.write("AGENTS.md", "- Deploy by hand.\n")
    assert ana.texts() == {FLY}
    ana("import", "--stop", "AGENTS.md", status=1)


@pytest.mark.parametrize("name", ["tasks/lessons.md", ".serena/memories/deploys.md"])
def test_a_client_that_does_not_load_a_file_gets_its_facts(ana, name):
    imported(ana, name, f"- {HEROKU}\n")
    assert HEROKU in ana.brief()


def test_dated_headings_date_their_facts(ana):
    facts = imported(
        ana, "lessons.md", "# Lessons\n\n## 2026-03-02\n\n- Pin the image.\n\n## 2025-01-05\n\n- Warm it.\n"
    )
    assert [(text.split("\n")[-1], fact["data"]["date"]) for text, fact in facts.items()] == [
        ("Pin the image.", "2026-03-02"),
        ("Warm it.", "2025-01-05"),
    ]


def test_an_entry_with_metadata_is_one_fact(ana):
    entry = "## {0}\n\n### Summary\n\n{1}\n\n### Metadata\n\n- Source: error\n- Tags: io\n\n"
    text = entry.format("Closing files", "Close each file.") + entry.format("Timeouts", "Set a timeout.")
    texts = sorted(imported(ana, "learnings.md", text))
    assert len(texts) == 2
    assert "Close each file." in texts[0]
    assert "Source" not in "".join(texts)


def test_a_file_wrapped_in_a_markdown_fence_is_prose(ana):
    assert set(imported(ana, "AGENTS.md", f"```markdown\n- {HEROKU}\n- Use tabs.\n```\n")) == {HEROKU, "Use tabs."}


def test_a_title_is_no_part_of_a_rule(ana):
    text = "# Guidelines for everyone who works on the storefront and its many services\n\n- Use tabs.\n- Be brief.\n"
    assert set(imported(ana, "AGENTS.md", text)) == {"Use tabs.", "Be brief."}


def test_a_caption_and_its_code_are_a_fact_of_their_own(ana):
    texts = imported(ana, "AGENTS.md", "Never push to main.\nRun tests:\n\n```sh\nmake test\n```\n")
    assert set(texts) == {"Never push to main.", "Run tests:\n```sh\nmake test\n```"}


def test_rules_leaves_out_what_is_called_up_by_hand_or_ignored(ana):
    ana.write(".cursor/rules/release.mdc", "---\nalwaysApply: false\n---\nTag it and push to production.\n")
    ana.write(".gitignore", "CLAUDE.local.md\n")
    ana.write("CLAUDE.local.md", "- My sandbox is on port 9911.\n")
    ana.write("CLAUDE.md", "- Use tabs.\n\n@CLAUDE.local.md\n")
    ana("import", "--rules")
    assert ana.texts() == {"Use tabs."}
    ana.write("CLAUDE.md", "- Use spaces.\n\n@CLAUDE.local.md\n")
    assert ana.texts() == {"Use spaces."}


def test_a_database_of_0_3_0_keeps_every_fact_and_id_of_its_files(tmp_path):
    released = FIXTURES / "released"
    ana = Person(clone(tmp_path / "kiln", "git@git.example.org:studio/kiln"), tmp_path / "ana.db")
    shutil.copyfile(released / "memory-0.3.0.db", ana.db)
    shutil.copyfile(released / "rules-0.3.0.md", ana.folder / "CLAUDE.md")
    ana.commit()
    Store(ana.db).close()
    facts = json.loads((released / "export-0.3.0.json").read_bytes())["facts"]
    rules = {fact["id"] for fact in facts if fact.get("meta", {}).get("source") == "rules" and "retired" not in fact}
    served = {fact["id"] for fact in ana.facts().values()}
    assert rules and rules <= served
    assert exported("--db", ana.db)["facts"] == facts
    (ana.folder / "CLAUDE.md").write_text("")
    assert {fact["id"] for fact in ana.facts().values()} == served - rules


def test_a_stop_outlives_a_typos_fix_and_a_rename_to_another_assistants_file(ana):
    ana.commit("CLAUDE.md", "- Never force a push to mian today.\n")
    ana("import", "--rules")
    ana("edit", 1, "--avoid", "git push --force")
    ana.commit("CLAUDE.md", "- Never force a push to main today.\n")
    assert ana.is_stopped("git push --force")
    ana.git("mv", "CLAUDE.md", "AGENTS.md")
    ana.commit()
    assert ana.is_stopped("git push --force")
    ana.write("AGENTS.md", "- Always force a push to main today.\n")
    assert ana.texts() == {"Always force a push to main today."}
    assert not ana.is_stopped("git push --force")
