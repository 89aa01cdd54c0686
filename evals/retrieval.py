"""Asking a set's questions, and measuring the answers."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from evals import keywords
from evals.sets import Json
from mini_tars.models import Fact, Hit
from mini_tars.search.weights import Weights
from mini_tars.service import Service
from mini_tars.store import Store

DEFAULT_TODAY = "2026-12-31"  # fixed, so that scores do not drift with the clock


@dataclass(frozen=True)
class Answer:
    question: Json
    rank: int | None  # of the first gold fact, from 1
    unsure: bool  # nothing came back, or the first result is weak
    returned: list[str]
    gold: list[str]


@contextmanager
def loaded(collection: Json, weights: Weights | None = None) -> Iterator[tuple[Service, dict[object, int]]]:
    """A service holding the collection's facts, and the id that each one was given."""
    today = collection.get("today") or DEFAULT_TODAY
    now = datetime.fromisoformat(today).replace(hour=12, tzinfo=UTC)
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder) / "memory.db") as store:
        service = Service(store, zone=UTC, clock=lambda: now, weights=weights)
        ids: dict[object, int] = {}
        with store.writing():
            for fact in collection["facts"]:
                old = ids[fact["supersedes"]] if fact.get("supersedes") is not None else None
                ids[fact["id"]] = service.remember(
                    fact["text"], fact["date"], supersedes=old, keywords=fact.get("keywords")
                )
        yield service, ids


def search(service: Service, question: Json, limit: int) -> list[tuple[Fact, Hit]]:
    history = question.get("history", False)
    return service.search(question["q"], limit, include_superseded=history, keywords=question.get("keywords"))


def ask_service(collection: Json, weights: Weights | None = None) -> Iterator[Answer]:
    texts = {fact["id"]: fact["text"] for fact in collection["facts"]}
    with loaded(collection, weights) as (service, ids):
        for question in collection["questions"]:
            found = search(service, question, 10)
            gold = {ids[fact_id] for fact_id in question["gold"]}
            yield Answer(
                question,
                rank=next((rank for rank, (fact, _) in enumerate(found, 1) if fact.id in gold), None),
                unsure=not found or found[0][1].weak_match,
                returned=[fact.text for fact, _ in found],
                gold=[texts[fact_id] for fact_id in question["gold"]],
            )


def answers(dataset: Json, ask=ask_service, *, mode: str = "none") -> list[Answer]:
    """`mode`, one of `keywords.MODES`, says when the set's keywords are given."""
    return [answer for collection in keywords.given(dataset, mode)["collections"] for answer in ask(collection)]


def measure(given: list[Answer]) -> dict[str, tuple[int, int]]:
    """Each measure as (count, out of)."""
    answerable = [answer for answer in given if answer.gold]
    unanswerable = [answer for answer in given if not answer.gold]
    right_first = [answer for answer in answerable if answer.rank == 1]
    hits = {
        f"hit@{k}": (sum(answer.rank is not None and answer.rank <= k for answer in answerable), len(answerable))
        for k in (1, 3, 10)
    }
    return hits | {
        "flagged": (sum(answer.unsure for answer in unanswerable), len(unanswerable)),
        "false alarm": (sum(answer.unsure for answer in right_first), len(right_first)),
    }


def separation(measures: dict[str, tuple[int, int]]) -> float:
    """Flagged minus false alarm, in points: 0 for a flag set at random, 100 for a perfect one."""
    (flagged, unanswerable), (alarms, right) = measures["flagged"], measures["false alarm"]
    return 100 * (flagged / max(unanswerable, 1) - alarms / max(right, 1))
