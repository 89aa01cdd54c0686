"""The command `brief`, which shows what an assistant is told as a conversation starts."""

from argparse import Namespace

from mini_tars.assistants import answering, moments
from mini_tars.assistants.dialects import Event
from mini_tars.assistants.session import Session
from mini_tars.assistants.visit import Visit
from mini_tars.cli.context import claim_project
from mini_tars.config import Settings


def brief(_arguments: Namespace, settings: Settings) -> None:
    with answering.opened_on_demand(settings) as memory:
        visit = Visit(Event("SessionStart", "start"), None, settings, Session(None, settings.db), memory)
        print(moments.answer(visit).context)
    claim_project(settings)
