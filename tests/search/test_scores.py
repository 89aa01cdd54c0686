"""The retrieval gate. When a score rises, raise its floor here and its figure in docs/scoreboard.md."""

import subprocess
import sys
from statistics import mean

import pytest
from support import ROOT

from evals import offers, originals, pairs, retrieval, sessions, sets

pytestmark = pytest.mark.slow

# Counts of questions: hit@1, hit@3, hit@10 and flagged may not fall, and false alarms may not rise.
FLOORS = {
    "devnotes": (87, 103, 108, 16, 4),
    "devteams": (117, 131, 145, 38, 27),
    "fieldteams": (46, 57, 59, 10, 7),
    "vetagenda": (19, 24, 26, 5, 2),
    "faquad": (498, 574, 600, 0, 3),
    "locomo-facts": (363, 485, 571, 87, 16),
    "locomo-turns": (380, 546, 642, 81, 13),
}


def at_hand(path):
    if not path.exists():
        pytest.skip("the public data is not beside this clone")
    return path


def scores(name):
    return retrieval.measure(retrieval.answers(sets.read(at_hand(sets.standard_paths()[name]))))


@pytest.mark.parametrize("name", FLOORS)
def test_no_score_falls(name):
    *counts, false_alarms = (count for count, _ in scores(name).values())
    *floors, most_false_alarms = FLOORS[name]
    assert all(count >= floor for count, floor in zip(counts, floors, strict=True)), counts
    assert false_alarms <= most_false_alarms


def test_vetagenda_meets_the_requirements():
    measured = scores("vetagenda")
    assert measured["hit@3"][0] >= 19
    assert measured["flagged"][0] >= 5
    assert measured["false alarm"][0] * 5 <= measured["false alarm"][1]


def test_a_question_is_asked_in_its_recorded_mode():
    facts = [
        {"id": "a", "date": "2026-01-01", "text": "Port 80."},
        {"id": "b", "date": "2026-01-02", "text": "Port 81.", "supersedes": "a"},
    ]
    questions = [{"q": "80", "gold": ["a"], "history": True}, {"q": "80", "gold": ["a"]}]
    answers = retrieval.answers({"collections": [{"facts": facts, "questions": questions}]})
    assert [answer.rank for answer in answers] == [1, None]


def test_the_original_files_give_the_same_sets():
    raw = at_hand(sets.SHARED / "evals" / "raw")

    def content(dataset):
        return [
            [(fact["date"], fact["text"].strip()) for fact in collection["facts"]]
            + [(question["q"], sorted(question["gold"])) for question in collection["questions"]]
            for collection in dataset["collections"]
        ]

    derived = originals.locomo(sorted(raw.glob("locomo-*.json")), tuning_half=True)
    for dataset in [*derived, originals.faquad([raw / "faquad.json"], tuning_half=True)]:
        assert content(dataset) == content(sets.read(sets.standard_paths()[dataset["name"]]))


def test_the_command_prints_the_published_row_types_and_misses():
    command = [sys.executable, "-m", "evals", sets.DATA / "devnotes.json", "--by-type", "--misses"]
    output = subprocess.run(command, cwd=ROOT, capture_output=True, check=True, encoding="utf-8").stdout
    assert output.partition("\n\n")[0] in (ROOT / "docs" / "scoreboard.md").read_text("utf-8")
    assert "| devnotes | typo |" in output
    assert "  wanted: " in output


def test_contradictions_are_offered_and_new_facts_are_left_alone():
    (offered, changes), (noisy, unrelated) = offers.contradictions().values()
    assert offered >= 80 >= 0.88 * changes
    assert noisy <= 6 <= 0.1 * unrelated


def test_the_prompt_hook_offers_the_right_fact_and_otherwise_stays_silent():
    (helped, having), (silent, others) = offers.prompts().values()
    assert helped >= 54 >= 0.67 * having
    assert silent >= 98 >= 0.95 * others


@pytest.mark.parametrize(
    ("name", "mode", "real", "false"),
    [
        ("devteams", "saving", 32, 3),
        ("devteams", "half", 20, 6),
        ("devteams", "none", 13, 3),
        ("fieldteams", "saving", 13, 1),
        ("fieldteams", "half", 9, 0),
        ("fieldteams", "none", 1, 0),
    ],
)
def test_a_review_lists_the_changes_and_few_other_pairs(name, mode, real, false):
    outcome = pairs.outcome(name, mode)
    assert outcome.real >= real
    assert outcome.listed - outcome.real <= false


DEVTEAMS = sets.read(sets.DATA / "devteams.json")


@pytest.mark.parametrize(
    ("mode", "hits", "separation", "false_alarms"),
    [
        ("none", 77, 44, 24),
        ("saving", 94, 70, 13),
        ("searching", 99, 50, 12),
        ("both", 100, 76, 4),
        ("half", 85, 50, 20),
    ],
)
def test_keywords_keep_their_gains(mode, hits, separation, false_alarms):
    measured = retrieval.measure(retrieval.answers(DEVTEAMS, mode=mode))
    percent = {name: 100 * count / total for name, (count, total) in measured.items()}
    assert percent["hit@3"] >= hits
    assert retrieval.separation(measured) >= separation
    assert percent["false alarm"] <= false_alarms


def test_offers_with_saved_keywords():
    measured = offers.recall(DEVTEAMS, mode="saving") | offers.changes(DEVTEAMS, mode="saving")
    recalled, silent, found, noise, newer = (count / total for count, total in measured.values())
    assert recalled >= 0.79 and silent >= 0.9
    assert found == 1 and noise <= 0.25 and newer >= 0.96


@pytest.mark.parametrize(("mode", "fewest_recalled"), [("none", 34), ("saving", 43), ("half", 39)])
def test_the_prompt_hook_keeps_its_counts_on_devteams(mode, fewest_recalled):
    (recalled, _), (silent, others) = offers.recall(DEVTEAMS, mode=mode).values()
    assert recalled >= fewest_recalled and silent >= 0.9 * others


def test_unrelated_rule_lines_seldom_draw_an_offer():
    [(offered, lines)] = offers.rule_lines().values()
    assert offered <= 9 <= 0.07 * lines


def test_the_needed_fact_is_in_context():
    in_context, recalled, silent = (count / total for count, total in sessions.fieldteams().values())
    assert in_context >= 39 / 40 and recalled >= 0.37 and silent >= 0.9


def test_real_prompts_seldom_draw_a_wrong_offer():
    at_hand(sessions.REAL_PROMPTS)
    measured, longest = sessions.real_prompts()
    *by_repository, _ = measured.values()
    assert all(silent >= 0.95 * prompts for silent, prompts in by_repository) and longest <= 1_200


def test_a_tasks_needs_are_shown_within_its_budget():
    at_hand(sessions.LESSONS)
    *_, both = sessions.lessons()
    assert mean(both.by_the_end) >= 0.85 and mean(both.before_the_first_edit) >= 0.6
    assert mean(both.characters) <= 11_000 and max(both.characters) <= 13_000


def test_wrong_commands_are_stopped_and_errors_bring_their_facts():
    measured = {name.removesuffix(" (`fieldteams`)"): count for name, (count, _) in sessions.commands().items()}
    assert measured["Wrong commands stopped"] >= 9 and measured["Harmless commands stopped"] == 0
    assert measured["Errors: recalled"] >= 6 and measured["Errors: silent"] >= 7
