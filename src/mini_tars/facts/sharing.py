"""Sharing a fact with a team: which file it takes, and the record that ties the two."""

from typing import TYPE_CHECKING, NamedTuple

from mini_tars import lifecycle
from mini_tars.common import identity
from mini_tars.common.text import fold
from mini_tars.facts import projects, versions
from mini_tars.facts.imported_files import ImportedFile, mark_of
from mini_tars.facts.write import WriteContext
from mini_tars.messages import facts as say
from mini_tars.models import TEAM_FOLDER, Fact, ImportRecord

if TYPE_CHECKING:
    from mini_tars.store import Store

_NAME_LENGTH, _REVISION_LENGTH = 12, 10


class Share(NamedTuple):
    """A fact, and the team file that is to hold it or to be deleted."""

    fact: Fact
    name: str  # from the repository's root
    revision: str = ""


class Sharing:
    """The team files of the repository at hand."""

    def __init__(self, store: "Store", context: WriteContext) -> None:
        self._store, self._context = store, context
        self.project = context.repository.working_project
        if not self.project or not context.repository.root:
            raise say.SHARE_NEEDS_A_REPOSITORY()
        self.root = context.repository.root
        ours = (record for record in store.imports() if fold(record.project) == fold(self.project))
        self._records = {record.name: record for record in ours if record.is_a_team_file}
        self._names = {entry.uid: record.name for record in self._records.values() for entry in record.entries}

    def to_write(self, fact_id: int) -> Share:
        """Choose a fact's file: its own, or that of the fact which it corrects, or a new one."""
        fact = self._fact(fact_id)
        if not self._store.holds(fact.id, self._context.outlook):
            raise say.SHARE_ENDED(id=fact.id)
        name = self._file_of(fact)
        if not name:
            return Share(fact, f"{TEAM_FOLDER}/{identity.fresh()[:_NAME_LENGTH]}.toml", _new_revision())
        is_in_place = self._context.outlook.team_files.get(fact.id) == name
        mark = mark_of(fact.text)
        revisions = [each.revision for each in self._records[name].entries if (each.uid, each.mark) == (fact.uid, mark)]
        return Share(fact, name, revisions[0] if is_in_place and any(revisions[:1]) else _new_revision())

    def to_remove(self, fact_id: int) -> Share:
        fact = self._fact(fact_id)
        name = self._file_of(fact)
        if not name:
            raise say.NOT_SHARED(id=fact.id)
        return Share(fact, name)

    def note_written(self, share: Share, document: ImportedFile) -> None:
        """Record, inside a write, that a file holds a fact."""
        project = projects.Spellings(self._store).of(self.project)
        record = self._records.get(share.name, ImportRecord(project, share.name, "", {}, []))
        present = [marks._replace(uid=share.fact.uid) for marks in document.marks()]
        entries = versions.with_entries(record.entries, present)
        self._store.keep_import(record._replace(digests=document.digests, entries=entries))
        self._store.update(lifecycle.marked(self._store.get(share.fact.id), lifecycle.SHARED, self._context.now))

    def _fact(self, fact_id: int) -> Fact:
        fact = self._store.get(fact_id)
        projects.refuse_if_anothers(fact, None, self.project)
        return fact

    def _file_of(self, fact: Fact) -> str | None:
        """Return the file in this checkout that has or had this fact, or else the nearest one that it corrects."""
        chain = self._store.chain(fact.id)
        successors = {each.id: each.superseded_by for each in chain}
        earlier = [each for each in reversed(chain) if fact.id in lifecycle.following(successors, each.id)]
        for each in (fact, *earlier):
            names = [self._context.outlook.team_files.get(each.id), *map(self._names.get, each.identities)]
            for name in filter(None, names):
                if (self.root / name).exists():
                    return name
        return None


def _new_revision() -> str:
    return identity.fresh()[:_REVISION_LENGTH]
