"""Sharing a fact with a team: which file it takes, and the record that ties the two."""

from typing import TYPE_CHECKING, NamedTuple

from mini_tars import lifecycle
from mini_tars.common import identity
from mini_tars.common.text import fold
from mini_tars.facts import projects
from mini_tars.facts.imported_files import ImportedFile, mark_of
from mini_tars.facts.write import WriteContext
from mini_tars.messages import refused
from mini_tars.models import TEAM_FOLDER, Fact, ImportRecord, as_having_left

if TYPE_CHECKING:
    from mini_tars.store import Store

_NAME_LENGTH, _REVISION_LENGTH = 12, 10


class Share(NamedTuple):
    """A fact, and the team file that is to hold it or to be deleted."""

    fact: Fact
    name: str  # from the repository's root
    revision: str = ""
    twins: tuple[str, ...] = ()  # other files that say what that one says, and go with its wording


class Sharing:
    """The team files of the repository at hand."""

    def __init__(self, store: "Store", context: WriteContext) -> None:
        self._store, self._context = store, context
        self.project = context.repository.working_project
        if not self.project or not context.repository.root:
            raise refused(
                "invalid_argument",
                "Facts are shared through a git repository. Run this in the repository that the "
                "team works in.",
            )
        self.root = context.repository.root
        ours = (record for record in store.imports() if fold(record.project) == fold(self.project))
        self._records = {record.name: record for record in ours if record.is_a_team_file}
        self._holders = {name: fact_id for fact_id, name in context.outlook.team_files.items()}
        self._names = {
            entry.uid: record.name for record in self._records.values() for entry in record.entries
        }

    def to_write(self, fact_id: int) -> Share:
        """Choose a fact's file: its own, or that of the fact which it corrects, or a new one."""
        fact = self._fact(fact_id)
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
            return Share(
                fact, f"{TEAM_FOLDER}/{identity.fresh()[:_NAME_LENGTH]}.toml", _new_revision()
            )
        is_in_place = self._context.outlook.team_files.get(fact.id) == name
        if not is_in_place and fact.date > str(self._context.today):
            raise refused(
                "invalid_argument",
                "Fact {id} starts on {day}, and sharing it now would end the fact that holds "
                "until then. Share it from that day.",
                id=fact.id,
                day=fact.date,
            )
        mark = mark_of(fact.text)
        revisions = [
            each.revision
            for each in self._records[name].entries
            if (each.uid, each.mark) == (fact.uid, mark)
        ]
        if is_in_place:
            return Share(fact, name, revisions[0] if any(revisions[:1]) else _new_revision())
        return Share(fact, name, _new_revision(), self._twins_of(name))

    def to_remove(self, fact_id: int) -> Share:
        fact = self._fact(fact_id)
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
        record = self._records.get(share.name, ImportRecord(project, share.name, "", {}, []))
        present = [marks._replace(uid=share.fact.uid) for marks in document.marks()]
        entries = [*present, *as_having_left(record.entries, present)]
        self._store.keep_import(record._replace(digests=document.digests, entries=entries))
        self._store.update(
            lifecycle.marked(self._store.get(share.fact.id), lifecycle.SHARED, self._context.now)
        )

    def _fact(self, fact_id: int) -> Fact:
        fact = self._store.get(fact_id)
        projects.refuse_if_anothers(fact, None, self.project)
        return fact

    def _file_of(self, fact: Fact) -> str | None:
        """Return the file in this checkout that has this fact, or else the nearest one that it
        corrects.

        It is refused if someone has since given that file another wording, which would be lost
        unseen.
        """
        lineage = [fact, *self._predecessors(fact)]
        for each in lineage:
            names = [
                self._context.outlook.team_files.get(each.id),
                *map(self._names.get, each.identities),
            ]
            for name in filter(None, names):
                holder = self._holders.get(name)
                if holder and mark_of(self._store.get(holder).text) not in [
                    mark_of(one.text) for one in lineage
                ]:
                    raise refused(
                        "invalid_argument",
                        "The team file of fact {id} now says something else, which is fact "
                        "{newer}. Correct or remove that one.",
                        id=fact.id,
                        newer=holder,
                    )
                if (self.root / name).exists():
                    return name
        return None

    def _predecessors(self, fact: Fact) -> list[Fact]:
        """Return the facts that one corrects, the nearest first."""
        chain = self._store.chain(fact.id)
        successors = {each.id: each.superseded_by for each in chain}
        return [
            each for each in reversed(chain) if fact.id in lifecycle.following(successors, each.id)
        ]

    def _twins_of(self, name: str) -> tuple[str, ...]:
        """Return the other files with this one's wording, as when two people have shared the same
        fact.
        """
        marks = {
            file: mark_of(self._store.get(fact_id).text) for file, fact_id in self._holders.items()
        }
        return tuple(file for file in marks if file != name and marks[file] == marks.get(name))

    def _without_private_keywords(self, fact: Fact) -> Fact:
        """Leave out the keywords that a correction has inherited from facts that were never shared."""
        earlier = self._predecessors(fact)
        private = {each.id for each in earlier if self._names.keys().isdisjoint(each.identities)}
        public = {
            keyword for each in earlier if each.id not in private for keyword in each.keywords
        }
        stripped = {
            each.id: each for each in lifecycle.without_keywords_of([*earlier, fact], private)
        }
        allowed = public.union(stripped.get(fact.id, fact).keywords)
        return fact._replace(
            keywords=tuple(keyword for keyword in fact.keywords if keyword in allowed)
        )


def _new_revision() -> str:
    return identity.fresh()[:_REVISION_LENGTH]
