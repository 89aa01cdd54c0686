"""Reviewing the current facts, and dismissing what a review found."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mini_tars.common import dates
from mini_tars.facts.usage import Usage
from mini_tars.messages import refused
from mini_tars.models import UNFILTERED
from mini_tars.service.viewpoint import Viewpoint

if TYPE_CHECKING:
    from mini_tars.facts.review import Finding, Review


class Reviews:
    """What needs a look: stale, repeated, unused and overridden facts, among others."""

    def __init__(self, viewpoint: Viewpoint, usage: Usage | None, *, allow_secrets: bool) -> None:
        self._here = viewpoint
        self._store = viewpoint.store
        self._usage = usage
        self._allow_secrets = allow_secrets

    def of(self, project: str | None = None) -> "Review":
        """Review the current facts of a project, or of the default one."""
        from mini_tars.facts.review import review  # here, since it loads NumPy

        scope = self._here.scope(project)
        outlook = self._here.look(scope)
        facts = self._here.all_served(self._store.recent(scope, UNFILTERED, None, outlook))
        with self._here.index(scope, outlook) as index:
            pairs = index.pairs(facts) if facts else []
        return review(
            facts,
            pairs,
            self._here.repository,
            outlook,
            self._usage,
            minds_secrets=not self._allow_secrets,
        )

    def dismiss(self, ids: Iterable[object]) -> int:
        """Settle the findings about these facts until they change, and count the findings."""
        findings = self.of().findings
        checked_ids = self._here.ids_within_reach(ids, None)
        marks_by_id = {fact_id: _dismissals(findings, fact_id) for fact_id in checked_ids}
        now = dates.instant(self._here.now())
        with self._store.writing():
            for fact in self._store.facts_by_id(list(marks_by_id)):
                dismissed = dict.fromkeys(marks_by_id[fact.id], now)
                self._store.update(fact._replace(edits={**fact.edits, **dismissed}))
        return len(set().union(*marks_by_id.values()))


def _dismissals(findings: Iterable["Finding"], fact_id: int) -> list[str]:
    """Return the marks that dismiss the findings about a fact. Refuses one that has none."""
    marks = [
        finding.dismissal
        for finding in findings
        if any(fact.id == fact_id for fact in finding.facts)
    ]
    if not marks:
        raise refused(
            "invalid_argument",
            "The review lists nothing about fact {id}. `mini-tars review` shows the ids.",
            id=fact_id,
        )
    return marks
