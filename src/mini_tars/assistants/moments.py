"""What the hook says at each moment of a conversation, leaving out what that conversation already has."""

import re
from collections.abc import Callable
from typing import NamedTuple

from mini_tars.assistants import briefing, habits, lines
from mini_tars.assistants.choosing import LONGEST_SHOWN
from mini_tars.assistants.commands import CommandLine
from mini_tars.assistants.dialects import Answer, Event
from mini_tars.assistants.session import AFTER_FAILURE, BRIEFED, OFFERED
from mini_tars.assistants.setup.clients import CLIENTS
from mini_tars.assistants.visit import Visit
from mini_tars.common import repositories
from mini_tars.messages import assistants as say
from mini_tars.messages import tools as say_tools
from mini_tars.models import Fact

_MOST_IN_A_STOP = 3
_PATH_IN_PROMPT = r"[\w./-]+[./][\w-]+"
_MOST_PATHS, _PROMPT_WITH_PATHS = 20, 3_000


class Moment(NamedTuple):
    applies: Callable[[Event], object]
    answer: Callable[[Visit], str]
    stops: bool = False  # its answer denies the call, and needs no client that takes context


def answer(visit: Visit) -> Answer:
    """Note the event in the conversation's record, and return the answer of the first moment that has one."""
    event = visit.event
    if event.starts_afresh:
        visit.session.start_afresh()
    if event.stage == "prompt" and event.prompt:
        visit.session.count_prompt(habits.fingerprint(event.prompt))
    for moment in MOMENTS.values():
        is_heard = moment.stops or event.takes_context
        if is_heard and moment.applies(event) and (text := moment.answer(visit)):
            return Answer(stop=text) if moment.stops else Answer(context=text)
    return Answer()


def _prompt(visit: Visit) -> str:
    here, session, prompt = visit.here, visit.session, visit.event.prompt
    named = re.findall(_PATH_IN_PROMPT, prompt[:_PROMPT_WITH_PATHS])[:_MOST_PATHS]
    chooser = here.chooser([here.any_file, *(here.folder / name for name in named)])
    shown = session.shown(OFFERED) | session.shown(BRIEFED)
    habitual = habits.habitual(prompt, session.earlier_prompts())
    offer = _offer(visit, say.FOR_PROMPT(), chooser.for_prompt(prompt, shown, habitual))
    lost = 0 if session.knows_of_loss() else here.service.lost()
    if lost and session.claim_loss():
        return f"{say_tools.HINT_LOSS(count=lost)}\n{offer}".rstrip()
    return offer


def _command(visit: Visit) -> str:
    """Return the reason to stop a command, or "". With no session, a stop could never be overridden."""
    if not visit.event.session or not visit.settings.guards:
        return ""
    line = CommandLine(visit.event.tool.command)
    facts = visit.here.chooser().for_command(line.matches)
    stopping = visit.session.stops((fact.id for fact in facts), line.text)
    shown = [fact for fact in facts if fact.id in stopping][:_MOST_IN_A_STOP]
    return lines.offered(say.STOPPED(), shown, lines.MAX_OFFER) if shown else ""


def _failure(visit: Visit) -> str:
    facts = visit.here.chooser().for_output(visit.event.tool.failed_output)
    return _offer(visit, say.FOR_FAILURE(), facts, lines.MAX_OFFER, AFTER_FAILURE)


def _edit(visit: Visit) -> str:
    if any(client.rules.is_memory(file) for client in CLIENTS.values() for file in visit.files):
        return say.OWN_MEMORY() if visit.session.claim_own_memory() else ""
    return _read(visit)


def _read(visit: Visit) -> str:
    """Offer the facts that cite the files, from their own repository or else the conversation's."""
    own = repositories.around(visit.home)
    roots = [repositories.around(file.parent).root for file in visit.files]
    for folder in dict.fromkeys([*filter(None, roots), own.root or visit.home]):
        is_anothers = repositories.around(folder).main_root != own.main_root
        chooser = visit.workplace(folder, is_anothers=is_anothers).chooser(visit.files)
        facts = chooser.for_files(visit.session.shown(OFFERED), visit.session.shown(BRIEFED))
        if offer := _offer(visit, say.FOR_FILE(), facts, lines.MAX_OFFER):
            return offer
    return ""


def _offer(visit: Visit, heading: str, facts: list[Fact], longest: int = LONGEST_SHOWN, how: str = OFFERED) -> str:
    claimed = visit.session.claim(how, (fact.id for fact in facts))
    return lines.offered(heading, [fact for fact in facts if fact.id in claimed], longest) if claimed else ""


def _touches_files(event: Event) -> bool:
    """Tell whether a tool has files. Those of a command count once it has run."""
    is_due = event.stage == "after a tool" or (event.stage == "before a tool" and not event.tool.command)
    return is_due and bool(event.tool.paths)


MOMENTS = {
    "start": Moment(lambda event: event.stage == "start", briefing.brief),
    "prompt": Moment(lambda event: event.stage == "prompt" and event.prompt, _prompt),
    "command": Moment(lambda event: event.stage == "before a tool" and event.tool.command, _command, stops=True),
    "failure": Moment(lambda event: event.stage == "after a tool" and event.tool.failed_output, _failure),
    "edit": Moment(lambda event: _touches_files(event) and event.tool.is_an_edit, _edit),
    "read": Moment(lambda event: _touches_files(event) and not event.tool.is_an_edit, _read),
}
