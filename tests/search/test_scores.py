"""The retrieval gate. When a score rises, raise its floor here and its figure in docs/scoreboard.md."""

import subprocess
import sys

import pytest
from support import ROOT

from evals import offers, originals, retrieval, sets

# Counts of questions: hit@1, hit@3, hit@10 and flagged may not fall, and false alarms may not rise.
FLOORS = {
    "devnotes": (78, 93, 99, 17, 8),
    "vetagenda": (17, 21, 24, 5, 2),
    "faquad": (497, 576, 602, 0, 6),
    "locomo-facts": (362, 486, 571, 92, 29),
    "locomo-turns": (380, 549, 643, 88, 20),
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
    assert offered >= 82 >= 0.9 * changes
    assert noisy <= 13 <= 0.2 * unrelated


def test_the_prompt_hook_offers_the_right_fact_and_otherwise_stays_silent():
    (helped, having), (silent, others) = offers.prompts().values()
    assert helped >= 57 >= 0.7 * having
    assert silent >= 98 >= 0.95 * others
