"""Which project a command works in."""

import os
from pathlib import Path

from mini_tars.common.paths import expand
from mini_tars.config import Settings
from mini_tars.facts import fields

AUTO = "auto"


def default_project(settings: Settings) -> str | None:
    """As it is set. `opened` works out `auto`, which needs the database."""
    return fields.any_project(settings.text("project"))


def working_folder(said: str | None = None) -> Path:
    """`said` is what a hook's client gave."""
    given = os.environ.get("CLAUDE_PROJECT_DIR", "").strip()
    if "${" in given:  # a placeholder that the client did not fill in
        given = ""
    return expand(given or said or os.curdir)
