"""Laying a database's facts over a backup's, for a restore that must lose those of neither."""

from itertools import count

from mini_tars import lifecycle
from mini_tars.models import Fact, SideTables, Snapshot
from mini_tars.storage.salvage import Remains, with_sound_links


def mended(backup: Snapshot, remains: Remains) -> Snapshot:
    """Return the whole rows of a damaged file, and the backup's facts for the rest.

    A garbled row stays only if the backup has no copy of it and its text is still of use.
    """
    backed_up = {uid for fact in backup.facts for uid in fact.identities}
    ids = {fact.id for fact in backup.facts}
    rows = {fact.id: fact for fact in remains.snapshot.facts}

    def stays(fact: Fact) -> bool:
        has_copy = (
            fact.id in ids
            if fact.id in remains.nameless
            else not backed_up.isdisjoint(fact.identities)
        )
        return fact.id not in remains.garbled or not (has_copy or fact.id in remains.ruined)

    def ended_as_last_known(fact: Fact) -> Fact:
        row = rows.get(fact.id, fact)
        successor = remains.links.get(fact.id) or fact.superseded_by
        return fact._replace(superseded_by=successor, retired=fact.retired or row.retired)

    kept = {fact.id: fact for fact in rows.values() if stays(fact)}
    both = _joined(backup, remains.snapshot._replace(facts=list(kept.values())), {})
    facts = (fact if fact.id in kept else ended_as_last_known(fact) for fact in both.facts)
    return both._replace(facts=with_sound_links(facts))


def merged(older: Snapshot, newer: Snapshot) -> Snapshot:
    """Return the facts of two healthy databases that have gone separate ways.

    One that both have is made one.
    """
    in_older = {uid: fact for fact in older.facts for uid in fact.identities}
    in_newer = {uid for fact in newer.facts for uid in fact.identities}
    only_older = {fact.id: fact for fact in older.facts if in_newer.isdisjoint(fact.identities)}
    sayings = {_saying(fact): fact for fact in only_older.values() if _is_open(fact)}
    facts, corrected = [], {}
    for ours in newer.facts:
        theirs = next((in_older[uid] for uid in ours.identities if uid in in_older), None)
        if not theirs and _is_open(ours):  # it may have been saved again after it was lost
            theirs = sayings.pop(_saying(ours), None)
        is_open_here = (
            theirs
            and not ours.superseded_by
            and not lifecycle.is_undone("superseded_by", theirs, ours)
        )
        if theirs and is_open_here and theirs.superseded_by in only_older:
            corrected[ours.id] = theirs.superseded_by
        facts.append(_as_one(ours, theirs) if theirs else ours)
    both = _joined(older, newer._replace(facts=facts), corrected)
    return both._replace(facts=with_sound_links(both.facts))


def _is_open(fact: Fact) -> bool:
    return not (fact.superseded_by or fact.retired)


def _saying(fact: Fact) -> object:
    return lifecycle.repeat_key(fact.text, fact.project), fact.expires


def _as_one(ours: Fact, theirs: Fact) -> Fact:
    aliases = tuple(sorted({*ours.aliases, *theirs.identities} - {ours.uid}))
    return lifecycle.reconciled(ours, theirs)._replace(aliases=aliases)


def _joined(older: Snapshot, newer: Snapshot, corrected: dict[int, int]) -> Snapshot:
    """Add to `newer` the facts that only `older` has.

    `corrected` links facts of the first to ids of the second.
    """
    new_ids = {identity: fact.id for fact in newer.facts for identity in fact.identities}
    taken = set(new_ids.values())
    free = count(max(older.next_id, newer.next_id))
    ids, only_older = {}, []
    for fact in older.facts:
        if same := [new_ids[identity] for identity in fact.identities if identity in new_ids]:
            ids[fact.id] = same[0]
        else:  # the id can be taken if another file was copied over the database
            ids[fact.id] = next(free) if fact.id in taken else fact.id
            only_older.append(fact)
    moved = [
        fact._replace(id=ids[fact.id], superseded_by=ids.get(fact.superseded_by or 0))
        for fact in only_older
    ]
    linked = [
        fact._replace(superseded_by=ids[corrected[fact.id]]) if fact.id in corrected else fact
        for fact in newer.facts
    ]
    entries = SideTables(
        [*older.side_tables.remotes, *newer.side_tables.remotes],
        [
            *(uid for uid in older.side_tables.forgotten if uid not in new_ids),
            *newer.side_tables.forgotten,
        ],
        [*older.side_tables.renames, *newer.side_tables.renames],
        [*newer.side_tables.imports, *older.side_tables.imports],
        [*newer.side_tables.places, *older.side_tables.places],
    )
    return Snapshot(sorted([*moved, *linked], key=lambda fact: fact.id), next(free), entries)
