"""What a call that writes does not say itself."""

from datetime import date, datetime
from typing import NamedTuple

from mini_tars.common import dates
from mini_tars.facts.workplace import Workplace
from mini_tars.models import Fact

# The fields that can change in place. A merge takes each from the side that changed it later.
EDITABLE = ("text", "date", "project", "kind", "importance", "tags", "keywords", "files", "seen", "expires")


class Occasion(NamedTuple):
    source: str
    default_project: str | None
    now: datetime
    today: date
    workplace: Workplace

    def stamped(self, before: Fact, after: Fact) -> Fact:
        """`after`, with the time of each change."""
        changed = [name for name in EDITABLE if getattr(before, name) != getattr(after, name)]
        stamps = {name: dates.instant_after(before.edits.get(name, ""), dates.instant(self.now)) for name in changed}
        return after._replace(edits={**before.edits, **stamps})
