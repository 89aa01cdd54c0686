"""The brief that opens a conversation: what it says of the memory, and how many facts fit."""

import shlex

from mini_tars import fields
from mini_tars.assistants import lines
from mini_tars.assistants.session import BRIEFED, OFFERED
from mini_tars.assistants.setup.clients import DEFAULT_CAP
from mini_tars.assistants.visit import Visit
from mini_tars.messages import assistants as say
from mini_tars.messages import tools as say_tools
from mini_tars.service import Service
from mini_tars.transfer.rules import locations

_SUBAGENTS_BRIEF = 2_000  # characters
_ROOM_FOR_GUIDANCE = 1_000  # characters of a brief
_MOST_CHANGED_FILES = 2


def brief(visit: Visit) -> str:
    """Return the brief; in a conversation that has had one, only what is new in it."""
    service, session, chooser = visit.here.service, visit.session, visit.here.chooser()
    size = visit.settings.brief_size
    if visit.event.is_subagents_start:
        size = min(size, _SUBAGENTS_BRIEF)
    lost = service.lost()
    if lost:
        session.claim_loss()
    if lost and chooser.is_empty():
        return say_tools.HINT_LOSS(count=lost)

    sentences = _opening(visit, size, lost=lost, is_empty=chooser.is_empty())
    candidates = chooser.for_brief(size)
    whole = lines.brief(sentences, candidates, size, service.served)
    encoding, most_bytes = visit.client.cap if visit.client else DEFAULT_CAP
    while (sent := len(whole.text().encode(encoding, "replace"))) > most_bytes:
        whole = lines.brief(sentences, candidates, len(whole.text()) * most_bytes // sent, service.served)

    offered = session.shown(OFFERED)
    new = session.claim(BRIEFED, (fact.id for fact in whole.facts if fact.id not in offered))
    if whole.facts and not new and not lost:
        return ""
    return whole._replace(facts=[fact for fact in whole.facts if fact.id in new]).text()


def _opening(visit: Visit, size: int, *, lost: int, is_empty: bool) -> list[str]:
    """Return the sentences before the facts, the most needed first."""
    service, client = visit.here.service, visit.client
    is_unguided = client and not client.shows_instructions and size >= _ROOM_FOR_GUIDANCE
    sentences = [
        say.BRIEF_EMPTY() if is_empty else _title(service),
        say.WHEN_TO_USE() if is_unguided else say.SAVE(),
        say.TODAY(day=service.today()),
    ]
    if lost:
        sentences.append(say_tools.HINT_LOSS(count=lost))
    if visit.settings.text("vault"):
        sentences.append(say.VAULT())
    sentences += _changed_files(service)
    if is_empty:
        sentences += _where_else(service)
    return sentences


def _title(service: Service) -> str:
    project = fields.stored_as(service.default_project)
    return say.BRIEF_PROJECT(project=lines.quote(project, 120)) if project else say.BRIEF_GENERAL()


def _changed_files(service: Service) -> list[str]:
    """Return a sentence for each of the first files that should be imported again."""
    sentences = []
    for file in service.files_to_import()[:_MOST_CHANGED_FILES]:
        name = file.relative_to(service.root) if service.root and file.is_relative_to(service.root) else file
        sentences.append(say.FILE_CHANGED(file=lines.quote(name.as_posix(), 120)))
    return sentences


def _where_else(service: Service) -> list[str]:
    """Return what to say of the rule files and other projects that an empty memory could be filled from."""
    sentences = [say.RULE_FILES()] if service.root and locations.are_in(service.root) else []
    if joins := service.possible_joins():
        command = shlex.join(["mini-tars", "projects", "rename", *joins[0]])
        return [*sentences, say.POSSIBLE_JOIN(command=lines.quote(command, 300))]
    elsewhere = sum(project.active for project in service.projects())
    return [*sentences, say.ELSEWHERE(count=elsewhere)] if elsewhere else sentences
