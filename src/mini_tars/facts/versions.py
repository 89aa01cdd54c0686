"""A row for each version of a rule that has been seen in a file.

A row gives a version its id, and keeps what the user has added to it. Rows are only added here.
Which of them hold is for each checkout to say: see docs/adr/0009-files-own-their-facts.md.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mini_tars import fields, lifecycle
from mini_tars.common.text import fold
from mini_tars.facts import projects, write
from mini_tars.facts.draft import Draft
from mini_tars.facts.imported_files import ImportedFile, Rule, entries_in, uids_in
from mini_tars.facts.merge import ImportSummary
from mini_tars.facts.rewordings import differ_by_a_typo, rewordings
from mini_tars.facts.write import WriteContext
from mini_tars.models import TEAM, Fact, ImportRecord, RuleMarks, marked_as_left
from mini_tars.store import Store

# The fields whose edits by the user pass from one version to the next.
_KEPT_BY_A_REWORDING = ("keywords", "kind", "tags", "importance")
_KEPT_BY_THE_SAME_WORDING = (*_KEPT_BY_A_REWORDING, *fields.STOPPING)


class Versions:
    """The versions that have been seen in one project's rule files, or in its team files."""

    def __init__(self, entries: Iterable[RuleMarks]) -> None:
        self._uid_by_marks: dict[tuple[str, str], str] = {}
        self._uid_by_gist: dict[str, str] = {}
        self.uids_by_wording: dict[str, list[str]] = {}
        self.uids: set[str] = set()
        for entry in entries:
            self.add(entry)

    def add(self, entry: RuleMarks) -> None:
        self._uid_by_marks.setdefault((entry.mark, entry.details_mark), entry.uid)
        if entry.gist_mark:
            self._uid_by_gist.setdefault(entry.gist_mark, entry.uid)
        self.uids_by_wording.setdefault(entry.mark, []).append(entry.uid)
        self.uids.add(entry.uid)

    def uid_of(self, marks: RuleMarks) -> str | None:
        """Return the identity of the version with these marks or their gist, if it was seen."""
        exactly_so = self._uid_by_marks.get((marks.mark, marks.details_mark))
        return exactly_so or self._uid_by_gist.get(marks.gist_mark)


def record(
    store: Store, documents: Sequence[ImportedFile], context: WriteContext, *, force: bool = False
) -> ImportSummary:
    """Record these files, and add the rows that they lack, inside a write.

    `force` brings back what the user ended.
    """
    groups = defaultdict(list)  # the files of one group share their `Versions`
    for document in documents:
        key = fold(document.project or "")
        is_team = document.source == TEAM
        groups[key, is_team].append(document)

    summary = ImportSummary()
    for (key, is_team), group in groups.items():
        of_project = [stored for stored in store.imports() if fold(stored.project) == key]
        records = [stored for stored in of_project if stored.is_a_team_file == is_team]
        recorder = _Recorder(store, group[0].project, records, context, summary, force=force)
        for document in group:
            recorder.record(document)
    summary.added = len(summary.first_added)
    return summary


class _Recorder:
    """Records the rule files of one project, or its team files, and counts in `summary`."""

    def __init__(
        self,
        store: Store,
        project: str | None,
        records: list[ImportRecord],
        context: WriteContext,
        summary: ImportSummary,
        *,
        force: bool,
    ) -> None:
        self._store = store
        self._context = context
        self._summary = summary
        self._force = force
        self._project = projects.stored_spelling(store, project)
        self._records = {stored.name: stored for stored in records}
        self._added_uids: set[str] = set()
        self._forgotten = set() if force else store.forgotten()
        self._ids = store.ids_by_identity(uids_in(records))
        self._versions = Versions(self._accounted_for(entries_in(records)))

    def _accounted_for(self, entries: Iterable[RuleMarks]) -> list[RuleMarks]:
        """Return those entries that have a row, or were forgotten."""
        return [
            entry for entry in entries if entry.uid in self._ids or entry.uid in self._forgotten
        ]

    def _fact_of(self, uid: str) -> Fact | None:
        return self._store.find(self._ids.get(uid, 0))

    def record(self, document: ImportedFile) -> None:
        """Give each of a file's rules an identity, and store the file's new record."""
        earlier_entries = self._take_earlier_entries(document)
        all_marks = document.marks()
        reworded_uids = self._reworded_uids(document, all_marks, earlier_entries)

        present = []
        for place, rule in enumerate(document.rules):
            marks = all_marks[place]
            uid = self._versions.uid_of(marks)
            if uid:
                self._count_known(uid)
            else:
                uid = self._new_version(rule, marks, document.source, reworded_uids.get(place, ""))
            entry = marks._replace(uid=uid)
            present.append(entry)
            self._versions.add(entry)

        left = marked_as_left(self._accounted_for(earlier_entries), present)
        new_record = ImportRecord(
            project=self._project or "",
            name=document.name,
            location=document.location,
            digests=document.digests,
            entries=[*present, *left],
        )
        self._store.keep_import(new_record)
        self._records[document.name] = new_record

    def _take_earlier_entries(self, document: ImportedFile) -> Sequence[RuleMarks]:
        """Return a file's earlier entries.

        A record of it under another name or spelling is dropped, to give way to the new one.
        """
        earlier = self._records.get(document.name)
        if not earlier and document.source != TEAM:
            root = self._context.repository.root
            earlier = self._records.get(str(root / document.name)) if root else None
        if not earlier:
            return []
        if earlier.name != document.name or earlier.project != (self._project or ""):
            self._store.drop_import(earlier)
        return earlier.entries

    def _reworded_uids(
        self, document: ImportedFile, all_marks: list[RuleMarks], earlier: Sequence[RuleMarks]
    ) -> dict[int, str]:
        """Return the identity of the rule that each new rule rewords, by the new rule's place."""
        uids = [self._versions.uid_of(marks) for marks in all_marks]
        new = {place: rule for place, rule in enumerate(document.rules) if not uids[place]}
        if not new:
            return {}
        before = [entry for entry in earlier if not entry.left]
        staying = set(uids)
        removed = {}
        for place, entry in enumerate(before):
            if entry.uid not in staying:
                removed[place] = self._fact_of(entry.uid)
        old_places = rewordings(before, removed, all_marks, new)
        return {place: before[old_place].uid for place, old_place in old_places.items()}

    def _count_known(self, uid: str) -> None:
        """Count a version that was seen before. With `force`, a retired one is revived."""
        fact = self._fact_of(uid)
        if not fact:
            self._summary.left_out += 1
        elif not lifecycle.is_only_retired(fact):
            if uid not in self._added_uids:
                self._summary.unchanged += 1
        elif self._force and not self._current_twin(fact.text, fact.project):
            revived = write.revive(self._store, fact, self._context)
            self._summary.first_changed.append(revived)
        else:
            self._summary.left_retired += 1

    def _current_twin(self, text: str, project: str | None) -> Fact | None:
        return write.find_twin(self._store, text, project, self._context.outlook)

    def _new_version(self, rule: Rule, marks: RuleMarks, source: str, reworded_uid: str) -> str:
        """Return the identity that stands for a version which is seen for the first time."""
        same_wording = self._versions.uids_by_wording.get(marks.mark, [])
        forgotten = self._forgotten.intersection([*same_wording, reworded_uid])
        if forgotten:  # its text must not come back
            self._summary.left_out += 1
            return forgotten.pop()

        existing = None if source == TEAM else self._already_stored(rule)
        if existing:
            self._summary.unchanged += 1
            self._ids[existing.uid] = existing.id
            return existing.uid

        draft = rule.draft
        earlier = self._fact_of(same_wording[-1] if same_wording else reworded_uid)
        if earlier:
            says_the_same = same_wording or differ_by_a_typo(earlier.text, draft.text)
            kept = _KEPT_BY_THE_SAME_WORDING if says_the_same else _KEPT_BY_A_REWORDING
            draft = _with_edits_of(earlier, draft, kept)
        context = self._context._replace(source=source, now=rule.written_at or self._context.now)
        return self._add(draft, context).uid

    def _add(self, draft: Draft, context: WriteContext) -> Fact:
        fact = write.new_fact(draft, self._project, None, context)
        if context.source != TEAM:  # a team file says for itself what its files held
            fact = context.repository.confirmed(fact)
        fact = self._store.insert(fact)
        self._ids[fact.uid] = fact.id
        self._added_uids.add(fact.uid)
        self._summary.first_added.append(fact)
        return fact

    def _already_stored(self, rule: Rule) -> Fact | None:
        """Return a fact of no file that says what a rule says.

        That is one of the person's own, or one that an import retired, which is revived.
        """
        twin = self._current_twin(rule.draft.text, self._project)
        if twin:
            is_of_no_file = self._versions.uids.isdisjoint(twin.identities)
            return twin if is_of_no_file else None
        key = fold(self._project or "")
        for fact in self._store.retired_worded_like(rule.titled or rule.draft.text):
            if lifecycle.has_left_its_file(fact) and fold(fact.project or "") == key:
                return write.revive(self._store, fact, self._context)
        return None


def _with_edits_of(earlier: Fact, draft: Draft, names: Iterable[str]) -> Draft:
    """Return a version with those of these fields that the user edited in an earlier version."""
    given = dict(draft.given)
    for name in names:
        if name in earlier.edits:
            field = fields.BY_NAME[name]
            given[name] = field.on_repeat(given.get(name, ()), getattr(earlier, name))
    return draft._replace(given=given)
