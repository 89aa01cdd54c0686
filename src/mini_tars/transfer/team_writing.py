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
        if getattr(fact, name) != defaults.get(name):
            values[name] = getattr(fact, name)
    if fact.seen and fact.seen.exact:
        values["exact"] = fact.seen.exact
    if fact.seen:
        values["seen"] = dict(fact.seen.held)
    return tomlkit.dumps(values).encode()
