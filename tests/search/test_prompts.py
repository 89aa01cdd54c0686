"""What a prompt recalls: the words that count for little, and the facts that are left out."""

import pytest

from mini_tars.assistants.habits import fingerprint, habitual
from mini_tars.service import Service
from mini_tars.store import Store

PROMPT = "list the quorble gizmos"


def recalled(service, prompt=PROMPT, **options):
    return [fact.id for fact in service.offers.for_prompt(prompt, **options)]


@pytest.mark.parametrize(
    ("text", "is_offered"),
    [
        ("Tools > Quorble gizmos\nWear padded gloves.", False),
        ("Tools > Quorble gizmos\nWear gloves near a quorble gizmo.", True),
        ("Quorble gizmos are sharp.\nWear padded gloves.", True),
        ("Quorble gizmos > Wear padded gloves.", True),
    ],
)
def test_words_that_are_only_in_a_heading_count_for_little(service, text, is_offered):
    service.remember(text)
    assert bool(recalled(service)) == is_offered


def test_a_long_fact_needs_more_words_in_common(service):
    long = service.remember("Quorble gizmos need zinc flanges and cobalt sprockets. " + "Owls hoot. " * 70)
    assert recalled(service) == []
    assert recalled(service, "order zinc flanges and cobalt sprockets for the quorble gizmos") == [long]


@pytest.mark.parametrize(("project", "is_offered"), [("Quorble-Gizmos", False), ("shop", True)])
def test_the_projects_own_name_recalls_nothing(db, project, is_offered):
    with Store(db) as store:
        service = Service(store, default_project=project)
        service.remember("Quorble gizmos need zinc flanges.")
        assert bool(recalled(service)) == is_offered
        assert recalled(service, "order zinc flanges for the quorble gizmos")


def test_hidden_facts_make_room_for_others_but_not_for_weak_ones(service):
    ids = [service.remember(f"Quorble gizmos need {metal}.") for metal in ("zinc", "tin", "lead", "iron")]
    service.remember("The old mural by the door shows a gizmo, a zebra and an okapi.")
    for number in range(60):
        service.remember(f"Owl {number} hoots.")
    first = recalled(service, "quorble gizmos")
    assert len(first) == 3
    assert recalled(service, "quorble gizmos", hidden=first) == list(set(ids) - set(first))
    assert recalled(service, "quorble gizmos", hidden=ids) == []


def test_a_habit_is_a_word_of_many_different_prompts():
    earlier = [fingerprint(f"{task}. Ponder!") for task in ("Rename tables", "Sort imports")]
    assert habitual("Add columns. PONDER", earlier) == {"ponder"}
    assert habitual("Add columns. Ponder", earlier[:1] * 5) == set()
    assert habitual("Sort imports. Ponder!", earlier) == set()


def test_a_word_that_comes_up_twice_in_a_long_session_is_no_habit():
    prompts = ["Deploy it. Ponder.", "Deploy again. Ponder.", *(f"Fix bug {number}. Ponder." for number in range(18))]
    assert habitual("Deploy on Friday. Ponder.", list(map(fingerprint, prompts))) == {"ponder"}


def test_a_fingerprint_is_one_short_token():
    token = fingerprint(" ".join(f"word{number}" for number in range(50_000)))
    assert token.split() == [token] and len(token) < 2_000 and "word" not in token
