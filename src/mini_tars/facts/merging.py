"""Adding facts from elsewhere to a database in use."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from mini_tars.common.text import fold, wording
from mini_tars.messages import commands
from mini_tars.models import Fact
from mini_tars.store import Store
from mini_tars.transfer.collector import Incoming

Progress = Callable[[list[Fact]], Iterable[Fact]]
_Key = tuple[str, str, str]  # what makes two facts the same: wording, date, project


@dataclass
class Summary:
    added: int = 0
    corrected: int = 0  # facts already here that are now superseded
    skipped: list[tuple[str, str]] = field(default_factory=list)
    conflicts: list[tuple[int, int]] = field(default_factory=list)  # two corrections of one fact, both current
    contrary: list[tuple[int, int]] = field(default_factory=list)  # links that run the other way here


def merge(store: Store, incoming: Incoming, progress: Progress = iter) -> Summary:
    """All or nothing. Merging the same thing again adds nothing."""
    summary = Summary(skipped=list(incoming.skipped))
    facts = sorted(incoming.facts, key=lambda fact: fact.id)
    chained = {end for fact in facts if fact.superseded_by for end in (fact.id, fact.superseded_by)}

    def key(fact: Fact) -> _Key:
        return wording(fact.text), fact.date if incoming.dated else "", fold(fact.project or "")

    with store.writing():
        ours = store.all()
        their_keys, our_keys = ({fact.id: key(fact) for fact in side} for side in (facts, ours))
        here = _pair_up(facts, their_keys, ours, our_keys)
        twins = {each: fact_id for fact_id, each in our_keys.items()}
        spellings = {fold(name): name for name in reversed(store.spellings())}
        for fact in progress(facts):
            # A chain may hold the same words twice (a change undone, new tags), and then both are needed.
            twin = here.get(fact.id) or (
                None if incoming.events or fact.id in chained else twins.get(their_keys[fact.id])
            )
            if twin:
                summary.skipped.append((incoming.origins.get(fact.id, f"#{fact.id}"), commands.SKIP_REPEAT(id=twin)))
                continue
            project = fact.project and spellings.setdefault(fold(fact.project), fact.project)
            here[fact.id] = twins[their_keys[fact.id]] = store.insert(
                replace(fact, project=project, superseded_by=None)
            )
            summary.added += 1
        links = [(here[fact.id], here[fact.superseded_by]) for fact in facts if fact.superseded_by]
        _link(store, ours, links, summary)
    return summary


def _pair_up(
    theirs: list[Fact], their_keys: dict[int, _Key], ours: list[Fact], our_keys: dict[int, _Key]
) -> dict[int, int]:
    """Our id for each of their facts that is already here, one to one, the closest likeness first."""
    pairs: dict[int, int] = {}
    likenesses: tuple[Callable[[Fact], object], ...] = (
        lambda fact: (fact.text, fact.created_at),
        lambda fact: fact.text,
        lambda _: None,
    )
    for likeness in likenesses:
        taken = set(pairs.values())
        free = defaultdict(list)
        for fact in reversed(ours):
            if fact.id not in taken:
                free[our_keys[fact.id], likeness(fact)].append(fact.id)
        for fact in theirs:
            if fact.id not in pairs and (candidates := free.get((their_keys[fact.id], likeness(fact)))):
                pairs[fact.id] = candidates.pop()
    return pairs


def _link(store: Store, ours: list[Fact], links: list[tuple[int, int]], summary: Summary) -> None:
    ahead = {fact.id: fact.superseded_by for fact in ours if fact.superseded_by}
    were_here = {fact.id for fact in ours}

    def current(fact_id: int) -> int:
        passed = set()
        while fact_id in ahead and fact_id not in passed:
            passed.add(fact_id)
            fact_id = ahead[fact_id]
        ahead.update(dict.fromkeys(passed, fact_id))  # a short cut, so that long chains stay linear
        return fact_id

    for old, new in links:
        if old in ahead:
            continue
        if current(new) == old:
            summary.contrary.append((old, new))
            continue
        store.link(old, new)
        ahead[old] = new
        summary.corrected += old in were_here
    ends = dict.fromkeys((current(old), current(new)) for old, new in links)
    summary.conflicts = [(one, other) for one, other in ends if one != other]
