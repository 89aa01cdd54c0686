"""Sharing a fact with a team: which file it takes, and the record that ties the two."""

from typing import NamedTuple

from mini_tars import lifecycle
from mini_tars.common import identity
from mini_tars.common.text import fold
from mini_tars.facts import projects
from mini_tars.facts.imported_files import ImportedFile, mark_of
from mini_tars.facts.write import WriteContext
from mini_tars.messages import refused
from mini_tars.models import TEAM_FOLDER, Fact, ImportRecord, marked_as_left
from mini_tars.store import Store

_NAME_LENGTH = 12
_REVISION_LENGTH = 10


class Share(NamedTuple):
    """A fact, and the team file that is to hold it or to be deleted."""

    fact: Fact
    name: str  # from the repository's root
    revision: str = ""
    twins: tuple[str, ...] = ()  # other files that say what that one says, and go with its wording


class Sharing:
    """The team files of the repository at hand."""

    def __init__(self, store: Store, context: WriteContext) -> None:
        self._store = store
        self._context = context
        self.project = context.repository.working_project
        if not self.project or not context.repository.root:
            raise refused(
                "invalid_argument",
                "Facts are shared through a git repository. Run this in the repository that the "
                "team works in.",
            )
        self.root = context.repository.root

        # What each file holds in this checkout.
        self._files_by_id = context.outlook.team_files
        self._ids_by_file = {name: fact_id for fact_id, name in self._files_by_id.items()}
        # What each file has ever held.
        self._records: dict[str, ImportRecord] = {}
        for record in store.imports():
            if record.is_a_team_file and fold(record.project) == fold(self.project):
                self._records[record.name] = record
        self._files_by_uid: dict[str, str] = {}
        for record in self._records.values():
            for entry in record.entries:
                self._files_by_uid[entry.uid] = record.name

    def to_write(self, fact_id: int) -> Share:
        """Choose a fact's file: its own, or that of the fact which it corrects, or a new one."""
        fact = self._own_fact(fact_id)
        if not self._store.holds(fact.id, self._context.outlook):
            raise refused(
                "invalid_argument",
                "Fact {id} does not hold in this checkout. Share the fact that has taken its "
                "place; `mini-tars list` shows it.",
                id=fact.id,
            )
        name = self._file_of(fact)
        fact = self._without_private_keywords(fact)
        if not name:
            return Share(fact, _new_file_name(), _new_revision())
        if self._files_by_id.get(fact.id) == name:
            return Share(fact, name, self._recorded_revision(fact, name) or _new_revision())
        if fact.date > str(self._context.today):
            raise refused(
                "invalid_argument",
                "Fact {id} starts on {day}, and sharing it now would end the fact that holds "
                "until then. Share it from that day.",
                id=fact.id,
                day=fact.date,
            )
        return Share(fact, name, _new_revision(), self._twins_of(name))

    def to_remove(self, fact_id: int) -> Share:
        """Return the files to delete in order to stop sharing a fact."""
        fact = self._own_fact(fact_id)
        name = self._file_of(fact)
        if not name:
            raise refused(
                "invalid_argument",
                "Fact {id} has no team file in this checkout, so there is nothing to remove.",
                id=fact.id,
            )
        return Share(fact, name, twins=self._twins_of(name))

    def note_written(self, share: Share, document: ImportedFile) -> None:
        """Record, inside a write, that a file holds a fact."""
        project = projects.Spellings(self._store).of(self.project)
        blank = ImportRecord(project, share.name, location="", digests={}, entries=[])
        record = self._records.get(share.name, blank)
        present = [marks._replace(uid=share.fact.uid) for marks in document.marks()]
        entries = [*present, *marked_as_left(record.entries, present)]
        self._store.keep_import(record._replace(digests=document.digests, entries=entries))
        fact = self._store.get(share.fact.id)
        self._store.update(lifecycle.marked(fact, lifecycle.SHARED, self._context.now))

    def _own_fact(self, fact_id: int) -> Fact:
        """Return a fact. Refuses one of another project."""
        fact = self._store.get(fact_id)
        projects.refuse_if_anothers(fact, None, self.project)
        return fact

    def _recorded_revision(self, fact: Fact, name: str) -> str:
        """Return the revision under which a file has had this fact in this wording, or ""."""
        mark = mark_of(fact.text)
        for entry in self._records[name].entries:
            if entry.uid == fact.uid and entry.mark == mark:
                return entry.revision
        return ""

    def _file_of(self, fact: Fact) -> str | None:
        """Return the file in this checkout that has this fact, or the nearest that it corrects.

        It is refused if someone has since given that file another wording, which would be lost
        unseen.
        """
        lineage = [fact, *self._predecessors(fact)]
        known_marks = {mark_of(version.text) for version in lineage}
        for name in self._files_that_had(lineage):
            holder_id = self._ids_by_file.get(name)
            if holder_id and self._mark_of_fact(holder_id) not in known_marks:
                raise refused(
                    "invalid_argument",
                    "The team file of fact {id} now says something else, which is fact {newer}. "
                    "Correct or remove that one.",
                    id=fact.id,
                    newer=holder_id,
                )
            if (self.root / name).exists():
                return name
        return None

    def _files_that_had(self, facts: list[Fact]) -> list[str]:
        """Return, fact by fact, the file that has it here and then those that ever had it."""
        names = []
        for fact in facts:
            names.append(self._files_by_id.get(fact.id))
            names += [self._files_by_uid.get(uid) for uid in fact.identities]
        return [name for name in names if name]

    def _mark_of_fact(self, fact_id: int) -> str:
        return mark_of(self._store.get(fact_id).text)

    def _predecessors(self, fact: Fact) -> list[Fact]:
        """Return the facts that one corrects, the nearest first."""
        chain = self._store.chain(fact.id)
        successors = {member.id: member.superseded_by for member in chain}
        predecessors = []
        for member in reversed(chain):
            if fact.id in lifecycle.ids_after(successors, member.id):
                predecessors.append(member)
        return predecessors

    def _twins_of(self, name: str) -> tuple[str, ...]:
        """Return the other files with this one's wording, as when two people share one fact."""
        marks = {file: self._mark_of_fact(fact_id) for file, fact_id in self._ids_by_file.items()}
        return tuple(file for file in marks if file != name and marks[file] == marks.get(name))

    def _without_private_keywords(self, fact: Fact) -> Fact:
        """Leave out the keywords that a correction inherited from facts that were never shared."""
        predecessors = self._predecessors(fact)
        private_ids = set()
        allowed: set[str] = set()
        for earlier in predecessors:
            was_shared = any(uid in self._files_by_uid for uid in earlier.identities)
            if was_shared:
                allowed.update(earlier.keywords)
            else:
                private_ids.add(earlier.id)
        stripped = lifecycle.without_keywords_of([*predecessors, fact], private_ids)
        stripped_by_id = {correction.id: correction for correction in stripped}
        allowed.update(stripped_by_id.get(fact.id, fact).keywords)
        keywords = tuple(keyword for keyword in fact.keywords if keyword in allowed)
        return fact._replace(keywords=keywords)


def _new_file_name() -> str:
    return f"{TEAM_FOLDER}/{identity.fresh()[:_NAME_LENGTH]}.toml"


def _new_revision() -> str:
    return identity.fresh()[:_REVISION_LENGTH]
