"""Collecting an import's items as checked facts, cutting long ones, and noting what was skipped."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, tzinfo

from mini_tars import fields
from mini_tars.common import coerce, dates
from mini_tars.errors import DomainError
from mini_tars.facts import secrets
from mini_tars.facts.draft import Batch, Draft, checked
from mini_tars.facts.imported_files import Rule
from mini_tars.messages import phrases
from mini_tars.models import Fact, Labels, Meta

_BREAKS = (r"\n\s*\n", r"(?<=[.!?…])\s|[。！？]", r"\n", r"\s")  # where to split, best first
_UNIX_TIME = r"\d{9,}(\.\d+)?"
_LATEST_IN_SECONDS = 1e11  # a larger Unix time is in milliseconds


@dataclass
class Collector:
    """What one import has accepted and skipped so far."""

    zone: tzinfo
    project: str | None
    allow_secrets: bool
    skipped: list[tuple[str, str]] = field(default_factory=list)  # origin and reason
    _facts: list[Fact] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Refuse at once a project that would have every item skipped."""
        self._checked(Draft("-", self.project))

    def add(self, text: object, meta: Meta, when: object, *, subject: str = "") -> None:
        """Add a fact for `text`, or several if it is long, each led by `subject`.

        Raises the reason to skip it.
        """
        text = "" if text is None else coerce.string("text", text)
        text = text.replace("\r\n", "\n").strip()
        if not text:
            raise phrases.EMPTY_ITEM()
        subject = coerce.string("name", subject)
        moment = self.moment(when)
        day = dates.read_day(moment, self.zone).isoformat()
        created_at = dates.timestamp(moment)

        if len(subject) > fields.MAX_TEXT // 2:  # too long to repeat in each part
            text = subject + text
            subject = ""
        parts = split(text, fields.MAX_TEXT - len(subject))
        if len(parts) > 1 and not self.allow_secrets:
            secrets.refuse_secrets(text)  # a cut could hide one
        drafts = [self._checked(Draft(subject + part, self.project, meta=meta)) for part in parts]

        for draft in drafts:
            fact_id = len(self._facts) + 1
            project = fields.stored_project(draft.project)
            labels = Labels.from_meta(draft.meta)
            self._facts.append(
                Fact(fact_id, draft.text, day, project, created_at, meta=draft.meta, labels=labels)
            )

    def screened(self, origin: str, rules: list[Rule]) -> list[Rule]:
        """Return the rules that pass the checks. Each of the others is skipped alone."""
        passed = []
        for number, rule in enumerate(rules, 1):
            try:
                passed.append(rule._replace(draft=self._checked(rule.draft)))
            except DomainError as error:
                place = f"{origin} ({number})" if len(rules) > 1 else origin
                self.skip(place, error)
        return passed

    def _checked(self, draft: Draft) -> Draft:
        return checked(draft, allow_secrets=self.allow_secrets)

    def skip(self, origin: str, reason: object) -> None:
        self.skipped.append((origin, str(reason)))

    def batch(self, *, dated: bool = True, events: bool = False) -> Batch:
        return Batch(self._facts, self.skipped, dated, events)

    def moment(self, when: object) -> datetime:
        """Read a timestamp, a Unix time in seconds or milliseconds, or a day.

        A timestamp is in UTC unless it says otherwise.
        """
        try:
            if isinstance(when, int | float):
                return _from_unix_time(when)
            if isinstance(when, str) and re.fullmatch(_UNIX_TIME, when):
                return _from_unix_time(float(when))
            if isinstance(when, str) and ":" in when:
                return _from_timestamp(when)
        except (ValueError, OverflowError, OSError):
            pass  # refused below, by name
        day = dates.read_day(when, self.zone)
        return datetime.combine(day, time(12), self.zone)


def _from_unix_time(number: float) -> datetime:
    seconds = float(number)
    if seconds > _LATEST_IN_SECONDS:
        seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)


def _from_timestamp(text: str) -> datetime:
    moment = dates.read_moment(text.strip().replace("/", "-"))
    if moment.tzinfo:
        return moment.astimezone(UTC)
    return moment.replace(tzinfo=UTC)


def split(text: str, limit: int) -> list[str]:
    """Cut `text` into parts of at most `limit` characters.

    It is cut between paragraphs, or else between sentences, lines or words.
    """
    parts = []
    start = 0
    while len(text) - start > limit:
        window = text[start : start + limit + 1]
        cut = _best_cut(window, limit)
        parts.append(window[:cut].strip())
        start += cut
    parts.append(text[start:].strip())
    return [part for part in parts if part]


def _best_cut(window: str, limit: int) -> int:
    """Return the last place, of the best kind, that leaves at most `limit` characters before it."""
    for pattern in _BREAKS:
        cuts = [gap.end() for gap in re.finditer(pattern, window)]
        for cut in reversed(cuts):
            if len(window[:cut].rstrip()) <= limit:
                return cut
    return limit
