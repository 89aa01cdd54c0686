"""Adding facts from elsewhere to a database in use."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mini_tars.common import coerce
from mini_tars.facts import repeats
from mini_tars.facts.draft import Batch, Progress
from mini_tars.facts.projects import Spellings
from mini_tars.messages import commands
from mini_tars.models import Fact

if TYPE_CHECKING:
    from mini_tars.store import Store


@dataclass
class Summary:
    added: int = 0
    corrected: int = 0  # facts already here that are now superseded
    skipped: list[tuple[str, str]] = field(default_factory=list)
    conflicts: list[tuple[int, int]] = field(default_factory=list)  # two corrections of one fact, both current
    contrary: list[tuple[int, int]] = field(default_factory=list)  # links that run the other way here


def merge(store: "Store", batch: Batch, progress: Progress) -> Summary:
    """Inside a write. Merging the same thing again adds nothing."""
    summary = Summary(skipped=list(batch.skipped))
    facts, ours = sorted(batch.facts, key=lambda fact: fact.id), store.all()
    chained = {end for fact in facts if fact.superseded_by for end in (fact.id, fact.superseded_by)}

    def key(fact: Fact) -> Hashable:
        return repeats.key(fact.text, fact.project), fact.date if batch.dated else ""

    here = _pair_up(facts, ours, key)
    twins, taken, spellings = {key(fact): fact.id for fact in ours}, {fact.uid for fact in ours}, Spellings(store)
    for fact in progress(facts):
        # A chain may hold the same words twice (a change undone, new tags), and then both are needed.
        if twin := here.get(fact.id) or (None if batch.events or fact.id in chained else twins.get(key(fact))):
            summary.skipped.append((batch.origins.get(fact.id, f"#{fact.id}"), commands.SKIP_REPEAT(id=twin)))
            _add_keywords(store, twin, fact.keywords)
            continue
        project, uid = fact.project and spellings.of(fact.project), "" if fact.uid in taken else fact.uid
        here[fact.id] = twins[key(fact)] = store.insert(fact._replace(project=project, superseded_by=None, uid=uid)).id
        summary.added += 1
    links = [(here[fact.id], here[fact.superseded_by]) for fact in facts if fact.superseded_by]
    _link(store, ours, links, summary)
    for remote, name in batch.remotes:
        if name in spellings:
            store.tie(remote, spellings.of(name))
    return summary


def _add_keywords(store: "Store", fact_id: int, theirs: tuple[str, ...]) -> None:
    """Ours come first and none is dropped, so that merging again changes nothing."""
    if not theirs:
        return
    fact = store.get(fact_id)
    keywords = coerce.distinct((*fact.keywords, *theirs))[: coerce.MAX_KEYWORDS]
    if keywords != fact.keywords:
        store.update(fact._replace(keywords=keywords))


def _pair_up(theirs: Sequence[Fact], ours: Sequence[Fact], key: Callable[[Fact], Hashable]) -> dict[int, int]:
    """Our id for each of their facts that is already here, one to one, the closest likeness first."""
    pairs: dict[int, int] = {}
    likenesses: tuple[Callable[[Fact], Hashable], ...] = (
        lambda fact: (fact.uid, fact.text),  # two early facts may have derived one identity
        lambda fact: (key(fact), fact.text, fact.created_at),
        lambda fact: (key(fact), fact.text),
        key,
    )
    for likeness in likenesses:
        taken = set(pairs.values())
        free = defaultdict(list)
        for fact in reversed(ours):
            if fact.id not in taken:
                free[likeness(fact)].append(fact.id)
        for fact in theirs if free else ():
            if fact.id not in pairs and (candidates := free.get(likeness(fact))):
                pairs[fact.id] = candidates.pop()
    return pairs


def _link(store: "Store", ours: list[Fact], links: list[tuple[int, int]], summary: Summary) -> None:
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
