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
    if arguments.client and arguments.client not in CLIENTS:
        raise phrases.UNKNOWN_CLIENT(name=arguments.client, known=", ".join(CLIENTS))
    client = CLIENTS.get(arguments.client)
    dialect = client.dialect if client else dialects.CLAUDE

    start = dialect.event({"hook_event_name": "SessionStart"})
    events = [start._replace(defers_brief=False)]
    if arguments.prompt:
        prompt = dialect.event({"hook_event_name": "UserPromptSubmit", "prompt": arguments.prompt})
        events.append(prompt)

    told = []
    with answering.opened_on_demand(settings) as memory, TemporaryDirectory() as folder:
        if client or arguments.prompt:
            session = Session.rehearsed(Path(folder))
        else:  # no task is to come, and so no room is held back
            session = Session(None, settings.db)
        for event in events:
            answer = moments.answer(Visit(event, client, settings, session, memory))
            if answer.context:
                told.append(answer.context)
    print("\n".join(told))
    claim_project(settings)
