"""The commands against the reference model of a fact's life, step by step, while the days go by."""

import json
import random
import re
import shutil
from datetime import UTC, date, datetime, time, timedelta

import pytest
import time_machine
from life import Memory, Refused
from support import exported, refused, run

START = date(2026, 3, 2)
TEXTS = [f"Port is {number}." for number in (80, 81, 82)]
MOST_FACTS = 9  # so that one search returns them all


@pytest.fixture
def calendar(monkeypatch):
    """Call it to move to noon of a day."""
    monkeypatch.setenv("MINI_TARS_TZ", "UTC")
    with time_machine.travel(datetime.combine(START, time(12), UTC)) as clock:
        yield lambda day: clock.move_to(datetime.combine(day, time(12), UTC))


def ids(*command):
    return {fact["id"] for fact in json.loads(run(*command, "--json").out)["results"]}


def flags(**values):
    return [word for name, value in values.items() if value for word in (f"--{name}", value)]


def take_a_step(model, chance):
    """Change the model, and return the command that should do the same, with its exit status."""

    def near():
        return model.today + timedelta(chance.choice([-2, 0, 1, 2, 3]))

    text, known = chance.choice(TEXTS), chance.choice([*model.facts] or [None])
    actions = ["save", "correct", "correct", "correct"] * (len(model.facts) < MOST_FACTS)
    action = chance.choice([*actions, "edit", "retire", "revive", "forget"]) if known else "save"
    if action in ("save", "correct"):
        day, expires = (near() if chance.random() < odds else None for odds in (0.5, 0.25))
        corrects = chance.choice([known, max(model.facts)]) if action == "correct" else None
        command = ["remember", text, *flags(date=day, expires=expires, supersedes=corrects)]
        change, arguments = model.save, (text, day, expires, corrects)
    elif action == "edit":
        command, change, arguments = ["edit", known, "--text", text], model.edit, (known, text)
    else:
        known = chance.choice([known, max(model.facts)])
        command, change, arguments = [action, known], getattr(model, action), (known,)
    try:
        change(*arguments)
    except Refused:
        return command, 1
    return command, 0


def assert_it_holds_the_same(model, *db):
    stored = {fact["id"]: (fact["text"], fact["superseded_by"]) for fact in exported(*db)["facts"]}
    assert stored == {fact.id: (fact.text, fact.successor) for fact in model.facts.values()}
    assert ids("list", *db) == model.current()


def assert_every_reading_agrees(model, chance):
    assert_it_holds_the_same(model)
    day = model.today + timedelta(chance.randint(-3, 3))
    assert ids("search", "port", "--limit", 10) == model.current()
    assert ids("search", "port", "--limit", 10, "--as-of", day) == model.as_of(day)
    assert set(map(int, re.findall(r"(?m)^#(\d+) ", run("brief").out))) == model.current()
    for fact_id in chance.sample(sorted(model.facts), min(len(model.facts), 2)):
        assert (fact_id in ids("search", f"#{fact_id}")) == (fact_id in model.current())
        assert (fact_id in ids("search", f"#{fact_id}", "--as-of", day)) == (fact_id in model.as_of(day))
        for line in run("show", fact_id).out.split("\n\n")[-1].splitlines():
            if link := re.match(r"(\d+)\t", line):
                assert line.endswith("current") == (int(link[1]) in model.as_of(model.today))


def assert_every_copy_agrees(model, folder):
    """An import into an empty database, a merge into one that has merged every step, and a restored backup."""
    export, merged = run("export", "-").stdout, ("--db", folder.parent / "merged.db")
    run("import", "-", "--db", folder / "imported.db", stdin=export)
    assert_it_holds_the_same(model, "--db", folder / "imported.db")
    for fact_id in re.findall(r"mini-tars forget (\d+)", run("import", "-", "--merge", *merged, stdin=export).out):
        run("forget", fact_id, *merged)
    assert_it_holds_the_same(model, *merged)
    if model.facts:
        run("restore", json.loads(run("backup", "--json").out)["path"], "--db", folder / "restored.db")
        assert_it_holds_the_same(model, "--db", folder / "restored.db")


@pytest.mark.parametrize("seed", range(1, 12))
@pytest.mark.slow
def test_the_product_and_the_model_agree_after_every_step(db, tmp_path, calendar, seed):
    chance, model = random.Random(seed), Memory(START)
    run("import", "-", stdin=b'{"schema_version": 1, "facts": []}')
    for step in range(25):
        model.today += timedelta(chance.choice([0, 0, 0, 1, 2]))
        calendar(model.today)
        (folder := tmp_path / f"step-{step}").mkdir()
        command, status = take_a_step(model, chance)
        print(model.today, *command)  # shown if it fails
        if command[0] == "forget":
            cleaned = json.loads(run("backup", "--json").out)["path"]
            carried = shutil.copyfile(cleaned, folder / "carried.db")
        run(*command, status=status)
        if command[0] == "forget":  # going back to the moment before must not bring anything back
            run("restore", chance.choice([cleaned, carried]))
        assert_every_reading_agrees(model, chance)
        assert_every_copy_agrees(model, folder)


@pytest.mark.parametrize(("expires", "current"), [(None, {3}), ("2026-03-01", {1})])
@pytest.mark.parametrize("is_carried", [False, True])
def test_a_restore_relinks_as_the_forget_did(calendar, tmp_path, expires, current, is_carried):
    run("remember", "Port is 80.")
    run("remember", "Port is 81.", "--supersedes", 1)
    run("remember", "Port is 80.", *flags(expires=expires))
    backup = json.loads(run("backup", "--json").out)["path"]
    backup = shutil.copyfile(backup, tmp_path / "carried.db") if is_carried else backup
    run("forget", 2)
    before = exported()["facts"]
    run("restore", backup)
    assert (exported()["facts"], ids("list")) == (before, current)


@pytest.fixture
def change_to_come(calendar):
    run("remember", "Port is 80.", "--project", "a")
    run("remember", "Port is 81.", "--supersedes", 1, "--date", "2026-03-10")


def test_retiring_a_correction_before_its_day_cancels_it_on_every_machine(change_to_come, calendar, tmp_path):
    other, before = ("--db", tmp_path / "other.db"), run("export", "-").stdout
    run("import", "-", *other, stdin=before)
    assert [fact["id"] for fact in json.loads(run("retire", 2, "--json").out)["restored"]] == [1]
    run("import", "-", "--merge", stdin=before)
    run("import", "-", "--merge", *other, stdin=run("export", "-").stdout)
    calendar(date(2026, 3, 11))
    assert ids("list") == ids("list", *other) == {1}
    assert "It supersedes #1" in run("remember", "Port is 82.", "--supersedes", 1).out


def test_show_calls_current_the_fact_that_holds_today(change_to_come):
    marks = [line.split("\t")[-1] for line in run("show", 2).out.splitlines()[-2:]]
    assert marks == ["superseded by #2, current", "still to come"]


def test_a_projects_export_keeps_a_fact_until_the_day_of_its_correction(change_to_come, calendar, tmp_path):
    run("edit", 2, "--project", "b")
    other, file = ("--db", tmp_path / "other.db"), tmp_path / "facts.json"
    run("export", file, "--project", "a")
    run("import", file, *other)
    assert [fact["superseded_by"] for fact in exported(*other)["facts"]] == [None]
    calendar(date(2026, 3, 9))
    assert 1 in ids("list", *other)
    calendar(date(2026, 3, 10))
    assert 1 not in ids("list", *other)


def test_a_merge_names_a_fact_that_was_edited_into_the_text_of_another(tmp_path):
    other = "--db", tmp_path / "other.db"
    run("remember", "Port is 80.")
    run("import", "-", *other, stdin=run("export", "-").stdout)
    run("remember", "Port is 81.")
    run("edit", 1, "--text", "port is 81.", *other)
    ours, theirs = run("export", "-").stdout, run("export", "-", *other).stdout
    assert "#1 and #2 now say the same" in run("import", "-", "--merge", stdin=theirs).out
    assert "#1 and #2 now say the same" in run("import", "-", "--merge", *other, stdin=ours).out
    assert "say the same" not in run("import", "-", "--merge", stdin=theirs).out


@pytest.mark.parametrize(
    "ending", [("retire", 1), ("edit", 1, "--expires", "2026-03-01"), ("remember", "Port is 81.", "--supersedes", 1)]
)
def test_a_revival_undoes_an_ending_on_every_machine_until_the_next(calendar, tmp_path, ending):
    other = "--db", tmp_path / "other.db"

    def exchange():
        ours, theirs = run("export", "-").stdout, run("export", "-", *other).stdout
        run("import", "-", "--merge", stdin=theirs)
        run("import", "-", "--merge", *other, stdin=ours)

    run("remember", "Port is 80.", "--date", "2026-01-01", "--keywords", "socket", "--files", "a.py")
    [before] = exported()["facts"]
    run(*ending)
    run("import", "-", *other, stdin=run("export", "-").stdout)
    current = ids("list")
    assert json.loads(run("revive", 1, "--json").out)["facts"][0]["id"] == 1
    assert exported()["facts"][0] | {"edits": None} == before | {"edits": None}
    exchange()
    assert ids("list") == ids("list", *other) == current | {1}
    run(*ending, *other)
    exchange()
    assert ids("list") == ids("list", *other) == current


def test_a_revival_is_all_or_nothing_and_never_repeats_a_current_fact():
    for text in ("Use pnpm.", "Port is 80."):
        run("remember", text)
    run("retire", 1, 2)
    run("remember", "port is 80.")
    assert "retire 3" in refused("invalid_argument", "revive", 1, 2)
    refused("unknown_id", "revive", 1, 9)
    assert ids("list") == {3}
