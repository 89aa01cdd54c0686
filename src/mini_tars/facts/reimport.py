"""Importing rule files and memory files, for the first time or again. Shared files are handed to `shared_file`.

An unchanged rule is left alone, whatever became of its fact. A reworded one supersedes its old form, and a removed one
is retired until it returns.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mini_tars import fields, lifecycle
from mini_tars.common import globs, identity
from mini_tars.common.text import fold, wording
from mini_tars.facts import removal, shared_file, write
from mini_tars.facts.imported_files import ImportedFile, ImportedFiles, Rule, details_mark_of, mark_of, place_of
from mini_tars.facts.merge import ImportSummary
from mini_tars.facts.rewordings import rewordings
from mini_tars.facts.write import WriteContext
from mini_tars.models import MEMORIES, RULES, SHARED, Fact, ImportRecord, RuleMarks

if TYPE_CHECKING:
    from mini_tars.store import Store


def import_files(store: "Store", imported: ImportedFiles, context: WriteContext, *, force: bool) -> ImportSummary:
    """Bring the facts in step with these files, inside a write. `force` brings back forgotten and retired ones."""
    summary = ImportSummary(skipped=list(imported.skipped))
    by_project = defaultdict(list)
    for document in imported.documents:
        if document.source == SHARED:
            shared_file.merge(store, document, context, summary, force=force)
        else:
            by_project[fold(document.project or "")].append(document)
    records = [record for record in store.imports() if not shared_file.is_of_one(record)]
    gone = [record for record in records if imported.folder and _is_gone(record, imported.folder, context)]
    for key in dict.fromkeys([*by_project, *(fold(record.project) for record in gone)]):
        own = [record for record in records if fold(record.project) == key]
        update = _Update(store, key, own, context, summary, force=force)
        update.run(by_project[key], [record for record in own if record in gone])
    summary.added, summary.changed = len(summary.first_added), len(summary.first_changed)
    return summary


def _is_gone(record: ImportRecord, folder: Path, context: WriteContext) -> bool:
    file = place_of(record, context.repository)
    return file.is_relative_to(folder) and not os.path.lexists(file)


def _entry(rule: Rule) -> RuleMarks:
    scope = repr(sorted(rule.draft.given.get("files", ())))
    gist_mark = identity.derived(mark_of(rule.gist), scope) if rule.gist else ""
    return RuleMarks(mark_of(rule.draft.text), mark_of(rule.body), details_mark_of(rule), "", gist_mark)


class _Update:
    """The import of one project's files.

    It knows each rule by the hashes in the files' records. For each file in turn it keeps, stores or supersedes the
    fact of each rule, and replaces the record. Last, it retires the facts whose rules no file has any more.
    """

    def __init__(
        self,
        store: "Store",
        key: str,
        records: list[ImportRecord],
        context: WriteContext,
        summary: ImportSummary,
        *,
        force: bool,
    ) -> None:
        self._store, self._key, self._context, self._summary, self._force = store, key, context, summary, force
        self._records = {record.name: record for record in records}
        self._uids = {entry.mark: entry.uid for record in records for entry in record.entries}
        self._recorded = set(self._uids.values())
        self._forgotten = set(store.side_tables().forgotten)
        self._added: set[str] = set()
        self._by_gist: dict[str, str] = {}
        self._gists: defaultdict[str, set[str]] = defaultdict(set)  # of the rules that each fact still stands for

    def run(self, documents: Sequence[ImportedFile], gone: list[ImportRecord]) -> None:
        before = {document.name: self._earlier_entries(document) for document in documents}
        entries = {document.name: list(map(_entry, document.rules)) for document in documents}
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
            self._store.keep_import(document.record(now))
        for record in gone:
            self._store.drop_import(record)
        earlier = chain(*before.values(), *(record.entries for record in gone))
        self._retire([entry.uid for entry in earlier if entry.uid not in in_use])

    def _earlier_entries(self, document: ImportedFile) -> Sequence[RuleMarks]:
        """Return the rules that a file had last time. 0.1.0 kept no record of memory files, but its facts name them."""
        if record := self._records.get(document.name):
            return record.entries
        if document.source != MEMORIES:
            return []
        entries = [
            RuleMarks(mark_of(fact.text), "", "", fact.uid)
            for fact in self._by_memory_file[document.location.name]
            if fact.uid not in self._recorded
        ]
        self._uids |= {entry.mark: entry.uid for entry in entries if entry.mark not in self._uids}
        return entries if document.project else []  # with no project, it may be another folder's file of that name

    @cached_property
    def _by_memory_file(self) -> defaultdict[object, list[Fact]]:
        by_file: defaultdict[object, list[Fact]] = defaultdict(list)
        for fact in self._store.of_project(self._key):
            if fact.source == MEMORIES:
                by_file[str((fact.meta or {}).get("file"))].append(fact)
        return by_file

    @cached_property
    def _left(self) -> dict[str, Fact]:
        """The facts that were retired when their rules left, by wording."""
        return {
            wording(fact.text): fact for fact in filter(lifecycle.has_left_its_file, self._store.of_project(self._key))
        }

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
        old_forms = rewordings(before, removed, entries, new)
        for at, (rule, entry) in enumerate(zip(document.rules, entries, strict=True)):
            uid = self._uid_of(entry)
            if uid and (fact := self._store.identified(uid)):
                self._keep(fact, rule, details.get(entry.mark), entry.details_mark, document)
            elif uid and not self._force:
                self._summary.left_out += 1
            else:
                uid = self._store_rule(rule, before[old_forms[at]].uid if at in old_forms else "", document)
            self._uids[entry.mark] = uid
            self._note_gist(entry, uid)
        return [entry._replace(uid=self._uids[entry.mark]) for entry in entries]

    def _keep(self, fact: Fact, rule: Rule, details_before: str | None, details: str, document: ImportedFile) -> None:
        """Keep the fact of an unchanged rule. Its labels and scope follow the file only if the file changed them."""
        scope = rule.draft.given.get("files", ())
        one_sided = set(filter(globs.is_negation, {*fact.files} ^ {*scope}))  # it would narrow the other's scope too
        both_scopes = tuple(path for path in dict.fromkeys((*fact.files, *scope)) if path not in one_sided)[
            : fields.MAX_FILES
        ]
        values: dict[str, Any] = {}
        if details_before is None:  # the same rule, in one more file
            values = {"files": both_scopes}
        elif details_before not in ("", details):
            values = {name: value for name, value in rule.draft.given.items() if name != "date"}
            if document.source == RULES and len(self._gists.get(fact.uid, ())) > 1:
                values["files"] = both_scopes if fact.files and scope else ()  # another file still has the rule
        after = fields.with_values(fact, values, document.source)
        if after.files != fact.files:
            after = self._context.repository.edited(fact, after)
        if (after := self._context.stamped(fact, after)) != fact:
            self._store.update(after)
        if is_retired := lifecycle.is_only_retired(fact) and not self._is_said(fact.text, fact.project):
            after = write.revive(self._store, after, self._context) if self._force else after
        if fact.uid in self._added:
            return
        if after != fact:
            self._summary.first_changed.append(after)
        elif is_retired:
            self._summary.left_retired += 1
        else:
            self._summary.unchanged += 1

    def _is_said(self, text: str, project: str | None) -> bool:
        return write.twin(self._store, text, project, self._context.today) is not None

    def _store_rule(self, rule: Rule, old_uid: str, document: ImportedFile) -> str:
        """Store a new, reworded or returning rule, and return the identity of the fact that now stands for it."""
        store, draft = self._store, rule.draft._replace(project=document.project or "*")
        if old_uid in self._forgotten and not self._force:
            self._summary.left_out += 1
            return old_uid
        is_said = self._is_said(draft.text, document.project)
        if returning := None if is_said else self._left.pop(wording(draft.text), None):
            write.revive(store, returning, self._context)
        if is_said or returning:  # a file's date says nothing about repeats
            draft = draft._replace(given={name: value for name, value in draft.given.items() if name != "date"})
        old = store.identified(old_uid) if old_uid else None
        replaced = old if old and fold(old.project or "") == self._key and self._is_open(old) else None
        context = self._context._replace(source=document.source, now=rule.written_at or self._context.now)
        stored = write.remember(store, draft, replaced.id if replaced else None, context)
        if stored.duplicate and not returning:
            self._summary.unchanged += 1
        else:
            self._added.add(stored.fact.uid)
            self._summary.first_added.append(stored.fact)
        if replaced:
            self._summary.corrected += 1
            self._summary.first_changed.append(replaced._replace(superseded_by=stored.fact.id))
        return stored.fact.uid

    def _is_open(self, fact: Fact) -> bool:
        return not fact.superseded_by and self._store.holds(fact.id, self._context.today)

    def _retire(self, uids: list[str]) -> None:
        """Retire the facts of removed rules. One that someone saved on their own outlives a rule that said the same."""
        for fact in filter(None, map(self._store.identified, dict.fromkeys(uids))):
            if fact.source in (RULES, MEMORIES, SHARED) and self._is_open(fact):
                retired = removal.retire_with_its_rule(self._store, fact, self._context.now, self._context.today)
                self._summary.first_changed.append(retired)
