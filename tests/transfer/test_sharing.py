"""A project shared between two memories through a Markdown file."""

import json
import random
import re
import shutil
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import FIXTURES, clone, exported, git, refused, repository, run

from mini_tars.common import identity
from mini_tars.facts.imported_files import SharedItem
from mini_tars.models import Fact
from mini_tars.transfer import markdown_export


class Person:
    """A memory of their own, and a folder with the shared file."""

    def __init__(self, folder, db):
        self.folder, self.db, self.file = folder, db, folder / "facts.md"

    def __call__(self, *words, **options):
        return run(*words, "--db", self.db, cwd=self.folder, **options)

    def save(self, text, *flags):
        return json.loads(self("remember", text, "--project", "shop", "--json", *flags).out)["id"]

    def export(self, *flags, **options):
        return self("export", self.file, "--project", "shop", "--format", "markdown", *flags, **options)

    def take(self, *flags):
        return self("import", self.file, *flags).out

    def facts(self):
        listed = json.loads(self("list", "--limit", 100, "--json").out)["results"]
        return {fact["data"]["text"]: fact for fact in listed}

    def texts(self):
        return set(self.facts())

    def id(self, text):
        return next(fact["id"] for fact in exported("--db", self.db)["facts"] if fact["text"] == text)


@pytest.fixture
def pair(tmp_path):
    """Ana and Bo, who both have two facts from the same file."""
    shop = repository(tmp_path / "shop")
    ana, bo = Person(shop, tmp_path / "ana.db"), Person(shop, tmp_path / "bo.db")
    ana.save("Port is 80.", "--keywords", "socket")
    ana.save("Use pnpm.")
    ana.export()
    bo.take()
    return ana, bo


def test_a_correction_reaches_the_author(pair):
    ana, bo = pair
    bo.save("It listens on 443.", "--supersedes", bo.id("Port is 80."))
    bo.export()
    written = bo.file.read_bytes()
    assert ", 1 superseded" in ana.take()
    assert ana.texts() == {"It listens on 443.", "Use pnpm."}
    ana.export()
    assert ana.file.read_bytes() == written


def test_a_retirement_is_not_written_back_and_a_revival_follows_it(pair):
    ana, bo = pair
    bo("retire", bo.id("Port is 80."))
    bo.export()
    assert "Import the file first" in ana.export(status=1).err
    ana.take()
    assert ana.texts() == {"Use pnpm."}
    ana("revive", 1)
    ana.export()
    bo.take()
    assert bo.texts() == ana.texts() == {"Port is 80.", "Use pnpm."}


def test_the_last_fact_can_be_retired(pair):
    ana, bo = pair
    ana("retire", 1, 2)
    ana.export()
    bo.take()
    assert not bo.texts()


def test_an_old_copy_of_the_file_does_not_undo_a_retirement(pair):
    ana, _ = pair
    old = ana.file.read_bytes()
    ana("retire", 1)
    ana.export()
    ana.file.write_bytes(old)
    assert "retired here" in ana.take() and ana.texts() == {"Use pnpm."}
    ana.take("--force")
    assert "Port is 80." in ana.texts()


def test_the_facts_follow_a_change_of_branch_and_keep_their_ids(pair):
    ana, _ = pair
    main = ana.file.read_bytes()
    ana.save("It listens on 443.", "--supersedes", 1)
    ana.export()
    for content, ids in [(main, {1, 2}), (ana.file.read_bytes(), {2, 3})] * 2:
        ana.file.write_bytes(content)
        ana.take()
        assert {fact["id"] for fact in ana.facts().values()} == ids


def test_each_field_comes_from_the_side_that_changed_it(pair):
    ana, bo = pair
    ana("edit", 1, "--tags", "net")
    bo("edit", bo.id("Port is 80."), "--text", "The port is 80.", "--importance", 3)
    bo.export()
    assert "both" not in ana.take()
    fact = ana.facts()["The port is 80."]
    assert (fact["id"], fact["data"]["tags"], fact["data"]["importance"]) == (1, ["net"], 3)


CHANGES = {
    "correct": lambda person, word: person.save(f"Port {word}.", "--supersedes", person.id("Port is 80.")),
    "reword": lambda person, word: person("edit", person.id("Port is 80."), "--text", f"Port {word}."),
    "tag": lambda person, word: person("edit", person.id("Port is 80."), "--tags", word),
    "retire": lambda person, word: person("retire", person.id("Port is 80.")),
}


@pytest.mark.parametrize(
    ("here", "there"),
    [
        *((each, each) for each in ("correct", "reword", "tag")),
        *(("correct", "retire"), ("retire", "correct"), ("reword", "retire"), ("retire", "tag"), ("correct", "reword")),
    ],
)
def test_what_changed_on_both_sides_is_named_once_and_then_settles(pair, here, there):
    ana, bo = pair
    CHANGES[here](ana, "ana")
    CHANGES[there](bo, "bo")
    bo.export()
    ana.export(status=1)
    assert re.search("[Bb]oth", ana.take())
    assert not re.search("[Bb]oth", ana.take())
    assert ("Port ana." in ana.texts()) == (here in ("correct", "reword"))
    for writer, reader in ((ana, bo), (bo, ana)):
        writer.export()
        reader.take()
    assert ana.texts() == bo.texts()


def test_a_hand_edit_that_both_import_is_one_item(pair):
    ana, bo = pair
    ana.file.write_text(ana.file.read_text().replace("is 80", "is 81") + "\n- By hand.\n")
    for person in (ana, bo):
        person.take()
    for writer, reader in ((ana, bo), (bo, ana)):
        writer.export()
        assert "Imported 0" in reader.take()
    written = ana.file.read_bytes()
    ana.export()
    assert ana.file.read_bytes() == written and ana.texts() == bo.texts() == {"Port is 81.", "Use pnpm.", "By hand."}


def test_the_brief_says_that_the_file_has_changed(pair):
    ana, bo = pair
    assert "facts.md" not in ana("brief").out
    bo.save("Deploy on Tuesday.")
    bo.export()
    assert re.search(r'"facts.md" has changed.*mini-tars import', ana("brief").out)
    ana.take()
    assert "facts.md" not in ana("brief").out


def test_a_fact_is_stale_on_a_machine_that_first_sees_it_after_its_file_changed(pair):
    ana, bo = pair
    (ana.folder / ".python-version").write_text("3.11\n")
    ana.save("Python 3.11 is pinned in .python-version")
    ana.export()
    (ana.folder / ".python-version").write_text("3.13\n")
    bo.take()
    assert bo.facts()["Python 3.11 is pinned in .python-version"]["stale"] == "changed"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Port is 80.", "<<<<<<< HEAD\n- Port is 81.\n=======\n- Port is 80."),
        ("- Port is 80.", "Port is 80."),
        ("- Port is 80.", "1. Port is 80."),
        ("- Port is 80.\n", "- Port is 80. "),
        ("- Port is 80.", '- Port is 80.\n  <!-- {"date":"2026-01-01"} -->'),
        ("- Port is 80.", "- Port is 80 &#55357;."),
        ("- Port is 80.", "- Port is 80, token ghp_" + "aB3d" * 9),
        ("- Port is 80.", "-"),
    ],
)
def test_a_file_that_cannot_be_read_whole_changes_nothing(pair, old, new):
    ana, _ = pair
    before = exported("--db", ana.db)
    ana.file.write_text(ana.file.read_text().replace(old, new) + "\n- Another.\n")
    assert re.search(r"line \d+", ana("import", ana.file, status=1).err)
    ana.export(status=1)
    assert exported("--db", ana.db) == before


def test_items_are_read_as_people_type_them(pair):
    ana, _ = pair
    pasted = ana.file.read_text().replace("- Port", "-\xa0Port").replace("  <!-- {", "\xa0\xa0<!-- {")
    ana.file.write_text(pasted + "\n- Smile &#55357;&#56832; &#128512;\n\n- Loose.\n", "utf-8")
    ana.take()
    assert ana.texts() == {"Port is 80.", "Use pnpm.", "Smile 😀 😀", "Loose."}
    ana.file.write_text(ana.file.read_text("utf-8").replace("- Loose.", "Loose."), "utf-8")
    assert "not a list item" in ana.take() and "Loose." in ana.texts()


def test_a_file_that_0_2_0_wrote_and_never_recorded(tmp_path, db):
    ana = Person(clone(tmp_path / "kiln", "git@git.example.org:studio/kiln"), db)
    shutil.copyfile(FIXTURES / "released" / "memory-0.2.0.db", db)
    shutil.copyfile(FIXTURES / "released" / "facts-0.2.0.md", ana.file)
    before = exported()["facts"]
    ana("export", ana.file, "--project", "kiln", "--format", "markdown")
    ana.take()
    assert exported()["facts"] == before
    refused("invalid_argument", "export", ana.file, "--project", "*", "--format", "markdown")


PIECES = ["# ", "<script>", "List<String>", "\n", "\n\n", "`", "```\n", "- ", "1. ", "> ", "===", "---", "[a](b)", "a"]
PIECES += ["[a]: b", "![", "&amp;", "\\", "~~~", "  ", "<!--", "http://a.b"]
ALLOWED = {"paragraph", "inline", "text", "softbreak", "bullet_list", "ordered_list", "list_item"}
ALLOWED |= {"code_inline", "fence", "code_block"}


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES)).map("".join).map(str.strip).filter(bool))
@example("Run\n# as root")
def test_a_text_is_rendered_as_text(text):
    item = SharedItem(Fact(1, text, "2026-01-01", "shop", "", uid="a"), "a", "")
    tokens = MarkdownIt().parse(markdown_export.dump("shop", [item]).decode())[3:]  # after the title
    every = [each for token in tokens for each in (token, *(token.children or ()))]
    comments = [each.content.strip() for each in every if each.type == "html_block"]
    assert len(comments) == 18 and all(re.fullmatch("<!-- [^<>]* -->", each) for each in comments)
    assert {re.sub("_(open|close)$", "", each.type) for each in every} - {"html_block"} <= ALLOWED


def test_two_additions_seldom_conflict(tmp_path):
    chance, clean = random.Random(1), 0
    for _ in range(40):
        *held, one, other = (
            SharedItem(Fact(at, f"Fact {at}.", "2026-01-01", "shop", ""), chance.randbytes(10).hex(), "")
            for at in range(1, 8)
        )
        for name, added in (("ours", [one]), ("base", []), ("theirs", [other])):
            (tmp_path / name).write_bytes(markdown_export.dump("shop", [*held, *added]))
        git(tmp_path, "--version")
        clean += not subprocess.run(["git", "merge-file", "ours", "base", "theirs"], cwd=tmp_path).returncode
    assert clean >= 34


class Team:
    """Two clones of one repository, and what their people have done: which texts they saved, and which they ended."""

    def __init__(self, folder):
        origin = folder / "origin.git"
        git(folder, "clone", "-q", "--bare", repository(folder / "start"), origin)
        self.people, self.saved, self.ended, self.in_conflict = [], set(), set(), set()
        for name in ("ana", "bo"):
            git(folder, "clone", "-q", "-c", "core.autocrlf=false", origin, folder / name / "shop")
            self.people.append(Person(folder / name / "shop", folder / f"{name}.db"))
        self.save(self.people[0])
        self.synchronise()

    def save(self, person, *flags):
        self.saved.add(text := f"Rule number {len(self.saved)}.")
        person.save(text, *flags)

    def end(self, person, chance, *, corrects):
        if facts := person.facts():
            self.ended.add(text := chance.choice(sorted(facts)))
            self.save(person, "--supersedes", facts[text]["id"]) if corrects else person("retire", facts[text]["id"])

    def take(self, person):
        if person.file.exists():
            person.take()

    def export(self, person):
        try:
            person.export()
        except AssertionError:
            assert "Import the file first" in person.export(status=1).err
            self.take(person)
            person.export()

    def commit(self, person):
        git(person.folder, "add", "-A")
        git(person.folder, "commit", "-q", "--allow-empty", "-m", "Facts")

    def pull_and_push(self, person):
        self.commit(person)
        try:
            git(person.folder, "pull", "-q", "--no-rebase", "--no-edit")
        except AssertionError:  # a conflict, which they settle by keeping both sides
            assert "conflict" in person("import", person.file, status=1).err
            text = person.file.read_text()
            self.in_conflict.update(re.findall(r"(?m)^- (.*)", "".join(re.findall(r"(?s)<{7}.*?>{7}", text))))
            person.file.write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", text))
            self.commit(person)
        git(person.folder, "push", "-q")

    def synchronise(self):
        for person in self.people * 3:
            self.pull_and_push(person)
            self.take(person)
            self.export(person)
            self.pull_and_push(person)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_two_people_who_share_through_git_end_with_the_same_facts(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(identity, "fresh", lambda: chance.randbytes(10).hex())
    team = Team(tmp_path)
    steps = [
        *[team.save, team.export, team.pull_and_push] * 2,
        lambda person: team.end(person, chance, corrects=True),
        lambda person: team.end(person, chance, corrects=False),
        *[team.commit, team.take],
    ]
    for _ in range(200):
        chance.choice(steps)(chance.choice(team.people))
    team.synchronise()
    ana, bo = team.people
    assert ana.texts() == bo.texts()
    assert team.saved - team.ended <= ana.texts() <= (team.saved - team.ended) | team.in_conflict


def test_a_file_stays_with_its_repository_when_another_has_its_projects_name(pair, tmp_path):
    ana, _ = pair
    git(ana.folder, "remote", "add", "origin", "https://example.com/birch/shop")
    other = Person(repository(tmp_path / "acme" / "shop"), tmp_path / "cy.db")
    git(other.folder, "remote", "add", "origin", "https://example.com/acme/shop")
    other.save("Use yarn.")
    other("import", ana.file)
    assert other("projects").out.splitlines() == ["birch/shop\t2\t0", "shop\t1\t0"]
