"""What the memory offers unasked. These sets are applied to the facts of `devnotes`."""

from collections.abc import Iterator

from evals import retrieval, sets
from mini_tars.service import Service


def _cases(name: str, key: str) -> Iterator[tuple[Service, dict[object, int], sets.Json]]:
    memories = {collection["name"]: collection for collection in sets.read(sets.DATA / "devnotes.json")["collections"]}
    for collection in sets.read(sets.DATA / f"{name}.json")["collections"]:
        with retrieval.loaded(memories[collection["name"]]) as (service, ids):
            for case in collection[key]:
                yield service, ids, case


def contradictions() -> dict[str, tuple[int, int]]:
    """Each statement is stored, judged by `similar`, and forgotten again."""
    changes, unrelated = [], []
    for service, ids, statement in _cases("changes", "statements"):
        stored = service.record(statement["text"])
        offered = {fact.id for fact in service.similar(stored)}
        service.forget(stored.fact.id)
        if statement["replaces"]:
            changes.append(any(ids[old] in offered for old in statement["replaces"]))
        else:
            unrelated.append(bool(offered))
    return {
        "Changes: the replaced fact is in `similar`": (sum(changes), len(changes)),
        "New, unrelated facts that draw any offer": (sum(unrelated), len(unrelated)),
    }


def prompts() -> dict[str, tuple[int, int]]:
    helped, silent = [], []
    for service, ids, prompt in _cases("prompts", "prompts"):
        offered = {fact.id for fact in service.recall(prompt["text"])}
        if prompt["gold"]:
            helped.append(any(ids[gold] in offered for gold in prompt["gold"]))
        else:
            silent.append(not offered)
    return {
        "Prompts that have a fact: the hook offers it": (sum(helped), len(helped)),
        "Other prompts: the hook stays silent": (sum(silent), len(silent)),
    }
