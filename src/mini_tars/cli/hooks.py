"""`mini-tars hook ...` and `mini-tars brief`. They only read, and `main` makes sure that a hook exits 0."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from mini_tars import config
from mini_tars.assistants import briefing
from mini_tars.cli import project as projects
from mini_tars.common import coerce
from mini_tars.service import Service
from mini_tars.store import Store

_WAIT_SECONDS = 1.0  # the user's prompt is waiting too
_MAX_EVENT_BYTES = 16 * 2**20


def session_start(arguments: Namespace) -> None:
    brief(arguments, _event().get("cwd"))


def brief(arguments: Namespace, folder: str | None = None) -> None:
    with _memory(arguments, folder) as service:
        facts, total = service.foremost(briefing.MOST_IN_BRIEF)
        project = service.default_project
    print(briefing.brief(None if project == coerce.EVERYWHERE else project, facts, total))


def prompt(arguments: Namespace) -> None:
    event = _event()
    if text := event.get("prompt", "").strip():
        with _memory(arguments, event.get("cwd")) as service:
            facts = service.recall(text)
        if facts:
            print(briefing.recalled(facts))


@contextmanager
def _memory(arguments: Namespace, folder: str | None) -> Iterator[Service]:
    project = projects.default(arguments.project, otherwise=projects.AUTO, folder=folder)
    with Store(config.database_path(arguments.db), access="read", wait_seconds=_WAIT_SECONDS) as store:
        yield Service(store, default_project=project)


def _event() -> dict[str, str]:
    """The text fields of what the client sent; none if that is not a JSON object."""
    try:
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(_MAX_EVENT_BYTES))
    except (ValueError, RecursionError, OSError, AttributeError):
        return {}
    return {key: value for key, value in event.items() if isinstance(value, str)} if isinstance(event, dict) else {}
