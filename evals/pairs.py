"""The pairs that `review` lists, when a set's facts and its changes are all stored, with no change linked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from evals import keywords, retrieval, sets
from evals.tables import table
from mini_tars.service import Service

SETS = ("devteams", "fieldteams")
MODES = ("saving", "half", "none")

Pairs = set[frozenset[int]]


class Outcome(NamedTuple):
    real: int  # of those listed
    listed: int
    changes: int  # that replace a fact
    is_capped: bool


@contextmanager
def stored(dataset: sets.Json) -> Iterator[tuple[Service, Pairs]]:
    """A service with each collection as a project, and the ids of each change with the fact that it replaces."""
    real: Pairs = set()
    with retrieval.loaded({"facts": []}) as (service, _):
        for collection in dataset["collections"]:
            project, ids = collection["name"], {}
            for fact in collection["facts"]:
                old = ids.get(fact.get("supersedes"))
                ids[fact["id"]] = service.remember(
                    fact["text"], fact["date"], project=project, supersedes=old, keywords=fact.get("keywords")
                )
            for change in collection["changes"]:
                new = service.remember(change["text"], project=project, keywords=change.get("keywords"))
                if change["replaces"]:
                    real.add(frozenset((ids[change["replaces"]], new)))
        yield service, real


def outcome(name: str, mode: str) -> Outcome:
    """Of one review of all the set's projects. `mode`, one of `keywords.MODES`, says which facts have keywords."""
    with stored(keywords.given(sets.read(sets.DATA / f"{name}.json"), mode)) as (service, real):
        review = service.reviews.of()
    listed = {frozenset(fact.id for fact in each.facts) for each in review.findings if each.reason == "pair"}
    return Outcome(len(listed & real), len(listed), len(real), review.more_pairs)


def report() -> str:
    rows = []
    for name in SETS:
        for mode in MODES:
            real, listed, changes, is_capped = outcome(name, mode)
            rows.append([name, mode, f"{real} of {listed}", f"{real} of {changes}", "yes" if is_capped else "no"])
    return table(["Set", "Keywords given", "Listed pairs that are real", "Changes found", "Cut at the cap"], rows)
