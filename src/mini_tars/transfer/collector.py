"""Another program's records, turned into facts."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from mini_tars.common import coerce, dates
from mini_tars.common.text import to_json
from mini_tars.facts import credentials
from mini_tars.messages import refusals
from mini_tars.models import Fact

_BREAKS = (r"\n\s*\n", r"(?<=[.!?…])\s|[。！？]", r"\n", r"\s")  # where to split, best first


@dataclass
class Incoming:
    """Facts to merge. Their ids mean something only among themselves."""

    facts: list[Fact] = field(default_factory=list)
    origins: dict[int, str] = field(default_factory=dict)  # by id: where in the source it came from
    skipped: list[tuple[str, str]] = field(default_factory=list)  # origin and reason
    dated: bool = True  # False if the dates are only our guess, and so say nothing about repeats
    events: bool = False  # True if the same words twice in a day are two things that happened


@dataclass
class Collector:
    zone: tzinfo
    project: str | None
    allow_secrets: bool
    incoming: Incoming = field(default_factory=Incoming)

    def add(self, origin: str, text: object, meta: dict[str, Any], when: object, *, subject: str = "") -> None:
        """A fact for `text`, or several if it is long, each led by `subject`. Raises the reason to skip it."""
        text = coerce.string("text", "" if text is None else text).replace("\r\n", "\n").strip()
        if not text:
            raise refusals.EMPTY_ITEM()
        subject = coerce.string("name", subject)
        if not self.allow_secrets:
            credentials.refuse_secrets(subject + text, to_json(meta))
        moment = self.moment(when)
        day, stamp = dates.read_day(moment, self.zone).isoformat(), dates.timestamp(moment)
        if len(subject) > coerce.MAX_TEXT // 2:
            subject, text = "", subject + text
        for part in split(text, coerce.MAX_TEXT - len(subject)):
            number = len(self.incoming.facts) + 1
            self.incoming.facts.append(Fact(number, subject + part, day, self.project, stamp, meta=meta))
            self.incoming.origins[number] = origin

    def skip(self, origin: str, reason: object) -> None:
        self.incoming.skipped.append((origin, str(reason)))

    def moment(self, when: object) -> datetime:
        """A timestamp (UTC unless it says otherwise), a Unix time in seconds or milliseconds, or a day."""
        try:
            if isinstance(when, int | float) or (isinstance(when, str) and re.fullmatch(r"\d{9,}(\.\d+)?", when)):
                return datetime.fromtimestamp(float(when) / (1000 if float(when) > 1e11 else 1), UTC)
            if isinstance(when, str) and ":" in when:
                moment = datetime.fromisoformat(when.strip().replace("/", "-"))
                return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError, OSError):
            pass  # refused below, by name
        day: date = dates.read_day(when, self.zone)
        return datetime.combine(day, time(12), self.zone)


def split(text: str, limit: int) -> list[str]:
    """`text` in parts of at most `limit` characters, cut at paragraphs, else sentences, lines or words."""
    parts, start = [], 0
    while len(text) - start > limit:
        window = text[start : start + limit + 1]
        cuts = (found.end() for pattern in _BREAKS for found in reversed(list(re.finditer(pattern, window))))
        cut = next((cut for cut in cuts if len(window[:cut].rstrip()) <= limit), limit)
        parts.append(window[:cut].strip())
        start += cut
    return [part for part in (*parts, text[start:].strip()) if part]
