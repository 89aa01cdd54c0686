"""Adding facts from elsewhere to a database in use. Two databases that merge each other's exports end up alike."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING

from mini_tars.common.text import fold
from mini_tars.facts import projects
from mini_tars.facts.draft import Batch, Progress
from mini_tars.facts.pairing import Pairing
from mini_tars.facts.reconciling import reconciled
from mini_tars.messages import commands
from mini_tars.models import Fact, Ledger, Rename

if TYPE_CHECKING:
    from mini_tars.store import Store

MOST_LISTED = 1_000  # of the added facts, and of the changed ones


@dataclass
class Summary:
    added: int = 0
    changed: int = 0
    corrected: int = 0  # facts already here that are now superseded
    unchanged: int = 0
    left_out: int = 0  # forgotten here
    first_added: list[Fact] = field(default_factory=list)
    first_changed: list[Fact] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # another program's items, each with the reason
    renames: list[Rename] = field(default_factory=list)
    forgotten_there: list[tuple[Fact, list[int]]] = field(default_factory=list)  # each with the facts that it replaced
    conflicts: list[tuple[int, int]] = field(default_factory=list)  # two corrections of one fact, both current
    contrary: list[tuple[int, int]] = field(default_factory=list)  # links that run the other way here


def merge(store: "Store", batch: Batch, progress: Progress) -> Summary:
    """Inside a write. Merging the same thing again changes nothing."""
    return _Merge(store, batch).run(progress)


class _Merge:
    def __init__(self, store: "Store", batch: Batch) -> None:
        self._store, self._batch, self._summary = store, batch, Summary(skipped=list(batch.skipped))
        ledger, self._their_ledger = store.ledger(), batch.ledger or Ledger()
        self._forgotten = set(ledger.forgotten)
        self._unknown_there = sorted({*ledger.renames} - {*self._their_ledger.renames}) if batch.ledger else []
        for rename in sorted({*self._their_ledger.renames} - {*ledger.renames}):
            if projects.carry_out(store, rename):
                self._summary.renames.append(rename)
        self._ours = {fact.id: fact for fact in store.all()}
        self._pairing = Pairing(self._ours, dated=batch.dated)
        self._spellings = projects.Spellings(store)
        self._changed: dict[int, None] = {}

    def run(self, progress: Progress) -> Summary:
        store, summary, pairing = self._store, self._summary, self._pairing
        if self._ours and self._batch.ledger:
            pairing.by_their_identities(self._batch.facts)
        gone_there = {pairing.by_identity.get(uid, 0) for uid in self._their_ledger.forgotten} - {
            0,
            *pairing.pairs.values(),
        }
        pairing.by_what_they_say(filter(self._is_wanted, self._theirs(self._batch.facts)), apart_from=gone_there)
        paired = set(pairing.pairs.values())
        self._link(self._take_in(progress), gone_there)
        self._tie_remotes()
        store.note(
            Ledger(imports=[record for record in self._their_ledger.imports if record.project in self._spellings])
        )
        summary.changed = len(self._changed)
        summary.unchanged = len(paired - self._changed.keys()) if self._batch.ledger else 0
        summary.first_changed = store.several(list(self._changed)[:MOST_LISTED])
        for fact in store.several(sorted(gone_there)):
            summary.forgotten_there.append((fact, [old.id for old in store.predecessors(fact.id)]))
        return summary

    def _theirs(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        """As they would be, had the other side known of our renames."""
        return (reduce(projects.renamed, self._unknown_there, fact) for fact in facts)

    def _is_wanted(self, fact: Fact) -> bool:
        return self._forgotten.isdisjoint(fact.identities)

    def _take_in(self, progress: Progress) -> list[tuple[int, int]]:
        """Returns their links, in our ids."""
        here, successors = self._pairing.pairs, {}
        has_twins = not (self._batch.ledger or self._batch.events)
        twins = {self._pairing.key(fact): fact.id for fact in self._ours.values()} if has_twins else {}
        for fact in self._theirs(progress(self._batch.facts)):
            if fact.superseded_by:
                successors[fact.id] = fact.superseded_by
            if not self._batch.ledger:
                self._take_foreign(fact, twins)
            elif fact.id in here:
                self._reconcile(self._ours[here[fact.id]], fact)
            elif self._is_wanted(fact):
                here[fact.id] = self._add(fact)
            else:
                self._summary.left_out += 1
        return [
            (here[old], here[new]) for old in successors if old in here and (new := _next_here(old, successors, here))
        ]

    def _take_foreign(self, fact: Fact, twins: dict[Hashable, int]) -> None:
        """Another program's item has no identity, and may stand twice in its file."""
        key = self._pairing.key(fact)
        if twin := self._pairing.pairs.get(fact.id) or twins.get(key):
            origin = self._batch.origins.get(fact.id, f"#{fact.id}")
            self._summary.skipped.append((origin, commands.SKIP_REPEAT(id=twin)))
            return
        added = self._add(fact)
        if not self._batch.events:
            twins[key] = added

    def _add(self, fact: Fact) -> int:
        owner = self._ours.get(self._pairing.by_identity.get(fact.uid, 0))
        if owner and owner.uid != fact.uid:  # it was taken for the same fact, and the other side holds the two apart
            self._update(owner._replace(aliases=tuple(uid for uid in owner.aliases if uid != fact.uid)))
        added = self._store.insert(
            fact._replace(
                project=fact.project and self._spellings.of(fact.project),
                superseded_by=None,
                uid="" if owner and owner.uid == fact.uid else fact.uid,
                aliases=self._unclaimed(fact.aliases),
            )
        )
        self._summary.added += 1
        if self._batch.ledger and self._summary.added <= MOST_LISTED:
            self._summary.first_added.append(added)
        return added.id

    def _reconcile(self, ours: Fact, theirs: Fact) -> None:
        fact = reconciled(ours, theirs)
        if fact.project != ours.project:
            fact = fact._replace(project=fact.project and self._spellings.of(fact.project))
        if fact._replace(edits={}, seen=None) != ours._replace(edits={}, seen=None):
            self._changed[fact.id] = None
        self._update(fact._replace(aliases=tuple(sorted({*ours.aliases, *self._unclaimed(theirs.identities)}))))

    def _update(self, fact: Fact) -> None:
        if fact != self._ours[fact.id]:
            self._ours[fact.id] = fact
            self._store.update(fact)

    def _unclaimed(self, uids: Iterable[str]) -> tuple[str, ...]:
        return tuple(uid for uid in uids if uid not in self._pairing.by_identity and uid not in self._forgotten)

    def _link(self, links: list[tuple[int, int]], gone_there: set[int]) -> None:
        ahead = {fact.id: fact.superseded_by for fact in self._ours.values() if fact.superseded_by}

        def current(fact_id: int) -> int:
            passed = set()
            while fact_id in ahead and fact_id not in passed:
                passed.add(fact_id)
                fact_id = ahead[fact_id]
            ahead.update(dict.fromkeys(passed, fact_id))  # a short cut, so that long chains stay linear
            return fact_id

        for old, new in links:
            if old in ahead:  # corrected here too; but a correction that was forgotten there gives way
                old = current(old)
                if old not in gone_there or current(new) == old:
                    continue
            if current(new) == old:
                self._summary.contrary.append((old, new))
                continue
            self._store.link(old, new)
            ahead[old] = new
            if old in self._ours:
                self._summary.corrected += 1
                self._changed[old] = None
        ends = dict.fromkeys((current(old), current(new)) for old, new in links)
        self._summary.conflicts = [(one, other) for one, other in ends if one != other]

    def _tie_remotes(self) -> None:
        for remote, name in self._their_ledger.remotes:
            for rename in self._unknown_there:
                name = rename.new if fold(name) == fold(rename.old) else name
            if name in self._spellings:
                self._store.note(Ledger(remotes=[(remote, self._spellings.of(name))]))


def _next_here(fact_id: int, successors: dict[int, int], here: dict[int, int]) -> int | None:
    """The first later fact of its chain that was not forgotten here."""
    following = successors.get(fact_id)
    while following and following not in here:
        following = successors.get(following)
    return following
