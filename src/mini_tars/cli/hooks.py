"""`mini-tars hook ...` and `mini-tars brief`. They only read, and `main` makes sure that a hook exits 0."""

import json
import sys
from argparse import Namespace
from contextlib import AbstractContextManager

from mini_tars.assistants import briefing
from mini_tars.cli.opening import opened
from mini_tars.cli.project import AUTO, default_project
from mini_tars.config import Settings
from mini_tars.facts import fields
from mini_tars.service import Service

_WAIT_SECONDS = 1.0  # the user's prompt is waiting too
_MAX_EVENT_BYTES = 16 * 2**20


def session_start(arguments: Namespace, settings: Settings) -> None:
    brief(arguments, settings, _event().get("cwd"))


def brief(_arguments: Namespace, settings: Settings, folder: str | None = None) -> None:
    with _memory(settings, folder) as service:
        facts, total = service.foremost(briefing.MOST_IN_BRIEF)
    print(briefing.brief(fields.stored_as(service.default_project), facts, total))


def prompt(_arguments: Namespace, settings: Settings) -> None:
    event = _event()
    if text := event.get("prompt", "").strip():
        with _memory(settings, event.get("cwd")) as service:
            facts = service.recall(text)
        if facts:
            print(briefing.recalled(facts))


def _memory(settings: Settings, folder: str | None) -> AbstractContextManager[Service]:
    project = default_project(settings, otherwise=AUTO, folder=folder)
    return opened(settings, "read", project, folder=folder, adopt=True, wait_seconds=_WAIT_SECONDS)


def _event() -> dict[str, str]:
    """The text fields of what the client sent; none if that is not a JSON object."""
    try:
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(_MAX_EVENT_BYTES))
    except (ValueError, RecursionError, OSError, AttributeError):
        return {}
    return {key: value for key, value in event.items() if isinstance(value, str)} if isinstance(event, dict) else {}
