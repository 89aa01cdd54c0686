"""Facts that are not yet stored, and the check that `remember` and every importer apply."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mini_tars import fields
from mini_tars.common.text import to_json
from mini_tars.facts import secrets
from mini_tars.messages import refused
from mini_tars.models import Facts, Meta, SideTables


class Draft(NamedTuple):
    """What one call, or one imported item, says about a fact."""

    text: str
    project: str | None = None  # as given, so it may be `EVERYWHERE`
    given: Mapping[str, Any] = {}  # the other fields that it names, from `fields.clean`
    meta: Meta | None = None  # another program's record


class Batch(NamedTuple):
    """Facts to merge. Their ids mean something only among themselves."""

    facts: Facts
    skipped: Sequence[tuple[str, str]] = ()  # origin and reason
    dated: bool = True  # False if the dates are only our guess, and so say nothing about repeats
    events: bool = False  # True if the same words twice in a day are two things that happened
    side_tables: SideTables | None = None  # None unless it is one of our exports


def checked(draft: Draft, *, allow_secrets: bool, needs_text: bool = True) -> Draft:
    """Return a draft with its text, project and record clean. Refuses a secret in any part."""
    clean = draft._replace(
        text=fields.text(draft.text) if needs_text else "",
        project=fields.project(draft.project),
        meta=None if draft.meta is None else fields.meta("meta", draft.meta),
    )
    refuse_early_expiry(draft.given.get("date"), draft.given.get("expires"))
    if not allow_secrets:
        secrets.refuse_secrets(*_texts_of(clean))
    return clean


def _texts_of(draft: Draft) -> list[str]:
    """Return every part of a draft as text."""
    texts = [draft.text, draft.project or ""]
    for name in fields.ARGUMENTS:
        value = draft.given.get(name, ())
        if isinstance(value, tuple):
            texts.extend(value)
        else:
            texts.append(str(value))
    texts.append(to_json(draft.meta))
    return texts


def refuse_early_expiry(day: str | None, expires: str | None) -> None:
    """Refuse an expiry that comes before the fact's own date."""
    if day and expires and expires < day:
        raise refused(
            "invalid_date",
            "The fact would expire on {expires}, before its date, {date}. Change one of the two.",
            expires=expires,
            date=day,
        )
