"""A row for each version of a rule that has been seen in a file: see
docs/adr/0009-files-own-their-facts.md.

A row gives a version its id, and keeps what the user has added to it. Rows are only added here.
Which of them hold is for each checkout to say.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from mini_tars import fields, lifecycle
from mini_tars.common.text import fold
from mini_tars.facts import projects, write
from mini_tars.facts.imported_files import ImportedFile, Rule
from mini_tars.facts.merge import ImportSummary
from mini_tars.facts.rewordings import differ_by_a_typo, rewordings
from mini_tars.facts.write import WriteContext
from mini_tars.models import TEAM, Fact, ImportRecord, RuleMarks, as_having_left

if TYPE_CHECKING:
    from mini_tars.store import Store

_KEPT_BY_A_REWORDING = ("keywords", "kind", "tags", "importance")
_KEPT_BY_THE_SAME_WORDING = (*_KEPT_BY_A_REWORDING, *fields.STOPPING)


class Versions:
    """The versions that have been seen in one project's rule files, or in its team files."""

    def __init__(self, entries: Iterable[RuleMarks]) -> None:
        self._by_marks: dict[tuple[str, str], str] = {}
        self._by_gist: dict[str, str] = {}
        self.by_wording: dict[str, list[str]] = {}
        self.uids: set[str] = set()
        for entry in entries:
            self.add(entry)

    def add(self, entry: RuleMarks) -> None:
        self._by_marks.setdefault((entry.mark, entry.details_mark), entry.uid)
        if entry.gist_mark:
            self._by_gist.setdefault(entry.gist_mark, entry.uid)
        self.by_wording.setdefault(entry.mark, []).append(entry.uid)
        self.uids.add(entry.uid)

    def uid_of(self, marks: RuleMarks) -> str | None:
        return self._by_marks.get((marks.mark, marks.details_mark)) or self._by_gist.get(
            marks.gist_mark
        )


def record(
    store: "Store", documents: Sequence[ImportedFile], context: WriteContext, *, force: bool = False
) -> ImportSummary:
    """Record these files, and add the rows that they lack, inside a write.

    `force` brings back what the user ended.
    """
    summary = ImportSummary()
    groups: dict[tuple[str, bool], list[ImportedFile]] = {}
    for document in documents:
        groups.setdefault((fold(document.project or ""), document.source == TEAM), []).append(
            document
        )
    for (key, is_team), group in groups.items():
        records = [
            each
            for each in store.imports()
            if (fold(each.project), each.is_a_team_file) == (key, is_team)
        ]
        recorder = _Recorder(store, group[0].project, records, context, summary, force=force)
        for document in group:
            recorder.record(document)
    summary.added = len(summary.first_added)
    return summary


class _Recorder:
    def __init__(
        self,
        store: "Store",
        project: str | None,
        records: list[ImportRecord],
        context: WriteContext,
        summary: ImportSummary,
        *,
        force: bool,
    ) -> None:
        self._store, self._context, self._summary, self._force = store, context, summary, force
        self._project = project and projects.Spellings(store).of(project)
        self._records = {record.name: record for record in records}
        self._added: set[str] = set()
        self._forgotten = set() if force else store.forgotten()
        entries = [entry for record in records for entry in record.entries]
        self._rows = store.ids_by_identity({entry.uid for entry in entries})
        self._versions = Versions(entry for entry in entries if self._is_accounted_for(entry))

    def _is_accounted_for(self, entry: RuleMarks) -> bool:
        return entry.uid in self._rows or entry.uid in self._forgotten

    def record(self, document: ImportedFile) -> None:
        earlier = self._take_record_of(document)
        marks = document.marks()
        old_forms = self._old_forms(document, marks, [entry for entry in earlier if not entry.left])
        present = []
        for at, (rule, entry) in enumerate(zip(document.rules, marks, strict=True)):
            uid = self._versions.uid_of(entry)
            if uid:
                self._count_known(uid)
            else:
                uid = self._new_version(rule, entry, document.source, old_forms.get(at, ""))
            present.append(entry._replace(uid=uid))
            self._versions.add(present[-1])
        entries = [*present, *as_having_left(filter(self._is_accounted_for, earlier), present)]
        record = ImportRecord(
            self._project or "", document.name, document.location, document.digests, entries
        )
        self._store.keep_import(record)
        self._records[record.name] = record

    def _take_record_of(self, document: ImportedFile) -> Sequence[RuleMarks]:
        """Return a file's earlier entries.

        A record of it under another name or spelling gives way to the new one.
        """
        earlier = self._records.get(document.name)
        if not earlier and document.source != TEAM and (root := self._context.repository.root):
            earlier = self._records.get(str(root / document.name))
        if not earlier:
            return []
        if earlier[:2] != (self._project or "", document.name):
            self._store.drop_import(earlier)
        return earlier.entries

    def _old_forms(
        self, document: ImportedFile, marks: list[RuleMarks], before: list[RuleMarks]
    ) -> dict[int, str]:
        """Return the identities of the rules of which new rules are rewordings, by the places of
        those rules.
        """
        uids = list(map(self._versions.uid_of, marks))
        new = {at: rule for at, rule in enumerate(document.rules) if not uids[at]}
        staying = set(uids)
        removed = {
            at: self._fact(entry.uid)
            for at, entry in enumerate(before)
            if new and entry.uid not in staying
        }
        pairs = rewordings(before, removed, marks, new)
        return {at: before[old].uid for at, old in pairs.items()}

    def _fact(self, uid: str) -> Fact | None:
        return self._store.find(self._rows.get(uid, 0))

    def _count_known(self, uid: str) -> None:
        fact = self._fact(uid)
        if not fact:
            self._summary.left_out += 1
        elif not lifecycle.is_only_retired(fact):
            self._summary.unchanged += uid not in self._added
        elif self._force and not write.twin(
            self._store, fact.text, fact.project, self._context.outlook
        ):
            self._summary.first_changed.append(write.revive(self._store, fact, self._context))
        else:
            self._summary.left_retired += 1

    def _new_version(self, rule: Rule, entry: RuleMarks, source: str, old_form: str) -> str:
        """Return the identity that stands for a version which is seen for the first time."""
        same_wording = self._versions.by_wording.get(entry.mark, [])
        # its text must not come back
        for uid in self._forgotten.intersection([*same_wording, old_form]):
            self._summary.left_out += 1
            return uid
        if source != TEAM and (existing := self._already_stored(rule)):
            self._summary.unchanged += 1
            self._rows[existing.uid] = existing.id
            return existing.uid
        earlier = self._fact(same_wording[-1] if same_wording else old_form)
        is_the_same = same_wording or (earlier and differ_by_a_typo(earlier.text, rule.draft.text))
        kept = _KEPT_BY_THE_SAME_WORDING if is_the_same else _KEPT_BY_A_REWORDING
        draft = rule.draft._replace(given=_with_additions(dict(rule.draft.given), earlier, kept))
        context = self._context._replace(source=source, now=rule.written_at or self._context.now)
        fact = write.new_fact(draft, self._project, None, context)
        fact = self._store.insert(fact if source == TEAM else context.repository.confirmed(fact))
        self._rows[fact.uid] = fact.id
        self._summary.first_added.append(fact)
        self._added.add(fact.uid)
        return fact.uid

    def _already_stored(self, rule: Rule) -> Fact | None:
        """Return a fact of no file that says what a rule says: the person's own, or one that an
        import retired.
        """
        text, store = rule.draft.text, self._store
        twin = write.twin(store, text, self._project, self._context.outlook)
        if twin:
            return None if self._versions.uids.intersection(twin.identities) else twin
        for fact in store.retired_worded_like(rule.titled or text):
            if lifecycle.has_left_its_file(fact) and fold(fact.project or "") == fold(
                self._project or ""
            ):
                return write.revive(store, fact, self._context)
        return None


def _with_additions(
    given: dict[str, Any], earlier: Fact | None, names: Iterable[str]
) -> dict[str, Any]:
    """Return a version's fields, with those of an earlier version that the user has edited."""
    for name in names:
        if earlier and name in earlier.edits:
            given[name] = fields.BY_NAME[name].on_repeat(
                given.get(name, ()), getattr(earlier, name)
            )
    return given
