"""Laying a database's facts over a backup's, for a restore that must lose those of neither."""

from collections.abc import Container, Mapping
from itertools import count

from mini_tars import lifecycle
from mini_tars.models import Fact, SideTables, Snapshot
from mini_tars.storage import snapshot
from mini_tars.storage.salvage import Remains, with_sound_links


def mended(backup: Snapshot, remains: Remains) -> Snapshot:
    """Return the whole rows of a damaged file, and the backup's facts for the rest.

    A garbled row stays only if the backup has no copy of it and its text is still of use.
    """
    backed_up = snapshot.identities(backup)
    backed_up_ids = {fact.id for fact in backup.facts}
    rows = {fact.id: fact for fact in remains.snapshot.facts}

    def stays(row: Fact) -> bool:
        if row.id not in remains.garbled:
            return True
        if row.id in remains.ruined:
            return False
        if row.id in remains.nameless:
            return row.id not in backed_up_ids
        return backed_up.isdisjoint(row.identities)

    def ended_as_last_known(fact: Fact) -> Fact:
        row = rows.get(fact.id, fact)
        successor = remains.links.get(fact.id) or fact.superseded_by
        return fact._replace(superseded_by=successor, retired=fact.retired or row.retired)

    kept = {row.id: row for row in rows.values() if stays(row)}
    both = _joined(backup, remains.snapshot._replace(facts=list(kept.values())), corrected={})
    facts = [fact if fact.id in kept else ended_as_last_known(fact) for fact in both.facts]
    return both._replace(facts=with_sound_links(facts))


def merged(older: Snapshot, newer: Snapshot) -> Snapshot:
    """Return the facts of two healthy databases that have gone separate ways.

    A fact that both have is made one.
    """
    in_older = {uid: fact for fact in older.facts for uid in fact.identities}
    in_newer = snapshot.identities(newer)
    only_older = {fact.id: fact for fact in older.facts if in_newer.isdisjoint(fact.identities)}
    by_saying = {_saying(fact): fact for fact in only_older.values() if _is_open(fact)}

    facts = []
    corrected = {}
    for ours in newer.facts:
        theirs = _counterpart(ours, in_older)
        if not theirs and _is_open(ours):  # it may have been saved again after it was lost
            theirs = by_saying.pop(_saying(ours), None)
        if not theirs:
            facts.append(ours)
            continue
        if theirs.superseded_by in only_older and _takes_their_correction(ours, theirs):
            corrected[ours.id] = theirs.superseded_by
        facts.append(_as_one(ours, theirs))

    both = _joined(older, newer._replace(facts=facts), corrected)
    return both._replace(facts=with_sound_links(both.facts))


def _counterpart(fact: Fact, by_identity: Mapping[str, Fact]) -> Fact | None:
    """Return the fact of another database that shares an identity with this one."""
    for uid in fact.identities:
        if uid in by_identity:
            return by_identity[uid]
    return None


def _is_open(fact: Fact) -> bool:
    return not (fact.superseded_by or fact.retired)


def _saying(fact: Fact) -> object:
    """Return what is equal for two facts that say the same."""
    return lifecycle.repeat_key(fact.text, fact.project), fact.expires


def _takes_their_correction(ours: Fact, theirs: Fact) -> bool:
    """Tell whether our copy of a fact has no correction, and was not revived after theirs."""
    return not ours.superseded_by and not lifecycle.is_undone("superseded_by", theirs, ours)


def _as_one(ours: Fact, theirs: Fact) -> Fact:
    aliases = {*ours.aliases, *theirs.identities} - {ours.uid}
    return lifecycle.reconciled(ours, theirs)._replace(aliases=tuple(sorted(aliases)))


def _joined(older: Snapshot, newer: Snapshot, corrected: dict[int, int]) -> Snapshot:
    """Add to `newer` the facts that only `older` has.

    `corrected` gives, for a fact of `newer`, the id in `older` of the fact that supersedes it.
    """
    in_newer = {uid: fact for fact in newer.facts for uid in fact.identities}
    taken_ids = {fact.id for fact in in_newer.values()}
    free_ids = count(max(older.next_id, newer.next_id))

    new_ids = {}  # by id in `older`
    only_older = []
    for fact in older.facts:
        counterpart = _counterpart(fact, in_newer)
        if counterpart:
            new_ids[fact.id] = counterpart.id
            continue
        # Its id can be taken if another file was copied over the database.
        new_ids[fact.id] = next(free_ids) if fact.id in taken_ids else fact.id
        only_older.append(fact)

    facts = []
    for fact in only_older:
        successor = new_ids.get(fact.superseded_by or 0)
        facts.append(fact._replace(id=new_ids[fact.id], superseded_by=successor))
    for fact in newer.facts:
        if fact.id in corrected:
            fact = fact._replace(superseded_by=new_ids[corrected[fact.id]])
        facts.append(fact)
    facts.sort(key=lambda fact: fact.id)

    tables = _joined_tables(older.side_tables, newer.side_tables, held=in_newer)
    return Snapshot(facts, next(free_ids), tables)


def _joined_tables(older: SideTables, newer: SideTables, held: Container[str]) -> SideTables:
    """Return the entries of both, but for the older one's marks on identities that are `held`."""
    still_forgotten = [uid for uid in older.forgotten if uid not in held]
    return SideTables(
        remotes=[*older.remotes, *newer.remotes],
        forgotten=[*still_forgotten, *newer.forgotten],
        renames=[*older.renames, *newer.renames],
        # Of two entries for one file or one folder, loading keeps the first.
        imports=[*newer.imports, *older.imports],
        places=[*newer.places, *older.places],
    )
