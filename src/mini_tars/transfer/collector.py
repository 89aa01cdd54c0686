"""Collecting an import's items as checked facts, cutting long ones, and noting why any was skipped."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo

from mini_tars import fields
from mini_tars.common import coerce, dates
from mini_tars.errors import DomainError
from mini_tars.facts import secrets
from mini_tars.facts.draft import Batch, Draft, checked
from mini_tars.facts.imported_files import Rule
from mini_tars.messages import phrases
from mini_tars.models import Fact, Labels, Meta

_BREAKS = (r"\n\s*\n", r"(?<=[.!?…])\s|[。！？]", r"\n", r"\s")  # where to split, best first


@dataclass
class Collector:
    """What one import has accepted and skipped so far."""

    zone: tzinfo
    project: str | None
    allow_secrets: bool
    _facts: list[Fact] = field(default_factory=list)
    _skipped: list[tuple[str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        """Refuse at once a project that would have every item skipped."""
        checked(Draft("-", self.project), allow_secrets=self.allow_secrets)

    def add(self, text: object, meta: Meta, when: object, *, subject: str = "") -> None:
        """Add a fact for `text`, or several if it is long, each led by `subject`.

        Raises the reason to skip it.
        """
        text = coerce.string("text", "" if text is None else text).replace("\r\n", "\n").strip()
        if not text:
            raise phrases.EMPTY_ITEM()
        subject, moment = coerce.string("name", subject), self.moment(when)
        day, stamp = dates.read_day(moment, self.zone).isoformat(), dates.timestamp(moment)
        if len(subject) > fields.MAX_TEXT // 2:
            subject, text = "", subject + text
        parts = split(text, fields.MAX_TEXT - len(subject))
        if len(parts) > 1 and not self.allow_secrets:
            secrets.refuse_secrets(text)  # a cut could hide one
        drafts = [
            checked(
                Draft(subject + part, self.project, meta=meta), allow_secrets=self.allow_secrets
            )
            for part in parts
        ]
        for number, draft in enumerate(drafts, len(self._facts) + 1):
            project, labels = fields.stored_as(draft.project), Labels.from_meta(draft.meta)
            self._facts.append(
                Fact(number, draft.text, day, project, stamp, meta=draft.meta, labels=labels)
            )

    def screened(self, origin: str, rules: list[Rule]) -> list[Rule]:
        """Return the rules that pass the checks. Each of the others is skipped alone."""
        passed = []
        for number, rule in enumerate(rules, 1):
            try:
                passed.append(
                    rule._replace(draft=checked(rule.draft, allow_secrets=self.allow_secrets))
                )
            except DomainError as error:
                self.skip(f"{origin} ({number})" if len(rules) > 1 else origin, error)
        return passed

    @property
    def skipped(self) -> list[tuple[str, str]]:
        return self._skipped

    def skip(self, origin: str, reason: object) -> None:
        self._skipped.append((origin, str(reason)))

    def batch(self, *, dated: bool = True, events: bool = False) -> Batch:
        return Batch(self._facts, self._skipped, dated, events)

    def moment(self, when: object) -> datetime:
        """Read a timestamp (UTC unless it says otherwise), a Unix time in seconds or milliseconds,
        or a day.
        """
        try:
            if isinstance(when, int | float) or (
                isinstance(when, str) and re.fullmatch(r"\d{9,}(\.\d+)?", when)
            ):
                return datetime.fromtimestamp(
                    float(when) / (1000 if float(when) > 1e11 else 1), UTC
                )
            if isinstance(when, str) and ":" in when:
                moment = dates.read_moment(when.strip().replace("/", "-"))
                return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError, OSError):
            pass  # refused below, by name
        day: date = dates.read_day(when, self.zone)
        return datetime.combine(day, time(12), self.zone)


def split(text: str, limit: int) -> list[str]:
    """Cut `text` into parts of at most `limit` characters, at paragraphs, else sentences, lines or
    words.
    """
    parts, start = [], 0
    while len(text) - start > limit:
        window = text[start : start + limit + 1]
        cuts = (
            found.end()
            for pattern in _BREAKS
            for found in reversed(list(re.finditer(pattern, window)))
        )
        cut = next((cut for cut in cuts if len(window[:cut].rstrip()) <= limit), limit)
        parts.append(window[:cut].strip())
        start += cut
    return [part for part in (*parts, text[start:].strip()) if part]
