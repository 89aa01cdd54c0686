"""What the memory offers unasked: `similar`, the prompt hook, and a newer fact beside an older one.

Each measure is (count, out of).
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from evals import keywords, retrieval, sets
from mini_tars.facts.draft import Draft
from mini_tars.search.weights import Weights
from mini_tars.service import Service

Measures = dict[str, tuple[int, int]]


def tally(outcomes: Iterable[bool]) -> tuple[int, int]:
    outcomes = list(outcomes)
    return sum(outcomes), len(outcomes)


@contextmanager
def _stored_for_now(service: Service, text: str, words: Iterable[str] = ()) -> Iterator[tuple[int, set[int]]]:
    """The new fact's id and the ids in its `similar`. It is forgotten afterwards, so that each is judged alone."""
    stored = service.writes.record(service.writes.draft(text, keywords=words))
    yield stored.fact.id, {fact.id for fact in service.reads.similar(stored)}
    if not stored.duplicate:
        service.forget(stored.fact.id)


def _cases(name: str, key: str) -> Iterator[tuple[Service, dict[object, int], sets.Json]]:
    """The cases of a set that is applied to the facts of `devnotes`."""
    memories = {collection["name"]: collection for collection in sets.read(sets.DATA / "devnotes.json")["collections"]}
    for collection in sets.read(sets.DATA / f"{name}.json")["collections"]:
        with retrieval.loaded(memories[collection["name"]]) as (service, ids):
            for case in collection[key]:
                yield service, ids, case


def contradictions() -> Measures:
    changes, unrelated = [], []
    for service, ids, statement in _cases("changes", "statements"):
        with _stored_for_now(service, statement["text"]) as (_, offered):
            if statement["replaces"]:
                changes.append(any(ids[old] in offered for old in statement["replaces"]))
            else:
                unrelated.append(bool(offered))
    return {
        "Changes: the replaced fact is in `similar`": tally(changes),
        "New, unrelated facts that draw any offer": tally(unrelated),
    }


def prompts() -> Measures:
    helped, silent = [], []
    for service, ids, prompt in _cases("prompts", "prompts"):
        offered = {fact.id for fact in service.offers.for_prompt(prompt["text"])}
        if prompt["gold"]:
            helped.append(any(ids[gold] in offered for gold in prompt["gold"]))
        else:
            silent.append(not offered)
    return {
        "Prompts that have a fact: the hook offers it": tally(helped),
        "Other prompts: the hook stays silent": tally(silent),
    }


def recall(dataset: sets.Json, weights: Weights | None = None, *, mode: str = "none") -> Measures:
    """Of a set's own `prompts`. Recalled: the hook offers a gold fact. Silent: nothing, where there is none."""
    recalled, silent = [], []
    for collection in keywords.given(dataset, mode)["collections"]:
        with retrieval.loaded(collection, weights) as (service, ids):
            for prompt in collection["prompts"]:
                offered = {fact.id for fact in service.offers.for_prompt(prompt["prompt"])}
                if prompt["gold"]:
                    recalled.append(any(ids[gold] in offered for gold in prompt["gold"]))
                else:
                    silent.append(not offered)
    return {"recalled": tally(recalled), "silent": tally(silent)}


def changes(dataset: sets.Json, weights: Weights | None = None, *, mode: str = "none") -> Measures:
    """Of a set's own `changes`, each stored alone and unlinked.

    Found: `similar` holds the replaced fact. Noise: any offer where nothing is replaced. Newer: of the questions
    about the replaced fact whose top 3 has it or the change, those that have the change.
    """
    found, noise, newer = [], [], []
    for collection in keywords.given(dataset, mode)["collections"]:
        with retrieval.loaded(collection, weights) as (service, ids):
            for change in collection["changes"]:
                with _stored_for_now(service, change["text"], change.get("keywords", ())) as (new, offered):
                    if not (replaced := change["replaces"]):
                        noise.append(bool(offered))
                        continue
                    found.append(ids[replaced] in offered)
                    asked = (question for question in collection["questions"] if replaced in question["gold"])
                    tops = ({fact.id for fact, _ in retrieval.search(service, question, 3)} for question in asked)
                    newer += [new in top for top in tops if top & {new, ids[replaced]}]
    return {"found": tally(found), "noise": tally(noise), "newer": tally(newer)}


def rule_lines(weights: Weights | None = None) -> Measures:
    """Unrelated lines of one project, stored one after another with no keywords."""
    offered = []
    for collection in sets.read(sets.DATA / "rule-lines.json")["collections"]:
        with retrieval.loaded({"facts": []}, weights) as (service, _):
            offered += [bool(service.reads.similar(service.writes.record(Draft(line)))) for line in collection["lines"]]
    return {"Unrelated rule lines that draw any offer": tally(offered)}
