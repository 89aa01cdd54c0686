"""Taking facts out of the memory, and bringing them in. Each write is all or nothing."""

from collections.abc import Sequence
from pathlib import Path

from mini_tars import fields, lifecycle
from mini_tars.common.text import fold
from mini_tars.facts import following, merge, versions
from mini_tars.facts.draft import Batch
from mini_tars.facts.imported_files import ImportedFiles
from mini_tars.facts.merge import ImportSummary, Progress
from mini_tars.messages import phrases, refused
from mini_tars.models import Fact, SideTables, Snapshot
from mini_tars.service.viewpoint import Viewpoint


class Transfers:
    """Exports, imports, and the imported files that are followed."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        self._here = viewpoint
        self._store = viewpoint.store

    def export(self) -> Snapshot:
        """Return the whole database."""
        return self._store.snapshot()

    def export_project(self, project: str) -> Snapshot:
        """Return one project's facts, or with `*` those that have none."""
        name = fields.stored_project(self._here.checked_project(project))
        key = fold(name or "")
        with self._store.reading():
            facts = self._store.of_project(key)
            if not facts:
                raise phrases.UNKNOWN_PROJECT(name=project)
            ids = {fact.id for fact in facts}
            facts = [self._linked_only_within(ids, fact) for fact in facts]
            side_tables = SideTables(
                remotes=[(remote, of) for remote, of in self._store.remotes() if fold(of) == key],
                imports=[each for each in self._store.imports() if fold(each.project) == key],
                places=[each for each in self._store.places() if fold(each.project) == key],
            )
            return Snapshot(facts, self._store.next_id(), side_tables)

    def _linked_only_within(self, ids: set[int], fact: Fact) -> Fact:
        """Unlink a fact whose correction is not among `ids`, so that it ends on the same day."""
        if not fact.superseded_by or fact.superseded_by in ids:
            return fact
        correction = self._store.get(fact.superseded_by)
        return lifecycle.cut_from_chain(fact, correction.date, self._here.today())

    def load(self, snapshot: Snapshot) -> None:
        """Fill an empty database, keeping ids and links."""
        with self._store.writing():
            if not self._store.is_empty():
                raise refused(
                    "database_not_empty",
                    "{path} already has facts. Add to them with --merge, or choose a new database "
                    "with --db.",
                    path=self._store.path,
                )
            self._store.load(snapshot)

    def merge(
        self, batch: Batch, progress: Progress = iter, *, force: bool = False
    ) -> ImportSummary:
        """Add facts from elsewhere."""
        with self._store.writing():
            return merge.merge(self._store, batch, self._here.today(), progress, force=force)

    def follow(self, imported: ImportedFiles, *, force: bool = False) -> ImportSummary:
        """Store the facts of these files, and follow the files from now on."""
        with self._store.writing():
            context = self._here.context_for_files(self._store)
            summary = versions.record(self._store, imported.documents, context, force=force)
            for project in {document.project for document in imported.documents}:
                self._here.repository.tie(project)
        summary.skipped = list(imported.skipped)
        summary.changed = len(summary.first_changed)
        return summary

    def stop_following(self, path: Path) -> list[str]:
        """Stop following the imported files at or below a path, and return their names.

        The facts that they give now stay as they are, and their other versions are retired.
        """
        context = self._here.write_context("cli", fields.EVERYWHERE)
        with self._store.writing():
            return following.stop_following(self._store, path, context)

    def skipped_files(self) -> Sequence[tuple[str, str]]:
        """Return the default project's followed files that cannot be read, each with the cause."""
        return self._here.look(self._here.hook_scope()).problems
