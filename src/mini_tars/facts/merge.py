"""Merging an export, or another program's memory, into a database in use.

Two databases that merge each other end up alike. "Ours" and "here" are the database, and "theirs"
and "there" are what is merged into it.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

from mini_tars import lifecycle
from mini_tars.common.text import fold
from mini_tars.facts import projects, removal
from mini_tars.facts.draft import Batch
from mini_tars.facts.merge_pairing import Pairing
from mini_tars.models import LEFT, Fact, Facts, Rename, RuleMarks, SideTables
from mini_tars.store import Store

MOST_LISTED = 1_000  # of the added facts, and of the changed ones

Progress = Callable[[Facts], Iterable[Fact]]  # goes through the facts, and may show how far it is
_Link = tuple[int, int]  # the ids of a fact and of its correction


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
    # Another program's items, each with the reason.
    skipped: list[tuple[str, str]] = field(default_factory=list)
    renames: list[Rename] = field(default_factory=list)
    # Our facts that they have forgotten, each with the facts that it replaced.
    forgotten_there: list[tuple[Fact, list[int]]] = field(default_factory=list)
    # Two corrections of one fact, both current.
    conflicts: list[tuple[int, int]] = field(default_factory=list)
    # Links that run the other way here.
    contrary: list[tuple[int, int]] = field(default_factory=list)
    # Two current facts that now say the same.
    repeats: list[tuple[int, int]] = field(default_factory=list)


def merge(
    store: Store, batch: Batch, today: date, progress: Progress, *, force: bool
) -> ImportSummary:
    """Merge a batch into the store, inside a write. Merging the same thing again changes nothing.

    With `force`, facts that were forgotten here come in too.
    """
    if force:
        store.unforget(_identities_of(batch.facts))
    return _Merge(store, batch, today).run(progress)


def _identities_of(facts: Facts) -> Iterator[str]:
    for fact in facts:
        yield from fact.identities


class _Merge:
    """One merge.

    Making it repeats their renames. `run` then pairs their facts with ours, adds or updates each,
    and links them.
    """

    def __init__(self, store: Store, batch: Batch, today: date) -> None:
        self._store = store
        self._batch = batch
        self._today = today
        self._is_an_export = batch.side_tables is not None  # or else it is another program's
        self._their_tables = batch.side_tables or SideTables()
        self._summary = ImportSummary(skipped=list(batch.skipped))

        our_tables = store.side_tables()
        self._forgotten = set(our_tables.forgotten)
        our_renames = set(our_tables.renames)
        their_renames = set(self._their_tables.renames)
        self._renames_they_lack = sorted(our_renames - their_renames) if self._is_an_export else []
        for rename in sorted(their_renames - our_renames):
            moved = projects.carry_out(store, rename)
            if moved:
                self._summary.renames.append(rename)

        self._ours = {fact.id: fact for fact in store.all()}  # from before, but kept up to date
        self._pairing = Pairing(self._ours, dated=batch.dated)
        self._spellings = projects.Spellings(store)
        self._changed: dict[int, None] = {}  # a set of ids, in order
        self._cancelled: set[int] = set()  # of the added facts
        self._revived_here: set[int] = set()  # in their ids: those whose link there is undone

    def run(self, progress: Progress) -> ImportSummary:
        gone_there = self._pair_facts()
        paired = set(self._pairing.our_ids.values())
        their_successors = self._add_or_update(progress)
        self._unlink_cancelled()
        self._link(self._in_our_ids(their_successors), gone_there)
        self._tie_repositories()
        self._join_imports()
        self._sum_up(paired, gone_there)
        return self._summary

    # Their facts

    def _pair_facts(self) -> set[int]:
        """Pair their facts with ours, and return those of ours that were forgotten there."""
        pairing = self._pairing
        if self._ours and self._is_an_export:
            pairing.pair_by_identity(self._batch.facts)
        gone_there = set(pairing.ids_with(self._their_tables.forgotten))
        gone_there.difference_update(pairing.our_ids.values())
        wanted = (fact for fact in self._renamed(self._batch.facts) if self._is_wanted(fact))
        pairing.pair_by_text(wanted, apart_from=gone_there)
        return gone_there

    def _renamed(self, theirs: Iterable[Fact]) -> Iterator[Fact]:
        """Yield their facts as they would be, had the other side known of our renames."""
        for fact in theirs:
            for rename in self._renames_they_lack:
                fact = projects.renamed(fact, rename)
            yield fact

    def _is_wanted(self, fact: Fact) -> bool:
        return self._forgotten.isdisjoint(fact.identities)

    def _add_or_update(self, progress: Progress) -> dict[int, int]:
        """Store each of their facts, unlinked, and return their links in their own ids."""
        our_ids = self._pairing.our_ids
        stored_keys = set()
        if not self._is_an_export and not self._batch.events:
            stored_keys = {self._pairing.key(fact) for fact in self._ours.values()}

        successors = {}
        for fact in self._renamed(progress(self._batch.facts)):
            ours = self._ours.get(our_ids.get(fact.id, 0))
            if fact.superseded_by:
                successors[fact.id] = fact.superseded_by
                if ours and lifecycle.is_undone("superseded_by", fact, ours):
                    self._revived_here.add(fact.id)
            if not self._is_an_export:
                self._take_foreign(fact, stored_keys)
            elif fact.id in our_ids:
                self._reconcile(self._ours[our_ids[fact.id]], fact)
            elif self._is_wanted(fact):
                our_ids[fact.id] = self._add(fact)
            else:
                self._summary.left_out += 1
        return successors

    def _take_foreign(self, fact: Fact, stored_keys: set[Hashable]) -> None:
        """Add another program's item, unless it is a repeat.

        It has no identity, and may stand twice in its file.
        """
        key = self._pairing.key(fact)
        if fact.id in self._pairing.our_ids or key in stored_keys:
            self._summary.unchanged += 1
            return
        self._add(fact)
        if not self._batch.events:
            stored_keys.add(key)

    def _add(self, theirs: Fact) -> int:
        """Store a fact that has no counterpart here, and return its new id."""
        uid = theirs.uid
        owner = self._ours.get(self._pairing.ids_by_identity.get(uid, 0))
        if owner and owner.uid == uid:
            uid = ""  # it is taken, so the fact gets a new one
        elif owner:
            # The two were once taken for the same fact, and the other side holds them apart.
            other_aliases = tuple(alias for alias in owner.aliases if alias != uid)
            self._update(owner._replace(aliases=other_aliases))
        unlinked = theirs._replace(
            project=self._our_spelling(theirs.project),
            superseded_by=None,
            uid=uid,
            aliases=self._unclaimed(theirs.aliases),
        )
        added = self._store.insert(unlinked)
        if lifecycle.is_cancelled(added):
            self._cancelled.add(added.id)
        self._summary.added += 1
        if self._is_an_export and self._summary.added <= MOST_LISTED:
            self._summary.first_added.append(added)
        return added.id

    def _reconcile(self, ours: Fact, theirs: Fact) -> None:
        """Store the one fact that two copies make."""
        fact = lifecycle.reconciled(ours, theirs)
        if lifecycle.is_undone("superseded_by", ours, theirs):
            fact = fact._replace(superseded_by=None)
        if fact.project != ours.project:
            fact = fact._replace(project=self._our_spelling(fact.project))
        if lifecycle.differ(fact, ours):
            self._changed[fact.id] = None
        aliases = {*ours.aliases, *self._unclaimed(theirs.identities)}
        self._update(fact._replace(aliases=tuple(sorted(aliases))))

    def _update(self, fact: Fact) -> None:
        if fact != self._ours[fact.id]:
            self._ours[fact.id] = fact
            self._store.update(fact)

    def _unclaimed(self, uids: Iterable[str]) -> tuple[str, ...]:
        """Return those identities that no fact of ours has, or had until it was forgotten."""
        claimed = self._pairing.ids_by_identity
        return tuple(uid for uid in uids if uid not in claimed and uid not in self._forgotten)

    def _our_spelling(self, project: str | None) -> str | None:
        return self._spellings.of(project) if project else project

    # Their links

    def _unlink_cancelled(self) -> None:
        """Take out of our chains the corrections that they have retired before their day."""
        links = removal.unlink_cancelled(self._store, self._ours.values(), self._today)
        for fact_id, successor in links.items():
            self._ours[fact_id] = self._ours[fact_id]._replace(superseded_by=successor)
            self._changed[fact_id] = None

    def _in_our_ids(self, their_successors: lifecycle.Successors) -> list[_Link]:
        """Translate their links.

        One to a fact that was forgotten or cancelled here leads to the next in its chain.
        """
        our_ids = self._pairing.our_ids
        cancelled = {fact.id for fact in self._ours.values() if lifecycle.is_cancelled(fact)}
        cancelled |= self._cancelled
        links = []
        for old in their_successors:
            if old not in our_ids or old in self._revived_here:
                continue
            for later in lifecycle.ids_after(their_successors, old):
                if later in our_ids and our_ids[later] not in cancelled:
                    links.append((our_ids[old], our_ids[later]))
                    break
        return links

    def _link(self, links: list[_Link], gone_there: set[int]) -> None:
        """Make their links here, except those that conflict with ours, which the summary names."""
        successors = {
            fact.id: fact.superseded_by for fact in self._ours.values() if fact.superseded_by
        }
        short_cuts = dict(successors)
        for old, new in links:
            if old in short_cuts:
                # It was corrected here too. Only a correction that was forgotten there gives way.
                old = _end_of_chain(short_cuts, old)
                if old not in gone_there or _end_of_chain(short_cuts, new) == old:
                    continue
            if _end_of_chain(short_cuts, new) == old:
                self._summary.contrary.append((old, new))
                continue
            self._store.link(old, new)
            successors[old] = new
            short_cuts[old] = new
            if old in self._ours:
                self._summary.corrected += 1
                self._changed[old] = None
        self._relink_overtaken(links, successors, gone_there)
        self._summary.conflicts = _conflicts_among(links, short_cuts)

    def _relink_overtaken(
        self, links: list[_Link], successors: dict[int, int], gone_there: set[int]
    ) -> None:
        """Follow them where a later correction overtook the change to come that we link to."""
        for old, new in links:
            our_successor = successors.get(old, new)
            if our_successor == new or our_successor in gone_there:
                continue
            if new in lifecycle.ids_after(successors, our_successor):
                self._store.link(old, new)
                self._changed[old] = None

    # Their side tables

    def _tie_repositories(self) -> None:
        """Add their remotes and places, for the projects that are here."""
        for remote, name in self._their_tables.remotes:
            project = self._our_name_for(name)
            if project:
                self._store.add_side_entries(SideTables(remotes=[(remote, project)]))
        for place in self._their_tables.places:
            project = self._our_name_for(place.project)
            if project:
                self._store.add_side_entries(SideTables(places=[place._replace(project=project)]))

    def _join_imports(self) -> None:
        """Add the files that they follow, and the versions that they have seen of ours."""
        ours = {(fold(record.project), record.name): record for record in self._store.imports()}
        for theirs in self._their_tables.imports:
            project = self._our_name_for(theirs.project) if theirs.project else ""
            if project is None:
                continue
            record = ours.get((fold(project), theirs.name), theirs._replace(project=project))
            known = {_version_key(entry) for entry in record.entries}
            entries = list(record.entries)
            for entry in theirs.entries:
                if _version_key(entry) not in known:
                    entries.append(entry._replace(left=LEFT))
            self._store.keep_import(record._replace(entries=entries))

    def _our_name_for(self, name: str) -> str | None:
        """Return what one of their projects is called here, or None if it has no facts here."""
        for rename in self._renames_they_lack:
            if fold(name) == fold(rename.old):
                name = rename.new
        return self._spellings.of(name) if name in self._spellings else None

    # The summary

    def _sum_up(self, paired: set[int], gone_there: set[int]) -> None:
        summary = self._summary
        summary.changed = len(self._changed)
        summary.first_changed = self._store.facts_by_id(list(self._changed)[:MOST_LISTED])
        if self._is_an_export:
            summary.unchanged = len(paired - self._changed.keys())
            summary.repeats = self._new_repeats() if self._ours else []
        for fact in self._store.facts_by_id(sorted(gone_there)):
            replaced_ids = [old.id for old in self._store.predecessors(fact.id)]
            summary.forgotten_there.append((fact, replaced_ids))

    def _new_repeats(self) -> list[tuple[int, int]]:
        """Return the pairs of current facts that say the same, and that this merge has made."""
        first_ids: dict[Hashable, int] = {}
        pairs = []
        for fact in self._store.possible_repeats(self._today):
            key = lifecycle.repeat_key(fact.text, fact.project)
            first_id = first_ids.setdefault(key, fact.id)
            if first_id == fact.id or first_id not in self._ours:
                continue
            was_added = fact.id not in self._ours
            if was_added or fact.id in self._changed or first_id in self._changed:
                pairs.append((first_id, fact.id))
        return pairs


def _end_of_chain(short_cuts: dict[int, int], fact_id: int) -> int:
    """Return the last of a fact's chain, and point the others at it, so long chains stay linear."""
    *passed, last = [fact_id, *lifecycle.ids_after(short_cuts, fact_id)]
    short_cuts.update(dict.fromkeys(passed, last))
    return last


def _conflicts_among(links: list[_Link], short_cuts: dict[int, int]) -> list[tuple[int, int]]:
    """Return the ends of the two chains of each link whose facts are still not in one chain."""
    conflicts = []
    for old, new in links:
        our_end = _end_of_chain(short_cuts, old)
        their_end = _end_of_chain(short_cuts, new)
        if our_end != their_end:
            conflicts.append((our_end, their_end))
    return list(dict.fromkeys(conflicts))


def _version_key(entry: RuleMarks) -> Hashable:
    return entry.mark, entry.body_mark, entry.details_mark, entry.uid
