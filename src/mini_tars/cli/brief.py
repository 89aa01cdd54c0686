"""The command `brief`, which shows what an assistant is told as a conversation starts."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from mini_tars.assistants import answering, dialects, moments
from mini_tars.assistants.session import Session
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.visit import Visit
from mini_tars.cli.context import claim_project
from mini_tars.config import Settings
from mini_tars.messages import phrases


def brief(arguments: Namespace, settings: Settings) -> None:
    """Print the brief.

    With neither a client nor a prompt, no task is to come, and so no room is held back.
    """
    if arguments.client and arguments.client not in CLIENTS:
        raise phrases.UNKNOWN_CLIENT(name=arguments.client, known=", ".join(CLIENTS))
    client = CLIENTS.get(arguments.client)
    dialect = client.dialect if client else dialects.CLAUDE
    events = [dialect.event({"hook_event_name": "SessionStart"})._replace(defers_brief=False)]
    if arguments.prompt:
        events.append(
            dialect.event({"hook_event_name": "UserPromptSubmit", "prompt": arguments.prompt})
        )
    with answering.opened_on_demand(settings) as memory, TemporaryDirectory() as folder:
        session = (
            Session.rehearsed(Path(folder))
            if client or arguments.prompt
            else Session(None, settings.db)
        )
        answers = [
            moments.answer(Visit(event, client, settings, session, memory)).context
            for event in events
        ]
    print(*filter(None, answers), sep="\n")
    claim_project(settings)
