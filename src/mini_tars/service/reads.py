"""Searching, listing and looking up facts."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from mini_tars import fields
from mini_tars.common import coerce, dates
from mini_tars.common.text import fold
from mini_tars.facts import projects
from mini_tars.facts.usage import FOUND, Deed, Source, Usage
from mini_tars.facts.write import Stored
from mini_tars.models import UNFILTERED, Fact, Filters, Hit, Outlook, Scope, label_keys
from mini_tars.service.viewpoint import Viewpoint

Day = str | date | None


class Answer(NamedTuple):
    """What a search found, and what else to try if nothing was strong."""

    results: list[tuple[Fact, Hit]]
    superseded: list[int]  # hidden facts that match
    suggestions: list[str]


class Reads:
    """Checks a call's arguments, and asks the index or the store. Facts come back `served`."""

    def __init__(self, viewpoint: Viewpoint, usage: Usage | None) -> None:
        self._here = viewpoint
        self._store = viewpoint.store
        self._usage = usage

    def filters(
        self,
        *,
        kind: object = None,
        tags: object = None,
        min_importance: object = None,
        since: object = None,
        until: object = None,
        saved_since: str | None = None,
        source: str | None = None,
    ) -> Filters:
        """Check the filters of a search or a list."""
        labels = fields.clean({"kind": kind, "tags": tags}, fields.Surroundings(self._here.zone))
        least_importance = 1
        if not coerce.is_absent(min_importance):
            least_importance = fields.importance("min_importance", min_importance)
        first_instant = ""
        if saved_since:
            first_instant = dates.start_of(saved_since, self._here.now(), self._here.zone)
        return Filters(
            keys=label_keys(labels.get("kind"), labels.get("tags", ())),
            min_importance=least_importance,
            since=self._day(since) or date.min,
            until=self._day(until) or date.max,
            saved_since=first_instant,
            source=fold(source or "").strip(),
        )

    def answer(
        self,
        query: str,
        limit: object = None,
        project: str | None = None,
        filters: Filters = UNFILTERED,
        *,
        history: object = False,
        as_of: Day = None,
        keywords: object = None,
    ) -> Answer:
        """Search, and also tell what else to try when nothing strong was found."""
        query = fields.query(query)
        scope = self._here.scope(project)
        day = self._day(as_of)
        count = coerce.limit(limit, default=3, most=10)
        history = coerce.boolean("include_superseded", history)
        other_words = coerce.keywords(keywords) or ()

        outlook = self._here.look(scope)
        with self._here.index(scope, outlook) as index:
            found = index.search(
                query, scope, filters, limit=count, history=history, as_of=day, keywords=other_words
            )
            named = self._fact_named_by(query, scope, filters, day)
        results = [(self._here.served(fact), hit) for fact, hit in found.results]
        self._note_as_found(results)

        if not named:
            return Answer(results, found.retired, found.suggestions)
        if not history and not self._store.holds(named.id, outlook, day):
            return Answer(results, [named.id], found.suggestions)
        results = _with_first(self._here.served(named), results)
        return Answer(results[:count], found.retired, found.suggestions)

    def _fact_named_by(
        self, query: str, scope: Scope, filters: Filters, as_of: date | None
    ) -> Fact | None:
        """Return the fact that a query such as `#7` names, if this search may see it."""
        fact_id = fields.id_in(query)
        fact = self._store.find(fact_id) if fact_id else None
        if not fact:
            return None
        last_day = min(filters.until, as_of or date.max)
        in_scope = scope is None or fold(fact.project or "") in scope
        in_time = str(filters.since) <= fact.date <= str(last_day)
        if in_scope and in_time and filters.admit(fact.labels):
            return fact
        return None

    def _note_as_found(self, results: list[tuple[Fact, Hit]]) -> None:
        if not self._usage:
            return
        strong = [fact.id for fact, hit in results if not hit.weak_match]
        self._usage.note(Source(self._here.default_project), [Deed(FOUND, "search", strong)])

    def similar(self, stored: Stored) -> list[Fact]:
        """Return the current facts, of a new fact's project or of none, that it may contradict."""
        if stored.duplicate:
            return []
        scope = projects.with_general_facts(stored.fact.project)
        with self._here.index(scope, self._here.look(scope)) as index:
            facts = self._store.facts_by_id(index.similar(stored.fact, scope))
        return self._here.all_served(facts)

    def timeline(
        self, limit: int | None, project: str | None = None, filters: Filters = UNFILTERED
    ) -> list[Fact]:
        """List the current facts, newest first. With no `limit`, all of them."""
        scope = self._here.scope(project)
        facts = self._store.recent(scope, filters, limit, self._here.look(scope))
        return self._here.all_served(facts)

    def history(self, fact_id: object) -> tuple[Fact, list[Fact]]:
        """Return a fact, and its whole chain with the latest fact last."""
        self._here.look(None)
        with self._store.reading():
            fact = self._store.get(fields.fact_id("id", fact_id))
            chain = self._store.chain(fact.id)
        return self._here.served(fact), self._here.all_served(chain)

    def holds(self, fact: Fact) -> bool:
        """Tell whether a fact has not yet ended. A correction from a future day holds already."""
        return self._store.holds(fact.id, self._here.last_outlook)

    def current_form_of(self, fact_id: int) -> Fact | None:
        """Return a fact if it holds, or else the first of its corrections that does."""
        replaced_here = self._here.last_outlook.replaced_by
        passed = set()
        with self._store.reading():
            fact = self._store.find(fact_id)
            while fact and not self.holds(fact):
                passed.add(fact.id)
                successor = replaced_here.get(fact.id) or fact.superseded_by
                if not successor or successor in passed:
                    return None
                fact = self._store.find(successor)
        return self._here.served(fact) if fact else None

    def by_id(self, ids: Iterable[int]) -> list[Fact]:
        """Return those of these facts that still exist, in this order, and not yet `served`."""
        return self._store.facts_by_id(list(ids))

    def newest_texts(self, count: int) -> list[str]:
        """Return the texts of the newest current facts, of any project."""
        facts = self._store.recent(None, UNFILTERED, count, Outlook(self._here.today()))
        return [fact.text for fact in facts]

    def warm_up(self) -> None:
        """Build the index now, so that the first search need not."""
        scope = self._here.scope()
        with self._here.index(scope, self._here.look(scope)):
            pass

    def _day(self, value: object) -> date | None:
        if coerce.is_absent(value):
            return None
        return dates.read_day(value, self._here.zone)


def _with_first(fact: Fact, results: list[tuple[Fact, Hit]]) -> list[tuple[Fact, Hit]]:
    """Put a fact at the head of the results, with the best of their scores."""
    best_score = max((hit.score for _, hit in results), default=1.0)
    others = [(other, hit) for other, hit in results if other.id != fact.id]
    return [(fact, Hit(fact.id, best_score, weak_match=False)), *others]
