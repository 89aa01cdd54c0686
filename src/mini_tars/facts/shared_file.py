"""The three-way merge of a shared Markdown file: the file as last seen here, the file now, and the memory now.

The file as last seen is its `ImportRecord`, which an export writes as an import does. There, each item's `gist_mark`
is "id:ID first:ID", followed by "NAME:HASH" for each field.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mini_tars import fields, lifecycle
from mini_tars.common import identity
from mini_tars.common.text import fold, to_json, wording
from mini_tars.facts import removal, write
from mini_tars.facts.imported_files import ImportedFile, Rule, SharedItem, dated_mark_of, details_mark_of, mark_of
from mini_tars.facts.merge import ImportSummary
from mini_tars.facts.rewordings import rewordings
from mini_tars.facts.write import WriteContext
from mini_tars.lifecycle import REVIVED_BY_HAND
from mini_tars.models import SHARED, Fact, ImportRecord, RuleMarks, default_importance

if TYPE_CHECKING:
    from mini_tars.store import Store

_FIELDS = ("text", *fields.ARGUMENTS, "seen")


def is_of_one(record: ImportRecord) -> bool:
    """Tell whether a record is a shared file's."""
    return any(map(_notes, record.entries))


def items_for(store: "Store", facts: Sequence[Fact]) -> list[SharedItem]:
    """Give each fact the id that a shared file knows it by, so that people who hold it apart write the same line."""
    noted = [(entry.uid, _notes(entry)) for record in store.imports() for entry in record.entries if _notes(entry)]
    known = dict(sorted(noted, key=lambda each: each[1]["id"], reverse=True))  # of two ids, everyone keeps the lower
    taken = {fact.uid for fact in facts}
    items = []
    for fact in facts:
        if notes := known.get(fact.uid):
            item_id = notes["id"] if notes["id"] and notes["id"] not in taken else fact.uid
            first = notes["first"]
        else:
            earlier = (known[each.uid] for each in store.chain(fact.id) if each.uid in known and each.superseded_by)
            item_id, first = fact.uid, next(map(_chain_id, earlier), "")
        taken.add(item_id)
        items.append(SharedItem(fact, item_id, first))
    return items


def note_written(store: "Store", document: ImportedFile, items: Iterable[SharedItem]) -> None:
    """Record a file that was just exported with these items as seen."""
    uids = {item.id: item.fact.uid for item in items}
    store.keep_import(document.record([_entry(rule, uids.get(rule.uid, "")) for rule in document.rules]))


def merge(
    store: "Store", document: ImportedFile, context: WriteContext, summary: ImportSummary, *, force: bool
) -> None:
    """Carry into the memory what has changed in the file alone, and name in `summary` what has changed in both."""
    _Merge(store, document, context._replace(source=SHARED), summary, force=force).run()


def _values(rule: Rule) -> dict[str, Any]:
    """Return an item's fields. It states all that its fact has, so a missing one is empty; an unknown date is None."""
    given = rule.draft.given
    defaults = fields.DEFAULTS | {"text": rule.draft.text, "importance": default_importance(given["kind"])}
    return {name: given.get(name, defaults.get(name)) for name in _FIELDS}


def _hashes(values: Mapping[str, Any]) -> dict[str, str]:
    trimmed = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
    return {name: identity.derived(to_json(trimmed[name]))[:8] for name in _FIELDS}


def _hashes_of(fact: Fact) -> dict[str, str]:
    return _hashes({name: getattr(fact, name) for name in _FIELDS})


def _entry(rule: Rule, uid: str) -> RuleMarks:
    notes = {"id": rule.uid, "first": rule.first} | _hashes(_values(rule))
    packed = " ".join(f"{name}:{value}" for name, value in notes.items())
    return RuleMarks(dated_mark_of(rule.draft), mark_of(rule.body), details_mark_of(rule), uid, packed)


def _notes(entry: RuleMarks) -> dict[str, str]:
    """Unpack an item's id, `first` and hashes. There are none for a rule, or for an item that 0.2.0 recorded."""
    notes = dict(note.partition(":")[::2] for note in entry.gist_mark.split())
    return notes if notes.keys() >= {"id", "first"} else {}


def _chain_id(notes: Mapping[str, str]) -> str:
    return notes["first"] or notes["id"]


def _last_seen(rule: Rule, entry: RuleMarks | None, fact: Fact) -> dict[str, str]:
    """Return the hashes of an item's fields as they were last seen. Without a record of them, the likeliest."""
    ours, theirs = _hashes_of(fact), _hashes(_values(rule))
    if entry and (notes := _notes(entry)):
        return {name: notes.get(name, ours[name]) for name in _FIELDS}
    if entry:  # 0.2.0 had one hash for the text and date, and one for the rest
        is_same = entry.mark == dated_mark_of(rule.draft), entry.details_mark == details_mark_of(rule)
        unchanged = [name for name in _FIELDS if is_same[name not in ("text", "date")]]
    else:  # what was edited here is taken to be newer than the file, unless that was edited by hand
        unchanged = [name for name in fact.edits if name != "text" or rule.is_as_exported]
    return {name: (theirs if name in unchanged else ours)[name] for name in _FIELDS}


class _Merge:
    """One file's merge. It settles the items that have a fact here, adds the others, and ends those that have gone.

    Items are known by their place in the file, and entries by theirs in the record.
    """

    def __init__(
        self, store: "Store", document: ImportedFile, context: WriteContext, summary: ImportSummary, *, force: bool
    ) -> None:
        self._store, self._document, self._context, self._summary = store, document, context, summary
        self._force, self._key, self._rules = force, fold(document.project or ""), document.rules
        record = store.import_of(self._key, document.name)
        self._entries = record.entries if record else []
        self._forgotten = set(store.side_tables().forgotten)
        self._before = {fact.id: fact for fact in store.of_project(self._key)}
        self._ids = {uid: fact.id for fact in self._before.values() for uid in fact.identities}
        self._matched = self._match()
        matched = set(self._matched.values())
        self._gone = {at: entry for at, entry in enumerate(self._entries) if at not in matched}
        self._uids: dict[int, str] = {}  # of each item's fact, once that is settled
        self._in_use: set[str] = set()  # the same identities

    def run(self) -> None:
        for at, rule in enumerate(self._rules):
            if uid := self._settle(rule, self._entries[self._matched[at]] if at in self._matched else None):
                self._uids[at] = uid
                self._in_use.add(uid)
        new = {at: rule for at, rule in enumerate(self._rules) if at not in self._uids}
        for at, rule in new.items():
            self._uids[at] = self._add(rule).uid
        self._in_use.update(self._uids.values())
        entries = [_entry(rule, self._uids[at]) for at, rule in enumerate(self._rules)]
        self._link_corrections(entries, new)
        self._link_changes_to_come()
        unread = self._end_those_gone()
        self._store.keep_import(self._document.record([*entries, *unread]))
        self._count()

    def _match(self) -> dict[int, int]:
        """Pair items with entries, one to one: by id, and then by date and text."""
        by_id = {_notes(entry).get("id", entry.uid): at for at, entry in enumerate(self._entries)}
        matched = {at: by_id.pop(rule.uid) for at, rule in enumerate(self._rules) if rule.uid and rule.uid in by_id}
        taken = set(matched.values())
        by_mark = {entry.mark: at for at, entry in enumerate(self._entries) if at not in taken}
        for at, rule in enumerate(self._rules):
            if at not in matched and (mark := dated_mark_of(rule.draft)) in by_mark:
                matched[at] = by_mark.pop(mark)
        return matched

    def _fact(self, uid: str) -> Fact | None:
        """Return the project's fact of this identity, as it is now."""
        return self._store.find(self._ids.get(uid, 0))

    def _holds(self, fact: Fact) -> bool:
        return self._store.holds(fact.id, self._context.today)

    # Items

    def _settle(self, rule: Rule, entry: RuleMarks | None) -> str:
        """Merge an item into the fact that it stands for, and return that identity; "" if the item is new here."""
        uid = entry.uid if entry else rule.uid
        if not (fact := self._fact(uid)):
            is_forgotten = uid in self._forgotten and bool(entry or rule.is_as_exported)
            self._summary.left_out += is_forgotten and not self._force
            is_moved = entry and self._store.identified(uid)  # to another project
            return uid if is_moved or (is_forgotten and not self._force) else ""
        if fact.uid in self._in_use and wording(fact.text) != wording(rule.draft.text):
            return self._add(rule, rival=fact).uid  # two versions of one item, both kept when git could not choose
        if self._is_back(rule, entry, fact):
            if not self._holds(fact) and write.twin(self._store, fact.text, fact.project, self._context.today):
                return ""
            fact = write.revive(self._store, fact, self._context)
        self._summary.left_retired += lifecycle.is_only_retired(fact)
        return self._merge_fields(rule, fact, _last_seen(rule, entry, fact)).uid

    def _is_back(self, rule: Rule, entry: RuleMarks | None, fact: Fact) -> bool:
        """Tell whether an item revives its fact. An old copy of the file must not undo what was retired by hand."""
        if self._force and lifecycle.is_only_retired(fact):
            return True
        was_revived = rule.revived > fact.edits.get(REVIVED_BY_HAND, "")
        if entry:  # it never left the file, so an ending here is newer
            return was_revived and self._holds(fact)
        return was_revived or lifecycle.has_left_its_file(fact) or self._is_uncorrected(rule, fact)

    def _is_uncorrected(self, rule: Rule, fact: Fact) -> bool:
        """Tell whether the last correction of a superseded fact has just left the file, with none in its place."""
        if fact.retired or not fact.superseded_by:
            return False
        latest, chain_id = self._store.chain(fact.id)[-1], rule.first or rule.uid
        has_left = self._holds(latest) and any(entry.uid == latest.uid for entry in self._gone.values())
        return has_left and not any(other.first == chain_id for other in self._rules if other is not rule)

    def _merge_fields(self, rule: Rule, fact: Fact, base: Mapping[str, str]) -> Fact:
        """Take the fields that changed in the file alone, and return the fact that the item now stands for."""
        values, ours = _values(rule), _hashes_of(fact)
        theirs = _hashes(values)
        unstated = [name for name in ("date", "seen") if values[name] is None]
        changed = [name for name in _FIELDS if theirs[name] not in (base[name], ours[name]) and name not in unstated]
        on_both = [name for name in changed if ours[name] != base[name]]
        has_ended = bool(fact.retired or fact.superseded_by) and not self._holds(fact)
        if "text" in on_both and not has_ended:
            return self._add(rule, rival=fact)
        if "text" in changed and not rule.is_as_exported:  # an edit by hand is a correction
            self._correct(fact, new := self._add(rule))
            return new
        if set(changed if has_ended else on_both) - {"seen"}:
            self._summary.changed_on_both.append(fact.id)
        after = fields.with_values(fact, {name: values[name] for name in changed if name not in on_both}, SHARED)
        if (after.text, after.files) != (fact.text, fact.files) and "seen" not in changed:
            after = self._context.repository.edited(fact, after)
        if (after := _noting_revival(self._context.stamped(fact, after), rule)) != fact:
            self._store.update(after)
        return after

    def _add(self, rule: Rule, rival: Fact | None = None) -> Fact:
        """Store an item, or add it to a fact that says the same. `rival` is another version of it, which stays."""
        draft = rule.draft._replace(project=self._document.project or fields.EVERYWHERE)
        stored = write.remember(self._store, draft, None, self._context)
        fact = _noting_revival(stored.fact._replace(seen=draft.given.get("seen", stored.fact.seen)), rule)
        is_free = rule.uid not in self._forgotten and rule.uid not in self._ids and not self._store.identified(rule.uid)
        if rule.uid and rule.is_as_exported and is_free and not stored.duplicate:
            fact = fact._replace(uid=rule.uid)
        if fact != stored.fact:
            self._store.update(fact)
        self._ids[fact.uid] = fact.id
        if rival and rival.id != fact.id:
            self._summary.conflicts.append((rival.id, fact.id))
        return fact

    # Corrections

    def _link_corrections(self, entries: Sequence[RuleMarks], new: Mapping[int, Rule]) -> None:
        """Link the fact of an item that has gone to the item that took its place, and name two that did."""
        gone = {at: self._fact(entry.uid) for at, entry in self._gone.items() if entry.uid not in self._in_use}
        by_hand = {at: rule for at, rule in new.items() if not rule.first}
        without_id = {at: fact for at, fact in gone.items() if not _notes(self._entries[at]).get("id")}
        if all(not rule.uid for rule in by_hand.values()):  # not exported since, so a comment may have gone too
            without_id = gone
        places = rewordings(self._entries, without_id, entries, by_hand)
        by_chain = {_chain_id(notes): at for at in gone if (notes := _notes(self._entries[at]))}
        corrections: dict[str, Fact] = {}
        for at, rule in sorted(enumerate(self._rules), key=lambda item: item[0] not in self._matched):
            if not (rule.first or at in places) or not (fact := self._fact(self._uids[at])) or not self._holds(fact):
                continue
            rival = corrections.setdefault(rule.first, fact) if rule.first else fact
            if at in self._matched:
                continue
            if old := gone.get(places.get(at, by_chain.get(rule.first, -1))) or self._unrecorded(rule.first):
                self._correct(self._store.get(old.id), fact)
            if self._store.chain(rival.id)[-1].id != self._store.chain(fact.id)[-1].id and not rule.replaces:
                self._summary.conflicts.append((rival.id, fact.id))

    def _unrecorded(self, uid: str) -> Fact | None:
        """Return the fact that a correction names, if the file was never seen here and no longer has it."""
        return self._fact(uid) if not self._entries and uid not in self._in_use else None

    def _link_changes_to_come(self) -> None:
        """Link the items that the file shows as a fact and its correction, unless that is settled here."""
        uids = {rule.uid: self._uids[at] for at, rule in enumerate(self._rules)}
        for at, rule in enumerate(self._rules):
            for old in filter(None, (self._fact(uids.get(replaced, "")) for replaced in rule.replaces)):
                new = self._fact(self._uids[at])
                is_unlinked_here = at in self._matched and REVIVED_BY_HAND in old.edits
                if new and not (old.superseded_by or is_unlinked_here or lifecycle.is_cancelled(new)):
                    self._correct(old, new)

    def _correct(self, old: Fact, new: Fact) -> None:
        """Make `new` the correction of `old`. If that was corrected or retired here too, say so."""
        latest, newest = (self._store.chain(fact.id)[-1] for fact in (old, new))
        if latest.id == newest.id:
            return
        if not old.superseded_by:
            write.supersede(self._store, old, new, self._context)
            self._summary.corrected += old.id in self._before
        if old.superseded_by and self._holds(latest):
            self._summary.conflicts.append((latest.id, new.id))
        elif latest.retired and not lifecycle.has_left_its_file(latest):
            self._summary.changed_on_both.append(new.id)

    # Endings

    def _end_those_gone(self) -> list[RuleMarks]:
        """Retire the facts whose items have gone. Returns the entries of those that may be among the unread lines."""
        unread, kept = wording(self._document.unread), []
        named = {fact_id for pair in self._summary.conflicts for fact_id in pair}
        for entry in self._gone.values():
            if entry.uid in self._in_use or not (fact := self._fact(entry.uid)):
                continue
            latest, text = self._store.chain(fact.id)[-1], _hashes_of(fact)["text"]
            if wording(fact.text) in unread:
                kept.append(entry)
            elif latest.uid in self._in_use or latest.id in named or not self._holds(latest):
                continue
            elif fact.superseded_by or _notes(entry).get("text", text) != text:
                self._summary.changed_on_both.append(latest.id)
            else:
                removal.retire_with_its_rule(self._store, fact, self._context.now, self._context.today)
        return kept

    def _count(self) -> None:
        summary = self._summary
        for fact in self._store.of_project(self._key):
            if not (before := self._before.get(fact.id)):
                summary.first_added.append(fact)
            elif lifecycle.differ(fact, before):
                summary.first_changed.append(fact)
            else:
                summary.unchanged += fact.uid in self._in_use and not lifecycle.is_only_retired(fact)
        summary.conflicts = list(dict.fromkeys(summary.conflicts))


def _noting_revival(fact: Fact, rule: Rule) -> Fact:
    """Copy an item's last revival into its fact, so that it is acted on once, and is written back the same."""
    is_newer = rule.revived > fact.edits.get(REVIVED_BY_HAND, "")
    return fact._replace(edits={**fact.edits, REVIVED_BY_HAND: rule.revived}) if is_newer else fact
