"""A fact as the text of a team file, with nothing in it from this machine."""

from typing import Any

import tomlkit

from mini_tars import fields
from mini_tars.models import Fact, default_importance
from mini_tars.transfer import team_files


def dump(fact: Fact, revision: str) -> bytes:
    defaults = fields.DEFAULTS | {"importance": default_importance(fact.kind)}
    values: dict[str, Any] = {"format": team_files.FORMAT, "revision": revision, "text": fact.text}
    for name in fields.ARGUMENTS:
        value = getattr(fact, name)
        if value != defaults.get(name):
            values[name] = value
    if fact.seen:
        if fact.seen.exact:
            values["exact"] = fact.seen.exact
        values["seen"] = dict(fact.seen.held)
    return tomlkit.dumps(values).encode()
