"""Importing rule files, memory files and Markdown exports, for the first time or again.

An unchanged rule is left alone, whatever became of its fact. A reworded one supersedes its old form, and a removed one
is retired.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars import fields, lifecycle
from mini_tars.common import identity
from mini_tars.common.text import fold, wording
from mini_tars.facts import removal, write
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles, Rule, dated_mark_of, digest_of, mark_of
from mini_tars.facts.merge import ImportSummary
from mini_tars.facts.write import WriteContext
from mini_tars.models import MEMORIES, RULES, SHARED, Fact, ImportRecord, Labels, RuleMarks, SideTables

if TYPE_CHECKING:
    from mini_tars.store import Store


def import_files(store: "Store", imported: ImportedFiles, context: WriteContext) -> ImportSummary:
    """Bring the facts in step with these files, inside a write."""
    summary = ImportSummary(skipped=list(imported.skipped))
    by_project = defaultdict(list)
    for document in imported.documents:
        by_project[fold(document.project or "")].append(document)
    records = store.imports()
    gone = [record for record in records if imported.folder and _is_gone(record, imported.folder, context)]
    for key in dict.fromkeys([*by_project, *(fold(record.project) for record in gone)]):
        own = [record for record in records if fold(record.project) == key]
        _Update(store, own, context, summary).run(by_project[key], [record for record in own if record in gone])
    summary.added, summary.changed = len(summary.first_added), len(summary.first_changed)
    return summary


def changed_files(store: "Store", context: WriteContext) -> Iterator[tuple[ImportRecord, Path]]:
    """Yield the files that are no longer as they were imported, each with where it is now."""
    for record in store.imports():
        file = _place_of(record, context)
        if any(digest_of(file.parent / part) != digest for part, digest in record.digests.items()):
            yield record, file


def _place_of(record: ImportRecord, context: WriteContext) -> Path:
    root = context.repository.root_of(record.project)
    return root / record.name if root else Path(record.location)


def _is_gone(record: ImportRecord, folder: Path, context: WriteContext) -> bool:
    file = _place_of(record, context)
    return file.is_relative_to(folder) and not os.path.lexists(file)


def _details_mark(rule: Rule) -> str:
    """Hash a rule's labels, keywords, files and expiry. The hash is stored, so this spelling may never change."""
    given = rule.draft.given.get
    labels = f"NamedLabels(kind={given('kind')!r}, importance={given('importance')!r}, tags={given('tags')!r})"
    return identity.derived(labels, repr(given("keywords")), repr(given("files")), str(given("expires")))


def _entry(rule: Rule, source: str) -> RuleMarks:
    draft = rule.draft
    mark = dated_mark_of(draft) if source == SHARED else mark_of(draft.text)
    details_mark = _details_mark(rule)
    gist_mark = identity.derived(mark_of(rule.gist), repr(sorted(draft.given.get("files", ())))) if rule.gist else ""
    return RuleMarks(mark, mark_of(rule.body), details_mark, "", gist_mark)


class _Update:
    """The import of one project's files.

    It knows each rule by the hashes in the files' records. For each file in turn it keeps, stores or supersedes the
    fact of each rule, and replaces the record. Last, it retires the facts whose rules no file has any more.
    """

    def __init__(
        self, store: "Store", records: list[ImportRecord], context: WriteContext, summary: ImportSummary
    ) -> None:
        self._store, self._context, self._summary = store, context, summary
        self._records = {record.name: record for record in records}
        self._uids = {entry.mark: entry.uid for record in records for entry in record.entries}
        self._recorded = set(self._uids.values())
        self._forgotten = set(store.side_tables().forgotten)
        self._added: set[str] = set()
        self._by_gist: dict[str, str] = {}
        self._gists: defaultdict[str, set[str]] = defaultdict(set)  # of the rules that each fact still stands for
        self._by_file: defaultdict[object, list[Fact]] | None = None

    def run(self, documents: Sequence[ImportedFile], gone: list[ImportRecord]) -> None:
        before = {document.name: self._earlier_entries(document) for document in documents}
        entries = {document.name: [_entry(rule, document.source) for rule in document.rules] for document in documents}
        leaving = {*before, *(record.name for record in gone)}
        staying = [entry for name, record in self._records.items() if name not in leaving for entry in record.entries]
        for entry in chain(staying, *entries.values()):
            if uid := self._uids.get(entry.mark):
                self._gists[uid].add(entry.gist_mark)
                self._note_gist(entry, uid)

        in_use = {entry.uid for entry in staying}
        for document in documents:
            now = self._update(document, before[document.name], entries[document.name])
            in_use.update(entry.uid for entry in now)
            self._replace_record(document, now)
            self._link(document, now)
        for record in gone:
            self._store.drop_import(record)
        ours = {document.name: document.source == SHARED for document in documents}
        for name, earlier in (*before.items(), *((record.name, record.entries) for record in gone)):
            self._retire(
                [entry.uid for entry in earlier if entry.uid not in in_use], even_if_saved_here=ours.get(name, False)
            )

    def _earlier_entries(self, document: ImportedFile) -> Sequence[RuleMarks]:
        """Return the rules that a file had last time. 0.1.0 kept no record of memory files, but its facts name them."""
        if record := self._records.get(document.name):
            return record.entries
        if document.source != MEMORIES:
            return []
        entries = [
            RuleMarks(mark_of(fact.text), "", "", fact.uid)
            for fact in self._unrecorded(document.project)[document.location.name]
            if fact.uid not in self._recorded
        ]
        self._uids |= {entry.mark: entry.uid for entry in entries if entry.mark not in self._uids}
        return entries if document.project else []  # with no project, it may be another folder's file of that name

    def _unrecorded(self, project: str | None) -> defaultdict[object, list[Fact]]:
        if self._by_file is None:
            self._by_file = defaultdict(list)
            for fact in self._store.of_project(fold(project or "")):
                if fact.source == MEMORIES:
                    self._by_file[str((fact.meta or {}).get("file"))].append(fact)
        return self._by_file

    def _note_gist(self, entry: RuleMarks, uid: str) -> None:
        if entry.gist_mark:
            self._by_gist.setdefault(entry.gist_mark, uid)

    def _uid_of(self, entry: RuleMarks) -> str | None:
        return self._uids.get(entry.mark) or self._by_gist.get(entry.gist_mark)

    def _update(self, document: ImportedFile, before: Sequence[RuleMarks], entries: list[RuleMarks]) -> list[RuleMarks]:
        details = {entry.mark: entry.details_mark for entry in before}
        removed = {
            at: self._store.identified(entry.uid) for at, entry in enumerate(before) if entry.uid not in self._gists
        }
        new = {at: rule for at, rule in enumerate(document.rules) if not self._uid_of(entries[at])}
        old_forms = _rewordings(before, removed, entries, new)
        for at, (rule, entry) in enumerate(zip(document.rules, entries, strict=True)):
            if uid := self._uid_of(entry):
                self._keep(uid, rule, details.get(entry.mark), entry.details_mark, document)
            else:
                old_uid = before[old_forms[at]].uid if at in old_forms else rule.uid
                uid = self._store_rule(rule, old_uid, document, is_reworded=at in old_forms)
            self._uids[entry.mark] = uid
            self._note_gist(entry, uid)
        return [entry._replace(uid=self._uids[entry.mark]) for entry in entries]

    def _keep(self, uid: str, rule: Rule, details_before: str | None, details: str, document: ImportedFile) -> None:
        """Keep the fact of an unchanged rule. Its labels and scope follow the file only if the file changed them."""
        fact = self._store.identified(uid)
        self._summary.left_out += fact is None
        if fact is None:
            return
        scope = rule.draft.given.get("files", ())
        both_scopes = tuple(dict.fromkeys((*fact.files, *scope)))[: fields.MAX_FILES]
        values: dict[str, Any] = {}
        if details_before is None:  # the same rule, in one more file
            values = {"files": both_scopes}
        elif details_before not in ("", details):
            # Our own Markdown writes every detail that a fact has, so there a missing one was removed.
            emptied = [name for name in fields.ARGUMENTS if name not in ("date", *Labels._fields)]
            values = {name: fields.DEFAULTS[name] for name in emptied if document.source == SHARED}
            values |= {name: value for name, value in rule.draft.given.items() if name != "date"}
            if document.source == RULES and len(self._gists.get(uid, ())) > 1:
                values["files"] = both_scopes if fact.files and scope else ()  # another file still has the rule
        after = fields.with_values(fact, values, document.source)
        if after.files != fact.files:
            after = self._context.repository.edited(fact, after)
        if after != fact:
            self._store.update(self._context.stamped(fact, after))
        if after != fact and uid not in self._added:
            self._summary.first_changed.append(after)
        elif uid not in self._added:
            self._summary.unchanged += 1

    def _store_rule(self, rule: Rule, old_uid: str, document: ImportedFile, *, is_reworded: bool) -> str:
        """Store a new or reworded rule, and return the identity of the fact that now stands for it."""
        store, today = self._store, self._context.today
        if old_uid in self._forgotten and (is_reworded or rule.is_as_exported):
            self._summary.left_out += 1
            return old_uid
        old = store.identified(old_uid) if old_uid else None
        is_free = bool(rule.uid) and rule.uid not in self._forgotten and not store.identified(rule.uid)
        if old and fold(old.project or "") != fold(document.project or ""):
            old = None
        if old and rule.is_as_exported and not is_reworded:  # whatever has happened to it here since
            self._summary.unchanged += 1
            return old.uid
        draft = rule.draft._replace(project=document.project or "*")
        if document.source != SHARED and write.twin(store, draft.text, document.project, today):
            # A file's date says nothing about repeats.
            draft = draft._replace(given={name: value for name, value in draft.given.items() if name != "date"})
        replaced = old if old and not old.superseded_by and store.holds(old.id, today) else None
        context = self._context._replace(source=document.source, now=rule.written_at or self._context.now)
        stored = write.remember(store, draft, replaced.id if replaced else None, context)
        fact = stored.fact
        if stored.duplicate:
            self._summary.unchanged += 1
        else:
            if is_free and rule.is_as_exported:
                store.update(fact := fact._replace(uid=rule.uid))
            self._added.add(fact.uid)
            self._summary.first_added.append(fact)
        if replaced:
            self._summary.corrected += 1
            self._summary.first_changed.append(replaced._replace(superseded_by=fact.id))
        return fact.uid

    def _link(self, document: ImportedFile, entries: list[RuleMarks]) -> None:
        """Link the items that a Markdown export shows as a fact and its correction, unless that is settled here."""
        store, uids = self._store, {rule.uid: entry.uid for rule, entry in zip(document.rules, entries, strict=True)}
        for rule, entry in zip(document.rules, entries, strict=True):
            for replaced in filter(uids.__contains__, rule.replaces):
                old, new = store.identified(uids[replaced]), store.identified(entry.uid)
                is_open = old and new and not old.superseded_by and not lifecycle.is_cancelled(new)
                if old and new and is_open and store.chain(new.id)[-1].id != old.id:
                    store.link(old.id, new.id)
                    self._summary.corrected += old.uid not in self._added

    def _replace_record(self, document: ImportedFile, entries: list[RuleMarks]) -> None:
        record = ImportRecord(document.project or "", document.name, str(document.location), document.digests, entries)
        if (earlier := self._records.get(document.name)) != record:
            if earlier:
                self._store.drop_import(earlier)
            self._store.note(SideTables(imports=[record]))

    def _retire(self, uids: list[str], *, even_if_saved_here: bool) -> None:
        """Retire the facts of removed rules. One that someone saved on their own outlives a rule that said the same."""
        today = self._context.today
        for fact in filter(None, map(self._store.identified, dict.fromkeys(uids))):
            is_the_files = even_if_saved_here or fact.source in (RULES, MEMORIES, SHARED)
            if is_the_files and not fact.superseded_by and self._store.holds(fact.id, today):
                self._summary.first_changed += removal.retire(self._store, [fact.id], today).facts


_ALIKE = 65  # of 100
_ALIKE_IN_PLACE = 45  # for a rule that stands where the other stood
_NEAR = 20  # each new rule is compared with this many on either side, so that the time stays in proportion


def _rewordings(
    before: Sequence[RuleMarks],
    removed: Mapping[int, Fact | None],
    entries: Sequence[RuleMarks],
    new: Mapping[int, Rule],
) -> dict[int, int]:
    """Tell which new rules are rewordings of removed ones: places in `before`, by places in `entries`.

    A removed rule has no fact if that was forgotten.
    """
    pairs: dict[int, int] = {}
    by_uid = {before[at].uid: at for at in removed}
    by_body = defaultdict(list)  # the same words under another heading
    for at in reversed(list(removed)):
        by_body[before[at].body_mark].append(at)
    free = set(removed)
    for at, rule in new.items():
        same = [by_uid[rule.uid]] if rule.uid in by_uid else by_body[entries[at].body_mark]
        if same and (old := same.pop()) in free:
            pairs[at] = old
            free.remove(old)
    facts = {at: fact for at, fact in removed.items() if fact and at in free}
    rest = {at: rule for at, rule in new.items() if at not in pairs}
    for _, at, old in sorted(_likely(before, facts, entries, rest), reverse=True):
        if at not in pairs and old in free:
            pairs[at] = old
            free.remove(old)
    return pairs


def _likely(
    before: Sequence[RuleMarks], facts: Mapping[int, Fact], entries: Sequence[RuleMarks], new: Mapping[int, Rule]
) -> list[tuple[float, int, int]]:
    if not (facts and new):
        return []
    from rapidfuzz import fuzz

    kept = {entry.mark for entry in before} & {entry.mark for entry in entries}
    old_anchors, new_anchors, places = _anchors(before, kept), _anchors(entries, kept), list(facts)
    found = []
    for number, (at, rule) in enumerate(new.items()):
        middle = number * len(places) // len(new)
        context = rule.draft.text.removesuffix(rule.body)
        for old in places[max(middle - _NEAR, 0) : middle + _NEAR + 1]:
            body = facts[old].text.removeprefix(context)  # shared headings would make any two look alike
            score = fuzz.token_sort_ratio(wording(body), wording(rule.body))
            if score >= (_ALIKE_IN_PLACE if old_anchors[old] == new_anchors[at] else _ALIKE):
                found.append((score, at, old))
    return found


def _anchors(entries: Sequence[RuleMarks], kept: set[str]) -> list[str]:
    """Return, for each rule, the last unchanged one before it."""
    anchors = [""]
    for entry in entries:
        anchors.append(entry.mark if entry.mark in kept else anchors[-1])
    return anchors
