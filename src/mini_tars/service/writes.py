"""Saving, changing, ending and sharing facts. Each call is all or nothing."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mini_tars import fields
from mini_tars.common import coerce, globs
from mini_tars.facts import removal, write
from mini_tars.facts.draft import Draft, checked
from mini_tars.facts.removal import Removed
from mini_tars.facts.sharing import Sharing
from mini_tars.facts.write import Stored
from mini_tars.models import Fact, Outlook
from mini_tars.service.viewpoint import Viewpoint


class Writes:
    """Checks a call's arguments, opens the write, and has `facts/` do the work."""

    def __init__(self, viewpoint: Viewpoint, *, allow_secrets: bool) -> None:
        self._here = viewpoint
        self._store = viewpoint.store
        self._allow_secrets = allow_secrets

    def draft(
        self, text: str, project: str | None = None, start: Path | None = None, /, **given: object
    ) -> Draft:
        """Check what a call says about a fact.

        `given` are any of `fields.ARGUMENTS`. Relative paths among them are taken from `start`.
        """
        surroundings = fields.Surroundings(self._here.zone, self._here.repository.root, start)
        values = fields.clean(given, surroundings)
        # This is not a check of the fields themselves, since an export may hold such a glob.
        globs.refuse_complex(*values.get("files", ()), *values.get("avoid_editing", ()))
        return Draft(text, project, values)

    def record(self, draft: Draft, supersedes: object = None, *, source: str = "python") -> Stored:
        """Store a draft, and tell what that did. A text such as `#7` relabels that fact."""
        draft = checked(draft, allow_secrets=self._allow_secrets)
        coerce.refuse_leaked_markup("text", draft.text)
        old_id = None if coerce.is_absent(supersedes) else fields.fact_id("supersedes", supersedes)
        context = self._here.write_context(source, draft.project)
        named_id = fields.id_in(draft.text)
        with self._store.writing():
            if named_id:
                return write.relabel(self._store, named_id, draft, old_id, context)
            return write.remember(self._store, draft, old_id, context)

    def has_absent_files(self, fact: Fact) -> bool:
        """Tell whether a fact that was just saved cites a file that is not there."""
        return self._here.repository.has_absent_files(fact)

    def edit(self, fact_id: object, changes: Draft, cleared: Collection[str] = ()) -> Fact:
        """Change a fact in place. A text of "" leaves the text as it is."""
        changes = checked(changes, allow_secrets=self._allow_secrets, needs_text=bool(changes.text))
        context = self._here.write_context("cli", fields.EVERYWHERE)
        checked_id = fields.fact_id("id", fact_id)
        with self._store.writing():
            fact = write.edit(self._store, checked_id, changes, cleared, context)
        self._here.look(None)
        return self._here.served(fact)

    def retire(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """End facts now, and keep them as history."""
        outlook = self._here.look(self._here.scope(project))
        with self._store.writing():
            checked_ids = self._here.ids_within_reach(ids, project)
            retired = removal.retire(self._store, checked_ids, self._here.now(), self._here.today())
        return retired._replace(
            facts=_with_team_files(retired.facts, outlook),
            restored=self._here.all_served(retired.restored),
        )

    def revive(self, ids: Iterable[object]) -> list[Fact]:
        """Make facts hold again that were retired, have expired or were superseded."""
        context = self._here.write_context("cli", fields.EVERYWHERE)
        revived = []
        with self._store.writing():
            for fact_id in fields.fact_ids(ids):
                revived.append(write.revive(self._store, self._store.get(fact_id), context))
        self._here.look(None)
        return self._here.all_served(revived)

    def forget(self, ids: Iterable[object], project: str | None = None) -> Removed:
        """Erase facts for good."""
        before = self._here.look(self._here.scope(project))
        with self._store.writing():
            checked_ids = self._here.ids_within_reach(ids, project)
            gone = removal.forget(self._store, checked_ids, self._here.now(), self._here.today())
        is_erased = self._store.erase_remnants()
        after = self._here.look(self._here.scope(project))
        restored = [fact for fact in gone.restored if fact.id not in after.absent]
        return gone._replace(
            facts=_with_team_files(gone.facts, before),
            restored=self._here.all_served(restored),
            is_pending=not is_erased,
        )

    @contextmanager
    def sharing(self) -> Iterator[Sharing]:
        """Open a write in which facts are given team files in the repository at hand."""
        context = self._here.write_context("cli")
        with self._store.writing():
            yield Sharing(self._store, context)


def _with_team_files(facts: list[Fact], outlook: Outlook) -> list[Fact]:
    return [fact._replace(team_file=outlook.team_files.get(fact.id)) for fact in facts]
