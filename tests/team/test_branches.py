"""A fact that was saved on a side branch holds there, and wherever that branch's work has gone."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from people import Person, alone, team
from support import git

OLD, NEW = "The database is PostgreSQL.", "The database is MongoDB."
UNMERGED, MERGED = {OLD: None, NEW: "try-mongo"}, {NEW: None}


def experiment(person, *, commit_first=False):
    old = person.save(OLD)
    person.git("switch", "-qc", "try-mongo")
    if commit_first:
        person.commit("db.py", "import pymongo\n")
    person.save(NEW, "--supersedes", old)
    if not commit_first:
        person.commit("db.py", "import pymongo\n")
    person.commit("models.py")
    person.git("switch", "-q", "main")
    person.commit("README.md")
    return person


@pytest.fixture(params=[False, True], ids=["saved-before-a-commit", "saved-after-one"])
def ana(tmp_path, request):
    """Back on main, after a correction on `try-mongo`."""
    return experiment(alone(tmp_path), commit_first=request.param)


def reasons(person):
    return [item["reason"] for item in json.loads(person("review", "--json").out)["items"]]


def test_the_old_fact_holds_on_main_and_the_correction_on_its_branch(ana, tmp_path):
    ana.git("worktree", "add", "-q", tmp_path / "mongo", "try-mongo")
    assert ana.labels() == UNMERGED
    assert ana.at(tmp_path / "mongo").labels() == MERGED
    assert ana("search", "which database?").out.index(OLD) >= 0
    assert OLD in ana.brief()
    assert reasons(ana) == []


@pytest.mark.parametrize("was_seen", [True, False])
def test_deleting_the_branch_adds_no_trust(ana, was_seen):
    if was_seen:
        ana.labels()
    ana.git("branch", "-D", "try-mongo")
    assert ana.labels() == UNMERGED
    assert reasons(ana) == ["abandoned"]


@pytest.mark.parametrize("is_deleted", [True, False])
@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_it_holds_wherever_the_branch_is_merged(ana, how, is_deleted):
    ana.git("branch", "release")
    if how == "rebase":
        ana.git("cherry-pick", "main..try-mongo")
    else:
        ana.git("merge", "-q", "--no-edit", *["--squash"] * (how == "squash"), "try-mongo")
    ana.commit()
    ana.commit("db.py", "import pymongo, bson\n")
    if is_deleted:
        ana.git("branch", "-D", "try-mongo")
    assert ana.labels() == MERGED
    ana.git("switch", "-q", "release")
    assert ana.labels() == UNMERGED


def test_a_squash_in_the_forge_counts(tmp_path):
    ana, forge = team(tmp_path, "ana", "forge")
    experiment(ana).git("push", "-q", "origin", "main", "try-mongo")
    forge.pull()
    forge.git("merge", "-q", "--squash", "origin/try-mongo")
    forge.push()
    forge.git("push", "-q", "origin", ":try-mongo")
    ana.git("pull", "-q", "--prune")
    ana.git("branch", "-D", "try-mongo")
    assert ana.labels() == MERGED


def test_a_rebased_branch_keeps_its_facts_and_takes_them_to_main(ana):
    ana.git("rebase", "-q", "main", "try-mongo")
    assert ana.labels() == MERGED
    ana.git("switch", "-q", "main")
    assert ana.labels() == UNMERGED
    ana.git("merge", "-q", "try-mongo")
    assert ana.labels() == MERGED


def test_a_first_commit_eight_days_later_changes_nothing(tmp_path, monkeypatch):
    later = (datetime.now(UTC) + timedelta(8)).isoformat()
    ana = alone(tmp_path)
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, later)
    assert experiment(ana).labels() == UNMERGED


def test_a_renamed_branch_keeps_its_facts(ana):
    ana.git("branch", "-m", "try-mongo", "mongo")
    assert ana.labels() == UNMERGED
    assert reasons(ana) == []
    ana.git("switch", "-q", "mongo")
    assert ana.labels() == MERGED


def test_reftable_makes_no_difference(tmp_path):
    try:
        git(tmp_path, "init", "-q", "--ref-format=reftable", "--initial-branch=main", "shop")
    except AssertionError:
        pytest.skip("needs git 2.45")
    ana = Person(tmp_path / "shop", tmp_path / "ana.db")
    ana.commit()
    assert experiment(ana).labels() == UNMERGED
    ana.git("merge", "-q", "--no-edit", "try-mongo")
    assert ana.labels() == MERGED


@pytest.mark.parametrize("switch", ["-q", "-qC"], ids=["another-commit", "name-used-again"])
def test_merged_facts_are_not_labelled_again(ana, switch):
    ana.git("merge", "-q", "--no-edit", "try-mongo")
    ana.git("switch", switch, "try-mongo")
    ana.commit("later.py")
    ana.git("switch", "-q", "main")
    assert ana.labels() == MERGED


def test_a_preference_has_no_branch(tmp_path):
    ana = alone(tmp_path)
    old = ana.save("Prefers long answers.", "--kind", "preference")
    ana.git("switch", "-qc", "side")
    ana.save("Prefers short answers.", "--supersedes", old)
    ana.commit("a")
    ana.git("switch", "-q", "main")
    assert ana.labels() == {"Prefers short answers.": None}


def test_a_stop_holds_on_every_branch_unless_it_comes_from_an_unmerged_correction(tmp_path):
    ana = alone(tmp_path)
    old = ana.save("We use pnpm.", "--avoid", "bun install")
    ana.git("switch", "-qc", "side")
    ana.save("Never force a push.", "--avoid", "git push --force")
    ana.save("We use bun.", "--supersedes", old, "--avoid", "pnpm install")
    ana.commit("bun.lock")
    commands = ("git push --force", "bun install", "pnpm install")
    assert list(map(ana.is_stopped, commands)) == [True, False, True]
    ana.git("switch", "-q", "main")
    assert list(map(ana.is_stopped, commands)) == [True, True, False]


def test_the_fact_that_holds_on_main_can_be_corrected_or_retired_there(ana):
    newer = ana.save("The database is PostgreSQL 17.", "--supersedes", ana.id(OLD))
    assert OLD not in ana.texts()
    assert ana.labels()["The database is PostgreSQL 17."] is None
    ana("retire", newer)
    assert OLD not in ana.texts()


def test_forgetting_an_abandoned_correction_leaves_the_old_fact(ana):
    ana.git("branch", "-D", "try-mongo")
    ana("forget", ana.id(NEW))
    assert ana.labels() == {OLD: None}


def test_retiring_an_abandoned_correction_leaves_the_old_fact(ana):
    ana.git("branch", "-D", "try-mongo")
    ana("retire", ana.id(NEW))
    assert ana.labels() == {OLD: None}


def test_saying_it_again_on_main_makes_it_hold_there(ana):
    ana.save(NEW)
    assert ana.labels() == MERGED
