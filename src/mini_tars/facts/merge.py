"""Merging an export, or another program's memory, into a database in use.

Two that merge each other end up alike.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import reduce
from typing import TYPE_CHECKING

from mini_tars import lifecycle
from mini_tars.common.text import fold
from mini_tars.facts import projects, removal
from mini_tars.facts.draft import Batch
from mini_tars.models import Fact, Facts, Rename, SideTables

if TYPE_CHECKING:
    from mini_tars.store import Store

MOST_LISTED = 1_000  # of the added facts, and of the changed ones
Progress = Callable[[Facts], Iterable[Fact]]  # goes through the facts, and may show how far it is


@dataclass
class ImportSummary:
    """What an import did, and what it leaves for the user to settle."""

    added: int = 0
    changed: int = 0
    corrected: int = 0  # facts already here that are now superseded
    unchanged: int = 0
    left_out: int = 0  # forgotten here
    left_retired: int = 0  # rules whose facts were retired here
    first_added: list[Fact] = field(default_factory=list)
    first_changed: list[Fact] = field(default_factory=list)
    # another program's items, each with the reason
    skipped: list[tuple[str, str]] = field(default_factory=list)
    renames: list[Rename] = field(default_factory=list)
    # each with the facts that it replaced
    forgotten_there: list[tuple[Fact, list[int]]] = field(default_factory=list)
    # two corrections of one fact, both current
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    # links that run the other way here
    contrary: list[tuple[int, int]] = field(default_factory=list)
    # two current facts that now say the same
    repeats: list[tuple[int, int]] = field(default_factory=list)


def merge(
    store: "Store", batch: Batch, today: date, progress: Progress, *, force: bool
) -> ImportSummary:
    """Merge a batch into the store, inside a write. Merging the same thing again changes nothing.

    With `force`, facts that were forgotten here come in too.
    """
    if force:
        store.unforget(uid for fact in batch.facts for uid in fact.identities)
    return _Merge(store, batch, today).run(progress)


class _Merge:
    """One merge. It repeats their renames, pairs their facts with ours, adds or updates each, and
    then links them.
    """

    def __init__(self, store: "Store", batch: Batch, today: date) -> None:
        self._store, self._batch, self._today = store, batch, today
        self._summary = ImportSummary(skipped=list(batch.skipped))
        our_tables, self._their_tables = store.side_tables(), batch.side_tables or SideTables()
        self._forgotten = set(our_tables.forgotten)
        self._unknown_there = (
            sorted({*our_tables.renames} - {*self._their_tables.renames})
            if batch.side_tables
            else []
        )
        for rename in sorted({*self._their_tables.renames} - {*our_tables.renames}):
            if projects.carry_out(store, rename):
                self._summary.renames.append(rename)
        # those that were here before, kept up to date
        self._ours = {fact.id: fact for fact in store.all()}
        self._pairing = _Pairing(self._ours, dated=batch.dated)
        self._spellings = projects.Spellings(store)
        self._changed: dict[int, None] = {}
        self._cancelled: set[int] = set()  # of the added facts
        self._revived_here: set[int] = set()  # in their ids: those whose link there is undone

    def run(self, progress: Progress) -> ImportSummary:
        store, summary, pairing = self._store, self._summary, self._pairing
        if self._ours and self._batch.side_tables:
            pairing.by_their_identities(self._batch.facts)
        forgotten = {
            pairing.by_identity[uid]
            for uid in self._their_tables.forgotten
            if uid in pairing.by_identity
        }
        gone_there = forgotten.difference(pairing.pairs.values())
        pairing.by_what_they_say(
            filter(self._is_wanted, self._theirs(self._batch.facts)), apart_from=gone_there
        )
        paired = set(pairing.pairs.values())
        their_successors = self._add_or_update(progress)
        self._unlink_cancelled()
        self._link(self._in_our_ids(their_successors), gone_there)
        self._tie_repositories()
        self._join_imports()
        summary.changed = len(self._changed)
        summary.first_changed = store.several(list(self._changed)[:MOST_LISTED])
        if self._batch.side_tables:
            summary.unchanged = len(paired - self._changed.keys())
            summary.repeats = self._new_repeats() if self._ours else []
        for fact in store.several(sorted(gone_there)):
            summary.forgotten_there.append((fact, [old.id for old in store.predecessors(fact.id)]))
        return summary

    def _theirs(self, facts: Iterable[Fact]) -> Iterator[Fact]:
        """Yield their facts as they would be, had the other side known of our renames."""
        return (reduce(projects.renamed, self._unknown_there, fact) for fact in facts)

    def _is_wanted(self, fact: Fact) -> bool:
        return self._forgotten.isdisjoint(fact.identities)

    def _add_or_update(self, progress: Progress) -> dict[int, int]:
        """Store each of their facts, unlinked, and return their links in their own ids."""
        here, successors = self._pairing.pairs, {}
        has_twins = not (self._batch.side_tables or self._batch.events)
        twins = set(map(self._pairing.key, self._ours.values())) if has_twins else set()
        for fact in self._theirs(progress(self._batch.facts)):
            ours = self._ours.get(here.get(fact.id, 0))
            if ours and fact.superseded_by and lifecycle.is_undone("superseded_by", fact, ours):
                self._revived_here.add(fact.id)
            if fact.superseded_by:
                successors[fact.id] = fact.superseded_by
            if not self._batch.side_tables:
                self._take_foreign(fact, twins)
            elif fact.id in here:
                self._reconcile(self._ours[here[fact.id]], fact)
            elif self._is_wanted(fact):
                here[fact.id] = self._add(fact)
            else:
                self._summary.left_out += 1
        return successors

    def _unlink_cancelled(self) -> None:
        """Take out of our chains the corrections that the other side has retired before their day."""
        for fact_id, successor in removal.unlink_cancelled(
            self._store, self._ours.values(), self._today
        ).items():
            self._ours[fact_id] = self._ours[fact_id]._replace(superseded_by=successor)
            self._changed[fact_id] = None

    def _in_our_ids(self, successors: lifecycle.Successors) -> list[tuple[int, int]]:
        """Translate their links.

        One to a fact that was forgotten or cancelled here leads to the next in its chain.
        """
        here = self._pairing.pairs
        cancelled = self._cancelled.union(
            fact.id for fact in self._ours.values() if lifecycle.is_cancelled(fact)
        )
        links = []
        for old in (each for each in successors if each in here and each not in self._revived_here):
            later = (here[each] for each in lifecycle.following(successors, old) if each in here)
            if new := next((each for each in later if each not in cancelled), None):
                links.append((here[old], new))
        return links

    def _new_repeats(self) -> list[tuple[int, int]]:
        """Return the pairs of current facts that say the same, and that this merge has brought
        together.
        """
        first_ids: dict[Hashable, int] = {}
        pairs = []
        for fact in self._store.possible_repeats(self._today):
            first = first_ids.setdefault(lifecycle.repeat_key(fact.text, fact.project), fact.id)
            is_new = fact.id not in self._ours or fact.id in self._changed or first in self._changed
            if first != fact.id and first in self._ours and is_new:
                pairs.append((first, fact.id))
        return pairs

    def _take_foreign(self, fact: Fact, twins: set[Hashable]) -> None:
        """Add another program's item, unless it is a repeat.

        It has no identity, and may stand twice in its file.
        """
        key = self._pairing.key(fact)
        if fact.id in self._pairing.pairs or key in twins:
            self._summary.unchanged += 1
            return
        self._add(fact)
        if not self._batch.events:
            twins.add(key)

    def _add(self, fact: Fact) -> int:
        owner = self._ours.get(self._pairing.by_identity.get(fact.uid, 0))
        # it was taken for the same fact, and the other side holds the two apart
        if owner and owner.uid != fact.uid:
            self._update(
                owner._replace(aliases=tuple(uid for uid in owner.aliases if uid != fact.uid))
            )
        added = self._store.insert(
            fact._replace(
                project=fact.project and self._spellings.of(fact.project),
                superseded_by=None,
                uid="" if owner and owner.uid == fact.uid else fact.uid,
                aliases=self._unclaimed(fact.aliases),
            )
        )
        if lifecycle.is_cancelled(added):
            self._cancelled.add(added.id)
        self._summary.added += 1
        if self._batch.side_tables and self._summary.added <= MOST_LISTED:
            self._summary.first_added.append(added)
        return added.id

    def _reconcile(self, ours: Fact, theirs: Fact) -> None:
        fact = lifecycle.reconciled(ours, theirs)
        if lifecycle.is_undone("superseded_by", ours, theirs):
            fact = fact._replace(superseded_by=None)
        if fact.project != ours.project:
            fact = fact._replace(project=fact.project and self._spellings.of(fact.project))
        if lifecycle.differ(fact, ours):
            self._changed[fact.id] = None
        self._update(
            fact._replace(
                aliases=tuple(sorted({*ours.aliases, *self._unclaimed(theirs.identities)}))
            )
        )

    def _update(self, fact: Fact) -> None:
        if fact != self._ours[fact.id]:
            self._ours[fact.id] = fact
            self._store.update(fact)

    def _unclaimed(self, uids: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            uid
            for uid in uids
            if uid not in self._pairing.by_identity and uid not in self._forgotten
        )

    def _link(self, links: list[tuple[int, int]], gone_there: set[int]) -> None:
        """Make their links here, apart from those that conflict with ours, which the summary names."""
        successors = {
            fact.id: fact.superseded_by for fact in self._ours.values() if fact.superseded_by
        }
        ahead = dict(successors)

        def current(fact_id: int) -> int:
            *passed, last = fact_id, *lifecycle.following(ahead, fact_id)
            # a short cut, so that long chains stay linear
            ahead.update(dict.fromkeys(passed, last))
            return last

        for old, new in links:
            # corrected here too; but a correction that was forgotten there gives way
            if old in ahead:
                old = current(old)
                if old not in gone_there or current(new) == old:
                    continue
            if current(new) == old:
                self._summary.contrary.append((old, new))
                continue
            self._store.link(old, new)
            successors[old] = ahead[old] = new
            if old in self._ours:
                self._summary.corrected += 1
                self._changed[old] = None
        # there, a later correction may have overtaken the change to come that we link to
        for old, new in links:
            overtaken = successors.get(old, new)
            if (
                overtaken != new
                and overtaken not in gone_there
                and new in lifecycle.following(successors, overtaken)
            ):
                self._store.link(old, new)
                self._changed[old] = None
        ends = dict.fromkeys((current(old), current(new)) for old, new in links)
        self._summary.conflicts = [(one, other) for one, other in ends if one != other]

    def _tie_repositories(self) -> None:
        """Add their remotes and places, for the projects that are here."""
        for remote, name in self._their_tables.remotes:
            if project := self._our_name_for(name):
                self._store.note(SideTables(remotes=[(remote, project)]))
        for place in self._their_tables.places:
            if project := self._our_name_for(place.project):
                self._store.note(SideTables(places=[place._replace(project=project)]))

    def _join_imports(self) -> None:
        """Add the files that they follow, and the versions that they have seen of those that we
        follow too.
        """
        ours = {(fold(record.project), record.name): record for record in self._store.imports()}
        for theirs in self._their_tables.imports:
            project = self._our_name_for(theirs.project) if theirs.project else ""
            if project is None:
                continue
            record = ours.get((fold(project), theirs.name), theirs._replace(project=project))
            known = {entry[:4] for entry in record.entries}
            others = [
                entry._replace(left="left") for entry in theirs.entries if entry[:4] not in known
            ]
            self._store.keep_import(record._replace(entries=[*record.entries, *others]))

    def _our_name_for(self, name: str) -> str | None:
        for rename in self._unknown_there:
            if fold(name) == fold(rename.old):
                name = rename.new
        return self._spellings.of(name) if name in self._spellings else None


class _Pairing:
    """Pairs their facts with ours, one to one: by identity where that is known, and then by what
    they say.
    """

    def __init__(self, ours: Mapping[int, Fact], *, dated: bool) -> None:
        self._ours, self._dated = ours, dated
        self.pairs: dict[int, int] = {}  # our id, by theirs
        self._taken: set[int] = set()
        self.by_identity = {uid: fact.id for fact in ours.values() for uid in fact.aliases}
        self.by_identity |= {fact.uid: fact.id for fact in ours.values()}

    def key(self, fact: Fact) -> Hashable:
        return lifecycle.repeat_key(fact.text, fact.project), fact.date if self._dated else ""

    def by_their_identities(self, theirs: Iterable[Fact]) -> None:
        """Pair the facts that share an identity. A fact's own comes before any alias."""
        by_alias = []
        for fact in theirs:
            known = [
                self._ours[self.by_identity[uid]]
                for uid in fact.identities
                if uid in self.by_identity
            ]
            if known and known[0].uid == fact.uid:
                if not _is_mere_coincidence(known[0], fact):
                    self._pair(fact.id, [known[0].id])
            elif known:
                by_alias.append((fact.id, [each.id for each in known]))
        for their_id, candidates in by_alias:
            self._pair(their_id, candidates)

    def by_what_they_say(self, theirs: Iterable[Fact], *, apart_from: set[int]) -> None:
        """Pair the rest by text, project and date, the closest likeness first."""
        free: defaultdict[Hashable, list[Fact]] = defaultdict(list)
        for fact in self._ours.values():
            if fact.id not in self._taken and fact.id not in apart_from:
                free[self.key(fact)].append(fact)
        alike = (
            [fact for fact in theirs if fact.id not in self.pairs and self.key(fact) in free]
            if free
            else []
        )
        likenesses: tuple[Callable[[Fact], Hashable], ...] = (
            lambda fact: (self.key(fact), fact.text, fact.created_at),
            lambda fact: (self.key(fact), fact.text),
            self.key,
        )
        for likeness in likenesses if alike else ():
            waiting = defaultdict(list)
            for fact in reversed(
                [fact for group in free.values() for fact in group if fact.id not in self._taken]
            ):
                waiting[likeness(fact)].append(fact.id)
            for fact in alike:
                if fact.id not in self.pairs and (candidates := waiting.get(likeness(fact))):
                    self._pair(fact.id, [candidates.pop()])

    def _pair(self, their_id: int, candidates: list[int]) -> None:
        if ours := next((each for each in candidates if each not in self._taken), None):
            self.pairs[their_id] = ours
            self._taken.add(ours)


def _is_mere_coincidence(one: Fact, other: Fact) -> bool:
    """Tell whether two facts from before version 3 derived one identity by chance: their unedited
    texts differ.
    """
    was_edited = "text" in one.edits or "text" in other.edits or one.aliases or other.aliases
    return one.text != other.text and not was_edited
