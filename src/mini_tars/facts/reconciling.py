"""One fact from two copies of it, the same whichever side does it."""

from typing import Any

from mini_tars.common import coerce
from mini_tars.common.text import to_json
from mini_tars.facts.citations import MAX_FILES
from mini_tars.facts.fields import MAX_TAGS
from mini_tars.facts.occasion import EDITABLE
from mini_tars.facts.recording import with_labels
from mini_tars.models import Fact, Labels

_LISTS = {"tags": MAX_TAGS, "keywords": coerce.MAX_KEYWORDS, "files": MAX_FILES}


def reconciled(ours: Fact, theirs: Fact) -> Fact:
    """Each field comes from the side that changed it later, and a retirement on either side holds."""
    values = {name: _field(name, ours, theirs) for name in EDITABLE}
    labels = Labels(*(values.pop(name) for name in Labels._fields))
    edits = {name: max(ours.edits.get(name, ""), theirs.edits.get(name, "")) for name in {**ours.edits, **theirs.edits}}
    retired = min(filter(None, (ours.retired, theirs.retired)), default=None)
    return with_labels(ours, labels, theirs.source)._replace(**values, edits=edits, retired=retired)


def _field(name: str, ours: Fact, theirs: Fact) -> Any:
    one, other = getattr(ours, name), getattr(theirs, name)
    our_time, their_time = ours.edits.get(name, ""), theirs.edits.get(name, "")
    if one == other or our_time != their_time:
        return one if our_time >= their_time else other
    # Each side saved it on its own, so neither overrules the other.
    if name in _LISTS:
        return coerce.distinct((*one, *other))[: _LISTS[name]]
    usual = getattr(Labels(), name, None)
    return max(one, other, key=lambda value: (value != usual, to_json(value)))
